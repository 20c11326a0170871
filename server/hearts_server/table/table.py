"""A table: an input and the time go in, and effects come out.

What always holds:
- It calls nothing outside itself, and nothing outside changes it. It has players' ids, not their connections.
- A refused input raises `Refusal`, changes nothing and has no effects. So each handler checks first.
- After any other exception it may be half changed, and must be thrown away.
- `NeedGame`, `NeedDeal` and `NeedSeries` are answered by the very next input.
- `now` is in seconds, on a clock that carries on across restarts.
"""

from collections.abc import Callable, Sequence
from typing import Any

from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Game
from hearts_server.dispatch import CommandTable, Role
from hearts_server.table import controls, deadlines, inputs, pauses, play, seats, snapshot
from hearts_server.table.effects import Changed, Effect
from hearts_server.table.inputs import Input
from hearts_server.table.state import AbsenceRules, Seat, TablePolicy, TableState, shared

HANDLER_MODULES = controls, pauses, play, seats  # These declare the commands that a table takes.
_COMMANDS = CommandTable(*HANDLER_MODULES)


def _obey(table: TableState, given: inputs.Obey) -> None:
    """Check that the player may send the command, and call its handler."""
    handler = _COMMANDS[type(given.command)]
    person = table.anyone(given.player) if handler.who is Role.AT_TABLE else table.member(given.player)
    if handler.who is Role.SEATED:
        table.seat_of(person.id)  # It refuses someone who has no seat.
    if handler.unrated_only:
        table.check_unrated(handler.verb)
    if handler.who is Role.HOST:
        table.check_host(person.id, handler.verb)
    handler.function(table, person, given.command)


_ON_INPUT: dict[type, Callable[[TableState, Any], None]] = {
    inputs.Obey: _obey,
    inputs.OwnMove: play.own_move,
    inputs.SeatVisitor: seats.seat_visitor,
    inputs.AddWatcher: seats.add_watcher,
    inputs.AddToQueue: seats.add_to_queue,
    inputs.FillAndDeal: play.fill_and_deal,
    inputs.Reconfigure: controls.reconfigure,
    inputs.Amend: controls.amend,
    inputs.Dropped: seats.dropped,
    inputs.Returned: seats.returned,
    inputs.SendAway: seats.send_away,
    inputs.SeatAll: play.seat_all,
    inputs.Hold: pauses.hold,
    inputs.ChangeDeals: play.change_deals,
    inputs.CallTime: controls.call_time,
    inputs.HouseMove: play.house_move,
    inputs.NewGame: play.new_game,
    inputs.NewDeal: play.new_deal,
    inputs.NewSeries: play.go_on_after_undo,
    inputs.TimerFired: deadlines.timer_fired,
    inputs.Open: snapshot.open_table,
}
_ANSWERS = frozenset({inputs.NewGame, inputs.NewDeal, inputs.NewSeries, inputs.Open})


class Table:
    def __init__(self, state: TableState) -> None:
        self.state = state  # Others may read it.

    @classmethod
    def new(
        cls, name: str, rules: Rules, policy: TablePolicy, absence: AbsenceRules, bots: Sequence[str] = ()
    ) -> "Table":
        """Return a table that awaits `Open`. The house `bots` take its last seats."""
        by_seat = [*[None] * (rules.players - len(bots)), *bots]
        places = [Seat(number, bot) for number, bot in enumerate(by_seat)]
        return cls(TableState(name, policy, absence, Game(shared(rules)), places, awaited=inputs.Open))

    def handle(self, given: Input, now: float) -> list[Effect]:
        table = self.state
        kind = type(given)
        if table.awaited is not (kind if kind in _ANSWERS else None):
            raise RuntimeError(f"{kind.__name__} came when the table awaited {table.awaited}.")
        table.now = now
        table.awaited = None
        _ON_INPUT[kind](table, given)
        if table.changed and not table.awaited and not table.closed:
            table.changed = False
            deadlines.review(table)
            table.effects.append(Changed())
        effects = table.effects
        table.effects = []
        return effects
