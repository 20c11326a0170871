"""The ranking of a tournament's entrants over the rounds that have finished."""

import itertools
from bisect import bisect_left, insort
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from hearts_protocol.wire.tournaments import Entry
from hearts_server.tournament.scores import RoundScore, rounded, scores_of
from hearts_server.tournament.state import Entrant, Tournament


class _Line(NamedTuple):
    order: tuple[float, ...]  # Lower is better, and equals share a place.
    arrival: int
    player: str
    rounds: dict[int, RoundScore]  # by number, without the final
    final: RoundScore | None


class Standings(Mapping[str, Entry]):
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
        rounds, final = line.rounds.values(), line.final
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

    def _has_rounds_unplayed(self, line: _Line) -> bool:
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

    def _line(self, entrant: Entrant) -> _Line:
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
        return _Line(order, next(self._arrivals), entrant.player, rounds, final)


def standings(tournament: Tournament) -> Standings:
    return _standings(tournament, tournament.revision)


@lru_cache(maxsize=128)
def _standings(tournament: Tournament, _revision: int) -> Standings:
    return Standings(tournament)
