"""Asking the coach for hints and reviews.

Its work is slow, so this only queues jobs, which the shell runs in threads. The coach's modules are imported
inside those jobs, because they bring numpy, which would slow the start.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from hearts_client.coach.notebook import Notebook, suggested_level
from hearts_client.history.replay import Replay
from hearts_client.net.requests import Requests
from hearts_client.reasoning.situation import Situation
from hearts_client.session.notices import Notices
from hearts_client.session.preferences import Preferences
from hearts_client.session.records import fetch_record
from hearts_protocol.wire.messages import Error

if TYPE_CHECKING:
    from hearts_client.coach.hints import Hint
    from hearts_client.coach.review import Review

Job = Callable[[], None]


class Coach:
    def __init__(
        self, requests: Requests, notices: Notices, preferences: Preferences, notebook: Notebook | None
    ) -> None:
        self.notebook = notebook
        # Each list has its own thread, so that a hint never waits for a review.
        self.hint_jobs: list[Job] = []
        self.slow_jobs: list[Job] = []
        self.review: Review | None = None  # Only the slow jobs change it.
        self.is_review_wanted = False
        self.suggestion = ""  # After a game, this may suggest opponents of another level.
        self._requests = requests
        self._notices = notices
        self._preferences = preferences
        self._hints: dict[int, Hint] = {}  # This has the latest hint, under the id of its prompt.
        self._hint_wanted_for: int | None = None
        self._is_fetching = False
        # Each is a record and a seat. `study` sets the first, and the review's job copies it to the second.
        self._given = self._reviewed = b"", 0

    @property
    def busy(self) -> bool:
        """True while a hint or review that the player asked for is unfinished."""
        awaits_hint = self._hint_wanted_for is not None and self._hint_wanted_for not in self._hints
        return awaits_hint or (self.is_review_wanted and not self.finished_review)

    @property
    def finished_review(self) -> "Review | None":
        is_current = self._given is self._reviewed and not self._is_fetching
        return self.review if is_current and self.review and self.review.done else None

    @property
    def tracked_in(self) -> Notebook | None:
        """The notebook, if the player wants their games to go into it."""
        return self.notebook if self._preferences.track_progress else None

    def hint_for(self, prompt: int) -> "Hint | None":
        return self._hints.get(prompt)

    def give_up(self) -> None:
        """Stop waiting for any hint or review."""
        self._hint_wanted_for = None
        self.is_review_wanted = False

    def ask_hint(self, position: Situation) -> None:
        def think() -> None:
            from hearts_client.coach.hints import hint

            self._hints = {position.prompt.id: hint(position)}

        if self._hint_wanted_for != position.prompt.id:
            self._hint_wanted_for = position.prompt.id
            self.hint_jobs.append(think)
            self.note_help(position)

    def note_help(self, position: Situation) -> None:
        """Keep this position's hand out of the player's progress, as they have had a hint or a second try."""
        if notebook := self.tracked_in:
            self.hint_jobs.append(partial(notebook.note_help, position))

    def ask_review(self, game: int, seat: int) -> None:
        """Review those hands of a game on the server that have been scored."""
        self.is_review_wanted = True
        self._is_fetching = True
        fetch_record(self._requests, game, partial(self.review_record, seat=seat), self._record_refused)

    def review_record(self, lines: bytes, seat: int) -> None:
        """Review a record for the player to see."""
        self.is_review_wanted = True
        self._is_fetching = False
        self.study(lines, seat)

    def study(self, lines: bytes, seat: int) -> None:
        """Review a record in the background. Hands that have been judged are not judged again."""
        if (lines, seat) != self._given:
            self._given = lines, seat
            self.suggestion = ""
            self.slow_jobs.insert(0, self._start_review)

    def _record_refused(self, error: Error) -> None:
        self.is_review_wanted = False
        self._is_fetching = False
        self._notices.tell(error.message)

    def _start_review(self) -> None:
        from hearts_client.coach.review import Review
        from hearts_client.coach.study import note_result

        lines, seat = given = self._given
        replay = Replay(lines)
        if self.review and self.review.is_of(replay, seat):
            self.review.go_on_to(replay)
        else:
            self.review = Review(replay, seat)
        self._reviewed = given
        self.slow_jobs.insert(0, partial(self._judge_next, self.review))
        if (notebook := self.tracked_in) and replay.moments[-1].game.winners:
            note_result(notebook, replay, seat)
            self.suggestion = suggested_level(notebook.read())

    def _judge_next(self, review: "Review") -> None:
        """Judge one decision and queue the next, so that the screen can show the review's progress."""
        from hearts_client.coach.study import note_mistakes, note_puzzle

        if not review.done:
            review.judge_next()
            self.slow_jobs.insert(0, partial(self._judge_next, review))
        elif notebook := self.tracked_in:
            self.slow_jobs += [
                partial(note_puzzle, notebook, each) for each in note_mistakes(notebook, review)
            ]
