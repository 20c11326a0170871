"""The networks in torch, and the optimiser that trains them on several cores at once."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hearts_client.ai.features import SEATS, as_rows
from hearts_client.ai.network import reading_features, sample_features
from hearts_client.ai.simulator import Array
from hearts_client.ai.training.selfplay import critic_features

# These are the widths of the policy's layers. Weights that training starts from keep their own.
_WIDTHS = {"suit": 96, "trunk1": 256, "trunk2": 160, "card1": 96, "card2": 64}
_CRITIC_SUIT = 112
_CRITIC_TRUNK = 224
_WEIGHT_DECAY = 0.02
_NARROW = SEATS  # A matrix with no more rows than this is an output, which does better with Adam.


class Model(nn.Module):
    def arrays(self) -> dict[str, Array]:
        return {name: tensor.numpy() for name, tensor in self.state_dict().items()}

    def load(self, arrays: Mapping[str, Any]) -> None:
        self.load_state_dict({name: torch.as_tensor(arrays[name]) for name in self.state_dict()})


def _joined(suits: Tensor, table: Tensor) -> Tensor:
    """Put the table beside the [hand, suit, unit] readings of the suits. The two minor suits' are added."""
    short_minor, long_minor, hearts, spades = suits.unbind(1)
    return torch.cat([short_minor + long_minor, hearts, spades, table], 1)


class Policy(Model):
    """The torch form of `PolicyNetwork`. Both give their weights the same names."""

    def __init__(self, start: Mapping[str, Any] | None) -> None:
        super().__init__()
        suit, wide, trunk, each, last = (
            len(start[f"{name}.bias"]) if start else _WIDTHS[name] for name in _WIDTHS
        )
        features = sample_features()
        first = np.zeros(1, np.int64)
        self.suit = nn.Linear(as_rows(features.suit_features(), 4).shape[1], suit)
        self.trunk1 = nn.Linear(3 * suit + as_rows(features.table(), 1).shape[1], wide)
        self.block = nn.Linear(wide, wide)
        self.trunk2 = nn.Linear(wide, trunk)
        self.scale = nn.Linear(trunk, each)
        self.shift = nn.Linear(trunk, each)
        self.card1 = nn.Linear(as_rows(features.choice_features(first, first, first), 1).shape[1], each)
        self.card_suit = nn.Linear(suit, each)
        self.card2 = nn.Linear(each, last)
        self.score = nn.Linear(last, 1)
        self.register_buffer("in_runs", torch.ones(1))
        nn.init.zeros_(self.score.weight)
        if start:
            self.load(start)

    def forward(
        self, table: Tensor, suits: Tensor, cards: Tensor, rows: Tensor, suit_of_card: Tensor
    ) -> Tensor:
        suits = self.suit(suits).relu_()
        trunk = self.trunk1(_joined(suits, table)).relu_()
        trunk = self.trunk2(trunk + self.block(trunk).relu_()).relu_()
        each = self.card1(cards) + self.card_suit(
            suits.flatten(0, 1).index_select(0, 4 * rows + suit_of_card)
        )
        scale = (1 + self.scale(trunk)).index_select(0, rows)
        each = torch.addcmul(self.shift(trunk).index_select(0, rows), each, scale).relu_()
        scores: Tensor = self.score(self.card2(each).relu_())[:, 0]
        return scores


class Critic(Model):
    """It sees every hand, and says how much each seat's edge will yet change. Only training uses it."""

    def __init__(self) -> None:
        super().__init__()
        features = sample_features()
        self.suit = nn.Linear(critic_features(features).shape[2], _CRITIC_SUIT)
        self.trunk = nn.Linear(3 * _CRITIC_SUIT + as_rows(features.table(), 1).shape[1], _CRITIC_TRUNK)
        self.block = nn.Linear(_CRITIC_TRUNK, _CRITIC_TRUNK)
        self.value = nn.Linear(_CRITIC_TRUNK, SEATS)

    def forward(self, suits: Tensor, table: Tensor) -> Tensor:
        # Taking the suits first spares a copy, when the features come straight from self-play.
        by_suit = self.suit(suits.transpose(0, 1).flatten(0, 1)).relu_().view(4, len(table), -1)
        trunk = self.trunk(_joined(by_suit.transpose(0, 1), table)).relu_()
        values: Tensor = self.value(trunk + self.block(trunk).relu_())
        return values

    @torch.no_grad()
    def judge(self, suits: Array, table: Array) -> Array:
        values: Array = self(torch.from_numpy(suits), torch.from_numpy(table)).numpy()
        return values


class Reader(Model):
    """The torch form of the card-reading network."""

    def __init__(self) -> None:
        super().__init__()
        self.read1 = nn.Linear(reading_features(sample_features().batch).shape[2], 192)
        self.read2 = nn.Linear(192, 160)
        self.read3 = nn.Linear(160, 52)

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.read3(self.read2(self.read1(features).relu_()).relu_())
        return logits


class Worker(NamedTuple):
    """One of the processes that train together."""

    number: int
    team_size: int
    barrier: Any  # Its `wait` returns when every worker has called it.


class Optimiser:
    """Muon for matrices, which makes each step nearly orthogonal, and Adam for the rest.

    The weights and this are in shared memory. Each worker adds its gradients, and then updates only its own
    share of the weights. Torch has its own Muon, but that needs bfloat16, which is slow on most processors.
    """

    def __init__(self, parameters: Sequence[nn.Parameter], workers: int) -> None:
        self.parameters = parameters
        self.state = {"steps": torch.zeros(len(parameters))}
        for number, each in enumerate(parameters):
            self.state[f"momentum {number}"] = torch.zeros_like(each)
            if not _is_matrix(each):
                self.state[f"variance {number}"] = torch.zeros_like(each)
        self._gradients = [torch.zeros(workers, *each.shape) for each in parameters]
        loads = [0] * workers
        self._owners = [0] * len(parameters)
        for number in sorted(range(len(parameters)), key=lambda number: -_cost(parameters[number])):
            self._owners[number] = loads.index(min(loads))
            loads[self._owners[number]] += _cost(parameters[number])

    @torch.no_grad()
    def step(self, rate: float, worker: Worker) -> None:
        """Take one step down the mean of the workers' gradients. A weight with no gradient stays as it is."""
        used = [number for number, each in enumerate(self.parameters) if each.grad is not None]
        for number in used:
            self._gradients[number][worker.number] = self.parameters[number].grad
            self.parameters[number].grad = None
        worker.barrier.wait()
        for number in used:
            if self._owners[number] == worker.number:
                self._update(number, self._gradients[number].mean(0), rate)
        worker.barrier.wait()

    def _update(self, number: int, gradient: Tensor, rate: float) -> None:
        weight = self.parameters[number]
        momentum = self.state[f"momentum {number}"].lerp_(gradient, 0.1)
        if _is_matrix(weight):
            step = _orthogonal(gradient.lerp(momentum, 0.9))
            weight.mul_(1 - _WEIGHT_DECAY * rate).sub_(step, alpha=rate * 0.2 * max(weight.shape) ** 0.5)
        else:
            steps = int(self.state["steps"][number].add_(1))
            variance = self.state[f"variance {number}"].lerp_(gradient**2, 0.01) / (1 - 0.99**steps)
            weight.addcdiv_(momentum, variance.sqrt() + 1e-8, value=-rate / (1 - 0.9**steps))


def _is_matrix(weight: Tensor) -> bool:
    return bool(weight.dim() == 2 and min(weight.shape) > _NARROW)


def _cost(weight: Tensor) -> int:
    return (
        min(weight.shape) ** 2 * (2 * max(weight.shape) + min(weight.shape)) if _is_matrix(weight) else 10**5
    )


def _orthogonal(matrix: Tensor) -> Tensor:
    """Return a nearly orthogonal matrix that points the same way, by Newton-Schulz iteration."""
    is_tall = matrix.shape[0] > matrix.shape[1]
    step = (matrix.T if is_tall else matrix) / (matrix.norm() + 1e-12)
    for _ in range(4):
        square = step @ step.T
        step = torch.addmm(
            step, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), step, beta=3.4445
        )
    return step.T if is_tall else step
