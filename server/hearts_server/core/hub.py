"""The core's whole interface. Each input is handled whole, and `take_output` then says what to do.

- Nothing is handed over before everything behind it has been saved.
- A bug costs as little as it can: the table that it happened at, or else the one command.
- Its time is the store's age: the seconds for which servers have run on it. A wrong date cannot change that.
"""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime
from random import Random

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.state import read_choice
from hearts_protocol.limits import Clock
from hearts_protocol.wire import commands, messages
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.commands import VERSIONS, Command, Secret
from hearts_protocol.wire.messages import Error
from hearts_server.config.settings import Config
from hearts_server.core import devices, history
from hearts_server.core.admin.deeds import Deeds
from hearts_server.core.admin.reports import Reports
from hearts_server.core.admission import Admission
from hearts_server.core.directory import OpenTable
from hearts_server.core.links import Links
from hearts_server.core.lobby import Lobby
from hearts_server.core.outbox import HangUp, HouseRequest, Outbox, Output, Send
from hearts_server.core.own_host import OwnHost
from hearts_server.core.players import Link, Player, Roster
from hearts_server.core.router import Router
from hearts_server.core.sanctions import BAN, Sanctions
from hearts_server.core.table import inputs
from hearts_server.core.talk import Talk
from hearts_server.core.timers import Timers
from hearts_server.core.tournaments.requests import REQUESTS, Tournaments
from hearts_server.store.erasing import ERASED
from hearts_server.store.store import Store

_SWEEP_SECONDS = 60
# Each of these puts words on other people's screens, so it counts against the rate of remarks.
_HEARD_BY_ALL = (
    commands.Say | commands.Queue | commands.Configure | commands.Pause | commands.Away | commands.HandOver
)
_BARE: dict[type, Callable[[str], inputs.Input]] = {
    commands.Rematch: inputs.Rematch,
    commands.Leave: inputs.Leave,
    commands.Pause: inputs.Pause,
    commands.Resume: inputs.Resume,
    commands.End: inputs.End,
    commands.Claim: inputs.Claim,
    commands.Undo: inputs.Undo,
}
_ABOUT_SOMEONE: dict[type, Callable[[str, str], inputs.Input]] = {
    commands.MoveFor: inputs.MoveFor,
    commands.Remove: inputs.Remove,
    commands.HandOver: inputs.HandOver,
}

log = logging.getLogger(__name__)


class Hub:
    def __init__(
        self, config: Config, store: Store, chance: Random, uptime: Clock, wall_clock: Clock
    ) -> None:
        """Restores the store's tables. `uptime` need only count seconds; `wall_clock` dates things."""
        self._config, self._store, self._born = config, store, uptime() - store.age_at_opening
        self._outbox, self._timers = outbox, timers = Outbox(), Timers(lambda: uptime() - self._born)
        clock, self._wall_clock = timers.clock, wall_clock
        self.roster = roster = Roster(config, store, clock, wall_clock)
        self.router = router = Router(config, store, roster, outbox, timers, chance, wall_clock)
        router.restore()
        self.tables = tables = router.directory
        self._sanctions = sanctions = Sanctions(store.order, clock)
        admission = Admission(config, sanctions, clock)
        self._lobby = Lobby(config, router, chance)
        self._talk = Talk(config, store.order, router, sanctions, outbox, clock, wall_clock)
        self.tournaments = Tournaments(
            config, store, roster, router, outbox, timers, chance, admission.charge
        )
        self.host = OwnHost(config, roster, router, self.tournaments)
        self._links = links = Links(
            config, store, roster, router, self.tournaments, self.host, admission, outbox, timers, chance
        )
        self._devices = devices.Devices(store.players, roster, links, tables, chance, clock, self._save)
        self.reports = Reports(config, store, roster, tables, links, self._devices, clock)
        self._deeds = Deeds(config, store, roster, router, links, self._devices, self.reports, wall_clock)
        self.operator_secret = Secret(chance.randbytes(16).hex())
        self.connected, self.disconnected = self._links.connected, self._links.disconnected
        timers.set(self, _SWEEP_SECONDS, self._sweep)
        self._enforce_what_was_carried_over()

    def _enforce_what_was_carried_over(self) -> None:
        """A backup can have someone at a table, or in a tournament, who has since been erased or banned."""
        banned = {each.target for each in self._sanctions if each.kind == BAN}
        for player in list(self.roster):
            is_erased = not self._store.players.find(player.id)
            if is_erased or player.id in banned:
                self._links.send_away(player, Refusal(Code.KICKED, "The operator has sent you away."))
            if is_erased:
                self.roster.label(player, ERASED)
                self._store.players.forget(player.id)

    def take_output(self) -> list[Output]:
        """Raises `StoreFailure` if it could not be saved, and then the hub must not be used again."""
        self._save()
        return self._outbox.take()

    def _save(self) -> None:
        self.tournaments.catch_up()
        self.router.save()
        self._store.commit()

    @property
    def next_tick(self) -> float:
        """By the clock that the hub was given."""
        return self._timers.next_due + self._born + 1e-6  # Rounding must not make it early.

    def tick(self) -> None:
        for act in self._timers.take_due():
            try:
                act()
            except Exception:
                log.exception("fault in a timer")

    def received(self, link: Link, command: Command | Error) -> None:
        """A line from a client: its command, or the error that reading it gave."""
        if not link.open:
            return
        before, link.over_rate = len(self._outbox.waiting), False
        try:
            if type(command) is commands.Move and link.player:
                self._move(link, link.player, command)
            elif isinstance(command, Error) and command.fatal:
                raise command.refusal()
            else:
                self._links.admission.charge(link, command)
                self._obey(link, command)
        except Refusal as refusal:
            self._links.refuse(link, refusal, command.id)
        except Exception:
            log.exception("fault in %s from %s", type(command).__name__, link.address)
            fault = Refusal(Code.SERVER_FAULT, "The server failed at this. The fault is in its log.")
            self._links.refuse(link, fault, command.id)
        else:
            if command.id is not None:
                self._outbox.send(link, messages.Ok(command.id), before)

    def stop(self) -> None:
        """Everyone keeps their seat for the next start."""
        stopping = encode(
            Error.of(Refusal(Code.SERVER_STOPPING, "The server is stopping. Your game is saved."))
        )
        self.tournaments.catch_up()
        self._store.save_age(self._timers.clock())
        for link in self._links.admission.links:
            self._outbox.waiting += Send(link, stopping), HangUp(link)
            link.open, link.player = False, None

    def still_wanted(self, request: HouseRequest) -> bool:
        table, ask = self.tables.by_id.get(request.table_id), request.ask
        return table is not None and table.state.wants_house_move(ask.seat, ask.prompt.id, ask.by)

    def house_moved(self, request: HouseRequest, choice: Sequence[str]) -> None:
        if self.still_wanted(request):
            move = inputs.HouseMove(request.ask.seat, request.ask.prompt.id, choice, request.ask.by)
            self.router.give_or_log(self.tables.by_id[request.table_id], move)

    def announce(self, table_id: int, text: str) -> None:
        if table := self.tables.by_id.get(table_id):
            self.router.announce(table, text)

    def _move(self, link: Link, player: Player, move: commands.Move) -> None:
        """Bots play fast, so only a move that is not made counts against the rate."""
        try:
            made = inputs.Move(player.id, move.prompt, move.choice, move.stand_in is True)
            self.router.give(self._table_of(player), made)
        except Refusal:
            self._links.admission.charge(link, move)
            prompt, choice = player.last_move or (None, ())
            if move.prompt != prompt or Counter(read_choice(move.choice)) != Counter(read_choice(choice)):
                raise
        else:
            player.last_move = move.prompt, move.choice

    def _obey(self, link: Link, command: Command | Error) -> None:
        send, archive, figures = self._outbox.send, self._store.archive, self._store.figures
        if link.reader is not None and link.player is None:
            self._links.recognise(link)
        match command:
            case Error():
                raise command.refusal()
            case commands.Info():
                config = self._config
                send(link, messages.Info(config.name, self._store.server_id, VERSIONS, bool(config.password)))
            case commands.Hello():
                self._links.greet(link, command)
            case commands.Admin():
                self._links.greet_operator(link, command.secret, self.operator_secret)
                self._save()  # The operator deals in what the store has.
                send(link, messages.Report(self.reports.about(command) or self._deeds.do(command)))
                self._save()
            case _ if link.reader is None and not link.is_operator:
                raise Refusal(Code.HELLO_FIRST, 'Say hello first: {"type":"hello","versions":[1]}')
            case commands.Ping():
                pass
            case commands.History():
                send(link, history.games(archive, link.reader or "", command))
            case commands.Replay():
                shared = self.tournaments.shares_game(link, command.game)
                send(link, history.record(archive, None if shared else link.reader or "", command))
            case commands.Leaderboard():
                send(link, figures.standings(command, link.reader or "", self._today))
            case commands.Profile():
                send(link, figures.profile(command, link.reader or "", self._today))
            case _ if isinstance(command, devices.REQUESTS):
                send(link, self._devices.obey(link, command))
            case _ if isinstance(command, REQUESTS):
                self._links.admission.check_ban(link.reader)
                self.tournaments.obey(link, command)
                if link.is_operator and isinstance(command, commands.CreateTournament | commands.Organise):
                    self._deeds.record(_in_words(command))
            case _ if link.player is None:
                raise Refusal(Code.NOT_ALLOWED, "This connection is look_only.")
            case _:
                self._obey_player(link, link.player, command)

    def _obey_player(self, link: Link, player: Player, command: Command) -> None:
        if isinstance(command, _HEARD_BY_ALL):
            self._links.admission.charge_remark(link)
        if self.tournaments.takes(link, player, command):
            return
        match command:
            case commands.List():
                self.router.table_list.show(link, command.page, command.follow)
            case commands.Create():
                self._lobby.create(player, command)
            case commands.Join():
                self._lobby.join(player, command)
            case commands.Watch() | commands.Queue():
                self._lobby.watch(player, command)
            case commands.Say():
                self._talk.say(player, command.text)
            case commands.Start():
                self._lobby.start(player, self._table_of(player), command.bot)
            case commands.Configure():
                self._lobby.configure(player, self._table_of(player), command)
            case _:
                self.router.give(self._table_of(player), _as_input(player.id, command))
        if isinstance(command, commands.Create | commands.Join):
            self.host.note_move(player)

    @property
    def _today(self) -> date:
        return datetime.fromtimestamp(self._wall_clock(), UTC).date()

    def _table_of(self, player: Player) -> OpenTable:
        if table := self.tables.of(player):
            return table
        raise Refusal(Code.NOT_SEATED, "You are not at a table.")

    def _sweep(self) -> None:
        self._timers.set(self, _SWEEP_SECONDS, self._sweep)
        self._store.save_age(self._timers.clock())
        self.roster.sweep()
        self._sanctions.sweep()
        self._talk.sweep()
        self.tournaments.sweep()


def _in_words(command: commands.CreateTournament | commands.Organise) -> str:
    if isinstance(command, commands.CreateTournament):
        return f"The tournament {command.tournament} has been created."
    if command.action == "rounds":
        return f"The tournament {command.tournament} now has {command.round} rounds."
    score = "" if command.round is None else f"round {command.round} to {command.score}"
    words = filter(None, (command.action, ", ".join(command.names[:10]), score))
    return f"In the tournament {command.tournament}: {' '.join(words)}."


def _as_input(player: str, command: Command) -> inputs.Input:
    """For the commands that go to a player's table as they are."""
    match command:
        case commands.Sit():
            return inputs.ChangeSeat(player, command.seat)
        case commands.Rotate():
            return inputs.Rotate(player, command.out)
        case commands.Away() | commands.Back():
            return inputs.SetAway(player, isinstance(command, commands.Away), command.name)
        case commands.MoveFor() | commands.Remove() | commands.HandOver():
            return _ABOUT_SOMEONE[type(command)](player, command.name)
    return _BARE[type(command)](player)
