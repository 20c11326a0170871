"""The `hearts` program gathers every command, and reports each expected failure as one line."""

import io
import os
import sys
import textwrap
from typing import Any, NoReturn

import click
from click.shell_completion import CompletionItem

from hearts_client.cli import arena, bots, history, other_servers, own_server
from hearts_client.cli.completion import a_preset
from hearts_client.cli.options import complain, rules_options
from hearts_client.cli.tournament import as_a_player, as_the_operator, tournament_commands
from hearts_client.runners.catalog import house_commands
from hearts_client.text import explain
from hearts_client.text.glyphs import STAND_IN
from hearts_io.signals import exit_when_told
from hearts_protocol.errors import Code, Failure, first_of
from hearts_protocol.game.rules import OPTIONS, all_presets, resolve_rules
from hearts_protocol.game.state import Dealer
from hearts_protocol.settings import typed_as
from hearts_protocol.text import printable
from hearts_protocol.wire.address import has_invitation
from hearts_server.embed import Programs, admin, config_file_option, own_config, serve

HELP = "Play Hearts against bots, or with people over a network. With no command, play at once."


@click.command("rules")
@click.argument("named_preset", required=False, metavar="[PRESET]", shell_complete=a_preset)
@rules_options
def show_rules(rules: dict[str, Any]) -> None:
    """Explain the game, for any preset and options."""
    pages = explain.pages(resolve_rules(rules))
    pages["Presets"] = [(name, preset.summary) for name, preset in all_presets(own_config().presets).items()]
    pages["Options for --rule"] = [(name, f"{o.help} ({typed_as(o.values)})") for name, o in OPTIONS.items()]
    for title, entries in pages.items():
        margin = max(len(heading) for heading, _ in entries) + 4
        click.secho(title, bold=True)
        for heading, text in entries:
            click.echo(
                textwrap.fill(
                    text, 79, initial_indent=f"  {heading}".ljust(margin), subsequent_indent=" " * margin
                )
            )
        click.echo()


_BY_USER = {
    "Playing": [own_server.play, own_server.host, other_servers.join, history.deal, show_rules],
    "Looking back": [history.history, history.replay, history.review, history.stats],
    "Clubs and servers": [
        tournament_commands(as_a_player),
        other_servers.devices,
        other_servers.trust,
        serve,
        admin,
    ],
    "Writing bots": [bots.check, arena.arena, bots.bot, bots.engine, bots.train],
}


class _Program(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Supply the command if it was left out: `play` before a flag, and `join` before an invitation."""
        if args and args[0].startswith("-") and args[0] not in ("-h", "--help", "--version"):
            args = ["play", *args]
        elif args and has_invitation(args[0]):
            args = ["join", *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """Offer the flags of `play` too, since they need no command before them."""
        items = [*super().shell_complete(ctx, incomplete), *own_server.play.shell_complete(ctx, incomplete)]
        return list({item.value: item for item in items}.values())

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


def main(dealer: Dealer) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=STAND_IN)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # Our matrices are too small to gain from more threads.
    exit_when_told()
    programs = Programs(house_commands(), (sys.executable, "-P", "-m", "hearts_client.ssh"), dealer)
    try:
        sys.exit(hearts.main(sys.argv[1:] or ["play"], "hearts", standalone_mode=False, obj=programs))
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
        os._exit(141)  # A normal exit would try to flush the same broken pipe.
    except* SystemExit as group:
        raise first_of(group) from None
    except* (click.Abort, KeyboardInterrupt):
        sys.exit(130)


def _fail(message: str, status: int) -> NoReturn:
    complain(f"hearts: {printable(message)}")
    sys.exit(status)
