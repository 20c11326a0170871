"""The commands about tables that need more than a table: the server's names, limits and house bots."""

import itertools
from collections import Counter
from collections.abc import Sequence

from attrs import evolve

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import state as hearts
from hearts_protocol.game.rules import Rules, resolve_rules, spelled_out
from hearts_protocol.game.state import Deal
from hearts_protocol.text import counted, quote, tidy
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import TableOptions
from hearts_server.core.connections import Admission, OwnHost
from hearts_server.core.context import Context
from hearts_server.core.directory import ALL, Opening, OpenTable, gathering, opened_by
from hearts_server.core.players import Player
from hearts_server.core.tables import TableManager
from hearts_server.dispatch import Role, handles
from hearts_server.table import inputs
from hearts_server.table.state import TablePolicy


class LobbyCommands:
    def __init__(self, context: Context, tables: TableManager, host: OwnHost, admission: Admission) -> None:
        self._config = context.config
        self._chance = context.chance
        self._tables = tables
        self._directory = tables.directory
        self._host = host
        self._admission = admission
        self._among_friends = context.config.host_table is not None
        self._numbers = itertools.count(max(tables.directory.by_id, default=0) + 1)

    @handles(commands.Move, who=Role.PLAYER, cost=0)
    def move(self, player: Player, move: commands.Move) -> None:
        """Make a move. Bots play fast, so only one that is refused counts against the rate.

        Repeating the last move succeeds, even after leaving, since a client may not know that it arrived.
        """
        try:
            self._tables.give(self._tables.of(player), inputs.OwnMove(player.id, move))
        except Refusal:
            assert player.connection
            self._admission.charge(player.connection, 1)
            prompt, choice = player.last_move or (None, ())
            is_same_choice = Counter(hearts.read_choice(move.choice)) == Counter(hearts.read_choice(choice))
            if move.prompt != prompt or not is_same_choice:
                raise
        else:
            player.last_move = move.prompt, move.choice

    @handles(commands.List, who=Role.PLAYER, cost=5)
    def list_tables(self, player: Player, command: commands.List) -> None:
        assert player.connection
        self._tables.table_list.show(player.connection, command.page, command.follow)

    @handles(commands.Create, who=Role.PLAYER)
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
        usual = TablePolicy(
            clock=self._config.turn_seconds, set_deal=command.deal, among_friends=self._among_friends
        )
        table = self._open(player, name, rules, self._with_options(usual, command), bots)
        self._tables.give(table, inputs.SeatVisitor(player.as_visitor), player)
        self._host.note_sat_down(player)

    @handles(commands.Start, who=Role.PLAYER)
    def start(self, player: Player, command: commands.Start) -> None:
        table = self._tables.of(player)
        table.state.check_start(player.id)
        self._check_bots(player, len(table.state.empty_seats))
        self._tables.give(table, inputs.FillAndDeal(self._config.house_bot(command.bot)))

    @handles(commands.Join, who=Role.PLAYER)
    def join(self, player: Player, command: commands.Join) -> None:
        self._must_be_free(player)
        table = (
            self._quick_table(player, command.seat) if command.table is None else self._find(command.table)
        )
        self._tables.give(table, inputs.SeatVisitor(player.as_visitor, command.seat), player)
        self._host.note_sat_down(player)

    @handles(commands.Configure, who=Role.PLAYER, cost=5, is_remark=True)
    def configure(self, player: Player, asked: commands.Configure) -> None:
        table = self._tables.of(player)
        state = table.state
        state.check_between_games(player.id, "change this table")
        rules = state.game.rules
        if asked.rules is not None:  # The table keeps its size, unless they give another.
            rules = resolve_rules({"players": rules.players} | spelled_out(asked.rules, self._config.presets))
        bots = None if asked.bots is None else [self._config.house_bot(name) for name in asked.bots]
        if bots:
            self._check_bots(player, len(bots), apart_from=table)
        name = state.name if asked.table is None else tidy(asked.table, "A table's name")
        policy = self._with_options(state.policy, asked)
        self._directory.check_unused(policy.code or name, name, table)
        if rules != state.game.rules:
            policy = evolve(policy, set_deal=None)
        self._tables.give(table, inputs.Reconfigure(player.id, name, rules, policy, bots))
        if table.opening.quick:  # Strangers who ask for quick play are not to be sent to it any more.
            table.opening = evolve(table.opening, quick=False)
            self._directory.refile(table)

    @handles(commands.Watch, who=Role.PLAYER)
    def watch(self, player: Player, command: commands.Watch) -> None:
        self._must_be_free(player, to_play=False)
        self._tables.give(self._to_watch(player, command.table), inputs.AddWatcher(player.as_visitor), player)

    @handles(commands.Queue, who=Role.PLAYER, is_remark=True)
    def queue(self, player: Player, command: commands.Queue) -> None:
        self._must_be_free(player)
        self._tables.give(self._to_watch(player, command.table), inputs.AddToQueue(player.as_visitor), player)

    def _to_watch(self, player: Player, name: str) -> OpenTable:
        table = self._find(name)
        if player.table_id != table.id and len(table.state.watchers) >= self._config.watchers_per_table:
            raise Refusal(Code.LIMIT_REACHED, f"No more can watch {table.state.name}.", "watchers_per_table")
        return table

    def _with_options(self, policy: TablePolicy, asked: TableOptions) -> TablePolicy:
        """Return the policy with the options that were given, and with a code if it is private."""
        policy = evolve(policy, **asked.given_options())
        code = (policy.code or self._directory.unused_code(self._chance)) if policy.private else None
        return evolve(policy, code=code)

    def _must_be_free(self, player: Player, to_play: bool = True) -> None:
        self._directory.check_free(player)
        if to_play and player.booked_by:
            raise Refusal(Code.ALREADY_SEATED, f"You are playing in {player.booked_by}. Leave it first.")

    def _check_bots(self, player: Player, more: int, apart_from: OpenTable | None = None) -> None:
        tables = [table for table in self._directory.members(opened_by(player.id)) if table is not apart_from]
        limit = self._config.bots_per_player
        if more and more + sum(len(table.state.house_seats) for table in tables) > limit:
            message = f"Your tables can have {counted(limit, 'house bot')} between them."
            raise Refusal(Code.LIMIT_REACHED, message, "bots_per_player")

    def _open(
        self,
        player: Player,
        name: str,
        rules: Rules,
        policy: TablePolicy,
        bots: Sequence[str],
        quick: bool = False,
    ) -> OpenTable:
        origin = player.connection.origin if player.connection else None
        for limit, group, whose in (
            ("max_tables", ALL, "This server has"),
            ("tables_per_player", opened_by(player.id), "You have"),
            ("tables_per_address", opened_by(origin or ""), "Your address has"),
        ):
            if (count := self._directory.count(group)) >= getattr(self._config, limit):
                raise Refusal(Code.LIMIT_REACHED, f"{whose} {counted(count, 'table')} open already.", limit)
        return self._tables.open(name, rules, policy, Opening(player.id, origin, quick), bots)

    def _find(self, name: str) -> OpenTable:
        if table := self._directory.by_key.get(self._directory.key_meant_by(name).casefold()):
            return table
        raise Refusal(Code.NO_SUCH_TABLE, f"There is no table with the name or code {quote(name)}.")

    def _quick_table(self, player: Player, seat: int | None) -> OpenTable:
        rules = Rules()
        if seat is not None and not 0 <= seat < rules.players:
            raise Refusal(Code.NO_SUCH_SEAT, f"The seats at a quick table are 0 to {rules.players - 1}.")
        for table in self._directory.members(gathering(seat), 0, 1):
            return table
        policy = TablePolicy(
            in_charge="anyone", clock=self._config.turn_seconds, among_friends=self._among_friends
        )
        return self._open(player, self._unused_name("quick"), rules, policy, (), quick=True)

    def _unused_name(self, stem: str) -> str:
        return next(name for n in self._numbers if self._directory.is_free(name := f"{stem}-{n}"))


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
