import pytest

from tests.support.processes import Processes


@pytest.fixture
def processes():
    started = Processes()
    yield started
    started.end()
