"""The brain across branches: a dead one, an older release, and a rename beside an edit."""

import pytest

from tests.support.sandbox import Sandbox
from tests.support.teams import assert_sound, believe, diverge, note, with_driver


@pytest.fixture
def spike(team, prepared):
    """The editor's clone, on a branch with code to throw away and an entry to keep."""

    def try_something(editor):
        editor.git("switch", "-qc", "spike")
        editor.commit({"src/app.py": "junk\n"})
        note(editor, "A dead end")

    return prepared(team.editor, try_something)


@pytest.mark.parametrize("onto", ["main", "origin/main"])
def test_sync_carries_a_lesson_off_a_pushed_spike(team, spike, onto):
    spike.git("push", "-qu", "origin", "spike")
    team.reviewer.commit({"src/new.py": "kept\n"})
    team.reviewer.git("push", "-q")
    assert "not made" in spike.run("sync", "--branch", "lesson").out
    spike.run("sync", "--onto", onto, status=2)
    spike.run("sync", "--branch", "lesson", "--onto", "gone", status=1)
    spike.git("config", "brain.signoff", "true")
    assert "pushed 1 commit" in spike.run("sync", "--branch", "lesson", "--onto", onto).out
    assert team.hub.git("diff", "--name-only", "main", "lesson") == "brain/pages/queue.md"
    signed = ["--format=%(trailers:key=Signed-off-by,valueonly)", "main..lesson"]
    assert team.hub.git("log", *signed).count("Test <") == 2
    assert "up to date" in spike.run("sync", "--branch", "lesson", "--onto", onto).out


def test_a_pick_onto_a_release_from_before_the_brain_leaves_no_index_there(brain):
    brain.git("branch", "release", "HEAD~")
    brain.create_page("queue")
    brain.run("update-truth", "queue", "--no-commit", stdin="New.")
    fix = brain.commit({"src/app.py": "fixed\n"})
    brain.git("switch", "-q", "release")
    brain.git("cherry-pick", fix, status=1)
    brain.run("resolve", status=1)
    brain.git("rm", "-q", "brain/pages/queue.md")
    brain.run("resolve")
    assert (brain.changed(), brain.status) == (["src/app.py"], [])


@pytest.mark.parametrize("title", ["Queue", "queue", "jobs"])
def test_the_index_follows_a_rename_beside_an_edit(brain, title):
    pages = with_driver(brain).library.pages
    brain.commit({".gitattributes": "/brain/**/*.md merge=brain\n"})
    pages.create(id="queue", title=title, category="decision", truth="Old.")

    def rename():
        pages.rename("queue", "jobs")
        brain.create_page("a-newer-one")

    diverge(brain, rename, lambda: believe(brain, "New."))
    brain.git("merge", "-q", "--no-edit", "side")
    assert "New." in brain.read("brain/index.md")
    assert_sound(brain)


def test_one_skill_installed_on_two_days_merges_without_a_driver(brain, tmp_path, clock):
    registry = Sandbox.create(tmp_path / "registry")
    registry.commit({"tool/SKILL.md": "---\nname: tool\ndescription: A tool\n---\nHello.\n"})

    def install(day):
        clock(f"{day}T12:00:00+02:00")
        brain.run("install", "tool", "--from", registry.path.as_uri(), "--stage")
        assert [row.installed_at for row in brain.library.skills.list()] == [day]
        brain.git("commit", "-qm", "Install a tool")
        clock("2026-07-01T12:00:00+02:00")
        assert [row.installed_at for row in brain.library.skills.list()] == [day]

    diverge(brain, lambda: install("2026-06-23"), lambda: install("2026-06-24"))
    brain.git("merge", "-q", "--no-edit", "side")
