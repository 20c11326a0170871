"""Hints: what to do now, why, and what each choice is likely to cost."""

from typing import NamedTuple

from attrs import frozen

from hearts_client.ai.network import load_policy
from hearts_client.ai.search import Judgement, Playouts, candidates, may_end_within
from hearts_client.coach import dangers, plans
from hearts_client.coach.reasons import TOPICS, Reason, reasons_to_play
from hearts_client.reasoning.rules_of_thumb import habitual
from hearts_client.reasoning.situation import Situation, alike
from hearts_client.text.wording import labels
from hearts_protocol.game.cards import Cards, without
from hearts_protocol.game.scoring import is_settled
from hearts_protocol.game.state import Kind

_PASSES = 5  # This many different passes or burials are compared.
_DEALS = 160
_LIKELY_MOON = 0.25
_POSSIBLE_MOON = 0.1
_THREATENING_MOON = 0.15
_NEARLY = 0.5 / 26  # in moons
_TELLING_POINTS = 0.3  # A figure that looks better by less than this needs no explaining.
_TELLING_MOONS = 0.05  # This much more of a rival's moons makes that the reason.
_NO_REASON = "it makes little difference"


class HintRow(NamedTuple):
    choice: Cards
    points: float  # what the player can expect to take in this hand
    rivals: float  # what each rival can expect to take
    winning: float | None  # the player's chance of the game, once its end is in sight


@frozen
class Hint:
    choice: Cards
    sentences: list[str]  # The first gives the choice and its reason, and the rest qualify that.
    warning: str
    plan: str  # There is one only at the start of play.
    table: list[HintRow]  # with the advised choice first
    as_good: list[Cards]  # the advised choice, and then those that the search cannot tell from it

    @property
    def advice(self) -> str:
        return " ".join(self.sentences)


def hint(position: Situation) -> Hint:
    """Return the advice for a position. The same position always gets the same advice."""
    policy = load_policy()
    most = len(position.options) if position.count == 1 else _PASSES
    liked = candidates(position, policy, most, any_card=True)
    if position.prompt.kind == Kind.PLAY:
        liked = {(habitual(position, card),): chance for (card,), chance in liked.items()}
    return hint_from(position, Judgement(position, policy, liked).weigh(_DEALS))


def hint_from(position: Situation, judged: Judgement) -> Hint:
    playouts = judged.playouts
    moons_against = playouts.moon_against.mean(1)
    is_threat = dangers.shooter(position) is not None and moons_against.max() >= _THREATENING_MOON
    is_warned = is_threat or dangers.moon_is_obvious(position)
    best = judged.best if is_threat else _best_to_teach(position, judged)
    others = [number for number in playouts.cost.mean(1).argsort().tolist() if number != best]
    points, leads, winning, moons = (
        each.mean(1).tolist() for each in (playouts.points, playouts.lead, playouts.winning, playouts.moon)
    )
    in_sight = may_end_within(position.view, 2)
    rows = [
        HintRow(choice, points[n], points[n] + leads[n], winning[n] if in_sight else None)
        for n, choice in enumerate(judged.choices)
    ]
    choice = rows[best].choice
    is_the_start = position.prompt.kind == Kind.PLAY and len(position.hand) >= position.rules.hand_size - 1
    why, remark = _why(position, judged, best, others)
    advice = [
        f"{Kind(position.prompt.kind).capitalize()} {labels(choice)}: {why.text}.",
        *filter(None, [remark]),
    ]
    worth_telling = _LIKELY_MOON if position.prompt.kind == Kind.PLAY else _POSSIBLE_MOON
    if moons[best] >= worth_telling and why.topic != TOPICS["shoot"] and not is_the_start:
        advice.append(f"You shot the moon in {moons[best]:.0%} of the deals tried.")
    is_said = {"game": why.topic == TOPICS["game"], "noise": bool(remark)}
    objections = _why_not(judged, rows, best)
    advice += [text for kind, text in objections.items() if not is_said.get(kind)]
    stoppers = dangers.moon_stoppers(position)
    if is_warned and moons_against.min() == 1:
        advice.append("Nothing stopped the moon in any of the deals tried.")
    elif is_warned and stoppers and choice[0] not in stoppers:
        advice.append(f"It risks the moon, which came in {moons_against[best]:.0%} of the deals tried.")
    near = [n for n in others if judged.gain(best, n)[0] < _NEARLY * position.rules.moon_points]
    near = [n for n in near if not judged.wins_more_games(best, n)]
    return Hint(
        choice,
        advice,
        dangers.moon_warning(position) if is_warned else "",
        plans.plan(position, choice[0], moons[best]) if is_the_start and not is_warned else "",
        [rows[n]._replace(choice=each) for n in (best, *others) for each in alike(position, rows[n].choice)],
        [each for n in (best, *near) for each in alike(position, rows[n].choice)],
    )


def _best_to_teach(position: Situation, judged: Judgement) -> int:
    """Return the best choice or, if that loses the trick, the highest of its suit that does as well."""
    best = judged.best
    if (
        position.prompt.kind != Kind.PLAY
        or position.trick is None
        or judged.playouts.moon[best].mean() > _POSSIBLE_MOON
    ):
        return best
    card, top = judged.choices[best][0], position.trick.top_card
    as_good = {
        other: number
        for number, (other,) in enumerate(judged.choices)
        if other.suit is card.suit
        and (other.suit is not top.suit or max(card, other) < top)
        and judged.gain(best, number)[0] < _NEARLY * position.rules.moon_points
        and not any(judged.is_clear(each, number) for each in range(len(judged.choices)))
    }
    return as_good[max(as_good)] if as_good else best


def _why(position: Situation, judged: Judgement, best: int, others: list[int]) -> tuple[Reason, str]:
    """Return why the best choice is best, and a sentence that qualifies the reason, which may be empty.

    It is compared with the best of those that are clearly worse, or else with the runner-up.
    """
    view = position.view
    topic = _kind_of_decision(position)
    if len(position.options) == 1:
        return Reason(topic, "it is your only legal card"), ""
    if is_settled(view.rules, view.tricks, view.buried):
        return Reason(topic, "the points have all been taken, so any card will do"), ""
    if not others:
        habit = "shed the highest" if judged.choices[best][0] == max(position.options) else "try the lowest"
        equal = Reason(topic, "no card still out comes between yours, so they are equal")
        return equal, f"It is a good habit to {habit}."
    if (judged.playouts.cost == judged.playouts.cost[best]).all():
        return Reason(topic, "every choice came to the same in the deals tried"), ""
    if clearly_worse := [number for number in others if judged.is_clear(best, number)]:
        return explain(position, judged, best, clearly_worse[0]), ""
    reasons = (explain(position, judged, best, number) for number in others)
    why = next((each for each in reasons if each.text != _NO_REASON), None)
    return (why, "It is a close choice.") if why else (Reason(topic, _NO_REASON), "")


def explain(position: Situation, judged: Judgement, better: int, worse: int) -> Reason:
    """Say why one of the judged choices is better than another: by a rule of good play, or by figures."""
    choice, other = judged.choices[better], judged.choices[worse]
    playouts = judged.playouts
    is_clear = judged.is_clear(better, worse)
    stakes = [judged.at_stake(better, worse)]
    if judged.is_for_the_game(better, worse) and stakes != ["shoot"]:
        # The usual reasons are about points, so they do not explain a choice that loses some.
        stakes = ["game", *stakes[: int(playouts.lead[better].mean() > playouts.lead[worse].mean())]]
    moons_stopped = playouts.moon_against[worse].mean() - playouts.moon_against[better].mean()
    is_threat = dangers.shooter(position) is not None and moons_stopped >= _TELLING_MOONS
    rival = f"the {labels(without(other, choice))}"
    for stake in ["stop", *stakes] if is_threat else stakes:
        if position.prompt.kind == Kind.PLAY:
            reason = next(reasons_to_play(position, choice[0], other[0], stake), None)
        else:
            reason = plans.reason_to_shed(
                position, choice, other if is_clear or stake == "shoot" else choice, stake
            )
        if reason and stake in ("shoot", "stop", "game"):
            figures = _figures(playouts, stake, better, worse, "it" if "moon" in reason.text else "the moon")
            return reason._replace(text=f"{reason.text} ({figures} after {rival})")
        if reason:
            return reason
    if stake := stakes[0]:
        figures = _figures(playouts, stake, better, worse, "the moon")
        return Reason(TOPICS[stake], f"with it {figures} after {rival}")
    gain = playouts.lead[better].mean() - playouts.lead[worse].mean()
    text = f"no simple rule shows it, but it gained {gain:.1f} points on {rival} in the deals tried"
    return Reason(_kind_of_decision(position), text if is_clear and gain >= 0.05 else _NO_REASON)


def _figures(playouts: Playouts, stake: str, better: int, worse: int, moon: str) -> str:
    """Compare two choices by what is at stake. `moon` is what to call a moon."""
    sentence, by_deal = {
        "shoot": (f"you shot {moon} in {{}} of deals", playouts.moon),
        "stop": (f"a rival shot {moon} in {{}} of deals", playouts.moon_against),
        "queen": ("you took the Q♠ in {} of deals", playouts.queen),
        "jack": ("you took the J♦ in {} of deals", playouts.jack),
        "game": ("your chance to win the game is {}", playouts.winning),
    }[stake]
    return f"{sentence.format(f'{by_deal[better].mean():.0%}')}, against {by_deal[worse].mean():.0%}"


def _kind_of_decision(position: Situation) -> str:
    if position.prompt.kind != Kind.PLAY:
        return "the pass"
    if position.trick is None:
        return "leads"
    return "following suit" if position.options[0].suit is position.trick.cards[0].suit else "discards"


def _why_not(judged: Judgement, rows: list[HintRow], advised: int) -> dict[str, str]:
    """Return a sentence for each kind of figure in the table that seems to contradict the advice."""

    def lead(row: HintRow) -> float:
        return round(row.rivals, 1) - round(row.points, 1)

    said: dict[str, str] = {}
    best = rows[advised]
    for number, other in sorted(enumerate(rows), key=lambda each: each[1].points):
        cheaper = other.points < best.points - _TELLING_POINTS
        name = labels(other.choice)
        ours, theirs = (round(100 * (row.winning or 0)) for row in (best, other))
        if not (cheaper or lead(other) > lead(best) + _TELLING_POINTS or theirs > ours):
            continue
        is_clear = judged.is_clear(advised, number)
        gains_points = lead(best) > lead(other) + 0.05
        if ours > theirs and (judged.is_for_the_game(advised, number) or (is_clear and not gains_points)):
            chances = f"you win it {ours}% of the time, against {theirs}% after {name}"
            said.setdefault("game", f"That is for the game, not the hand: {chances}.")
        elif gains_points and ours >= theirs:
            said.setdefault("rivals", f"{name} saves you a little, but helps your rivals even more.")
        elif is_clear:
            said.setdefault("cost", f"{name} won the game a little more often, but costs too many points.")
        else:
            said.setdefault("noise", f"{name} looks better, but only within the margin of error.")
    return said
