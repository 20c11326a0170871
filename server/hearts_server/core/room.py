"""What all the tables of a server share."""

import itertools
from collections.abc import Callable, Iterator
from random import Random

from attrs import Factory, define

from hearts_protocol.messages import Message
from hearts_server.config import Config
from hearts_server.core.effects import Effect, Send
from hearts_server.core.players import Link
from hearts_server.core.timers import Timers


@define
class Room:
    config: Config
    chance: Random
    timers: Timers
    effects: list[Effect] = Factory(list)
    game_numbers: Iterator[int] = Factory(lambda: itertools.count(1))
    tables_changed: Callable[[], None] = lambda: None

    def send(self, link: Link | None, message: Message) -> None:
        if link:
            self.effects.append(Send(link, message))
