"""The leaderboard and a player's profile as lines of text, for the lobby and the command line alike."""

import calendar
import re

from hearts_client.text.chart import bars
from hearts_client.text.columns import pad
from hearts_protocol.text import counted, listed
from hearts_protocol.wire.players import Profile, Standing, Standings

_COLUMNS = {"rating ": 8, "change": 7, "games": 6, "wins": 6, "a hand": 8, "queens": 7, "moons": 6}
_NAMES, _LEAST_NAMES, FULL_WIDTH = 26, 17, 72
_WHO = {"people": "People", "bots": "Bots", "all": "Everyone"}
PERIODS = {"": "all time", "month": "this month", "last_month": "last month", "year": "this year"}


def title(board: Standings) -> str:
    return f"{_WHO.get(board.who, board.who)}, {_period(board.period)}"


def nobody(board: Standings) -> str:
    who = {"people": "No person", "bots": "No bot"}.get(board.who, "Nobody")
    if board.page:
        return f"There is no page {board.page + 1}."
    return f"{who} has finished a game here {f'in {_period(board.period)}' if board.period else 'yet'}."


def heading(board: Standings, width: int = FULL_WIDTH) -> str:
    return _laid_out(board, "", "", list(_COLUMNS), width)


def shown(board: Standings) -> list[Standing]:
    """The asker comes last if they are not among the leaders."""
    return [*board.leaders, *([board.you] if board.you and board.you not in board.leaders else [])]


def rows(board: Standings, width: int = FULL_WIDTH) -> list[tuple[bool, str]]:
    """Each with whether it is the asker's."""
    places = [str(each.place or at) for at, each in enumerate(board.leaders, 1)]
    return [
        (each == board.you, _row(board, place, each, width))
        for place, each in zip([*places, ""], shown(board), strict=False)
    ]


def notes(board: Standings) -> list[str]:
    scale = listed(f"{each.name} {each.rating}" for each in board.anchors)
    lines = [f"House bots: {scale}."] if board.anchors else []
    if any(each.provisional for each in shown(board)):
        lines.append("? marks a rating that is still provisional.")
    return lines


def profile(found: Profile) -> list[str]:
    each, trend = found.standing, found.trend
    rating = "has no rating" if each.rating is None else f"is rated {_in_words(each)}"
    lines = [
        f"{each.name} {rating}{f' for {_period(found.period)}' if found.period else ''}.",
        f"{counted(each.games, 'game')} and {counted(each.wins, 'win')}; {_a_hand(each)} points a hand, "
        f"{counted(each.queens, 'queen')} and {counted(each.moons, 'moon')} "
        f"in {counted(each.hands, 'hand')}.",
    ]
    if trend:
        start = trend[0].rating - trend[0].change
        lines.append(f"From {start} to {trend[-1].rating} over the last {counted(len(trend), 'rated game')}.")
    return lines


def trend(found: Profile, width: int) -> list[str]:
    ratings = [each.rating for each in found.trend]
    return bars(ratings, width, 4, (min(ratings) - 1) // 50 * 50) if len(set(ratings)) > 1 else []


def rivals(found: Profile) -> list[str]:
    return [
        f"Against {each.name}: {counted(each.games, 'game')}, ahead in {each.ahead}, behind in {each.behind}."
        for each in found.rivals
    ]


def after_a_game(found: Profile) -> str:
    return f"Your rating is {_in_words(found.standing)}: {found.trend[-1].change:+} for this game."


def _in_words(each: Standing) -> str:
    return f"{each.rating}{' (provisional)' if each.provisional else ''}"


def _period(period: str) -> str:
    if month := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])", period):
        return f"{calendar.month_name[int(month[2])]} {month[1]}"
    return period or "all time"


def _a_hand(each: Standing) -> str:
    return f"{each.points / max(each.hands, 1):.1f}"


def _row(board: Standings, place: str, each: Standing, width: int) -> str:
    name = each.name + {"house": " (house)", "bot": " (bot)"}.get(each.kind, "")
    rating = "" if each.rating is None else f"{each.rating}{'?' if each.provisional else ' '}"
    change = f"{each.change:+}" if each.change else ""
    cells = [rating, change, each.games, each.wins, _a_hand(each), each.queens, each.moons]
    return _laid_out(board, place, name, cells, width)


def _laid_out(board: Standings, place: str, name: str, cells: list[object], width: int) -> str:
    """The last columns go first."""
    columns = zip(cells, _COLUMNS.items(), strict=True)
    figures = [f"{cell!s:>{wide}}" for cell, (what, wide) in columns if board.period or what != "change"]
    while 4 + _LEAST_NAMES + len("".join(figures)) > width and figures[1:]:
        figures.pop()
    return f"{place:>3} {pad(name, min(_NAMES, width - 4 - len(''.join(figures))))}{''.join(figures)}"
