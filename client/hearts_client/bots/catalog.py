"""Finding a bot by the name that a person gives."""

import sys
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from hearts_protocol.errors import Failure
from hearts_protocol.text import find_keyword, quote, suggest

if TYPE_CHECKING:
    from hearts_client.bots.bot import Bot

# The first is the house's default.
BUILT_IN = {
    "casual": "hearts_client.bots.casual:CasualBot",
    "random": "hearts_client.bots.random:RandomBot",
}


def built_in_name(name: str) -> str:
    if found := find_keyword(name, BUILT_IN):
        return found
    raise Failure(f"There is no bot {quote(name)}. {suggest(name, BUILT_IN)}")


def load_bot(name: str) -> "Bot":
    bot: Bot = resolve_name(BUILT_IN[built_in_name(name)])()
    return bot


def house_commands() -> dict[str, tuple[str, ...]]:
    # -P keeps the working folder off the import path, where a stray `random.py` would break the engine.
    return {name: (sys.executable, "-P", "-m", "hearts_client", "engine", name) for name in BUILT_IN}
