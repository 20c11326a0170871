"""Training both networks, which needs torch from the `train` extra.

The policy learns by self-play, with PPO and a critic that sees every hand: first for each hand's points, and
in a last stage for the game. The card-reading network then learns to guess the hidden cards in that policy's
games. Each core has a worker, which plays its own deals and adds its gradients to the others'.

A run's folder holds `checkpoint.pt`, from which it resumes exactly, and `weights.npz`. That also has the
critic and the count of deals, so a run whose checkpoint is lost goes on from there, with only a fresh
optimiser.
"""

import signal
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from pickle import UnpicklingError
from threading import Barrier, BrokenBarrierError
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch
from attrs import frozen
from torch import Tensor, nn

from hearts_client.ai.features import Decisions
from hearts_client.ai.network import (
    TRAINING_ONLY,
    PolicyNetwork,
    load_policy,
    migrated,
    other_seats,
    reading_features,
)
from hearts_client.ai.simulator import Array, Batch, HandStep, planes
from hearts_client.ai.training import selfplay
from hearts_client.ai.training.models import Critic, Optimiser, Policy, Reader, Worker
from hearts_io.files import replace_bytes, replacing
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import Rules

_PROGRESS = f"{TRAINING_ONLY}progress"
# Numpy and torch raise these for a file that is cut short, or is some other file.
_DAMAGE = ValueError, TypeError, LookupError, RuntimeError, EOFError, BadZipFile, UnpicklingError
_CLIP = 0.2
_USUAL_ADVANTAGE = 0.2  # Advantages are divided by this, so that the entropy's bonus has a fixed scale.
_ENTROPY = 0.04, 0.005  # These are the bonus at the start and at the end.
_LAST_RATE = 3e-5
_WARM_UP_DEALS = 5000
# The early rate and bonus would spoil trained weights, so those join the schedule this far along.
_INHERITED_PROGRESS = 0.9
_CRITIC_DEALS = 76_800  # If inherited weights come with no critic, this many deals first train only that.
_SAVE_SECONDS = 60
_MEASURE_EVERY = 500_000
_MEASURED_DEALS = 4000
_PATIENCE_SECONDS = 300  # A worker that has waited this long for the others takes the run to be dead.
_FIRST_FORMATS_ROUND = 768  # The checkpoints of releases up to 0.2.0 count rounds of this many deals.
_DEALS_TO_ONE_OF_READING = 12
_MOST_READING_DEALS = 600_000
_READING_RATES = 3e-3, 5e-5
_TURNS_READ = 0.25  # This share of the turns become examples for reading the cards.


@frozen
class Recipe:
    """How a run learns. A short run does best with small rounds, and a long one with larger."""

    deals: int
    round: int  # This many deals are played, by all the workers together, before they are learned from.
    steps: int  # Each round's examples are split among this many steps.
    rate: float
    varied: float = 0.25  # This share of the deals have other rules than the standard ones.
    last_stage: float = 0.15  # In this last share of the run, it learns to play to win the game.
    in_games: float = 0.6  # This share of the last stage's deals have totals.

    @classmethod
    def for_run(cls, deals: int) -> "Recipe":
        if deals <= 500_000:
            return cls(deals, 256, 4, 3e-3)
        return cls(deals, 512, 6, 3e-3) if deals <= 5_000_000 else cls(deals, 1024, 8, 2.2e-3)


class Trainer:
    """The networks and how far they have got. Each worker has a copy, and the copies share their tensors."""

    def __init__(self, seed: int, workers: int, start: Mapping[str, Any] | None = None) -> None:
        """Begin from random weights, or from `start`, which holds the arrays of a weights file."""
        torch.manual_seed(seed)
        self.seed = seed
        self.deals = 0
        self.is_inherited = start is not None
        self.critic_alone_until = 0
        self.policy = Policy(start and migrated(start))
        self.critic = Critic()
        self.reading = {
            name: np.asarray(each) for name, each in (start or {}).items() if name.startswith("read")
        }
        critic = _with_prefix(start or {}, f"{TRAINING_ONLY}critic.")
        if critic:
            self.critic.load(critic)
        elif start:
            self.critic_alone_until = _CRITIC_DEALS
        self.optimiser = Optimiser([*self.policy.parameters(), *self.critic.parameters()], workers)

    def arrays(self, precision: type = np.float32) -> dict[str, Array]:
        """Return all that a weights file holds."""
        critic = {f"{TRAINING_ONLY}critic.{name}": each for name, each in self.critic.arrays().items()}
        weights = self.policy.arrays() | self.reading | critic
        progress = np.array([self.seed, self.deals, self.is_inherited, self.critic_alone_until])
        return {name: each.astype(precision) for name, each in weights.items()} | {_PROGRESS: progress}

    def save(self, folder: Path) -> None:
        weights = {name: torch.from_numpy(each) for name, each in self.arrays().items()}
        torch.save({"weights": weights, "optimiser": self.optimiser.state}, saved := BytesIO())
        replace_bytes(folder / "checkpoint.pt", saved.getvalue())
        self.save_weights(folder)

    def save_weights(self, folder: Path) -> None:
        arrays: dict[str, Any] = self.arrays(np.float16)
        with replacing(folder / "weights.npz") as draft, draft.open("wb") as opened:
            np.savez_compressed(opened, **arrays)

    def round(self, recipe: Recipe, worker: Worker) -> dict[str, float]:
        """Play some deals and learn from them once. The random numbers follow from the seed and the count."""
        chance = np.random.default_rng([self.seed, self.deals, worker.number])
        policy = PolicyNetwork(self.policy.arrays())
        examples: defaultdict[str, list[Array]] = defaultdict(list)
        is_last_stage = self._progress(recipe) >= 1 - recipe.last_stage
        in_games = recipe.in_games * is_last_stage
        for batch in selfplay.deals(recipe.round // worker.team_size, recipe.varied, chance, in_games):
            selfplay.play(batch, policy, self.critic.judge, chance, examples)
        data = {name: torch.from_numpy(np.concatenate(arrays)) for name, arrays in examples.items()}
        data["first_card"] = data["options"].cumsum(0) - data["options"]
        rate, bonus = self._schedule(recipe)
        decisions, states = (
            torch.from_numpy(chance.permutation(len(data[name]))).tensor_split(recipe.steps)
            for name in ("options", "target")
        )
        for these, those in zip(decisions, states, strict=True):
            gain, entropy = self._gain(data, these)
            values = self.critic(
                *(data[name].index_select(0, those) for name in ("critic_suits", "critic_table"))
            )
            error = ((values - data["target"][those]) ** 2).mean()
            torch.autograd.backward(
                error if self.deals < self.critic_alone_until else error - gain - bonus * entropy
            )
            self.optimiser.step(rate, worker)
        self.deals += recipe.round // worker.team_size * worker.team_size
        return {
            "entropy": entropy.item(),
            "critic error": error.item(),
            "moons": data["moons"].float().mean().item(),
        }

    def _progress(self, recipe: Recipe) -> float:
        progress = self.deals / recipe.deals
        if self.is_inherited and self.deals >= self.critic_alone_until:
            return _INHERITED_PROGRESS + (1 - _INHERITED_PROGRESS) * progress
        return progress

    def _schedule(self, recipe: Recipe) -> tuple[float, float]:
        """Return the learning rate and the entropy's bonus for this point of the run."""
        progress = self._progress(recipe)
        rate = float(np.interp(progress, (0.2, 1), (recipe.rate, _LAST_RATE)))
        warmth = min(1, (self.deals + recipe.round) / _WARM_UP_DEALS)
        return rate * warmth, _ENTROPY[0] * (_ENTROPY[1] / _ENTROPY[0]) ** progress

    def _gain(self, data: dict[str, Tensor], these: Tensor) -> tuple[Tensor, Tensor]:
        """Return PPO's clipped objective on these decisions, and their mean entropy."""
        options = data["options"][these]
        rows = torch.repeat_interleave(options)
        nth = torch.arange(len(rows)) - (options.cumsum(0) - options)[rows]
        cards = data["first_card"][these][rows] + nth
        table, suits = (data[name].index_select(0, these) for name in ("table", "suits"))
        scores = self.policy(
            table, suits, data["cards"].index_select(0, cards), rows, data["suit_of_card"][cards]
        )
        logits = (
            torch.full((len(these), int(options.max())), -1e4).index_put((rows, nth), scores).log_softmax(1)
        )
        ratio = (logits.gather(1, data["chosen"][these, None])[:, 0] - data["log_chance"][these]).exp()
        advantage = data["advantage"][these] / _USUAL_ADVANTAGE
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantage)
        weight = nn.functional.normalize(data["weight"][these], p=1, dim=0)
        return gain @ weight, -(logits.exp() * logits).sum(1) @ weight


def _with_prefix(arrays: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    return {name.removeprefix(prefix): each for name, each in arrays.items() if name.startswith(prefix)}


def _read_weights(file: Path, seed: int, workers: int) -> tuple[Trainer, dict[str, Array]]:
    try:
        with np.load(file) as saved:
            arrays = dict(saved)
        return Trainer(seed, workers, arrays), arrays
    except _DAMAGE:
        raise Failure(f"{file} is not a weights file that hearts train wrote.") from None


def _read_checkpoint(file: Path, seed: int, workers: int) -> tuple[Trainer, dict[str, Array]] | None:
    """Return None if the checkpoint is damaged."""
    try:
        state = torch.load(BytesIO(file.read_bytes()))
        arrays = state["weights"] if "weights" in state else _first_checkpoint_as_weights(state)
        arrays = {name: np.asarray(each) for name, each in arrays.items()}
        trainer = Trainer(seed, workers, arrays)
        for name, saved in state.get("optimiser", {}).items():
            trainer.optimiser.state[name].copy_(saved)
    except _DAMAGE:
        return None
    return trainer, arrays


def open_run(folder: Path, seed: int, workers: int, start: Path | None) -> Trainer:
    """Resume from the folder's checkpoint or, failing that, its weights. Otherwise begin from `start`."""
    checkpoint = folder / "checkpoint.pt"
    weights = folder / "weights.npz"
    if not checkpoint.exists() and not weights.exists():
        return _read_weights(start, seed, workers)[0] if start else Trainer(seed, workers)
    saved = _read_checkpoint(checkpoint, seed, workers) if checkpoint.exists() else None
    if not saved and not weights.exists():
        raise Failure(f"{checkpoint} is damaged, and there is no weights.npz beside it to go on from.")
    trainer, arrays = saved or _read_weights(weights, seed, workers)
    if _PROGRESS in arrays:
        its_seed, trainer.deals, is_inherited, trainer.critic_alone_until = arrays[_PROGRESS].tolist()
        trainer.is_inherited = bool(is_inherited)
        if its_seed != seed:
            raise Failure(f"{folder} was trained with --seed {its_seed}. Give that, or another folder.")
    return trainer


def _first_checkpoint_as_weights(state: dict[str, Any]) -> dict[str, Any]:
    """Read a checkpoint of 0.2.0 or earlier. Its critic had other inputs, so a new one is trained first."""
    deals = state["rounds"] * _FIRST_FORMATS_ROUND
    inherited = state.get("inherited") or {}
    progress = [state["seed"], deals, bool(inherited), deals + _CRITIC_DEALS]
    return {**inherited, **state["parts"][0], _PROGRESS: progress}


def _set_up_torch() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


def _work(trainer: Trainer, recipe: Recipe, worker: Worker) -> None:
    """Be one of the workers other than the first, until the run is finished or the first has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _set_up_torch()
    with suppress(BrokenBarrierError):
        while trainer.deals < recipe.deals:
            trainer.round(recipe, worker)


@contextmanager
def _team(trainer: Trainer, recipe: Recipe, size: int) -> Iterator[Worker]:
    """Start the other workers, and yield the first one's place. They share the trainer's tensors."""
    context = torch.multiprocessing.get_context("spawn")
    barrier = context.Barrier(size, timeout=_PATIENCE_SECONDS)
    others = [
        context.Process(target=_work, args=(trainer, recipe, Worker(number, size, barrier)), daemon=True)
        for number in range(1, size)
    ]
    try:
        for each in others:
            each.start()
        yield Worker(0, size, barrier)
    except BrokenBarrierError:
        raise Failure("A worker has stopped. Run the command again to resume.") from None
    finally:
        for each in others:
            each.kill()


def train(
    folder: Path, recipe: Recipe, seed: int, start: Path | None, workers: int, report: Callable[[str], None]
) -> None:
    """Train until the recipe's deals have been played in all, saving into the folder as it goes."""
    _set_up_torch()
    folder.mkdir(parents=True, exist_ok=True)
    trainer = open_run(folder, seed, workers, start)
    saved_at = time.monotonic()
    with _team(trainer, recipe, workers) as worker:
        while trainer.deals < recipe.deals:
            milestones = trainer.deals // _MEASURE_EVERY
            figures = trainer.round(recipe, worker)
            is_milestone = trainer.deals // _MEASURE_EVERY > milestones
            if is_milestone or trainer.deals >= recipe.deals or time.monotonic() > saved_at + _SAVE_SECONDS:
                trainer.save(folder)
                saved_at = time.monotonic()
                shown = ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
                report(f"{trainer.deals:,} deals: {shown}")
            if is_milestone:
                policy = PolicyNetwork(trainer.policy.arrays())
                lead, error = selfplay.lead_over(
                    policy, load_policy(), Rules(), _MEASURED_DEALS, trainer.deals
                )
                report(f"{trainer.deals:,} deals: {lead:+.2f} ± {error:.2f} points a hand against strong")
    report("Learning to read the cards.")
    deals = min(recipe.deals // _DEALS_TO_ONE_OF_READING, _MOST_READING_DEALS)
    surprise = learn_to_read(trainer, 1 + deals // recipe.round, recipe)
    trainer.save_weights(folder)
    report(f"Done: a hidden card's holder is a surprise of {surprise:.3f} nats.")


def _reading_examples(
    batch: Batch, policy: PolicyNetwork, chance: np.random.Generator
) -> Iterator[tuple[Array, Array, Array]]:
    """Play the batch, and at some of its turns yield an example for the card-reading network.

    An example is the features, and two [hand, holder, card] arrays: where a card cannot be, and where it is.
    """
    while batch.tricks_done < batch.rules.hand_size - 1:
        if batch.step is HandStep.PLAY and chance.random() < _TURNS_READ:
            rows = batch.rows[:, None]
            seats = other_seats(batch)
            hidden = batch.unseen() & ~batch.passed[batch.rows, batch.turn]
            face_down = np.where(batch.kitty_winner[:, None] < 0, batch.kitty, batch.buried)[:, None]
            held = np.concatenate([batch.hands[rows, seats], face_down], axis=1) & hidden[:, None]
            barred = np.concatenate([batch.voids[rows, seats], np.zeros_like(face_down)], axis=1)
            barred[:, -1] = ~held[:, -1].any(1, keepdims=True)
            yield reading_features(batch), barred.repeat(13, axis=2) > 0, planes(held)
        selfplay.sample_move(batch, Decisions(batch, policy.in_runs), policy, chance)


def learn_to_read(trainer: Trainer, rounds: int, recipe: Recipe) -> float:
    """Train the card-reading network, and return its last mean surprise at a hidden card, in nats."""
    torch.manual_seed(trainer.seed)
    chance = np.random.default_rng(trainer.seed)
    policy = PolicyNetwork(trainer.policy.arrays())
    reader = Reader()
    first_rate, last_rate = _READING_RATES
    if trainer.reading:
        reader.load(trainer.reading)
        first_rate /= 10
    optimiser = Optimiser(list(reader.parameters()), 1)
    alone = Worker(0, 1, Barrier(1))
    for done in range(rounds):
        # Tables differ in their number of holders, so each is a tensor of its own.
        tables = [
            [torch.from_numpy(np.concatenate(column)) for column in zip(*examples, strict=True)]
            for batch in selfplay.deals(recipe.round, recipe.varied, chance, recipe.in_games)
            if (examples := list(_reading_examples(batch, policy, chance)))
        ]
        for step in range(recipe.steps):
            parts = [[each[step :: recipe.steps] for each in table] for table in tables]
            logs = [
                reader(seen.contiguous()).masked_fill(barred, -1e4).log_softmax(1) * held
                for seen, barred, held in parts
            ]
            surprise = -torch.stack([each.sum() for each in logs]).sum() / sum(
                held.sum() for *_, held in parts
            )
            torch.autograd.backward(surprise)
            optimiser.step(float(np.interp(done / rounds, (0.2, 1), (first_rate, last_rate))), alone)
    trainer.reading = reader.arrays()
    return float(surprise.detach())
