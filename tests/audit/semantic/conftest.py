import pytest

from tests.support.clutter import TIDY


@pytest.fixture
def tidy(personal):
    """A personal brain with a project and a person, and no semantic finding."""
    personal.commit(TIDY)
    personal.library.pages.reindex()
    return personal
