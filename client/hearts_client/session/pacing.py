"""Showing updates at a pace that people can follow. The server sends them as fast as they happen."""

import math
from collections import deque
from collections.abc import Iterator
from enum import Enum, auto

from attrs import frozen

from hearts_protocol.game import events
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.wire.messages import Update

CARD_SECONDS = 0.6
TRICK_SECONDS = 1.4
EXCHANGE_SECONDS = 1.2
MOON_SECONDS = 3.0
SUMMARY_SECONDS = 10.0
_HURRY_FROM = 24  # With more frames than this waiting, they are hurried.
_MOST_WAITING = 200  # Beyond this, the oldest are dropped.


class FrameKind(Enum):
    TRICK_TAKEN = auto()  # The finished trick is still on the table.
    EXCHANGE = auto()  # The passed cards have just arrived.
    MOON = auto()  # Someone has shot the moon.
    SUMMARY = auto()  # The hand's score is shown.
    PLAY = auto()


@frozen
class Frame:
    """One picture of the table. An update may need several, such as the last trick and then the score."""

    update: Update
    kind: FrameKind
    is_first: bool  # An update's events are narrated with its first frame.
    lead_in: float = 0  # It comes at least this many seconds after the frame before.
    hold: float = 0  # It stays for at least this many seconds.


def is_our_return(update: Update) -> bool:
    return update.view.seat is not None and events.Returned(update.view.seat) in update.events


def is_an_undo(update: Update) -> bool:
    return any(isinstance(event, events.Undone) for event in update.events)


def _frames(update: Update) -> Iterator[Frame]:
    if is_our_return(update):  # What we missed is over.
        yield Frame(update, FrameKind.PLAY, is_first=True)
        return
    kinds = set(map(type, update.events))
    moves = [event for event in update.events if isinstance(event, events.Played | events.Buried)]
    lead_in = CARD_SECONDS if moves and moves[-1].seat != update.view.seat else 0
    holds = []
    if events.CardsExchanged in kinds:
        holds.append((FrameKind.EXCHANGE, EXCHANGE_SECONDS))
    # A chosen deal's first update may go on past its finished tricks, into an open one.
    if events.TrickTaken in kinds and update.view.tricks and not open_trick(update.view.tricks):
        holds.append((FrameKind.TRICK_TAKEN, TRICK_SECONDS))
    if events.HandScored in kinds and update.view.sheet and update.view.sheet[-1].moon is not None:
        holds.append((FrameKind.MOON, MOON_SECONDS))
    if events.HandScored in kinds and events.GameOver not in kinds:
        holds.append((FrameKind.SUMMARY, SUMMARY_SECONDS))
    else:
        holds.append((FrameKind.PLAY, 0))
    for number, (kind, hold) in enumerate(holds):
        yield Frame(update, kind, number == 0, 0 if number else lead_in, hold)


class Pacer:
    def __init__(self) -> None:
        self.shown: Frame | None = None
        self._shown_at = -math.inf
        self._waiting: deque[Frame] = deque(maxlen=_MOST_WAITING)

    def add(self, update: Update) -> None:
        if is_an_undo(update):
            self._waiting.clear()
            self.skip()
        self._waiting.extend(_frames(update))

    def skip(self) -> None:
        """Stop waiting on the frame that is shown."""
        self._shown_at = -math.inf

    def due(self, speed: float, patient: bool) -> float:
        """Return when the next frame may be shown. If `patient`, a hand's score stays until it is skipped."""
        if not self._waiting:
            return math.inf
        if self.shown is None or self._shown_at == -math.inf:
            return -math.inf
        hurry = min(1, _HURRY_FROM / len(self._waiting)) ** 2
        if self.shown.kind is FrameKind.SUMMARY:
            return math.inf if patient else self._shown_at + self.shown.hold * hurry
        return self._shown_at + max(self.shown.hold, self._waiting[0].lead_in) * speed * hurry

    def advance(self, now: float) -> Frame:
        self.shown = self._waiting.popleft()
        self._shown_at = now
        return self.shown
