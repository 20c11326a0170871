"""What the core asks the shell to do, in order."""

from typing import NamedTuple

from attrs import frozen

from hearts_protocol.record import StandIn
from hearts_protocol.wire.messages import Message, Prompt, Update
from hearts_server.core.players import Link


class Send(NamedTuple):
    link: Link
    message: Message


@frozen
class HangUp:
    """Close the connection once what was sent to it has gone out."""

    link: Link


@frozen
class AskHouse:
    """Have a house bot answer the update's prompt, and bring its choice to `Club.house_moved`."""

    bot: str
    table_key: str
    seat: int
    by: StandIn
    update: Update

    @property
    def prompt(self) -> Prompt:
        assert self.update.prompt
        return self.update.prompt


Effect = Send | HangUp | AskHouse
