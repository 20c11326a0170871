"""Telling that a rival's moon is on, and what would stop it. Each statement is a fact of the position."""

from hearts_client.reasoning.situation import Situation
from hearts_client.text.wording import name_of
from hearts_protocol.game.cards import Card, Suit, of_suit
from hearts_protocol.game.state import Kind
from hearts_protocol.text import counted

_PLAIN_HEARTS, _HEARTS_WITH_THE_QUEEN = 4, 2


def shooter(position: Situation) -> int | None:
    """The rival who has taken every penalty so far, where that is known and could become a moon."""
    rules, scorers = position.rules, position.scorers
    if len(scorers) != 1 or rules.moon == "off" or position.is_ours(scorers[0]):
        return None
    to_be_taken = *position.hand, *position.unseen, *(position.trick.cards if position.trick else ())
    if rules.penalties.keys().isdisjoint(to_be_taken):
        return None
    if rules.kitty_size and not position.view.buried:  # Its winner may have buried one.
        return scorers[0] if position.view.tricks[0].winner == scorers[0] else None
    return scorers[0]


def is_plain(position: Situation) -> bool:
    """Whether anyone who was counting would see it coming."""
    if (seat := shooter(position)) is None:
        return False
    taken = [card for trick in position.view.tricks if trick.winner == seat for card in trick.cards]
    half = 2 * position.penalties_taken(seat) >= position.rules.moon_points
    return len(of_suit(taken, Suit.HEARTS)) >= (_HEARTS_WITH_THE_QUEEN if half else _PLAIN_HEARTS)


def is_sure_to_win(position: Situation, card: Card) -> bool:
    """The open trick, or the one that it leads."""
    top = position.trick.top_card if position.trick else card
    unbeatable = not position.unseen_above(card) or all(
        card.suit in position.voids[s] for s in position.yet_to_play
    )
    return card.suit is top.suit and card.rank >= top.rank and unbeatable


def stops_it(position: Situation, card: Card) -> bool:
    """Whatever the others hold or play."""
    seat, cards = shooter(position), (*(position.trick.cards if position.trick else ()), card)
    if seat is None or not any(each in position.rules.penalties for each in cards):
        return False
    if seat in position.yet_to_play:
        return is_sure_to_win(position, card) or cards[0].suit in position.voids[seat]
    top = position.trick.top_card if position.trick else card
    return position.winning != seat or (card.suit is top.suit and card > top)


def stoppers(position: Situation) -> list[Card]:
    return [
        card for card in position.options if position.prompt.kind == Kind.PLAY and stops_it(position, card)
    ]


def warning(position: Situation) -> str:
    """For a position that has a `shooter`."""
    seat = shooter(position)
    assert seat is not None
    points = counted(position.penalties_taken(seat), "point")
    alarm = f"A moon is on: {name_of(position.view, seat)} has {points}, and nobody else has any."
    if cards := stoppers(position):
        which = "Any card" if len(cards) == len(position.options) else f"The {min(cards).label}"
        return f"{alarm} {which} stops it now."
    tops = [card for card in of_suit(position.hand, Suit.HEARTS) if not position.unseen_above(card)]
    open_hearts = of_suit(position.trick.cards, Suit.HEARTS) if position.trick else ()
    keep = f" Your {max(tops).label} beats every heart still out." if tops and not open_hearts else ""
    return f"{alarm} Someone else has to take a point.{keep}"
