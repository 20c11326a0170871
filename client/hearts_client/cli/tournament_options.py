"""The options that give a tournament its format, for `hearts tournament create` and `hearts host`."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from hearts_client.cli.options import complain
from hearts_protocol.settings import Flag
from hearts_protocol.text import counted
from hearts_protocol.wire.commands import FORMAT
from hearts_server.embed import A_PATH

USUAL_TOURNAMENT = "cup"
_FLAGS = [name for name in FORMAT if name != "seating"]


def format_options(command: Callable[..., None]) -> Callable[..., None]:
    """They reach the command as one `plan` argument, which has the fields that were given."""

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
        option, is_flag = FORMAT[name], isinstance(FORMAT[name].values, Flag)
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
