"""How one person likes to play, remembered from one game to the next."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
import platformdirs
from attrs import Factory, define

from hearts_protocol.errors import Failure, Refusal
from hearts_protocol.rules import Presets
from hearts_protocol.settings import declared, setting
from hearts_protocol.text import MAX_NAME, tidy
from hearts_protocol.values import Flag, OneOf, Text

# What each speed multiplies the pauses by.
SPEEDS = {"slow": 1.6, "normal": 1.0, "fast": 0.5, "instant": 0.0}
THEMES = ("green", "night", "paper", "basic", "mono")
_RECENT = 5


@define(kw_only=True)
class Preferences:
    name: str = setting("", Text(MAX_NAME), "What the others see you as, from your next visit.")
    speed: str = setting("normal", OneOf(tuple(SPEEDS)), "How fast cards arrive and tricks are cleared.")
    theme: str = setting(
        "green", OneOf(THEMES), "The colours: paper is light, basic needs only 16, mono none."
    )
    four_colours: bool = setting(False, Flag(), "A colour for each suit.")
    ascii: bool = setting(False, Flag(), "Draw with ASCII alone, for fonts without card symbols.")
    bell: bool = setting(True, Flag(), "Ring on your turn, when other people are at the table.")
    autoplay_forced: bool = setting(
        False, Flag(), "Play your only legal card for you, after a natural pause."
    )
    autoplay_rest: bool = setting(False, Flag(), "Play out a hand once nothing can change its score.")
    tracker: bool = setting(False, Flag(), "Show the cards still out, and who is void in what.")
    recent_servers: list[str] = Factory(list)
    presets: Presets = Factory(dict)  # from the config file, which only the player writes
    file: Path | None = None

    @classmethod
    def load(cls, file: Path | None = None) -> "Preferences":
        file = file or platformdirs.user_config_path("hearts", appauthor=False) / "preferences.json"
        saved = _read(file)
        try:
            known = {name: each.check(saved[name]) for name, each in PREFERENCES.items() if name in saved}
        except Refusal as refusal:
            raise Failure(f"In {file}, {refusal}") from None
        recent = saved.get("recent_servers")
        return cls(
            **known, recent_servers=list(map(str, recent)) if isinstance(recent, list) else [], file=file
        )

    def remember(self, name: str, value: Any) -> None:
        """Change one preference, and save that one alone: another client may have changed others.

        Raises `Failure` if it cannot be saved; the change then lasts for this visit.
        """
        setattr(self, name, value)
        if self.file is None:
            return
        draft = self.file.with_suffix(f".{os.getpid()}")
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(orjson.dumps(_read(self.file) | {name: value}, option=orjson.OPT_INDENT_2))
            draft.replace(self.file)
        except OSError as error:
            raise Failure(f"Cannot save {self.file}: {error.strerror}.") from None

    def remember_server(self, address: str) -> None:
        self.remember("recent_servers", list(dict.fromkeys([address, *self.recent_servers]))[:_RECENT])


PREFERENCES = declared(Preferences)


def _read(file: Path) -> dict[str, Any]:
    try:
        saved = orjson.loads(file.read_text("utf-8-sig").strip() or "{}")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise Failure(f"Cannot read {file}: {error}. Mend it or delete it.") from None
    if not isinstance(saved, dict):
        raise Failure(f"{file} must hold a JSON object. Mend it or delete it.")
    return saved


def name_for(login: str) -> str:
    """For someone who has not chosen one."""
    with suppress(Refusal):
        return tidy((login.capitalize() if login.islower() else login)[:MAX_NAME], "A name")
    return "Player"
