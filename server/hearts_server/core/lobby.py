"""What players ask of the lobby: opening a table within the limits, and finding one."""

import itertools
from collections.abc import Sequence
from random import Random
from typing import Any

from attrs import evolve

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import state as hearts
from hearts_protocol.game.deal import Deal
from hearts_protocol.game.rules import Rules, resolve_rules, spelled_out
from hearts_protocol.text import counted, quote, tidy
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import CLOCK
from hearts_server.config.settings import Config
from hearts_server.core.directory import ALL, Opening, OpenTable, gathering, opened_by
from hearts_server.core.players import Player
from hearts_server.core.router import Router
from hearts_server.core.table import inputs
from hearts_server.core.table.policy import Policy


class Lobby:
    def __init__(self, config: Config, router: Router, chance: Random) -> None:
        self._config, self._router, self._chance = config, router, chance
        self._tables, self._among_friends = router.directory, config.host_table is not None
        self._numbers = itertools.count(max(router.directory.by_id, default=0) + 1)

    def create(self, player: Player, command: commands.Create) -> None:
        self._must_be_free(player)
        rules = resolve_rules(command.rules, self._config.presets)
        if command.deal:
            rules = evolve(rules, hands=1)
            _check_deal(command.deal, rules)
        if len(command.bots) >= rules.players:
            room = counted(rules.players - 1, "bot")
            raise Refusal(Code.TABLE_FULL, f"A table of {rules.players} has room for you and {room}.")
        bots = [self._config.house_bot(name) for name in command.bots]
        self._check_bots(player, len(bots))
        name = self._unused_name("table") if command.table is None else tidy(command.table, "A table's name")
        policy = Policy(
            autostart=command.autostart,
            latecomers=command.latecomers,
            clock=self._config.turn_seconds if command.clock is None else CLOCK.check(command.clock),
            code=self._tables.unused_code(self._chance) if command.private else None,
            hints=command.hints,
            rated=command.rated,
            set_deal=command.deal,
            among_friends=self._among_friends,
        )
        self._router.give(
            self._open(player, name, rules, policy, bots), inputs.Sit(player.as_visitor), player
        )

    def start(self, player: Player, table: OpenTable, bot: str | None) -> None:
        table.state.check_start(player.id)
        self._check_bots(player, len(table.state.empty_seats))
        self._router.give(table, inputs.Start(player.id, self._config.house_bot(bot)))

    def join(self, player: Player, command: commands.Join) -> None:
        self._must_be_free(player)
        table = (
            self._quick_table(player, command.seat) if command.table is None else self._find(command.table)
        )
        self._router.give(table, inputs.Sit(player.as_visitor, command.seat), player)

    def configure(self, player: Player, table: OpenTable, asked: commands.Configure) -> None:
        state = table.state
        state.check_between_games(player.id, "change this table")
        rules = state.game.rules
        if asked.rules is not None:  # The table keeps its size, unless they give another.
            rules = resolve_rules({"players": rules.players} | spelled_out(asked.rules, self._config.presets))
        bots = None if asked.bots is None else [self._config.house_bot(name) for name in asked.bots]
        if bots:
            self._check_bots(player, len(bots), apart_from=table)
        name = state.name if asked.table is None else tidy(asked.table, "A table's name")
        private = bool(state.policy.code) if asked.private is None else asked.private
        code = (state.policy.code or self._tables.unused_code(self._chance)) if private else None
        self._tables.check_unused(code or name, name, table)
        given = {"autostart": asked.autostart, "latecomers": asked.latecomers, "hints": asked.hints}
        changes: dict[str, Any] = given | {"clock": CLOCK.check(asked.clock), "rated": asked.rated}
        policy = evolve(state.policy, code=code, **{k: v for k, v in changes.items() if v is not None})
        if rules != state.game.rules:
            policy = evolve(policy, set_deal=None)
        self._router.give(table, inputs.Configure(player.id, name, rules, policy, bots))
        if table.opening.quick:  # Strangers who ask for quick play are not to be sent to it any more.
            table.opening = evolve(table.opening, quick=False)
            self._tables.refile(table)

    def watch(self, player: Player, command: commands.Watch | commands.Queue) -> None:
        self._must_be_free(player, to_play=isinstance(command, commands.Queue))
        table = self._find(command.table)
        if player.table_id != table.id and len(table.state.watchers) >= self._config.watchers_per_table:
            raise Refusal(Code.LIMIT_REACHED, f"No more can watch {table.state.name}.", "watchers_per_table")
        arrival = inputs.Queue if isinstance(command, commands.Queue) else inputs.Watch
        self._router.give(table, arrival(player.as_visitor), player)

    def _must_be_free(self, player: Player, to_play: bool = True) -> None:
        self._tables.check_free(player)
        if to_play and player.entered:
            raise Refusal(Code.ALREADY_SEATED, f"You are playing in {player.entered}. Leave it first.")

    def _check_bots(self, player: Player, more: int, apart_from: OpenTable | None = None) -> None:
        tables = [table for table in self._tables.members(opened_by(player.id)) if table is not apart_from]
        seats = [seat for table in tables for seat in table.state.seats]
        limit = self._config.bots_per_player
        if more and more + sum(bool(seat.bot) and not seat.person for seat in seats) > limit:
            message = f"Your tables can have {counted(limit, 'house bot')} between them."
            raise Refusal(Code.LIMIT_REACHED, message, "bots_per_player")

    def _open(
        self,
        player: Player,
        name: str,
        rules: Rules,
        policy: Policy,
        bots: Sequence[str],
        quick: bool = False,
    ) -> OpenTable:
        origin = player.link.origin if player.link else None
        for limit, group, whose in (
            ("max_tables", ALL, "This server has"),
            ("tables_per_player", opened_by(player.id), "You have"),
            ("tables_per_address", opened_by(origin or ""), "Your address has"),
        ):
            if (count := self._tables.count(group)) >= getattr(self._config, limit):
                raise Refusal(Code.LIMIT_REACHED, f"{whose} {counted(count, 'table')} open already.", limit)
        return self._router.open(name, rules, policy, Opening(player.id, origin, quick), bots)

    def _find(self, name: str) -> OpenTable:
        if table := self._tables.by_key.get(self._tables.key_meant_by(name).casefold()):
            return table
        raise Refusal(Code.NO_SUCH_TABLE, f"There is no table with the name or code {quote(name)}.")

    def _quick_table(self, player: Player, seat: int | None) -> OpenTable:
        rules = Rules()
        if seat is not None and not 0 <= seat < rules.players:
            raise Refusal(Code.NO_SUCH_SEAT, f"The seats at a quick table are 0 to {rules.players - 1}.")
        for table in self._tables.members(gathering(seat), 0, 1):
            return table
        policy = Policy(
            in_charge="anyone", clock=self._config.turn_seconds, among_friends=self._among_friends
        )
        return self._open(player, self._unused_name("quick"), rules, policy, (), quick=True)

    def _unused_name(self, stem: str) -> str:
        return next(name for n in self._numbers if self._tables.is_free(name := f"{stem}-{n}"))


def _check_deal(chosen: commands.SetDeal, rules: Rules) -> None:
    if not (cards := Deal(chosen.hands, chosen.kitty)).fits(rules):
        raise Refusal(Code.INVALID_RULES, "The deal is not this table's deck, dealt evenly.", "bad_deal")
    game, _ = hearts.deal(hearts.Game(rules), cards)
    for number, made in enumerate(chosen.moves, 1):
        try:
            game, _ = hearts.move(game, made.seat, made.choice)
        except Refusal as refusal:
            raise Refusal(Code.INVALID_RULES, f"Move {number} of the deal: {refusal}", "bad_deal") from None
    if not game.turn:
        raise Refusal(Code.INVALID_RULES, "The deal's moves leave nothing to play.", "bad_deal")
