"""The text of the TOML file that players and operators write."""

import tomllib
from typing import Any

from hearts_protocol.errors import Failure
from hearts_protocol.text import by_keyword, printable

_MOST_DOTS = 200  # tomllib's time and memory grow with the square of a dotted key's length.


def read_config(text: str) -> dict[str, Any]:
    """Its top level, with the keys as keywords."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.count(".") > _MOST_DOTS and not line.lstrip().startswith("#"):
            raise Failure(f"Line {number} has over {_MOST_DOTS} full stops.")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = 'Text needs straight "quotes", numbers have no commas, and true and false are in lower case.'
        raise Failure(f"It is not TOML: {printable(str(error))}. {hint}") from None
    return by_keyword(table)
