"""Players' remarks: who hears them, and for how long they are kept."""

from hearts_protocol.limits import DAY, Clock
from hearts_protocol.text import MAX_REMARK, tidy
from hearts_protocol.wire.messages import Chat
from hearts_server.config.settings import Config
from hearts_server.core.outbox import Outbox
from hearts_server.core.players import Player
from hearts_server.core.router import Router
from hearts_server.core.sanctions import MUTE, Sanctions
from hearts_server.store.order import OrderRows


class Talk:
    def __init__(
        self,
        config: Config,
        rows: OrderRows,
        router: Router,
        sanctions: Sanctions,
        outbox: Outbox,
        clock: Clock,
        wall_clock: Clock,
    ) -> None:
        self._config, self._rows, self._router, self._sanctions = config, rows, router, sanctions
        self._outbox, self._clock, self._wall_clock = outbox, clock, wall_clock

    def say(self, player: Player, text: str) -> None:
        """To the speaker's table, or else to the people who are following the lobby."""
        self._sanctions.check(MUTE, player.id)
        table = self._router.directory.of(player)
        remark = Chat(player.name, tidy(text, "A remark", MAX_REMARK), table.state.name if table else None)
        self._outbox.say(table.links if table else [player.link, *self._router.table_list.followers], remark)
        if self._config.chat_log_days:
            self._rows.add_remark(
                self._clock(), self._wall_clock(), player.id, player.name, remark.table, remark.text
            )

    def sweep(self) -> None:
        """By the date too, so that a server which is seldom running keeps its promise."""
        kept_for = self._config.chat_log_days * DAY
        self._rows.forget_remarks(self._clock() - kept_for, self._wall_clock() - kept_for)
