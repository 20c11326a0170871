"""Reading a line that is typed at `--plain` as an action or a move, and saying what comes of it."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, assert_never

from hearts_client.actions import ACTIONS, chat, checks, game
from hearts_client.actions.action import Action, Argument, action, find_typed, number_from_one
from hearts_client.actions.outcomes import (
    Confirmation,
    FormToFill,
    Outcome,
    Page,
    Reply,
    RoundResults,
    Sharing,
)
from hearts_client.history.replay import Replay
from hearts_client.plain import reports
from hearts_client.session.choices import Chooser
from hearts_client.session.practice import Exercise, Retry
from hearts_client.session.session import Session
from hearts_client.session.table import BlunderWarning
from hearts_client.text import players, seating, wording
from hearts_client.text.glyphs import unspoken
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import Card
from hearts_protocol.game.scoring import MOON_CHOICES
from hearts_protocol.game.state import read_choice
from hearts_protocol.settings import read_setting
from hearts_protocol.text import counted, listed, quote, suggest
from hearts_protocol.wire import commands
from hearts_protocol.wire.players import Devices, Profile, Standings
from hearts_protocol.wire.tournaments import TableResult

if TYPE_CHECKING:
    from hearts_client.coach.review import Review


def read_move(line: str) -> tuple[str, ...] | None:
    """Return the options that a line names, or None if it is not a move."""
    words = re.findall(r"[^\s,]+", unspoken(line))
    choice = read_choice(words[1:] if words and words[0].casefold() in ("play", "pass", "bury") else words)
    return choice if choice and (isinstance(choice[0], Card) or choice[0] in MOON_CHOICES) else None


class Interpreter:
    def __init__(
        self, session: Session, say: Callable[[Iterable[str]], None], repeat: Callable[[], None]
    ) -> None:
        self._session = session
        self._say = say
        self._unconfirmed: Confirmation | None = None
        self._exercise: Exercise | None = None  # Until it is answered, any cards that are typed are for it.
        self._results: list[TableResult] = []  # `replay` chooses from the last results that were said.
        self._with_review: Callable[[Review], None] | None = None
        self._actions = [*self._own_actions(repeat), *ACTIONS]

    def obey(self, line: str) -> None:
        """Act on a line. Raises `Failure` at a mistake."""
        line = line.strip().lstrip("/")
        unconfirmed = self._unconfirmed
        self._unconfirmed = None
        if line.casefold().partition(" ")[0] in ("y", "yes", "n", "no"):
            if not unconfirmed:
                raise Failure("Nothing is waiting for a yes or a no.")
            if line.casefold().startswith("y"):
                self._show(unconfirmed.go_ahead())
        elif found := find_typed(self._actions, self._session, line):
            chosen, rest = found
            if self._exercise and self._exercise.picker and chosen in (game.hint, game.undo):
                raise Failure("Type your choice, answer to be shown, or leave for your game.")
            self._show(chosen.perform(self._session, rest))
        else:
            self._choose(line)

    def report_review(self) -> None:
        """Do whatever was waiting for the review, if that has finished."""
        if not self._session.coach.is_review_wanted:  # The record was refused, or the coach has failed.
            self._with_review = None
        if self._with_review and (review := self._session.coach.finished_review):
            act = self._with_review
            self._with_review = None
            act(review)

    def _choose(self, line: str) -> None:
        choice = read_move(line)
        table = self._session.table
        word = line.partition(" ")[0].casefold()
        if choice is None and table and table.picker and word in table.picker.prompt.options:
            choice = (word,)
        if choice is None:
            raise Failure(self._why_unknown(word))
        if self._exercise and self._exercise.picker:
            _answer(self._exercise, choice)
            self._say(reports.verdict(self._exercise))
            return
        try:
            _answer(self._session.here, choice)
        except BlunderWarning as warning:
            self._show(Confirmation("Play it", str(warning), warning.go_ahead))

    def _why_unknown(self, word: str) -> str:
        if word in ("organise", "organize"):
            orders = [each for each in self._actions if each.word.startswith("organise ")]
            allowed = [each.word.split()[1] for each in orders if not each.why_not(self._session)]
            return (
                f"You can organise {listed(allowed, 'or')}." if allowed else orders[0].why_not(self._session)
            )
        known = {each.word.split()[0]: None for each in self._actions if each.only != "screen"}
        way_to_chat = " To chat, type say and your words." if chat.say.is_listed(self._session) else ""
        return f"{quote(word)} is not a card or a command. {suggest(word, known)}".rstrip() + way_to_chat

    def _show(self, outcome: Outcome) -> None:
        session = self._session
        ask = session.requests.ask
        match outcome:
            case None:
                pass
            case Page.REVIEW:
                self._await_review(lambda review: self._say(review.in_words()))
            case Page():
                self._say(reports.page(outcome, session))
            case Reply(text):
                self._say([text])
            case Confirmation():
                self._unconfirmed = outcome
                self._say([f"{outcome.warning} Type yes to go ahead."])
            case FormToFill():
                self._fill(outcome)
            case Sharing(hand):
                self._say(
                    [f"For your cards, against the same bots, a friend types: {session.practice.share(hand)}"]
                )
            case RoundResults(round):
                session.tournament.ask_results(round, self._say_results)
            case Exercise():
                self._exercise = outcome
                self._say(reports.exercise(outcome))
            case Replay():
                self._say(reports.moments_in_words(outcome.moments))
            case commands.Leaderboard():
                ask(outcome, Standings, lambda board: self._say(reports.leaders(board)))
            case commands.Profile():
                ask(
                    outcome,
                    Profile,
                    lambda found: self._say([*players.profile(found), *players.rivals(found)]),
                )
            case commands.Devices() | commands.LinkDevice() | commands.RevokeDevice():
                ask(outcome, Devices, lambda found: self._say(players.devices(found, "link")))
            case _:
                assert_never(outcome)

    def _fill(self, wanted: FormToFill) -> None:
        """Fill in a form from the settings that were typed, and submit it. With `help`, list its settings."""
        form = wanted.form
        if wanted.typed == "help" or not (wanted.typed or wanted.opens_a_place):
            self._say(reports.settings(form))
            return
        settings = [read_setting(text, form.settings) for text in _split(wanted.typed)]
        # What sets many things goes first, so that it does not undo those that were typed with it.
        for name, value in sorted(settings, key=lambda each: each[0] not in ("preset", "opponents")):
            form[name] = value
        self._show(wanted.submit())

    def _await_review(self, act: Callable[["Review"], None]) -> None:
        self._with_review = act
        review = self._session.coach.review
        if not (review and review.done):
            self._say(["Looking at your play. It takes a few seconds a hand."])

    def _say_results(self, tables: list[TableResult]) -> None:
        self._results = tables
        self._say(reports.round_results(tables))

    def _own_actions(self, repeat: Callable[[], None]) -> Iterator[Action]:
        """Declare the words that ask for what the full screen shows anyway, or does inside a dialog."""

        def in_an_exercise(session: Session) -> str:
            return checks.unless(self._exercise, "Type puzzle or retry first.")

        def in_a_retry(session: Session) -> str:
            return checks.unless(isinstance(self._exercise, Retry), "Type retry first.")

        def has_results(session: Session) -> str:
            return checks.unless(self._results, "Type results first, and then replay TABLE HAND.")

        yield action("answer", "Give up, and be shown the answer", hidden_unless=[in_an_exercise])(
            self._give_up
        )
        yield action("play-on", "Play on from this mistake", hidden_unless=[in_a_retry])(self._play_on)
        yield action("leave", "Go back to my game", also=["back"], hidden_unless=[in_an_exercise])(
            self._status
        )
        yield action(
            "status", "Say the seats, the points, the trick and my hand", hidden_unless=[checks.at_a_table]
        )(self._status)
        yield action("hand", "Say my cards, by suit", hidden_unless=[checks.dealt])(self._hand)
        yield action(
            "retry",
            "Try my worst mistake again, or the Nth",
            hidden_unless=game.review.hidden_unless,
            dimmed_unless=game.review.dimmed_unless,
            listed_if=game.review.listed_if,
            argument=Argument("[N]"),
        )(self._retry)
        yield action(
            "replay",
            "Say how one of those tables played a hand",
            hidden_unless=[has_results],
            argument=Argument("TABLE HAND"),
        )(self._replay)
        yield action("repeat", "Say the last thing again", also=["again"])(lambda session: repeat())
        yield action("help", "List what can be done now, or all", also=["?"], argument=Argument("[all]"))(
            self._help
        )

    def _give_up(self, session: Session) -> None:
        assert self._exercise
        if self._exercise.picker:
            self._exercise.answer()
        self._say(reports.verdict(self._exercise))

    def _play_on(self, session: Session) -> None:
        assert isinstance(self._exercise, Retry)
        session.practise(self._exercise.to_play_on)
        self._exercise = None

    def _status(self, session: Session) -> None:
        self._exercise = None
        table = session.here
        self._say(reports.status(table.frame.update))
        if table.picker:
            self._say(reports.request(session))
        elif table.view.seat is None:
            self._say(
                [seating.watching(table.frame.update, session.welcome.name), wording.waiting_for(table.view)]
            )
        else:
            self._say([reports.own_hand(table.view), wording.waiting_for(table.view)])

    def _hand(self, session: Session) -> Reply:
        return Reply(f"{reports.hand(session.here.view.hand) or 'You hold no cards'}.")

    def _retry(self, session: Session, number: str) -> None:
        index = number_from_one(number or "1")

        def set_exercise(review: "Review") -> None:
            if index < len(review.slips):
                self._show(Retry(session.preferences, review, index))
            else:
                self._say([f"The review found {counted(len(review.slips), 'mistake')}."])

        game.review.perform(session)
        self._await_review(set_exercise)

    def _replay(self, session: Session, line: str) -> None:
        numbers = [number_from_one(word) for word in line.split()]
        if len(numbers) != 2 or numbers[0] >= len(self._results):
            raise Failure("Give the numbers of a table and a hand, such as: replay 2 1")
        hand = numbers[1] + 1

        def tell(replay: Replay) -> None:
            self._say(
                reports.moments_in_words(each for each in replay.moments if each.game.hand_number == hand)
            )

        session.tournament.ask_replay(self._results[numbers[0]], hand, tell)

    def _help(self, session: Session, which: str) -> None:
        typed = [each for each in self._actions if each.only != "screen"]
        if which.casefold() != "all":
            typed = [each for each in typed if each.is_listed(session) and not each.why_not(session)]
        is_choosing = session.table and session.table.in_a_game
        if is_choosing or which:
            self._say(["qs, 10h, queen of spades: Play that card. For a pass, put the cards on one line"])
        self._say(dict.fromkeys(f"{each.usage}: {each.describe(session)}" for each in typed))


def _answer(chooser: Chooser, choice: tuple[str, ...]) -> None:
    for option in choice:
        count = chooser.check(option).prompt.count
    if len(choice) != count or len(set(choice)) != count:
        raise Failure(f"Type {counted(count, 'different card') if count > 1 else 'just one'}, on one line.")
    chooser.answer(*choice)


def _split(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.quotes = '"'  # An apostrophe is part of a name.
    lexer.commenters = ""
    try:
        return list(lexer)
    except ValueError as error:
        raise Failure(f"{error}.") from None
