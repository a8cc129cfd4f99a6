import pytest

from tests.support.research import PROJECT, finish, researched


@pytest.fixture
def shop(brain, prepared):
    return prepared(brain, lambda brain: brain.commit(PROJECT))


@pytest.fixture
def recorded(shop, prepared):
    """Gives `shop` a run that is ready to finish, with one high risk in `stripe`."""
    prepared(shop, researched)


@pytest.fixture
def finished(shop, prepared):
    """Gives `shop` that run, finished."""

    def research_and_finish(shop):
        researched(shop)
        finish(shop)

    prepared(shop, research_and_finish)
