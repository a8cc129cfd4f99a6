import pytest


@pytest.fixture
def queue(brain, prepared):
    def add_queue(brain):
        brain.create_page("queue", "Redis holds the jobs.")

    return prepared(brain, add_queue)
