"""`strong`: a policy network trained by self-play, with no search."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hearts_client.ai.candidates import sensible
from hearts_client.ai.from_view import as_seen
from hearts_client.ai.policy import SHIPPED, load_policy
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position
from hearts_protocol.game.cards import DECK, Card


class StrongBot(Bot):
    def __init__(self, weights: Path = SHIPPED) -> None:
        self._policy = load_policy(weights)

    def play(self, position: Position) -> Card:
        options = sensible(position)
        if len(options) == 1:
            return options[0]
        chances = self._policy.log_chances(as_seen(position.view))[0]
        return max(options, key=lambda card: chances[card.place])

    def pass_cards(self, position: Position) -> Sequence[Card]:
        batch, picks = as_seen(position.view), list[Card]()
        while len(picks) < position.count:
            if picks:
                batch.move(np.array([picks[-1].place]))
            picks.append(DECK[self._policy.log_chances(batch)[0].argmax()])
        return picks

    bury = pass_cards
