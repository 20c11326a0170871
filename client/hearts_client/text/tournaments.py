"""A tournament, in words and in rows."""

from collections.abc import Sequence

from hearts_client.text.columns import as_lines, tabulate
from hearts_protocol.text import MAX_NAME, counted, listed, ordinal
from hearts_protocol.wire.tournaments import Board, Entry, Stage, TableResult, TournamentSummary

LEAVING = "This withdraws you, and each round that you miss scores as its worst. You can join again."
WARNINGS = {
    "call_time": "The games still in play stop now. Their finished hands count.",
    "cancel": "Its games stop now, for everyone, and this cannot be undone.",
}
MARKS = "- missed, * corrected"


def scoring(bill: TournamentSummary) -> str:
    is_compared = bill.duplicate and bill.entrants > bill.rules.players  # That takes two tables.
    others = "others with those cards" if is_compared else "the others"
    return f"Points a hand better than {others}. {MARKS}"


def round_name(bill: TournamentSummary, round: int) -> str:
    return "the final" if round > bill.rounds else f"round {round} of {bill.rounds}"


def progress(bill: TournamentSummary) -> str:
    states: dict[str, str] = {
        Stage.OPEN: "taking entries",
        Stage.PLAYING: round_name(bill, bill.round),
        Stage.BREAK: f"before {round_name(bill, bill.round + 1)}",
    }
    return states.get(bill.stage, bill.stage) + (", paused" if bill.paused else "")


def format_of(bill: TournamentSummary) -> str:
    rounds = counted(bill.rounds, "round") + (" and a final" if bill.final else "")
    kinds = (["Swiss"] if bill.seating == "swiss" else []) + (["duplicate"] if bill.duplicate else [])
    kinds += ["rated"] if bill.rated else []
    return " · ".join([rounds, *kinds, bill.rules.summary()])


def waiting(board: Board) -> str:
    """Say what the tournament is waiting for, or how it ended."""
    bill = board.bill
    more = board.waiting - len(board.waiting_for)
    if bill.stage == Stage.OPEN:
        return f"{counted(bill.entrants, 'entrant')} so far. {bill.organiser} will start it."
    if bill.stage == Stage.OVER:
        winners = [each.name for each in board.standings if each.leads]
        return f"{listed(winners)} won {bill.tournament}!" if winners else f"{bill.tournament} is over."
    if bill.ended or bill.paused:
        return f"{bill.tournament} {'has been cancelled' if bill.ended else 'is paused'}."
    names = listed([*board.waiting_for, *([f"{more} more"] if more > 0 else [])])
    if bill.stage == Stage.PLAYING:
        return f"Still playing: {names}."
    return f"Waiting for {names} to be ready." if board.waiting else "Waiting for entrants to come back."


def place(board: Board) -> str:
    if not board.you or not board.bill.rounds_finished:
        return ""
    return f"{ordinal(board.you.place)} of {board.bill.entrants}"


def own_state(board: Board) -> str:
    """Say where the player stands, and where they sit next."""
    bill = board.bill
    you = board.you
    placing = board.placing
    if you is None:
        return ""
    sentences = [f"You are {place(board)}, on {you.score:+.2f}." if place(board) else ""]
    if you.withdrawn:
        sentences.append("You have withdrawn.")
    elif bill.stage == Stage.OPEN:
        sentences.append("You have entered.")
    elif bill.stage == Stage.BREAK and placing:
        others = [name for seat, name in enumerate(placing.players) if seat != placing.seat]
        bots = [counted(others.count(None), "house bot")] if None in others else []
        company = listed([*filter(None, others), *bots])
        sentences.append(f"{'Ready for' if board.ready else 'Next:'} {placing.table}, with {company}.")
    elif bill.stage == Stage.PLAYING and placing and board.ready:
        sentences.append("You are ready.")
    elif not bill.ended and not placing:
        in_final = bill.round + (bill.stage == Stage.BREAK) > bill.rounds
        sentences.append("You are not in the final." if in_final else "You have a seat from the next round.")
    return " ".join(filter(None, sentences))


def table_of(bill: TournamentSummary, entries: Sequence[Entry], width: int) -> list[str]:
    """Return a heading and a line for each entry, all of one width. The earliest rounds go if need be."""
    if not bill.rounds_finished:
        heading = ["", " " * MAX_NAME]
        return as_lines(tabulate([heading, *(["", _name(each)] for each in entries)], 1, width))
    rounds = range(1, bill.rounds_finished + 1)
    headings = [
        " " * len(str(bill.entrants)),
        "",
        "score ",
        *("final " if n > bill.rounds else f"{n} " for n in rounds),
    ]
    rows = [
        [each.place, _name(each), f"{each.score:+.2f} ", *(_figure(bill, each, n) for n in rounds)]
        for each in entries
    ]
    return as_lines(tabulate([headings, *rows], 1, width, range(3, len(headings)), MAX_NAME))


def _name(entry: Entry) -> str:
    return entry.name + (" (withdrawn)" if entry.withdrawn else "")


def _figure(bill: TournamentSummary, entry: Entry, round: int) -> str:
    score = entry.final if round > bill.rounds else entry.scores[round - 1]
    mark = "*" if round in entry.corrected else "-" if round in entry.missed else " "
    return "" if score is None else f"{score:+.2f}{mark}"


def spreadsheet_rows(board: Board) -> list[list[object]]:
    rounds = min(board.bill.rounds_finished, board.bill.rounds)
    final = board.bill.final
    by_round = [f"round {n + 1}" for n in range(rounds)] + (["final"] if final else [])
    rows: list[list[object]] = [
        ["place", "name", "score", *by_round, "missed", "wins", "points", "withdrawn"]
    ]
    for each in board.standings:
        counts = len(each.missed), each.wins, each.points, "yes" if each.withdrawn else "no"
        rows.append(
            [each.place, each.name, each.score, *each.scores, *([each.final] if final else []), *counts]
        )
    return rows


def line_of(entry: Entry) -> str:
    """Return an entrant's standing as a sentence, for reading aloud."""
    final = "" if entry.final is None else f", and {entry.final:+.2f} in the final"
    missed = f", missed {counted(len(entry.missed), 'round')}" if entry.missed else ""
    return f"{ordinal(entry.place)}: {_name(entry)}, {entry.score:+.2f}{final}{missed}."


def result_of(table: TableResult, hand: int) -> list[tuple[str, str]]:
    """Return each seat's player, with their points in that hand or, for hand 0, their score for the round."""
    figures = [f"{score:+.2f}" for score in table.scores]
    if hand:
        figures = list(map(str, table.hands[hand - 1])) if hand <= len(table.hands) else ["-"] * len(figures)
    return [(name or "(house)", figure) for name, figure in zip(table.players, figures, strict=True)]


def result_line(table: TableResult, hand: int) -> str:
    seats = ", ".join(f"{name} {figure}" for name, figure in result_of(table, hand))
    return f"{table.table} (game {table.game}): {seats}."
