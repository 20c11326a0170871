"""This is all that the client may use of the server. Slow imports wait until they are needed."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from hearts_io.files import FOLDERS
from hearts_server.cli.admin import admin, operator_key
from hearts_server.cli.options import (
    A_PATH,
    LOG_FORMAT,
    BriefCommand,
    Programs,
    config_file,
    config_file_option,
    config_options,
    setting_option,
)
from hearts_server.cli.serve import serve
from hearts_server.config.settings import SETTINGS, Config, configure, data_folder, expanded
from hearts_server.net.listener import EVERY_INTERFACE, LOOPBACK

if TYPE_CHECKING:
    from hearts_server.embedded_server import EmbeddedServer as EmbeddedServer
    from hearts_server.embedded_server import LeftTable as LeftTable
    from hearts_server.embedded_server import OwnFolder
    from hearts_server.store.archive import Archive
    from hearts_server.store.standings import Statistics

__all__ = [
    "A_PATH",
    "EVERY_INTERFACE",
    "LOG_FORMAT",
    "LOOPBACK",
    "SETTINGS",
    "BriefCommand",
    "Config",
    "Programs",
    "admin",
    "config_file",
    "config_file_option",
    "config_options",
    "configure",
    "open_archive",
    "open_folder",
    "open_scratch_server",
    "open_statistics",
    "operator_key",
    "own_config",
    "own_stores",
    "serve",
    "setting_option",
]


def own_config(*needed: str) -> Config:
    """Read the `needed` settings, for a command that has `config_file_option`.

    A fault in any other key of the file is only a warning.
    """
    return configure({}, config_file(), {"data": os.environ.get("HEARTS_DATA")}, needed)


def open_folder(stem: str, complain: Callable[[str], None]) -> "AbstractContextManager[OwnFolder]":
    """Hold one of the user's data folders that no other server is using. Its name is `stem` and a number."""
    from hearts_server import embedded_server

    return embedded_server.open_folder(stem, complain)


def open_scratch_server(config: Config) -> "AbstractContextManager[EmbeddedServer]":
    from hearts_server import embedded_server

    return embedded_server.open_scratch_server(config)


def open_archive(folder: Path) -> "AbstractContextManager[Archive]":
    from hearts_server.store import archive

    return archive.open_archive(expanded(folder))


def open_statistics(folder: Path) -> "AbstractContextManager[Statistics]":
    from hearts_server.store import standings

    return standings.open_statistics(expanded(folder))


def own_stores(config: Config) -> Iterator[tuple[str, Path]]:
    """Yield the data folders of this user's servers, each with a short name."""
    from hearts_server.store.database import FILE_NAME

    folders = [file.parent for file in sorted(FOLDERS.user_data_path.glob(f"*/{FILE_NAME}"))]
    yield from ((folder.name, folder) for folder in folders)
    if (configured := data_folder(config)) not in folders and (configured / FILE_NAME).exists():
        yield "data", configured
