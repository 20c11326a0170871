"""Advice on the hand as a whole: why to pass or bury these cards, and a plan for playing the rest."""

from collections.abc import Iterator

from hearts_client.coach.facts import is_high_spade, is_low_spade, partner_has_the_queen
from hearts_client.coach.reasons import TOPICS, Reason
from hearts_client.reasoning.situation import Situation
from hearts_client.text.wording import labels
from hearts_protocol.game.cards import JACK, KING, QUEEN_OF_SPADES, Card, Cards, Suit, of_suit, without
from hearts_protocol.text import counted, listed

_GUARDS = 3  # With this many low spades, a high one is seldom forced out.
_LOW = 5  # Cards up to this rank are low.
_HIGH = 10  # Cards from this rank up are high.
_LONG = 5  # A suit of this many cards is long.
_MOON_TO_TRY = 0.35
_MOON_TO_WATCH_FOR = 0.05
_PLAIN_SUITS = Suit.CLUBS, Suit.DIAMONDS


def reason_to_shed(position: Situation, cards: Cards, other: Cards, stake: str) -> Reason | None:
    """Say what passing or burying `cards` does, and what it keeps that choosing `other` would not."""
    kept = without(position.hand, cards)
    spared = without(other, cards)
    if stake == "shoot":
        losers = [card for card in cards if card.rank < _HIGH]
        winners = [card for card in spared if card.rank >= _HIGH]
        longest = max((of_suit(kept, suit) for suit in Suit), key=len)
        facts = [f"sheds the weak {labels(losers)}"] if losers else []
        if winners:
            facts.append(f"keeps the {labels(winners)} to win with")
        elif len(longest) >= _LONG:
            facts.append(f"keeps your {len(longest)} {longest[0].suit.plural} to run")
        return Reason(TOPICS[stake], f"it {listed(facts)}, for a try at the moon") if facts else None
    facts = [*_what_goes(position, cards, kept)][:2] + [*_what_stays(position, spared, kept)][:1]
    if not facts or stake == "game":
        return None
    return Reason("the pass", "it " + ", and ".join(filter(None, [", ".join(facts[:-1]), facts[-1]])))


def _what_goes(position: Situation, cards: Cards, kept: Cards) -> Iterator[str]:
    guards = sum(map(is_low_spade, position.hand))
    if (
        high_spades := [card for card in of_suit(cards, Suit.SPADES) if not is_low_spade(card)]
    ) and guards <= _GUARDS:
        guarded = f"only {counted(guards, 'low guard')}" if guards else "no low guard"
        yield f"gets rid of the {labels(high_spades)} ({guarded})"
    suits = [suit for suit in (*_PLAIN_SUITS, Suit.HEARTS) if of_suit(cards, suit)]
    left = {suit.plural: len(of_suit(kept, suit)) for suit in suits}
    tops = [max(of_suit(position.hand, suit)) for suit in suits if left[suit.plural]]
    high = [top.suit.plural for top in tops if top in cards and top.rank >= _HIGH]
    if voids := [suit for suit, count in left.items() if not count]:
        yield f"makes you void in {listed(voids)}"
    if high:
        they = "they win" if high[1:] else "it wins"
        yield f"sheds your top {listed(suit[:-1] for suit in high)} before {they} points"
    if shorter := [suit for suit, count in left.items() if count and suit not in high]:
        aim = " towards a void" if all(left[suit] <= 2 for suit in shorter) else ""
        yield f"shortens your {listed(shorter)}{aim}"


def _what_stays(position: Situation, spared: Cards, kept: Cards) -> Iterator[str]:
    guards = sum(map(is_low_spade, kept))
    for card in spared:
        lowest = min(of_suit(kept, card.suit))
        if card.suit is Suit.SPADES:
            if is_low_spade(card):
                yield f"keeps the {card.label}, as low spades guard against the queen"
            elif guards >= _GUARDS:
                yield f"keeps the {card.label}, which has {guards} low guards"
        elif card.suit is Suit.HEARTS and card.rank >= KING and position.rules.moon != "off":
            yield f"keeps the {card.label} as a stopper against a moon"
        elif card.rank <= _LOW:
            yield f"keeps the {card.label} to get out with"
        elif card.rank >= _HIGH and lowest.rank <= _LOW:
            yield f"keeps the {card.label}, which your {lowest.label} guards"


def plan(position: Situation, card: Card, moon: float) -> str:
    """Return, in two sentences, a plan for the cards that are left once this one has been played.

    `moon` is the share of the deals tried in which the player shot the moon.
    """
    hand = without(position.hand, [card])
    chance = f"{moon:.0%} of the deals tried"
    if moon >= _MOON_TO_TRY:
        return f"Go for the moon, which came in {chance}. {_for_a_moon(position, hand)}"
    high_hearts = [each for each in of_suit(hand, Suit.HEARTS) if each.rank >= JACK]
    could_shoot = position.rules.moon != "off" and not set(position.scorers) - {position.seat}
    if moon >= _MOON_TO_WATCH_FOR:
        second = f"You could also try the moon: it came in {chance}."
    elif could_shoot and len(high_hearts) >= 3:
        second = f"With these hearts, you shot the moon in {chance}."
    else:
        second = _for_the_rest(position, hand, card)
    return f"{_for_spades(position, hand, card)} {second}"


def _for_a_moon(position: Situation, hand: Cards) -> str:
    def is_a_loser(card: Card) -> bool:
        """Return whether more cards beat this one than our own higher ones can draw out."""
        higher = sum(each > card for each in of_suit(hand, card.suit))
        return position.unseen_above(card) > max(2 * higher, position.unseen_below(card))

    if losers := [card for card in hand if card.suit is not Suit.HEARTS and is_a_loser(card)]:
        return f"Lose low cards such as the {min(losers).label} before points are played."
    return "Keep the lead, and let no point go to anyone else."


def _suit_to_void(hand: Cards) -> Suit:
    """Return the suit to run out of. A void in hearts is worth less, since they are led late."""
    return min(
        (*_PLAIN_SUITS, Suit.HEARTS), key=lambda suit: len(of_suit(hand, suit)) + 1.5 * (suit is Suit.HEARTS)
    )


def _for_spades(position: Situation, hand: Cards, played: Card) -> str:
    high = [card for card in hand if is_high_spade(position, card)]
    guards = sum(map(is_low_spade, hand))
    has = "will have" if is_low_spade(played) else "has"
    if QUEEN_OF_SPADES not in (*hand, *position.unseen):
        return "After this trick the Q♠ is no danger."
    if guards and partner_has_the_queen(position):
        return "Your partner has the Q♠, so do not flush her out."
    if not high and guards:
        return "No spade that you keep can catch the Q♠, so lead spades to flush her out."
    if not high:
        return "You will have no spades, so throw high cards when they are led."
    if guards > _GUARDS and QUEEN_OF_SPADES not in hand:
        return f"Your {min(high).label} {has} {guards} low guards, so lead those to flush out the Q♠."
    short = _suit_to_void(hand)
    way = (
        f"run out of {short.plural} to throw it"
        if of_suit(hand, short)
        else f"throw it on the next {short.plural[:-1]} lead"
    )
    is_leading_one = position.trick is None and played.suit is Suit.SPADES
    advice = way if guards < _GUARDS or is_leading_one else f"lead no spades, and {way}"
    guarded = counted(guards, "low guard") if guards else "no low guard"
    return f"Your {min(high).label} {has} {guarded}: {advice}."


def _for_the_rest(position: Situation, hand: Cards, played: Card) -> str:
    suits = _PLAIN_SUITS[: 1 if position.rules.jack_of_diamonds else 2]  # High diamonds may catch the jack.
    exposed = [suit for suit in suits if sum(card.rank <= _LOW + 1 for card in of_suit(hand, suit)) < 2]
    # The plan must not tell the player to shed a card that the hint has just held back.
    to_shed = [card for card in hand if card.suit is not played.suit or card < played]
    high = max((card for card in to_shed if card.suit in exposed and card.rank >= JACK), default=None)
    exits = [card for card in hand if position.unseen_below(card) <= 1 < position.unseen_above(card)]
    going = _suit_to_void(hand) if any(is_high_spade(position, card) for card in hand) else None
    if exits := [card for card in exits if card.suit not in (Suit.SPADES, going)]:
        keep = f"the {min(exits, key=position.unseen_below).label} to get out with"
    elif position.rules.moon != "off" and going is not Suit.HEARTS and Card("AH") in hand:
        keep = "the A♥ to stop a moon"
    else:
        keep = "low cards to duck with"
    return f"Shed your high {high.suit.plural} early, and keep {keep}." if high else f"Keep {keep}."
