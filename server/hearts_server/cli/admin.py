"""The `hearts admin` commands look after a server on this machine.

The operator is whoever can read the key that the server leaves in its data folder. `backup` and `restore`
work on the files, so they need no running server.
"""

import re
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click
import filelock
import orjson
from attrs import evolve

from hearts_io.files import FOLDERS, replace_bytes
from hearts_protocol.errors import Failure
from hearts_protocol.limits import MAX_SERVER_LINE
from hearts_protocol.text import counted, listed, printable, when
from hearts_protocol.wire import admin as wire
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.admin import Admin
from hearts_protocol.wire.codec import decode_message, encode
from hearts_protocol.wire.commands import Secret
from hearts_protocol.wire.messages import Error, Report
from hearts_server.cli.options import A_PATH, which_server
from hearts_server.config.settings import Config, data_folder, expanded

KEY_FILE = "operator.json"
_PATIENCE_SECONDS = 10

_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 7 * 86400}
_UNITS |= {"secs": 1, "mins": 60, "hrs": 3600, "months": 30 * 86400, "years": 365 * 86400}

admin = click.Group("admin", help="Look after the server on this machine.")


@contextmanager
def leave_key(folder: Path, address: Address, secret: Secret) -> Iterator[None]:
    file = folder / KEY_FILE
    replace_bytes(file, orjson.dumps({"address": str(address), "secret": secret}), private=True)
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def served_folder(config: Config) -> Path:
    """Return the data folder of the server that the operator means.

    If they give none, and no `hearts serve` is on the usual one, it is that of a running `hearts host`.
    """
    usual = data_folder(config)
    hosts = (
        [] if config.data else sorted(key.parent for key in FOLDERS.user_data_path.glob(f"host*/{KEY_FILE}"))
    )
    return next(filter(_is_served, [usual, *hosts]), usual) if hosts else usual


def _is_served(folder: Path) -> bool:
    """Return whether a server is running there. One that was killed leaves its key, but not its lock."""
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
    """Return where the running server is, and the secret that proves to it that we are its operator."""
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
    folder = served_folder(config)
    address, secret = operator_key(config)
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


@admin.command()
@click.argument("to", type=A_PATH, metavar="FILE")
@click.option("--replace", is_flag=True, help="Overwrite FILE, once the new copy has been checked.")
@which_server
def backup(config: Config, to: Path, replace: bool) -> None:
    """Copy every game and player, and the server's keys, to FILE. The server may be running or stopped."""
    from hearts_server.store.backups import KEY_FILES, NOTE_NAME, back_up
    from hearts_server.store.database import LOCK_NAME, PROGRESS_NAME, own_files

    folder = served_folder(config)
    to = expanded(to)
    if to.is_dir():
        raise Failure(f"{to} is a folder. Name a file in it.")
    names = (KEY_FILE, LOCK_NAME, *KEY_FILES.values(), PROGRESS_NAME, NOTE_NAME)
    others = (folder / name for name in names)
    if to.resolve() in (each.resolve() for each in (*own_files(folder), *others)):
        raise Failure(f"{to} is one of the server's own files.")
    if to.exists() and not replace:
        raise Failure(f"{to} is already there. Name a new file, or add --replace.")
    if kept := back_up(folder, to):
        click.echo(f"{to} held the backup of a different store, which is now {kept}.", err=True)
    click.echo(f"Saved to {to}.")


@admin.command()
@click.argument("backup", type=A_PATH, metavar="FILE")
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
    latest = f", the last begun at {when(done.latest)}" if done.latest else ""
    click.echo(f"Restored {backup} to {folder}: {counted(done.games, 'game')}{latest}.")
    if done.stranger:
        click.echo("It is the backup of a different store from the one that was there.")
    if done.replaced:
        click.echo(f"The files that it replaced are in {done.replaced}.")
    if done.protected:
        click.echo("Every ban, mute, revocation and erasure since the backup still holds.")
    else:
        trouble = "The store that it replaced could not be read in full"
        if done.stranger or not done.replaced:
            trouble = "The store that it was made from was not there"
        click.echo(f"{trouble}, so any ban, mute, revocation or erasure since the backup must be made again.")
    click.echo("Start the server. If games have gone back, it tells the players.")


def _words(text: str) -> str:
    return printable(text).strip()


def _seconds(text: str | int) -> int:
    """Read a length of time such as `90m`, `2 days` or `1h30m`. A lone `m` is minutes."""
    typed = str(text).casefold()
    total = 0.0
    for number, unit in re.findall(part := r"\s*([0-9]{1,6}(?:\.[0-9]+)?)\s*([a-z]+)\s*", typed):
        total += float(number) * next((size for name, size in _UNITS.items() if name.startswith(unit)), -1e18)
    if total < 1 or not re.fullmatch(f"(?:{part})+", typed):
        raise click.BadParameter("Write a number and a unit, like 30m, 12h, 7d or 2w.")
    return round(total)


def _agree(question: str, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise Failure("Nothing has been done. To go ahead, add --yes.")
    if not yes and not click.confirm(question, err=True):
        raise Failure("Nothing has been done.")


def _do(config: Config, command: Admin) -> None:
    click.echo(ask(config, command)["done"])


yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
name_argument = click.argument("name", type=_words)
last_option = click.option(
    "--last", "count", type=click.IntRange(1), default=50, metavar="N", show_default=True, help="How many."
)


def terms_options(command: Callable[..., None]) -> Callable[..., None]:
    lasts = click.option(
        "--for", "seconds", type=_seconds, metavar="TIME", help="Like 30m, 12h or 7d.  [default: ever]"
    )
    why = click.option("--reason", type=_words, default="", metavar="TEXT", help="They are shown it.")
    return lasts(why(command))


@admin.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@which_server
def status(config: Config, as_json: bool) -> None:
    """Show how the server is doing. It fails if none is running."""
    report = ask(config, wire.AdminStatus())
    if as_json:
        click.echo(orjson.dumps(report).decode())
        return
    date = report["last_backup"]
    file = report.pop("last_backup_file")
    report["last_backup"] = f"{when(date)}, {file}" if date else "never"
    for name, value in report.items():
        if value is not None:
            shown = ", ".join(value) or "none" if isinstance(value, list) else value
            click.echo(f"{name.replace('_', ' '):16}{shown}")


@admin.command()
@which_server
def tables(config: Config) -> None:
    """List every table, private ones too, with its people and its bots."""
    shown = 0
    while rows := ask(config, wire.AdminTables(shown))["tables"]:
        shown += len(rows)
        for row in rows:
            bots = [f"{each['name']} (house bot {each['bot']})" for each in row["bots"]]
            code = f" [{row['code']}]" if row["code"] else ""
            who = ", ".join([*map(_described, row["players"]), *bots])
            click.echo(f"{row['table']}{code}: {row['phase']}, hand {row['hand']}: {who}")
    if not shown:
        click.echo("There are no tables.")


def _described(player: dict[str, Any]) -> str:
    notes = [
        player["address"] or "away",
        ("bot" if player["kind"] == "bot" else ""),
        ("watching" if player["watching"] else ""),
    ]
    stand_in = f"{player['stand_in']} stands in" if player["stand_in"] else ""
    return f"{player['name']} ({', '.join(filter(None, [*notes, stand_in]))})"


@admin.command()
@click.argument("target", type=_words, metavar="NAME|ADDRESS")
@click.option("--address", is_flag=True, help="Ban the player's address too, with everyone who shares it.")
@terms_options
@yes_option
@which_server
def ban(config: Config, target: str, address: bool, seconds: int | None, reason: str, yes: bool) -> None:
    """Send away a player, or everyone at an address, and keep them out."""
    reach = ask(config, wire.AdminReach(target, address))
    if reach["address"]:
        names = reach["names"]
        click.echo(f"Connected from {reach['address']}: {listed(names) if names else 'nobody'}.", err=True)
        if others := reach["others"]:
            # A script that names an address has made its choice.
            _agree(f"Ban {counted(others + address, 'player')}?", yes or not (address or sys.stdin.isatty()))
    _do(config, wire.AdminBan(target, address, reason, seconds or 0))


@admin.command()
@name_argument
@terms_options
@which_server
def mute(config: Config, name: str, seconds: int | None, reason: str) -> None:
    """Keep a player out of the chat. They can still play."""
    _do(config, wire.AdminMute(name, reason, seconds or 0))


def _add_action(word: str, kind: Callable[..., Admin], help: str, *metavars: str) -> None:
    """Add a command whose arguments, in order, are the fields of what it sends."""
    names = [f"argument_{number}" for number in range(len(metavars))]

    def act(config: Config, **arguments: object) -> None:
        _do(config, kind(*(arguments[name] for name in names)))

    command = which_server(act)
    for name, metavar in reversed(list(zip(names, metavars, strict=True))):
        command = click.argument(name, type=int if metavar == "NUMBER" else _words, metavar=metavar)(command)
    admin.command(word, help=help)(command)


_add_action("kick", wire.AdminKick, "Disconnect a player, and give their seat to a house bot.", "NAME")
_add_action("unban", wire.AdminUnban, "Lift a ban.", "NAME|ADDRESS")
_add_action("unmute", wire.AdminUnmute, "Lift a mute.", "NAME")
_add_action("close", wire.AdminClose, "Close a table. Its scored hands stay in the history.", "TABLE")
_add_action("rename", wire.AdminRename, "Give a player another name.", "NAME", "NEW")
_add_action("revoke", wire.AdminRevoke, "Take away one of a player's devices.", "NAME", "NUMBER")
_add_action("reload", wire.AdminReload, "Read the config file again, and drop nobody.")


@admin.command()
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@which_server
def announce(config: Config, words: tuple[str, ...]) -> None:
    """Say something to everyone who is connected."""
    _do(config, wire.AdminAnnounce(_words(" ".join(words))))


@admin.command()
@name_argument
@which_server
def recover(config: Config, name: str) -> None:
    """Make a code that lets a player back in from a new device."""
    report = ask(config, wire.AdminRecover(name))
    click.echo(f"{report['done']} They choose Link this device in the lobby's menu, or type:")
    click.echo(f"hearts devices link {report['code']} --server HOST")
    click.echo("Their old devices still work. If one is lost, see hearts admin devices and revoke.")


@admin.command()
@name_argument
@which_server
def devices(config: Config, name: str) -> None:
    """List a player's devices."""
    for each in ask(config, wire.AdminDevices(name))["devices"]:
        click.echo(f"{each['number']}. {each['label'] or 'a device'}, last seen {when(each['seen'])}")


@admin.command()
@name_argument
@click.argument("into", type=_words)
@yes_option
@which_server
def merge(config: Config, name: str, into: str, yes: bool) -> None:
    """Give one player's games and devices to another, whose name stays."""
    gone, kept = (ask(config, wire.AdminDevices(each))["name"] for each in (name, into))
    _agree(f"{gone} will be {kept} from now on, and it cannot be undone. Go ahead?", yes)
    _do(config, wire.AdminMerge(gone, kept))


@admin.command()
@name_argument
@yes_option
@which_server
def erase(config: Config, name: str, yes: bool) -> None:
    """Delete a player, and take their name out of past games."""
    name = ask(config, wire.AdminDevices(name))["name"]
    _agree(f"Erasing {name} cannot be undone. Go ahead?", yes)
    _do(config, wire.AdminErase(name))


@admin.command()
@which_server
def bans(config: Config) -> None:
    """List the bans and mutes in force."""
    lines: list[str] = []
    while rows := ask(config, wire.AdminBans(len(lines)))["rows"]:
        lines += [f"{name} is {'banned' if kind == 'ban' else 'muted'}{terms}" for kind, name, terms in rows]
    click.echo("\n".join(dict.fromkeys(lines)) or "Nobody is banned or muted.")


def _latest(config: Config, page_before: Callable[[int | None], Admin], count: int) -> list[list[Any]]:
    """Return the latest rows, the oldest of them first. Each row begins with its number."""
    rows: list[list[Any]] = []
    while len(rows) < count and (page := ask(config, page_before(rows[-1][0] if rows else None))["rows"]):
        rows += page
    return rows[:count][::-1]


@admin.command("log")
@last_option
@which_server
def show_log(config: Config, count: int) -> None:
    """Show what has been done with these commands."""
    lines = [f"{when(date)}  {text}" for _, date, text in _latest(config, wire.AdminLog, count)]
    click.echo("\n".join(lines) or "Nothing has been done yet.")


@admin.command()
@last_option
@which_server
def chat(config: Config, count: int) -> None:
    """Show what has been said, if chat_log_days is set."""
    rows = _latest(config, wire.AdminChat, count)
    lines = [f"{when(date)}  [{table or 'lobby'}] {name}: {text}" for _, date, name, table, text in rows]
    if lines:
        click.echo("\n".join(lines))
    elif ask(config, wire.AdminChat())["days"]:
        click.echo("Nothing has been said.")
    else:
        click.echo("No chat is kept. Set chat_log_days to keep it.")
