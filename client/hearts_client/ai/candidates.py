"""Narrowing the options: to those that nobody would call a blunder, and to those that really differ."""

from collections.abc import Sequence

from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import JACK_OF_DIAMONDS, QUEEN_OF_SPADES, Card, Cards, Suit, of_suit, without


def sensible(position: Situation) -> Cards:
    """Some of the options, never none. A network alone still makes these blunders now and then."""
    options, trick, rules = position.sparing_partner(position.options), position.trick, position.rules
    if trick is None or position.prompt.kind != "play" or position.is_ours(position.winning):
        return options
    top, last = trick.top_card, not position.yet_to_play
    scorers = position.scorers
    no_moon = len(scorers) > 1 or rules.moon == "off"
    takers = tuple(card for card in options if card.suit is top.suit and card > top)
    ducks = without(options, takers)
    if no_moon and QUEEN_OF_SPADES in ducks and (last or not rules.teams):
        return (QUEEN_OF_SPADES,)
    # Once a third seat has points, neither we nor the winner can be shooting.
    settled = no_moon or set(scorers) - {position.seat, position.winning}
    if settled and QUEEN_OF_SPADES in trick.cards and last and position.trick_points > 0:
        return ducks or options
    low_spades = tuple(card for card in of_suit(options, Suit.SPADES) if card < QUEEN_OF_SPADES)
    under_her = top.suit is Suit.SPADES and top < QUEEN_OF_SPADES
    exposed = under_her and QUEEN_OF_SPADES in position.unseen and len(position.yet_to_play) > 1
    if no_moon and exposed and len(low_spades) > 1:
        return low_spades
    nearly = (
        scorers == [position.winning] and 3 * position.penalties_taken(scorers[0]) >= 2 * rules.moon_points
    )
    if nearly and not no_moon and last and any(card in rules.penalties for card in trick.cards):
        return takers or options
    if rules.jack_of_diamonds and JACK_OF_DIAMONDS in ducks and len(position.hand) > 4:
        return without(options, [JACK_OF_DIAMONDS]) or options
    return options


def distinct(position: Situation, cards: Sequence[Card]) -> list[Card]:
    """The first of each run of cards that are worth the same and have no live card between them."""
    runs = dict[object, Card]()
    for card in cards:
        runs.setdefault(_run_of(position, card), card)
    return list(runs.values())


def alike(position: Situation, choice: Cards) -> list[Cards]:
    """The choice, and then those that come to the same."""
    if position.prompt.kind != "play":
        return [choice]
    run = _run_of(position, choice[0])
    return list(
        dict.fromkeys([choice, *((card,) for card in position.options if _run_of(position, card) == run)])
    )


def _run_of(position: Situation, card: Card) -> object:
    live = *position.unseen, *(position.trick.cards if position.trick else ())
    below = sum(other.rank < card.rank for other in of_suit(live, card.suit))
    return card.suit, below, position.rules.card_points.get(card)
