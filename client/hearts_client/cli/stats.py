"""`hearts stats`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import orjson

from hearts_client.cli.history import source_options
from hearts_client.text import players
from hearts_protocol.errors import Refusal
from hearts_protocol.text import printable
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.converter import converter
from hearts_protocol.wire.players import Profile, Standings

if TYPE_CHECKING:
    from hearts_client.history.sources import Source

_PAGES_SHOWN, _EVERY_PAGE = 5, 500


@click.command()
@click.argument("name", type=printable, required=False)
@click.option("--against", type=printable, metavar="NAME", help="Head-to-head with this player.")
@click.option("--period", type=printable, default="", help="month, last-month, year, or like 2026-03.")
@click.option("--bots", "who", flag_value="bots", help="The bots' board, in place of the people's.")
@click.option("--all", "who", flag_value="all", help="People and bots together.")
@click.option("--page", type=click.IntRange(1, _EVERY_PAGE), metavar="N", help="Only this page of 20.")
@click.option(
    "--json", "as_json", is_flag=True, help="One JSON object a line, for each place that has games."
)
@source_options
def stats(
    name: str | None,
    against: str | None,
    period: str,
    who: commands.Who | None,
    page: int | None,
    as_json: bool,
    server: Address | None,
    data: Path | None,
    password: str | None,
) -> None:
    """Show the leaderboard, or one player's trend and rivals. It is of this machine, or of a --server."""
    from hearts_client.cli.find_games import ask_each, sources_at

    sources = sources_at(server, data, password)
    found: list[tuple[Source, Standings | Profile]] = []
    if name or against:
        found += _profiles(sources, commands.Profile(name, period, against))
    else:
        asked = commands.Leaderboard((page or 1) - 1, who or "people", period)
        pages = 1 if page else _EVERY_PAGE if as_json else _PAGES_SHOWN
        boards = list(ask_each(sources, lambda source: source.standings(asked, pages)))
        found += [(source, board) for source, board in boards if board.leaders] or boards[:1]
    for source, answer in found:
        place = source.prefix.rstrip("-")
        if as_json:
            click.echo(orjson.dumps({"source": place} | converter.unstructure(answer)).decode())
        elif isinstance(answer, Profile):
            _show_profile(answer, place, against)
        else:
            _show_board(answer, place)


def _profiles(sources: "list[Source]", asked: commands.Profile) -> "list[tuple[Source, Profile]]":
    found, refusals = [], []
    for source in sources:
        try:
            found.append((source, source.profile(asked)))
        except Refusal as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    return found


def _show_profile(found: Profile, place: str, against: str | None) -> None:
    rivals = players.rivals(found) or ([f"No finished game with {against}."] if against else [])
    if place:
        click.secho(place, bold=True)
    click.echo("\n".join([*players.profile(found), *players.trend(found, players.FULL_WIDTH), *rivals]))


def _show_board(board: Standings, place: str) -> None:
    if not board.leaders:
        others = " For bots, add --bots." if board.who == "people" and not board.page else ""
        click.echo(players.nobody(board) + others)
        return
    click.secho((f"{place}: " if place else "") + players.title(board), bold=True)
    heading, *rows = players.leaderboard(board)
    click.secho(heading, bold=True)
    for each, row in zip(players.shown(board), rows, strict=True):
        click.secho(row + (" you" if each == board.you else ""), bold=each == board.you)
    for note in players.notes(board):
        click.echo(note)
    if board.more:
        click.echo(f"For more, add --page {board.page + 1 + len(board.leaders) // 20}.")
