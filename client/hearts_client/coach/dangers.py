"""Warnings for the player: that a rival may be shooting the moon, or that a card is a costly blunder.

Everything that a warning states is a fact of the position.
"""

from hearts_client.coach.facts import beats, is_sure_to_win, must_be_beaten
from hearts_client.reasoning.situation import Situation
from hearts_client.text.wording import name_of
from hearts_protocol.game.cards import QUEEN_OF_SPADES, Card, Suit, of_suit
from hearts_protocol.game.state import Kind

# A moon is obvious once the shooter has this many hearts, or the fewer with half the points.
_PLAIN_HEARTS = 4
_HEARTS_WITH_THE_QUEEN = 2


def shooter(position: Situation) -> int | None:
    """Return the rival who is known to have taken every penalty so far, if that could become a moon."""
    rules, scorers = position.rules, position.scorers
    if len(scorers) != 1 or rules.moon == "off" or position.is_ours(scorers[0]):
        return None
    table = position.trick.cards if position.trick else ()
    if rules.penalties.keys().isdisjoint((*position.hand, *position.unseen, *table)):
        return None
    has_lost_the_trick = scorers[0] not in (position.winning, *position.yet_to_play)
    if has_lost_the_trick and not rules.penalties.keys().isdisjoint(table):
        return None
    if rules.kitty_size and not position.view.buried:  # The kitty's winner may have buried a penalty.
        return scorers[0] if position.view.tricks[0].winner == scorers[0] else None
    return scorers[0]


def moon_is_obvious(position: Situation) -> bool:
    """Return whether anyone who was counting the points would see a rival's moon coming."""
    if (seat := shooter(position)) is None:
        return False
    taken = [card for trick in position.view.tricks if trick.winner == seat for card in trick.cards]
    half = 2 * position.penalties_taken(seat) >= position.rules.moon_points
    return len(of_suit(taken, Suit.HEARTS)) >= (_HEARTS_WITH_THE_QUEEN if half else _PLAIN_HEARTS)


def stops_the_moon(position: Situation, card: Card) -> bool:
    """Return whether playing the card ends a rival's moon, whatever the others hold or play."""
    seat = shooter(position)
    cards = (*(position.trick.cards if position.trick else ()), card)
    if seat is None or not any(each in position.rules.penalties for each in cards):
        return False
    if seat in position.yet_to_play:
        return is_sure_to_win(position, card) or cards[0].suit in position.voids[seat]
    if position.trick is None or position.winning != seat or beats(position, card):
        return True  # The shooter has played, and loses this trick.
    return must_be_beaten(position, position.trick.top_card)


def moon_stoppers(position: Situation) -> list[Card]:
    return [
        card
        for card in position.options
        if position.prompt.kind == Kind.PLAY and stops_the_moon(position, card)
    ]


def moon_warning(position: Situation, advised: Card) -> str:
    """Say who may be shooting the moon, and what would stop them. The position must have a `shooter`.

    Of several cards that would stop them, it names the advised one.
    """
    seat = shooter(position)
    assert seat is not None
    taken = position.penalties_taken(seat)
    points = f"all {taken} points" if taken > 1 else "the only point"
    alarm = f"{name_of(position.view, seat)} may be shooting the moon, with {points} so far."
    if cards := moon_stoppers(position):
        named = advised if advised in cards else min(cards)
        which = "Any card" if len(cards) == len(position.options) else f"The {named.label}"
        return f"{alarm} {which} stops it now."
    hearts = of_suit(position.hand, Suit.HEARTS)
    tops = [card for card in hearts if position.unseen_below(card) and not position.unseen_above(card)]
    open_hearts = of_suit(position.trick.cards, Suit.HEARTS) if position.trick else ()
    keep = f" Your {max(tops).label} beats every heart still out." if tops and not open_hearts else ""
    return f"{alarm} To stop it, someone else must take a point.{keep}"


_DEALS = 64
_ERRORS = 3  # A blunder's cost must be this many standard errors.
_LARGE = 6 / 26  # in moons


def blunder_warning(position: Situation, card: Card) -> str:
    """Return a warning against playing the card, or "" if there is no need of one.

    There is one only if the loss is a fact of the position, and the search agrees that it is large.
    """
    for better, words in (_takes_the_queen(position, card), _lets_the_moon_through(position, card)):
        if better and _is_much_better(position, better, card):
            return words
    return ""


def _takes_the_queen(position: Situation, card: Card) -> tuple[Card | None, str]:
    """If the card needlessly takes the Q♠, return a better card and the warning."""
    table = position.trick.cards if position.trick else ()
    if QUEEN_OF_SPADES not in (*table, card) or not is_sure_to_win(position, card):
        return None, ""
    if position.trick and (ducks := [each for each in position.options if each < position.trick.top_card]):
        return max(ducks), f"That takes the queen, and the {max(ducks).label} would duck."
    other = max((each for each in position.options if each is not card), default=None)
    if other and card is QUEEN_OF_SPADES:
        return other, f"That takes your own queen, and you could play the {other.label}."
    return None, ""


def _lets_the_moon_through(position: Situation, card: Card) -> tuple[Card | None, str]:
    """If the card needlessly completes a rival's moon, return a better card and the warning."""
    to_come = {*position.unseen, *position.hand} - {card}
    if position.yet_to_play or to_come & set(position.rules.penalties) or stops_the_moon(position, card):
        return None, ""
    stopper = min(moon_stoppers(position), default=None)
    return stopper, f"That completes the moon, and the {stopper.label} would stop it." if stopper else ""


def _is_much_better(position: Situation, better: Card, card: Card) -> bool:
    """Check by search, since an apparent blunder may be the price of a moon, or of winning the game."""
    from hearts_client.ai.network import load_policy
    from hearts_client.ai.search import Judgement  # It brings numpy, and few cards get this far.

    gain, error = Judgement(position, load_policy(), {(better,): 0, (card,): 0}).weigh(_DEALS).gain(0, 1)
    return gain > max(_LARGE * position.rules.moon_points, _ERRORS * error)
