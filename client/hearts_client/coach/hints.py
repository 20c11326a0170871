"""What to do now, and what each choice is likely to cost."""

from random import Random

from attrs import frozen

from hearts_client.brain.policy import load_policy
from hearts_client.brain.search import Search, likely_choices
from hearts_client.brain.stakes import near_the_end
from hearts_client.coach.reasons import reason
from hearts_client.sdk.position import Position
from hearts_client.session.wording import labels
from hearts_protocol.cards import Cards
from hearts_protocol.game import Kind

_PASSES, _DEALS = 5, 160


@frozen
class Hint:
    choice: Cards
    advice: str
    # Best first: the choice, the points that you can expect in this hand, and a rival's.
    table: list[tuple[Cards, float, float]]


def hint(position: Position, chance: Random) -> Hint:
    policy = load_policy()
    most = len(position.options) if position.count == 1 else _PASSES
    choices = list(likely_choices(position, policy, most, position.options))
    weighed = Search(position, policy, chance).weigh(choices, _DEALS)
    points, cost = weighed.points.mean(1).tolist(), weighed.cost.mean(1).tolist()
    ranked = sorted(range(len(choices)), key=cost.__getitem__)
    best, verb = choices[ranked[0]], Kind(position.prompt.kind).capitalize()
    table = [(choices[n], points[n], points[n] + float(weighed.lead[n].mean())) for n in ranked]
    note = " The game is near its end, so winning it counts above these points." * near_the_end(position.view)
    return Hint(best, f"{verb} {labels(best)}: {reason(position, best)}.{note}", table)
