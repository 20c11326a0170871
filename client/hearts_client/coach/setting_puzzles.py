"""Finding whether a position is a puzzle, by deep search."""

from hearts_client.ai.candidates import alike
from hearts_client.ai.judgement import Judgement, candidates
from hearts_client.ai.policy import load_policy
from hearts_client.coach.puzzles import Puzzle
from hearts_client.coach.reasons import BY_THE_NUMBERS, reason, turning_point
from hearts_client.reasoning.situation import Situation
from hearts_client.text.wording import labels
from hearts_protocol.game.cards import Cards, in_order

_FIRST_DEALS, _DEEP_DEALS, _ERRORS = 48, 500, 3
_MARGIN, _MARGIN_OF_A_PASS = 1.5 / 26, 0.8 / 26  # in moons, over every other choice
_TELLING_CHANCE = 0.08  # of the game


def set_puzzle(position: Situation, given: Cards = (), purpose: str = "puzzle") -> Puzzle | None:
    """If there is one here. The answer is picked in some deals, and has to hold up in many fresh ones."""
    policy = load_policy()
    choices = [in_order([*given, card]) for card in position.options if card not in given]
    if position.count == 1:
        choices = list(candidates(position, policy, len(choices), any_card=True))
    margin = position.rules.moon_points * (_MARGIN if position.count == 1 else _MARGIN_OF_A_PASS)
    if len(choices) < 2:
        return None
    glance = Judgement(position, policy, dict.fromkeys(choices, 0.0), purpose).weigh(_FIRST_DEALS)
    ranked = [choices[n] for n in glance.weighed.cost.mean(1).argsort()]
    if glance.gain(*map(choices.index, ranked[:2]))[0] < margin:
        return None
    deep = Judgement(position, policy, dict.fromkeys(ranked, 0.0), f"deep {purpose}")
    for deals, errors in ((_DEEP_DEALS // 5, 0), (_DEEP_DEALS * 4 // 5, _ERRORS)):
        deep.weigh(deals)
        gains = [deep.gain(0, other) for other in range(1, len(ranked))]
        if any(gain < max(margin, errors * error) for gain, error in gains):
            return None
    answers = tuple(card for each in alike(position, ranked[0]) for card in each if card not in given)
    theme, why = _explained(position, deep, 1 + gains.index(min(gains)))
    return Puzzle(theme, position.view, position.prompt, given, answers, why)


def _explained(position: Situation, deep: Judgement, second: int) -> tuple[str, str]:
    leads, winning = deep.weighed.lead.mean(1), deep.weighed.winning.mean(1)
    rival = labels(card for card in deep.choices[second] if card not in deep.choices[0])
    gain = leads[0] - leads[second]
    if winning[0] - winning[second] >= _TELLING_CHANCE or gain < 1:
        chances = f"{winning[0]:.0%} of the time, against {winning[second]:.0%} after {rival}"
        if winning[0] > winning[second]:
            return "game", f"With it you win the game {chances}."
    theme, event = turning_point(deep.weighed, 0, second)
    fact = reason(position, deep.choices[0])
    why = event or (fact if fact not in ("", reason(position, deep.choices[second])) else BY_THE_NUMBERS)
    return (
        theme if position.count == 1 else "pass",
        f"It is about {gain:.1f} points better than the next best, {rival}: {why}.",
    )
