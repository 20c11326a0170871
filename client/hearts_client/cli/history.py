"""Commands that look back: `history`, `replay`, `review`, and `deal`, which plays a hand again."""

import sys
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hearts_client.cli.completion import a_file
from hearts_client.cli.options import complain, password_option, read_address
from hearts_client.cli.player_options import Person, look_options, person_options
from hearts_client.text import wording
from hearts_io.files import write_new
from hearts_protocol.errors import Failure
from hearts_protocol.text import listed, when
from hearts_protocol.wire.address import Address
from hearts_server.embed import A_PATH

if TYPE_CHECKING:
    from hearts_client.coach.notebook import Notebook
    from hearts_client.history.replay import Replay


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
    from hearts_client.cli.find_games import latest_games, sources_at
    from hearts_client.session.preferences import Preferences

    found = latest_games(sources_at(server, data, password), count)
    for source, game in found:
        click.echo(f"{source.prefix + str(game.game):10} {when(game.started)}  {wording.past_game(game)}")
    if not found:
        click.echo("There are no games yet.")
    if not server and not data and (recent := Preferences.load().recent_servers):
        click.echo(f"For games elsewhere, add --data DIR, or --server {listed(recent, 'or')}.", err=True)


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
    from hearts_client.cli.find_games import find_record
    from hearts_client.cli.launch import new_session, show, wants_plain
    from hearts_client.history.replay import Replay

    lines = find_record(game, server, data, password, person.name)
    checked = Replay(lines)
    if checked.moments[-1].game.turn:
        click.echo("This record stops in the middle of a hand: it may have been cut short.", err=True)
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
    from hearts_client.cli.find_games import find_record
    from hearts_client.cli.launch import new_session, show, wants_plain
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
        if notebook:  # Making puzzles of the mistakes is not worth the wait.
            note_result(notebook, replay, seat)
            note_mistakes(notebook, found)
    except Failure as failure:
        complain(str(failure))


@click.command()
@click.argument("code", nargs=-1)
@click.option("--game", metavar="GAME", help="A hand of this game instead, named as for hearts replay.")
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
    from hearts_client.cli.find_games import find_record
    from hearts_client.cli.launch import practise
    from hearts_client.history.deals import code_of, deal_of_the_day, from_a_game, read_code
    from hearts_client.history.replay import Replay

    typed, past = " ".join(code), any((game, hand, seat, server, data))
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
