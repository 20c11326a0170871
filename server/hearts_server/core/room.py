"""What all the parts of the core share."""

from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING

from hearts_protocol.limits import Clock
from hearts_protocol.wire.messages import Message
from hearts_server.config.settings import Config
from hearts_server.core.effects import Effect, Send
from hearts_server.core.players import Link
from hearts_server.core.timers import Timers
from hearts_server.store.store import Store

if TYPE_CHECKING:
    from hearts_server.core.table import Table


class Room:
    def __init__(self, config: Config, store: Store, chance: Random, clock: Clock, wall_clock: Clock) -> None:
        self.config = config
        self.store = store
        self.chance = chance
        self.timers = Timers(clock)
        self.wall_clock = wall_clock
        self.effects: list[Effect] = []
        self.unsaved: dict[Table, None] = {}  # whose seating has changed, in order
        self._born = clock() - store.age_at_opening
        self.tables_changed: Callable[[], None] = lambda: None

    def age(self) -> float:
        """Seconds for which servers have run on this store. A wrong date cannot change it."""
        return self.timers.clock() - self._born

    def send(self, link: Link | None, message: Message) -> None:
        if link:
            self.effects.append(Send(link, message))
