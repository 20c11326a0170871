"""What a hand scores, and when the game is won."""

from collections.abc import Iterable, Sequence

from attrs import frozen

from hearts_protocol.game.cards import Card, Cards
from hearts_protocol.game.rules import MAX_HANDS, Rules
from hearts_protocol.game.tricks import Tricks

MOON_CHOICES = ("add", "subtract")
BySeat = tuple[int, ...]


@frozen(slots=False)
class HandScore:
    """One line of the score sheet. Partners both show their side's score and total."""

    scores: BySeat
    totals: BySeat
    moon: int | None


Sheet = tuple[HandScore, ...]


def totals_of(rules: Rules, sheet: Sheet) -> BySeat:
    return sheet[-1].totals if sheet else (0,) * rules.players


def points_in(rules: Rules, cards: Iterable[Card]) -> int:
    points = rules.card_points
    return sum([points[card] for card in cards if card in points])


def piles(rules: Rules, tricks: Tricks, buried: Cards) -> list[Cards]:
    """Return the cards that each seat has taken. Buried ones go with the first trick."""
    taken = [buried if tricks and seat == tricks[0].winner else () for seat in range(rules.players)]
    for trick in tricks:
        if trick.winner is not None:
            taken[trick.winner] += trick.cards
    return taken


def moon_shooter(rules: Rules, taken: Sequence[Cards]) -> int | None:
    """Return the seat that took every penalty card, if one did and the rules have a moon."""
    if rules.moon == "off":
        return None
    return next((seat for seat, pile in enumerate(taken) if rules.penalties.keys() <= set(pile)), None)


def moon_worth(rules: Rules, every_trick: bool) -> int:
    return rules.sun if rules.sun and every_trick else rules.moon_points


def score_hand(rules: Rules, sheet: Sheet, taken: Sequence[Cards], moon: str) -> HandScore:
    """Score the cards that each seat took. `moon` says which way a moon goes, if there is one."""
    shooter = moon_shooter(rules, taken)
    if shooter is not None and moon == "auto":
        moon = auto_moon(rules, sheet, taken)
    own = [points_in(rules, pile) for pile in taken]
    if shooter is None:
        own = [points if pile else rules.no_trick_bonus for points, pile in zip(own, taken, strict=True)]
    else:
        own[shooter] -= rules.moon_points
    scores = [sum(own[each] for each in rules.side_of(seat)) for seat in range(rules.players)]
    if shooter is not None:
        worth = moon_worth(rules, every_trick=sum(map(bool, taken)) == 1)
        ours, theirs = (-worth, 0) if moon == "subtract" else (0, worth)
        scores = [
            score + (ours if shooter in rules.side_of(seat) else theirs) for seat, score in enumerate(scores)
        ]
    return next_line(rules, sheet, scores, shooter)


def next_line(rules: Rules, sheet: Sheet, scores: Sequence[int], shooter: int | None) -> HandScore:
    totals = [total + score for total, score in zip(totals_of(rules, sheet), scores, strict=True)]
    if rules.exact_reset:
        totals = [total // 2 if total == rules.target else total for total in totals]
    return HandScore(tuple(scores), tuple(totals), shooter)


def auto_moon(rules: Rules, sheet: Sheet, taken: Sequence[Cards]) -> str:
    return "subtract" if adding_loses(rules, sheet, score_hand(rules, sheet, taken, "add")) else "add"


def adding_loses(rules: Rules, sheet: Sheet, added: HandScore) -> bool:
    """Return whether a moon that is scored as `added` would end the game without its shooter winning."""
    winners = winners_of(rules, (*sheet, added))
    return bool(winners) and added.moon not in winners


def winners_of(rules: Rules, sheet: Sheet) -> BySeat:
    """Return the winning seats, or none while the game goes on."""
    totals = totals_of(rules, sheet)
    lowest = tuple(seat for seat, total in enumerate(totals) if total == min(totals))
    if len(sheet) >= (rules.hands or MAX_HANDS):
        return lowest
    # Any line counts, not just the last: totals can fall back under the target while a tie is played off.
    if rules.hands or all(max(line.totals) < rules.target for line in sheet):
        return ()
    return lowest if lowest in rules.sides or rules.ties == "shared" else ()


def is_settled(rules: Rules, tricks: Tricks, buried: Cards) -> bool:
    """Return whether the hand's score can no longer change, as far as a seat that sees this much knows."""
    taken = piles(rules, tricks, buried)
    if not rules.card_points.keys() <= {card for pile in taken for card in pile}:
        return False
    if moon_shooter(rules, taken) is not None:
        return not rules.sun or sum(map(bool, taken)) > 1
    return not rules.no_trick_bonus or all(taken)
