"""A match's results, for people."""

from collections.abc import Callable, Iterator
from typing import Any

from hearts_client.text.columns import pad, width_of
from hearts_protocol.text import counted


def _figure(mean: float, stderr: float | None, form: str = ".2f") -> str:
    return f"{mean:{form}}" + ("" if stderr is None else f" ± {stderr:{form.lstrip('+')}}")


def report(results: dict[str, Any]) -> Iterator[str]:
    bots, games = results["bots"], results["whole_games"]
    played = counted(results["deals"], "game" if games else "deal")
    yield f"{played}, each in every seating. {results['rules']}. Seed {results['seed']}."
    columns: dict[str, Callable[[Any], str] | None] = {
        "points a hand": lambda bot: _figure(bot["points_per_hand"], bot["stderr"]),
        "games won": (lambda bot: _figure(**bot["win_rate"], form=".1%")) if games else None,
        "rating": (lambda bot: _figure(**bot["rating"], form="+.2f")) if bots[2:] else None,
        "moons": lambda bot: f"{bot['moons'] / bot['hands']:.1%}",
        "allowed": lambda bot: f"{bot['moons_allowed'] / bot['hands']:.1%}",
        "ms a move": lambda bot: f"{bot['ms_per_move']:.2f}" if bot["ms_per_move"] else "-",
        "faults": lambda bot: str(sum(bot["faults"].values())),
    }
    shown = {heading: cell for heading, cell in columns.items() if cell}
    ranked = sorted(bots, key=lambda bot: -bot["rating"]["mean"]) if bots[2:] else bots
    rows = [["", *shown], *([bot["name"], *(cell(bot) for cell in shown.values())] for bot in ranked)]
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    yield ""
    for name, *cells in rows:
        yield "   ".join([pad(name, widths[0]), *map(str.rjust, cells, widths[1:])])
    yield ""
    for pair in results["pairs"]:
        first, second = bots[pair["first"]]["name"], bots[pair["second"]]["name"]
        verdict = "settled" if pair["settled"] else "not settled"
        way = "fewer" if pair["mean"] < 0 else "more"
        gap = f"{_figure(abs(pair['mean']), pair['stderr'])} {way} points a hand"
        yield f"{first} takes {gap} than {second} ({'games won: ' if games else ''}{verdict})."
    yield "Fewer points are better. ± is one standard error. Play more until it is settled."
    if worst := results.get("worst"):
        yield f"{bots[0]['name']} lost most points a hand in {'deals' if worst[1:] else 'deal'} " + ", ".join(
            f"{w['deal']} ({w['difference']:+.1f})" for w in worst
        )
