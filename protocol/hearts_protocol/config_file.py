"""The text of the TOML file that players and operators write."""

import tomllib
from typing import Any

from hearts_protocol.errors import Failure
from hearts_protocol.text import keyword, printable, quote

MAX_BYTES = 1024 * 1024


def read_config(data: bytes) -> dict[str, Any]:
    """Its top level, with the keys as keywords."""
    if len(data) > MAX_BYTES:
        raise Failure(f"It can have at most {MAX_BYTES >> 20} MiB.")
    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Failure("It is not UTF-8 text. Save it again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        hint = 'Text needs straight "quotes", numbers have no commas, and true and false are in lower case.'
        raise Failure(f"It is not TOML: {printable(str(error))}. {hint}") from None
    read: dict[str, Any] = {}
    for name, value in table.items():
        if keyword(name) in read:
            raise Failure(f"{quote(name)} is there twice.")
        read[keyword(name)] = value
    return read
