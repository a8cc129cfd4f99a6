"""A merge keeps a renamed page apart from a new page that took its name."""

import pytest

from tests.support.guarding import summaries, update


@pytest.mark.parametrize("into, merged", [("main", "edit"), ("edit", "main")])
def test_edits_follow_the_renamed_page(brain, into, merged):
    pages = brain.library.pages
    brain.create_page("queue", "Redis.")
    brain.git("switch", "-qc", "edit")
    update(brain, "Postgres.")
    brain.git("switch", "-q", "main")
    pages.rename("queue", "jobs")
    brain.create_page("queue", "Redis.", "--title", "Waiting lines")
    brain.git("switch", "-q", into)
    brain.run("install-hooks")
    assert "keeps the two apart" in brain.process("git", "merge", merged, status=1).text
    brain.run("resolve")
    assert (pages.read("jobs").truth, pages.read("queue").truth) == ("Postgres.", "Redis.")
    assert "Second thoughts" in summaries(brain, "jobs")
    assert "Second thoughts" not in summaries(brain)
    assert brain.status == []
