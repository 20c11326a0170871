"""Scoring each round, and ranking the entrants. A score is in points a hand; more is better."""

import itertools
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import BySeat
from hearts_protocol.wire.tournaments import Entry
from hearts_server.tournament.state import Entrant, Fixture, Tournament

_Cards = tuple[int, int, int]


class RoundScore(NamedTuple):
    score: float
    missed: bool = False
    won: bool = False
    points: int = 0


class RoundScores(NamedTuple):
    by_table: list[list[RoundScore]]  # and then by seat
    by_player: dict[str, RoundScore]
    missed: RoundScore  # for whoever had no seat
    share: float  # This share of the others' results with the same cards was taken off.


def leads(rules: Rules, scores: BySeat) -> list[float]:
    """Return, for each seat, how many points fewer its side took than the mean of the other sides."""
    sides = [scores[side[0]] for side in rules.sides]
    return [(sum(sides) - own) / (len(sides) - 1) - own for own in scores]


def score_round(rules: Rules, fixtures: Sequence[Fixture], duplicate: bool) -> RoundScores:
    gains = [[leads(rules, hand.scores) for hand in fixture.hands] for fixture in fixtures]
    gains, share = _against_the_same_cards(gains, fixtures) if duplicate else (gains, 0)
    played = [
        [_played(rules, fixture, seat, [hand[seat] for hand in own]) for seat in range(rules.players)]
        for fixture, own in zip(fixtures, gains, strict=True)
    ]
    missed = RoundScore(min([0.0, *(each.score for table in played for each in table)]), missed=True)
    by_table = [[missed if each.missed else each for each in table] for table in played]
    seats = (zip(f.players, table, strict=True) for f, table in zip(fixtures, by_table, strict=True))
    return RoundScores(
        by_table, {player: each for table in seats for player, each in table if player}, missed, share
    )


def _against_the_same_cards(
    tables: list[list[list[float]]], fixtures: Sequence[Fixture]
) -> tuple[list[list[list[float]]], float]:
    """Return, by table, hand and seat, each lead less a share of the others' mean lead with those cards.

    The mean of a few tables has more of their play in it than of the cards, and taking all of it away would
    add luck. So the share, which is returned too, is the one that leaves the least spread.
    """
    alike: defaultdict[_Cards, list[float]] = defaultdict(list)
    for table, fixture in zip(tables, fixtures, strict=True):
        for number, hand in enumerate(table):
            for seat, lead in enumerate(hand):
                alike[_cards(fixture, number, seat)].append(lead)
    sums = {cards: (sum(each), max(1, len(each) - 1)) for cards, each in alike.items()}

    def par(lead: float, cards: _Cards) -> float:
        return (sums[cards][0] - lead) / sums[cards][1]

    pairs = [(lead, par(lead, cards)) for cards, each in alike.items() for lead in each]
    slope = sum(lead * others for lead, others in pairs) / (sum(others**2 for _, others in pairs) or 1)
    share = round(min(max(slope, 0.0), 1.0), 2)
    gains = [
        [
            [lead - share * par(lead, _cards(fixture, number, seat)) for seat, lead in enumerate(hand)]
            for number, hand in enumerate(table)
        ]
        for table, fixture in zip(tables, fixtures, strict=True)
    ]
    return gains, share


def _cards(fixture: Fixture, hands_before: int, seat: int) -> _Cards:
    """Return a key that is equal for those who held the same cards. Each restore brings new ones."""
    return sum(dealt <= hands_before for dealt in fixture.redealt), hands_before, seat


def _played(rules: Rules, fixture: Fixture, seat: int, gains: list[float]) -> RoundScore:
    """Return a seat's score for the round. A stand-in's play can cost its entrant, but never helps them."""
    hands = fixture.hands
    counted = [min(gain, 0) if hand.stood_in[seat] else gain for hand, gain in zip(hands, gains, strict=True)]
    result = next((each for each in fixture.outcome.results if each.person == seat), None)
    return RoundScore(
        # Unplayed hands count as 0, so stalling cannot keep a lead.
        rounded(sum(counted) / (rules.hands or max(1, len(counted)))),
        missed=bool(fixture.players[seat] and (seat in fixture.absent or (result and result.gone))),
        won=bool(result and result.won),
        points=sum(hand.scores[seat] for hand in hands),
    )


def rounded(score: float) -> float:
    return round(score, 2) + 0.0  # There is no -0.00 on the board.


def scores_of(tournament: Tournament, round: int) -> RoundScores:
    """Return the scores of a round that has finished."""
    return _scored(tournament.rules, tuple(tournament.rounds[round - 1]), tournament.is_duplicate(round))


_scored = lru_cache(maxsize=256)(score_round)


class _RankedEntrant(NamedTuple):
    order: tuple[float, ...]  # Lower is better, and equals share a place.
    arrival: int
    player: str
    rounds: dict[int, RoundScore]  # by number, without the final
    final: RoundScore | None


class Ranking(Mapping[str, Entry]):
    """Each entrant's row, by player and best first.

    The field is ranked once for each change of scores. Someone who enters or goes is put in or taken out of
    their place, and a row is made only when it is asked for.
    """

    def __init__(self, tournament: Tournament) -> None:
        self._tournament = tournament
        self._scored = [scores_of(tournament, n + 1) for n in range(len(tournament.finished_rounds))]
        self._arrivals = itertools.count()
        self._by_player = {player: self._line(each) for player, each in tournament.entrants.items()}
        self._ranked = sorted(self._by_player.values())

    def __len__(self) -> int:
        return len(self._ranked)

    def __iter__(self) -> Iterator[str]:
        return (line.player for line in self._ranked)

    def __getitem__(self, player: str) -> Entry:
        line, entrant = self._by_player[player], self._tournament.entrants[player]
        rounds = line.rounds.values()
        final = line.final
        before_final = self._tournament.plan.rounds
        missed = tuple(number for number, each in line.rounds.items() if each.missed)
        return Entry(
            name=entrant.name,
            place=1 + bisect_left(self._ranked, line.order, key=lambda each: each.order),
            score=rounded(sum(each.score for each in rounds)),
            scores=tuple(each.score for each in rounds),
            final=final.score if final else None,
            missed=(*missed, before_final + 1) if final and final.missed else missed,
            corrected=tuple(sorted(each.round for each in entrant.corrections)),
            wins=sum(each.won for each in rounds),
            points=sum(each.points for each in rounds),
            # Going home after the last game is no withdrawal.
            withdrawn=entrant.barred or (entrant.withdrawn and self._has_rounds_unplayed(line)),
        )

    def _has_rounds_unplayed(self, line: _RankedEntrant) -> bool:
        missed = any(each.missed for each in line.rounds.values())
        return missed or len(line.rounds) < self._tournament.plan.rounds

    def rows(self, skip: int, count: int) -> list[Entry]:
        return [self[line.player] for line in self._ranked[skip : skip + count]]

    def add(self, entrant: Entrant) -> None:
        if entrant.player not in self._by_player:
            line = self._by_player[entrant.player] = self._line(entrant)
            insort(self._ranked, line)

    def remove(self, entrant: Entrant) -> None:
        if line := self._by_player.pop(entrant.player, None):
            del self._ranked[bisect_left(self._ranked, line)]

    def _line(self, entrant: Entrant) -> _RankedEntrant:
        before_final = self._tournament.plan.rounds
        rounds = {
            number: scored.by_player.get(entrant.player, scored.missed)
            for number, scored in enumerate(self._scored, 1)
            if number <= before_final or entrant.player in scored.by_player
        }
        for correction in entrant.corrections:
            if played := rounds.get(correction.round):
                rounds[correction.round] = played._replace(score=rounded(correction.score), missed=False)
        final = rounds.pop(before_final + 1, None)
        order = (
            *((0, final.missed, -final.score) if final else (1, 0, 0)),
            -rounded(sum(each.score for each in rounds.values())),
            sum(each.missed for each in rounds.values()),
            -sum(each.won for each in rounds.values()),
            sum(each.points for each in rounds.values()),
        )
        return _RankedEntrant(order, next(self._arrivals), entrant.player, rounds, final)


def standings(tournament: Tournament) -> Ranking:
    return _standings(tournament, tournament.revision)


@lru_cache(maxsize=128)
def _standings(tournament: Tournament, _revision: int) -> Ranking:
    return Ranking(tournament)
