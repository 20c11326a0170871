"""Answering `hello`: from a connection to a player."""

import logging
from collections.abc import Callable

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.text import listed, tidy
from hearts_protocol.wire.commands import VERSIONS, Hello, Secret
from hearts_protocol.wire.messages import Chat, NamedPreset, Welcome
from hearts_server.core.admission import Door
from hearts_server.core.players import Link, Player, Roster, id_of
from hearts_server.core.room import Room

_RESTORE_NEWS_SECONDS = 30 * 24 * 60 * 60

log = logging.getLogger(__name__)


class Greeter:
    def __init__(
        self, room: Room, door: Door, roster: Roster, turn_out: Callable[[Link, Refusal], None]
    ) -> None:
        self._room, self._door, self._roster = room, door, roster
        self._turn_out = turn_out

    def greet(self, link: Link, hello: Hello) -> None:
        room, version = self._room, self._admit(link, hello)
        if hello.look_only:
            link.reader = id_of(hello.token) if hello.token else ""
            welcome = Welcome(version, "", hello.token or Secret(""), server=room.config.name)
        else:
            token = hello.token or Secret(room.chance.randbytes(16).hex())
            welcome = self._welcome(version, self._player(link, hello, token), token)
        room.timers.cancel_group(link)
        room.send(link, welcome)

    def tell_of_restore(self, link: Link) -> None:
        """Once for each player. One who first came after the backup is known only by their unknown token."""
        room, store, player = self._room, self._room.store, link.player
        if player and player.missed_restore and link.updates == "all":
            point = f"its backup of {store.went_back_to}" if store.went_back_to else "an earlier state"
            text = f"This server has gone back to {point}. What was played after that is lost."
            room.send(
                link, Chat(room.config.name, text, player.table.name if player.table else None, notice=True)
            )
            player.missed_restore = False
            store.note_told_of_restore(player.id)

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
            self._door.let_in_for(link, hello.on_behalf_of)
        self._door.check_room()
        if password := self._room.config.password:
            self._door.check_password(link, hello.password, password)
        return version

    def _player(self, link: Link, hello: Hello, token: Secret) -> Player:
        name = None if hello.name is None else tidy(hello.name, "A name")
        # A gateway makes its own tokens, from its players' keys.
        went_back = self._room.store.went_back_at_age
        lately = went_back is not None and self._room.age() - went_back < _RESTORE_NEWS_SECONDS
        forgotten = lately and len(hello.token or "") >= 32 and not self._room.store.player(id_of(token))
        player = self._roster.find(
            id_of(token), enrol=forgotten or not hello.token or hello.on_behalf_of is not None
        )
        player.missed_restore |= forgotten
        self._door.check_ban(player.id)
        older, player.link = player.link, link
        link.player, link.reader, link.updates = player, player.id, hello.updates
        if older:
            self._turn_out(older, Refusal(Code.SUPERSEDED, "You have connected from somewhere else."))
        if player.table is None:
            player.kind = hello.kind
            self._roster.label(player, name or player.name)
        self._roster.save(player)
        log.info("%s has come from %s", player.name, link.address)
        return player

    def _welcome(self, version: int, player: Player, token: Secret) -> Welcome:
        config, where = self._room.config, player.table.name if player.table else None
        presets = tuple(
            NamedPreset(name, each.summary, each.options) for name, each in config.presets.items()
        )
        return Welcome(
            version, player.name, token, tuple(config.house), where, config.host_table, config.name, presets
        )
