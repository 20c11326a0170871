"""What can be typed to practise and improve."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from hearts_client.coach import progress
from hearts_client.coach.lesson import LESSON
from hearts_client.coach.notebook import Notebook
from hearts_client.history.deals import deal_of_the_day, read_code
from hearts_client.plain import reports
from hearts_client.plain.order_group import Lines, OrderGroup, Talk
from hearts_client.plain.typed import described, filled, number_from_one
from hearts_client.session import costs
from hearts_client.session.draft import SoloDraft
from hearts_client.session.exercises import Exercise, Retry, Solving
from hearts_client.session.session import Session
from hearts_client.text import wording
from hearts_protocol.errors import Failure
from hearts_protocol.text import counted
from hearts_protocol.wire import commands

if TYPE_CHECKING:
    from hearts_client.coach.review import Review


class PracticeOrders(OrderGroup):
    def __init__(self, session: Session, talk: Talk) -> None:
        super().__init__(session, talk)
        self.exercise: Exercise | None = None  # While it has a picker, cards that are typed are for it.
        self._with_review: Callable[[Review], Iterable[str]] | None = None

    def news(self) -> Iterable[str]:
        """What was waiting for the review."""
        if self._with_review and (review := self._session.coaching.finished_review):
            act, self._with_review = self._with_review, None
            return act(review)
        return ()

    def verdict(self) -> list[str]:
        assert self.exercise
        again = "Type puzzle for another"
        if isinstance(self.exercise, Retry):
            again = "Type play-on to play on from there, or retry N for another"
        return [self.exercise.verdict, f"{again}. Type leave for your game."]

    def _ask_review(self, act: Callable[["Review"], Iterable[str]]) -> Lines:
        coaching = self._session.coaching
        ready = coaching.finished_review
        coaching.ask_review(self._sitting)
        self._with_review = act
        return None if ready else ["Looking at your play. It takes a few seconds a hand."]

    def _set(self, exercise: Exercise) -> Iterator[str]:
        self.exercise, view = exercise, exercise.view
        yield f"{exercise.title}. {', '.join([*wording.state_of_play(view), *view.rules.in_brief()])}."
        yield from (*reports.seats(view), *reports.exchange(view))
        yield from wording.play_so_far(view) if view.tricks else ()
        yield f"Your hand: {reports.hand(view.hand)}."
        yield f"{exercise.task} Type your choice, or answer to be shown."

    @property
    def _notebook(self) -> Notebook:
        if not self._session.coaching.notebook:
            raise Failure("That is for your own games, and not for a practice hand.")
        return self._session.coaching.notebook

    def do_undo(self, _: str) -> None:
        """undo: alone with bots, take back your last move"""
        self._session.send(commands.Undo())

    def do_review(self, _: str) -> Lines:
        """review: your costliest decisions in this game, with their answers"""
        return self._ask_review(lambda review: review.in_words())

    def do_retry(self, number: str) -> Lines:
        """retry [N]: try your worst mistake again, or the Nth, before seeing the answer"""
        return self._ask_review(partial(self._retry, number_from_one(number or "1")))

    def _retry(self, number: int, review: "Review") -> Iterable[str]:
        if number >= len(review.slips):
            return [f"The review found {counted(len(review.slips), 'mistake')}."]
        return self._set(Retry(self._session.preferences, review, number))

    def do_puzzle(self, _: str) -> Lines:
        """puzzle: a position with one right answer"""
        return self._set(Solving(self._session.preferences, self._notebook))

    def do_answer(self, _: str) -> Lines:
        """answer: give up on a retry or a puzzle, and be shown"""
        if not self.exercise:
            raise Failure("Type puzzle or retry first.")
        if self.exercise.picker:
            self.exercise.answer()
        return self.verdict()

    def do_play_on(self, _: str) -> None:
        """play-on: play the rest of the hand from the mistake that you last retried"""
        if not isinstance(self.exercise, Retry):
            raise Failure("Type retry first.")
        self._session.practise(self.exercise.to_play_on)
        self.exercise = None

    def do_learn(self, _: str) -> None:
        """learn: one guided hand, for someone who has never played"""
        self._session.practise(LESSON)

    def do_deal(self, line: str) -> None:
        """deal [CODE, or HAND [SEAT]]: play the deal of the day, a friend's, or a hand of this game again"""
        words = line.casefold().replace("hand", "").replace("seat", "").split()
        if line.casefold() in ("", "today"):
            self._session.practise(deal_of_the_day(date.today()))
        elif len(line) < 20 and 0 < len(words) <= 2 and all(map(str.isdecimal, words)):
            hand, *seat = map(number_from_one, words)
            self._session.practise(self._session.keeper.past_hand(hand + 1, *seat))
        else:
            self._session.practise(read_code(line))

    def do_share(self, hand: str) -> Lines:
        """share [HAND]: a code for the last hand, or that one, to send to a friend"""
        deal = (
            self._session.keeper.past_hand(number_from_one(hand) + 1)
            if hand
            else self._session.deal_to_share()
        )
        return [
            f"For your cards, against the same bots, a friend types: {self._session.practising.share(deal)}"
        ]

    def do_progress(self, _: str) -> Iterator[str]:
        """progress: what your mistakes cost, and where"""
        notes = self._notebook.read()
        yield from progress.summary(notes)
        if (trend := progress.trend(notes)[-10:])[1:]:
            yield f"In each ten hands, oldest first: {', '.join(f'{each:.1f}' for each in trend)}."
        if areas := progress.by_area(notes):
            yield f"Where they go: {', '.join(f'{area} {lost:.1f}' for area, lost in areas)}."
        yield from (progress.puzzles(notes), progress.suggestion(notes))

    def do_new(self, line: str) -> Lines:
        """new [NAME=VALUE ...]: a new game alone. Try new opponents=keen, or new help"""
        session = self._session
        if not session.solo:
            raise Failure("That is for solo games. Here, type leave and then create.")
        if line and session.practising.now:
            raise Failure("A practice hand has its own opponents and rules. Type leave first.")
        draft = SoloDraft(session.solo_game, session.welcome, session.preferences.presets)
        if line == "help":
            return described({each.name: each for each in draft.rows}, draft.__getitem__)
        chosen = filled(draft, line).command() if line else None
        return self._talk.confirm(costs.of_a_new_game(session), partial(session.new_game, chosen))
