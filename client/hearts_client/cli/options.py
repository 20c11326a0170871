"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from hearts_protocol.address import Address
from hearts_protocol.rules import OPTIONS, PRESETS, resolve_rules, typed_options
from hearts_protocol.text import listed, tidy


def rules_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --preset, --players and --rule, which reach the command, checked, as one `rules` argument."""

    @click.option("--preset", metavar="NAME", help=f"A set of rules: {listed(PRESETS, 'or')}.")
    @click.option("--players", metavar="N", help="Seats at the table, 3 to 6.")
    @click.option("--rule", multiple=True, metavar="NAME=VALUE", help=f"Repeatable: {', '.join(OPTIONS)}.")
    @functools.wraps(command)
    def with_rules(
        *args: Any, preset: str | None, players: str | None, rule: tuple[str, ...], **rest: Any
    ) -> None:
        named = [
            f"{name}={value}"
            for name, value in (("preset", preset), ("players", players))
            if value is not None
        ]
        rules = typed_options([*named, *rule])
        resolve_rules(rules)
        command(*args, rules=rules, **rest)

    return with_rules


def read_address(text: str | Address) -> Address:
    return text if isinstance(text, Address) else Address.parse(text)


def read_table(text: str) -> str:
    return tidy(text, "A table's name")


password_option = click.option("--password", envvar="HEARTS_PASSWORD", help="The server's, if it has one.")
