"""Practising: whole hands, and exercises, which are single positions to try before seeing the answer.

A practice hand is played in a session and on a server of its own, while the real game waits.
"""

from abc import abstractmethod
from typing import TYPE_CHECKING

from attrs import evolve

from hearts_client.coach import lesson
from hearts_client.coach.notebook import THEMES, Notebook
from hearts_client.history.deals import Practice, code_of, from_a_decision
from hearts_client.reasoning.situation import Situation
from hearts_client.session.choices import Chooser, Picker
from hearts_client.session.preferences import Preferences
from hearts_client.session.table import TableSession
from hearts_client.text import wording
from hearts_protocol.game.cards import Card, Cards, in_order, without
from hearts_protocol.game.state import Kind
from hearts_protocol.game.view import View

if TYPE_CHECKING:
    from hearts_client.coach.review import Review


class PracticeState:
    """The practice hand that a session is playing, if any, and the one that the player has asked for next."""

    def __init__(self, is_offered: bool, hand: Practice | None = None, may_go_back: bool = False) -> None:
        self.is_offered = is_offered  # It takes a server on this machine, so it is not offered over SSH.
        self.hand = hand
        self.may_go_back = may_go_back  # There is a game or a screen behind this hand.
        self.wanted: Practice | None = None
        self.has_practised = False
        self.has_gone_back = False
        self.experts_score: int | None = None
        self.shared = ""  # This is the last code that was shown, which is printed again on quitting.

    @property
    def awaits_expert(self) -> bool:
        """Whether the expert has yet to play this hand, for comparison."""
        return self.hand is not None and not self.hand.guided and self.experts_score is None

    def ask_for(self, hand: Practice) -> None:
        self.wanted = hand
        self.has_practised = True

    def go_back(self) -> None:
        self.has_gone_back = True

    def follow(self, finished: "PracticeState") -> None:
        """Note what the player asked for next, and what they shared, in a practice hand that has ended."""
        self.wanted = finished.wanted
        self.shared = finished.shared or self.shared

    def give_up(self) -> None:
        self.wanted = None

    def find_experts_score(self) -> None:
        """Have the expert play this hand. It is slow, so it is run as one of the coach's jobs."""
        from hearts_client.coach.review import experts_score

        assert self.hand
        self.experts_score = experts_score(self.hand)

    def lesson_note(self, table: TableSession) -> lesson.LessonNote | None:
        position = table.position if self.hand and self.hand.guided else None
        return lesson.note_on(position) if position else None

    def share(self, hand: Practice) -> str:
        """Return the command with which a friend can play this hand."""
        self.shared = f"hearts deal {code_of(hand)}"
        return self.shared

    def outcome(self, table: TableSession) -> list[str]:
        """Return what to say at the end of a practice hand."""
        if not self.hand:
            return []
        if self.hand.guided:
            return list(lesson.CLOSING)
        scores = [f"You scored {table.view.sheet[-1].scores[0]}."]
        if self.hand.first_time:
            name, score = self.hand.first_time
            who = "you" if table.me and table.me.name == name else name
            scores.append(f"The first time, {who} scored {score}.")
        expert = "is still playing it" if self.experts_score is None else f"scores {self.experts_score}"
        return [" ".join(scores), f"In your seat, expert {expert}."]


class Exercise(Chooser):
    def __init__(
        self, preferences: Preferences, title: str, position: Situation, task: str, best: Cards
    ) -> None:
        super().__init__(preferences)
        self.title = title
        self.position = position
        self.task = task
        self.best = best
        self.picker = Picker(position.prompt, automatic=False)
        self.tried: Cards = ()
        self.verdict = ""  # This is set once the player has answered.

    @property
    def view(self) -> View:
        return self.position.view

    @property
    def why_no_choice(self) -> str:
        return "The answer has been shown."

    def answer(self, *choice: str) -> None:
        """Judge the player's choice. With none, they give up and are shown the answer."""
        self.picker = None
        self.tried = in_order(map(Card, choice))
        self._judge()

    @abstractmethod
    def _judge(self) -> None: ...

    @abstractmethod
    def next_exercise(self) -> "Exercise | None": ...


class Retry(Exercise):
    """One of the mistakes that a review has found."""

    def __init__(self, preferences: Preferences, review: "Review", number: int) -> None:
        self.slip = review.slips[number]
        self._review = review
        self._number = number
        title = f"Mistake {number + 1} of {len(review.slips)}"
        task = f"{self.slip.what_was_done} Try again."
        super().__init__(preferences, title, self.slip.position, task, self.slip.better)

    def _judge(self) -> None:
        remarks = dict.fromkeys(self.slip.as_good, "That is as good. ") | {self.best: "Yes! ", (): ""}
        remarks[self.slip.made] = "That is what you did. "
        self.verdict = (
            remarks.get(self.tried, f"{wording.labels(self.tried)} is not the best either. ")
            + self.slip.answer
        )

    def next_exercise(self) -> "Retry | None":
        more = self._review.slips[self._number + 1 :]
        return Retry(self._preferences, self._review, self._number + 1) if more else None

    @property
    def to_play_on(self) -> Practice:
        """The rest of this hand, from the position of the mistake."""
        where = self.view.hand_number, self.position.seat, len(self.view.hand), self.position.prompt.kind
        return from_a_decision(self._review.replay, *where)


class PuzzleAttempt(Exercise):
    """The notebook's next puzzle. The attempt is noted there."""

    def __init__(self, preferences: Preferences, notebook: Notebook) -> None:
        notes = notebook.read()
        self._notebook = notebook
        self._puzzle = puzzle = notes.next_puzzle()
        task = THEMES.get(puzzle.theme, THEMES[""])
        prompt = puzzle.prompt
        if prompt.kind != Kind.PLAY:
            given = f"{wording.labels(puzzle.given)} and one more" if puzzle.given else "one card"
            task = f"You are to {prompt.kind} {given}. Which?"
            prompt = evolve(prompt, count=1, options=without(puzzle.view.hand, puzzle.given))
        title = "From your games" if puzzle in notes.puzzles else "Puzzle"
        super().__init__(preferences, title, Situation(puzzle.view, prompt), task, puzzle.answers)

    def _judge(self) -> None:
        solved = bool(set(self.tried) & set(self.best))
        answer = "Yes!" if solved else f"{'No: the' if self.tried else 'The'} answer is {self.best[0].label}."
        self.verdict = f"{answer} {self._puzzle.why}"
        with self._notebook.changing() as notes:
            notes.note_attempt(self._puzzle, solved)

    def next_exercise(self) -> "PuzzleAttempt":
        return PuzzleAttempt(self._preferences, self._notebook)
