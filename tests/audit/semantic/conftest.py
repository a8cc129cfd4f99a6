import pytest

from tests.support.clutter import TIDY


@pytest.fixture
def tidy(personal, prepared):
    """A personal brain with a project and a person, and no semantic finding."""

    def fill(brain):
        brain.commit(TIDY)
        brain.library.pages.reindex()

    return prepared(personal, fill)
