"""Playing one deal in all its seatings. What happens follows from the seed and the deal's number alone."""

import math
import random
import sys
from collections import Counter
from functools import partial
from random import Random
from statistics import fmean

import trio
from attrs import Factory, define, evolve

from hearts_client.arena.match import Group, Match, Pair, Seating
from hearts_client.runners.catalog import Named
from hearts_client.runners.players import BotPlayer, player_for
from hearts_client.runners.sandbox import confined
from hearts_protocol import record
from hearts_protocol.game import state as hearts
from hearts_protocol.game.deal import shuffle_and_deal
from hearts_protocol.game.events import Event
from hearts_protocol.game.rules.options import PASS_CYCLE
from hearts_protocol.game.state import Game
from hearts_protocol.game.view import Occupant, project
from hearts_protocol.wire.engine_faults import Fault
from hearts_protocol.wire.messages import Prompt, Update

# Restarting is slow, and a hang slower. So after this many faults in a row a bot is not asked again in that
# seating; and after this many timeouts in a row, in that deal against that opponent.
_FAULTS, _TIMEOUTS = 3, 2
NOT_ASKED = "not asked"  # the kind of fault that those moves count as
THE_TABLE = -1  # a bot's opponent, where that is several others


@define
class Showing:
    """How one bot did against another, summed over seats and seatings."""

    seats: int = 0
    hands: int = 0
    points: int = 0
    moons: int = 0
    moons_allowed: int = 0
    wins: float = 0  # shares of whole games


@define
class Conduct:
    moves: int = 0
    seconds: float = 0
    longest: float = 0
    faults: Counter[str] = Factory(Counter)
    first_fault: str = ""
    restarts: int = 0  # of its process

    def add(self, more: "Conduct") -> None:
        self.moves += more.moves
        self.seconds += more.seconds
        self.longest = max(self.longest, more.longest)
        self.faults += more.faults
        self.restarts += more.restarts
        self.first_fault = self.first_fault or more.first_fault

    def figures(self) -> dict[str, object]:
        times = {"ms_per_move": 1000 * self.seconds / max(self.moves, 1), "longest_ms": 1000 * self.longest}
        return {**times, "faults": dict(self.faults)}


@define
class Outcome:
    number: int
    showings: dict[Pair, Showing]  # by the bot and its opponent
    conduct: dict[int, Conduct]  # by bot
    worst_seating: int = 1  # for the first bot, counted from 1
    records: list[bytes] = Factory(list)


class Referee:
    """The caller closes it."""

    def __init__(self, match: Match, nursery: trio.Nursery) -> None:
        self._match, self._nursery = match, nursery
        self._players: dict[tuple[int, int], BotPlayer] = {}
        self._faults, self._timeouts = Counter[int](), Counter[int]()
        # The names do not say which bot is which.
        self._occupants = tuple(Occupant(f"Seat {seat}", "bot") for seat in range(match.rules.players))

    async def aclose(self) -> None:
        for player in self._players.values():
            await player.aclose()
        self._players.clear()

    async def play(self, number: int) -> Outcome:
        match = self._match
        outcome, losses = Outcome(number, {}, {}), list[float]()
        for group in match.groups(number):
            self._timeouts.clear()
            for seating in match.seatings(group):
                game = await self.play_seating(outcome, seating)
                _credit(outcome, group, seating, game)
                losses.append(_first_bots_loss(seating, game))
                if match.fresh:
                    await self.aclose()
        outcome.worst_seating = losses.index(max(losses)) + 1
        return outcome

    async def play_seating(self, outcome: Outcome, seating: Seating) -> Game:
        match, number = self._match, outcome.number
        self._faults.clear()
        cards = Random(f"{match.seed} {number}")
        random.seed(f"{match.seed} {number} {seating}")
        prompt_id = random.getrandbits(48)
        game = Game(match.rules, hand_number=0 if match.whole_games else (number - 1) % PASS_CYCLE)
        players = [self._player(bot, seating[:seat].count(bot)) for seat, bot in enumerate(seating)]
        events: list[Event] = []
        heard, entries = [0] * len(seating), list[record.Entry]()
        while game.needs_deal and (match.whole_games or not game.sheet):
            deal = shuffle_and_deal(match.rules, cards)
            game, happened = hearts.deal(game, deal)
            entries.append(deal)
            while game.turn and (asked := hearts.decision(game, seat := game.turn[0])):
                events += happened
                prompt_id += 1
                prompt = Prompt(prompt_id, *asked)
                update = Update(
                    "arena", tuple(events[heard[seat] :]), project(game, seat, self._occupants), prompt
                )
                heard[seat] = len(events)
                choice = await self.ask(players[seat], seating[seat], update, outcome)
                game, happened = hearts.advance(game, seat, choice or prompt.first_options)
                if match.keep_records:
                    entries.append(
                        record.Move(seat, choice or prompt.first_options, None if choice else "house")
                    )
            events += happened
            entries.append(game.sheet[-1])
        if match.keep_records:
            outcome.records.append(self._record(game, seating, number, entries))
        return game

    async def ask(
        self, player: BotPlayer, bot: int, update: Update, outcome: Outcome
    ) -> tuple[str, ...] | None:
        conduct = outcome.conduct.setdefault(bot, Conduct())
        if self._faults[bot] >= _FAULTS or self._timeouts[bot] >= _TIMEOUTS:
            conduct.faults[NOT_ASKED] += 1
            return None
        try:
            choice = await player.answer(update)
        except Fault as fault:
            self._faults[bot] += 1
            self._timeouts[bot] += fault.kind == "timeout"
            conduct.faults[fault.kind] += 1
            conduct.restarts += not player.running
            where = f"In deal {outcome.number}, seat {(update.view.seat or 0) + 1}"
            conduct.first_fault = conduct.first_fault or f"{where}: {fault}\n{fault.detail}".strip()
            return None
        self._faults[bot] = self._timeouts[bot] = 0
        conduct.moves += 1
        conduct.seconds += player.seconds
        conduct.longest = max(conduct.longest, player.seconds)
        return choice

    def _player(self, bot: int, nth_seat: int) -> BotPlayer:
        """A bot has one for each seat that it holds at once."""
        if (bot, nth_seat) not in self._players:
            self._players[bot, nth_seat] = self.new_player(self._match.bots[bot])
        return self._players[bot, nth_seat]

    def new_player(self, named: Named) -> BotPlayer:
        match = self._match
        if match.sandbox and not named.built_in:
            named = evolve(named, command=confined(named, match.entries, match.sandbox))
        echo = partial(print, file=sys.stderr) if match.echo else None
        return player_for(named, match.timeout, self._nursery, echo, may_block=True)

    def _record(self, game: Game, seating: Seating, number: int, entries: list[record.Entry]) -> bytes:
        rules = game.rules
        if not self._match.whole_games:  # As the only hand of a game, with the pass that it had.
            rules = evolve(rules, hands=1, passing=rules.direction(game.pass_offset))
        names = [f"{self._match.bots[bot].label[:21]} {seat}" for seat, bot in enumerate(seating, 1)]
        header = record.Header.of(rules, names, f"deal {number}", "")
        return b"".join(map(record.write_line, [header, *entries]))


def _credit(outcome: Outcome, group: Group, seating: Seating, game: Game) -> None:
    for bot in group:
        showing = outcome.showings.setdefault((bot, THE_TABLE if group[2:] else sum(group) - bot), Showing())
        seats = [seat for seat, each in enumerate(seating) if each == bot]
        showing.seats += len(seats)
        showing.hands += len(seats) * len(game.sheet)
        showing.wins += sum(seat in seats for seat in game.winners) / max(len(game.winners), 1)
        for line in game.sheet:
            showing.points += sum(line.scores[seat] for seat in seats)
            showing.moons += line.moon in seats
            showing.moons_allowed += line.moon is not None and line.moon not in seats


def _first_bots_loss(seating: Seating, game: Game) -> float:
    """How many more points a hand it took than the others."""
    if 0 not in seating:
        return -math.inf
    scores = [(bot, score) for line in game.sheet for bot, score in zip(seating, line.scores, strict=True)]
    return fmean(score for bot, score in scores if bot == 0) - fmean(
        score for bot, score in scores if bot != 0
    )
