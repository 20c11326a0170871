"""A connection's life in the core: let in, greeted as a player, refused, and gone."""

import logging
from collections.abc import Iterable
from functools import partial
from random import Random

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import DAY, Allowance
from hearts_protocol.text import listed, tidy
from hearts_protocol.wire.commands import VERSIONS, CommandId, Hello, Secret
from hearts_protocol.wire.messages import Chat, Error, NamedPreset, Welcome
from hearts_server.config.settings import Config
from hearts_server.core.admission import Admission
from hearts_server.core.outbox import HangUp, Outbox
from hearts_server.core.own_host import OwnHost
from hearts_server.core.players import Link, Player, Roster, digest
from hearts_server.core.router import Router
from hearts_server.core.table import inputs
from hearts_server.core.timers import Timers
from hearts_server.core.tournaments.requests import Tournaments
from hearts_server.names import is_numbered
from hearts_server.store.progress import earlier_point
from hearts_server.store.store import Store

_WENT_BACK_LATELY_SECONDS = 30 * DAY
_TOKEN_BYTES = 16
_LONGEST_LABEL = 60

log = logging.getLogger(__name__)


class Links:
    def __init__(
        self,
        config: Config,
        store: Store,
        roster: Roster,
        router: Router,
        tournaments: Tournaments,
        host: OwnHost,
        admission: Admission,
        outbox: Outbox,
        timers: Timers,
        chance: Random,
    ) -> None:
        self._config, self._store, self._roster, self._router = config, store, roster, router
        self._outbox, self._timers, self._chance = outbox, timers, chance
        self.tournaments, self._host, self.admission = tournaments, host, admission
        self._complaints = Allowance.per_minute(timers.clock, 60)  # A flood must not fill the disk with log.
        self.players_connected = 0

    def connected(self, address: str) -> Link:
        link, seconds = self.admission.link_from(address), self._config.handshake_seconds
        try:
            self.admission.let_in(link)
        except Refusal as refusal:
            self.refuse(link, refusal)
        else:
            late = Refusal(Code.HANDSHAKE_TIMEOUT, f"Say hello within {seconds} seconds.")
            self._timers.set(link, seconds, partial(self.refuse, link, late))
        return link

    def greet(self, link: Link, hello: Hello) -> None:
        link.version, link.updates = self._admit(link, hello), hello.updates
        if hello.look_only:
            link.token = hello.token or Secret("")
            self.recognise(link)
            self._timers.cancel(link)
            self._outbox.send(link, Welcome(link.version, "", link.token, server=self._config.name))
            return
        name = None if hello.name is None else tidy(hello.name, "A name")
        token = hello.token or Secret(self._chance.randbytes(_TOKEN_BYTES).hex())
        forgotten, by_gateway = self._may_have_forgotten(hello.token), hello.on_behalf_of is not None
        # A gateway makes its own tokens, from its players' keys.
        player = self._roster.with_device(digest(token), forgotten or not hello.token or by_gateway)
        self.admission.check_ban(player.id)
        player.missed_restore |= forgotten
        player.guest |= by_gateway and not hello.token
        self._roster.arrive(player, digest(token), hello.device[:_LONGEST_LABEL].strip(), name, hello.kind)
        log.info("%s has come from %s", player.name, link.address)
        link.token = token
        self._timers.cancel(link)
        self.welcome(link, player)
        if name and name != player.name and hello.kind == "human" and self._roster.may_be(player, name):
            taken = f"{name} is another player's name here, so you are {player.name}."
            self.tell([link], f"{taken} If that player is you, link this device: d in the lobby.")
        elif name and is_numbered(player.name, name) and self._roster.is_a_house_bots(name, hello.kind):
            self.tell([link], f"{name} is a house bot's name, so you are {player.name}.")

    def recognise(self, link: Link) -> None:
        """For one that only looks. Its device may be revoked or linked at any time."""
        link.reader = self._roster.owner(digest(link.token)) or ""
        link.reader_ids = self._roster.ids_of(link.reader)

    def welcome(self, link: Link, player: Player) -> None:
        """The link is that player's from now on."""
        if link.player:
            link.player.link = None
            self.players_connected -= 1
        older, player.link, link.player, link.reader = player.link, link, player, player.id
        link.reader_ids = self._roster.ids_of(player.id)
        self.players_connected += not older
        if older:
            self.refuse(older, Refusal(Code.SUPERSEDED, "You have connected from somewhere else."))
        config, table = self._config, self._router.directory.of(player)
        where = table.state.name if table else None
        presets = tuple(
            NamedPreset(name, each.summary, each.options) for name, each in config.presets.items()
        )
        rest = self._host.table, config.name, presets, player.entered, config.greeting
        self._outbox.send(
            link, Welcome(link.version, player.name, link.token, tuple(config.house), where, *rest)
        )
        self.tournaments.returned(player)
        if table:
            self._router.give(table, inputs.Returned(player.id, link.updates))
        if config.greeting:
            self._outbox.say([link], Chat(config.name, config.greeting, where, notice=True, echo=True))
        if player.missed_restore and link.updates == "all":
            self._tell_of_going_back(player, where)

    def send_away(self, player: Player, why: Refusal) -> None:
        """From their table, their tournament and the server."""
        if table := self._router.directory.of(player):
            self._router.give(table, inputs.Leave(player.id, "kicked"))
        self.tournaments.expel(player)
        if player.link:
            self.refuse(player.link, why)

    def tell(self, links: Iterable[Link | None], text: str) -> None:
        self._outbox.say(links, Chat(self._config.name, text, None, notice=True))

    def greet_operator(self, link: Link, given: Secret, wanted: Secret) -> None:
        self.admission.check_password(link, given, wanted)
        self._timers.cancel(link)
        link.is_operator = True

    def refuse(self, link: Link, refusal: Refusal, command_id: CommandId = None) -> None:
        error = Error.of(refusal, command_id)
        self._outbox.send(link, error)
        if error.fatal:
            if self._complaints.take():
                log.info("%s turned away: %s", link.address, error.reason or error.code)
            self._outbox.waiting.append(HangUp(link))
            self.disconnected(link)

    def disconnected(self, link: Link) -> None:
        player, link.open = link.player, False
        self._timers.cancel(link)
        self.admission.let_out(link)
        self._router.table_list.forget(link)
        self.tournaments.boards.forget(link)
        if player and player.link is link:
            log.info("%s has gone", player.name)
            player.link, player.seen_at = None, self._timers.clock()
            self.players_connected -= 1
            self.tournaments.dropped(player)
            if table := self._router.directory.of(player):
                self._router.give_or_log(table, inputs.Dropped(player.id))

    def _admit(self, link: Link, hello: Hello) -> int:
        """Returns the version to speak."""
        if link.reader is not None:
            raise Refusal(Code.ALREADY_WELCOMED, "You have already said hello.")
        version = max(set(hello.versions) & set(VERSIONS), default=None)
        if version is None:
            raise Refusal(
                Code.UNSUPPORTED_VERSION, f"This server speaks version {listed(map(str, VERSIONS))}."
            )
        if hello.on_behalf_of is not None:
            self.admission.let_in_for(link, hello.on_behalf_of)
        self.admission.check_room()
        if self._config.password:
            self.admission.check_password(link, hello.password, self._config.password)
        return version

    def _may_have_forgotten(self, token: Secret | None) -> bool:
        """Refusing a token that was given out after a backup would make its holder throw it away for good."""
        went_back = self._store.went_back_at_age
        if went_back is None or self._timers.clock() - went_back > _WENT_BACK_LATELY_SECONDS:
            return False
        if token is None or len(token) < 2 * _TOKEN_BYTES:
            return False
        return not (self._roster.owner(digest(token)) or self._store.players.was_removed(digest(token)))

    def _tell_of_going_back(self, player: Player, table: str | None) -> None:
        point = earlier_point(self._store.went_back_to)
        text = f"This server has gone back to {point}. What was played after that is lost."
        self._outbox.send(player.link, Chat(self._config.name, text, table, notice=True))
        player.missed_restore = False
        self._store.players.note_told_of_restore(player.id)
