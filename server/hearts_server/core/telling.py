"""Who at a table hears what. Every update that leaves the server is made here."""

from typing import TYPE_CHECKING

from hearts_protocol import events
from hearts_protocol.events import Event
from hearts_protocol.messages import Prompt, Update
from hearts_protocol.view import project
from hearts_server.core.effects import AskHouse
from hearts_server.core.players import Player
from hearts_server.core.seats import Seat, Watcher

if TYPE_CHECKING:
    from hearts_server.core.table import Table


def tell(table: "Table", *happened: Event, newcomer: Player | None = None) -> None:
    """Tell everyone as much as they asked to hear. A house bot hears only its prompts."""
    room, occupants, setup = table.room, table.occupants(), table.setup()
    hand_ended = any(isinstance(event, events.HandScored) for event in happened)

    def wants_it(player: Player) -> bool:
        return player.link is not None and (player.link.updates == "all" or hand_ended or player is newcomer)

    def update(place: Seat | Watcher, seat: int | None, prompt: Prompt | None) -> Update:
        unheard = tuple(place.unheard)
        place.unheard.clear()
        return Update(table.name, unheard, project(table.game, seat, occupants), prompt, setup)

    for seat in table.seats:
        seat.unheard += happened
        prompt = table.prompt(seat)
        newly_prompted = prompt is not None and prompt.id != seat.prompted
        seat.prompted = prompt.id if prompt else None
        if seat.player and seat.player.link and (newly_prompted or wants_it(seat.player)):
            room.send(seat.player.link, update(seat, seat.number, prompt))
        elif seat.bot and prompt and newly_prompted:
            room.effects.append(AskHouse(seat.bot, table.key, seat.number, update(seat, seat.number, prompt)))
    for watcher in table.watchers:
        watcher.unheard += happened
        if wants_it(watcher.player):
            room.send(watcher.player.link, update(watcher, None, None))
    room.tables_changed()
