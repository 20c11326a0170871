"""Playing one deal again with the first bot in this very process, for a debugger or a profiler."""

import os
import sys
from collections.abc import Callable
from contextlib import aclosing

import trio

from hearts_client.arena.match import Match
from hearts_client.arena.referee import Outcome, Referee
from hearts_client.bots import REPEATABLE
from hearts_client.runners.catalog import Named
from hearts_client.runners.players import BotPlayer, Debugged
from hearts_protocol.errors import Failure
from hearts_protocol.wire.messages import Update


class _Narrator(Referee):
    def __init__(self, match: Match, nursery: trio.Nursery, bot: int, say: Callable[[str], None]) -> None:
        super().__init__(match, nursery)
        self._bot, self._say = bot, say

    def new_player(self, named: Named) -> BotPlayer:
        own = named is self._match.bots[self._bot] and not named.built_in
        return Debugged(named) if own else super().new_player(named)

    async def ask(
        self, player: BotPlayer, bot: int, update: Update, outcome: Outcome
    ) -> tuple[str, ...] | None:
        choice = await super().ask(player, bot, update, outcome)
        if bot == self._bot and (prompt := update.prompt):
            seat = (update.view.seat or 0) + 1
            chosen = " ".join(choice) if choice else "(a fault)"
            self._say(f"  seat {seat} {prompt.kind}: {chosen}, of {' '.join(prompt.options)}")
        return choice


def debug(match: Match, bot: int, deal: int, seat: int | None, say: Callable[[str], None]) -> None:
    """Each seating in which the bot has that seat, counted from 1, or any."""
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
        say(
            "If it loops over a set of cards, set PYTHONHASHSEED=0, as the arena does, to get the same moves."
        )
    os.environ |= {REPEATABLE: "1", "PYTHONHASHSEED": "0"}

    async def play() -> None:
        async with trio.open_nursery() as nursery:
            async with aclosing(_Narrator(match, nursery, bot, say)) as referee:
                for number, seating in chosen.items():
                    names = ", ".join(match.bots[each].label for each in seating)
                    say(f"Deal {deal}, seating {number}: {names}")
                    game, _ = await referee.play_seating(outcome := Outcome(deal, {}, {}), seating)
                    await referee.aclose()
                    say(
                        outcome.conduct[bot].first_fault
                        or f"  Totals: {' '.join(map(str, game.sheet[-1].totals))}"
                    )
            nursery.cancel_scope.cancel()

    trio.run(play)
