"""Asking the coach. Its work is slow, so `CoachThreads` does it; and numpy is loaded only then."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from hearts_client.coach import progress
from hearts_client.coach.notebook import Notebook
from hearts_client.history.replay import Replay
from hearts_client.session.fetching import Fetcher
from hearts_client.session.preferences import Preferences
from hearts_client.session.sitting import Sitting
from hearts_protocol.errors import Failure
from hearts_protocol.wire import commands

if TYPE_CHECKING:
    from hearts_client.coach.hints import Hint
    from hearts_client.coach.review import Review


class Coaching:
    def __init__(
        self,
        send: Callable[[commands.Command], None],
        preferences: Preferences,
        notebook: Notebook | None = None,
    ) -> None:
        self._fetcher, self._preferences, self.notebook = Fetcher(send), preferences, notebook
        self.hear = self._fetcher.hear
        # Each list has a thread, so that a hint waits for nothing. Only the chores change the review.
        self.chores: list[Callable[[], None]] = []
        self.hints_to_find: list[Callable[[], None]] = []
        self.hint: tuple[int, Hint] | None = None  # with the prompt that it is for
        self.review: Review | None = None
        self.reviewing = False  # The player has asked to see it.
        self.suggestion = ""  # of another level, after the last game
        self._hint_asked: int | None = None
        self._given = self._taken_up = b"", 0  # the latest record and seat, and those that the review has

    @property
    def busy(self) -> bool:
        """With something that the player is waiting for."""
        hinting = self._hint_asked is not None and (self.hint is None or self.hint[0] != self._hint_asked)
        return hinting or (self.reviewing and not self.finished_review)

    @property
    def finished_review(self) -> "Review | None":
        current = self._given is self._taken_up and not self._fetcher.busy
        return self.review if current and self.review and self.review.done else None

    def give_up(self) -> None:
        """On whatever the player is waiting for."""
        self._hint_asked, self.reviewing = None, False

    def ask_hint(self, sitting: Sitting) -> None:
        if not sitting.latest.setup.hints:
            raise Failure(
                f"Hints are off {'in a rated game' if sitting.latest.setup.rated else 'at this table'}."
            )
        if not (position := sitting.position):
            raise Failure("There is a hint only when you have cards to choose.")

        def think() -> None:
            from hearts_client.coach.hints import hint

            self.hint = position.prompt.id, hint(position)

        if self._hint_asked != position.prompt.id:
            self._hint_asked = position.prompt.id
            self.hints_to_find.append(think)

    def ask_review(self, sitting: Sitting) -> None:
        """Of the hands that have been scored."""
        view = sitting.latest.view
        if view.seat is None or not view.sheet or not (sitting.at_the_end or sitting.latest.setup.hints):
            raise Failure("A review comes after a game that you have played.")
        self._fetcher.fetch(sitting.latest.setup.game, partial(self.study, seat=view.seat))
        self.reviewing = True

    def study(self, lines: bytes, seat: int) -> None:
        """If it is more of the same game, the review carries on from where it has got to."""
        if (lines, seat) != self._given:
            self._given, self.suggestion = (lines, seat), ""
            self.chores.insert(0, self._take_up)

    @property
    def tracking(self) -> Notebook | None:
        """The notebook, if games are to go into it."""
        return self.notebook if self._preferences.track_progress else None

    def _take_up(self) -> None:
        from hearts_client.coach.review import Review
        from hearts_client.coach.study import note_result

        lines, seat = given = self._given
        replay = Replay(lines)
        if self.review and self.review.is_of(replay, seat):
            self.review.go_on_to(replay)
        else:
            self.review = Review(replay, seat)
        self._taken_up = given
        self.chores.insert(0, partial(self._go_on, self.review))
        if (notebook := self.tracking) and replay.moments[-1].game.winners:
            note_result(notebook, replay, seat)
            self.suggestion = progress.suggestion(notebook.read())

    def _go_on(self, review: "Review") -> None:
        from hearts_client.coach.study import note_mistakes, note_puzzle

        if not review.done:
            review.judge_next()
            self.chores.insert(0, partial(self._go_on, review))
        elif notebook := self.tracking:
            self.chores += [partial(note_puzzle, notebook, each) for each in note_mistakes(notebook, review)]
