import pytest
from attrs import evolve

from hearts_server.store.store import Store
from hearts_server.table import updates
from hearts_server.table.state import TableState
from tests.simulation.simulator import simulate


@pytest.mark.timeout(900)  # under Wine
@pytest.mark.slow
def test_forty_seeds(tmp_path):
    crowds = [simulate(seed, tmp_path / str(seed)) for seed in range(40)]
    assert sum(len(each.live) for each in crowds) > 40
    assert sum(each.fixtures for each in crowds) > 10
    assert sum(each.stakes_checked for each in crowds) > 1000


@pytest.mark.slow
def test_it_notices_a_hosts_power_over_a_rated_game(tmp_path, monkeypatch):
    monkeypatch.setattr(TableState, "check_unrated", lambda *_: None)
    with pytest.raises(AssertionError):
        [simulate(seed, tmp_path / str(seed)) for seed in range(20)]


def test_it_notices_a_reader_that_disagrees(tmp_path, monkeypatch):
    real = Store.credit_hands
    monkeypatch.setattr(Store, "credit_hands", lambda store, *rest: [real(store, *rest) for _ in range(2)])
    with pytest.raises(AssertionError):
        [simulate(seed, tmp_path / str(seed)) for seed in range(10)]


def test_it_notices_a_leak(tmp_path, monkeypatch):
    real = updates.project

    def leaky(game, seat, players):
        return evolve(real(game, seat, players), kitty=sum(game.hands, ()))

    monkeypatch.setattr(updates, "project", leaky)
    with pytest.raises(AssertionError):
        simulate(1, tmp_path)


def test_it_notices_a_move_that_was_not_saved(tmp_path, monkeypatch):
    real = Store.add_line
    monkeypatch.setattr(
        Store, "add_line", lambda store, game, step, line: step > 1 or real(store, game, step, line)
    )
    with pytest.raises(AssertionError):
        [simulate(seed, tmp_path / str(seed)) for seed in range(10)]
