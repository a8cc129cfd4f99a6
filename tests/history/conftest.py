import pytest

from brain_git.clone import driver
from brain_git.layout import Layout
from tests.support.teams import Team, with_driver


@pytest.fixture
def shared(brain):
    """A brain with the page `queue`, whose attributes ask for a driver that is not set up."""
    lines = driver.attributes(Layout("brain", personal=False))
    brain.commit({".gitattributes": "\n".join(lines) + "\n"}, "Ask for the driver")
    brain.create_page("queue", "First.\n\nSecond.\n\nThird.", "--tags", "jobs,old")
    return brain


@pytest.fixture
def driven(shared):
    return with_driver(shared)


@pytest.fixture
def team(shared, tmp_path):
    return Team(shared, tmp_path)
