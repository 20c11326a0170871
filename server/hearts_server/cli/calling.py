"""Reaching a running server as its operator, who is whoever can read the key that it leaves in its folder."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock
import orjson
from attrs import evolve

from hearts_io.files import FOLDERS, replace_bytes
from hearts_protocol.errors import Failure
from hearts_protocol.limits import MAX_SERVER_LINE
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.admin import Admin
from hearts_protocol.wire.codec import decode_message, encode
from hearts_protocol.wire.commands import Secret
from hearts_protocol.wire.messages import Error, Report
from hearts_server.config.loading import data_folder
from hearts_server.config.settings import Config

KEY_FILE = "operator.json"
_PATIENCE_SECONDS = 10


@contextmanager
def leave_key(folder: Path, address: Address, secret: Secret) -> Iterator[None]:
    file = folder / KEY_FILE
    replace_bytes(file, orjson.dumps({"address": str(address), "secret": secret}), private=True)
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def served_folder(config: Config) -> Path:
    """With no folder given and no `hearts serve` on the usual one, that of a running `hearts host`."""
    usual = data_folder(config)
    hosts = (
        [] if config.data else sorted(key.parent for key in FOLDERS.user_data_path.glob(f"host*/{KEY_FILE}"))
    )
    return next(filter(_is_served, [usual, *hosts]), usual) if hosts else usual


def _is_served(folder: Path) -> bool:
    """A server that was killed leaves its key behind, but not its lock."""
    from hearts_server.store.database import LOCK_NAME

    try:
        with suppress(PermissionError):
            if (folder / KEY_FILE).exists():
                with filelock.FileLock(folder / LOCK_NAME, blocking=False):
                    pass
    except filelock.Timeout:
        return True
    return False


def operator_key(config: Config) -> tuple[Address, Secret]:
    """Where the running server is, and what proves to it that we are its operator."""
    folder = served_folder(config)
    try:
        key = orjson.loads((folder / KEY_FILE).read_bytes())
    except PermissionError:
        raise Failure(f"Only the operator can do this: you may not read {folder}.") from None
    except (OSError, ValueError):
        raise _not_running(folder) from None
    return Address.parse(key["address"]), key["secret"]


def _not_running(folder: Path) -> Failure:
    return Failure(f"No server is running on {folder}. If it has another folder, give --data or --config.")


def ask(config: Config, command: Admin) -> dict[str, Any]:
    """Send one command to the running server, and return its report."""
    folder, (address, secret) = served_folder(config), operator_key(config)
    try:
        line = socket.create_connection((address.host, address.port), _PATIENCE_SECONDS)
        with line, line.makefile("rb") as replies:
            line.sendall(encode(evolve(command, secret=secret)))
            reply = decode_message(replies.readline(MAX_SERVER_LINE))
            with suppress(OSError):  # Wait for it to hang up, or the next call counts as a second connection.
                line.shutdown(socket.SHUT_WR)
                line.recv(1)
    except TimeoutError:
        raise Failure(
            f"The server on {folder} has not answered in {_PATIENCE_SECONDS} s. See its log."
        ) from None
    except (OSError, ValueError):
        raise _not_running(folder) from None
    if isinstance(reply, Error):
        raise reply.refusal()
    assert isinstance(reply, Report)
    return reply.report
