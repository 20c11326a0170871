"""The one judgement behind `expert`, hints, reviews and puzzles: choices played out in the same deals."""

import zlib
from collections.abc import Mapping
from random import Random

import numpy as np
from attrs import astuple

from hearts_client.ai.bits import Array
from hearts_client.ai.candidates import distinct, sensible
from hearts_client.ai.policy import Policy
from hearts_client.ai.search import Search, Weighed, likely_choices, mean_and_error
from hearts_client.ai.stakes import may_end_within
from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import Cards
from hearts_protocol.game.state import Kind

LEAST_LIKED = -10.0  # as a logarithm
CLEAR = 2  # standard errors
# In moons: what a choice must gain for each factor of e by which the policy likes it less; and what it must
# stand to gain, allowing for this many standard errors, to be worth more deals.
_TRUST, _WORTH_IT, _DOUBT = 0.06 / 26, 0.2 / 26, 1.5


def candidates(position: Situation, policy: Policy, most: int, any_card: bool = False) -> dict[Cards, float]:
    """Choices that really differ, the policy's favourite first, each with the logarithm of its chance.

    Neither the policy nor common sense knows the totals, so in a game's last hand nothing is ruled out.
    """
    last_hand = may_end_within(position.view, 1)
    sound = position.sparing_partner(position.options) if last_hand else sensible(position)
    among = position.options if any_card else sound
    liked = likely_choices(position, policy, most if position.count > 1 else len(among), among)
    ranked = sorted(liked, key=lambda choice: not set(sound).issuperset(choice))
    if position.prompt.kind == Kind.PLAY:
        ranked = [(card,) for card in distinct(position, [card for (card,) in ranked])]
    return {
        each: max(liked[each], LEAST_LIKED) if set(sound).issuperset(each) else LEAST_LIKED
        for each in ranked[:most]
    }


class Judgement:
    """Its deals follow from the position, so it is the same each time. Another `purpose` gets fresh ones."""

    def __init__(
        self, position: Situation, policy: Policy, liked: Mapping[Cards, float], purpose: str = ""
    ) -> None:
        view, self._liked = position.view, liked
        self.choices, self._moon = list(liked), position.rules.moon_points
        seed = zlib.crc32(" ".join((purpose, *view.hand, *view.passed, *position.played)).encode())
        self._search, self._so_far = Search(position, policy, Random(seed)), list[Array]()

    @property
    def weighed(self) -> Weighed:
        return Weighed(*self._so_far)

    def weigh(self, deals: int) -> "Judgement":
        """In that many more."""
        more = astuple(self._search.weigh(self.choices, deals), recurse=False)
        both = zip(self._so_far, more, strict=False)
        self._so_far = [np.hstack(each) for each in both] or list(more)
        return self

    def gain(self, better: int, worse: int) -> tuple[float, float]:
        """In points, with the game's worth among them; and its standard error."""
        return mean_and_error(self.weighed.cost[worse] - self.weighed.cost[better])

    def is_clear(self, better: int, worse: int) -> bool:
        gain, error = self.gain(better, worse)
        return gain > CLEAR * error + 1e-9

    @property
    def best(self) -> int:
        """Between choices that the deals cannot tell apart, the policy decides."""
        best = int(self._tempered.mean(1).argmin())
        for other in np.argsort(-self.weighed.cost.mean(1)).tolist():
            best = other if self.is_clear(other, best) else best
        return best

    def narrow(self) -> bool:
        """Drops the choices that are out of the running. Returns whether the best still has a rival."""
        gains = self._tempered[best := self.best] - self._tempered
        hopes = gains.mean(1) + _DOUBT * gains.std(1) / np.sqrt(gains.shape[1])
        kept = [best, *np.flatnonzero(hopes > _WORTH_IT * self._moon)]
        self.choices, self._so_far = [self.choices[n] for n in kept], [each[kept] for each in self._so_far]
        return len(kept) > 1

    @property
    def _tempered(self) -> Array:
        liked = np.array([[self._liked[each]] for each in self.choices])
        costs: Array = self.weighed.cost - _TRUST * self._moon * liked
        return costs
