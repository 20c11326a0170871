"""Showing updates at a pace that people can follow. The server sends them as fast as they happen."""

import math
from collections import deque
from collections.abc import Iterator
from enum import Enum, auto

from attrs import frozen

from hearts_protocol.game import events
from hearts_protocol.wire.messages import Update

CARD_SECONDS = 0.6
TRICK_SECONDS = 1.4
EXCHANGE_SECONDS = 1.2
MOON_SECONDS = 3.0
SUMMARY_SECONDS = 10.0
_BEHIND = 24  # With more frames than this waiting, they are hurried.
_HOPELESS = 200


class Stage(Enum):
    TRICK_TAKEN = auto()  # the finished trick is still on the table
    EXCHANGE = auto()  # the passed cards have just arrived
    MOON = auto()  # someone has shot it
    SUMMARY = auto()  # the hand's score
    PLAY = auto()


@frozen
class Frame:
    update: Update
    stage: Stage
    fresh: bool  # the update's first frame, which tells its events
    lead_in: float = 0  # the least time since the frame before
    hold: float = 0  # the least time that it stays


def is_our_return(update: Update) -> bool:
    return update.view.seat is not None and events.Returned(update.view.seat) in update.events


def is_an_undo(update: Update) -> bool:
    return any(isinstance(event, events.Undone) for event in update.events)


def _frames(update: Update) -> Iterator[Frame]:
    if is_our_return(update):  # What we missed is over.
        yield Frame(update, Stage.PLAY, fresh=True)
        return
    kinds = set(map(type, update.events))
    moves = [event for event in update.events if isinstance(event, events.Played | events.Buried)]
    lead_in = CARD_SECONDS if moves and moves[-1].seat != update.view.seat else 0
    stages = []
    if events.CardsExchanged in kinds:
        stages.append((Stage.EXCHANGE, EXCHANGE_SECONDS))
    if events.TrickTaken in kinds and update.view.tricks:
        stages.append((Stage.TRICK_TAKEN, TRICK_SECONDS))
    if events.HandScored in kinds and update.view.sheet and update.view.sheet[-1].moon is not None:
        stages.append((Stage.MOON, MOON_SECONDS))
    if events.HandScored in kinds and events.GameOver not in kinds:
        stages.append((Stage.SUMMARY, SUMMARY_SECONDS))
    else:
        stages.append((Stage.PLAY, 0))
    for number, (stage, hold) in enumerate(stages):
        yield Frame(update, stage, number == 0, 0 if number else lead_in, hold)


class Pacer:
    def __init__(self) -> None:
        self.shown: Frame | None = None
        self._shown_at = -math.inf
        self._waiting: deque[Frame] = deque(maxlen=_HOPELESS)

    def add(self, update: Update) -> None:
        if is_an_undo(update):
            self._waiting.clear()
            self.skip()
        self._waiting.extend(_frames(update))

    def skip(self) -> None:
        """Stop waiting on the frame that is shown."""
        self._shown_at = -math.inf

    def due(self, speed: float, patient: bool) -> float:
        """When the next frame may be shown. If nobody is kept waiting, a summary is `patient`: it stays."""
        if not self._waiting:
            return math.inf
        if self.shown is None or self._shown_at == -math.inf:
            return -math.inf
        hurry = min(1, _BEHIND / len(self._waiting)) ** 2
        if self.shown.stage is Stage.SUMMARY:
            return math.inf if patient else self._shown_at + self.shown.hold * hurry
        return self._shown_at + max(self.shown.hold, self._waiting[0].lead_in) * speed * hurry

    def advance(self, now: float) -> Frame:
        self.shown, self._shown_at = self._waiting.popleft(), now
        return self.shown
