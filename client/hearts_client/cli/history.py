"""These commands look back at past games: `history`, `replay`, `review`, `deal` and `stats`."""

import re
import shutil
import string
import sys
from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
import orjson

from hearts_client.cli.completion import a_file
from hearts_client.cli.options import (
    Person,
    complain,
    look_options,
    password_option,
    person_options,
    read_address,
)
from hearts_client.text import players, wording
from hearts_io.files import write_new
from hearts_protocol.errors import Failure, Refusal
from hearts_protocol.text import listed, printable, when
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.converter import converter
from hearts_protocol.wire.messages import PastGame
from hearts_protocol.wire.players import LEADERS_A_PAGE, PAGES_OF_LEADERS, Profile, Standings
from hearts_server.embed import A_PATH

if TYPE_CHECKING:
    from hearts_client.coach.notebook import Notebook
    from hearts_client.history.replay import Replay
    from hearts_client.history.sources import Source

_PAGES_SHOWN = 5
_PLACES = {
    "solo": "Games alone",
    "host": "Games that you hosted",
    "guest": "Games as a guest",
    "server": "Your server",
    "data": "Your server",
}


def source_options(command: "click.decorators.FC") -> "click.decorators.FC":
    ask = click.option("--server", type=read_address, metavar="HOST[:PORT]", help="Ask this server.")
    look = click.option("--data", type=A_PATH, metavar="DIR", help="Look in this server's data folder.")
    return ask(look(password_option(command)))


@click.command()
@click.option(
    "--last",
    "count",
    type=click.IntRange(1, 100_000),
    default=20,
    metavar="N",
    help="How many.  [default: 20]",
)
@source_options
def history(count: int, server: Address | None, data: Path | None, password: str | None) -> None:
    """List your games. They are those kept on this machine, or those at a --server."""
    from hearts_client.cli.game_lookup import latest_games, sources_at
    from hearts_client.session.preferences import Preferences

    found = latest_games(sources_at(server, data, password), count)
    games = [(f"{source.prefix}{game.game}", game) for source, game in found]
    for line in history_lines(games, shutil.get_terminal_size().columns if sys.stdout.isatty() else None):
        click.echo(line)
    if not found:
        click.echo("There are no games yet.")
    if not server and not data and (recent := Preferences.load().recent_servers):
        complain(f"For games elsewhere, add --data DIR, or --server {listed(recent, 'or')}.")


def history_lines(games: Sequence[tuple[str, PastGame]], width: int | None) -> list[str]:
    """Lay out named games for a terminal of this width, or one on each line if there is no terminal.

    In a terminal, a game's name, date and result are on its first line, and its scores and notes are below.
    """
    from hearts_client.text.columns import as_lines, tabulate, width_of, wrap

    if width is None or not games:
        return [f"{name:10} {when(game.started)}  {wording.past_game(game)}" for name, game in games]
    lines = []
    headings = as_lines(tabulate((name, when(game.started)) for name, game in games))
    for heading, (_, game) in zip(headings, games, strict=True):
        result, scores = re.split("(?<= won): |(?<=unfinished): ", wording.past_game(game), maxsplit=1)
        first = f"{heading}  {result}"
        fits = width_of(first) <= width
        below = [
            part
            for text in ([scores] if fits else [result, scores])
            for part in wrap(text, max(1, width - 4))
        ]
        lines += [first if fits else heading, *(f"    {part}" for part in below)]
    return lines


@click.command()
@click.argument("game", required=False, shell_complete=a_file)
@click.option(
    "--export", type=A_PATH, metavar="FILE", help="Save the record there instead; - is standard output."
)
@source_options
@look_options
def replay(
    game: str | None,
    export: Path | None,
    server: Address | None,
    data: Path | None,
    password: str | None,
    person: Person,
) -> None:
    """Step through a game with all hands open.

    GAME is a name from `hearts history` or an exported file; without it, your latest. A record is checked
    by playing it through.
    """
    from hearts_client.cli.game_lookup import find_record
    from hearts_client.cli.launcher import new_session, show, wants_plain
    from hearts_client.history.replay import Replay

    lines = find_record(game, server, data, password, person.name)
    checked = Replay(lines)
    if checked.moments[-1].game.turn:
        complain("This record stops in the middle of a hand: it may have been cut short.")
    if export:
        _export(lines, export)
    elif wants_plain(person):
        from hearts_client.plain.reports import replay_in_words

        for line in replay_in_words(checked, person.preferences.ascii):
            click.echo(line)
    else:
        from hearts_client.tui.screens.replay import ReplayScreen

        show(new_session(person), person, partial(ReplayScreen, checked))


@click.command()
@click.argument("game", required=False, shell_complete=a_file)
@click.option("--seat", type=click.IntRange(1, 6), metavar="N", help="Whose play, from 1.  [default: yours]")
@source_options
@look_options
def review(
    game: str | None,
    seat: int | None,
    server: Address | None,
    data: Path | None,
    password: str | None,
    person: Person,
) -> None:
    """Show your costliest decisions in a game. GAME is as for `hearts replay`."""
    from hearts_client.cli.game_lookup import find_record
    from hearts_client.cli.launcher import new_session, show, wants_plain
    from hearts_client.coach.notebook import Notebook
    from hearts_client.history.replay import Replay

    lines = find_record(game, server, data, password, person.name)
    checked = Replay(lines)
    number = _seat(checked, seat, person)
    own = checked.seat_of(person.name) == number and person.preferences.track_progress
    notebook = Notebook() if own else None
    if wants_plain(person):
        _review_in_words(checked, number, notebook)
        return
    from hearts_client.tui.screens.review import ReviewScreen

    session = new_session(person, notebook=notebook)
    session.coach.review_record(lines, number)
    show(session, person, ReviewScreen)


def _review_in_words(replay: "Replay", seat: int, notebook: "Notebook | None") -> None:
    from hearts_client.coach.review import Review
    from hearts_client.coach.study import note_mistakes, note_result
    from hearts_client.text.glyphs import spoken

    if sys.stderr.isatty():
        complain("Looking at the play. It takes a few seconds a hand.")
    found = Review(replay, seat)
    while not found.done:
        found.judge_next()
    click.echo("\n".join(map(spoken, found.in_words())))
    try:
        if notebook:  # The mistakes are only noted, since making puzzles of them would take too long.
            note_result(notebook, replay, seat)
            note_mistakes(notebook, found)
    except Failure as failure:
        complain(str(failure))


@click.command()
@click.argument("code", nargs=-1)
@click.option(
    "--game",
    metavar="GAME",
    shell_complete=a_file,
    help="A hand of this game instead, named as for hearts replay.",
)
@click.option("--hand", type=click.IntRange(1), metavar="N", help="Which hand of it.  [default: the last]")
@click.option("--seat", type=click.IntRange(1, 6), metavar="N", help="Whose cards, from 1.  [default: yours]")
@click.option("--share", is_flag=True, help="Print the deal's code, rather than play it.")
@source_options
@person_options
def deal(
    code: tuple[str, ...],
    game: str | None,
    hand: int | None,
    seat: int | None,
    share: bool,
    server: Address | None,
    data: Path | None,
    password: str | None,
    person: Person,
) -> None:
    """Play the deal of the day, or the one that a friend's CODE names."""
    from hearts_client.cli.game_lookup import find_record
    from hearts_client.cli.launcher import practise
    from hearts_client.history.deals import code_of, deal_of_the_day, from_a_game, read_code
    from hearts_client.history.replay import Replay

    typed = " ".join(code)
    past = any((game, hand, seat, server, data))
    if typed and past:
        raise Failure("Give a code or a hand of a past game, not both.")
    if past:
        checked = Replay(find_record(game, server, data, password, person.name))
        practice = from_a_game(checked, hand or checked.hands_scored, _seat(checked, seat, person))
    else:
        practice = deal_of_the_day(date.today()) if typed.casefold() in ("", "today") else read_code(typed)
    if share:
        click.echo(f"hearts deal {code_of(practice)}")
        return
    practise(person, practice)


def _seat(replay: "Replay", given: int | None, person: Person) -> int:
    players = replay.moments[-1].players
    number = given - 1 if given else replay.seat_of(person.name)
    if number is None or number >= len(players):
        raise Failure(
            f"Say whose play with --seat: {listed(f'{n} is {name}' for n, name in enumerate(players, 1))}."
        )
    return number


def _export(lines: bytes, to: Path) -> None:
    if str(to) == "-":
        click.echo(lines, nl=False)
    else:
        write_new(to, lines)


@click.command()
@click.argument("name", type=printable, required=False)
@click.option("--against", type=printable, metavar="NAME", help="Head-to-head with this player.")
@click.option(
    "--period", type=printable, default="", metavar="PERIOD", help="month, last-month, year, or like 2026-03."
)
@click.option("--bots", "who", flag_value="bots", help="The bots' board, in place of the people's.")
@click.option("--all", "who", flag_value="all", help="People and bots together.")
@click.option(
    "--page",
    type=click.IntRange(1, PAGES_OF_LEADERS),
    metavar="N",
    help=f"Only this page of {LEADERS_A_PAGE}.",
)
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
    from hearts_client.cli.game_lookup import ask_each, sources_at

    sources = sources_at(server, data, password)
    found: list[tuple[Source, Standings | Profile]] = []
    if name or against:
        found += _profiles(sources, commands.Profile(name, period, against))
    else:
        asked = commands.Leaderboard((page or 1) - 1, who or "people", period)
        pages = 1 if page else PAGES_OF_LEADERS if as_json else _PAGES_SHOWN
        boards = list(ask_each(sources, lambda source: source.standings(asked, pages)))
        found += [(source, board) for source, board in boards if board.leaders] or boards[:1]
    for source, answer in found:
        place = source.prefix.rstrip("-")
        if as_json:
            click.echo(orjson.dumps({"source": place} | converter.unstructure(answer)).decode())
        elif isinstance(answer, Profile):
            _show_profile(answer, _heading(place), against)
        else:
            _show_board(answer, _heading(place))


def _heading(place: str) -> str:
    """Say in words what a place is, and give the name that `hearts history` has for it."""
    words = _PLACES.get(place.rstrip(string.digits))
    return f"{words} ({place})" if words else place


def _profiles(sources: "list[Source]", asked: commands.Profile) -> "list[tuple[Source, Profile]]":
    found = []
    refusals = []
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
        click.echo(f"For more, add --page {board.page + 1 + len(board.leaders) // LEADERS_A_PAGE}.")
