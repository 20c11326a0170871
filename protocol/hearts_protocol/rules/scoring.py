"""What a hand scores, and when the game is won."""

from collections.abc import Iterable, Sequence

from attrs import frozen

from hearts_protocol.cards import Card, Cards
from hearts_protocol.rules.options import MAX_HANDS, Rules
from hearts_protocol.tricks import Tricks

MOON_CHOICES = ("add", "subtract")
BySeat = tuple[int, ...]


@frozen
class HandScore:
    """One line of the score sheet."""

    scores: BySeat
    totals: BySeat
    moon: int | None


Sheet = tuple[HandScore, ...]


def totals_of(rules: Rules, sheet: Sheet) -> BySeat:
    return sheet[-1].totals if sheet else (0,) * rules.players


def points_in(rules: Rules, cards: Iterable[Card]) -> int:
    points = rules.card_points
    return sum([points[card] for card in cards if card in points])


def moon_shooter(rules: Rules, taken: Sequence[Cards]) -> int | None:
    """The seat that took every penalty card, if one did."""
    return next((seat for seat, pile in enumerate(taken) if rules.penalties.keys() <= set(pile)), None)


def score_hand(rules: Rules, sheet: Sheet, taken: Sequence[Cards], moon: str) -> HandScore:
    """Score the cards that each seat took. `moon` says which way a moon goes, if there is one."""
    scores = [points_in(rules, pile) for pile in taken]
    shooter = moon_shooter(rules, taken)
    if shooter is not None:
        scores[shooter] -= rules.moon_points
        if moon == "subtract":
            scores[shooter] -= rules.moon_points
        else:
            scores = [score + rules.moon_points * (seat != shooter) for seat, score in enumerate(scores)]
    totals = tuple(total + score for total, score in zip(totals_of(rules, sheet), scores, strict=True))
    return HandScore(tuple(scores), totals, shooter)


def winners_of(rules: Rules, sheet: Sheet) -> BySeat:
    """The winning seats, or none while the game goes on."""
    totals = totals_of(rules, sheet)
    lowest = tuple(seat for seat, total in enumerate(totals) if total == min(totals))
    if len(sheet) >= (rules.hands or MAX_HANDS):
        return lowest
    # Any line counts, not just the last: totals can fall back under the target while a tie is played off.
    if rules.hands or all(max(line.totals) < rules.target for line in sheet):
        return ()
    return lowest if len(lowest) == 1 or rules.ties == "shared" else ()


def is_settled(rules: Rules, tricks: Tricks, buried: Cards) -> bool:
    """Whether the rest of the hand cannot change its score, as far as a seat that sees this much knows."""
    taken = {card for trick in tricks if trick.winner is not None for card in trick.cards}
    return rules.card_points.keys() <= taken.union(buried)
