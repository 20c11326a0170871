"""The guided hand. Each note follows from the position, so it stays true whatever the pupil plays."""

from typing import NamedTuple

from hearts_client.coach import dangers
from hearts_client.history.deals import Practice, one_hand
from hearts_client.reasoning import rules_of_thumb
from hearts_client.reasoning.situation import Situation
from hearts_client.text.wording import labels, name_of
from hearts_protocol.game.cards import QUEEN_OF_SPADES, Card, Cards, Suit, cards, in_order, of_suit
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import points_in
from hearts_protocol.game.state import Deal, Kind
from hearts_protocol.game.tricks import Trick

# Someone who takes the advice meets every topic, and stops a moon.
_HANDS = (
    "6C JC AD 2H 9H TH JH AH 3S 4S 5S JS QS",
    "4C 9C TC 5D 6D 9D TD QD 3H 6H 7S 9S TS",
    "3C 7C QC KC 3D 4D 7D 8D JD KD 7H 2S KS",
    "2C 5C 8C AC 2D 4H 5H 8H QH KH 6S 8S AS",
)
LESSON = Practice(
    "A guided hand",
    one_hand(Rules(), "left"),
    Deal(tuple(in_order(cards(hand)) for hand in _HANDS)),
    ("casual",) * 3,
    guided=True,
)
_COSTLY = 4  # points in a trick
CLOSING = (
    "That is all there is to it.",
    "A game is such hands until someone has 100, and the lowest total wins.",
    "Whoever takes all 26 points in a hand shoots the moon, and gives them to everyone else.",
    "For a gentle first game, choose casual opponents in the menu.",
)


class LessonNote(NamedTuple):
    """What the lesson says about one decision, and the cards that it advises."""

    topic: str
    text: str
    advised: Cards


def note_on(position: Situation) -> LessonNote:
    if position.prompt.kind == Kind.PASS:
        advised = in_order(map(Card, rules_of_thumb.decide(position)))
        aim = "Take as few points as you can: each heart is 1 and the Q♠ 13."
        return LessonNote(
            "Passing", f"{aim} High cards take them, so pass three: {labels(advised)}.", advised
        )
    card = rules_of_thumb.habitual(position, rules_of_thumb.play(position))
    shooter = dangers.shooter(position)
    if shooter is not None and QUEEN_OF_SPADES in position.played and of_suit(position.played, Suit.HEARTS):
        stoppers = dangers.moon_stoppers(position)
        card = rules_of_thumb.habitual(position, card if card in stoppers else min(stoppers, default=card))
        danger = f"{name_of(position.view, shooter)} has every point so far. Taking all 26 shoots the moon,"
        remedy = "Stop it: someone else takes a heart if you play" if stoppers else "For now, play"
        topic = "The moon"
        text = f"{danger} and costs you 26. {remedy}"
    elif position.trick is None:
        topic, text = _on_leading(position)
    elif card.suit is position.trick.cards[0].suit:
        topic, text = _on_following(position, position.trick, card)
    else:
        topic, text = _on_discarding(position, position.trick, card)
    return LessonNote(topic, f"{text} the {card.label}.", (card,))


def _on_leading(position: Situation) -> tuple[str, str]:
    if not position.played:
        return "Leading", "A trick is one card each, and the lowest club opens the first. Play"
    cost = points_in(position.rules, position.view.tricks[-1].cards)
    won = "You took that trick, so you lead."
    if cost > _COSTLY:
        return "Leading", f"That trick cost you {cost} points. You can undo, and try another card. Or lead"
    if position.view.hearts_broken:
        return "Leading", f"{won} Hearts are broken, so any suit will do. Try"
    return "Leading", f"{won} Nobody may lead a heart until one has been thrown on another suit. Try"


def _on_following(position: Situation, trick: Trick, card: Card) -> tuple[str, str]:
    suit = card.suit.plural
    top = trick.top_card
    if len(position.view.tricks) == 1:
        rule = f"A trick is one card each. You must follow the suit led, {suit}, and the highest takes it."
        return "Following suit", f"{rule} No points go on the first, so spend"
    if card < top:
        stake = f" and its {position.trick_points} points" if position.trick_points > 1 else ""
        return "Ducking", f"Follow with {suit}. Under the {top.label} you cannot take the trick{stake}. Play"
    if all(each > top for each in position.options):
        return "Following suit", f"You must follow with {suit}, and have none under the {top.label}. Play"
    why = "This trick has no points so far, so be rid of" if not position.trick_points else "Try"
    return "Following suit", f"Follow with {suit}. {why}"


def _on_discarding(position: Situation, trick: Trick, card: Card) -> tuple[str, str]:
    void = f"You have no {trick.cards[0].suit.plural}, so you may throw another suit."
    if card is QUEEN_OF_SPADES:
        return "The queen", f"{void} Give this trick's winner 13 points with"
    if card.suit is Suit.HEARTS and not position.view.hearts_broken:
        return "Breaking hearts", f"{void} The first heart breaks hearts: from then on they can be led. Play"
    return "Discarding", f"{void} It cannot take the trick, so be rid of"
