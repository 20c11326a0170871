"""`expert`: the policy of `strong`, checked by search."""

import math
import os
import random
import time
from collections.abc import Sequence

import numpy as np

from hearts_client.bots.engine import REPEATABLE
from hearts_client.bots.strong import StrongBot
from hearts_client.brain.search import Search, likely_choices
from hearts_client.brain.sense import sensible
from hearts_client.brain.stakes import near_the_end
from hearts_client.sdk.position import Position
from hearts_protocol.cards import Card, Cards
from hearts_protocol.rules.scoring import is_settled

_CHOICES = 4
_HOPELESS = math.log(0.002)
_TRUST = 0.15  # Points that a choice must gain for each factor of e by which the policy likes it less.


class ExpertBot(StrongBot):
    seconds = 0.25  # It starts no round of search that would end after this.
    rounds = 2  # In the arena it does this many, however long they take, so that a match can be repeated.

    def play(self, position: Position) -> Card:
        return self._choose(position)[0]

    def pass_cards(self, position: Position) -> Sequence[Card]:
        return self._choose(position)

    bury = pass_cards

    def _choose(self, position: Position) -> Cards:
        began, view = time.perf_counter(), position.view
        # Neither the policy nor common sense knows the game's score, so near the end any card may be right.
        endgame = near_the_end(view)
        among = position.sparing_partner(position.options) if endgame else sensible(position)
        liked = likely_choices(position, self._policy, _CHOICES, among)
        choices = [
            each for each, chance in liked.items() if endgame or chance > max(liked.values()) + _HOPELESS
        ]
        if len(choices) < 2 or is_settled(view.rules, view.tricks, view.buried):
            return next(iter(liked))
        search = Search(position, self._policy, random.Random(random.getrandbits(64)))
        weighed, done = search.weigh(choices), 1
        while (
            done < self.rounds
            if REPEATABLE in os.environ
            else (time.perf_counter() - began) * (1 + 1 / done) < self.seconds
        ):
            weighed, done = weighed + search.weigh(choices), done + 1
        trust = _TRUST * view.rules.moon_points / 26
        return choices[
            int(np.argmin(weighed.cost.mean(1) - trust * np.array([liked[each] for each in choices])))
        ]
