import pytest

from tests.support.research import PROJECT


@pytest.fixture
def shop(brain):
    brain.commit(PROJECT)
    return brain
