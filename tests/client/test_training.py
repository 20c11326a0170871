"""A tiny training. It needs the `train` extra, which `.ci/run` installs for it."""

import shutil
from importlib.util import find_spec

import numpy as np
import pytest

from hearts_client.ai.features import Decisions
from hearts_client.ai.network import PolicyNetwork
from hearts_client.ai.simulator import Batch
from hearts_client.ai.training import selfplay
from hearts_client.cli.bots import train
from hearts_client.runners.catalog import find_bot
from hearts_client.runners.python_bots import load_bot
from hearts_client.sdk import World
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import Rules
from tests.support import FIXTURES
from tests.support.positions import dealt

pytestmark = [
    pytest.mark.skipif(not find_spec("torch"), reason="needs the train extra"),
    pytest.mark.timeout(300),
    pytest.mark.slow,
]


ROUND = 32
FIRST_WEIGHTS = FIXTURES / "weights-0.2.0.npz"


@pytest.fixture(autouse=True)
def small_rounds(monkeypatch):
    from hearts_client.ai.training.trainer import Recipe

    monkeypatch.setattr(Recipe, "for_run", lambda deals: Recipe(deals, ROUND, 2, 3e-3, varied=0.5))
    monkeypatch.setattr("torch.set_flush_denormal", lambda _: None)  # It would outlast the test.


def run(folder, rounds, *more, workers=1):
    words = [folder, "--deals", rounds * ROUND, "--workers", workers, *more]
    train.main(list(map(str, words)), standalone_mode=False)
    return dict(np.load(folder / "weights.npz"))


@pytest.mark.parametrize("workers", [1, 2])
def test_it_is_seeded_resumable_and_gives_weights_that_a_bot_can_use(tmp_path, workers):
    straight = run(tmp_path / "straight", 2, workers=workers)
    halfway = run(tmp_path / "resumed", 1, workers=workers)
    resumed = run(tmp_path / "resumed", 2, workers=workers)
    assert all(np.array_equal(straight[name], resumed[name]) for name in straight)
    assert not np.array_equal(halfway["score.weight"], resumed["score.weight"])
    assert len(World(dealt()).play_out(load_bot(find_bot(str(tmp_path / "resumed/weights.npz"))))) == 4


MISHAPS = {
    "lost": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:5000]),
    "overwritten": lambda file: file.write_text("a letter"),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_run_whose_checkpoint_is_lost_goes_on_from_its_weights(tmp_path, mishap):
    halfway = run(tmp_path, 2)
    MISHAPS[mishap](tmp_path / "checkpoint.pt")
    after = run(tmp_path, 3)
    assert after["training.progress"].tolist() == [1, 3 * ROUND, 0, 0]
    assert (
        0 < abs(after["training.critic.trunk.weight"] - halfway["training.critic.trunk.weight"]).max() < 0.01
    )


def test_torch_and_numpy_give_the_same_scores():
    import torch

    from hearts_client.ai.training.models import Policy

    policy = Policy(None)
    torch.nn.init.normal_(policy.score.weight)
    decisions = Decisions(Batch.dealt(Rules(), 1, 5, np.random.default_rng(0)))
    inputs = (
        decisions.table,
        selfplay.by_hand(decisions.suits),
        decisions.cards,
        decisions.rows,
        decisions.suit_places // 5,
    )
    in_torch = policy(*map(torch.from_numpy, inputs)).detach().numpy()
    assert np.allclose(in_torch, PolicyNetwork(policy.arrays()).scores(decisions), atol=1e-5)


def test_it_starts_from_weights_of_the_first_format_and_leaves_them_alone_until_it_has_a_critic(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("hearts_client.ai.training.trainer._CRITIC_DEALS", ROUND)
    first = np.load(FIRST_WEIGHTS)["trunk2.weight"]
    assert np.array_equal(run(tmp_path, 1, "--from", FIRST_WEIGHTS)["trunk2.weight"], first)
    assert 0 < abs(run(tmp_path, 2)["trunk2.weight"] - first).max() < 0.01


@pytest.mark.parametrize("data", [b"", b"a letter", b"PK\x03\x04 cut short"])
def test_a_file_that_is_not_weights_is_named(tmp_path, data):
    (tmp_path / "odd.npz").write_bytes(data)
    with pytest.raises(Failure, match=r"odd\.npz is not a weights file"):
        run(tmp_path / "run", 1, "--from", str(tmp_path / "odd.npz"))


@pytest.mark.parametrize("fields", [("seed", "rounds", "parts"), ("seed", "rounds", "parts", "inherited")])
def test_a_checkpoint_of_an_earlier_release_resumes_with_its_policy(tmp_path, fields):
    """It is one round of 768 deals into a run from a narrow network."""
    import torch

    before = torch.load(FIXTURES / "checkpoint-0.2.0.pt")
    torch.save({name: before[name] for name in fields}, tmp_path / "checkpoint.pt")
    after = run(tmp_path, 768 // ROUND + 1)
    assert after["training.progress"][1] == 768 + ROUND
    assert np.allclose(after["trunk2.weight"], before["parts"][0]["trunk2.weight"].numpy(), atol=1e-3)


def test_a_checkpoint_of_0_3_0_resumes_with_its_weights_and_its_optimiser(tmp_path):
    import torch

    from hearts_client.ai.training.trainer import open_run

    before = torch.load(shutil.copy(FIXTURES / "checkpoint-0.3.0.pt", tmp_path / "checkpoint.pt"))
    trainer = open_run(tmp_path, int(before["weights"]["training.progress"][0]), 1, None)
    now = trainer.arrays()
    assert all(np.array_equal(now[name], each.numpy()) for name, each in before["weights"].items())
    assert all(torch.equal(trainer.optimiser.state[name], each) for name, each in before["optimiser"].items())
