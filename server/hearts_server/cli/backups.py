"""`hearts admin backup` and `restore`, which work on the files and need no running server."""

from pathlib import Path

import click

from hearts_protocol.errors import Failure
from hearts_protocol.text import counted, when
from hearts_server.cli.calling import KEY_FILE, served_folder
from hearts_server.cli.options import A_PATH, which_server
from hearts_server.config.loading import data_folder, expanded
from hearts_server.config.settings import Config


@click.command()
@click.argument("to", type=A_PATH, metavar="FILE")
@click.option("--replace", is_flag=True, help="Overwrite FILE, once the new copy has been checked.")
@which_server
def backup(config: Config, to: Path, replace: bool) -> None:
    """Copy every game and player, and the server's keys, to FILE. The server may be running or stopped."""
    from hearts_server.store import backup_note, progress
    from hearts_server.store.backups import KEY_FILES, back_up
    from hearts_server.store.database import LOCK_NAME, own_files

    folder, to = served_folder(config), expanded(to)
    if to.is_dir():
        raise Failure(f"{to} is a folder. Name a file in it.")
    names = (KEY_FILE, LOCK_NAME, *KEY_FILES.values(), progress.NOTE_NAME, backup_note.NAME)
    others = (folder / name for name in names)
    if to.resolve() in (each.resolve() for each in (*own_files(folder), *others)):
        raise Failure(f"{to} is one of the server's own files.")
    if to.exists() and not replace:
        raise Failure(f"{to} is already there. Name a new file, or add --replace.")
    if kept := back_up(folder, to):
        click.echo(f"{to} held the backup of a different store, which is now {kept}.", err=True)
    click.echo(f"Saved to {to}.")


@click.command()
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
        trouble = (
            "The store that it replaced could not be read in full" if done.replaced else "No store was there"
        )
        click.echo(f"{trouble}, so any ban, mute, revocation or erasure since the backup must be made again.")
    click.echo("Start the server. If games have gone back, it tells the players.")
