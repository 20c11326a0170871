"""What to do now, and what each choice is likely to cost."""

from random import Random

from attrs import frozen

from hearts_client.brain.policy import load_policy
from hearts_client.brain.search import Search, likely_choices, mean_and_error
from hearts_client.brain.sense import sensible
from hearts_client.coach.reasons import BY_THE_NUMBERS, reason
from hearts_client.sdk.position import Position
from hearts_client.session.wording import labels
from hearts_protocol.cards import Cards
from hearts_protocol.game import Kind

_PASSES, _DEALS, _ERRORS = 5, 160, 2
_LIKELY_MOON = 0.25


@frozen
class Hint:
    choice: Cards
    advice: str
    # The advised one first: the choice, the points that you can expect in this hand, and a rival's.
    table: list[tuple[Cards, float, float]]


def hint(position: Position, chance: Random) -> Hint:
    policy = load_policy()
    most = len(position.options) if position.count == 1 else _PASSES
    choices = list(likely_choices(position, policy, most, position.options))
    weighed = Search(position, policy, chance).weigh(choices, _DEALS)
    # The policy's own choice stands unless another is better by more than the noise.
    sound = set(sensible(position))
    usual = next(number for number, each in enumerate(choices) if sound.issuperset(each))
    ranked = weighed.cost.mean(1).argsort().tolist()
    gain, error = mean_and_error(weighed.cost[usual] - weighed.cost[ranked[0]])
    first = ranked[0] if gain > _ERRORS * error else usual
    points, leads = weighed.points.mean(1).tolist(), weighed.lead.mean(1).tolist()
    table = [(choices[n], points[n], points[n] + leads[n]) for n in dict.fromkeys([first, *ranked])]
    best, verb, moons = choices[first], Kind(position.prompt.kind).capitalize(), weighed.moon[first].mean()
    why = reason(position, best) or (
        BY_THE_NUMBERS if first == ranked[0] else "it is what the strong bot would do"
    )
    advice = f"{verb} {labels(best)}: {why}."
    if moons >= _LIKELY_MOON:
        advice += f" You shot the moon in {moons:.0%} of the deals tried."
    if leads[first] < max(leads):
        advice += " It does more to win the game." if first == ranked[0] else " No other is clearly better."
    return Hint(best, advice, table)
