"""Real commits through the installed script."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.hooks import TOKEN, commit, install, new_page, script
from tests.support.sandbox import Sandbox

PAGE = "brain/pages/queue.md"


@pytest.fixture
def hooked(brain, prepared):
    def add_queue_and_hook(brain):
        brain.create_page("queue", "Jobs go through Postgres.")
        install(brain)

    return prepared(brain, add_queue_and_hook)


def assert_index_is_current(sandbox):
    sandbox.run("reindex", "--check", "--at", "HEAD")


def test_a_broken_link_is_blocked_with_file_and_line(hooked):
    hooked.write("brain/pages/cache.md", new_page("cache", "See [[nowhere]]."))
    hooked.git("add", "-A")
    before = hooked.state()
    assert "brain/pages/cache.md:10: fail: broken link [[nowhere]]" in commit(hooked, status=1).err
    assert hooked.state() == before


def test_a_hand_edited_truth_is_blocked_and_the_commit_command_is_the_way_through(hooked):
    hooked.replace(PAGE, "Postgres.", "Redis.")
    assert "`git brain commit -m WHY`" in commit(hooked, "-a", status=1).err
    hooked.run("commit", "-m", "Postgres was too slow")
    assert hooked.status == []
    hooked.run("verify")


def test_what_is_staged_is_judged_and_not_the_work_tree(hooked):
    hooked.write("brain/pages/cache.md", new_page("cache", "Staged words."))
    hooked.git("add", "-A")
    hooked.write("brain/pages/cache.md", new_page("cache", "Unstaged [[nowhere]]."))
    hooked.write("brain/pages/draft.md", new_page("draft"))
    commit(hooked)
    index = hooked.git("show", "HEAD:brain/index.md")
    assert "Staged words." in index
    assert "draft" not in index
    assert hooked.status == [" M brain/pages/cache.md", "?? brain/pages/draft.md"]


@pytest.mark.parametrize("flags", [(), ("-a",), ("--", PAGE), ("-i", PAGE), ("-a", "--amend")])
def test_the_index_is_folded_into_any_form_of_commit(hooked, flags):
    hooked.replace(PAGE, "title: Queue", "title: The job queue")
    if not flags:
        hooked.git("add", PAGE)
    commit(hooked, *flags)
    assert hooked.changed() == ["brain/index.md", PAGE]
    assert "The job queue" in hooked.git("show", "HEAD:brain/index.md")
    hooked.git("diff-index", "--quiet", "HEAD")
    assert hooked.status == []


def test_a_commit_of_one_path_leaves_other_staged_pages_out(hooked):
    hooked.write("brain/pages/later.md", new_page("later"))
    hooked.git("add", "-A")
    hooked.replace(PAGE, "title: Queue", "title: Jobs")
    commit(hooked, "--", PAGE)
    assert_index_is_current(hooked)
    assert hooked.status == ["A  brain/pages/later.md"]


def test_a_broken_program_stops_no_code_and_that_takes_no_brain_file(hooked, tmp_path):
    script(tmp_path / "bin/git-brain", "echo broken >&2; exit 1")
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    hooked.write("brain/pages/draft.md", new_page("draft"))
    hooked.write("src/app.py", "changed\n")
    commit(hooked, "-a", env=env)
    assert hooked.changed() == ["src/app.py"]
    hooked.git("config", "brain.checkSeconds", "0")
    assert commit(hooked, "--allow-empty", env=env).err == ""
    hooked.git("add", "-A")
    assert "broken" in commit(hooked, env=env, status=1).err


def test_an_old_problem_blocks_nothing(hooked):
    hooked.commit({"brain/pages/old.md": new_page("old", "See [[nowhere]].")})
    hooked.replace("brain/pages/old.md", "title: old", "title: Older")
    commit(hooked, "-a")


@pytest.mark.parametrize(
    ("path", "content", "said"),
    [
        ("brain/stack.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n", "conflict markers"),
        (".claude/skills/mine/SKILL.md", TOKEN, "SKILL.md:1: fail"),
        ("brain/.env", "A=b\n", "git tracks this file"),
        ("brain/wiki/skills/index.yaml", "installed: [\n", "not valid YAML"),
        ("brain/wiki/skills/index.yaml", "installed:\n  gone: {}\n", "SKILL.md is missing"),
    ],
)
def test_other_faults_that_a_commit_brings_in_are_blocked(hooked, path, content, said):
    hooked.write(path, content)
    hooked.git("add", "-A")
    assert said in commit(hooked, status=1).err


def test_an_ignored_index_stays_out(hooked):
    hooked.git("rm", "-q", "--cached", "brain/index.md")
    hooked.commit({".gitignore": "index.md\n"})
    hooked.replace(PAGE, "title: Queue", "title: Jobs")
    commit(hooked, "-a")
    assert hooked.changed() == [PAGE]


def test_unstaged_prose_around_a_list_survives_and_stays_unstaged(personal):
    install(personal)
    personal.replace("wiki/people/index.md", "Our people.", "Our people, reworded.")
    personal.write("wiki/people/editor.md", "---\ntype: person\n---\nEdits.\n")
    personal.git("add", "wiki/people/editor.md")
    commit(personal)
    committed = personal.git("show", "HEAD:wiki/people/index.md")
    assert "[editor]" in committed
    assert personal.read("wiki/people/index.md") == (
        committed.replace("Our people.", "Our people, reworded.") + "\n"
    )


def test_the_first_commit_of_a_repository(tmp_path):
    fresh = Sandbox.create(tmp_path / "fresh")
    install(fresh)
    fresh.write("brain/pages/first.md", new_page("first"))
    fresh.git("add", "-A")
    commit(fresh)
    assert fresh.changed() == ["brain/index.md", "brain/pages/first.md"]


def test_a_subfolder_of_a_detached_linked_worktree(hooked, tmp_path):
    hooked.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    linked = Sandbox(tmp_path / "linked")
    linked.replace(PAGE, "title: Queue", "title: Jobs")
    commit(Sandbox(linked / "src"), "--", f"../{PAGE}")
    assert linked.changed() == ["brain/index.md", PAGE]
    assert linked.status == hooked.status == []


def test_a_merge_may_bring_old_faults_but_not_lose_the_other_sides_entries(hooked):
    hooked.git("switch", "-qc", "topic")
    hooked.run("append-timeline", "--id", "queue", "--kind", "note", "--summary", "Theirs")
    hooked.commit({"brain/pages/old.md": new_page("old", "See [[nowhere]].")})
    hooked.git("switch", "-q", "main")
    hooked.commit({"src/app.py": "ours\n"})
    hooked.git("merge", "--no-commit", "-s", "ours", "topic")
    assert "was dropped" in commit(hooked, status=1).err
    hooked.git("merge", "--abort")
    hooked.git("merge", "--no-commit", "topic")
    commit(hooked)
    assert_index_is_current(hooked)


def test_the_program_is_found_off_path_and_its_absence_is_said(hooked, tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in ("git", "dirname"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    env = {"PATH": str(tmp_path / "bin")}
    hooked.write("click.py", "raise SystemExit('shadowed')\n")
    hooked.replace(PAGE, "Postgres.", "Redis.")
    said = commit(hooked, "-a", env=env, status=1).err
    assert "no new timeline entry" in said
    assert f"`{sys.executable} " in said
    hooked.git("config", "brain.hook.python", str(tmp_path / "uninstalled"))
    assert "git-brain is not there" in commit(hooked, "-a", env=env, status=1).err


@pytest.mark.parametrize("root", ["docs/our [brain]", "../notes/memory", "../notes"])
def test_a_redirected_brain_is_guarded_where_it_lives(repo, tmp_path, root):
    notes = Sandbox.create(tmp_path / "notes")
    repo.commit({".mindmux/preferences.json": f'{{"brainRoot": "{root}"}}'})
    install(repo)
    holder = notes if root.startswith("..") else repo
    Sandbox(Path(repo.path, root).resolve()).write("pages/a.md", new_page("a", "[[nowhere]]"))
    holder.git("add", "-A")
    assert "broken link" in commit(holder, status=1).err


def test_a_merge_is_not_blamed_for_the_other_sides_env_file_or_lock(hooked):
    hooked.git("switch", "-qc", "side")
    lock = "installed:\n  gone: {}\n"
    hooked.commit({"brain/.env": "A=b\n", "brain/wiki/skills/index.yaml": lock})
    hooked.git("switch", "-q", "main")
    hooked.git("merge", "--no-ff", "--no-commit", "side")
    commit(hooked)


def test_moving_the_brain_hides_no_edit_and_revives_no_old_problem(hooked):
    hooked.commit({"brain/pages/old.md": new_page("old", "See [[nowhere]].")})
    hooked.git("mv", "brain", "notes")
    hooked.write(".mindmux/preferences.json", '{"brainRoot": "notes"}')
    hooked.git("add", "-A")
    hooked.replace("notes/pages/queue.md", "Postgres", "Redis")
    assert "queue.md:12: fail: the truth changed" in commit(hooked, "-a", status=1).err
    commit(hooked)
    commit(hooked, "-a", status=1)


def test_removing_a_personal_brain_is_judged(personal):
    personal.commit({"wiki/people/editor.md": new_page("editor")})
    install(personal)
    personal.git("rm", "-rq", "boot", "wiki")
    said = commit(personal, status=1).err
    assert "boot file is missing" in said
    assert "the page was deleted" in said
