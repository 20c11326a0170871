"""Giving inputs to tables, carrying out their effects, and saving them. A bug closes only its own table."""

import itertools
import logging
from collections.abc import Collection, Container, Sequence
from functools import partial
from random import Random

from attrs import evolve, frozen

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Deal
from hearts_protocol.results import owners
from hearts_protocol.wire.commands import SetDeal
from hearts_protocol.wire.converter import from_json, to_json
from hearts_protocol.wire.messages import Left
from hearts_server.core.context import Context, HouseRequest, Send
from hearts_server.core.directory import Directory, Opening, OpenTable
from hearts_server.core.players import Player, Roster
from hearts_server.core.table_list import TableList
from hearts_server.store.store import Store
from hearts_server.table import effects, game_record, inputs, snapshot
from hearts_server.table.effects import Effect
from hearts_server.table.snapshot import Snapshot
from hearts_server.table.state import AbsenceRules, TablePolicy
from hearts_server.table.table import Table

_MOST_UNHEARD = 1000

log = logging.getLogger(__name__)


class TableManager:
    def __init__(self, context: Context, roster: Roster) -> None:
        """Restore the store's tables."""
        config = context.config
        self._context = context
        self._store = context.store
        self._outbox = context.outbox
        self._timers = context.timers
        self._roster = roster
        self._absence = AbsenceRules(config.default_bot, config.grace_seconds, config.abandon_seconds)
        self._ids = itertools.count(1)
        self._unsaved: dict[OpenTable, None] = {}
        self._unheard: dict[str, Left] = {}  # These players were sent from a table while not connected.
        self.directory = Directory()
        self.table_list = TableList(context, self.directory)
        self._restore()

    def of(self, player: Player) -> OpenTable:
        """Return the player's table. Raises `Refusal` if they are at none."""
        if player.table_id is None:
            raise Refusal(Code.NOT_SEATED, "You are not at a table.")
        return self.directory.by_id[player.table_id]

    def take_left(self, player: Player) -> Left | None:
        """Return, once, the news that the player was sent from their table while they were not connected."""
        left = self._unheard.pop(player.id, None)
        return left if player.table_id is None else None

    def _restore(self) -> None:
        """Open each saved table.

        One that cannot be read stays in the store, untouched, and holds up no other.
        """
        store, roster = self._store, self._roster
        for table_id, seating in store.tables():
            self._ids = itertools.count(table_id + 1)
            try:
                table = _load(store, roster, self._absence, self._context.config.house, table_id, seating)
                opened = table.table.handle(
                    inputs.Open(store.next_series(), store.went_back), self._context.clock()
                )
                self.directory.add(table)
            except Exception as error:
                log.error("table %d cannot be restored, and is left in the store: %r", table_id, error)
                continue
            for person in table.state.people:
                player = table.company[person.id]
                player.table_id, player.last_move = table_id, person.last_move
                roster.give_name(player, player.name)
            for removed in table.state.removed:
                self._keep_for_later(removed, Left(table.state.name, "removed"))
            saved_at = table.saved_at  # A restart does not count as a change.
            self._carry_out(table, opened)
            table.saved_at = saved_at

    def open(
        self, name: str, rules: Rules, policy: TablePolicy, opening: Opening, bots: Sequence[str]
    ) -> OpenTable:
        table = OpenTable(next(self._ids), Table.new(name, rules, policy, self._absence, bots), opening)
        self.directory.add(table)
        self.give(table, inputs.Open())
        return table

    def give(self, table: OpenTable, given: inputs.Input, *arriving: Player) -> None:
        """Give the table an input. Unless it raises `Refusal`, `arriving` players leave any other table."""
        try:
            done = table.table.handle(given, self._context.clock())
        except Refusal:
            raise
        except Exception:
            self.close(table, "fault")
            raise
        try:
            for player in arriving:
                self._bring(player, table)
            self._carry_out(table, done)
        except Exception:
            self.close(table, "fault")
            raise

    def give_or_log(self, table: OpenTable, given: inputs.Input) -> None:
        """Give the table an input that nobody asked for, so that there is nobody to tell of a fault."""
        try:
            self.give(table, given)
        except Exception:
            log.exception("fault at %s", table.state.name)

    def notify(self, table: OpenTable, text: str) -> None:
        self._context.notify(table.connections, text, table.state.name)

    def close(self, table: OpenTable, reason: str, moving_on: Container[str] = ()) -> None:
        """Close a table, and tell all but those `moving_on`. After a fault, its hand stays in the store."""
        if self.directory.by_id.get(table.id) is not table:
            return
        log.info("table %s closed: %s", table.state.name, reason)
        self.directory.remove(table)
        for player in list(table.company):
            self._part(table, player, None if player in moving_on else reason)
        if table.state.in_play and reason != "fault":
            self._record(table, game_record.give_up(table.state))
        self._context.announce.table_progressed(table, effects.Closed(reason))
        self._unsaved.pop(table, None)
        self._timers.cancel(table)
        self._store.drop_table(table.id)
        self.table_list.may_have_changed()

    def save(self) -> None:
        """Save each table's snapshot once, however often it has changed since the last commit."""
        while self._unsaved:
            table, _ = self._unsaved.popitem()
            try:
                _save(self._store, table)
            except Exception:
                log.exception("fault in saving %s", table.state.name)
                self.close(table, "fault")

    def _carry_out(self, table: OpenTable, done: list[Effect]) -> None:
        answer: inputs.Input | None = None
        for effect in done:
            # Nearly all effects are of these two kinds, and `match` is slow.
            if type(effect) is effects.SendUpdate:
                if connection := table.company[effect.player].connection:
                    self._outbox.waiting.append(Send(connection, table.encoder.encode(effect.update)))
            elif type(effect) is effects.Recorded:
                self._store.add_line(*effect)
            elif isinstance(effect, effects.ToRecord):
                self._record(table, effect)
            else:
                answer = self._apply(table, effect) or answer
        self.table_list.may_have_changed()
        if answer:
            self._carry_out(table, table.table.handle(answer, self._context.clock()))

    def _record(self, table: OpenTable, effect: effects.ToRecord) -> None:
        _write_down(self._store, table, effect, self._context.date)
        self._context.announce.table_progressed(table, effect)
        match effect:
            case effects.GameFinished():
                for person in table.state.seated:
                    self._roster.reserve(table.company[person.id])
            case effects.Rewound():
                for player in table.company.values():
                    player.last_move = None

    def _apply(self, table: OpenTable, effect: Effect) -> inputs.Input | None:
        """Carry out one effect. Return the input that answers it, if it asks for one."""
        match effect:
            case effects.AskHouse():
                self._outbox.waiting.append(HouseRequest(table.id, effect))
            case effects.Announce(text):
                self.notify(table, text)
            case effects.SetTimer(at):
                self._timers.set_at(table, at, partial(self.give_or_log, table, inputs.TimerFired()))
            case effects.Changed():
                table.saved_at, self._unsaved[table] = int(self._context.wall_clock()), None
                self.directory.refile(table)
            case effects.Departed(player, reason):
                self._part(table, player, reason)
            case effects.StandInBegan(name):
                log.info("a house bot stands in for %s at %s", name, table.state.name)
            case effects.Closed(reason):
                self.close(table, reason)
            case effects.NeedGame():
                return inputs.NewGame(self._store.next_game(), self._store.next_series(), self._context.date)
            case effects.NeedSeries():
                return inputs.NewSeries(self._store.next_series())
            case effects.NeedDeal(source=SetDeal(hands, kitty, moves)):
                return inputs.NewDeal(Deal(hands, kitty), moves)
            case effects.NeedDeal(rules, hand_number, seed):
                chance = self._context.chance if seed is None else Random(f"{seed} {hand_number}")
                return inputs.NewDeal(self._context.dealer(rules, chance))
        return None

    def _bring(self, player: Player, table: OpenTable) -> None:
        self.table_list.forget(player.connection)
        if (other := self.directory.of(player)) and other is not table:
            self.give_or_log(other, inputs.SendAway(player.id))
        player.table_id, table.company[player.id] = table.id, player

    def _part(self, table: OpenTable, player_id: str, reason: str | None) -> None:
        player = table.company.pop(player_id)
        player.table_id = None
        player.missed_remarks = ()
        if reason and player.connection:
            self._outbox.send(player.connection, Left(table.state.name, reason))
        elif reason in ("removed", "kicked"):
            self._keep_for_later(player.id, Left(table.state.name, reason))

    def _keep_for_later(self, player: str, left: Left) -> None:
        self._unheard[player] = left
        if len(self._unheard) > _MOST_UNHEARD:
            del self._unheard[next(iter(self._unheard))]


@frozen
class _Saved:
    table: Snapshot
    opening: Opening
    saved_at: int


def _write_down(store: Store, table: OpenTable, effect: effects.ToRecord, date: str) -> None:
    state = table.state
    counts = not table.opening.sealed and not state.policy.set_deal
    match effect:
        case effects.GameBegan():
            store.begin_game(*effect)
            log.info("game %d at %s: %s", effect.game, state.name, ", ".join(s.name for s in state.seats))
        case effects.Rewound():
            store.rewind(*effect)
        case effects.Joined():
            store.note_player(*effect)
        case effects.HandFinished(outcome=outcome):
            store.close_hand(outcome.game, effect.hand_number, effect.lines, effect.summary)
            if counts:
                store.credit_hands(date, effect.before, outcome)
        case effects.GameFinished(outcome):
            if counts:
                store.credit_game(date, outcome)
            totals = ", ".join(f"{each.name} {each.total}" for each in owners(outcome.results))
            log.info("game %d at %s is over: %s", outcome.game, state.name, totals)
        case effects.GameGivenUp(outcome):
            if counts:
                store.credit_game(date, outcome)
            if effect.hands_scored or any(each.forfeits for each in outcome.results):
                store.cut_short(outcome.game, effect.hands_scored, effect.lines, effect.summary)
            else:
                store.drop_game(outcome.game, outcome.people)


def _save(store: Store, table: OpenTable) -> None:
    saved = _Saved(snapshot.take(table.state), table.opening, table.saved_at)
    store.save_table(table.id, to_json(saved))


def _load(
    store: Store, roster: Roster, absence: AbsenceRules, house: Collection[str], table_id: int, seating: bytes
) -> OpenTable:
    """Read a saved table, which has yet to be opened. Raises if it cannot be read."""
    saved = from_json(seating, _Saved)
    company = {player: roster.find(player) for player in saved.table.arrivals}
    if any(player.table_id is not None for player in company.values()):
        raise ValueError("one of its players is at another table")
    seats = (
        evolve(s, bot=absence.stand_in) if s.bot and s.bot not in house else s for s in saved.table.seats
    )
    so_far = store.game_so_far(saved.table.game) if saved.table.game else (b"", [], [])
    visitors = {player.id: player.as_visitor for player in company.values()}
    state = snapshot.restore(evolve(saved.table, seats=tuple(seats)), absence, visitors, *so_far)
    return OpenTable(table_id, Table(state), saved.opening, saved.saved_at, company)
