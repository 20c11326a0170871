"""The options that give a tournament its format, for `hearts tournament create` and `hearts host`."""

import csv
import functools
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from hearts_io.files import read_text, unreadable
from hearts_protocol.errors import Failure
from hearts_protocol.settings.values import Flag
from hearts_protocol.text import tidy
from hearts_protocol.wire.commands import FORMAT
from hearts_server.embed import A_PATH

USUAL_TOURNAMENT = "cup"
_FLAGS = [name for name in FORMAT if name != "seating"]


def format_options(command: Callable[..., None]) -> Callable[..., None]:
    """They reach the command as one `plan` argument, which has the fields that were given."""

    @click.option(
        "--entrants", type=A_PATH, metavar="FILE", help="Only these may enter: a name on each line."
    )
    @click.option(
        "--swiss", is_flag=True, help="Seat each round by standing, and not to meet the most people."
    )
    @functools.wraps(command)
    def with_format(*args: Any, swiss: bool, entrants: Path | None, **rest: Any) -> None:
        typed = {name: text for name in _FLAGS if (text := rest.pop(name))}
        plan = {name: text is True or FORMAT[name].parse(text) for name, text in typed.items()}
        plan |= {"seating": "swiss"} if swiss else {}
        command(*args, plan=plan | ({"names": read_names(entrants)} if entrants else {}), **rest)

    for name in reversed(_FLAGS):
        option, is_flag = FORMAT[name], isinstance(FORMAT[name].values, Flag)
        help = option.help + (f"  [default: {option.default}]" if option.default else "")
        click.option(
            "--" + name.replace("_", "-"), is_flag=is_flag, metavar=None if is_flag else "N", help=help
        )(with_format)
    return with_format


def read_names(file: Path) -> tuple[str, ...]:
    """From a list, or from the column of a spreadsheet's CSV that is headed name."""
    try:
        text = read_text(file)
        rows = [[line] for line in text.splitlines()]
        for separator in ",;\t":
            heading, *table = [*csv.reader(io.StringIO(text, newline=""), delimiter=separator)] or [[]]
            if "name" in (heading := [cell.strip().casefold() for cell in heading]):
                rows = [row[heading.index("name") :][:1] for row in table]
                break
        names = tuple(tidy(cell, f"The name {cell[:30]}") for row in rows for cell in row if cell.strip())
    except OSError as error:
        raise unreadable(file, error) from None
    except (Failure, csv.Error) as error:
        raise Failure(f"{file}: {error} A table needs a column that is headed name.") from None
    if not names:
        raise Failure(f"There are no names in {file}.")
    return names
