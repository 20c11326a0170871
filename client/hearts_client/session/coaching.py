"""Asking the coach. Its work is slow, so the shell does it in a thread; and numpy is loaded only then."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from hearts_client.reasoning.situation import Situation
from hearts_client.session.fetching import Fetcher
from hearts_client.session.sitting import Sitting
from hearts_protocol.errors import Failure
from hearts_protocol.game.state import Kind
from hearts_protocol.wire import commands

if TYPE_CHECKING:
    from hearts_client.coach.hints import Hint
    from hearts_client.coach.review import Review


class Coaching:
    def __init__(self, send: Callable[[commands.Command], None]) -> None:
        self._fetcher = Fetcher(send)
        self.hear = self._fetcher.hear
        self.chores: list[Callable[[], None]] = []
        self.hint: tuple[int, Hint] | None = None  # with the prompt that it is for
        self.review: Review | None = None
        self.reviewing = False
        self._hint_asked: int | None = None
        self._game = 0

    @property
    def busy(self) -> bool:
        hinting = self._hint_asked is not None and (self.hint is None or self.hint[0] != self._hint_asked)
        return hinting or (self.reviewing and not (self.review and self.review.done))

    def ask_hint(self, sitting: Sitting) -> None:
        if not sitting.latest.setup.hints:
            raise Failure("Hints are off at this table.")
        if sitting.picker is None or sitting.picker.prompt.kind not in (Kind.PASS, Kind.PLAY, Kind.BURY):
            raise Failure("There is a hint only when you have cards to choose.")
        position = Situation(sitting.view, sitting.picker.prompt)

        def think() -> None:
            from hearts_client.coach.hints import hint

            self.hint = position.prompt.id, hint(position)

        if self._hint_asked != position.prompt.id:
            self._hint_asked = position.prompt.id
            self.chores.append(think)

    def ask_review(self, sitting: Sitting) -> None:
        if not sitting.at_the_end or sitting.view.seat is None:
            raise Failure("A review comes after a game that you have played.")
        game = sitting.latest.setup.game
        # Asking again shows the same review, however far it has got, unless its record never came.
        if game != self._game or self._fetcher.busy:
            self._game, self.review = game, None
            self._fetcher.fetch(game, partial(self.begin_review, seat=sitting.view.seat))
        self.reviewing = True

    def begin_review(self, lines: bytes, seat: int) -> None:
        game, self.reviewing = self._game, True

        def begin() -> None:
            from hearts_client.coach.review import Review
            from hearts_client.history.replay import Replay

            review = Review(Replay(lines), seat)
            if game == self._game:
                self.review = review
                go_on(review)

        def go_on(review: "Review") -> None:
            if review is self.review and not review.done:
                review.judge_next()
                self.chores.append(lambda: go_on(review))

        self.chores.append(begin)
