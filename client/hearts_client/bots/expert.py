"""`expert`: the policy of `strong`, checked by search."""

import math
import os
import random
import time
from collections.abc import Sequence

import numpy as np

from hearts_client.ai.candidates import distinct, sensible
from hearts_client.ai.search import Search, likely_choices
from hearts_client.ai.stakes import may_end_within
from hearts_client.bots import REPEATABLE
from hearts_client.bots.strong import StrongBot
from hearts_client.sdk.position import Position
from hearts_protocol.game.cards import Card, Cards
from hearts_protocol.game.rules.scoring import is_settled
from hearts_protocol.game.state import Kind

# Most of the gain is in cards that the policy would never play. Early in a hand they cost most to try, and
# gain least.
_CHOICES, _EARLY_CHOICES, _EARLY_TRICKS = 6, 3, 3
_LEAST_LIKED = -10  # as a logarithm
_FIRST_DEALS, _MORE_DEALS = 20, 48
_LEAST_SECONDS = 0.05  # With less on the clock than a round takes, it trusts the policy.
# In moons: what a choice must gain for each factor of e by which the policy likes it less; and what it must
# stand to gain, allowing for this many standard errors, to be worth another round.
_TRUST, _WORTH_IT, _ERRORS = 0.06 / 26, 0.2 / 26, 1.5


class ExpertBot(StrongBot):
    seconds = 0.25  # It starts no round of search that would end after this, or half its clock.
    rounds = 2  # In the arena this is its limit instead, so that a match can be repeated.

    def play(self, position: Position) -> Card:
        return self._choose(position)[0]

    def pass_cards(self, position: Position) -> Sequence[Card]:
        return self._choose(position)

    bury = pass_cards

    def _choose(self, position: Position) -> Cards:
        began, view = time.perf_counter(), position.view
        clock = position.prompt.time_left_ms
        seconds = self.seconds if clock is None else min(self.seconds, clock / 2000)
        searching = seconds >= _LEAST_SECONDS and not is_settled(view.rules, view.tricks, view.buried)
        # For the hand's own points, searching a pass costs the most and has shown no gain.
        if position.prompt.kind == Kind.PASS and not (searching and may_end_within(view, 2)):
            return tuple(super().pass_cards(position))
        liked = self._candidates(position, endgame=searching and may_end_within(view, 1))
        choices, moon = list(liked), view.rules.moon_points
        if len(choices) < 2 or not searching:
            return choices[0]
        search = Search(position, self._policy, random.Random(random.getrandbits(64)))
        costs, done = np.zeros((len(choices), 0)), 0
        while True:
            round_began, done = time.perf_counter(), done + 1
            more = search.weigh(choices, _FIRST_DEALS if done == 1 else _MORE_DEALS).cost
            costs = np.hstack([costs, more - _TRUST * moon * np.array([[liked[each]] for each in choices])])
            best = int(costs.mean(1).argmin())
            gains = costs[best] - costs
            in_doubt = gains.mean(1) + _ERRORS * gains.std(1) / math.sqrt(gains.shape[1]) > _WORTH_IT * moon
            now = time.perf_counter()
            out_of_time = now - began + (now - round_began) * (2 if done == 1 else 1) > seconds
            if not in_doubt.any() or (done >= self.rounds if REPEATABLE in os.environ else out_of_time):
                return choices[best]
            kept = [best, *np.flatnonzero(in_doubt)]
            choices, costs = [choices[number] for number in kept], costs[kept]

    def _candidates(self, position: Position, endgame: bool) -> dict[Cards, float]:
        """Neither the policy nor common sense knows the totals, so in an endgame any card may be right."""
        among = position.sparing_partner(position.options) if endgame else sensible(position)
        most = _EARLY_CHOICES if len(position.view.tricks) <= _EARLY_TRICKS and not endgame else _CHOICES
        liked = likely_choices(position, self._policy, most if position.count > 1 else len(among), among)
        if position.prompt.kind == Kind.PLAY:
            liked = {(card,): liked[card,] for card in distinct(position, [card for (card,) in liked])}
        return {each: max(chance, _LEAST_LIKED) for each, chance in list(liked.items())[:most]}
