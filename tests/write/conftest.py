import pytest


@pytest.fixture
def queue(brain, prepared):
    def add_queue(brain):
        brain.create_page("queue")

    return prepared(brain, add_queue)
