"""A tiny training. It needs the `train` extra, which `.ci/run` installs for it."""

import shutil
from importlib.util import find_spec

import numpy as np
import pytest

from hearts_client.ai.network import SHIPPED
from hearts_client.ai.training import selfplay
from hearts_client.cli.bots import train
from hearts_client.runners.catalog import find_bot
from hearts_client.runners.python_bots import load_bot
from hearts_client.sdk import World
from hearts_protocol.errors import Failure
from tests.support import FIXTURES
from tests.support.positions import dealt

pytestmark = [
    pytest.mark.skipif(not find_spec("torch"), reason="needs the train extra"),
    pytest.mark.timeout(300),
    pytest.mark.slow,
]


@pytest.fixture(autouse=True)
def small_rounds(monkeypatch):
    monkeypatch.setattr(selfplay, "_BATCHES", ((True, 16), (False, 16)))
    monkeypatch.setattr("torch.set_flush_denormal", lambda _: None)  # It would outlast the test.


def run(folder, rounds, *more):
    train.main([str(folder), "--deals", str(rounds * selfplay.DEALS_A_ROUND), *more], standalone_mode=False)
    return np.load(folder / "weights.npz")


def test_it_is_seeded_resumable_and_gives_weights_that_a_bot_can_use(tmp_path):
    straight, halfway = run(tmp_path / "straight", 2), dict(run(tmp_path / "resumed", 1))
    resumed = run(tmp_path / "resumed", 2)
    assert all(np.array_equal(straight[name], resumed[name]) for name in straight)
    assert not np.array_equal(halfway["score.weight"], resumed["score.weight"])
    assert len(World(dealt()).play_out(load_bot(find_bot(str(tmp_path / "resumed/weights.npz"))))) == 4


def test_it_starts_from_any_weights_and_leaves_them_alone_until_it_has_a_critic(tmp_path, monkeypatch):
    monkeypatch.setattr("hearts_client.ai.training.trainer._CRITIC_ROUNDS", 1)
    shipped = np.load(SHIPPED)["trunk1.weight"]
    assert np.array_equal(run(tmp_path, 1, "--from", "strong")["trunk1.weight"], shipped)
    assert 0 < abs(run(tmp_path, 2)["trunk1.weight"] - shipped).max() < 0.01


@pytest.mark.parametrize("data", [b"", b"a letter", b"PK\x03\x04 cut short"])
def test_a_file_that_is_not_weights_is_named(tmp_path, data):
    (tmp_path / "odd.npz").write_bytes(data)
    with pytest.raises(Failure, match=r"odd\.npz is not a weights file"):
        run(tmp_path / "run", 1, "--from", str(tmp_path / "odd.npz"))


def test_a_checkpoint_in_its_first_form_resumes(tmp_path):
    import torch

    straight, _ = run(tmp_path / "straight", 2), run(tmp_path, 1)
    state = torch.load(tmp_path / "checkpoint.pt")
    torch.save({name: state[name] for name in ("seed", "rounds", "parts")}, tmp_path / "checkpoint.pt")
    assert np.array_equal(run(tmp_path, 2)["score.weight"], straight["score.weight"])


def test_a_checkpoint_of_release_0_2_0_resumes(tmp_path):
    """It is one round into a run --from a narrow network, so its critic alone is learning."""
    import torch

    before = torch.load(shutil.copy(FIXTURES / "checkpoint-0.2.0.pt", tmp_path / "checkpoint.pt"))
    weights, after = run(tmp_path, 2), torch.load(tmp_path / "checkpoint.pt")
    assert (before["rounds"], after["rounds"]) == (1, 2)
    assert np.array_equal(weights["trunk1.weight"], before["inherited"]["trunk1.weight"].numpy())
    assert 0 < (after["parts"][1]["0.weight"] - before["parts"][1]["0.weight"]).abs().max() < 0.03
