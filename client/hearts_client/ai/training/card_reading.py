"""Training the network of `ai/card_reading.py` to guess the hidden cards in the policy's own games."""

from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import nn

from hearts_client.ai.bits import Array, planes
from hearts_client.ai.card_reading import others, tells
from hearts_client.ai.policy import Policy
from hearts_client.ai.simulator import Batch, Step
from hearts_client.ai.training import selfplay
from hearts_client.ai.training.optimiser import descend, optimisers_for

_RATE, _LOOKS, _MINIBATCHES = (3e-3, 5e-5), 0.25, 8


def _examples(
    batch: Batch, policy: Policy, chance: np.random.Generator
) -> Iterator[tuple[Array, Array, Array]]:
    """At some of the turns: the tells; and by [hand, holder, card], where a card may be and where it is."""
    while batch.tricks_done < batch.rules.hand_size - 1:
        if batch.step is Step.PLAY and chance.random() < _LOOKS:
            rows, seats = batch.rows[:, None], others(batch)
            hidden = batch.unseen() & ~batch.passed[batch.rows, batch.turn]
            face_down = np.where(batch.kitty_winner[:, None] < 0, batch.kitty, batch.buried)[:, None]
            held = np.concatenate([batch.hands[rows, seats], face_down], axis=1) & hidden[:, None]
            barred = np.concatenate([batch.voids[rows, seats], np.zeros_like(face_down)], axis=1)
            barred[:, -1] = ~held[:, -1].any(1, keepdims=True)
            yield tells(batch), barred.repeat(13, axis=2) > 0, planes(held)
        logits = policy.logits(batch)
        batch.move((logits + chance.gumbel(size=logits.shape)).argmax(1))


def learn_to_read(weights: Mapping[str, Array], rounds: int, seed: int) -> tuple[dict[str, Array], float]:
    """The weights, and the last round's surprise at a card, in nats. It goes on from any that it is given."""
    torch.manual_seed(seed)
    policy, trained = Policy(weights), "read1.weight" in weights
    chance = np.random.default_rng(seed)
    inputs = tells(next(selfplay.deals(chance))).shape[2]
    sizes = {"read1": (inputs, 192), "read2": (192, 160), "read3": (160, 52)}
    layers = nn.ModuleDict({name: nn.Linear(*size) for name, size in sizes.items()})
    if trained:
        layers.load_state_dict({name: torch.tensor(weights[name]) for name in layers.state_dict()})
    rates = (_RATE[0] / 10, _RATE[1]) if trained else _RATE
    network = nn.Sequential(layers["read1"], nn.ReLU(), layers["read2"], nn.ReLU(), layers["read3"])
    optimisers = optimisers_for(network.parameters())
    for done in range(rounds):
        # Tables differ in their number of holders, so each is a tensor of its own.
        tables = [
            [torch.from_numpy(np.concatenate(column)) for column in zip(*examples, strict=True)]
            for batch in selfplay.deals(chance)
            if (examples := list(_examples(batch, policy, chance)))
        ]
        for part in range(_MINIBATCHES):
            surprise, cards = torch.zeros(()), torch.zeros(())
            for seen, barred, held in ([each[part::_MINIBATCHES] for each in table] for table in tables):
                chances = network(seen.contiguous()).masked_fill(barred, -1e4).log_softmax(1)
                surprise, cards = surprise - (chances * held).sum(), cards + held.sum()
            descend(surprise / cards, optimisers, float(np.interp(done / rounds, (0.2, 1), rates)))
    return {name: tensor.numpy() for name, tensor in layers.state_dict().items()}, (surprise / cards).item()
