"""How one person likes to play, remembered from one game to the next."""

import sys
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import orjson
from attrs import Factory, asdict, define

from hearts_client.text.glyphs import carries_symbols
from hearts_io.files import FOLDERS, read_text, replace_bytes, writing
from hearts_protocol.errors import Failure, Refusal
from hearts_protocol.game.rules import Presets, resolve_rules
from hearts_protocol.settings import Flag, OneOf, Text, declared, setting
from hearts_protocol.text import MAX_NAME, by_keyword, find_keyword, printable, quote, tidy
from hearts_protocol.wire.converter import structure

# Each speed multiplies the pauses by its figure.
SPEEDS = {"slow": 1.6, "normal": 1.0, "fast": 0.5, "instant": 0.0}
THEMES = ("green", "night", "paper", "basic", "mono")
_RECENT = 5
_SOLO = "opponents", "rules"


@define
class _SoloChoices:
    opponents: list[str] = Factory(list)
    rules: dict[str, Any] = Factory(dict)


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
    click_twice: bool = setting(False, Flag(), "A click raises a card, and a second click plays it.")
    warn_of_blunders: bool = setting(False, Flag(), "Ask before a card that is sure to cost a great deal.")
    track_progress: bool = setting(
        True, Flag(), "Review each hand as you play, for your progress and puzzles."
    )
    # The opponents and the rules are the last that were chosen for a game alone.
    opponents: list[str] = Factory(list)
    rules: dict[str, Any] = Factory(dict)
    recent_servers: list[str] = Factory(list)
    presets: Presets = Factory(dict)  # These come from the config file, which only the player writes.
    file: Path | None = None
    encoding: str = "utf-8"  # This is the terminal's encoding.

    @property
    def charset(self) -> str:
        """The encoding that text must keep within, or the empty string if it may have every symbol."""
        return "ascii" if self.ascii else "" if carries_symbols(self.encoding) else self.encoding

    @classmethod
    def load(cls, file: Path | None = None) -> "Preferences":
        file = file or FOLDERS.user_config_path / "preferences.json"
        written = _read(file)
        try:
            saved = by_keyword(written)
            known = {name: each.read(saved[name]) for name, each in PREFERENCES.items() if name in saved}
            known |= asdict(structure({name: saved[name] for name in _SOLO if saved.get(name)}, _SoloChoices))
            resolve_rules(known["rules"])
        except Failure as failure:
            raise Failure(f"In {file}, {failure}") from None
        for name in saved.keys() - PREFERENCES.keys():  # It may be a newer client's, so it is no error.
            for meant in get_close_matches(name, PREFERENCES, 1, 0.75):
                print(f"hearts: warning: {file} has {quote(name)}. Did you mean {meant}?", file=sys.stderr)
        recent = saved.get("recent_servers")
        servers = [printable(str(each)) for each in recent[:_RECENT]] if isinstance(recent, list) else []
        return cls(**known, recent_servers=servers, file=file)

    def remember(self, name: str, value: Any) -> None:
        """Change one preference, and save that one alone: another client may have changed others.

        Raises `Failure` if it cannot be saved; the change then lasts for this visit.
        """
        setattr(self, name, value)
        if self.file is None:
            return
        # The file keeps its own spelling of each key.
        saved = _read(self.file)
        saved[find_keyword(name, saved) or name] = value
        with writing(self.file):
            self.file.parent.mkdir(parents=True, exist_ok=True)
        replace_bytes(self.file, orjson.dumps(saved, option=orjson.OPT_INDENT_2))

    def remember_server(self, address: str) -> None:
        self.remember("recent_servers", list(dict.fromkeys([address, *self.recent_servers]))[:_RECENT])


PREFERENCES = declared(Preferences)


def _read(file: Path) -> dict[str, Any]:
    try:
        saved = orjson.loads(read_text(file).strip() or "{}")
        orjson.dumps(saved)  # It reads deeper nesting than it can write back.
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, Failure, orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        advice = "" if isinstance(error, Failure) else " Mend it or delete it."
        raise Failure(f"Cannot read {file}: {cause}.{advice}") from None
    if not isinstance(saved, dict):
        raise Failure(f"{file} must hold a JSON object. Mend it or delete it.")
    return saved


def name_for(login: str) -> str:
    """Make a name from the login of someone who has not chosen one."""
    with suppress(Refusal):
        return tidy((login.capitalize() if login.islower() else login)[:MAX_NAME], "A name")
    return "Player"
