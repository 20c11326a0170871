"""Players' remarks: who hears them, and for how long they are kept."""

from hearts_protocol.limits import DAY
from hearts_protocol.text import MAX_REMARK, tidy
from hearts_protocol.wire import commands
from hearts_protocol.wire.messages import Chat
from hearts_server.core.context import Context
from hearts_server.core.players import Player
from hearts_server.core.sanctions import MUTE, Sanctions
from hearts_server.core.tables import TableManager
from hearts_server.dispatch import Role, handles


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
        if context.config.chat_log_days:
            when = context.clock(), context.wall_clock()
            context.store.moderation.add_remark(*when, player.id, player.name, remark.table, text)

    def _forget_old_remarks(self) -> None:
        """The date counts as well as uptime, so that a server which is seldom running keeps its promise."""
        context = self._context
        kept_for = context.config.chat_log_days * DAY
        context.store.moderation.forget_remarks(context.clock() - kept_for, context.wall_clock() - kept_for)
