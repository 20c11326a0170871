"""Gathering the operator's settings from the config file, the environment and the command line."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path
from typing import Any

import click

from hearts_io.files import FOLDERS, read_text, unreadable
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import OPTIONS, read_presets
from hearts_protocol.settings import engine_command, find_setting, read_config
from hearts_protocol.text import keyword, printable, quote, tidy
from hearts_server.config.settings import SETTINGS, Config

_PATHS = ("data", "tls_cert", "tls_key", "backup_folder")
_HEADINGS = ("house", "presets")
_KEYS = (*SETTINGS, *_HEADINGS)
_NAMES_GUESSED_AT = 1000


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
    """What was `typed`, in flags or variables, overrides the file.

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
    _check_above_headings({name: value})
    return _engines(value) if name == "house" else read_presets(value)


def _check_above_headings(written: Mapping[str, Any]) -> None:
    """In TOML, a line added to the end of a file belongs to its last heading."""
    presets = written.get("presets")
    for table in (written.get("house"), *(presets.values() if isinstance(presets, dict) else ())):
        for name, value in table.items() if isinstance(table, dict) else ():
            if name in SETTINGS and not str(value).startswith("exec:"):
                raise Failure(f"{name} is a setting of the server, so it goes above the first [heading].")


def _engines(written: object) -> dict[str, tuple[str, ...]]:
    found = written.items() if isinstance(written, dict) else [("house", None)]
    engines = {name: engine_command(text) if isinstance(text, str) else None for name, text in found}
    for name in (name for name, command in engines.items() if command is None):
        raise Failure(f'Under [house], write {quote(name)} as NAME = "exec:COMMAND".')
    return {tidy(name, "A house bot's name"): command for name, command in engines.items() if command}
