"""Why one choice did better than another in a search. Hints, reviews and puzzles all explain in this way.

The playouts say what was at stake, and `reasons.py` has the rules of good play that bear on each stake.
"""

from hearts_client.ai.search import LEAST_CHANCE, Judgement
from hearts_client.coach import dangers, plans
from hearts_client.coach.reasons import TOPICS, Reason, reasons_to_play
from hearts_client.reasoning.situation import Situation
from hearts_client.text.wording import labels
from hearts_protocol.game.cards import Cards, without
from hearts_protocol.game.state import Kind

LIKELY_MOON = 0.25
POSSIBLE_MOON = 0.1
THREATENING_MOON = 0.15
TELLING_MOONS = 0.05  # This much more of a rival's moons makes that the reason.
_TELLING_SHARE = 0.02  # Two shares of the deals that are closer than this count as level.
NO_REASON = "it makes little difference"


def explain(position: Situation, judged: Judgement, better: int, worse: int) -> Reason:
    """Say why one of the judged choices is better than another: by a rule of good play, or by figures."""
    compared = position, judged, better, worse
    return by_rule(*compared, strictly=True) or by_rule(*compared) or by_figures(*compared)


def is_a_threat(position: Situation, judged: Judgement) -> bool:
    """Return whether a rival who has every point so far would often shoot the moon, after some choice."""
    most = judged.playouts.moon_against.mean(1).max()
    return dangers.shooter(position) is not None and bool(most >= THREATENING_MOON)


def is_warned_of(position: Situation, judged: Judgement) -> bool:
    return is_a_threat(position, judged) or dangers.moon_is_obvious(position)


def _stakes(position: Situation, judged: Judgement, better: int, worse: int) -> list[str]:
    """Return what may explain a choice's gain, the likeliest first. "" stands for the ordinary points."""
    playouts = judged.playouts
    moons, moons_against, leads = (
        each.mean(1) for each in (playouts.moon, playouts.moon_against, playouts.lead)
    )
    stake = judged.at_stake(better, worse)
    is_a_long_shot = stake == "shoot" and moons[better] < POSSIBLE_MOON
    if is_a_long_shot and (position.prompt.kind != Kind.PLAY or judged.gains_without_moons(better, worse)):
        stake = ""
    stakes = [stake]
    if stake != "shoot" and judged.is_for_the_game(better, worse):
        # The usual reasons are about points, so they do not explain a choice that loses some.
        stakes = ["game", stake] if leads[better] > leads[worse] else ["game"]
    elif stake in ("shoot", "stop") and judged.gains_without_moons(better, worse):
        stakes.append("")
    stopped = moons_against[worse] - moons_against[better]
    is_for_habit = moons_against[better] >= THREATENING_MOON and not judged.is_clear(better, worse)
    is_plain = is_warned_of(position, judged) and judged.choices[better][0] in dangers.moon_stoppers(position)
    has_shooter = dangers.shooter(position) is not None
    if has_shooter and stopped >= (0 if is_for_habit or is_plain else TELLING_MOONS):
        stakes.insert(0, "stop")
    if moons[better] >= moons[worse] + TELLING_MOONS:
        stakes.insert(0 if moons[better] >= LIKELY_MOON else len(stakes), "shoot")
    if has_shooter and stopped > -_TELLING_SHARE:
        stakes.append("stop")
    return stakes


def by_rule(
    position: Situation, judged: Judgement, better: int, worse: int, strictly: bool = False
) -> Reason | None:
    """Return the rule of good play that makes one choice the better, if there is one.

    `strictly` passes over a reason that is just as true of a third card which did about as badly.
    """
    choice, other = judged.choices[better], judged.choices[worse]
    costs = judged.playouts.cost.mean(1)
    halfway = (costs[better] + costs[worse]) / 2
    as_bad = (each for each, cost in zip(judged.choices, costs, strict=True) if strictly and cost > halfway)
    thirds = [each[0] for each in as_bad if each not in (choice, other)]
    for stake in _stakes(position, judged, better, worse):
        if position.prompt.kind == Kind.PLAY:
            shared = {why for card in thirds for why in reasons_to_play(position, card, other[0], stake)}
            reasons = reasons_to_play(position, choice[0], other[0], stake)
            reason = next((why for why in reasons if why not in shared), None)
        else:
            is_compared = judged.is_clear(better, worse) or stake == "shoot"
            reason = plans.reason_to_shed(position, choice, other if is_compared else choice, stake)
        if reason and stake in ("shoot", "stop", "game"):
            moon = "it" if "moon" in reason.text else "the moon"
            figures = _figures(position, judged, stake, better, worse, moon)
            return reason._replace(text=f"{reason.text} ({figures})") if figures else reason
        if reason:
            return reason
    return None


def by_figures(position: Situation, judged: Judgement, better: int, worse: int) -> Reason:
    stake = _stakes(position, judged, better, worse)[0]
    if stake and (figures := _figures(position, judged, stake, better, worse, "the moon")):
        return Reason(TOPICS[stake], f"with it {figures}")
    rival = name_other(position, judged.choices[better], judged.choices[worse])
    gain = judged.playouts.lead[better].mean() - judged.playouts.lead[worse].mean()
    text = f"no simple rule shows it, but it gained {gain:.1f} points on {rival} in the deals tried"
    is_real = judged.is_clear(better, worse) and gain >= 0.05
    return Reason(kind_of_decision(position), text if is_real else NO_REASON)


def name_other(position: Situation, choice: Cards, other: Cards) -> str:
    """Name the other choice by the cards in which it differs."""
    doing = "" if position.prompt.kind == Kind.PLAY else f"{position.prompt.kind}ing "
    return f"{doing}the {labels(without(other, choice))}"


def _figures(position: Situation, judged: Judgement, stake: str, better: int, worse: int, moon: str) -> str:
    """Compare two choices by what is at stake, or return "" if they are level. `moon` is what to call one."""
    playouts = judged.playouts
    sentence, by_deal = {
        "shoot": (f"{our_side(position)} shot {moon} in {{}} of deals", playouts.moon),
        "stop": (f"a rival shot {moon} in {{}} of deals", playouts.moon_against),
        "queen": ("you took the Q♠ in {} of deals", playouts.queen),
        "jack": ("you took the J♦ in {} of deals", playouts.jack),
        "game": ("your chance to win the game is {}", playouts.winning),
    }[stake]
    ours, theirs = (by_deal[number].mean() for number in (better, worse))
    if abs(ours - theirs) < (LEAST_CHANCE if stake == "game" else _TELLING_SHARE):
        return ""
    rival = name_other(position, judged.choices[better], judged.choices[worse])
    return f"{sentence.format(f'{ours:.0%}')}, against {theirs:.0%} after {rival}"


def our_side(position: Situation) -> str:
    return "your side" if position.rules.teams else "you"


def kind_of_decision(position: Situation) -> str:
    if position.prompt.kind != Kind.PLAY:
        return "the pass"
    if position.trick is None:
        return "leads"
    return "following suit" if position.options[0].suit is position.trick.cards[0].suit else "discards"
