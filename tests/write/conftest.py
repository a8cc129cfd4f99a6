import pytest


@pytest.fixture
def queue(brain):
    brain.create_page("queue")
    return brain
