"""Fitting the server to the system's limit on open files, of which each connection takes one."""

import logging

from hearts_io.system import raise_open_files
from hearts_server.config.settings import Config

# For the store, the house bots' pipes, the operator, and those who are being told that the server is full.
_SPARE = 128
_ROOM_TO_GROW = 20_000  # A reload may raise the setting.

log = logging.getLogger(__name__)


def fit_to_open_files(config: Config) -> None:
    """Raises the limit as far as is needed and allowed, and notes how many connections then fit."""
    limit = raise_open_files(max(config.max_connections, _ROOM_TO_GROW) + _SPARE)
    fit = max(limit - _SPARE, limit // 2)
    if fit < config.max_connections:
        log.warning(
            "max_connections is lowered to %d: the system allows %d open files (ulimit -Hn)", fit, limit
        )
    config.files_for = fit
