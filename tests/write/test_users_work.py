"""A write commits its own paths and leaves all else alone."""

import subprocess
import sys

import pytest

from brain_git.store.change import Owner
from tests.write.writes import NOTE, PAGE, half_stage, land, users_work


def test_staged_unstaged_and_untracked_work_stays_as_it_was(queue):
    before = half_stage(queue)
    queue.run(*NOTE)
    assert queue.changed() == [PAGE]
    assert users_work(queue) == before


@pytest.mark.slow
def test_eight_processes_lose_no_entry(queue):
    before = half_stage(queue)
    script = (
        "import sys, brain_git\n"
        "for n in range(10):\n"
        "    summary = f'entry {sys.argv[1]}-{n}.'\n"
        "    brain_git.Brain().pages.append_timeline('queue', kind='note', summary=summary)"
    )
    writers = [
        subprocess.Popen([sys.executable, "-c", script, str(n)], cwd=queue.path) for n in range(8)
    ]
    assert [writer.wait() for writer in writers] == [0] * 8
    text = queue.git("show", f"HEAD:{PAGE}")
    assert all(text.count(f"entry {w}-{n}.") == 1 for w in range(8) for n in range(10))
    assert users_work(queue) == before


def test_edits_to_the_rewritten_page_join_the_commit_and_others_stay_out(queue):
    queue.create_page("cache")
    queue.replace(PAGE, "title: Queue", "title: Mine")
    queue.replace("brain/pages/cache.md", "title: Cache", "title: Unsaid")
    assert "had uncommitted edits" in queue.run(*NOTE).err
    assert "title: Mine" in queue.git("show", f"HEAD:{PAGE}")
    assert queue.status == [" M brain/pages/cache.md"]
    assert "Unsaid" not in queue.read("brain/index.md")


def test_a_replaced_uncommitted_truth_can_be_had_back(queue):
    queue.replace(PAGE, "It holds.", "A draft of mine.")
    seen = ["--expect", queue.library.pages.read("queue").blob]
    said = queue.run("update-truth", "--id", "queue", *seen, stdin="New.").err
    blob = said.split("git show ")[1].split("`")[0]
    assert "A draft of mine." in queue.git("show", blob)


def test_a_write_without_a_commit_keeps_a_copy_too(queue):
    queue.replace(PAGE, "It holds.", "A draft of mine.")
    seen = ["--expect", queue.library.pages.read("queue").blob]
    said = queue.run("update-truth", "--id", "queue", *seen, "--no-commit", stdin="New.").err
    assert "A draft of mine." in queue.git("show", said.split("git show ")[1][:10])


def test_a_hand_written_index_can_be_had_back(queue):
    queue.write("brain/index.md", "# My own list\n")
    said = queue.run("reindex").err
    assert "written by hand" in said
    assert queue.git("show", said.split("git show ")[1][:10]) == "# My own list"


def test_a_superseded_staged_version_is_named(queue):
    queue.replace(PAGE, "title: Queue", "title: First")
    queue.git("add", PAGE)
    queue.replace(PAGE, "title: First", "title: Second")
    assert "title: First" in queue.git("show", queue.run(*NOTE).err.split("git show ")[2][:10])


def test_repeating_an_uncommitted_write_says_that_it_is_still_uncommitted(queue):
    queue.run(*NOTE, "--no-commit")
    assert "git brain commit" in queue.run(*NOTE).err


def test_uncommitted_writes_stack_up(queue):
    queue.run(*NOTE, "--no-commit")
    queue.run(*NOTE[:-1], "Again", "--no-commit")
    queue.run("set-tags", "--id", "queue", "--tags", "a")
    assert queue.git("show", f"HEAD:{PAGE}").count("- time:") == 3
    assert queue.status == []


def test_a_link_to_an_uncommitted_page_points_to_commit(queue):
    queue.create_page("draft", "Soon.", "--no-commit")
    refused = queue.run("update-truth", "--id", "queue", stdin="[[draft]]", status=1)
    assert "git brain commit" in refused.err


def test_a_users_file_with_edits_is_changed_on_disk_only(queue):
    queue.commit({"NOTES.md": "theirs\n"})
    queue.write("NOTES.md", "theirs, edited\n")
    done = land(queue, lambda c, v: c.write("NOTES.md", v.text("NOTES.md") + "ours\n", Owner.USER))
    assert done.commit is None
    assert "not committed" in done.notes[0]
    assert queue.read("NOTES.md") == "theirs, edited\nours\n"


def test_an_ignored_file_is_written_and_never_committed(queue):
    queue.git("rm", "-q", "--cached", "brain/index.md")
    queue.commit({".gitignore": "index.md\n"})
    queue.create_page("cache")
    assert queue.changed() == ["brain/pages/cache.md"]
    assert "[cache]" in queue.read("brain/index.md")


def test_a_wholly_ignored_brain_works_on_disk(repo):
    repo.commit({".gitignore": "brain/\n", "brain/index.md": ""})
    head = repo.head
    repo.create_page("queue")
    repo.create_page("cache", "See [[queue]].")
    assert repo.head == head
    assert "[queue]" in repo.read("brain/index.md")
    repo.run("update-truth", "--id", "queue", stdin="[[missing]]", status=1)


def test_a_kept_brain_follows_a_changed_setting(queue):
    pages = queue.library.pages
    assert pages.set_tags("queue", ["a"]).commit
    queue.git("config", "brain.commit", "false")
    assert pages.set_tags("queue", ["b"]).commit is None


def test_an_edit_made_while_computing_is_not_overwritten(queue):
    queue.commit({"log.txt": "a\n"})
    attempts = []

    def append(change, view):
        change.write("log.txt", view.text("log.txt") + "ours\n")
        if not attempts:
            queue.write("log.txt", "a\ntheirs\n")
        attempts.append(1)

    land(queue, append)
    assert queue.git("show", "HEAD:log.txt") == "a\ntheirs\nours"


def test_a_commit_made_while_computing_is_built_upon(queue):
    theirs = []

    def write(change, _view):
        change.write("ours.txt", "ours\n")
        if not theirs:
            theirs.append(queue.commit({"theirs.txt": "theirs\n"}))

    land(queue, write)
    assert [queue.git("rev-parse", "HEAD^")] == theirs
    assert (queue.changed(), queue.status) == (["ours.txt"], [])
