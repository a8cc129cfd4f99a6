"""A merge keeps a renamed page apart from a new page that took its name."""

import pytest

from tests.support.guarding import update
from tests.support.teams import summaries


@pytest.fixture
def name_reused(driven, prepared):
    """The branch `edit` changes `queue`. On `main` that is `jobs`, and a copy has its name."""

    def edit_and_rename(driven):
        pages = driven.library.pages
        old = pages.read("queue").truth
        driven.git("switch", "-qc", "edit")
        update(driven, "Postgres.")
        driven.git("switch", "-q", "main")
        pages.rename("queue", "jobs")
        driven.create_page("queue", old, "--title", "Waiting lines")

    prepared(driven, edit_and_rename)


@pytest.mark.parametrize(("into", "merged"), [("main", "edit"), ("edit", "main")])
@pytest.mark.usefixtures("name_reused")
def test_edits_follow_the_renamed_page(driven, into, merged):
    pages = driven.library.pages
    old = pages.read("jobs").truth
    driven.git("switch", "-q", into)
    assert "keeps the two apart" in driven.process("git", "merge", merged, status=1).text
    driven.run("resolve")
    assert (pages.read("jobs").truth, pages.read("queue").truth) == ("Postgres.", old)
    assert "Second thoughts" in summaries(driven, "jobs")
    assert "Second thoughts" not in summaries(driven)
    assert driven.status == []
