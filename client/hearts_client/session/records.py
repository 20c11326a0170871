"""Fetching the record of the game in play after each hand, so that it is here when the server has gone."""

from collections.abc import Callable
from functools import partial

from hearts_client.history.deals import Practice, from_a_game
from hearts_client.history.replay import Replay
from hearts_client.net.requests import Refused, Requests
from hearts_protocol.errors import Failure
from hearts_protocol.game.events import HandScored
from hearts_protocol.record import Seated, write_line
from hearts_protocol.results import HOUSE_NAMES
from hearts_protocol.wire import commands
from hearts_protocol.wire.messages import Record, Update


def fetch_record(
    requests: Requests, game: int, fetched: Callable[[bytes], None], refused: Refused | None = None
) -> None:
    """Fetch the whole of a game's record, and pass its lines to `fetched`."""
    requests.ask_pages(
        lambda pages: commands.Replay(game, len(pages)),
        Record,
        lambda pages: fetched(b"".join(page.as_saved for page in pages)),
        refused,
    )


class RecordKeeper:
    def __init__(self, requests: Requests, fetched: Callable[[bytes, int], None]) -> None:
        """`fetched` is given the record so far, and our seat in that game."""
        self.lines = b""  # This is the record of the latest game in which a hand of ours has been scored.
        self._requests = requests
        self._fetched = fetched
        self._seat = 0  # This is our seat in that record.
        self._current: tuple[int, int] | None = None  # These are the game that we are in, and our seat.
        self._full_pages: list[Record] = []  # A full page never changes, so it is fetched only once.

    def hear(self, update: Update) -> None:
        view = update.view
        if view.seat is None:
            return
        is_another_game = self._current is None or self._current[0] != update.setup.game
        if view.sheet and is_another_game:
            self._current = update.setup.game, view.seat
            self._full_pages = []
            self.fetch()
        elif any(isinstance(event, HandScored) for event in update.events):
            self.fetch()

    def fetch(self) -> None:
        """Fetch what is new. A refusal is ignored, as a duplicate round's records are sealed for a time."""
        if self._current:
            game, seat = self._current
            known = self._full_pages
            self._requests.ask_pages(
                lambda pages: commands.Replay(game, len(known) + len(pages)),
                Record,
                partial(self._take, game, seat, known),
                lambda error: None,
            )

    def _take(self, game: int, seat: int, known: list[Record], fresh: list[Record]) -> None:
        pages = known + fresh
        if self._current == (game, seat):
            self._full_pages = pages[:-1]
        self.lines = b"".join(page.as_saved for page in pages)
        self._seat = seat
        self._fetched(self.lines, seat)

    def after_leaving(self, update: Update, reason: str) -> bytes:
        """Return our copy of the game in play, if there is one, with the line that says that we left it."""
        if not self.lines or not update.view.turn or self._current != (update.setup.game, update.view.seat):
            return b""
        return self.lines + write_line(Seated(self._seat, HOUSE_NAMES[self._seat], "house", reason=reason))

    @property
    def why_no_hand(self) -> str:
        return (
            ""
            if self.lines
            else "No hand of this game is finished. For an earlier game, see hearts deal --help."
        )

    def past_hand(self, number: int | None = None, seat: int | None = None) -> Practice:
        """Return a hand to play again. By default it is the last to be scored, from our own seat."""
        if why := self.why_no_hand:
            raise Failure(why)
        replay = Replay(self.lines)
        return from_a_game(replay, number or replay.hands_scored, self._seat if seat is None else seat)
