import gc
import os
import random
import sys

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as `hearts` does, before numpy is loaded
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process that a test starts compiles us afresh
if sys.platform == "win32":
    os.environ["PYTHONIOENCODING"] = "utf-8"  # On Windows a pipe would have the locale's code page.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "e2e":
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """Otherwise the collector keeps walking through all the modules and tests."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    random.seed(0)
    monkeypatch.setenv("SEED_OF_THE_DEALS", "0")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test reads or writes the real user's folders."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "data"))
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))


@pytest.fixture(autouse=True)
def closed_stores():
    yield
    from tests.support.driver import close_shells
    from tests.support.venue import close_venues

    close_shells()
    close_venues()


@pytest.fixture
def quick_hints(monkeypatch):
    """For tests of what many hints say. Choosing among more deals would only sharpen their figures."""
    monkeypatch.setattr("hearts_client.ai.dealer._POOL", 1)


@pytest.fixture
def short_games_are_rated(monkeypatch):
    monkeypatch.setattr("hearts_protocol.game.rules._LEAST_HANDS", 1)
