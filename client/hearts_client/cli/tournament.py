"""These are the `hearts tournament` commands. The operator has them under `hearts admin tournament`."""

import functools
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import orjson
from attrs import evolve

from hearts_client.bots import BUILT_IN
from hearts_client.cli.completion import one_of
from hearts_client.cli.options import (
    Person,
    format_options,
    look_options,
    own_name,
    password_option,
    read_table_or_code,
    rules_options,
    server_option,
)
from hearts_client.text import tournaments as words
from hearts_client.text.columns import as_csv
from hearts_io.files import write_new, writing
from hearts_io.system import shell_line
from hearts_protocol.errors import Failure
from hearts_protocol.text import counted, listed, without_number
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import FORMAT, OrganiserAction
from hearts_protocol.wire.converter import converter
from hearts_protocol.wire.messages import Ok
from hearts_protocol.wire.tournaments import MOST_ENTRANTS, Board, Export, Results, Tournaments
from hearts_server.embed import A_PATH, Config, config_file_option, config_options, operator_key

if TYPE_CHECKING:
    from hearts_client.net.callers import Caller
    from hearts_client.net.connection import Connection

Handler = Callable[..., None]
_NAMES_A_LINE = 100  # This many of the longest names fit on one line of the protocol.
_ORDERS: dict[OrganiserAction, str] = {
    "start": "Seat the first round.",
    "next": "Start the next round, ready or not. It ends a pause.",
    "call_time": "End the round's games now. Their finished hands count.",
    "pause": "Stop every clock, and hold back the next round.",
    "resume": "End a pause.",
    "admit": "Let these players enter, even after the start.",
    "withdraw": "Take these players out. A bot plays out their game.",
    "cancel": "Stop it for good. The finished rounds can still be seen.",
}
which = click.argument("tournament", type=read_table_or_code, metavar="TOURNAMENT")


def as_a_player(action: Handler) -> Handler:
    @server_option
    @password_option
    @config_file_option
    @functools.wraps(action)
    def at_a_server(server: Address, password: str | None, **rest: Any) -> None:
        from hearts_client.net.callers import User

        action(caller=User(server, password, own_name()), **rest)

    return at_a_server


def as_the_operator(action: Handler) -> Handler:
    @config_options("data", only=True)
    @functools.wraps(action)
    def on_this_machine(config: Config, **rest: Any) -> None:
        from hearts_client.net.callers import Operator

        action(caller=Operator(*operator_key(config)), **rest)

    return on_this_machine


def tournament_commands(where: Callable[[Handler], Handler]) -> click.Group:
    group = click.Group("tournament", help="Run a tournament, or follow one.")

    def add(
        name: str, action: Handler, *options: Callable[[Handler], Handler], help: str | None = None
    ) -> None:
        command = where(action)
        for option in reversed(options):
            command = option(command)
        group.command(name, help=help)(command)

    bot = click.option(
        "--bot", metavar="BOT", shell_complete=one_of(BUILT_IN), help="The house bot that fills the gaps."
    )
    add("create", create, which, rules_options, format_options, bot)
    for order, help in _ORDERS.items():
        names = [click.argument("names", nargs=-1, required=True)] if order in ("admit", "withdraw") else []
        add(order.replace("_", "-"), _doing(order), which, *names, help=help)
    round_option = functools.partial(click.option, "--round", type=click.IntRange(1), metavar="N")
    score = click.option(
        "--score", required=True, metavar="X", help="In points a hand; played takes a correction back."
    )
    add(
        "correct",
        correct,
        which,
        click.argument("name"),
        round_option(required=True, help="Which round."),
        score,
    )
    final = click.option("--final/--no-final", default=None, help="Whether a final follows them.")
    add("rounds", change_rounds, which, click.argument("number", type=FORMAT["rounds"].parse), final)
    as_json = click.option("--json", "as_json", is_flag=True, help="Print them once, as one JSON object.")
    as_table = click.option("--csv", "as_table", is_flag=True, help="Print them once, for a spreadsheet.")
    add("standings", standings, which, as_json, as_table, look_options)
    hand = click.option("--hand", type=click.IntRange(1), metavar="N", help="The points taken in this hand.")
    add(
        "results",
        results,
        which,
        round_option(help="Which round.  [default: the last to have finished]"),
        hand,
    )
    add("export", export, which, click.argument("folder", type=A_PATH))
    add("list", list_all)
    return group


def create(
    caller: "Caller", tournament: str, rules: dict[str, Any], plan: dict[str, Any], bot: str | None
) -> None:
    """Open a tournament for entries. You are its organiser, and need not play."""
    asked = commands.CreateTournament(tournament, rules, bot=bot, **plan)

    async def visit(connection: "Connection") -> Board:
        board = await connection.ask(evolve(asked, names=asked.names[:_NAMES_A_LINE]), Board)
        if rest := asked.names[_NAMES_A_LINE:]:
            await _send_order(connection, commands.Organise(tournament, "admit", rest))
        return board

    board = caller.run_as_a_player(visit)
    click.echo(f"{board.bill.tournament} is taking entries: {words.format_of(board.bill)}.")
    key = board.code or board.bill.tournament
    click.echo(f"Players enter by adding this to their hearts join: {shell_line(['--table', key])}")


def _doing(order: OrganiserAction) -> Handler:
    def do(caller: "Caller", tournament: str, names: tuple[str, ...] = ()) -> None:
        if order in words.WARNINGS and sys.stdin.isatty():
            click.confirm(f"{words.WARNINGS[order]} Go ahead?", abort=True, err=True)
        board = _organise(caller, commands.Organise(tournament, order, names))
        playing = [each.name.casefold() for each in board.standings if not each.withdrawn]
        entered = {*playing, *map(without_number, playing)}
        for name in names:
            admitted = "has entered" if name.strip().casefold() in entered else "can now join"
            click.echo(f"{name} {admitted if order == 'admit' else 'has been withdrawn'}.")
        _say_how_it_stands(board)

    return do


def correct(caller: "Caller", tournament: str, name: str, round: int, score: str) -> None:
    """Set an entrant's score for a round. The board marks it as corrected."""
    from hearts_client.actions.tournament import read_score

    board = _organise(caller, commands.Organise(tournament, "correct", (name,), round, read_score(score)))
    for entry in board.standings:
        if entry.name.casefold() == name.strip().casefold():
            click.echo(words.line_of(entry))


def change_rounds(caller: "Caller", tournament: str, number: int, final: bool | None) -> None:
    """Change how many rounds there are. With as many as have been played, it ends as finished."""
    board = _organise(caller, commands.Organise(tournament, "rounds", round=number, final=final))
    _say_how_it_stands(board)
    if board.bill.ended:
        click.echo(words.waiting(board))


def _say_how_it_stands(board: Board) -> None:
    bill = board.bill
    click.echo(f"{bill.tournament}: {words.progress(bill)}, with {counted(bill.entrants, 'entrant')}.")
    if board.asking:
        click.echo(f"Asking to enter: {listed(board.asking)}.")


def standings(caller: "Caller", tournament: str, as_json: bool, as_table: bool, person: Person) -> None:
    """Show the board. In a terminal it stays, and keeps up to date."""
    from hearts_client.cli.launcher import show_board, wants_plain
    from hearts_client.net.callers import User

    if as_json and as_table:
        raise Failure("Give --json or --csv, not both.")
    board = _board(caller, tournament)
    if as_json:
        fields = converter.unstructure(board.bill) | {"standings": converter.unstructure(board.standings)}
        sys.stdout.buffer.write(orjson.dumps(fields) + b"\n")
    elif as_table:
        sys.stdout.buffer.write(as_csv(words.spreadsheet_rows(board)))
    elif isinstance(caller, User) and not wants_plain(person):
        show_board(caller.address, caller.password, person, f"#{board.bill.number}")
    else:
        _say_how_it_stands(board)
        click.echo("\n".join([*words.table_of(board.bill, board.standings, 1000), words.waiting(board)]))
        if board.bill.rounds_finished:
            click.echo(words.scoring(board.bill))


def results(caller: "Caller", tournament: str, round: int | None, hand: int | None) -> None:
    """Show how every table of a round did. `hearts replay GAME --server HOST` opens one."""
    number = round or _board(caller, tournament).bill.rounds_finished or 1
    found = caller.ask_pages(lambda pages: commands.Results(tournament, number, len(pages)), Results)
    tables = [table for page in found for table in page.tables]
    if (hand or 0) > (most := max(len(table.hands) for table in tables)):
        raise Failure(f"That round had {counted(most, 'hand')}.")
    for table in tables:
        click.echo(words.result_line(table, hand or 0))


def export(caller: "Caller", tournament: str, folder: Path) -> None:
    """Save the standings, and the record of every game of the finished rounds, in a new FOLDER."""
    if folder.is_dir() and any(folder.iterdir()):
        raise Failure(f"{folder} already has files in it. Name a new folder.")
    board = _board(caller, tournament)
    found = caller.ask_pages(
        lambda pages: commands.Export(f"#{board.bill.number}", sum(len(page.parts) for page in pages)), Export
    )
    records: defaultdict[tuple[int, int], bytes] = defaultdict(bytes)
    for part in (part for page in found for part in page.parts):
        records[part.round, part.table] += "".join(f"{line}\n" for line in part.lines).encode()
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    write_new(folder / "standings.csv", as_csv(words.spreadsheet_rows(board)))
    for (round, table), lines in records.items():
        write_new(folder / f"round-{round:02}-table-{table:03}.jsonl", lines)
    click.echo(f"Saved the standings and {counted(len(records), 'record')} in {folder}.")
    if not board.bill.ended:
        click.echo("The tournament is not over, so these are only its finished rounds.")


def list_all(caller: "Caller") -> None:
    """List the tournaments, newest first. One whose name has been used again goes by its number."""
    found = caller.ask_pages(lambda pages: commands.Tournaments(len(pages)), Tournaments)
    bills = [bill for page in found for bill in page.tournaments]
    for bill in bills:
        entrants = counted(bill.entrants, "entrant")
        click.echo(
            f"{bill.number:4}  {bill.tournament}: {words.progress(bill)}; {entrants}; {words.format_of(bill)}"
        )
    if not bills:
        click.echo("There are no tournaments yet.")


def _board(caller: "Caller", tournament: str) -> Board:
    return caller.ask(commands.Board(tournament, count=MOST_ENTRANTS), Board)


def _organise(caller: "Caller", order: commands.Organise) -> Board:
    """Give an order, and return the board as it then stands."""

    async def visit(connection: "Connection") -> Board:
        await _send_order(connection, order)
        return await connection.ask(commands.Board(order.tournament, count=MOST_ENTRANTS), Board)

    return caller.run(visit)


async def _send_order(connection: "Connection", order: commands.Organise) -> None:
    for first in range(0, max(1, len(order.names)), _NAMES_A_LINE):
        await connection.ask(evolve(order, names=order.names[first : first + _NAMES_A_LINE]), Ok)
