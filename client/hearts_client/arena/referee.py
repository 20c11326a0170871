"""The referee, which plays a batch of deals in all their seatings, or one deal under a debugger.

What happens follows from the seed and each deal's number. No process may see one deal twice, or a bot that
remembered would know the other hands. So the first seating of every deal in the batch is played, then every
process is started afresh for the second, and so on.
"""

import math
import os
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import aclosing
from functools import partial
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

import trio
from attrs import evolve

from hearts_client.arena.match import Group, Match, Seating
from hearts_client.arena.results import NOT_ASKED, Conduct, DealOutcome, FaultExample, PairStats, WorstPlay
from hearts_client.bots import REPEATABLE
from hearts_client.runners.catalog import NamedBot
from hearts_client.runners.players import BotPlayer, DebuggedPlayer, player_for
from hearts_client.runners.sandbox import remove_empty_groups, sandboxed
from hearts_protocol import record
from hearts_protocol.errors import Failure
from hearts_protocol.game import state as hearts
from hearts_protocol.game.events import Event
from hearts_protocol.game.scoring import Sheet
from hearts_protocol.game.state import Game, shuffle_and_deal
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.game.view import Occupant, project
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.messages import Fault, Prompt, Update

# Restarting a bot is slow, so after this many faults in a row it is not asked again in that seating.
_FAULTS = 3
# A hang is slower, so after this many in a row it is not asked again in that deal against that opponent.
_TIMEOUTS = 2
_THE_TABLE = -1  # This stands for a bot's opponent at a mixed table, where it has several.
FAILED = "!"  # In a list of moves, this marks one that was made for a bot after its fault.


class PlayedBatch(NamedTuple):
    outcomes: list[DealOutcome]
    playing_seconds: float
    restart_seconds: float  # what starting the processes would take in a batch that seated every bot


class _Played(NamedTuple):
    seating: Seating
    sheet: Sheet
    moves: str


class Referee:
    """Plays deals between a match's bots, and starts their processes as needed. The caller closes it."""

    def __init__(self, match: Match, nursery: trio.Nursery) -> None:
        self._match = match
        self._nursery = nursery
        self._players: dict[tuple[int, int], BotPlayer] = {}
        self._faults = Counter[int]()  # each bot's faults in a row, in this seating
        # These are timeouts in a row, by the deal, the bots at the table, and the bot that timed out.
        self._timeouts = Counter[tuple[int, frozenset[int], int]]()
        self._table: frozenset[int] = frozenset()
        self._in_this_batch = defaultdict[int, Conduct](Conduct)
        self._starts: list[float] = []
        # The names do not say which bot is which.
        self._occupants = tuple(Occupant(f"Seat {seat}", "bot") for seat in range(match.rules.players))

    async def aclose(self) -> None:
        """End every process. The referee can go on, and then starts new ones."""
        for key, player in list(self._players.items()):
            if not self._match.bots[key[0]].built_in:
                await self._players.pop(key).aclose()
                self._starts.append(player.starting_seconds)
        if self._match.sandbox:
            remove_empty_groups()

    async def play(self, numbers: Sequence[int], out: Collection[int]) -> PlayedBatch:
        """Play the deals with these numbers, leaving out every table that has a bot which is `out`."""
        match = self._match
        began = time.perf_counter()
        self._timeouts.clear()
        self._in_this_batch.clear()
        self._starts.clear()
        outcomes = [DealOutcome(number, {}, {}) for number in numbers]
        played: dict[int, list[_Played]] = {number: [] for number in numbers}
        tables = [
            [(group, seating) for group in match.groups(number, out) for seating in match.seatings(group)]
            for number in numbers
        ]
        for turn in zip_longest(*tables):
            for outcome, (group, seating) in (
                (o, table) for o, table in zip(outcomes, turn, strict=True) if table
            ):
                game, moves = await self.play_seating(outcome, seating)
                _credit(outcome, group, seating, game)
                played[outcome.number].append(_Played(seating, game.sheet, moves))
                if match.fresh:
                    await self.aclose()
            await self.aclose()
        for outcome in outcomes:
            self._sum_up(outcome, played[outcome.number])
        for bot, lately in self._in_this_batch.items():
            if lately.stopped:
                _disqualify_at_first_deal(bot, lately.stopped, outcomes)
        restarting = 0 if match.fresh else sum(self._starts)
        return PlayedBatch(outcomes, time.perf_counter() - began - restarting, self._restart_seconds)

    @property
    def _restart_seconds(self) -> float:
        """An estimate of the time that a long batch would spend on starting processes.

        A short batch at mixed tables does not seat every bot, but a long one will.
        """
        match = self._match
        if match.fresh or not self._starts:
            return 0
        processes = len(match.rules.sides) * sum(not each.built_in for each in match.bots)
        return fmean(self._starts) * (processes if match.mixed else len(self._starts))

    def _sum_up(self, outcome: DealOutcome, played: list[_Played]) -> None:
        """Note in the outcome the first bot's worst seating, and where each author's bot did worst."""
        losses = [_first_bots_loss(each.seating, each.sheet) for each in played]
        outcome.worst_seating = losses.index(max(losses)) + 1 if losses else 1
        points = [
            [fmean(scores) for scores in zip(*(line.scores for line in each.sheet), strict=True)]
            for each in played
        ]
        usual = [fmean(by_seating) for by_seating in zip(*points, strict=True)]
        for each, taken in zip(played, points, strict=True):
            for seat, bot in enumerate(each.seating):
                if not self._match.bots[bot].built_in:
                    play = WorstPlay(taken[seat] - usual[seat], seat, each.moves)
                    outcome.worst_plays[bot] = max(play, outcome.worst_plays.get(bot, play))

    async def play_seating(self, outcome: DealOutcome, seating: Seating) -> tuple[Game, str]:
        """Play one seating of a deal. Return the finished game, and its moves as `WorstPlay` has them."""
        match, number = self._match, outcome.number
        self._faults.clear()
        self._table = frozenset(seating)
        random.seed(f"{match.seed} {number} {seating}")
        prompt_id = random.getrandbits(48)
        game, cards = match.new_game(number)
        players = [self._player(bot, seating[:seat].count(bot)) for seat, bot in enumerate(seating)]
        events: list[Event] = []
        heard = [0] * len(seating)
        entries = list[record.Entry]()
        moves = list[str]()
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
                own = await self.ask(players[seat], seating[seat], update, outcome)
                choice = own or prompt.first_options
                game, happened = hearts.advance(game, seat, choice)
                moves.append(("" if own else FAILED) + " ".join(choice))
                if match.keep_records:
                    entries.append(record.Move(seat, choice, None if own else "house"))
            events += happened
            entries.append(game.sheet[-1])
        if match.keep_records:
            outcome.records.append(self._record(game, seating, number, entries))
        return game, ",".join(moves)

    async def ask(
        self, player: BotPlayer, bot: int, update: Update, outcome: DealOutcome
    ) -> tuple[str, ...] | None:
        """Return the bot's choice, or None if it fails or is not asked. Note its conduct in the outcome."""
        if bot not in outcome.conduct:
            outcome.conduct[bot] = Conduct()
        conduct, lately = outcome.conduct[bot], self._in_this_batch[bot]
        here = outcome.number, self._table, bot
        if lately.stopped or self._faults[bot] >= _FAULTS or self._timeouts[here] >= _TIMEOUTS:
            conduct.faults[NOT_ASKED] += 1
            return None
        try:
            choice = await player.answer(update)
        except Fault as fault:
            self._faults[bot] += 1
            self._timeouts[here] += fault.kind == "timeout"
            where = f"In deal {outcome.number}, seat {(update.view.seat or 0) + 1}"
            example = FaultExample(outcome.number, str(fault), fault.detail, encode(update).decode())
            this = Conduct(
                faults=Counter([fault.kind]),
                first_fault=f"{where}: {fault}\n{fault.detail}".strip(),
                restarts=not player.running,
                examples=[] if conduct.examples else [example],
            )
            conduct.add(this)
            lately.add(this)
            lately.stopped = lately.why_too_slow(self._match.timeout)
            return None
        self._faults[bot] = self._timeouts[here] = 0
        lately.moves += 1
        conduct.moves += 1
        conduct.seconds += player.seconds
        conduct.longest = max(conduct.longest, player.seconds)
        return choice

    def _player(self, bot: int, nth_seat: int) -> BotPlayer:
        """Return a player for the bot, which needs a separate one for each seat that it holds at once."""
        if (bot, nth_seat) not in self._players:
            self._players[bot, nth_seat] = self.new_player(self._match.bots[bot])
        return self._players[bot, nth_seat]

    def new_player(self, named: NamedBot) -> BotPlayer:
        match = self._match
        if match.sandbox:
            named = sandboxed(named, match.entries, match.sandbox)
        echo = partial(print, file=sys.stderr) if match.echo else None
        return player_for(named, match.timeout, self._nursery, echo, may_block=True)

    def _record(self, game: Game, seating: Seating, number: int, entries: list[record.Entry]) -> bytes:
        rules = game.rules
        if not self._match.whole_games:  # It is recorded as a game of one hand, with the pass that it had.
            rules = evolve(rules, hands=1, passing=rules.direction(game.pass_offset))
        names = [f"{self._match.bots[bot].label[:21]} {seat}" for seat, bot in enumerate(seating, 1)]
        header = record.Header.of(rules, names, f"deal {number}", "")
        return b"".join(map(record.write_line, [header, *entries]))


def _disqualify_at_first_deal(bot: int, why: str, outcomes: list[DealOutcome]) -> None:
    """Move the bot's conduct in the whole batch to its first deal, since none of them can count."""
    seated = [each for each in outcomes if bot in each.conduct]
    whole = Conduct(stopped=why)
    for each in seated:
        whole.add(each.conduct.pop(bot))
    seated[0].conduct[bot] = whole


def _credit(outcome: DealOutcome, group: Group, seating: Seating, game: Game) -> None:
    """Add a finished game to the figures of each bot that played in it."""
    for bot in group:
        opponent = _THE_TABLE if group[2:] else group[1 - group.index(bot)]
        stats = outcome.pair_stats.setdefault((bot, opponent), PairStats())
        seats = [seat for seat, each in enumerate(seating) if each == bot]
        stats.seats += len(seats)
        stats.hands += len(seats) * len(game.sheet)
        stats.wins += sum(seat in seats for seat in game.winners) / max(len(game.winners), 1)
        for line in game.sheet:
            stats.points += sum(line.scores[seat] for seat in seats)
            stats.moons += line.moon in seats
            stats.moons_allowed += line.moon is not None and line.moon not in seats


def _first_bots_loss(seating: Seating, sheet: Sheet) -> float:
    """Return how many more points a hand the match's first bot took than the others."""
    if 0 not in seating:
        return -math.inf
    scores = [(bot, score) for line in sheet for bot, score in zip(seating, line.scores, strict=True)]
    return fmean(score for bot, score in scores if bot == 0) - fmean(
        score for bot, score in scores if bot != 0
    )


class _Narrator(Referee):
    """A referee that runs one bot in this process, and says each choice that it makes."""

    def __init__(self, match: Match, nursery: trio.Nursery, bot: int, say: Callable[[str], None]) -> None:
        super().__init__(match, nursery)
        self._bot = bot
        self._say = say

    def new_player(self, named: NamedBot) -> BotPlayer:
        own = named is self._match.bots[self._bot] and not named.built_in
        return DebuggedPlayer(named) if own else super().new_player(named)

    async def ask(
        self, player: BotPlayer, bot: int, update: Update, outcome: DealOutcome
    ) -> tuple[str, ...] | None:
        choice = await super().ask(player, bot, update, outcome)
        if bot == self._bot and (prompt := update.prompt):
            seat = (update.view.seat or 0) + 1
            chosen = " ".join(choice) if choice else "(a fault)"
            trick = open_trick(update.view.tricks)
            after = f", after {' '.join(trick.cards)}" if trick else ""
            self._say(f"  seat {seat} {prompt.kind}: {chosen}, of {' '.join(prompt.options)}{after}")
        return choice


def debug(match: Match, bot: int, deal: int, seat: int | None, say: Callable[[str], None]) -> None:
    """Play one deal again with the bot in this very process, for a debugger or a profiler.

    It plays each seating in which the bot has that `seat`, counted from 1, or else any seat.
    """
    named = match.bots[bot]
    seatings = [each for group in match.groups(deal) for each in match.seatings(group)]
    if not named.source:
        raise Failure(f"{named.label} is an engine, and only a Python bot can run in this process.")
    chosen = {
        n: each for n, each in enumerate(seatings, 1) if bot in (each[seat - 1 : seat] if seat else each)
    }
    if not chosen:
        raise Failure(f"{named.label} does not have {f'seat {seat}' if seat else 'a seat'} in deal {deal}.")
    if match.sandbox:
        say(f"{named.label} runs outside the sandbox, as you.")
    if sys.flags.hash_randomization:
        say("If the bot loops over a set, set PYTHONHASHSEED=0, as the arena does, to get the same moves.")
    os.environ |= {REPEATABLE: "1", "PYTHONHASHSEED": "0"}

    async def play() -> None:
        async with trio.open_nursery() as nursery:
            async with aclosing(_Narrator(match, nursery, bot, say)) as referee:
                for number, seating in chosen.items():
                    names = ", ".join(match.bots[each].label for each in seating)
                    say(f"Deal {deal}, seating {number}: {names}")
                    game, _ = await referee.play_seating(outcome := DealOutcome(deal, {}, {}), seating)
                    await referee.aclose()
                    say(
                        outcome.conduct[bot].first_fault
                        or f"  Totals: {' '.join(map(str, game.sheet[-1].totals))}"
                    )
            nursery.cancel_scope.cancel()

    trio.run(play)
