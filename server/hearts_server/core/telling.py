"""Who at a table hears what, and whose clock runs. Every update that leaves the server is made here."""

from functools import partial
from typing import TYPE_CHECKING

from hearts_protocol.game import events
from hearts_protocol.game.events import Event
from hearts_protocol.game.state import decision
from hearts_protocol.game.view import project
from hearts_protocol.record import StandIn
from hearts_protocol.wire.messages import Prompt, Update
from hearts_server.core.effects import AskHouse
from hearts_server.core.players import Link, Player
from hearts_server.core.seats import Seat, Watcher

if TYPE_CHECKING:
    from hearts_server.core.table import Table

# Someone who has let the clock run out twice running gets no longer than this, until they move again.
_IDLE_SECONDS, _IDLE_AFTER = 10, 2


def tell(table: "Table", *happened: Event, newcomer: Player | None = None) -> None:
    """Tell everyone as much as they asked to hear. A house bot hears only its prompts."""
    room, turn = table.room, table.game.turn
    hand_ended = not turn and any(isinstance(event, events.HandScored) for event in happened)

    def wants_it(link: Link) -> bool:
        return link.updates == "all" or hand_ended or link.player is newcomer

    for seat in table.seats:
        seat.unheard += happened
        newly_prompted = (seat.prompted is not None or seat.number in turn) and _note_prompt(table, seat)
        if (link := seat.player and seat.player.link) and (newly_prompted or wants_it(link)):
            room.send(link, _update(table, seat))
        elif seat.bot and newly_prompted:
            _ask_house(table, seat, seat.bot, "house")
    for watcher in table.watchers:
        watcher.unheard += happened
        if (link := watcher.player.link) and wants_it(link):
            room.send(link, _update(table, watcher))
    room.tables_changed()


def show(table: "Table", watcher: Watcher) -> None:
    table.room.send(watcher.player.link, _update(table, watcher))


def _note_prompt(table: "Table", seat: Seat) -> bool:
    """Whether the seat has a prompt that it has not been given. If so, its clock starts."""
    prompt = table.open_prompt(seat)
    if prompt == seat.prompted:
        return False
    seat.prompted, clock = prompt, table.customs.clock
    if prompt is not None and clock and not seat.bot:
        seconds = min(clock, _IDLE_SECONDS) if seat.timeouts >= _IDLE_AFTER else clock
        table.room.timers.set((table, seat), seconds, partial(_time_out, table, seat))
    else:
        table.room.timers.cancel((table, seat))
    return prompt is not None


def _time_out(table: "Table", seat: Seat) -> None:
    if table.attended:
        _ask_house(table, seat, table.room.config.default_bot, "timeout")


def _ask_house(table: "Table", seat: Seat, bot: str, by: StandIn) -> None:
    # What the owner has yet to hear is kept for their return.
    update = _update(table, seat, heard=seat.player is None)
    table.room.effects.append(AskHouse(bot, table.key, seat.number, by, update))


def _update(table: "Table", place: Seat | Watcher, heard: bool = True) -> Update:
    unheard, seat, prompt = tuple(place.unheard), None, None
    if heard:
        place.unheard.clear()
    if isinstance(place, Seat):
        seat = place.number
        if place.prompted is not None and (asked := decision(table.game, seat)):
            left = table.room.timers.left((table, place))
            time_left = None if left is None else int(left * 1000)
            prompt = Prompt(place.prompted, asked.kind, asked.count, asked.options, time_left)
    return Update(table.name, unheard, project(table.game, seat, table.occupants), prompt, table.setup)
