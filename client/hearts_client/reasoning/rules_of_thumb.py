"""How a sensible player who never tries for the moon answers each prompt."""

from collections.abc import Callable

from hearts_client.reasoning.situation import Situation, equal_cards, is_first_trick
from hearts_protocol.game.cards import (
    JACK,
    JACK_OF_DIAMONDS,
    QUEEN,
    QUEEN_OF_SPADES,
    Card,
    Cards,
    Suit,
    of_suit,
    without,
)
from hearts_protocol.game.scoring import auto_moon, piles
from hearts_protocol.game.state import Kind
from hearts_protocol.game.tricks import Trick

_GUARDS = 4  # With this many low spades, the high ones cannot be smoked out.


def decide(position: Situation) -> tuple[str, ...]:
    match position.prompt.kind:
        case Kind.PLAY:
            return (play(position),)
        case Kind.PASS:
            return to_pass(position)
        case Kind.BURY:
            return to_bury(position)
    return (moon(position),)


def moon(position: Situation) -> str:
    """Choose to add a moon to the others' scores, unless that would lose the game."""
    rules, view = position.rules, position.view
    return auto_moon(rules, view.whole_sheet, piles(rules, view.tricks, view.buried))


def play(position: Situation) -> Card:
    options = position.sparing_partner(position.options)
    if len(options) == 1:
        return options[0]
    if position.trick is None:
        return min(options, key=lambda card: _cost_of_leading(position, card))
    safe = not position.yet_to_play or not position.unseen_above(position.trick.top_card)
    if (
        position.rules.jack_of_diamonds
        and JACK_OF_DIAMONDS in options
        and position.is_ours(position.winning)
        and safe
    ):
        return JACK_OF_DIAMONDS
    if options[0].suit is position.trick.cards[0].suit:
        return _follow(position, position.trick, options)
    return _discard(position, options)


def habitual(position: Situation, card: Card) -> Card:
    """Return the one of this card's equals that a good player would pick out of habit.

    That is the lowest when it is played in the hope of being beaten, and otherwise the highest.
    """
    equals = equal_cards(position, card, position.options)
    top = position.trick.top_card if position.trick else card
    may_be_beaten = (
        card.suit is top.suit and card >= top and position.unseen_above(card) and position.yet_to_play
    )
    return min(equals) if may_be_beaten and not is_first_trick(position) else max(equals)


def _shooter(position: Situation) -> int | None:
    """Return the rival, if any, who has every penalty so far, and enough to be plainly after the moon."""
    rules = position.rules
    if rules.moon == "off" or len(position.scorers) != 1 or position.is_ours(seat := position.scorers[0]):
        return None
    points = position.penalties_taken(seat)
    hearts = len(of_suit(position.played, Suit.HEARTS))
    return seat if hearts >= 5 or (hearts >= 3 and points > rules.moon_points / 2) else None


def _heavy(position: Situation, card: Card) -> bool:
    """Return whether it is the Q♠ or, under rules where they cost points too, a spade above her."""
    return card.suit is Suit.SPADES and card in position.rules.penalties


def _jack_is_out(position: Situation) -> bool:
    return bool(position.rules.jack_of_diamonds) and JACK_OF_DIAMONDS in position.unseen


def _cost_of_leading(position: Situation, card: Card) -> float:
    rules = position.rules
    out = of_suit(position.unseen, card.suit)
    # Estimate the chance that the card wins the trick, and what the trick would then cost.
    holds = (position.unseen_below(card) / len(out)) ** 2 if out else 1
    queen_is_out = QUEEN_OF_SPADES in position.unseen
    ruffers = sum(card.suit in position.voids[seat] for seat in position.yet_to_play)
    ruffers += len(out) < rules.players
    cost = 1 + min(ruffers, 2) * (5 if queen_is_out else 2) + (3 if card.suit is Suit.HEARTS else 0)
    worth = rules.card_points.get(card, 0)
    if worth < 0:
        return worth if not position.unseen_above(card) else -worth
    if _shooter(position) is not None and card.suit is Suit.HEARTS and not position.unseen_above(card):
        return -20
    if card.suit is Suit.DIAMONDS and card > JACK_OF_DIAMONDS and _jack_is_out(position):
        return 4  # It is better kept to catch the jack.
    if card.suit is Suit.SPADES:
        high_spades = any(spade.rank >= QUEEN for spade in of_suit(position.hand, Suit.SPADES))
        if _heavy(position, card):
            return -5 if out and not position.unseen_below(card) else 20
        if queen_is_out and card.rank > QUEEN:
            return 15
        if queen_is_out and not high_spades:
            return -1 - card.rank / 100  # Low spade leads force the queen out.
        if high_spades and (queen_is_out or QUEEN_OF_SPADES in position.hand):
            return 3 + holds * cost  # Our low spades guard our high ones.
    return holds * (cost + worth) + len(of_suit(position.hand, card.suit)) / 10


def _follow(position: Situation, trick: Trick, options: Cards) -> Card:
    rules, top = position.rules, trick.top_card
    points = rules.card_points
    last = not position.yet_to_play
    ducks = [card for card in options if card < top and points.get(card, 0) >= 0]
    takers = [card for card in options if card > top and not _heavy(position, card)]
    sure = [card for card in takers if last or not position.unseen_above(card)]

    if JACK_OF_DIAMONDS in sure and position.trick_points + rules.jack_of_diamonds < 0:
        return JACK_OF_DIAMONDS
    if takers and position.trick_points < 0:
        return max(takers)
    shooter = _shooter(position)
    has_penalty = any(card in rules.penalties for card in trick.cards)
    if (
        shooter is not None
        and takers
        and has_penalty
        and shooter in (position.winning, *position.yet_to_play)
    ):
        return min(sure) if sure else max(takers)
    if heavy := [card for card in ducks if _heavy(position, card)]:
        return max(heavy, key=lambda card: points[card])

    # High cards are shed on tricks that cannot cost anything.
    takers = [card for card in takers if points.get(card, 0) >= 0]
    spare = [card for card in takers if not (card.suit is Suit.DIAMONDS and _jack_is_out(position))]
    clean = position.trick_points == 0 and (last or _nobody_will_discard(position, trick))
    trickless = rules.no_trick_bonus and all(each.winner != position.seat for each in position.view.tricks)
    if spare and clean and not trickless:
        return max(spare)
    if ducks:
        return max(ducks)
    if not takers:
        return min(options, key=lambda card: abs(points.get(card, 0)))
    if last:  # It is ours anyway, so we spend our highest card, unless that costs more.
        return max(takers, key=lambda card: (-points.get(card, 0), card))
    if top.suit is Suit.SPADES and (under := [card for card in takers if card.rank < QUEEN]):
        return max(under) if QUEEN_OF_SPADES in position.unseen else min(under)
    return min(takers) if position.unseen_above(min(takers)) or rules.scoring == "spot" else max(takers)


def _nobody_will_discard(position: Situation, trick: Trick) -> bool:
    suit = trick.cards[0].suit
    if len(position.view.tricks) == 1 and not position.rules.first_trick_points:
        return True
    if suit in (Suit.SPADES, Suit.HEARTS) or any(suit in position.voids[s] for s in position.yet_to_play):
        return False
    return len(of_suit(position.unseen, suit)) >= 2 * (position.rules.players - 1)


def _discard(position: Situation, options: Cards) -> Card:
    rules = position.rules
    shooter = _shooter(position)
    if shooter is not None:
        feeds_shooter = shooter in (position.winning, *position.yet_to_play)
        penalties = [card for card in options if card in rules.penalties]
        if penalties and not feeds_shooter:
            return max(penalties, key=lambda card: (rules.penalties[card], card))
        # Keep what can still take a penalty: the high hearts.
        return min(options, key=lambda card: (card in rules.penalties, -rules.card_points.get(card, 0), card))
    if heavy := [card for card in options if _heavy(position, card)]:
        return max(heavy, key=lambda card: rules.penalties[card])
    options = without(options, [JACK_OF_DIAMONDS]) if rules.jack_of_diamonds else options
    return max(options, key=lambda card: danger(position, card, position.hand))


def to_pass(position: Situation) -> Cards:
    return _shed(position.hand, position.count, lambda card, hand: danger(position, card, hand))


def to_bury(position: Situation) -> Cards:
    """Choose the cards to bury. They score for us, so the jack is buried and penalty cards are kept."""
    points = position.rules.card_points
    return _shed(
        position.hand,
        position.count,
        lambda card, hand: danger(position, card, hand) - 50 * points.get(card, 0),
    )


def danger(position: Situation, card: Card, hand: Cards) -> float:
    """Return how much we want to be rid of a card. Only the order of the results means anything."""
    rules = position.rules
    suit = of_suit(hand, card.suit)
    if any(worth < 0 and card.suit is prize.suit and card.rank >= prize.rank and prize not in position.played
           for prize, worth in rules.card_points.items()):  # fmt: skip
        return rules.card_points.get(card, 0) - 1  # It is the jack, or a card that can catch it.
    queen_is_live = QUEEN_OF_SPADES in hand or QUEEN_OF_SPADES in position.unseen
    if card.suit is Suit.SPADES and (queen_is_live or card in rules.penalties):
        guards = sum(spade.rank <= JACK for spade in suit)
        if card.rank <= JACK:
            return card.rank / 10
        if guards < _GUARDS:
            return 15 + card.rank + rules.penalties.get(card, 0)
        return 6
    # A high card is worse without low ones to play first, and a short suit is nearly a void.
    out = of_suit(position.unseen, card.suit)
    height = position.unseen_below(card) / len(out) if out else 0
    cover = sum(position.unseen_below(low) <= len(out) / 3 for low in suit if low < card)
    return (
        12 * height
        - 1.5 * cover
        + 5 / len(suit)
        + (2 + rules.penalties[card] / 2 if card in rules.penalties else 0) * height
    )


def _shed(hand: Cards, count: int, eagerness: Callable[[Card, Cards], float]) -> Cards:
    """Pick the cards to be rid of one at a time, since each that goes changes the worth of the rest."""
    kept = hand
    for _ in range(count):
        _, worst = max((eagerness(card, kept), card) for card in kept)
        kept = without(kept, [worst])
    return without(hand, kept)
