"""A hand or a game, played one action at a time."""

from random import Random

import numpy as np
from gymnasium import spaces

from hearts_client.ai.bits import Array
from hearts_client.ai.observing import ACTIONS, observation_size, of_view
from hearts_protocol.game import state as hearts
from hearts_protocol.game.rules import PASS_CYCLE, Rules
from hearts_protocol.game.state import Game, shuffle_and_deal
from hearts_protocol.game.view import project


def flags(size: int) -> spaces.Box:
    return spaces.Box(0, 1, (size,), np.int8)


def observation_space(rules: Rules) -> spaces.Box:
    return flags(observation_size(rules.players))


def is_a_game(rules: Rules, whole_game: bool) -> bool:
    """With `hands=1` the one hand has any pass direction, as it has with no `hands`."""
    return whole_game or (rules.hands or 1) > 1


class Episode:
    def __init__(self, rules: Rules, whole_game: bool, chance: Random) -> None:
        self._chance, self._whole_game = chance, is_a_game(rules, whole_game)
        self.game = Game(rules, hand_number=0 if self._whole_game else chance.randrange(PASS_CYCLE))
        self.scored = [0] * rules.players  # in the hands that have ended
        self._picked: list[str] = []
        self._deal()

    @property
    def turn(self) -> int | None:
        return self.game.turn[0] if self.game.turn else None

    def observe(self, seat: int) -> tuple[Array, Array]:
        asked = hearts.decision(self.game, seat) if seat == self.turn else None
        view = project(self.game, seat, ())
        return (
            of_view(view, asked.kind, asked.options, self._picked) if asked else of_view(view, None, (), ())
        )

    def totals(self, seat: int) -> Array:
        """Clockwise from the seat's own."""
        return np.roll(np.array(project(self.game, seat, ()).totals, np.int32), -seat)

    def act(self, action: int | None) -> bool:
        """For the seat on turn. False, and nothing happens, if it is not legal."""
        asked = hearts.decision(self.game, self.game.turn[0])
        choice = ACTIONS[action] if action is not None and 0 <= action < len(ACTIONS) else None
        if asked is None or choice is None or choice not in asked.options or choice in self._picked:
            return False
        self._picked.append(choice)
        if len(self._picked) == asked.count:
            self.move(tuple(self._picked))
        return True

    def move(self, choice: tuple[str, ...]) -> None:
        self.game, self._picked = hearts.move(self.game, self.game.turn[0], choice)[0], []
        if not self.game.turn:
            self.scored = [
                had + more for had, more in zip(self.scored, self.game.sheet[-1].scores, strict=True)
            ]
            if self._whole_game and self.game.needs_deal:
                self._deal()

    def _deal(self) -> None:
        self.game = hearts.deal(self.game, shuffle_and_deal(self.game.rules, self._chance))[0]
