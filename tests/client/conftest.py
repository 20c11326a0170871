import pytest

from hearts_server.core import table
from tests.support.positions import rigged_deal


@pytest.fixture
def shooting(monkeypatch):
    """Seat 0 is dealt every club, and so takes every trick."""
    monkeypatch.setattr(table, "shuffle_and_deal", lambda rules, _: rigged_deal(rules))
