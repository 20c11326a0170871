"""The leaderboard as lines of text, for the lobby and the command line alike."""

from hearts_client.text.columns import pad
from hearts_protocol.wire.messages import Standing, Standings

_COLUMNS = {"rating": 7, "games": 6, "wins": 6, "a hand": 8, "queens": 8, "moons": 7}
_NAMES, _LEAST_NAMES, FULL_WIDTH = 26, 18, 72


def heading(width: int = FULL_WIDTH) -> str:
    return _laid_out("", "", list(_COLUMNS), width)


def rows(standings: Standings, width: int = FULL_WIDTH) -> list[tuple[bool, str]]:
    """Each with whether it is the asker's. They come last if they are not among the leaders."""
    you = standings.you
    ranked = [(each == you, _row(str(place), each, width)) for place, each in enumerate(standings.leaders, 1)]
    return ranked + ([(True, _row("", you, width))] if you and you not in standings.leaders else [])


def _row(place: str, each: Standing, width: int) -> str:
    name = each.name + {"house": " (house)", "bot": " (bot)"}.get(each.kind, "")
    a_hand = f"{each.points / max(each.hands, 1):.1f}"
    return _laid_out(
        place, name, [each.rating or "", each.games, each.wins, a_hand, each.queens, each.moons], width
    )


def _laid_out(place: str, name: str, cells: list[object], width: int) -> str:
    """The last columns go first."""
    figures = [f"{cell!s:>{columns}}" for cell, columns in zip(cells, _COLUMNS.values(), strict=True)]
    while 4 + _LEAST_NAMES + len("".join(figures)) > width and figures[1:]:
        figures.pop()
    return f"{place:>3} {pad(name, min(_NAMES, width - 4 - len(''.join(figures))))}{''.join(figures)}"
