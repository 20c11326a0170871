"""Bans and mutes, and the players' chat: who may talk, who hears it, and for how long it is kept."""

from collections.abc import Iterator

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import DAY, Clock
from hearts_protocol.text import MAX_REMARK, duration, tidy
from hearts_protocol.wire import commands
from hearts_protocol.wire.messages import Chat
from hearts_server.core.context import Context
from hearts_server.core.players import Player
from hearts_server.core.tables import TableManager
from hearts_server.dispatch import Role, handles
from hearts_server.store.players import ModerationRows, Sanction

_MOST_MISSED_REMARKS = 20
BAN, MUTE = "ban", "mute"


class Sanctions:
    def __init__(self, rows: ModerationRows, clock: Clock) -> None:
        self._rows = rows
        self._clock = clock
        self._all = {(each.kind, each.target): each for each in rows.sanctions()}

    def __iter__(self) -> Iterator[Sanction]:
        return iter([each for each in self._all.values() if self.seconds_left(each) != 0])

    def seconds_left(self, sanction: Sanction) -> float | None:
        return None if sanction.until is None else max(0, sanction.until - self._clock())

    def impose(self, kind: str, target: str, name: str, reason: str, seconds: int) -> Sanction:
        """Ban or mute a target for this many seconds or, with 0, for ever."""
        sanction = Sanction(kind, target, name, reason, self._clock() + seconds if seconds else None)
        self._put(sanction)
        return sanction

    def lift(self, sanction: Sanction) -> None:
        del self._all[sanction.kind, sanction.target]
        self._rows.drop_sanction(sanction)

    def pass_on(self, gone: str, kept: str, name: str) -> None:
        """Move a merged player's sanctions to the player who is kept. Of two of a kind, the longer stays."""
        for kind in (BAN, MUTE):
            if old := self._all.get((kind, gone)):
                self.lift(old)
                own = self._all.get((kind, kept))
                if own is None or (own.until is not None and (old.until is None or old.until > own.until)):
                    self._put(old._replace(target=kept, name=name))

    def check(self, kind: str, target: str | None) -> None:
        if (sanction := self._all.get((kind, target or ""))) and self.seconds_left(sanction) != 0:
            raise self.refusal(sanction)

    def refusal(self, sanction: Sanction) -> Refusal:
        if sanction.kind == BAN:
            return Refusal(Code.BANNED, f"The operator has banned you from this server{self.terms(sanction)}")
        return Refusal(Code.NOT_ALLOWED, f"The operator has muted you{self.terms(sanction)}", "muted")

    def terms(self, sanction: Sanction) -> str:
        """Return the end of a sentence about a sanction: how long it has left to run, and its reason."""
        left = self.seconds_left(sanction)
        reason = sanction.reason.rstrip(".")
        return f"{'' if left is None else f' for {duration(left)}'}{f': {reason}' if reason else ''}."

    def sweep(self) -> None:
        for sanction in [each for each in self._all.values() if self.seconds_left(each) == 0]:
            self.lift(sanction)

    def _put(self, sanction: Sanction) -> None:
        self._all[sanction.kind, sanction.target] = sanction
        self._rows.save_sanction(sanction)


class ChatRoom:
    def __init__(self, context: Context, tables: TableManager, sanctions: Sanctions) -> None:
        self._context = context
        self._tables = tables
        self._sanctions = sanctions
        context.announce.minute_passed.listen(self._forget_old_remarks)

    @handles(commands.Say, who=Role.PLAYER, is_remark=True)
    def say(self, player: Player, command: commands.Say) -> None:
        """Pass a remark to the speaker's table, or else to the people who are following the lobby."""
        context = self._context
        self._sanctions.check(MUTE, player.id)
        table = self._tables.directory.of(player)
        text = tidy(command.text, "A remark", MAX_REMARK)
        remark = Chat(player.name, text, table.state.name if table else None)
        hearers = table.connections if table else [player.connection, *self._tables.table_list.followers]
        context.outbox.say(hearers, remark)
        for absent in (each for each in table.company.values() if not each.connection) if table else ():
            absent.missed_remarks = (*absent.missed_remarks, remark)[-_MOST_MISSED_REMARKS:]
        if context.config.chat_log_days:
            age, date = context.clock(), context.wall_clock()
            context.store.moderation.add_remark(age, date, player.id, player.name, remark.table, text)

    def _forget_old_remarks(self) -> None:
        """Delete chat that is too old. The date counts as well as uptime, for a server that seldom runs."""
        context = self._context
        kept_for = context.config.chat_log_days * DAY
        context.store.moderation.forget_remarks(context.clock() - kept_for, context.wall_clock() - kept_for)
