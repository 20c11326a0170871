"""Hints: what to do now, why, and what each choice is likely to cost.

Each reason is a fact of the position, or of the deals that were tried. With a kitty, an unseen card may be
buried, so no reason claims that anyone holds one.
"""

from typing import NamedTuple

from attrs import frozen

from hearts_client.ai.network import load_policy
from hearts_client.ai.search import Judgement, Playouts, alike, candidates, may_end_within
from hearts_client.coach import dangers
from hearts_client.reasoning.situation import Situation
from hearts_client.text.wording import labels
from hearts_protocol.game.cards import QUEEN, QUEEN_OF_SPADES, Card, Cards, Suit, of_suit, without
from hearts_protocol.game.state import Kind
from hearts_protocol.text import counted, listed

_PASSES = 5  # This many different passes or burials are compared.
_DEALS = 160
_LIKELY_MOON = 0.25
_THREATENING_MOON = 0.15
_NEARLY = 0.5 / 26  # in moons
_TELLING_PER_CENT = 3  # of games won
_AS_GOOD = "no other choice is clearly better"


class HintRow(NamedTuple):
    choice: Cards
    points: float  # what the player can expect to take in this hand
    rivals: float  # what each rival can expect to take
    winning: float | None  # the player's chance of the game, once its end is in sight


@frozen
class Hint:
    choice: Cards
    advice: str
    warning: str
    table: list[HintRow]  # with the advised choice first
    as_good: list[Cards]  # the advised choice, and then those that the search cannot tell from it


def hint(position: Situation) -> Hint:
    """Return the advice for a position. The same position always gets the same advice."""
    policy = load_policy()
    most = len(position.options) if position.count == 1 else _PASSES
    judged = Judgement(position, policy, candidates(position, policy, most, any_card=True)).weigh(_DEALS)
    best, playouts = judged.best, judged.playouts
    others = [number for number in playouts.cost.mean(1).argsort().tolist() if number != best]
    points, leads, winning = (
        each.mean(1).tolist() for each in (playouts.points, playouts.lead, playouts.winning)
    )
    in_sight = may_end_within(position.view, 2)
    rows = [
        HintRow(choice, points[n], points[n] + leads[n], winning[n] if in_sight else None)
        for n, choice in enumerate(judged.choices)
    ]
    why = reason(position, choice := judged.choices[best])
    if others and judged.is_clear(best, others[0]):
        theme, event = turning_point(playouts, best, others[0])
        why = event if theme == "shoot" else why or event or BY_THE_NUMBERS
    advice = [f"{Kind(position.prompt.kind).capitalize()} {labels(choice)}: {why or _AS_GOOD}."]
    if (moon := playouts.moon[best].mean()) >= _LIKELY_MOON and "moon" not in why:
        advice.append(f"You shot the moon in {moon:.0%} of the deals tried.")
    advice += _why_not(rows[best], [rows[n] for n in others])
    threat = (
        dangers.shooter(position) is not None and playouts.moon_against.mean(1).max() >= _THREATENING_MOON
    )
    warned = threat or dangers.moon_is_obvious(position)
    if warned and dangers.moon_stoppers(position) and choice[0] not in dangers.moon_stoppers(position):
        risk = playouts.moon_against[best].mean()
        advice.append(f"It risks the moon, which came in {risk:.0%} of the deals tried.")
    near = [n for n in others if judged.gain(best, n)[0] < _NEARLY * position.rules.moon_points]
    return Hint(
        choice,
        " ".join(advice),
        dangers.moon_warning(position) if warned else "",
        [rows[n]._replace(choice=each) for n in (best, *others) for each in alike(position, rows[n].choice)],
        [each for n in (best, *near) for each in alike(position, rows[n].choice)],
    )


def _why_not(best: HintRow, others: list[HintRow]) -> list[str]:
    """Return a sentence for each kind of figure in the table that seems to contradict the advice."""

    def lead(row: HintRow) -> float:
        return round(row.rivals, 1) - round(row.points, 1)

    said: dict[str, str] = {}
    for other in sorted(others, key=lambda row: row.points):
        cheaper = round(other.points, 1) < round(best.points, 1)
        name = labels(other.choice)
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


BY_THE_NUMBERS = "it came out best when the hand was played through"
_TELLING = 0.25  # the share of the deals in which two choices must differ, for that to be why one is better


def reason(position: Situation, choice: Cards) -> str:
    """Return a clause that says what is good about the choice, or "" if there is nothing to say."""
    if position.prompt.kind != Kind.PLAY:
        return _for_shedding(position, choice)
    (card,) = choice
    if len(position.options) == 1:
        return "it is your only legal card"
    if dangers.moon_is_obvious(position) and dangers.stops_the_moon(position, card):
        return "it stops the moon"
    if position.trick is None:
        return _for_a_lead(position, card)
    top = position.trick.top_card
    return _for_following(position, card, top) if card.suit is top.suit else _for_a_discard(position, card)


def turning_point(playouts: Playouts, better: int, worse: int, telling: float = _TELLING) -> tuple[str, str]:
    """Return the theme of the greatest event that sets two choices apart, and a clause about it.

    Both are "" if no event differs between the choices in as much as the `telling` share of the deals.
    """
    events = [
        ("shoot", "you shot the moon", playouts.moon, 1),
        ("stop", "a rival shot the moon", playouts.moon_against, -1),
        ("queen", "you took the Q♠", playouts.queen, -1),
        ("jack", "you took the J♦", playouts.jack, 1),
    ]
    for theme, what, happened, welcome in events:
        shares = happened[better].mean(), happened[worse].mean()
        if (shares[0] - shares[1]) * welcome >= telling:
            return theme, f"with it {what} in {shares[0]:.0%} of the deals tried, against {shares[1]:.0%}"
    return "", ""


def _for_shedding(position: Situation, cards: Cards) -> str:
    kept = without(position.hand, cards)
    facts = []
    suits = list(dict.fromkeys(card.suit for card in cards))
    if QUEEN_OF_SPADES in cards and position.prompt.kind == Kind.PASS:
        guards = sum(spade.rank < QUEEN for spade in of_suit(position.hand, Suit.SPADES))
        facts.append(f"gives away the Q♠ (you have {counted(guards, 'low spade')} to guard her)")
    if voids := [suit.plural for suit in suits if not of_suit(kept, suit)]:
        facts.append(f"leaves you void in {listed(voids)}")
    tops = [max(of_suit(position.hand, suit)) for suit in suits if of_suit(kept, suit)]
    if shed := [top.suit.plural[:-1] for top in tops if top in cards and top != QUEEN_OF_SPADES]:
        facts.append(f"sheds your top {listed(shed)}")
    return f"it {listed(facts)}" if facts else ""


def _for_a_lead(position: Situation, card: Card) -> str:
    above = position.unseen_above(card)
    below = position.unseen_below(card)
    suit = card.suit.plural
    if dangers.is_sure_to_win(position, card):
        # Keeping the lead is a merit only to a seat that may shoot the moon.
        moon = position.scorers == [position.seat] and position.rules.moon != "off"
        return "it is sure to keep the lead, whatever is thrown on it" if moon else ""
    if card.suit is Suit.SPADES and card.rank < QUEEN and QUEEN_OF_SPADES in position.unseen:
        return "it is below the Q♠, which has not been played"
    if not below:
        return f"all the {suit} still out are higher"
    if len(of_suit(position.hand, card.suit)) == 1:
        return f"it leaves you void in {suit}"
    if above > below:
        return f"it is lower than {above} of the {above + below} {suit} still out"
    return ""


def _for_following(position: Situation, card: Card, top: Card) -> str:
    assert position.trick
    rules = position.rules
    cards = (*position.trick.cards, card)
    last = not position.yet_to_play
    if card < top:
        highest = card == max(each for each in position.options if each < top)
        if card is QUEEN_OF_SPADES:
            return f"the Q♠ goes under the {top.label}"
        return "it is your highest card that still ducks" if highest else f"it ducks under the {top.label}"
    points = [rules.card_points.get(each, 0) for each in cards]
    if sum(points) < 0:
        return "it is sure to take the J♦" if dangers.is_sure_to_win(position, card) else "it may take the J♦"
    if not any(points) and last:
        kitty = rules.kitty_size and len(position.view.tricks) == 1
        free = "you play last and there are no points in the trick"
        return f"{free}, which wins the kitty" if kitty else free
    if all(each > top for each in position.options):
        worth = {rules.card_points.get(each, 0) for each in position.options}
        spent = (
            card == max(position.options)
            and len(worth) == 1
            and dangers.is_sure_to_win(position, min(position.options))
        )
        return (
            "the trick is yours anyway, so your highest may as well go"
            if spent
            else "you have nothing that ducks"
        )
    return "" if any(points) else "there are no points in the trick yet"


def _for_a_discard(position: Situation, card: Card) -> str:
    rules = position.rules
    suit = of_suit(position.hand, card.suit)
    if cost := rules.penalties.get(card):
        if any(map(position.is_ours, [position.winning, *position.yet_to_play])):
            return f"it gets the {card.label} out of your hand, though your partner may take it"
        return f"you cannot follow suit, so its {counted(cost, 'point')} will go to a rival"
    if card in rules.card_points:
        return ""
    if len(suit) == 1:
        return f"it leaves you void in {card.suit.plural}"
    return f"it sheds your top {card.suit.plural[:-1]}" if card == max(suit) else ""
