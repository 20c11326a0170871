"""What the operator can do. Each deed gives a sentence, which is both its answer and its record."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.limits import DAY, Clock, origin_of
from hearts_protocol.text import MAX_REMARK, duration, listed, quote, tidy
from hearts_protocol.wire.commands import Admin
from hearts_server.config.reloading import reload
from hearts_server.config.settings import Config
from hearts_server.core.admin.reports import Report, Reports
from hearts_server.core.devices import Devices
from hearts_server.core.links import Links
from hearts_server.core.players import Player, Roster
from hearts_server.core.router import Router
from hearts_server.core.sanctions import BAN, MUTE
from hearts_server.store.store import Store

_RECOVERY_SECONDS = DAY

log = logging.getLogger(__name__)


class Deeds:
    def __init__(
        self,
        config: Config,
        store: Store,
        roster: Roster,
        router: Router,
        links: Links,
        devices: Devices,
        reports: Reports,
        wall_clock: Clock,
    ) -> None:
        self._config, self._store, self._roster, self._router = config, store, roster, router
        self._links, self._devices, self._wall_clock = links, devices, wall_clock
        self._player, self._origin = reports.player, reports.origin
        self._sanctions = links.admission.sanctions
        self._by_action: dict[str, Callable[[Admin], str]] = {
            **{"kick": self._kick, "ban": self._ban, "unban": partial(self._lift, BAN)},
            **{"mute": self._mute, "unmute": partial(self._lift, MUTE)},
            **{"announce": self._announce, "close": self._close, "reload": self._reload},
            **{"rename": self._rename, "merge": self._merge, "revoke": self._revoke},
        }

    def do(self, asked: Admin) -> Report:
        if asked.action == "recover":  # The code is for the operator's eyes, and not for the record.
            code = self._devices.new_code(player := self._exactly(asked.target), _RECOVERY_SECONDS)
            self.record(done := f"{player.name} has a recovery code, for {duration(_RECOVERY_SECONDS)}.")
            return {"done": done, "code": code}
        if asked.action == "erase":  # The operator is told the name, and the record must not keep it.
            done = self._erase(asked)
            self.record("A player has been erased.")
            return {"done": done}
        if asked.action not in self._by_action:
            raise Refusal(Code.UNKNOWN_TYPE, f"There is no admin action {quote(asked.action)}.")
        self.record(done := self._by_action[asked.action](asked))
        return {"done": done}

    def record(self, done: str) -> None:
        log.info("operator: %s", done)
        self._store.order.add_deed(self._wall_clock(), done)

    def _kick(self, asked: Admin) -> str:
        if not (player := self._player(asked.target)).here:
            raise Refusal(Code.NO_SUCH_PLAYER, f"{player.name} is not here.")
        self._links.send_away(player, Refusal(Code.KICKED, "The operator has sent you away."))
        return f"{player.name} has been sent away."

    def _ban(self, asked: Admin) -> str:
        origin, reason = self._origin(asked), _reason(asked)
        player = self._player(asked.target) if not _is_address(asked.target) else None
        name = player.name if player else asked.target
        for target in filter(None, (player.id if player else None, origin)):
            ban = self._sanctions.impose(BAN, target, name, reason, asked.seconds)
        why = self._sanctions.refusal(ban)
        if player:
            self._links.send_away(player, why)
        for link in self._links.admission.links_from(origin) if origin else ():
            if link.player:
                self._links.send_away(link.player, why)
            elif not link.is_operator:
                self._links.refuse(link, why)
        who = f"{name}, with the address {origin}," if player and origin else name
        return f"{who} is banned{self._sanctions.terms(ban)}"

    def _mute(self, asked: Admin) -> str:
        player = self._player(asked.target)
        mute = self._sanctions.impose(MUTE, player.id, player.name, _reason(asked), asked.seconds)
        self._links.tell([player.link], self._sanctions.refusal(mute).message)
        return f"{player.name} is muted{self._sanctions.terms(mute)}"

    def _lift(self, kind: str, asked: Admin) -> str:
        """By the name that they have now, or had then."""
        if _is_address(name := asked.target):
            target = origin_of(name)
        else:
            target = player.id if (player := self._roster.called(name)) else None
        of_kind = [each for each in self._sanctions if each.kind == kind]
        then = [each for each in of_kind if each.name.casefold() == name.casefold()]
        lifted = [each for each in of_kind if each.target == target]
        # An address that was banned with them goes too, but not another player who once had the name.
        lifted += [each for each in then if each not in lifted and (not lifted or _is_origin(each.target))]
        if not lifted:
            raise Refusal(
                Code.NO_SUCH_PLAYER, f"{quote(name)} is not {'banned' if kind == BAN else 'muted'}."
            )
        for each in lifted:
            self._sanctions.lift(each)
        return f"{lifted[0].name} may {'come back' if kind == BAN else 'talk again'}."

    def _announce(self, asked: Admin) -> str:
        self._tell_everyone(text := tidy(asked.target, "An announcement", MAX_REMARK))
        return f"Announced: {text}"

    def _close(self, asked: Admin) -> str:
        tables = self._router.directory
        key = tables.key_meant_by(asked.target).casefold()
        private = [each for each in tables if each.state.name.casefold() == key]
        if not (table := tables.by_key.get(key) or (private[0] if len(private) == 1 else None)):
            problem = (
                "Several tables have that name. Give the code of one" if private else "There is no such table"
            )
            raise Refusal(Code.NO_SUCH_TABLE, f"{problem}: see hearts admin tables.")
        self._router.close(table, "closed")
        return f"{table.state.name} has been closed."

    def _reload(self, _: Admin) -> str:
        greeting = self._config.greeting
        try:
            changed, waiting = reload(self._config)
        except Failure as failure:
            raise Refusal(Code.MALFORMED, f"Nothing has been changed. {failure}") from None
        if changed:
            self._links.admission.follow_config()
        if self._config.greeting not in (greeting, ""):
            self._tell_everyone(self._config.greeting)
        done = f"Reloaded {listed(changed)}." if changed else "Reloaded. No setting in force has changed."
        return done + (f" It takes a restart to change {listed(waiting)}." if waiting else "")

    def _rename(self, asked: Admin) -> str:
        player, name = self._player(asked.target), tidy(asked.text, "A name")
        self._devices.check_free(player)
        if self._roster.holder(name) not in (None, player.id):
            raise Refusal(Code.NAME_TAKEN, f"{name} is someone else's name. Rename or merge them first.")
        if self._roster.is_a_house_bots(name, player.kind):
            raise Refusal(Code.NAME_TAKEN, f"{name} is a house bot's name.")
        had = player.name
        self._roster.label(player, name)
        if player.reserved:
            self._roster.reserve(player)
        if player.link:
            self._links.welcome(player.link, player)
            self._links.tell([player.link], f"The operator has renamed you {name}.")
        return f"{had} is now {name}."

    def _merge(self, asked: Admin) -> str:
        self._devices.merge(gone := self._exactly(asked.target), kept := self._exactly(asked.text))
        return f"{gone.name} has been merged into {kept.name}."

    def _revoke(self, asked: Admin) -> str:
        number = int(asked.text) if asked.text.isdecimal() and len(asked.text) < 9 else 0
        self._devices.revoke(player := self._player(asked.target), number)
        return f"{player.name}'s device {number} has been revoked."

    def _erase(self, asked: Admin) -> str:
        self._devices.check_free(player := self._exactly(asked.target))
        ids = self._roster.ids_of(player.id)
        for table in self._router.directory:  # It would write their name again.
            if any(map(table.state.has_had_part, ids)):
                problem = f"{table.state.name}, where {player.name} has played, has to close first."
                raise Refusal(Code.ALREADY_SEATED, problem)
        self._links.send_away(player, Refusal(Code.KICKED, "The operator has erased your player."))
        self._roster.erase(player)
        self._links.tournaments.register.forget_ended()
        unchanged = self._store.erase_from_earlier_stores(ids)
        may_remain = f" The name may still be in {listed(map(str, unchanged))}, which you can delete."
        return f"{player.name} has been erased.{may_remain if unchanged else ''}"

    def _exactly(self, name: str) -> Player:
        """For what cannot be undone, a name that only looks the same will not do."""
        if (player := self._player(name)).name.casefold() != name.strip().casefold():
            raise Refusal(
                Code.NO_SUCH_PLAYER, f"There is no player {quote(name)}. Did you mean {player.name}?"
            )
        return player

    def _tell_everyone(self, text: str) -> None:
        self._links.tell([link for link in self._links.admission.links if link.player], text)


def _reason(asked: Admin) -> str:
    return asked.text and tidy(asked.text, "A reason", MAX_REMARK)


def _is_origin(target: str) -> bool:
    """As opposed to a player's id."""
    return not target.isalnum()


def _is_address(text: str) -> bool:
    with suppress(ValueError):
        origin_of(text)
        return True
    return False
