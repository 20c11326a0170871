"""Every command under one name, and every expected failure as one line."""

import io
import os
import sys
from typing import NoReturn

import click

from hearts_client.cli import arena, bots, devices, stats, train, trust
from hearts_client.cli import history as past
from hearts_client.cli import play as people
from hearts_client.cli.tournament import as_a_player, as_the_operator, tournament_commands
from hearts_client.runners.catalog import house_commands
from hearts_client.text.glyphs import STAND_IN
from hearts_io.signals import exit_when_told
from hearts_protocol.errors import Code, Failure, first_of
from hearts_protocol.text import printable
from hearts_protocol.wire.address import has_invitation
from hearts_server.embed import Programs, admin, config_file_option, serve

HELP = "Play Hearts against bots, or with people over a network. With no command, play at once."
_BY_USER = {
    "Playing": [people.play, people.host, people.join, past.deal, people.show_rules],
    "Looking back": [past.history, past.replay, past.review, stats.stats],
    "Clubs and servers": [tournament_commands(as_a_player), devices.devices, trust.trust, serve, admin],
    "Writing bots": [bots.check, arena.arena, bots.bot, bots.engine, train.train],
}


class _Program(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in _BY_USER.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{each.name:10}", each.get_short_help_str(70)) for each in commands])


hearts = _Program(
    "hearts",
    [command for commands in _BY_USER.values() for command in commands],
    help=HELP,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
admin.add_command(tournament_commands(as_the_operator))
click.version_option(package_name="hearts")(hearts)
# These read the config file only for its presets, house bots and data folder.
for name in ("play", "join", "rules", "history", "replay", "review", "deal", "stats", "bot", "arena"):
    config_file_option(hearts.commands[name])


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=STAND_IN)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # Our matrices are too small to gain from more.
    exit_when_told()
    args = sys.argv[1:]
    if not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")):
        args = ["play", *args]
    elif has_invitation(args[0]):
        args = ["join", *args]
    programs = Programs(house_commands(), (sys.executable, "-P", "-m", "hearts_client.ssh"))
    try:
        sys.exit(hearts.main(args, "hearts", standalone_mode=False, obj=programs))
    except* click.ClickException as group:
        error = first_of(group)
        if isinstance(error, click.exceptions.NoArgsIsHelpError):
            error.show()
            sys.exit(error.exit_code)
        _fail(error.format_message(), error.exit_code)
    except* Failure as group:
        failure = first_of(group)
        advice = " Give it with --password or HEARTS_PASSWORD." if failure.code == Code.BAD_PASSWORD else ""
        _fail(f"{failure}{advice}", 1)
    except* BrokenPipeError:
        os._exit(141)  # Anything gentler would try to flush the same pipe.
    except* SystemExit as group:
        raise first_of(group) from None
    except* (click.Abort, KeyboardInterrupt):
        sys.exit(130)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"hearts: {printable(message)}", err=True)
    sys.exit(status)
