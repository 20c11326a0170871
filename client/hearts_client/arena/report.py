"""A match's results as text, as rows for a spreadsheet, and as an HTML page."""

from collections.abc import Callable, Iterator, Sequence
from html import escape

from attrs import evolve

from hearts_client.arena.results import BotResult, Estimate, MatchResults, PairResult
from hearts_client.arena.tally import NINETY_FIVE
from hearts_client.text.columns import as_lines, tabulate
from hearts_protocol.text import counted, listed

NO_ERRORS = "There are too few deals to say how far out the ratings may be."
FAULTS = "At each fault the first option was played, and the figures include those moves."
_STOPPED_SHORT = "The match stopped before it was clear. A test that may stop at any deal needs a wider gap."
_MOST_PAIRS_IN_WORDS = 10


def figure(estimate: Estimate, form: str = ".2f") -> str:
    error = "" if estimate.stderr is None else f" ± {estimate.stderr:{form.lstrip('+')}}"
    return f"{estimate.mean:{form}}{error}"


def headline(results: MatchResults) -> str:
    played = counted(results.deals, "game" if results.match.whole_games else "deal")
    how = "each at one mixed table, turned round" if results.match.mixed else "each in every seating"
    return f"{played}, {how}. {results.match.rules.summary()}. Seed {results.match.seed}."


def table(results: MatchResults, bots: Sequence[BotResult]) -> list[list[str]]:
    """Return a row of headings, and a row of figures for each of the `bots`."""
    columns: dict[str, Callable[[BotResult], str]] = {
        "points a hand": lambda bot: figure(bot.points),
        "games won": lambda bot: figure(bot.win_rate, ".1%") if bot.win_rate else "",
        "rating": lambda bot: figure(bot.rating, "+.2f"),
        "moons": lambda bot: f"{bot.moons / bot.hands:.1%}",
        "allowed": lambda bot: f"{bot.moons_allowed / bot.hands:.1%}",
        "ms a move": lambda bot: f"{bot.conduct.ms_per_move:.2f}" if bot.conduct.ms_per_move else "-",
        "faults": lambda bot: str(bot.conduct.faults.total()),
    }
    if not results.match.whole_games:
        del columns["games won"]
    if len(bots) <= 2:
        del columns["rating"]
    return [["", *columns], *([bot.name, *(cell(bot) for cell in columns.values())] for bot in bots)]


def cross_table(results: MatchResults) -> list[list[str]]:
    """Return a table of how many points a hand the row's bot is better than the column's."""
    leads = {(pair.second, pair.first): pair.gap.mean for pair in results.pairs}
    leads |= {(second, first): -lead + 0.0 for (first, second), lead in leads.items()}
    order = results.order
    rows = [
        [
            f"{place} {results.bots[bot].name}",
            *(f"{leads[bot, o]:+.1f}" if (bot, o) in leads else "" for o in order),
        ]
        for place, bot in enumerate(order, 1)
    ]
    return [["", *(str(place + 1) for place in range(len(order)))], *rows]


def cross_caption(results: MatchResults) -> str:
    fitted = ", going by their ratings" if results.match.mixed else ""
    return f"The row's bot is that many points a hand better than the column's{fitted}."


def spreadsheet_rows(results: MatchResults) -> Iterator[list[object]]:
    plain = ["points_per_hand", "stderr", "hands", "moons", "moons_allowed", "ms_per_move"]
    yield ["place", "name", "rating", "rating_stderr", *plain, "win_rate", "faults", "disqualified"]
    for place, bot in enumerate(results.ranking, 1):
        figures = [
            *(bot.rating.mean, bot.rating.stderr, bot.points.mean, bot.points.stderr),
            *(bot.hands, bot.moons, bot.moons_allowed, bot.conduct.ms_per_move),
            bot.win_rate.mean if bot.win_rate else None,
        ]
        yield [
            place,
            bot.name,
            *(each and round(each, 4) for each in figures),
            bot.conduct.faults.total(),
            "",
        ]
    for each in results.disqualified:
        yield ["", each.name, *[""] * (len(plain) + 4), each.reason]
    for name in results.unplayed:
        yield ["", name, *[""] * (len(plain) + 5)]


def report(results: MatchResults, crossed: bool, until_settled: bool) -> Iterator[str]:
    bots, pairs = results.bots, results.pairs
    shown = results.ranking if len(bots) > 2 else bots
    yield from (headline(results), "", *as_lines(tabulate(table(results, shown), gap="   ")), "")
    if crossed:
        yield from (*as_lines(tabulate(cross_table(results), gap=" ")), cross_caption(results), "")
    if results.match.mixed:
        yield "A rating is points a hand better than the average entrant. ± is one standard error."
        if bots[0].rating.stderr is None:
            yield NO_ERRORS
    else:
        few = len(pairs) <= max(_MOST_PAIRS_IN_WORDS, len(bots))
        yield from (_verdict(results, pair) for pair in pairs if few)
        if not few:
            yield f"{sum(pair.settled for pair in pairs)} of the {len(pairs)} pairs are settled."
        unsettled = any(not pair.settled and pair.within is None for pair in pairs)
        yield "Fewer points are better. ± is one standard error."
        if unsettled:
            yield _STOPPED_SHORT if until_settled else "--until-settled plays on until it is clear."
    if any(bot.conduct.faults for bot in bots):
        yield FAULTS
    yield from (f"Disqualified: {each.name}. {each.reason}" for each in results.disqualified)
    if results.unplayed:
        yield f"No deal has counted yet for {listed(results.unplayed)}."
    if worst := results.worst:
        deals = ", ".join(f"{each.deal} ({each.difference:+.1f})" for each in worst)
        yield f"{bots[0].name} lost most points a hand in {'deals' if worst[1:] else 'deal'} {deals}"


def _verdict(results: MatchResults, pair: PairResult) -> str:
    first, second = results.bots[pair.first].name, results.bots[pair.second].name
    about = "games won: " if results.match.whole_games else ""
    verdicts = [f"{about}settled"] if pair.settled else []
    if pair.within is not None:
        verdicts.append(f"no difference larger than {pair.within}")
    verdict = ", and ".join(verdicts) or f"{about}not settled"
    fewer = "fewer" if pair.gap.mean < 0 else "more"
    gap = f"{figure(evolve(pair.gap, mean=abs(pair.gap.mean)))} {fewer} points a hand"
    return f"{first} takes {gap} than {second} ({verdict})."


_STYLE = """
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
body { margin: 2rem auto; max-width: 75rem; padding: 0 1rem }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .5rem; text-align: right; white-space: nowrap; border-bottom: 1px solid #8884 }
th:first-child { text-align: left; white-space: normal; overflow-wrap: anywhere; min-width: 9rem }
svg { display: block; stroke: #c33; fill: #c33 }
pre { padding: .6rem; background: #8882; white-space: pre-wrap; overflow-wrap: anywhere }
section { border-top: 1px solid #8884; max-width: 50rem }
dl { display: grid; grid-template-columns: max-content auto; gap: .4rem 1rem; align-items: baseline }
dt { opacity: .7 }
dd { margin: 0 }
.card { display: inline-block; margin: 1px; padding: 0 .3em; border: 1px solid #888; border-radius: .25em;
  background: #fff; color: #111; white-space: nowrap }
.red { color: #c00 }
"""
_CHART, _ROW, _INSET = 240, 18, 6  # pixels


def page(results: MatchResults) -> str:
    """Return the results as one HTML page, which needs no other file and runs no script."""
    bots = results.ranking
    known = all(bot.rating.stderr is not None for bot in bots)
    heading, *rows = table(results, bots)
    bars = _bars([(bot.rating.mean, NINETY_FIVE * (bot.rating.stderr or 0)) for bot in bots])
    ranking = [_row(heading, "th", f"<th>{'95% interval of the rating' if known else ''}</th>")]
    ranking += [_row(row, "td", f"<td>{bar}</td>") for row, bar in zip(rows, bars, strict=True)]
    numbers, *crossed = cross_table(results)
    out = "".join(f"<li>{escape(each.name)}: {escape(each.reason)}</li>" for each in results.disqualified)
    unplayed = f"<p>No deal has counted yet for {escape(listed(results.unplayed))}.</p>"
    body = f"""<p>{escape(headline(results))}
A rating is points a hand better than the average entrant, and ± is one standard error.
{"The match was interrupted." if results.interrupted else ""}
{"" if known else NO_ERRORS}
{FAULTS if any(bot.conduct.faults for bot in results.bots) else ""}</p>
<div><table>{"".join(ranking)}</table></div>
{f"<h2>Disqualified</h2><ul>{out}</ul>" if out else ""}
<h2>Bot against bot</h2>
<p>{cross_caption(results)}</p>
<div><table>{_row(numbers, "th")}{"".join(_row(row, "td") for row in crossed)}</table></div>"""
    return document("Hearts arena", body + (unplayed if results.unplayed else ""))


def document(title: str, body: str) -> str:
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{escape(title)}</title><style>{_STYLE}</style>
<h1><bdi>{escape(title)}</bdi></h1>
{body}
</html>
"""


def _row(cells: list[str], tag: str, second: str = "") -> str:
    name, *rest = map(escape, cells)
    return (
        f"<tr><th><bdi>{name}</bdi></th>{second}{''.join(f'<{tag}>{each}</{tag}>' for each in rest)}</tr>\n"
    )


def _bars(intervals: list[tuple[float, float]]) -> list[str]:
    """Draw each (mean, reach) interval as an SVG error bar. They share one scale, with a line at 0."""
    low = min(mean - reach for mean, reach in intervals)
    high = max(mean + reach for mean, reach in intervals)

    def x(rating: float) -> str:
        return f"{_INSET + (rating - low) / (high - low or 1) * (_CHART - 2 * _INSET):.1f}"

    return [
        f'<svg width="{_CHART}" height="{_ROW}" role="img" aria-label="{mean:.2f} ± {reach:.2f}">'
        f'<path d="M{x(0)} 0v{_ROW}" stroke="#888"/>'
        f'<path d="M{x(mean - reach)} 5v8m0 -4H{x(mean + reach)}m0 -4v8" fill="none"/>'
        f'<circle cx="{x(mean)}" cy="{_ROW // 2}" r="2.5"/></svg>'
        for mean, reach in intervals
    ]
