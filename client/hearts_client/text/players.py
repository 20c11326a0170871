"""The leaderboard, a player's profile and their devices, as lines of text for every front end."""

import calendar
import re

from hearts_client.text.columns import as_lines, bars, tabulate
from hearts_protocol.text import counted, duration, listed, when
from hearts_protocol.wire.players import Devices, Profile, Standing, Standings

FULL_WIDTH = 72
REVOKING = "That device will be disconnected, and will come back as a stranger."
_LEAST_NAMES = 17
_WHO = {"people": "People", "bots": "Bots", "all": "Everyone"}
PERIODS = {"": "all time", "month": "this month", "last_month": "last month", "year": "this year"}


def title(board: Standings) -> str:
    return f"{_WHO.get(board.who, board.who)}, {_period(board.period)}"


def nobody(board: Standings) -> str:
    """Return what to say in place of an empty leaderboard."""
    who = {"people": "No person", "bots": "No bot"}.get(board.who, "Nobody")
    if board.page:
        return f"There is no page {board.page + 1}."
    return f"{who} has finished a game here {f'in {_period(board.period)}' if board.period else 'yet'}."


def shown(board: Standings) -> list[Standing]:
    """Return the leaders, and then the asker if they are not among them."""
    return [*board.leaders, *([board.you] if board.you and board.you not in board.leaders else [])]


def leaderboard(board: Standings, width: int = FULL_WIDTH) -> list[str]:
    """Return a heading, and a line for each who is `shown`. In a narrow window the last columns go."""
    places = [f"{each.place or at:3}" for at, each in enumerate(board.leaders, 1)]
    rows = [
        {"place": place} | _cells(each, with_change=bool(board.period))
        for place, each in zip([*places, ""], shown(board), strict=False)
    ]
    if not _has_ratings(board):
        rows = [{key: cell for key, cell in row.items() if key not in ("rating ", "change")} for row in rows]
    headings: list[object] = ["", "", *list(rows[0])[2:]]
    table = [headings, *(list(row.values()) for row in rows)]
    return as_lines(tabulate(table, 1, width, range(len(headings) - 1, 2, -1), _LEAST_NAMES))


def _has_ratings(board: Standings) -> bool:
    return any(each.rating is not None for each in shown(board))


def _cells(each: Standing, with_change: bool) -> dict[str, object]:
    """Return one player's line of the leaderboard, by heading."""
    return {
        "name": each.name + {"house": " (house)", "bot": " (bot)"}.get(each.kind, ""),
        "rating ": "" if each.rating is None else f"{each.rating}{'?' if each.provisional else ' '}",
        **({"change": f"{each.change:+}" if each.change else ""} if with_change else {}),
        "games": each.games,
        "wins": each.wins,
        "a hand": _a_hand(each),
        "queens": each.queens,
        "moons": each.moons,
    }


def notes(board: Standings) -> list[str]:
    scale = listed(f"{each.name} {each.rating}" for each in board.anchors)
    lines = [f"House bots: {scale}."] if board.anchors and _has_ratings(board) else []
    if any(each.provisional for each in shown(board)):
        lines.append("? marks a rating that is still provisional.")
    return lines


def profile(found: Profile) -> list[str]:
    each = found.standing
    trend = found.trend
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


def whose_devices(found: Devices) -> str:
    return f"You are {found.name}{', and the name is kept for you' if found.reserved else ''}."


def device_lines(found: Devices) -> list[str]:
    seen = ["this one" if each.this else f"last seen {when(each.seen)}" for each in found.devices]
    return [
        f"{each.number}. {each.label or 'A device'}, {state}"
        for each, state in zip(found.devices, seen, strict=True)
    ]


def link_code(found: Devices) -> str:
    return f"Your code is {found.code}. It works once, for {duration(found.code_seconds)}."


def devices(found: Devices, command: str) -> list[str]:
    """Return a code and how to use it, or else the list. `command` is what is typed before a code."""
    if found.code:
        how = f"On the other device, use the lobby's menu to enter it, or type: {command} {found.code}"
        return [link_code(found), how]
    return [whose_devices(found), *device_lines(found)]
