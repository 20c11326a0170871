"""These options are for rules, servers, hosting, sandboxes, the player and a tournament's format."""

import functools
import getpass
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from attrs import frozen
from click.core import ParameterSource

from hearts_client.cli.completion import a_preset, a_rule, one_of
from hearts_client.session.preferences import PREFERENCES, SPEEDS, THEMES, Preferences, name_for
from hearts_protocol.errors import Failure, Refusal
from hearts_protocol.game.rules import OPTIONS, PRESETS, resolve_rules, spelled_out, typed_options
from hearts_protocol.settings import Flag
from hearts_protocol.text import (
    MAX_NAME,
    TABLE_CODE_LENGTH,
    bare_code,
    counted,
    find_keyword,
    is_unicode,
    listed,
    tidy,
)
from hearts_protocol.wire.address import Address, has_invitation
from hearts_protocol.wire.commands import FORMAT
from hearts_server.embed import A_PATH, SETTINGS, config_file, config_file_option, own_config, setting_option

complain = functools.partial(click.echo, err=True)


def rules_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --preset, --players and --rule, which reach the command, checked, as one `rules` argument."""

    @click.option(
        "--preset",
        metavar="NAME",
        shell_complete=a_preset,
        help=f"{', '.join(PRESETS)}, or your own. `hearts rules` describes them.",
    )
    @click.option("--players", metavar="N", help="Seats at the table, 3 to 6.")
    @click.option(
        "--rule",
        multiple=True,
        metavar="NAME=VALUE",
        shell_complete=a_rule,
        help=f"Repeatable: {', '.join(OPTIONS)}.",
    )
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
            if refusal.reason != "unknown_preset" or "server" not in rest:  # It may be the server's.
                raise
        command(*args, rules=rules, **rest)

    return with_rules


def read_address(text: str | Address) -> Address:
    return text if isinstance(text, Address) else Address.parse(text)


def read_pasted(words: Sequence[str]) -> Address | None:
    """Read a command's arguments as one address, or as an invitation with whatever was pasted around it."""
    if not words:
        return None
    text = " ".join(words)
    try:
        return Address.parse(text if has_invitation(text) else re.sub(r"^\s*hearts join ", "", text))
    except ValueError as error:
        raise Failure(str(error)) from None


def read_table(text: str) -> str:
    return tidy(text, "A table's name")


def read_table_or_code(text: str) -> str:
    """Read a table's name. Text that is too long for one may be a code, pasted with the words around it."""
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


_CAN_BE_SWITCHED_OFF = {
    "internet": "Do not reopen a continued game to the internet.",
    "bind": "Listen on every address again.",
    "ssh": "Do not reopen a continued game to SSH.",
    "password": "Let anyone into a continued game.",
    "config": "Go back to the usual config file.",
}


def hosting_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that say how a host's server is reached, and a `--no-` option to undo each.

    Those that are given reach the command as `flags`, with the text that was typed, or "" for off.
    """

    @functools.wraps(command)
    def with_flags(*args: Any, internet: bool, **rest: Any) -> None:
        typed = {name: rest.pop(name) for name in ("bind", "ssh", "port", "password")}
        typed["internet"] = "yes" if internet else None
        typed["config"] = str(file.absolute()) if (file := config_file()) else None
        for name in _CAN_BE_SWITCHED_OFF:
            if rest.pop(f"no_{name}"):
                source = click.get_current_context().get_parameter_source(name)
                if source is ParameterSource.COMMANDLINE:
                    raise Failure(f"Give --{name} or --no-{name}, not both.")
                typed[name] = ""
        command(*args, flags={name: text for name, text in typed.items() if text is not None}, **rest)

    for option in reversed(
        [
            click.option(
                "--internet", is_flag=True, help="Ask your router to let in friends who have the invitation."
            ),
            click.option("--bind", metavar="ADDR", help="Listen on this address alone."),
            setting_option(SETTINGS["ssh"]),
            setting_option(SETTINGS["port"], envvar="HEARTS_PORT"),
            setting_option(SETTINGS["password"], envvar="HEARTS_PASSWORD"),
            config_file_option,
            *(
                click.option(f"--no-{name}", is_flag=True, help=help)
                for name, help in _CAN_BE_SWITCHED_OFF.items()
            ),
        ]
    ):
        option(with_flags)
    return with_flags


def sandbox_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --sandbox and --memory, which reach the command as `sandbox`: its megabytes, or 0 for none."""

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


@frozen
class Person:
    name: str
    preferences: Preferences
    plain: bool


_REMEMBERED = {
    "name": click.option("--name", help="What the others see you as. Remembered."),
    "speed": click.option(
        "--speed", metavar="SPEED", shell_complete=one_of(SPEEDS), help=f"{listed(SPEEDS, 'or')}. Remembered."
    ),
    "theme": click.option(
        "--theme", metavar="THEME", shell_complete=one_of(THEMES), help=f"{listed(THEMES, 'or')}. Remembered."
    ),
}


def _options(remembered: tuple[str, ...], command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for a player's name and display, which reach the command as one `person` argument."""

    @click.option("--four-colours", "--four-colors", is_flag=True, help=PREFERENCES["four_colours"].help)
    @click.option("--ascii", is_flag=True, help=PREFERENCES["ascii"].help)
    @click.option("--plain", is_flag=True, help="Line by line, for screen readers and pipes.")
    @functools.wraps(command)
    def with_person(*args: Any, four_colours: bool, ascii: bool, plain: bool, **rest: Any) -> None:
        preferences = Preferences.load()
        preferences.presets = own_config().presets
        given = {name: text for name in remembered if (text := rest.pop(name)) is not None}
        if "name" in given:
            given["name"] = tidy(given["name"], "A name")
        for name, value in [(name, PREFERENCES[name].parse(text)) for name, text in given.items()]:
            with suppress(Failure):  # A home that cannot be written to is no reason not to play.
                preferences.remember(name, value)
        preferences.four_colours |= four_colours
        preferences.ascii |= ascii
        preferences.encoding = sys.stdout.encoding
        preferences.name = preferences.name.strip() or name_for(_login())
        command(*args, person=Person(preferences.name, preferences, plain), **rest)

    for name in reversed(remembered):
        _REMEMBERED[name](with_person)
    return with_person


person_options = functools.partial(_options, tuple(_REMEMBERED))
look_options = functools.partial(_options, ("theme",))  # These are for commands that take no seat.


def own_name() -> str:
    return Preferences.load().name.strip() or name_for(_login())


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # In a container the user may have no name.
        return ""


# Each of these fields of a format has a flag of its own name. The seating has --swiss instead.
_FLAGS = [name for name in FORMAT if name != "seating"]


def format_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of a tournament's format. Those that are given reach the command as one `plan`."""

    @click.option(
        "--entrants",
        type=A_PATH,
        metavar="FILE",
        help="Only these may enter: a name on each line, or a CSV file.",
    )
    @click.option(
        "--swiss", is_flag=True, help="Seat each round by standing, and not to meet the most people."
    )
    @functools.wraps(command)
    def with_format(*args: Any, swiss: bool, entrants: Path | None, **rest: Any) -> None:
        typed = {name: text for name in _FLAGS if (text := rest.pop(name))}
        plan = {name: text is True or FORMAT[name].parse(text) for name, text in typed.items()}
        plan |= {"seating": "swiss"} if swiss else {}
        command(*args, plan=plan | ({"names": _read_and_show(entrants)} if entrants else {}), **rest)

    for name in reversed(_FLAGS):
        option = FORMAT[name]
        is_flag = isinstance(option.values, Flag)
        help = option.help + (f"  [default: {option.default}]" if option.default else "")
        click.option(
            "--" + name.replace("_", "-"), is_flag=is_flag, metavar=None if is_flag else "N", help=help
        )(with_format)
    return with_format


def _read_and_show(file: Path) -> tuple[str, ...]:
    from hearts_client.cli.entrant_lists import read_names

    names = read_names(file)
    complain(f"Read {counted(len(names), 'name')} from {file}: {', '.join(names)}.")
    return names
