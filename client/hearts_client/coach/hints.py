"""What to do now, and what each choice is likely to cost."""

from random import Random

from attrs import frozen

from hearts_client.ai.candidates import sensible
from hearts_client.ai.policy import load_policy
from hearts_client.ai.search import Search, Weighed, likely_choices, mean_and_error
from hearts_client.coach.reasons import BY_THE_NUMBERS, outcome, reason
from hearts_client.reasoning.situation import Situation
from hearts_client.text.wording import labels
from hearts_protocol.game.cards import Cards
from hearts_protocol.game.state import Kind

_PASSES, _DEALS, _ERRORS = 5, 160, 2
_LIKELY_MOON = 0.25
_SHOWN_POINTS = 0.1  # A smaller difference does not show in the table.
_AS_GOOD = "no other choice is clearly better"


@frozen
class Hint:
    choice: Cards
    advice: str
    # The advised one first: the choice, the points that you can expect in this hand, and a rival's.
    table: list[tuple[Cards, float, float]]


def hint(position: Situation, chance: Random) -> Hint:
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
    why, clear = reason(position, choices[first]), False
    if others := [number for number in ranked if number != first]:
        gain, error = mean_and_error(weighed.cost[others[0]] - weighed.cost[first])
        clear = gain > _ERRORS * error
        if clear and not why:
            why = outcome(weighed, first, others[0]) or BY_THE_NUMBERS
    advice = f"{Kind(position.prompt.kind).capitalize()} {labels(choices[first])}: {why or _AS_GOOD}."
    return Hint(choices[first], advice + _besides(weighed, first, clear, why), table)


def _besides(weighed: Weighed, first: int, clear: bool, why: str) -> str:
    """What the reason leaves out: a moon in the offing, or why the fewest points are not the advice."""
    moons, leads, winning = weighed.moon[first].mean(), weighed.lead.mean(1), weighed.winning.mean(1)
    cheapest = int(leads.argmax())
    if moons >= _LIKELY_MOON and "moon" not in why:
        return f" You shot the moon in {moons:.0%} of the deals tried."
    if leads[cheapest] - leads[first] < _SHOWN_POINTS or not why:
        return ""
    if clear and winning[first] > winning[cheapest]:
        return f" It gives you more chance of the game: {winning[first]:.0%} against {winning[cheapest]:.0%}."
    return " No other is clearly better."
