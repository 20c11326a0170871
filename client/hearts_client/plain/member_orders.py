"""What can be typed about players and devices."""

import re
from functools import partial
from typing import get_args

from hearts_client.plain.order_group import Lines, OrderGroup
from hearts_client.plain.typed import number_from_one
from hearts_client.text import devices
from hearts_protocol.wire import commands


class MemberOrders(OrderGroup):
    def do_leaders(self, line: str) -> None:
        """leaders [people, bots or all] [PERIOD] [page N]: the leaderboard. Try leaders month"""
        line = line.casefold()
        page = re.search(r"page\s*(\S+)|(?<![\w/-])([0-9]{1,3})(?![\w/-])", line)
        words = re.sub(
            r"\ball.time\b", "", line[: page.start()] + line[page.end() :] if page else line
        ).split()
        who = next((each for each in get_args(commands.Who) if each in words), None)
        period = " ".join(word for word in words if word != who)
        self._session.send(
            commands.Leaderboard(number_from_one(page[1] or page[2]) if page else 0, who, period)
        )

    def do_profile(self, line: str) -> None:
        """profile [NAME] [against NAME]: a player's rating, its trend, and their rivals"""
        name, *rival = re.split(r"(?i)(?:^|\s+)against\s+", line, maxsplit=1)
        self._session.membership.ask_profile(commands.Profile(name or None, against=next(iter(rival), None)))

    def do_devices(self, _: str) -> None:
        """devices: those that are you on this server"""
        self._session.send(commands.Devices())

    def do_link(self, code: str) -> None:
        """link [CODE]: get a code, or give one, to make two devices one player"""
        self._session.send(commands.LinkDevice(code or None))

    def do_revoke(self, number: str) -> Lines:
        """revoke NUMBER: take away one of your devices"""
        revoke = commands.RevokeDevice(number_from_one(number) + 1)
        return self._talk.confirm(devices.REVOKING, partial(self._session.send, revoke))
