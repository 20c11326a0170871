"""A word before a card that is sure to cost a great deal."""

from hearts_client.coach import moons
from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import QUEEN_OF_SPADES, Card

_DEALS, _ERRORS = 64, 3
_LARGE = 6 / 26  # in moons


def warning_of(position: Situation, card: Card) -> str:
    """Nothing, unless the loss is a fact of the position and the search agrees that it is a large one."""
    for better, words in (_takes_the_queen(position, card), _lets_the_moon_through(position, card)):
        if better and _is_much_better(position, better, card):
            return words
    return ""


def _takes_the_queen(position: Situation, card: Card) -> tuple[Card | None, str]:
    table = position.trick.cards if position.trick else ()
    if QUEEN_OF_SPADES not in (*table, card) or not moons.is_sure_to_win(position, card):
        return None, ""
    if position.trick and (ducks := [each for each in position.options if each < position.trick.top_card]):
        return max(ducks), f"That takes the queen, and the {max(ducks).label} would duck."
    other = max((each for each in position.options if each is not card), default=None)
    if other and card is QUEEN_OF_SPADES:
        return other, f"That takes your own queen, and you could play the {other.label}."
    return None, ""


def _lets_the_moon_through(position: Situation, card: Card) -> tuple[Card | None, str]:
    to_come = {*position.unseen, *position.hand} - {card}
    if position.yet_to_play or to_come & set(position.rules.penalties) or moons.stops_it(position, card):
        return None, ""
    stopper = min(moons.stoppers(position), default=None)
    return stopper, f"That completes the moon, and the {stopper.label} would stop it." if stopper else ""


def _is_much_better(position: Situation, better: Card, card: Card) -> bool:
    """It may be the price of a moon, or of the game."""
    from hearts_client.ai.judgement import Judgement  # It brings numpy, and few cards get this far.
    from hearts_client.ai.policy import load_policy

    gain, error = Judgement(position, load_policy(), {(better,): 0, (card,): 0}).weigh(_DEALS).gain(0, 1)
    return gain > max(_LARGE * position.rules.moon_points, _ERRORS * error)
