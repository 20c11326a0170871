"""The training of both networks, which needs torch from the `train` extra.

The policy learns by self-play, with PPO and a critic that sees every hand. The card-reading network then
learns to guess the hidden cards in that policy's games.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch
from torch import Tensor, nn

from hearts_client.ai.network import SEATS, Features, PolicyNetwork, other_seats, reading_features
from hearts_client.ai.simulator import Array, Batch, HandStep, planes
from hearts_client.ai.training import selfplay
from hearts_client.ai.training.selfplay import DEALS_A_ROUND
from hearts_io.files import replace_bytes, replacing
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import Rules

_MINIBATCHES = 8
_CLIP = 0.2
_DECAY = 0.92
_RATE = (1.6e-3, 3e-5)  # at the start, and at the end
_ENTROPY = (0.035, 0.003)  # at the start, and at the end
_WIDTHS = {"trunk1": 192, "trunk2": 128, "scale": 80, "card2": 48}
# Trained weights are spoilt by the early rate and entropy, so they join the schedule this far along.
_INHERITED_PROGRESS = 0.9
_CRITIC_ROUNDS = 100  # Inherited weights come with no critic, so these first rounds train only that.
_SAVE_EVERY = 25
_ROUNDS_TO_ONE_OF_READING = 12


class Network(nn.Module):
    """The torch form of `PolicyNetwork`. Both give their weights the same names."""

    def __init__(self, table: int, card: int, widths: Sequence[int]) -> None:
        super().__init__()
        first, trunk, each, last = widths
        self.trunk1 = nn.Linear(table, first)
        self.trunk2 = nn.Linear(first, trunk)
        self.scale = nn.Linear(trunk, each)
        self.shift = nn.Linear(trunk, each)
        self.card1 = nn.Linear(card, each)
        self.card2 = nn.Linear(each, last)
        self.score = nn.Linear(last, 1)
        nn.init.zeros_(self.score.weight)

    def forward(self, table: Tensor, cards: Tensor, rows: Tensor) -> Tensor:
        trunk = self.trunk2(self.trunk1(table).relu()).relu()
        scale, shift = self.scale(trunk).index_select(0, rows), self.shift(trunk).index_select(0, rows)
        each = torch.addcmul(shift, self.card1(cards), 1 + scale).relu()
        scores: Tensor = self.score(self.card2(each).relu())[:, 0]
        return scores

    def weights(self) -> dict[str, Any]:
        return {name: tensor.numpy() for name, tensor in self.state_dict().items()}


class Trainer:
    def __init__(self, seed: int, start: Mapping[str, Any] | None = None) -> None:
        """Begin from random weights, or from `start`, which holds the arrays of a weights file."""
        torch.manual_seed(seed)
        self.seed = seed
        self.rounds_done = 0
        self.inherited = {name: torch.as_tensor(each).float() for name, each in (start or {}).items()}
        widths = [len(self.inherited[f"{name}.bias"]) for name in _WIDTHS] if start else [*_WIDTHS.values()]
        sample = Batch.dealt(Rules(), 1, 1, np.random.default_rng(0))
        features = Features(sample)
        first = np.zeros(1, np.int64)
        self.network = Network(features.table().shape[1], features.cards(first, first).shape[1], widths)
        if start:
            self.network.load_state_dict({name: self.inherited[name] for name in self.network.state_dict()})
        inputs = selfplay.critic_features(sample, features).shape[1]
        self.critic = nn.Sequential(
            nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 96), nn.ReLU(), nn.Linear(96, SEATS)
        )
        self.optimisers = optimisers_for([*self.network.parameters(), *self.critic.parameters()])

    @classmethod
    def resumed(cls, file: Path, seed: int) -> "Trainer":
        state = torch.load(file)
        if state["seed"] != seed:
            raise Failure(f"{file} was trained with --seed {state['seed']}. Give that, or another folder.")
        trainer = cls(seed, state.get("inherited"))
        trainer.rounds_done = state["rounds"]
        for part, saved in zip(trainer._parts(), state["parts"], strict=True):
            part.load_state_dict(saved)
        return trainer

    def _parts(self) -> Iterator[Any]:
        yield from (self.network, self.critic, *self.optimisers)

    def weights(self) -> dict[str, Any]:
        """Return the policy's weights, and any card-reading weights that training started from."""
        return {name: each.numpy() for name, each in self.inherited.items()} | self.network.weights()

    def save(self, folder: Path) -> None:
        state = {
            "seed": self.seed,
            "rounds": self.rounds_done,
            "parts": [part.state_dict() for part in self._parts()],
            "inherited": self.inherited,
        }
        torch.save(state, saved := BytesIO())
        replace_bytes(folder / "checkpoint.pt", saved.getvalue())
        _save_weights(folder, self.weights())

    def round(self, progress: float) -> dict[str, float]:
        """Play some hands and learn from them once. The random numbers follow from the seed and the round."""
        chance = np.random.default_rng([self.seed, self.rounds_done])
        data = self._gather(chance)
        critic_only = self.inherited and self.rounds_done < _CRITIC_ROUNDS
        if self.inherited and not critic_only:
            progress = _INHERITED_PROGRESS + (1 - _INHERITED_PROGRESS) * progress
        rate = float(np.interp(progress, (0.2, 1), _RATE))
        bonus = _ENTROPY[0] * (_ENTROPY[1] / _ENTROPY[0]) ** progress
        starts = data["options"].cumsum(0) - data["options"]
        # A choice that the policy was sure of teaches little, and a hand's states are much alike. So only a
        # share of each is used.
        data["share"] = (3 * (1 - data["log_chance"].exp())).clamp(0.1, 1)
        decisions, states = (
            torch.from_numpy(chance.permutation(np.flatnonzero(chance.random(size) < share)))
            for size, share in ((len(starts), data["share"].numpy()), (len(data["seen"]), 0.5))
        )
        for these, those in zip(decisions.chunk(_MINIBATCHES), states.chunk(_MINIBATCHES), strict=False):
            gain, entropy = self._gain(data, these, starts[these])
            error = ((self.critic(data["seen"].index_select(0, those)) - data["target"][those]) ** 2).mean()
            descend(error if critic_only else error - gain - bonus * entropy, self.optimisers, rate)
        self.rounds_done += 1
        return {"entropy": entropy.item(), "critic error": error.item(), "moons": data["moons"].mean().item()}

    def _gather(self, chance: np.random.Generator) -> dict[str, Tensor]:
        policy = PolicyNetwork(self.network.weights())
        gathered = []
        for batch in selfplay.deals(chance):
            turns, result = selfplay.play(batch, policy, chance)
            seen = np.concatenate([turn.seen_by_critic for turn in turns])
            with torch.no_grad():
                values = np.split(self.critic(torch.from_numpy(seen)).numpy(), len(turns))
            advantages, targets = selfplay.advantages_and_targets(turns, values, result, _DECAY)
            moons = (batch.penalties == batch.rules.moon_points).any(1) * 1.0
            columns = {
                name: [getattr(turn, name) for turn in turns]
                for name in ("table", "cards", "options", "chosen", "log_chance")
            }
            gathered.append(
                columns | {"seen": [seen], "target": targets, "advantage": advantages, "moons": [moons]}
            )
        data = {
            name: torch.from_numpy(np.concatenate([a for each in gathered for a in each[name]]))
            for name in gathered[0]
        }
        data["advantage"] = (data["advantage"] / data["advantage"].std()).float()
        return data

    def _gain(self, data: dict[str, Tensor], these: Tensor, starts: Tensor) -> tuple[Tensor, Tensor]:
        """Return PPO's clipped objective on these decisions, and their mean entropy."""
        options = data["options"][these]
        rows = torch.repeat_interleave(options)
        firsts = options.cumsum(0) - options
        nth = torch.arange(len(rows)) - firsts[rows]
        scores = self.network(
            data["table"].index_select(0, these), data["cards"].index_select(0, starts[rows] + nth), rows
        )
        logits = (
            torch.full((len(these), int(options.max())), -1e4).index_put((rows, nth), scores).log_softmax(1)
        )
        ratio = (logits.gather(1, data["chosen"][these, None])[:, 0] - data["log_chance"][these]).exp()
        advantage = data["advantage"][these]
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantage)
        weight = nn.functional.normalize(1 / data["share"][these], p=1, dim=0)
        return gain @ weight, -(logits.exp() * logits).sum(1) @ weight


def _save_weights(folder: Path, weights: dict[str, Any]) -> None:
    halves: dict[str, Any] = {name: array.astype(np.float16) for name, array in weights.items()}
    with replacing(folder / "weights.npz") as draft, draft.open("wb") as opened:
        np.savez_compressed(opened, **halves)


def _begun(seed: int, start: Path | None) -> Trainer:
    if start is None:
        return Trainer(seed)
    try:
        with np.load(start) as arrays:
            return Trainer(seed, dict(arrays))
    except (ValueError, TypeError, KeyError, RuntimeError, EOFError, BadZipFile):
        raise Failure(f"{start} is not a weights file that hearts train wrote.") from None


def train(folder: Path, deals: int, seed: int, start: Path | None, report: Callable[[str], None]) -> None:
    """Train until `deals` have been played in all, saving into the folder as it goes.

    It resumes from the folder's checkpoint if there is one, and otherwise begins from `start`.
    """
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "checkpoint.pt"
    rounds = max(1, deals // DEALS_A_ROUND)
    trainer = Trainer.resumed(checkpoint, seed) if checkpoint.exists() else _begun(seed, start)
    while trainer.rounds_done < rounds:
        figures = trainer.round(trainer.rounds_done / rounds)
        if trainer.rounds_done % _SAVE_EVERY == 0 or trainer.rounds_done == rounds:
            trainer.save(folder)
            shown = ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
            report(f"{trainer.rounds_done * DEALS_A_ROUND:,} deals: {shown}")
    weights = trainer.weights()
    report("Learning to read the cards.")
    reading, surprise = learn_to_read(weights, 1 + rounds // _ROUNDS_TO_ONE_OF_READING, seed)
    _save_weights(folder, weights | reading)
    report(f"Done: a hidden card's holder is a surprise of {surprise:.3f} nats.")


_READING_RATE = (3e-3, 5e-5)
_LOOKS = 0.25  # This share of the turns become examples.
_READING_MINIBATCHES = 8


def _examples(
    batch: Batch, policy: PolicyNetwork, chance: np.random.Generator
) -> Iterator[tuple[Array, Array, Array]]:
    """Play the batch, and at some of its turns yield an example for the card-reading network.

    An example is the features, and two [hand, holder, card] arrays: where a card cannot be, and where it is.
    """
    while batch.tricks_done < batch.rules.hand_size - 1:
        if batch.step is HandStep.PLAY and chance.random() < _LOOKS:
            rows = batch.rows[:, None]
            seats = other_seats(batch)
            hidden = batch.unseen() & ~batch.passed[batch.rows, batch.turn]
            face_down = np.where(batch.kitty_winner[:, None] < 0, batch.kitty, batch.buried)[:, None]
            held = np.concatenate([batch.hands[rows, seats], face_down], axis=1) & hidden[:, None]
            barred = np.concatenate([batch.voids[rows, seats], np.zeros_like(face_down)], axis=1)
            barred[:, -1] = ~held[:, -1].any(1, keepdims=True)
            yield reading_features(batch), barred.repeat(13, axis=2) > 0, planes(held)
        logits = policy.logits(batch)
        batch.move((logits + chance.gumbel(size=logits.shape)).argmax(1))


def learn_to_read(weights: Mapping[str, Array], rounds: int, seed: int) -> tuple[dict[str, Array], float]:
    """Train the card-reading network, going on from its part of `weights` if there is one.

    Returns its weights, and its mean surprise at a hidden card in the last round, in nats.
    """
    torch.manual_seed(seed)
    policy = PolicyNetwork(weights)
    trained = "read1.weight" in weights
    chance = np.random.default_rng(seed)
    inputs = reading_features(next(selfplay.deals(chance))).shape[2]
    sizes = {"read1": (inputs, 192), "read2": (192, 160), "read3": (160, 52)}
    layers = nn.ModuleDict({name: nn.Linear(*size) for name, size in sizes.items()})
    if trained:
        layers.load_state_dict({name: torch.tensor(weights[name]) for name in layers.state_dict()})
    rates = (_READING_RATE[0] / 10, _READING_RATE[1]) if trained else _READING_RATE
    network = nn.Sequential(layers["read1"], nn.ReLU(), layers["read2"], nn.ReLU(), layers["read3"])
    optimisers = optimisers_for(network.parameters())
    for done in range(rounds):
        # Tables differ in their number of holders, so each is a tensor of its own.
        tables = [
            [torch.from_numpy(np.concatenate(column)) for column in zip(*examples, strict=True)]
            for batch in selfplay.deals(chance)
            if (examples := list(_examples(batch, policy, chance)))
        ]
        for part in range(_READING_MINIBATCHES):
            surprise, cards = torch.zeros(()), torch.zeros(())
            for seen, barred, held in (
                [each[part::_READING_MINIBATCHES] for each in table] for table in tables
            ):
                chances = network(seen.contiguous()).masked_fill(barred, -1e4).log_softmax(1)
                surprise = surprise - (chances * held).sum()
                cards = cards + held.sum()
            descend(surprise / cards, optimisers, float(np.interp(done / rounds, (0.2, 1), rates)))
    return {name: tensor.numpy() for name, tensor in layers.state_dict().items()}, (surprise / cards).item()


_NARROW = 6  # A matrix with no more rows than this is an output, which does better with Adam.


def optimisers_for(parameters: Iterable[nn.Parameter]) -> list[torch.optim.Optimizer]:
    matrices, rest = list[nn.Parameter](), list[nn.Parameter]()
    for each in parameters:
        (matrices if each.dim() == 2 and min(each.shape) > _NARROW else rest).append(each)
    return [Muon(matrices), torch.optim.Adam(rest, betas=(0.9, 0.99))]


def descend(loss: torch.Tensor, optimisers: list[torch.optim.Optimizer], rate: float) -> None:
    """Take one step of gradient descent on the loss."""
    torch.autograd.backward(loss)
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = rate
        optimiser.step()
        optimiser.zero_grad()


class Muon(torch.optim.Optimizer):
    """An optimiser with momentum that makes each matrix's step nearly orthogonal.

    Torch has its own, but that needs bfloat16, which is slow on most CPUs.
    """

    def __init__(self, matrices: list[nn.Parameter]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:
        rate = self.param_groups[0]["lr"]
        for matrix in (each for each in self.param_groups[0]["params"] if each.grad is not None):
            momentum = (
                self.state[matrix].setdefault("momentum", torch.zeros_like(matrix)).lerp_(matrix.grad, 0.1)
            )
            tall = matrix.shape[0] > matrix.shape[1]
            step = matrix.grad.lerp(momentum, 0.9)
            step = (step.T if tall else step) / (step.norm() + 1e-12)
            for _ in range(5):  # Newton-Schulz
                square = step @ step.T
                step = torch.addmm(
                    step, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), step, beta=3.4445
                )
            matrix.mul_(1 - 0.02 * rate).sub_(
                step.T if tall else step, alpha=rate * 0.2 * max(matrix.shape) ** 0.5
            )
