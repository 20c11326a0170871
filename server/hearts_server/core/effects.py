"""What the core asks the shell to do, in order."""

from typing import TYPE_CHECKING

from attrs import frozen

from hearts_protocol.messages import Message, Prompt, Update
from hearts_server.core.players import Link

if TYPE_CHECKING:
    from hearts_server.core.table import Table


@frozen
class Send:
    link: Link
    message: Message


@frozen
class HangUp:
    """Close the connection once what was sent to it has gone out."""

    link: Link


@frozen
class AskHouse:
    """Have a house bot answer the prompt, and bring its choice to `Club.house_moved`."""

    bot: str
    table: "Table"
    seat: int
    update: Update
    prompt: Prompt


Effect = Send | HangUp | AskHouse
