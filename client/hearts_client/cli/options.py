"""Options that several commands share."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import click

from hearts_client.cli.completion import one_of
from hearts_protocol.errors import Failure, Refusal
from hearts_protocol.game.rules import OPTIONS, PRESETS, resolve_rules, spelled_out, typed_options
from hearts_protocol.text import MAX_NAME, TABLE_CODE_LENGTH, bare_code, find_keyword, is_unicode, tidy
from hearts_protocol.wire.address import Address, has_invitation
from hearts_server.embed import own_config

complain = functools.partial(click.echo, err=True)


def rules_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --preset, --players and --rule, which reach the command, checked, as one `rules` argument."""

    @click.option(
        "--preset",
        metavar="NAME",
        shell_complete=one_of(PRESETS),
        help=f"{', '.join(PRESETS)}, or your own. `hearts rules` describes them.",
    )
    @click.option("--players", metavar="N", help="Seats at the table, 3 to 6.")
    @click.option("--rule", multiple=True, metavar="NAME=VALUE", help=f"Repeatable: {', '.join(OPTIONS)}.")
    @functools.wraps(command)
    def with_rules(
        *args: Any, preset: str | None, players: str | None, rule: tuple[str, ...], **rest: Any
    ) -> None:
        named = [
            f"{name}={value}"
            for name, value in (
                ("preset", rest.pop("named_preset", None)),
                ("preset", preset),
                ("players", players),
            )
            if value is not None
        ]
        rules = typed_options([*named, *rule])
        try:
            own = "preset" in rules and not find_keyword(rules["preset"], PRESETS)
            checked = spelled_out(rules, own_config("presets").presets if own else {})
            resolve_rules(checked)
            # Asking for the standard preset is still asking for rules.
            rules = checked or dict.fromkeys(rules, "standard")
        except Refusal as refusal:
            if refusal.reason != "unknown_preset" or "server" not in rest:  # A server may have its own.
                raise
        command(*args, rules=rules, **rest)

    return with_rules


def read_address(text: str | Address) -> Address:
    return text if isinstance(text, Address) else Address.parse(text)


def read_pasted(words: Sequence[str]) -> Address | None:
    """Read a command's arguments as one address, or as an invitation with whatever was pasted around it."""
    text = " ".join(words)
    try:
        return (
            Address.parse(text if has_invitation(text) else re.sub(r"^\s*hearts join ", "", text))
            if words
            else None
        )
    except ValueError as error:
        raise Failure(str(error)) from None


def read_table(text: str) -> str:
    return tidy(text, "A table's name")


def read_table_or_code(text: str) -> str:
    """Text that is too long for a name may be a code with the words that it was pasted with."""
    is_pasted = len(text.strip()) > MAX_NAME and len(code := bare_code(text)) == TABLE_CODE_LENGTH
    return code if is_pasted else read_table(text)


def read_password(text: str) -> str:
    if not is_unicode(text):
        raise click.BadParameter("The password has bytes that are not UTF-8.")
    return text


server_option = click.option(
    "--server",
    type=read_address,
    default="localhost",
    metavar="HOST[:PORT]",
    help="The server, or its invitation.  [default: this machine]",
)
password_option = click.option(
    "--password",
    type=read_password,
    metavar="TEXT",
    envvar="HEARTS_PASSWORD",
    show_envvar=True,
    help="The server's, if it has one.",
)


def sandbox_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --sandbox and --memory, which reach the command as `sandbox`: its megabytes, or 0 for none."""

    @click.option(
        "--sandbox", is_flag=True, help="Keep each bot from the network, the others and your files."
    )
    @click.option(
        "--memory",
        type=click.IntRange(64, 1 << 20),
        metavar="MB",
        help="For a bot in a sandbox.  [default: 1024]",
    )
    @functools.wraps(command)
    def with_sandbox(*args: Any, sandbox: bool, memory: int | None, **rest: Any) -> None:
        if memory and not sandbox:
            raise Failure("--memory is for --sandbox.")
        command(*args, sandbox=(memory or 1024) if sandbox else 0, **rest)

    return with_sandbox


timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0.001, 86400),
    default=10,
    metavar="SECONDS",
    show_default=True,
    help="How long your bot has for a move.",
)
