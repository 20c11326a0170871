"""The built-in bots that play by the policy network: `strong`, `keen` and `expert`."""

import math
import os
import time
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hearts_client.ai.network import SHIPPED, load_policy
from hearts_client.ai.search import Judgement, candidates, may_end_within
from hearts_client.ai.simulator import as_seen
from hearts_client.bots import REPEATABLE
from hearts_client.reasoning import rules_of_thumb
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position
from hearts_protocol.game.cards import DECK, Card, Cards
from hearts_protocol.game.scoring import is_settled
from hearts_protocol.game.state import Kind


class StrongBot(Bot):
    """`strong` plays what a network trained by self-play likes best, with no search."""

    def __init__(self, weights: Path | str = SHIPPED) -> None:
        self._policy = load_policy(Path(weights))

    def play(self, position: Position) -> Card:
        if len(position.options) == 1:
            return position.options[0]
        return self._favourite(position)[0]

    def pass_cards(self, position: Position) -> Sequence[Card]:
        return self._favourite(position)

    bury = pass_cards

    def _favourite(self, position: Position) -> Cards:
        batch = as_seen(position.view)
        picks = list[Card]()
        while len(picks) < position.count:
            if picks:
                batch.move(np.array([picks[-1].place]))
            picks.append(DECK[self._policy.best_cards(batch)[0]])
        return tuple(picks)


class KeenBot(StrongBot):
    """`keen` knows what `strong` knows, but errs as people do: out of habit, and not at random."""

    # On average, a card must look this much better than the usual one to be noticed, as a logarithm of odds.
    habit = 18.0

    def play(self, position: Position) -> Card:
        usual = rules_of_thumb.play(position)
        best = super().play(position)
        if usual == best:
            return best
        chances = self._policy.log_chances(as_seen(position.view))[0]
        noticed = chances[best.place] - chances[usual.place] > -self.habit * math.log(_whim(position))
        return best if noticed else usual

    def pass_cards(self, position: Position) -> Sequence[Card]:
        return super().pass_cards(position) if _whim(position) < 0.5 else Bot.pass_cards(self, position)


def _whim(position: Position) -> float:
    """Return a number between 0 and 1 that follows from the cards, so a replayed deal goes the same way."""
    return (zlib.crc32(" ".join((*position.hand, *sorted(position.played))).encode()) + 1) / 2**32


# Most of the gain is in cards that the policy would never play. Early in a hand they cost most to try, and
# gain least.
_CHOICES = 6
_EARLY_CHOICES = 3
_EARLY_TRICKS = 3
_FIRST_DEALS = 20
_MORE_DEALS = 48
_LEAST_SECONDS = 0.08  # With less on the clock than a round takes, it trusts the policy.


class ExpertBot(StrongBot):
    """`expert` takes the choices that the policy of `strong` likes, and checks them by search."""

    seconds = 0.25  # It starts no round of search that would end after this, or half its clock.
    rounds = 2  # In the arena it is limited by rounds and not by time, so that a match can be repeated.
    repeatable = False  # Set this to limit the search by rounds outside the arena too.

    def play(self, position: Position) -> Card:
        return self._choose(position)[0]

    def pass_cards(self, position: Position) -> Sequence[Card]:
        return self._choose(position)

    bury = pass_cards

    def _choose(self, position: Position) -> Cards:
        began = time.perf_counter()
        view = position.view
        clock = position.prompt.time_left_ms
        seconds = self.seconds if clock is None else min(self.seconds, clock / 2000)
        searching = seconds >= _LEAST_SECONDS and not is_settled(view.rules, view.tricks, view.buried)
        # For the hand's own points, searching a pass costs the most and has shown no gain.
        if not searching or (position.prompt.kind == Kind.PASS and not may_end_within(view, 2)):
            return self._favourite(position)
        early = len(view.tricks) <= _EARLY_TRICKS and not may_end_within(view, 1)
        liked = candidates(position, self._policy, _EARLY_CHOICES if early else _CHOICES)
        if len(liked) < 2:
            return next(iter(liked))
        judgement = Judgement(position, self._policy, liked)
        done = 0
        while True:
            round_began = time.perf_counter()
            done += 1
            in_doubt = judgement.weigh(_FIRST_DEALS if done == 1 else _MORE_DEALS).narrow()
            now = time.perf_counter()
            out_of_time = now - began + (now - round_began) * (2 if done == 1 else 1) > seconds
            counting = self.repeatable or REPEATABLE in os.environ
            if not in_doubt or (done >= self.rounds if counting else out_of_time):
                return judgement.choices[0]
