"""`hearts admin`. The operator is whoever can read the key that a running server leaves in its folder."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click
import orjson

from hearts_io.files import replace_bytes
from hearts_protocol.errors import Failure
from hearts_protocol.text import counted, printable
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.codec import decode_message, encode
from hearts_protocol.wire.commands import Admin, Secret
from hearts_protocol.wire.framing import MAX_SERVER_LINE
from hearts_protocol.wire.messages import Error, Report
from hearts_server.cli.options import config_options
from hearts_server.config.loading import data_folder, expanded
from hearts_server.config.settings import Config

_KEY_FILE = "operator.json"
_OWN = (_KEY_FILE, "lock", "progress")
_PATIENCE_SECONDS = 10

which_server = config_options("data", only=True)


@contextmanager
def leave_key(folder: Path, address: Address, secret: Secret) -> Iterator[None]:
    file = folder / _KEY_FILE
    replace_bytes(file, orjson.dumps({"address": str(address), "secret": secret}), private=True)
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def operator_key(config: Config) -> tuple[Address, Secret]:
    """Where the running server is, and what proves to it that we are its operator."""
    folder = data_folder(config)
    try:
        key = orjson.loads((folder / _KEY_FILE).read_bytes())
    except PermissionError:
        raise Failure(f"Only the operator can do this: you may not read {folder}.") from None
    except (OSError, ValueError):
        raise _not_running(folder) from None
    return Address.parse(key["address"]), key["secret"]


def _not_running(folder: Path) -> Failure:
    return Failure(f"No server is running on {folder}. If it has another folder, give --data or --config.")


def _ask(config: Config, action: str, target: str = "") -> dict[str, Any]:
    folder, (address, secret) = data_folder(config), operator_key(config)
    try:
        line = socket.create_connection((address.host, address.port), _PATIENCE_SECONDS)
        if address.tls:  # The peer is this machine, at the address that the server itself wrote down.
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            line = context.wrap_socket(line)
        with line, line.makefile("rb") as replies:
            line.sendall(encode(Admin(secret, action, target)))
            reply = decode_message(replies.readline(MAX_SERVER_LINE))
            if isinstance(line, ssl.SSLSocket):
                with suppress(OSError):
                    line.unwrap()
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


@click.group()
def admin() -> None:
    """Look after the server on this machine."""


@admin.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@which_server
def status(config: Config, as_json: bool) -> None:
    """How the server is doing. Fails if it is not running."""
    report = _ask(config, "status")
    if as_json:
        click.echo(orjson.dumps(report).decode())
        return
    for name, value in report.items():
        click.echo(
            f"{name.replace('_', ' '):16}{', '.join(value) or 'none' if isinstance(value, list) else value}"
        )


@admin.command()
@which_server
def tables(config: Config) -> None:
    """Every table, private ones too, and who is at it."""
    shown = 0
    while rows := _ask(config, "tables", str(shown))["tables"]:
        shown += len(rows)
        for row in rows:
            who = ", ".join(f"{each['name']} ({each['address'] or 'away'})" for each in row["players"])
            code = f" [{row['code']}]" if row["code"] else ""
            click.echo(f"{row['table']}{code}: {row['phase']}, hand {row['hand']}: {who}")
    if not shown:
        click.echo("There are no tables.")


def _add_action(action: str, metavar: str, help: str, done: str) -> None:
    @admin.command(action, help=help)
    @click.argument("target", metavar=metavar)
    @which_server
    def act(config: Config, target: str) -> None:
        target = printable(target).strip()
        _ask(config, action, target)
        click.echo(f"{target} {done}.")


_add_action("kick", "NAME", "Disconnect a player, and give their seat to a house bot.", "has been sent away")
_add_action("ban", "NAME|ADDRESS", "Kick a player and shut out their identity and address.", "is banned")
_add_action("unban", "NAME|ADDRESS", "Lift a ban.", "may come back")


@admin.command()
@click.argument("to", type=Path, metavar="FILE")
@click.option("--replace", is_flag=True, help="Overwrite FILE, once the new copy has been checked.")
@which_server
def backup(config: Config, to: Path, replace: bool) -> None:
    """Copy every game and player to FILE. The server may be running or stopped."""
    from hearts_server.store.backups import back_up
    from hearts_server.store.database import own_files

    folder, to = data_folder(config), expanded(to)
    if to.is_dir():
        raise Failure(f"{to} is a folder. Name a file in it.")
    if to.resolve() in (each.resolve() for each in (*own_files(folder), *(folder / name for name in _OWN))):
        raise Failure(f"{to} is one of the server's own files.")
    if to.exists() and not replace:
        raise Failure(f"{to} is already there. Name a new file, or add --replace.")
    if kept := back_up(folder, to):
        click.echo(f"{to} held the backup of a different store, which is now {kept}.", err=True)
    click.echo(f"Saved to {to}.")


@admin.command()
@click.argument("backup", type=Path, metavar="FILE")
@which_server
def restore(config: Config, backup: Path) -> None:
    """Put a backup in the store's place. The server must be stopped. What is replaced is kept."""
    from hearts_server.store import backups
    from hearts_server.store.database import FolderInUse

    folder = data_folder(config)
    try:
        done = backups.restore(expanded(backup), folder)
    except FolderInUse:
        raise Failure(f"A server is running on {folder}. Stop it first.") from None
    latest = f", the last begun at {done.latest}" if done.latest else ""
    click.echo(f"Restored {backup} to {folder}: {counted(done.games, 'game')}{latest}.")
    if done.stranger:
        click.echo("It is the backup of a different store from the one that was there.")
    if done.replaced:
        click.echo(f"The files that it replaced are in {done.replaced}.")
    click.echo("Start the server. If games have gone back, it tells the players.")
