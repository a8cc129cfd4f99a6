import pytest


@pytest.fixture
def started(repo, prepared):
    """A repository of code after a plain `init`."""
    return prepared(repo, lambda repo: repo.run("init"))
