"""`rename-page --share`."""

import pytest

from brain_git.git.repository import global_folder
from tests.support.sandbox import Sandbox


@pytest.fixture
def own(brain, prepared):
    def add_code(brain):
        brain.commit({"jobs.py": "TRIES = 2\n"})

    def add_own_page(_global_brain):
        brain.create_page("tries", "A job is tried again.", "-g", "--covers", "jobs.py")
        evidence = ["--kind", "evidence", "--summary", "Seen in May"]
        brain.run("append-timeline", "-g", "tries", *evidence)

    prepared(brain, add_code)
    return prepared(Sandbox(global_folder()), add_own_page)


def test_the_page_moves_with_its_timeline_and_confirmations(brain, own):
    brain.commit({"jobs.py": "TRIES = 3\n"})
    brain.run("confirm", "-g", "tries")
    before = brain.state(), own.state()
    brain.run("rename-page", "--share", "tries", "--dry-run")
    assert (brain.state(), own.state()) == before
    brain.run("rename-page", "--share", "global:tries", "retries")
    text = brain.read("brain/pages/retries.md")
    assert ("Seen in May" in text, "repo:" in text) == (True, False)
    assert [page.id for page in brain.library.recall.why("jobs.py")] == ["retries"]
    brain.run("stale", "--check")
    assert "status: archived" in own.read("wiki/decision/tries.md")
    assert (brain.status, own.status) == ([], [])
    assert "shared already" in brain.run("rename-page", "--share", "tries", status=1).err


def test_a_move_that_stopped_halfway_is_finished(brain, own):
    own.write(".git/MERGE_HEAD", own.head)
    assert "not archived yet" in brain.run("rename-page", "--share", "tries", status=1).err
    assert "status: active" in own.read("wiki/decision/tries.md")
    shared = brain.head
    (own / ".git/MERGE_HEAD").unlink()
    brain.run("rename-page", "--share", "tries")
    assert brain.head == shared
    assert "status: archived" in own.read("wiki/decision/tries.md")


def test_another_page_of_that_id_is_left_alone(brain, own):
    brain.create_page("tries", "Something else.")
    before = brain.state(), own.state()
    assert "give another id" in brain.run("rename-page", "--share", "tries", status=1).err
    assert (brain.state(), own.state()) == before


def test_other_repositories_keep_the_page_and_their_names_stay_private(brain, own, tmp_path):
    other = Sandbox.create(tmp_path / "moonlight")
    other.commit({"pay.py": "CENTS = 100\n"})
    other.run("confirm", "-g", "tries", "--covers", "pay.py")
    brain.commit({"jobs.py": "TRIES = 3\n"})
    brain.run("confirm", "-g", "tries")
    assert "stays" in brain.run("rename-page", "--share", "tries").err
    assert "none in this one" in brain.run("rename-page", "--share", "tries", status=1).err
    assert "moonlight" not in brain.git("log", "--patch")
    assert "tries" in other.run("why", "-g", "pay.py").out
    assert "tries" not in brain.run("why", "-g", "jobs.py").out
    brain.run("stale", "--check")
    other.run("stale", "-g", "--check")
    own.run("verify")
