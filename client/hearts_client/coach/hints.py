"""What to do now, and what each choice is likely to cost."""

from typing import NamedTuple

from attrs import frozen

from hearts_client.ai.candidates import alike
from hearts_client.ai.judgement import Judgement, candidates
from hearts_client.ai.policy import load_policy
from hearts_client.ai.stakes import may_end_within
from hearts_client.coach import moons
from hearts_client.coach.reasons import BY_THE_NUMBERS, reason, turning_point
from hearts_client.reasoning.situation import Situation
from hearts_client.text.wording import labels
from hearts_protocol.game.cards import Cards
from hearts_protocol.game.state import Kind

_PASSES, _DEALS = 5, 160
_LIKELY_MOON, _THREATENING_MOON = 0.25, 0.15
_NEARLY = 0.5 / 26  # in moons
_TELLING_PER_CENT = 3  # of games won
_AS_GOOD = "no other choice is clearly better"


class Row(NamedTuple):
    choice: Cards
    points: float  # that you can expect in this hand
    rivals: float  # and each of them
    winning: float | None  # your chance of the game, once its end is in sight


@frozen
class Hint:
    choice: Cards
    advice: str
    warning: str
    table: list[Row]  # the advised one first
    as_good: list[Cards]  # those that cannot be told from it, with it first


def hint(position: Situation) -> Hint:
    """The same position always gets the same one."""
    policy, most = load_policy(), len(position.options) if position.count == 1 else _PASSES
    judged = Judgement(position, policy, candidates(position, policy, most, any_card=True)).weigh(_DEALS)
    best, weighed = judged.best, judged.weighed
    others = [number for number in weighed.cost.mean(1).argsort().tolist() if number != best]
    points, leads, winning = (
        each.mean(1).tolist() for each in (weighed.points, weighed.lead, weighed.winning)
    )
    in_sight = may_end_within(position.view, 2)
    rows = [
        Row(choice, points[n], points[n] + leads[n], winning[n] if in_sight else None)
        for n, choice in enumerate(judged.choices)
    ]
    why = reason(position, choice := judged.choices[best])
    if others and judged.is_clear(best, others[0]):
        theme, event = turning_point(weighed, best, others[0])
        why = event if theme == "shoot" else why or event or BY_THE_NUMBERS
    advice = [f"{Kind(position.prompt.kind).capitalize()} {labels(choice)}: {why or _AS_GOOD}."]
    if (moon := weighed.moon[best].mean()) >= _LIKELY_MOON and "moon" not in why:
        advice.append(f"You shot the moon in {moon:.0%} of the deals tried.")
    advice += _why_not(rows[best], [rows[n] for n in others])
    threat = moons.shooter(position) is not None and weighed.moon_against.mean(1).max() >= _THREATENING_MOON
    warned = threat or moons.is_plain(position)
    if warned and moons.stoppers(position) and choice[0] not in moons.stoppers(position):
        risk = weighed.moon_against[best].mean()
        advice.append(f"It risks the moon, which came in {risk:.0%} of the deals tried.")
    near = [n for n in others if judged.gain(best, n)[0] < _NEARLY * position.rules.moon_points]
    return Hint(
        choice,
        " ".join(advice),
        moons.warning(position) if warned else "",
        [rows[n]._replace(choice=each) for n in (best, *others) for each in alike(position, rows[n].choice)],
        [each for n in (best, *near) for each in alike(position, rows[n].choice)],
    )


def _why_not(best: Row, others: list[Row]) -> list[str]:
    """A word on each kind of figure in the table that seems to contradict the advice."""

    def lead(row: Row) -> float:
        return round(row.rivals, 1) - round(row.points, 1)

    said: dict[str, str] = {}
    for other in sorted(others, key=lambda row: row.points):
        cheaper, name = round(other.points, 1) < round(best.points, 1), labels(other.choice)
        ours, theirs = (round(100 * (row.winning or 0)) for row in (best, other))
        if not (cheaper or lead(other) > lead(best) + 0.05 or theirs > ours):
            continue
        if ours >= theirs + _TELLING_PER_CENT:
            chances = f"you win it {ours}% of the time, against {theirs}% after {name}"
            said.setdefault("game", f"That is for the game, not the hand: {chances}.")
        elif lead(best) > lead(other) + 0.05 and ours >= theirs:
            said.setdefault("rivals", f"{name} costs you less, but saves your rivals more.")
        else:
            said.setdefault("noise", f"{name} is not better by more than the margin of error.")
    return list(said.values())
