"""The leaderboard as lines of text, for the lobby and the command line alike."""

from hearts_client.text.columns import pad
from hearts_protocol.wire.messages import Standing, Standings

HEADING = f"{'':3} {'':26}{'rating':>7}{'games':>6}{'wins':>6}{'a hand':>8}{'queens':>8}{'moons':>7}"


def rows(standings: Standings) -> list[tuple[bool, str]]:
    """Each with whether it is the asker's. They come last if they are not among the leaders."""
    you = standings.you
    ranked = [(each == you, _row(str(place), each)) for place, each in enumerate(standings.leaders, 1)]
    return ranked + ([(True, _row("", you))] if you and you not in standings.leaders else [])


def _row(place: str, each: Standing) -> str:
    name = each.name + {"house": " (house)", "bot": " (bot)"}.get(each.kind, "")
    figures = (
        f"{each.games:6}{each.wins:6}{each.points / max(each.hands, 1):8.1f}{each.queens:8}{each.moons:7}"
    )
    return f"{place:>3} {pad(name, 26)}{each.rating or '':>7}{figures}"
