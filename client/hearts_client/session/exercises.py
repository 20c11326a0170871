"""A position to try before its answer is shown: a mistake from a review, or a puzzle."""

from abc import abstractmethod
from typing import TYPE_CHECKING

from attrs import evolve

from hearts_client.coach.notebook import THEMES, Notebook
from hearts_client.history.deals import Practice, from_a_decision
from hearts_client.reasoning.situation import Situation
from hearts_client.session.choices import Chooser, Picker
from hearts_client.session.preferences import Preferences
from hearts_client.text import wording
from hearts_protocol.game.cards import Card, Cards, in_order, without
from hearts_protocol.game.state import Kind
from hearts_protocol.game.view import View

if TYPE_CHECKING:
    from hearts_client.coach.review import Review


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
        self.verdict = remarks.get(self.tried, "Not the best. ") + self.slip.answer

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
