"""Gathering the operator's settings from the config file, the environment and the command line."""

import os
import ssl
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import platformdirs

from hearts_protocol.config_file import MAX_BYTES, read_config
from hearts_protocol.engines import engine_command
from hearts_protocol.errors import Failure
from hearts_protocol.rules import OPTIONS
from hearts_protocol.rules.presets import read_presets
from hearts_protocol.settings import find_setting
from hearts_protocol.text import listed, quote, tidy
from hearts_server.config import SETTINGS, Config

_PATHS = ("data", "tls_cert", "tls_key")


def expanded(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111  Path's own raises at an unknown ~user.


def data_root() -> Path:
    return platformdirs.user_data_path("hearts", appauthor=False)


def data_folder(config: Config) -> Path:
    return expanded(config.data) if config.data else data_root() / "server"


def configure(
    house: Mapping[str, tuple[str, ...]], file: Path | None, typed: Mapping[str, str | None]
) -> Config:
    """What was `typed`, in flags or variables, overrides the file."""
    overrides = {name: SETTINGS[name].parse(text) for name, text in typed.items() if text is not None}
    settings = _from_file(file) | overrides
    return Config(house={**house, **settings.pop("house", {})}, **settings)


def _from_file(given: Path | None) -> dict[str, Any]:
    file = given or platformdirs.user_config_path("hearts", appauthor=False) / "config.toml"
    if given is None and not file.is_file():
        return {}
    try:
        with file.open("rb") as opened:
            written = read_config(opened.read(MAX_BYTES + 1))
        _check_above_headings(written)
        settings: dict[str, Any] = {"presets": read_presets(written.pop("presets", {}))}
        settings["house"] = _engines(written.pop("house", {}))
        for name, value in written.items():
            if name in OPTIONS or name == "preset":
                raise Failure(
                    f"{name} is about the rules, so it belongs under a heading like [presets.NAME]."
                )
            settings[name] = find_setting(name, SETTINGS).read(value)
    except OSError as error:
        raise Failure(f"Cannot read {file}: {error.strerror}.") from None
    except Failure as failure:
        raise Failure(f"{file}: {failure}") from None
    # A path in the file starts from the file's own folder.
    return settings | {n: str(file.parent / expanded(settings[n])) for n in _PATHS if settings.get(n)}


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


def tls_context(config: Config) -> ssl.SSLContext | None:
    if not config.tls_cert:
        if config.tls_key:
            raise Failure("tls_key is set, but tls_cert is not.")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    files = [expanded(name) for name in (config.tls_cert, config.tls_key or config.tls_cert)]
    try:
        context.load_cert_chain(files[0], files[1], password="")
    except OSError as error:
        cause = (
            "they are not a PEM certificate and its unencrypted key"
            if isinstance(error, ssl.SSLError)
            else error.strerror
        )
        raise Failure(f"Cannot load {listed(dict.fromkeys(map(str, files)))}: {cause}.") from None
    return context
