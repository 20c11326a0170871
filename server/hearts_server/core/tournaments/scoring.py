"""From the hands played to the standings. A score is in points a hand, and more is better."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from hearts_protocol.game.rules import Rules
from hearts_protocol.game.rules.scoring import BySeat
from hearts_protocol.wire.tournaments import Entry
from hearts_server.core.tournaments.state import Entrant, Fixture, Tournament

MOST_STOOD_IN = 1 / 4  # of a seat's moves. With more, its player has missed the round.


class Result(NamedTuple):
    score: float
    missed: bool = False
    won: bool = False
    points: int = 0


class RoundScores(NamedTuple):
    by_table: list[list[Result]]  # and then by seat
    by_player: dict[str, Result]
    missed: Result  # for whoever had no seat
    share: float  # of the others' results with the same cards that was taken off


def leads(rules: Rules, scores: BySeat) -> list[float]:
    """By seat: how many points fewer its side took than the mean of the other sides."""
    sides = [scores[side[0]] for side in rules.sides]
    return [(sum(sides) - own) / (len(sides) - 1) - own for own in scores]


def score_round(rules: Rules, fixtures: Sequence[Fixture], duplicate: bool) -> RoundScores:
    gains = [[leads(rules, hand.scores) for hand in fixture.hands] for fixture in fixtures]
    gains, share = _against_the_same_cards(gains) if duplicate else (gains, 0)
    played = [
        [_played(rules, fixture, seat, [hand[seat] for hand in own]) for seat in range(rules.players)]
        for fixture, own in zip(fixtures, gains, strict=True)
    ]
    missed = Result(min([0.0, *(each.score for table in played for each in table)]), missed=True)
    by_table = [[missed if each.missed else each for each in table] for table in played]
    seats = (zip(f.players, table, strict=True) for f, table in zip(fixtures, by_table, strict=True))
    return RoundScores(
        by_table, {player: each for table in seats for player, each in table if player}, missed, share
    )


def _against_the_same_cards(tables: list[list[list[float]]]) -> tuple[list[list[list[float]]], float]:
    """By table, hand and seat: each lead, less a share of the others' mean lead with those cards.

    The mean of a few tables has more of their play in it than of the cards, and taking all of it away would
    add luck. So the share, which is returned too, is the one that leaves the least spread.
    """
    alike: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
    for table in tables:
        for number, hand in enumerate(table):
            for seat, lead in enumerate(hand):
                alike[number, seat].append(lead)
    sums = {cards: (sum(each), max(1, len(each) - 1)) for cards, each in alike.items()}

    def par(lead: float, cards: tuple[int, int]) -> float:
        return (sums[cards][0] - lead) / sums[cards][1]

    pairs = [(lead, par(lead, cards)) for cards, each in alike.items() for lead in each]
    slope = sum(lead * others for lead, others in pairs) / (sum(others**2 for _, others in pairs) or 1)
    share = round(min(max(slope, 0.0), 1.0), 2)
    gains = [
        [
            [lead - share * par(lead, (number, seat)) for seat, lead in enumerate(hand)]
            for number, hand in enumerate(table)
        ]
        for table in tables
    ]
    return gains, share


def _played(rules: Rules, fixture: Fixture, seat: int, gains: list[float]) -> Result:
    """A stand-in's play can cost a seat's owner points, and never wins them any."""
    hands, owned = fixture.hands, fixture.players[seat] is not None
    counted = [
        min(g, 0) if owned and hand.stood_in[seat] else g for hand, g in zip(hands, gains, strict=True)
    ]
    stood_in, moves = sum(hand.stood_in[seat] for hand in hands), sum(hand.moves[seat] for hand in hands)
    return Result(
        _rounded(sum(counted) / (rules.hands or max(1, len(counted)))),  # So stalling cannot keep a lead.
        missed=owned and (stood_in > MOST_STOOD_IN * moves or seat in fixture.absent),
        won=seat in fixture.winners and not stood_in,
        points=sum(hand.scores[seat] for hand in hands),
    )


def _rounded(score: float) -> float:
    return round(score, 2) + 0.0  # There is no -0.00 on the board.


def scores_of(tournament: Tournament, round: int) -> RoundScores:
    """For a round that has finished."""
    return _scored(tournament.rules, tuple(tournament.rounds[round - 1]), tournament.is_duplicate(round))


_scored = lru_cache(maxsize=256)(score_round)


def standings(tournament: Tournament) -> dict[str, Entry]:
    """By player, best first, over the rounds that have finished."""
    return _standings(tournament, tournament.revision)


@lru_cache(maxsize=64)
def _standings(tournament: Tournament, _revision: int) -> dict[str, Entry]:
    rounds = [scores_of(tournament, number + 1) for number in range(len(tournament.finished_rounds))]
    lines = [_line(each, rounds, tournament.plan.rounds) for each in tournament.entrants.values()]
    ranked: dict[str, Entry] = {}
    place, above = 0, None
    for row, (order, player, fields) in enumerate(sorted(lines, key=lambda line: line[0]), 1):
        place, above = place if order == above else row, order
        ranked[player] = Entry(place=place, **fields)
    return ranked


def _line(
    entrant: Entrant, rounds: list[RoundScores], before_final: int
) -> tuple[tuple[float, ...], str, dict[str, Any]]:
    """What it is ranked by, lowest first; whose it is; and its fields."""
    corrected = {each.round: Result(_rounded(each.score)) for each in entrant.corrections}
    results = {
        number: scored.by_player.get(entrant.player, scored.missed)
        for number, scored in enumerate(rounds, 1)
        if number <= before_final or entrant.player in scored.by_player
    }
    for number in corrected.keys() & results.keys():
        results[number] = results[number]._replace(score=corrected[number].score, missed=False)
    final = results.pop(before_final + 1, None)
    score = _rounded(sum(each.score for each in results.values()))
    missed = tuple(number for number, each in results.items() if each.missed)
    wins, points = sum(each.won for each in results.values()), sum(each.points for each in results.values())
    in_final = (0, final.missed, -final.score) if final else (1, 0, 0)
    fields = {
        "name": entrant.name,
        "score": score,
        "scores": tuple(each.score for each in results.values()),
        "final": final.score if final else None,
        "missed": (*missed, before_final + 1) if final and final.missed else missed,
        "corrected": tuple(sorted(corrected)),
        "wins": wins,
        "points": points,
        # Going home after the last game is no withdrawal.
        "withdrawn": entrant.barred or (entrant.withdrawn and (bool(missed) or len(results) < before_final)),
    }
    return (*in_final, -score, len(missed), -wins, points), entrant.player, fields
