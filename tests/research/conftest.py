import pytest

from tests.support.research import PROJECT, finish, researched, step


@pytest.fixture
def shop(brain, prepared):
    return prepared(brain, lambda brain: brain.commit(PROJECT))


@pytest.fixture
def begun(shop, prepared):
    """Gives `shop` a run with nothing in it."""
    prepared(shop, lambda shop: step(shop, "start"))


@pytest.fixture
def recorded(shop, prepared):
    """Gives `shop` a run that is ready to finish, with one high risk in `stripe`."""
    prepared(shop, researched)


@pytest.fixture
def finished(shop, recorded, prepared):
    """Gives `shop` that run, finished."""
    prepared(shop, finish)
