"""A match's results as one HTML page, which needs no other file and runs no script."""

from html import escape

from hearts_client.arena import report
from hearts_client.arena.statistics import NINETY_FIVE
from hearts_protocol.text import listed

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


def page(results: report.Results) -> str:
    order = report.ranked(results)
    bots = [results["bots"][number] for number in order]
    known = all(bot["rating"]["stderr"] is not None for bot in bots)
    heading, *rows = report.table(results | {"bots": bots})
    bars = _bars([(bot["rating"]["mean"], NINETY_FIVE * (bot["rating"]["stderr"] or 0)) for bot in bots])
    ranking = [_row(heading, "th", f"<th>{'95% interval of the rating' if known else ''}</th>")]
    ranking += [_row(row, "td", f"<td>{bar}</td>") for row, bar in zip(rows, bars, strict=True)]
    numbers, *crossed = report.cross_table(results)
    out = "".join(
        f"<li>{escape(each['name'])}: {escape(each['reason'])}</li>" for each in results["disqualified"]
    )
    unplayed = f"<p>No deal has counted yet for {escape(listed(results['unplayed']))}.</p>"
    body = f"""<p>{escape(report.headline(results))}
A rating is points a hand better than the average entrant, and ± is one standard error.
{"The match was interrupted." if results["interrupted"] else ""}
{"" if known else report.NO_ERRORS}
{report.FAULTS if any(bot["faults"] for bot in results["bots"]) else ""}</p>
<div><table>{"".join(ranking)}</table></div>
{f"<h2>Disqualified</h2><ul>{out}</ul>" if out else ""}
<h2>Bot against bot</h2>
<p>{report.cross_caption(results)}</p>
<div><table>{_row(numbers, "th")}{"".join(_row(row, "td") for row in crossed)}</table></div>"""
    return document("Hearts arena", body + (unplayed if results["unplayed"] else ""))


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
    """On one scale, with a line at 0."""
    low, high = min(mean - reach for mean, reach in intervals), max(mean + reach for mean, reach in intervals)

    def x(rating: float) -> str:
        return f"{_INSET + (rating - low) / (high - low or 1) * (_CHART - 2 * _INSET):.1f}"

    return [
        f'<svg width="{_CHART}" height="{_ROW}" role="img" aria-label="{mean:.2f} ± {reach:.2f}">'
        f'<path d="M{x(0)} 0v{_ROW}" stroke="#888"/>'
        f'<path d="M{x(mean - reach)} 5v8m0 -4H{x(mean + reach)}m0 -4v8" fill="none"/>'
        f'<circle cx="{x(mean)}" cy="{_ROW // 2}" r="2.5"/></svg>'
        for mean, reach in intervals
    ]
