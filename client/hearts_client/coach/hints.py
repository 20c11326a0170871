"""Hints: what to do now, why, and what each choice is likely to cost."""

from itertools import groupby
from typing import NamedTuple

from attrs import frozen

from hearts_client.ai.network import load_policy
from hearts_client.ai.search import Judgement, candidates, may_end_within
from hearts_client.coach import dangers, plans
from hearts_client.coach.explanations import (
    LIKELY_MOON,
    NO_REASON,
    POSSIBLE_MOON,
    TELLING_MOONS,
    THREATENING_MOON,
    by_rule,
    explain,
    is_a_threat,
    is_warned_of,
    kind_of_decision,
    name_other,
    our_side,
)
from hearts_client.coach.facts import beats
from hearts_client.coach.reasons import TOPICS, Reason
from hearts_client.reasoning import rules_of_thumb
from hearts_client.reasoning.situation import Situation, alike
from hearts_client.text.wording import labels
from hearts_protocol.game.cards import QUEEN_OF_SPADES, Card, Cards, of_suit, without
from hearts_protocol.game.scoring import is_settled
from hearts_protocol.game.state import Kind

_PASSES = 5  # This many different passes or burials are compared.
_DEALS = 160
_NEARLY = 0.5 / 26  # in moons
_NO_DIFFERENCE = 0.05 / 26  # in moons
_TELLING_POINTS = 0.3  # A figure that looks better by less than this needs no explaining.
_NEXT_BEST = 3  # The advised choice is compared with one of this many that come next.
_NOTICEABLE = 0.25 / 26  # in moons
_CLOSE = "It is a close choice."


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

    @property
    def short_table(self) -> list[HintRow]:
        """The table, with one row for neighbouring cards that have just the same figures."""
        if len(self.choice) > 1:
            return self.table
        runs = (list(run) for _, run in groupby(self.table, lambda row: row[1:]))
        return [run[0]._replace(choice=tuple(row.choice[0] for row in run)) for run in runs]


def hint(position: Situation) -> Hint:
    """Return the advice for a position. The same position always gets the same advice."""
    policy = load_policy()
    most = len(position.options) if position.count == 1 else _PASSES
    liked = candidates(position, policy, most)
    if position.prompt.kind == Kind.PLAY:
        liked = {(rules_of_thumb.habitual(position, card),): chance for (card,), chance in liked.items()}
    return hint_from(position, Judgement(position, policy, liked).weigh(_DEALS))


def hint_from(position: Situation, judged: Judgement) -> Hint:
    playouts = judged.playouts
    is_warned = is_warned_of(position, judged)
    best = _best_to_teach(position, judged)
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
    objections = _why_not(judged, rows, best)
    if why.topic == TOPICS["game"]:
        objections.pop("game", None)
    if remark == _CLOSE:  # An objection that comes of noise says the same, and more.
        remark = objections.pop("noise", remark)
    advice = [
        f"{Kind(position.prompt.kind).capitalize()} {labels(choice)}: {why.text}.",
        *filter(None, [remark or _card_to_save(position, judged, best, why)]),
    ]
    worth_telling = LIKELY_MOON if position.prompt.kind == Kind.PLAY else POSSIBLE_MOON
    if moons[best] >= worth_telling and why.topic != TOPICS["shoot"] and not is_the_start:
        who = our_side(position).capitalize()
        advice.append(f"{who} shot the moon in {moons[best]:.0%} of the deals tried.")
    advice += objections.values()
    if is_warned:
        advice += filter(None, [_of_the_threat(position, judged, best, why)])
    near = [n for n in others if judged.gain(best, n)[0] < _NEARLY * position.rules.moon_points]
    near = [n for n in near if not judged.wins_more_games(best, n)]
    return Hint(
        choice,
        advice,
        dangers.moon_warning(position, choice[0]) if is_warned else "",
        plans.plan(position, choice[0], moons[best]) if is_the_start and not is_warned else "",
        [rows[n]._replace(choice=each) for n in (best, *others) for each in alike(position, rows[n].choice)],
        [each for n in (best, *near) for each in alike(position, rows[n].choice)],
    )


def _best_to_teach(position: Situation, judged: Judgement) -> int:
    """Return, of the choices that do as well as the best, the one that teaches the best habit.

    Where it makes no difference, that is the usual card or, under the threat of a moon, the one that stops
    it most often or keeps the most stoppers. With no threat, a card that loses the trick gives way to the
    highest of its suit that does nearly as well.
    """
    best = judged.best
    if position.prompt.kind != Kind.PLAY or judged.playouts.moon[best].mean() > POSSIBLE_MOON:
        return best
    numbers = range(len(judged.choices))
    losses = {
        number: judged.gain(best, number)[0] / position.rules.moon_points
        for number in numbers
        if not any(judged.is_clear(each, number) for each in numbers)
    }
    same = {judged.choices[n][0]: n for n, loss in losses.items() if loss < _NO_DIFFERENCE}
    if is_a_threat(position, judged):
        moons = judged.playouts.moon_against.mean(1)
        safest = min((n for n, loss in losses.items() if loss < _NEARLY), key=moons.__getitem__, default=best)
        if moons[safest] <= moons[best] - TELLING_MOONS:
            return safest
        is_free = bool(same) and not any(beats(position, card) for card in same)
        return (
            same[min(same, key=lambda card: (card in position.rules.penalties, card.rank))]
            if is_free
            else best
        )
    best = next(
        (same[card] for (card,) in alike(position, (rules_of_thumb.play(position),)) if card in same), best
    )
    if position.trick is None:
        return best
    card, top = judged.choices[best][0], position.trick.top_card
    as_good = {
        other: number
        for number, (other,) in enumerate(judged.choices)
        if other.suit is card.suit
        and (other.suit is not top.suit or max(card, other) < top)
        and losses.get(number, _NEARLY) < _NEARLY
    }
    return as_good[max(as_good)] if as_good else best


def _why(position: Situation, judged: Judgement, best: int, others: list[int]) -> tuple[Reason, str]:
    """Return why the best choice is best, and a sentence that qualifies the reason, which may be empty.

    It is compared with the first of the next best that is clearly worse, and also with one that comes
    between. If none is clearly worse, it is compared with the usual card, or the runner-up.
    """
    topic = kind_of_decision(position)
    is_warned = is_warned_of(position, judged)  # The usual habits do not hold against a moon.
    if text := _why_any_will_do(position, judged):
        return Reason(TOPICS["shoot"] if judged.playouts.moon.all() else topic, text), ""
    if not others:
        is_highest = judged.choices[best][0] == max(position.options)
        habit = "shed the highest that is safe" if is_highest else "play the lowest if you hope to be beaten"
        equal = Reason(topic, "no card still out comes between yours, so they are equal")
        takes_points = position.trick_points and beats(position, judged.choices[best][0])
        return equal, "" if takes_points or is_warned else f"Where cards differ, {habit}."
    costs = judged.playouts.cost
    # The usual reasons speak of dangers, and counting the cards may show that there are none.
    if position.prompt.kind == Kind.PLAY and (costs == costs[0]).all():
        same = Reason(topic, "every choice came to the same score in the deals tried")
        return same, "" if is_warned else _habit(position, judged.choices[best][0])
    reasons = {n: why for n in others if (why := by_rule(position, judged, best, n, strictly=True))}
    if reasons.keys().isdisjoint(others[:_NEXT_BEST]):
        reasons = {n: why for n in others if (why := reasons.get(n) or by_rule(position, judged, best, n))}
    if clearly_worse := [n for n in others[:_NEXT_BEST] if judged.is_clear(best, n)]:
        rival = next((n for n in clearly_worse if n in reasons), clearly_worse[0])
        why = reasons.get(rival) or explain(position, judged, best, rival)
        nearer = (n for n in others[: others.index(rival)] if _is_noticeable(position, judged, best, n))
        also = next((n for n in nearer if n in reasons and reasons[n].topic != why.topic), None)
        # A moon turns the usual advice upside down, so a second reason would contradict the first.
        if also is None or TOPICS["shoot"] in (why.topic, reasons[also].topic):
            return why, ""
        name = name_other(position, judged.choices[best], judged.choices[also])
        opening = "Also" if name in reasons[also].text else f"Compared with {name}"
        return why, f"{opening}, {reasons[also].text}."
    usual = alike(position, (rules_of_thumb.play(position),)) if position.prompt.kind == Kind.PLAY else []
    rival = min(reasons, key=lambda n: judged.choices[n] not in usual, default=others[0])
    why = reasons.get(rival) or explain(position, judged, best, rival)
    points = judged.playouts.points.mean(1)
    return why, _CLOSE if why.text != NO_REASON and abs(points[best] - points[others[0]]) < 1 else ""


def _is_noticeable(position: Situation, judged: Judgement, better: int, worse: int) -> bool:
    return judged.gain(better, worse)[0] >= _NOTICEABLE * position.rules.moon_points


def _why_any_will_do(position: Situation, judged: Judgement) -> str:
    """If the choice cannot matter, say why. Otherwise return ""."""
    view, playouts = position.view, judged.playouts
    if len(position.options) == 1:
        return "it is your only legal card"
    if is_settled(view.rules, view.tricks, view.buried):
        return "the points have all been taken, so any card will do"
    if kind_of_decision(position) == "leads" and not any(map(position.unseen_above, position.hand)):
        result = "and shoot the moon" if playouts.moon.all() else "whichever you lead"
        return f"nothing still out beats your cards, so you take every trick {result}"
    if playouts.moon.all():
        return f"{our_side(position)} shot the moon in every deal tried, whichever you chose"
    if playouts.moon_against.all():
        return "a rival shot the moon in every deal tried, whichever you chose"
    is_all_one = (playouts.cost == playouts.cost[0]).all()
    may_win = any(beats(position, card) for card in position.options)
    gives_no_points = position.rules.card_points.keys().isdisjoint(position.options)
    if (is_all_one or gives_no_points) and not may_win and not any(map(position.unseen_below, position.hand)):
        return "nobody can lead a card that you would beat, so you will win no more tricks"
    return ""


def _habit(position: Situation, card: Card) -> str:
    """Return a sentence on the good habit that playing this card follows, or "" if it follows none."""
    if not beats(position, card):
        losers = [each for each in position.options if not beats(position, each)]
        if card.rank == max(each.rank for each in losers):
            return "As a habit, get rid of high cards on tricks that you lose."
        if card in position.rules.penalties:
            return "As a habit, give points away when you can."
        if of_suit(position.hand, card.suit) == (card,):
            return "As a habit, empty a suit, so that you can discard when it is led."
    if position.trick is None and card == min(of_suit(position.hand, card.suit)):
        return "As a habit, lead low when you want to lose the lead."
    return ""


def _card_to_save(position: Situation, judged: Judgement, best: int, why: Reason) -> str:
    """Return a sentence against a low card that looks as safe as the advised one, and is clearly worse."""
    card = judged.choices[best][0]
    is_about_safety = why.topic in ("ducking", "exits", TOPICS["queen"])
    if not is_about_safety or kind_of_decision(position) not in ("leads", "following suit"):
        return ""
    below = position.unseen_below
    for number in (-judged.playouts.cost.mean(1)).argsort().tolist():
        (low,) = judged.choices[number]
        kept = without(of_suit(position.hand, low.suit), [card])
        guarded = QUEEN_OF_SPADES if QUEEN_OF_SPADES in kept else max(kept, default=low)
        is_a_guard = low in kept[:1] and below(low) < below(guarded)
        looks_safe = below(low) <= below(card) and not any(each.label in why.text for each in kept)
        is_worse = judged.is_clear(best, number) and _is_noticeable(position, judged, best, number)
        if is_a_guard and looks_safe and is_worse:
            return f"Save the {low.label} to guard your {guarded.label}."
    return ""


def _of_the_threat(position: Situation, judged: Judgement, best: int, why: Reason) -> str:
    """Return a sentence on how the advice stands with a rival's moon, if its reason leaves that unsaid."""
    moons = judged.playouts.moon_against.mean(1)
    stoppers = dangers.moon_stoppers(position)
    if moons.min() == 1:
        return "The time to stop a moon is early, while you can still win a trick with a point in it."
    is_riskier = moons[best] >= max(moons.min() + TELLING_MOONS, THREATENING_MOON)
    if is_riskier or (stoppers and judged.choices[best][0] not in stoppers):
        advised = labels(judged.choices[best])
        return f"{advised} risks the moon, which came in {moons[best]:.0%} of the deals tried."
    is_said = why.topic == TOPICS["stop"] or stoppers or len(moons) == 1
    if not is_said and moons[best] < moons.min() + TELLING_MOONS:
        return "No other card does much more against the moon."
    return ""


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
            said.setdefault("game", f"That is for the game: {chances}.")
        elif gains_points and ours >= theirs:
            said.setdefault("rivals", f"{name} costs you fewer points, but helps your rivals even more.")
        elif is_clear:
            said.setdefault("cost", f"{name} won the game a little more often, but costs too many points.")
        else:
            how = (
                "cost you less" if cheaper else "won more games" if theirs > ours else "gained on your rivals"
            )
            said.setdefault("noise", f"{name} {how}, but only within the margin of error.")
    return said
