"""What the core asks the shell to do, in order. It waits here until the store has committed."""

from collections.abc import Iterable
from typing import NamedTuple

from attrs import define

from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.messages import Chat, Message
from hearts_server.core.players import Link
from hearts_server.core.table.effects import AskHouse


@define  # There are several for each move, and a named tuple is slower to make and to read.
class Send:
    link: Link
    line: bytes


class HangUp(NamedTuple):
    """Close the connection once what was sent to it has gone out."""

    link: Link


class HouseRequest(NamedTuple):
    """Bring the bot's choice to `Hub.house_moved`."""

    table_id: int
    ask: AskHouse


Output = Send | HangUp | HouseRequest


class Outbox:
    def __init__(self) -> None:
        self.waiting: list[Output] = []

    def send(self, link: Link | None, message: Message, at: int | None = None) -> None:
        """Last, or `at` an earlier place in what is waiting."""
        if link:
            self.waiting.insert(len(self.waiting) if at is None else at, Send(link, encode(message)))

    def say(self, links: Iterable[Link | None], remark: Chat) -> None:
        line = encode(remark)
        self.waiting += [Send(link, line) for link in dict.fromkeys(links) if link and link.updates == "all"]

    def take(self) -> list[Output]:
        taken, self.waiting = self.waiting, []
        return taken
