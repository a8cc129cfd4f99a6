"""The guard beside git's own habits: reverts and amends."""

import pytest

from tests.support.guarding import (
    PAGE,
    POSTGRES,
    REDIS,
    drop_entry,
    gate_says,
    note,
    summaries,
    update,
    verify_says,
)


@pytest.fixture
def shipped(queue, clock, prepared):
    """A pull request with code, a new page and a changed truth, squashed in as #7."""

    def ship(queue):
        queue.git("switch", "-qc", "feature")
        queue.commit({"src/app.py": "postgres\n"})
        update(queue, POSTGRES)
        queue.create_page("tables")
        queue.git("switch", "-q", "main")
        queue.git("merge", "-q", "--squash", "feature")
        queue.git("commit", "-qm", "Move the queue (#7)")

    prepared(queue, ship)
    clock("2026-06-26T12:00:00+02:00")
    return queue


def test_a_revert_passes_in_each_form_and_only_if_announced(shipped):
    target = shipped.head
    shipped.git("revert", "--no-commit", "HEAD")
    assert gate_says(shipped) == []
    shipped.git("commit", "-q", "--no-edit")
    messages = {
        f"Back out\n\nThis reverts commit {target[:8]} (Move the queue (#7), 2026-06-25).": True,
        'Revert "Move the queue" (#8)\n\nReverts acme/shop#7': True,
        f'Roll back (#8)\n\n* Revert "Other words"\n\nThis reverts commit {"ab" * 20}.': True,
        "revert: move the queue": True,
        "Tidy up, with no need to revert anything": False,
        f"Revert\n\nThis reverts commit {shipped.git('rev-parse', 'HEAD~2')}.": False,
    }
    for message, passes in messages.items():
        shipped.git("commit", "-q", "--amend", "-m", message)
        assert (verify_says(shipped) == []) == passes, message


@pytest.mark.parametrize("more", ["an entry", "the truth", "a page stays"])
def test_a_revert_that_is_not_exact_fails(shipped, more):
    shipped.git("revert", "--no-commit", "HEAD")
    if more == "an entry":
        drop_entry(shipped, "Load is low")
    elif more == "the truth":
        shipped.replace(PAGE, REDIS, "Kafka holds the jobs.")
    else:
        shipped.git("checkout", "HEAD", "brain/pages/tables.md")
    assert gate_says(shipped)
    shipped.git("commit", "-q", "--no-edit")
    assert verify_says(shipped)


def test_later_work_stays_and_commit_does_not_undo_the_revert(shipped):
    target = shipped.head
    note(shipped, "Slow")
    shipped.git("revert", "--no-commit", target, status=1)
    shipped.git("checkout", "HEAD", PAGE)
    shipped.replace(PAGE, POSTGRES, REDIS)
    drop_entry(shipped, "Second thoughts")
    assert gate_says(shipped) == []
    shipped.git("commit", "-q", "--no-edit")
    assert "nothing to commit" in shipped.run("commit", "-m", "Why").out
    shipped.run("ci", "--range", "HEAD^..HEAD")


@pytest.mark.parametrize("how", ["--no-ff", "--ff-only"])
def test_a_pull_request_that_was_merged_or_rebased_in(shipped, how):
    shipped.git("reset", "-q", "--hard", "HEAD~")
    base = shipped.head
    shipped.git("merge", "-q", how, "-m", "Merge pull request #7 from acme/feature", "feature")
    shipped.git("read-tree", "-mu", base)
    shipped.git("commit", "-qm", 'Revert "Move the queue" (#8)\n\nReverts acme/shop#7')
    assert verify_says(shipped) == []


@pytest.fixture
def hooked(queue, prepared):
    """The commit hook is installed, and the last commit has added an entry."""

    def add_hook(queue):
        queue.run("install-hooks")
        note(queue, "Disk is tight")

    return prepared(queue, add_hook)


@pytest.fixture
def moved_twice(hooked, prepared):
    def add_three_commits(queue):
        update(queue, POSTGRES)
        queue.create_page("tables")
        update(queue, "Kafka holds the jobs.", summary="More load")

    return prepared(hooked, add_three_commits)


@pytest.mark.parametrize("message", [["--no-edit"], ["-m", "Revert the move"]])
@pytest.mark.usefixtures("moved_twice")
def test_several_commits_reverted_as_one(queue, message):
    queue.git("revert", "--no-commit", "HEAD~3..")
    kept = queue.read(PAGE)
    drop_entry(queue, "Disk is tight")
    queue.git("commit", "-a", *message, status=1)
    queue.write(PAGE, kept)
    queue.git("commit", "-a", *message)
    assert verify_says(queue) == []


@pytest.mark.usefixtures("hooked")
def test_an_amend_may_reword_what_its_commit_made_and_nothing_older(queue):
    queue.git("config", "alias.fix", "commit -a --amend --no-edit")
    queue.replace(PAGE, "Disk is tight", "We are short of memory")
    queue.git("commit", "-am", "Reword", status=1)
    queue.git("fix")
    queue.replace(PAGE, "Load is low", "Nobody uses it")
    queue.git("fix", status=1)
    assert summaries(queue)[-1] == "We are short of memory"
    assert verify_says(queue) == []
