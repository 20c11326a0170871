"""Giving inputs to tables, and carrying out their effects. A bug at a table closes only that table."""

import itertools
import logging
from collections.abc import Container, Sequence
from datetime import UTC, datetime
from functools import partial
from random import Random

from hearts_protocol.errors import Refusal
from hearts_protocol.game.deal import Deal, shuffle_and_deal
from hearts_protocol.game.rules import Rules
from hearts_protocol.limits import Clock
from hearts_protocol.wire.commands import SetDeal
from hearts_protocol.wire.messages import Chat, Left
from hearts_server.config.settings import Config
from hearts_server.core import saving
from hearts_server.core.directory import Directory, Opening, OpenTable
from hearts_server.core.outbox import HouseRequest, Outbox, Send
from hearts_server.core.players import Player, Roster
from hearts_server.core.table import effects, inputs, recording
from hearts_server.core.table.effects import Effect
from hearts_server.core.table.policy import AbsenceRules, Policy
from hearts_server.core.table.table import Table
from hearts_server.core.table_list import TableList
from hearts_server.core.timers import Timers
from hearts_server.store.store import Store

log = logging.getLogger(__name__)


class Router:
    def __init__(
        self,
        config: Config,
        store: Store,
        roster: Roster,
        outbox: Outbox,
        timers: Timers,
        chance: Random,
        wall_clock: Clock,
    ) -> None:
        self._store, self._roster, self._outbox, self._timers = store, roster, outbox, timers
        self._chance, self._wall_clock, self._house = chance, wall_clock, config.house
        self._absence = AbsenceRules(config.default_bot, config.grace_seconds, config.abandon_seconds)
        self._name, self._ids = config.name, itertools.count(1)
        self._unsaved: dict[OpenTable, None] = {}
        self.news: list[tuple[OpenTable, Effect]] = []  # from the tournaments' tables, until it is taken
        self.directory = Directory()
        self.table_list = TableList(self.directory, outbox, timers)

    @property
    def date(self) -> str:
        return datetime.fromtimestamp(self._wall_clock(), UTC).isoformat(timespec="seconds")

    def restore(self) -> None:
        """A table that cannot be read stays in the store, untouched, and holds up no other."""
        store, roster = self._store, self._roster
        for table_id, seating in store.tables():
            self._ids = itertools.count(table_id + 1)
            try:
                table = saving.restore(store, roster, self._absence, self._house, table_id, seating)
                opened = table.table.handle(
                    inputs.Open(store.next_series(), store.went_back), self._timers.clock()
                )
                self.directory.add(table)
            except Exception as error:
                log.error("table %d cannot be restored, and is left in the store: %r", table_id, error)
                continue
            for person in table.state.people:
                player = table.company[person.id]
                player.table_id, player.last_move = table_id, person.last_move
                roster.label(player, player.name)
            saved_at = table.saved_at  # A restart does not count as a change.
            self._carry_out(table, opened)
            table.saved_at = saved_at

    def open(
        self, name: str, rules: Rules, policy: Policy, opening: Opening, bots: Sequence[str]
    ) -> OpenTable:
        table = OpenTable(next(self._ids), Table.new(name, rules, policy, self._absence, bots), opening)
        self.directory.add(table)
        self.give(table, inputs.Open())
        return table

    def give(self, table: OpenTable, given: inputs.Input, *arriving: Player) -> None:
        """Raises the table's `Refusal`. If it accepts `arriving` players, they leave any other table."""
        try:
            done = table.table.handle(given, self._timers.clock())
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
        """For an input that nobody asked for, so that nobody can be told of a fault."""
        try:
            self.give(table, given)
        except Exception:
            log.exception("fault at %s", table.state.name)

    def announce(self, table: OpenTable, text: str, echo: bool = False) -> None:
        """From the server itself, to everyone at the table."""
        self._outbox.say(table.links, Chat(self._name, text, table.state.name, notice=True, echo=echo))

    def close(self, table: OpenTable, reason: str, moving_on: Container[str] = ()) -> None:
        """After a fault, the hand that led to it stays in the store. Those `moving_on` are not told."""
        if self.directory.by_id.get(table.id) is not table:
            return
        log.info("table %s closed: %s", table.state.name, reason)
        self.directory.remove(table)
        for player in list(table.company):
            self._part(table, player, None if player in moving_on else reason)
        if table.state.in_play and reason != "fault":
            self._record(table, recording.give_up(table.state))
        if table.opening.tournament:
            self.news.append((table, effects.Closed(reason)))
        self._unsaved.pop(table, None)
        self._timers.cancel(table)
        self._store.drop_table(table.id)
        self.table_list.may_have_changed()

    def save(self) -> None:
        """Each table's snapshot once, however often it has changed since the last commit."""
        while self._unsaved:
            table, _ = self._unsaved.popitem()
            try:
                saving.save(self._store, table)
            except Exception:
                log.exception("fault in saving %s", table.state.name)
                self.close(table, "fault")

    def _carry_out(self, table: OpenTable, done: list[Effect]) -> None:
        answer: inputs.Input | None = None
        for effect in done:
            if type(effect) is effects.Tell:  # Nearly all are these two, and `match` is slow.
                if link := table.company[effect.player].link:
                    self._outbox.waiting.append(Send(link, table.encoder.encode(effect.update)))
            elif type(effect) is effects.Recorded:
                self._store.add_line(*effect)
            elif isinstance(effect, effects.ToRecord):
                self._record(table, effect)
            else:
                answer = self._apply(table, effect) or answer
        self.table_list.may_have_changed()
        if answer:
            self._carry_out(table, table.table.handle(answer, self._timers.clock()))

    def _record(self, table: OpenTable, effect: effects.ToRecord) -> None:
        saving.record(self._store, table, effect, self.date)
        if table.opening.tournament:
            self.news.append((table, effect))
        match effect:
            case effects.GameFinished():
                for person in table.state.seated:
                    self._roster.reserve(table.company[person.id])
            case effects.Rewound():
                for player in table.company.values():
                    player.last_move = None

    def _apply(self, table: OpenTable, effect: Effect) -> inputs.Input | None:
        """Returns the answer, if the effect asks for one."""
        match effect:
            case effects.AskHouse():
                self._outbox.waiting.append(HouseRequest(table.id, effect))
            case effects.Announce(text, echo):
                self.announce(table, text, echo)
            case effects.SetTimer(at):
                self._timers.set_at(table, at, partial(self.give_or_log, table, inputs.TimerFired()))
            case effects.Changed():
                table.saved_at, self._unsaved[table] = int(self._wall_clock()), None
                self.directory.refile(table)
            case effects.Departed(player, reason):
                self._part(table, player, reason)
            case effects.StoodIn(name):
                log.info("a house bot stands in for %s at %s", name, table.state.name)
            case effects.Closed(reason):
                self.close(table, reason)
            case effects.NeedGame():
                return inputs.NewGame(self._store.next_game(), self._store.next_series(), self.date)
            case effects.NeedSeries():
                return inputs.NewSeries(self._store.next_series())
            case effects.NeedDeal(source=SetDeal(hands, kitty, moves)):
                return inputs.NewDeal(Deal(hands, kitty), moves)
            case effects.NeedDeal(rules, hand_number, seed):
                chance = self._chance if seed is None else Random(f"{seed} {hand_number}")
                return inputs.NewDeal(shuffle_and_deal(rules, chance))
        return None

    def _bring(self, player: Player, table: OpenTable) -> None:
        self.table_list.forget(player.link)
        if (other := self.directory.of(player)) and other is not table:
            self.give_or_log(other, inputs.Leave(player.id))
        player.table_id, table.company[player.id] = table.id, player

    def _part(self, table: OpenTable, player_id: str, reason: str | None) -> None:
        player = table.company.pop(player_id)
        player.table_id = None
        if reason:
            self._outbox.send(player.link, Left(table.state.name, reason))
