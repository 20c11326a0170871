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
from hearts_server.core.table import (
    deadlines,
    hosting,
    inputs,
    pausing,
    play,
    rearranging,
    seating,
    snapshot,
    undoing,
)
from hearts_server.core.table.effects import Changed, Effect
from hearts_server.core.table.inputs import Input
from hearts_server.core.table.policy import AbsenceRules, Policy
from hearts_server.core.table.state import Seat, TableState, shared

_HANDLERS: dict[type, Callable[[TableState, Any], None]] = {
    inputs.Sit: seating.sit,
    inputs.Watch: seating.watch,
    inputs.ChangeSeat: seating.change_seat,
    inputs.Leave: seating.leave,
    inputs.Dropped: seating.dropped,
    inputs.Returned: seating.returned,
    inputs.Queue: seating.queue,
    inputs.Configure: rearranging.configure,
    inputs.Rotate: rearranging.rotate,
    inputs.End: rearranging.end,
    inputs.Pause: pausing.pause,
    inputs.Resume: pausing.resume,
    inputs.SetAway: hosting.set_away,
    inputs.MoveFor: hosting.move_for,
    inputs.Remove: hosting.remove,
    inputs.HandOver: hosting.hand_over,
    inputs.Claim: play.claim,
    inputs.Undo: undoing.undo,
    inputs.NewSeries: undoing.go_on,
    inputs.Start: play.start,
    inputs.SeatAll: play.seat_all,
    inputs.Hold: pausing.hold,
    inputs.ChangeDeals: play.change_deals,
    inputs.CallTime: rearranging.call_time,
    inputs.Rematch: play.rematch,
    inputs.Move: play.own_move,
    inputs.HouseMove: play.house_move,
    inputs.NewGame: play.new_game,
    inputs.NewDeal: play.new_deal,
    inputs.TimerFired: deadlines.timer_fired,
    inputs.Open: snapshot.open_table,
}
_ANSWERS = frozenset({inputs.NewGame, inputs.NewDeal, inputs.NewSeries, inputs.Open})


class Table:
    def __init__(self, state: TableState) -> None:
        self.state = state  # Others may read it.

    @classmethod
    def new(
        cls, name: str, rules: Rules, policy: Policy, absence: AbsenceRules, bots: Sequence[str] = ()
    ) -> "Table":
        """The house `bots` take the last seats."""
        by_seat = [*[None] * (rules.players - len(bots)), *bots]
        seats = [Seat(number, bot) for number, bot in enumerate(by_seat)]
        return cls(TableState(name, policy, absence, Game(shared(rules)), seats, awaited=inputs.Open))

    def handle(self, given: Input, now: float) -> list[Effect]:
        table, kind = self.state, type(given)
        if table.awaited is not (kind if kind in _ANSWERS else None):
            raise RuntimeError(f"{kind.__name__} came when the table awaited {table.awaited}.")
        table.now, table.awaited = now, None
        _HANDLERS[kind](table, given)
        if table.changed and not table.awaited and not table.closed:
            table.changed = False
            deadlines.review(table)
            table.effects.append(Changed())
        effects, table.effects = table.effects, []
        return effects
