"""The operator's settings: their declarations, reading them, and reloading them into a running server.

Each setting is a key in the config file, a flag, and a `HEARTS_` variable.
"""

import itertools
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path
from typing import Any

import click
from attrs import Factory, define, evolve, field

from hearts_io.files import FOLDERS, read_text, unreadable
from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.game.rules import OPTIONS, Presets, read_presets
from hearts_protocol.limits import DAY, MAX_CLIENT_LINE, MAX_SERVER_LINE
from hearts_protocol.settings import (
    Flag,
    Number,
    OneOf,
    Text,
    declared,
    engine_command,
    find_setting,
    read_config,
    setting,
)
from hearts_protocol.text import MAX_REMARK, counted, find_keyword, keyword, printable, quote, suggest, tidy
from hearts_protocol.wire.address import DEFAULT_PORT, SSH_PORT
from hearts_protocol.wire.commands import MAX_CLOCK

_PATH = Text(4096)
_COUNT = Number(1, 1_000_000)

_PATHS = ("data", "tls_cert", "tls_key", "backup_folder")
_HEADINGS = ("house", "presets")
_NAMES_GUESSED_AT = 1000

NEED_A_RESTART = (
    *("bind", "lan", "port", "ssh", "ssh_sessions", "metrics_port", "name", "data", "durability"),
    *("house", "grace_seconds", "abandon_seconds"),
)
# A host's invitation has their own key and the password in it.
_NOT_FOR_A_HOST = ("tls_cert", "tls_key", "password")


@define(kw_only=True, repr=False)
class Config:
    """A server's settings. A reload changes them in place, so read a setting when it is needed."""

    # The command that runs each house bot as an engine. The first bot fills empty seats.
    house: Mapping[str, tuple[str, ...]]
    presets: Presets = Factory(dict)  # These are the operator's own presets.
    host_table: str | None = None  # Newcomers are pointed to this table. Only `hearts host` sets it.
    internet: bool = False  # A host has asked their router to let friends in.
    connections_that_fit: int = 1 << 30  # how many connections the system's limit on open files allows
    # These are the settings as they were last read from the file, the variables and the flags.
    as_read: Mapping[str, Any] = Factory(dict)
    read_again: Callable[[], Mapping[str, Any]] = field(default=dict, eq=False)

    bind: str = setting("", Text(255), "The address to listen on; loopback if not given.")
    lan: bool = setting(False, Flag(), "Listen on every address, and announce the server to the LAN.")
    port: int = setting(DEFAULT_PORT, Number(0, 65535), "The TCP port; 0 picks a free one.")
    ssh: int | None = setting(
        None,
        Number(0, 65535, optional=True, bare=SSH_PORT),
        f"Let people play with ssh alone, on port {SSH_PORT} or this one.",
    )
    name: str = setting("Hearts", Text(40), "What players see the server as.")
    data: str = setting("", _PATH, "The folder for its games; one in your data folder if not given.")
    password: str = setting("", Text(200, secret=True), "What players must give to come in.")
    tls_cert: str = setting("", _PATH, "A PEM certificate chain, in place of the one that the server makes.")
    tls_key: str = setting("", _PATH, "Its private key, unless that is in the same file.")
    require_tls: bool | None = setting(
        None, Flag(), "Refuse plain connections from other machines. If not given, only with tls_cert."
    )
    durability: str = setting(
        "full", OneOf(("normal", "full")), "With normal, a power cut can take back the last second of play."
    )

    motd: str = setting("", Text(MAX_REMARK), "A message of the day, which everyone sees on arriving.")
    chat_log_days: int = setting(0, Number(0, 3650), "How long chat is kept for the operator; 0 keeps none.")
    backup_hours: int = setting(24, Number(0, 24 * 365), "The time between backups; 0 makes none.")
    backups_kept: int = setting(7, Number(1, 10_000), "How many of those are kept.")
    backup_folder: str = setting("", _PATH, "Where; backups in the data folder if not given.")
    metrics_port: int | None = setting(
        None, Number(0, 65535, optional=True), "A port on loopback for Prometheus metrics."
    )

    turn_seconds: int = setting(
        120, Number(0, MAX_CLOCK), "The turn clock where a table sets none; 0 is off."
    )
    grace_seconds: int = setting(30, Number(0, DAY), "How long a dropped player is waited for.")
    abandon_seconds: int = setting(DAY, Number(1, 3650 * DAY), "How long a table lasts with nobody there.")
    identity_days: int = setting(
        365, Number(1, 36500), "How long an unused identity that has played is kept."
    )
    name_hours: int = setting(
        192, Number(0, 24 * 3650), "How long a name is kept for one who has never come back; 0 reserves none."
    )

    max_line: int = setting(MAX_CLIENT_LINE, Number(1024, MAX_SERVER_LINE), "Bytes in a client's line.")
    max_unsent: int = setting(MAX_SERVER_LINE, Number(1 << 17, 1 << 30), "Bytes waiting for a slow reader.")
    handshake_seconds: int = setting(30, Number(1, DAY), "Time from connecting to hello.")
    max_connections: int = setting(20_000, _COUNT, "Connections in all.")
    ssh_sessions: int = setting(200, _COUNT, "SSH connections in all.")
    max_tables: int = setting(10_000, _COUNT, "Tables in all.")
    connections_per_address: int = setting(100, _COUNT, "Connections at once from one address.")
    connections_per_minute: int = setting(300, _COUNT, "New connections from one address.")
    guesses_per_minute: int = setting(10, _COUNT, "Wrong passwords, or codes, from one address.")
    tables_per_address: int = setting(50, _COUNT, "Open tables created from one address.")
    tables_per_player: int = setting(5, _COUNT, "Open tables created by one player.")
    bots_per_player: int = setting(15, Number(0, 1_000_000), "House bots seated at one player's tables.")
    max_tournaments: int = setting(100, Number(0, 1_000_000), "Unfinished tournaments in all.")
    tournaments_per_address: int = setting(10, _COUNT, "Unfinished tournaments created from one address.")
    tournaments_per_player: int = setting(3, Number(0, 1_000_000), "Those created by one player.")
    watchers_per_table: int = setting(50, Number(0, 1_000_000), "People watching one table.")
    commands_per_second: int = setting(50, _COUNT, "Commands on one connection, apart from legal moves.")
    chats_per_minute: int = setting(30, _COUNT, "Remarks on one connection.")

    @property
    def greeting(self) -> str:
        kept = f"Chat here is kept for {counted(self.chat_log_days, 'day')}." if self.chat_log_days else ""
        return " · ".join(filter(None, (self.motd, kept)))

    @property
    def refuses_plain(self) -> bool:
        return bool(self.tls_cert or self.internet) if self.require_tls is None else self.require_tls

    @property
    def default_bot(self) -> str:
        return next(iter(self.house))

    def house_bot(self, name: str | None) -> str:
        """Return the house bot that a player has named, or the default if they have named none."""
        if bot := self.default_bot if name is None else find_keyword(name, self.house):
            return bot
        hint = suggest(name or "", self.house)
        raise Refusal(Code.NO_SUCH_BOT, f"There is no house bot {quote(name)}. {hint}")


SETTINGS = declared(Config)
_KEYS = (*SETTINGS, *_HEADINGS)


def expanded(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111  Path's own raises at an unknown ~user.


def data_folder(config: Config) -> Path:
    return expanded(config.data) if config.data else FOLDERS.user_data_path / "server"


def configure(
    house: Mapping[str, tuple[str, ...]],
    file: Path | None,
    typed: Mapping[str, str | None],
    needed: Collection[str] | None = None,
) -> Config:
    """Read the settings. What was `typed`, in flags or variables, overrides the file.

    A fault in the file raises `Failure` if it is in a key that is `needed`, as all are by default. Any other
    is a warning on standard error.
    """
    read = partial(_gather, house, file, typed, needed)
    return Config(**(settings := read()), as_read=settings, read_again=read)


def _gather(
    house: Mapping[str, tuple[str, ...]],
    file: Path | None,
    typed: Mapping[str, str | None],
    needed: Collection[str] | None,
) -> dict[str, Any]:
    overrides = {name: SETTINGS[name].parse(text) for name, text in typed.items() if text is not None}
    path = file or FOLDERS.user_config_path / "config.toml"
    settings, faults = _from_file(path) if file or os.path.lexists(path) else ({}, [])
    missing = set(needed or ()) - overrides.keys() - settings.keys()
    for keys, fault in faults:
        if needed is None or missing & keys:
            raise Failure(f"{path}: {fault}")
        _warn_once(f"{path}: {fault}")
    return settings | overrides | {"house": {**house, **settings.get("house", {})}}


@cache
def _warn_once(text: str) -> None:
    click.echo(f"hearts: warning: {printable(text)}", err=True)


def _from_file(file: Path) -> tuple[dict[str, Any], list[tuple[set[str], Failure]]]:
    """Return the good settings, and each fault with the keys that it may have been meant to set."""
    try:
        text = read_text(file)
    except OSError as error:
        raise unreadable(file, error) from None
    except Failure as failure:
        return {}, [(set(_KEYS), failure)]
    settings: dict[str, Any] = {}
    faults: list[tuple[set[str], Failure]] = []
    try:
        written = read_config(text)
    except Failure as failure:
        written = _whole_lines(text)
        faults.append((_keys_like(re.findall(r"(?m)^[ \t\[\"']*([\w-]+)", text)), failure))
    for name, value in written.items():
        try:
            settings[name] = _read_key(name, value)
        except Failure as failure:
            faults.append((_keys_like(_keys_within(name, value)), failure))
    # A path in the file starts from the file's own folder.
    return settings | {n: str(file.parent / expanded(settings[n])) for n in _PATHS if settings.get(n)}, faults


def _whole_lines(text: str) -> dict[str, Any]:
    """Return the settings above the first heading of a file that is not TOML, from the lines that are."""
    found: list[tuple[str, Any]] = []
    for line in itertools.takewhile(lambda each: not each.lstrip().startswith("["), text.splitlines()):
        with suppress(Failure):
            found += read_config(line).items()
    times = Counter(name for name, _ in found)
    return {name: value for name, value in found if times[name] == 1}


def _keys_within(name: str, value: object) -> Iterator[str]:
    yield name
    for inner in value.items() if isinstance(value, dict) else ():
        yield from _keys_within(*inner)


def _keys_like(names: Iterable[str]) -> set[str]:
    """Return the keys that these names are, or may be misspellings of."""
    first = itertools.islice(dict.fromkeys(map(keyword, names)), _NAMES_GUESSED_AT)
    return {key for name in first for key in (*get_close_matches(name, _KEYS, 1), *name.split("_"))}


def _read_key(name: str, value: Any) -> Any:
    if name in OPTIONS or name == "preset":
        raise Failure(f"{name} is about the rules, so it belongs under a heading like [presets.NAME].")
    if name not in _HEADINGS:
        return find_setting(name, SETTINGS).read(value)
    _check_above_headings(name, value)
    return _engines(value) if name == "house" else read_presets(value)


def _check_above_headings(heading: str, written: Any) -> None:
    """Refuse a server setting that is under a heading, as a line added to the end of a TOML file is."""
    for table in written.values() if heading == "presets" and isinstance(written, dict) else [written]:
        for name, value in table.items() if isinstance(table, dict) else ():
            if name in SETTINGS and not str(value).startswith("exec:"):
                raise Failure(f"{name} is a setting of the server, so it goes above the first [heading].")


def _engines(written: object) -> dict[str, tuple[str, ...]]:
    found = written.items() if isinstance(written, dict) else [("house", None)]
    engines = {name: engine_command(text) if isinstance(text, str) else None for name, text in found}
    for name in (name for name, command in engines.items() if command is None):
        raise Failure(f'Under [house], write {quote(name)} as NAME = "exec:COMMAND".')
    return {tidy(name, "A house bot's name"): command for name, command in engines.items() if command}


def reload(config: Config, check: Callable[[Config], object]) -> tuple[list[str], list[str]]:
    """Read the config file again. Return the settings that have changed, and those that need a restart.

    `check` is shown the new settings first. If it or the reading raises `Failure`, none has changed.

    The file is compared with what it said before, so what the program has set for itself is left alone.
    """
    was = Config(**config.as_read)
    now = Config(**config.read_again())
    differing = [name for name in (*SETTINGS, "house", "presets") if getattr(was, name) != getattr(now, name)]
    fixed = NEED_A_RESTART + (_NOT_FOR_A_HOST if config.host_table else ())
    changes = {name: getattr(now, name) for name in differing if name not in fixed}
    check(evolve(config, **changes))
    for name, value in changes.items():
        setattr(config, name, value)
    config.as_read = {**config.as_read, **changes}
    return list(changes), [name for name in differing if name in fixed]
