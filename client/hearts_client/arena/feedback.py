"""The feedback page for each entrant, with its rating, faults and costliest decisions.

A page shows nothing of any other entrant.
"""

import heapq
import os
import re
import signal
from collections.abc import Iterable, Iterator
from functools import partial
from html import escape
from multiprocessing import get_context
from pathlib import Path

from hearts_client.arena import report
from hearts_client.arena.match import Match
from hearts_client.arena.match_runner import MatchRunner
from hearts_client.arena.referee import FAILED
from hearts_client.arena.results import Conduct, FaultExample, MatchResults, WorstPlay
from hearts_client.coach.review import Slip, could_matter, judge
from hearts_client.runners.catalog import NamedBot
from hearts_client.runners.hand_ins import which_file
from hearts_client.runners.players import Unloadable
from hearts_client.sdk.position import Position
from hearts_client.text import wording
from hearts_io.files import replace_bytes, writing
from hearts_protocol.game import state as hearts
from hearts_protocol.game.cards import Card, Cards, Suit, in_order
from hearts_protocol.game.state import Kind, shuffle_and_deal
from hearts_protocol.game.view import project
from hearts_protocol.text import counted, listed, ordinal
from hearts_protocol.wire.messages import Prompt

# Judging is slow, so only the decisions that `strong` finds oddest in a bot's worst deals are judged.
_DEALS_READ = 12
_DECISIONS_JUDGED = 16
_SHOWN = 5
_ABOUT_RATINGS = (
    "A rating is how many points a hand fewer it takes than the average entrant would with the same cards, "
    "so more is better."
)
_NOT_IN_A_FILE_NAME = r'[\\/:*?"<>|]|^[. ]+|[. ]+$'


def write_pages(
    folder: Path,
    runner: MatchRunner,
    results: MatchResults,
    unloadable: dict[str, Unloadable],
    workers: int,
) -> Iterator[None]:
    """Write one page for each entrant, and yield after each."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    match = runner.match
    taken = set[str]()
    conduct = {each.label: its for each, its in zip(match.bots, runner.conduct, strict=True)}
    worst = {each.label: _worst_plays(runner, bot) for bot, each in enumerate(match.bots)}
    to_judge = [worst.get(each.label, []) for each in match.entries]
    # Ctrl-C is left to this process, which ends the others.
    pool = get_context("spawn").Pool(
        min(workers, len(to_judge)), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    with pool:
        for entrant, decisions in zip(
            match.entries, pool.imap(partial(_decisions, match), to_judge), strict=True
        ):
            name = entrant.label
            troubles = _output(unloadable[name]) if name in unloadable else _faults(conduct[name])
            page = report.document(
                f"Feedback for {name}",
                "\n".join([_file(entrant), _standing(name, results), troubles, decisions]),
            )
            if entrant.script:  # A student's traceback should not show where the teacher keeps the hand-ins.
                page = page.replace(escape(f"{entrant.home or entrant.script.parent}{os.sep}"), "")
            replace_bytes(folder / _file_name(name, taken), page.encode())
            yield None


def _file_name(label: str, taken: set[str]) -> str:
    """Return a file name that no other page has, even on a disk that ignores case."""
    stem = re.sub(_NOT_IN_A_FILE_NAME, "_", label).encode()[:200].decode(errors="ignore")
    while stem.casefold() in taken:
        stem += "_"
    taken.add(stem.casefold())
    return f"{stem}.html"


def _file(entrant: NamedBot) -> str:
    return f"<p>The bot is {escape(which_file(entrant))}.</p>" if entrant.script else ""


def _standing(name: str, results: MatchResults) -> str:
    for each in results.disqualified:
        if each.name == name:
            return f"<h2>Disqualified</h2><p>It has no rating. {escape(each.reason)}</p>"
    ranked = results.ranking
    for place, bot in enumerate(ranked, 1):
        if bot.name == name:
            rating = report.figure(bot.rating, "+.2f")
            errors = report.NO_ERRORS if bot.rating.stderr is None else "± is one standard error."
            hands = counted(bot.hands, "hand")
            times = f"{bot.conduct.ms_per_move:.1f} ms, and {bot.conduct.longest_ms:,.0f} ms at most"
            facts = {
                "Place": f"{ordinal(place)} of {len(ranked)}",
                "Points a hand": f"{report.figure(bot.points)}, over {hands}",
                "Moons": f"shot {bot.moons:,}, and let others shoot {bot.moons_allowed:,}",
                "Time for a move": times,
                "Rules": escape(results.match.rules.summary()),
            }
            return f"<h2>Rating: {rating}</h2><p>{_ABOUT_RATINGS} {errors}</p>{_facts(facts)}"
    return "<p>No deal has counted yet for this entrant, so it has no rating.</p>"


def _output(found: Unloadable) -> str:
    return f"<h2>What it printed</h2><pre>{escape(found.output)}</pre>" if found.output else ""


def _faults(conduct: Conduct) -> str:
    if not conduct.faults:
        return "<h2>Faults</h2><p>There were none.</p>"
    kinds = listed(f"{kind} ({times:,})" for kind, times in conduct.faults.items())
    summary = f"Over all its deals, counted or not, it made {counted(conduct.moves, 'good move')}."
    rule = "The first legal option was played for each. After a few in a row, it is not asked for a while."
    different = {each.message: each for each in reversed(conduct.examples)}
    shown = "".join(_fault(each) for each in conduct.examples if different[each.message] is each)
    return f"<h2>Faults</h2><p>{summary} Its faults were: {kinds}. {rule}</p>{shown}"


def _fault(example: FaultExample) -> str:
    position = Position.from_json(example.position)
    detail = f"<details><summary>Details</summary><pre>{escape(example.detail)}</pre></details>"
    shown = _facts(_position(position)) + (detail if example.detail else _as_code(position))
    return (
        f"<section><h3>{_where(example.deal, position)}</h3><p>{escape(example.message)}</p>{shown}</section>"
    )


def _worst_plays(runner: MatchRunner, bot: int) -> list[tuple[WorstPlay, int]]:
    """Return the bot's worst plays, each with its deal's number. A built-in or disqualified bot has none."""
    plays = [(each.worst_plays[bot], each.number) for each in runner.outcomes if bot in each.worst_plays]
    return [] if bot in runner.out else heapq.nlargest(_DEALS_READ, plays)


def _decisions(match: Match, worst: list[tuple[WorstPlay, int]]) -> str:
    if not worst:
        return ""
    made = [(deal, *each) for play, deal in worst for each in _choices_made(match, deal, play)]
    oddest = heapq.nsmallest(_DECISIONS_JUDGED, made, key=lambda each: _likelihood(*each[1:]))
    slips = [(deal, position, slip) for deal, position, choice in oddest if (slip := judge(position, choice))]
    method = (
        f"We took {counted(len(oddest), 'decision')} from the {counted(len(worst), 'deal')} in which it did "
        "worst, and played each out many times, using only what its seat could know."
    )
    costliest = heapq.nlargest(_SHOWN, slips, key=lambda each: each[2].gain)
    verdict = "" if slips else " None of them was clearly a mistake."
    return f"<h2>Costliest decisions</h2><p>{method}{verdict}</p>" + "".join(
        _slip(*each) for each in costliest
    )


def _choices_made(match: Match, deal: int, play: WorstPlay) -> Iterator[tuple[Position, Cards]]:
    """Yield each choice of cards that the bot made by itself, and that could matter."""
    game, cards = match.new_game(deal)
    for move in play.moves.split(","):
        if game.needs_deal:
            game, _ = hearts.deal(game, shuffle_and_deal(match.rules, cards))
        seat = game.turn[0]
        choice = move.removeprefix(FAILED).split()
        asked = hearts.decision(game, seat)
        if asked and seat == play.seat and not move.startswith(FAILED):
            view = project(game, seat, (None,) * match.rules.players)
            if could_matter(asked, view):
                yield Position(view, Prompt(0, *asked)), in_order(map(Card, choice))
        game, _ = hearts.move(game, seat, choice)


def _likelihood(position: Position, choice: Cards) -> float:
    """Return how much `strong` likes the choice, compared with its own favourite."""
    chances = position.probabilities()
    return sum(chances[card] for card in choice) / max(chances.values())


def _slip(deal: int, position: Position, slip: Slip) -> str:
    gain = f"{slip.how_much_better}: {escape(slip.why)}."
    facts = _position(position) | {
        "It chose": _cards(slip.made),
        "Better": f"{_cards(slip.better)} was {gain}",
    }
    return f"<section><h3>{_where(deal, position)}</h3>{_facts(facts)}{_as_code(position)}</section>"


def _where(deal: int, position: Position) -> str:
    trick = len(position.view.tricks) + (position.trick is None)
    moments = {Kind.PASS: "the pass", Kind.BURY: "burying the kitty", Kind.MOON: "scoring a moon"}
    return f"Deal {deal}, {moments.get(Kind(position.prompt.kind), f'trick {trick}')}"


def _position(position: Position) -> dict[str, str]:
    view = position.view
    earlier = [trick for trick in view.tricks if trick.winner is not None]
    taken = [
        f"{n} by {'it' if seat == view.seat else f'seat {seat + 1}'}" for seat, n in enumerate(view.points)
    ]
    leads = "nothing, so it leads" if position.prompt.kind == Kind.PLAY else ""
    facts = {
        "Earlier tricks": " · ".join(
            f'<span style="white-space:nowrap">{_cards(each.cards)}</span>' for each in earlier
        ),
        "Points taken": ", ".join(taken) if earlier else "",
        "Direction": wording.pass_direction(view) if position.prompt.kind == Kind.PASS else "",
        "On the table": _cards(position.trick.cards) if position.trick else leads,
        "It held": _cards(view.hand),
        "It could play": _cards(position.options) if 0 < len(position.options) < len(view.hand) else "",
    }
    return {name: value for name, value in facts.items() if value}


def _as_code(position: Position) -> str:
    code = f"from hearts_client.sdk import Position\n\nposition = Position.from_json({position.to_json()!r})"
    return f"<details><summary>This position, to try your bot on</summary><pre>{escape(code)}</pre></details>"


def _cards(cards: Iterable[Card]) -> str:
    red = (Suit.HEARTS, Suit.DIAMONDS)
    return " ".join(f'<span class="card{" red" * (card.suit in red)}">{card.label}</span>' for card in cards)


def _facts(facts: dict[str, str]) -> str:
    """Return a definition list. The values must be HTML already, as they are not escaped."""
    return "<dl>" + "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in facts.items()) + "</dl>"
