import pytest

from tests.support.lan import Lan
from tests.support.processes import Processes


@pytest.fixture
def processes():
    started = Processes()
    yield started
    started.close()


@pytest.fixture
def lan():
    made = Lan()
    yield made
    made.remove()
