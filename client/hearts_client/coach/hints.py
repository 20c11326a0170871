"""Hints: what to do now, why, and what each choice is likely to cost."""

from itertools import groupby
from typing import NamedTuple

from attrs import frozen

from hearts_client.ai.network import load_policy
from hearts_client.ai.search import Judgement, candidates, may_end_within
from hearts_client.coach import dangers, plans
from hearts_client.coach.reasons import TOPICS, Reason, reasons_to_play
from hearts_client.reasoning import rules_of_thumb
from hearts_client.reasoning.situation import Situation, alike
from hearts_client.text.wording import labels
from hearts_protocol.game.cards import QUEEN_OF_SPADES, Cards, of_suit, without
from hearts_protocol.game.scoring import is_settled
from hearts_protocol.game.state import Kind

_PASSES = 5  # This many different passes or burials are compared.
_DEALS = 160
_LIKELY_MOON = 0.25
_POSSIBLE_MOON = 0.1
_THREATENING_MOON = 0.15
_NEARLY = 0.5 / 26  # in moons
_NO_DIFFERENCE = 0.05 / 26  # in moons
_TELLING_POINTS = 0.3  # A figure that looks better by less than this needs no explaining.
_TELLING_MOONS = 0.05  # This much more of a rival's moons makes that the reason.
_NEXT_BEST = 3  # The advised choice is compared with one of this many that come next.
_NOTICEABLE = 0.25 / 26  # in moons
_CLOSE = "It is a close choice."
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
    moons_against = playouts.moon_against.mean(1)
    is_threat = dangers.shooter(position) is not None and moons_against.max() >= _THREATENING_MOON
    is_warned = is_threat or dangers.moon_is_obvious(position)
    best = _best_to_teach(position, judged, is_threat)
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
        *filter(None, [remark, _card_to_save(position, judged, best, why)]),
    ]
    worth_telling = _LIKELY_MOON if position.prompt.kind == Kind.PLAY else _POSSIBLE_MOON
    if moons[best] >= worth_telling and why.topic != TOPICS["shoot"] and not is_the_start:
        advice.append(f"{_we(position).capitalize()} shot the moon in {moons[best]:.0%} of the deals tried.")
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


def _best_to_teach(position: Situation, judged: Judgement, is_threat: bool) -> int:
    """Return, of the choices that do as well as the best, the one that teaches the best habit.

    Where it makes no difference, that is the usual card or, under the threat of a moon, the one that keeps
    the most stoppers. With no threat, a card that loses the trick gives way to the highest of its suit that
    does nearly as well.
    """
    best = judged.best
    if position.prompt.kind != Kind.PLAY or judged.playouts.moon[best].mean() > _POSSIBLE_MOON:
        return best
    numbers = range(len(judged.choices))
    losses = {
        number: judged.gain(best, number)[0] / position.rules.moon_points
        for number in numbers
        if not any(judged.is_clear(each, number) for each in numbers)
    }
    same = {judged.choices[n][0]: n for n, loss in losses.items() if loss < _NO_DIFFERENCE}
    if is_threat:
        is_free = bool(same) and not any(dangers.beats(position, card) for card in same)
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
    between. If none is clearly worse, it is compared with the runner-up.
    """
    topic = _kind_of_decision(position)
    if text := _why_any_will_do(position, judged):
        return Reason(TOPICS["shoot"] if judged.playouts.moon.all() else topic, text), ""
    if not others:
        is_highest = judged.choices[best][0] == max(position.options)
        habit = "shed the highest that is safe" if is_highest else "play the lowest if you hope to be beaten"
        equal = Reason(topic, "no card still out comes between yours, so they are equal")
        return equal, f"Where cards differ, {habit}."
    reasons = {n: why for n in others if (why := _by_rule(position, judged, best, n))}
    if clearly_worse := [n for n in others[:_NEXT_BEST] if judged.is_clear(best, n)]:
        rival = next((n for n in clearly_worse if n in reasons), clearly_worse[0])
        why = reasons.get(rival) or _by_figures(position, judged, best, rival)
        nearer = (n for n in others[: others.index(rival)] if _is_noticeable(position, judged, best, n))
        also = next((n for n in nearer if n in reasons and reasons[n].topic != why.topic), None)
        # A moon turns the usual advice upside down, so a second reason would contradict the first.
        if also is None or TOPICS["shoot"] in (why.topic, reasons[also].topic):
            return why, ""
        name = _instead(position, judged.choices[best], judged.choices[also])
        opening = "Also" if name in reasons[also].text else f"Compared with {name}"
        return why, f"{opening}, {reasons[also].text}."
    rival = next(iter(reasons), others[0])
    why = reasons.get(rival) or _by_figures(position, judged, best, rival)
    if _costs_nothing(position, judged):
        return why, "No choice cost you another point in the deals tried."
    points = judged.playouts.points.mean(1)
    return why, _CLOSE if why.text != _NO_REASON and abs(points[best] - points[others[0]]) < 1 else ""


def _is_noticeable(position: Situation, judged: Judgement, better: int, worse: int) -> bool:
    return judged.gain(better, worse)[0] >= _NOTICEABLE * position.rules.moon_points


def _why_any_will_do(position: Situation, judged: Judgement) -> str:
    """If the choice cannot matter, say why. Otherwise return ""."""
    view, playouts = position.view, judged.playouts
    if len(position.options) == 1:
        return "it is your only legal card"
    if is_settled(view.rules, view.tricks, view.buried):
        return "the points have all been taken, so any card will do"
    if _kind_of_decision(position) == "leads" and not any(map(position.unseen_above, position.hand)):
        result = "and shoot the moon" if playouts.moon.all() else "whichever you lead"
        return f"nothing still out beats your cards, so you take every trick {result}"
    if playouts.moon.all():
        return f"{_we(position)} shot the moon in every deal tried, whichever you chose"
    if playouts.moon_against.all():
        return "a rival shot the moon in every deal tried, whichever you chose"
    is_all_one = (playouts.cost == playouts.cost[0]).all()
    may_win = any(dangers.beats(position, card) for card in position.options)
    gives_no_points = position.rules.card_points.keys().isdisjoint(position.options)
    if (is_all_one or gives_no_points) and not may_win and not any(map(position.unseen_below, position.hand)):
        return "nobody can lead a card that you would beat, so you will win no more tricks"
    return ""


def _costs_nothing(position: Situation, judged: Judgement) -> bool:
    """Return whether every choice came out the same in every deal, with no more points for the player."""
    playouts = judged.playouts
    taken = sum(position.view.points[seat] for seat in position.rules.side_of(position.seat))
    is_all_one = (playouts.cost == playouts.cost[0]).all()
    return bool(is_all_one and (playouts.points == taken).all() and not playouts.moon_against.any())


def _card_to_save(position: Situation, judged: Judgement, best: int, why: Reason) -> str:
    """Return a sentence against a low card that looks as safe as the advised one, and is clearly worse."""
    card = judged.choices[best][0]
    is_about_safety = why.topic in ("ducking", "exits", TOPICS["queen"])
    if not is_about_safety or _kind_of_decision(position) not in ("leads", "following suit"):
        return ""
    below = position.unseen_below
    for number in (-judged.playouts.cost.mean(1)).argsort().tolist():
        (low,) = judged.choices[number]
        kept = without(of_suit(position.hand, low.suit), [card])
        guarded = QUEEN_OF_SPADES if QUEEN_OF_SPADES in kept else max(kept, default=low)
        is_a_guard = low in kept[:1] and below(low) < below(guarded)
        looks_safe = below(low) <= below(card) and low.label not in why.text
        is_worse = judged.is_clear(best, number) and _is_noticeable(position, judged, best, number)
        if is_a_guard and looks_safe and is_worse:
            return f"Save the {low.label} to guard your {guarded.label}."
    return ""


def _of_the_threat(position: Situation, judged: Judgement, best: int, why: Reason) -> str:
    """Return a sentence on how the advice stands with a rival's moon, if its reason leaves that unsaid."""
    moons = judged.playouts.moon_against.mean(1)
    stoppers = dangers.moon_stoppers(position)
    if moons.min() == 1:
        return ""
    is_riskier = moons[best] >= max(moons.min() + _TELLING_MOONS, _THREATENING_MOON)
    if is_riskier or (stoppers and judged.choices[best][0] not in stoppers):
        advised = labels(judged.choices[best])
        return f"{advised} risks the moon, which came in {moons[best]:.0%} of the deals tried."
    is_said = why.topic == TOPICS["stop"] or stoppers or len(moons) == 1
    if not is_said and moons[best] < moons.min() + _TELLING_MOONS:
        return "No other card does much more against the moon."
    return ""


def explain(position: Situation, judged: Judgement, better: int, worse: int) -> Reason:
    """Say why one of the judged choices is better than another: by a rule of good play, or by figures."""
    return _by_rule(position, judged, better, worse) or _by_figures(position, judged, better, worse)


def _stakes(position: Situation, judged: Judgement, better: int, worse: int) -> list[str]:
    """Return what may explain a choice's gain, the likeliest first. "" stands for the ordinary points."""
    playouts = judged.playouts
    moons, moons_against, leads = (
        each.mean(1) for each in (playouts.moon, playouts.moon_against, playouts.lead)
    )
    stake = judged.at_stake(better, worse)
    is_a_long_shot = stake == "shoot" and moons[better] < _POSSIBLE_MOON
    if is_a_long_shot and (position.prompt.kind != Kind.PLAY or judged.gains_without_moons(better, worse)):
        stake = ""
    stakes = [stake]
    if stake != "shoot" and judged.is_for_the_game(better, worse):
        # The usual reasons are about points, so they do not explain a choice that loses some.
        stakes = ["game", stake] if leads[better] > leads[worse] else ["game"]
    elif stake in ("shoot", "stop") and judged.gains_without_moons(better, worse):
        stakes.append("")
    stopped = moons_against[worse] - moons_against[better]
    is_for_habit = moons_against[better] >= _THREATENING_MOON and not judged.is_clear(better, worse)
    if dangers.shooter(position) is not None and stopped >= (0 if is_for_habit else _TELLING_MOONS):
        stakes.insert(0, "stop")
    if moons[better] >= moons[worse] + _TELLING_MOONS:
        stakes.append("shoot")
    return stakes


def _by_rule(position: Situation, judged: Judgement, better: int, worse: int) -> Reason | None:
    choice, other = judged.choices[better], judged.choices[worse]
    for stake in _stakes(position, judged, better, worse):
        if position.prompt.kind == Kind.PLAY:
            reason = next(reasons_to_play(position, choice[0], other[0], stake), None)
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


def _by_figures(position: Situation, judged: Judgement, better: int, worse: int) -> Reason:
    stake = _stakes(position, judged, better, worse)[0]
    if stake and (figures := _figures(position, judged, stake, better, worse, "the moon")):
        return Reason(TOPICS[stake], f"with it {figures}")
    rival = _instead(position, judged.choices[better], judged.choices[worse])
    gain = judged.playouts.lead[better].mean() - judged.playouts.lead[worse].mean()
    text = f"no simple rule shows it, but it gained {gain:.1f} points on {rival} in the deals tried"
    is_real = judged.is_clear(better, worse) and gain >= 0.05
    return Reason(_kind_of_decision(position), text if is_real else _NO_REASON)


def _instead(position: Situation, choice: Cards, other: Cards) -> str:
    """Name the other choice by the cards in which it differs."""
    doing = "" if position.prompt.kind == Kind.PLAY else f"{position.prompt.kind}ing "
    return f"{doing}the {labels(without(other, choice))}"


def _figures(position: Situation, judged: Judgement, stake: str, better: int, worse: int, moon: str) -> str:
    """Compare two choices by what is at stake, or return "" if they are level. `moon` is what to call one."""
    playouts = judged.playouts
    sentence, by_deal = {
        "shoot": (f"{_we(position)} shot {moon} in {{}} of deals", playouts.moon),
        "stop": (f"a rival shot {moon} in {{}} of deals", playouts.moon_against),
        "queen": ("you took the Q♠ in {} of deals", playouts.queen),
        "jack": ("you took the J♦ in {} of deals", playouts.jack),
        "game": ("your chance to win the game is {}", playouts.winning),
    }[stake]
    ours, theirs = (f"{by_deal[number].mean():.0%}" for number in (better, worse))
    rival = _instead(position, judged.choices[better], judged.choices[worse])
    return f"{sentence.format(ours)}, against {theirs} after {rival}" if ours != theirs else ""


def _we(position: Situation) -> str:
    return "your side" if position.rules.teams else "you"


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
            said.setdefault("game", f"That is for the game: {chances}.")
        elif gains_points and ours >= theirs:
            said.setdefault("rivals", f"{name} costs you fewer points, but helps your rivals even more.")
        elif is_clear:
            said.setdefault("cost", f"{name} won the game a little more often, but costs too many points.")
        else:
            how = (
                "cost you less" if cheaper else "won more games" if theirs > ours else "hurt your rivals more"
            )
            said.setdefault("noise", f"{name} {how}, but only within the margin of error.")
    return said
