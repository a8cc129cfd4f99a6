"""The hooks for the pre-commit framework."""

import os
import sys
from pathlib import Path

import pytest

from brain_git.clone import ci_files
from tests.support.hooks import commit, new_page, published, workspace

PAGE = "brain/pages/queue.md"


@pytest.mark.slow
def test_the_real_framework_installs_and_runs_this_repository(brain, tmp_path, pip_settings):
    """One test, because the framework takes long to make its environment."""
    source = published(tmp_path / "source")
    brain.create_page("queue", "Jobs go through Postgres.")
    change = ci_files.framework_change(workspace(brain).view(), str(source.path))
    [(path, edit)] = change.edits.items()
    brain.commit({path: edit.data + b"      - {id: brain-research-gate, stages: [manual]}\n"})
    elsewhere = [folder for folder in os.get_exec_path() if not Path(folder, "git-brain").exists()]
    env = pip_settings | {"PATH": os.pathsep.join(elsewhere), "PYTHONPATH": ""}

    def framework(*args, status=0):
        return brain.process(sys.executable, "-m", "pre_commit", *args, env=env, status=status)

    framework("install")
    assert framework("run", "--all-files").out.count("Passed") == 4
    gate = framework("run", "--hook-stage=manual", "brain-research-gate", status=1)
    assert "there is no report" in gate.out

    brain.commit({"brain/pages/cache.md": new_page("cache")})
    assert "the index is out of date" in framework("run", "--all-files", status=1).out
    assert brain.status == [" M brain/index.md"]
    commit(brain, "-a", env=env)

    brain.replace(PAGE, "Postgres.", "[[redis]].")
    brain.git("add", PAGE)
    brain.write("src/app.py", "unstaged\n")
    said = commit(brain, env=env, status=1).text
    assert said.count(f"{PAGE}:12: fail: broken link [[redis]]") == 1
    assert "the truth changed with no new timeline entry" in said
    assert brain.read("src/app.py") == "unstaged\n"

    brain.replace(PAGE, "[[redis]].", "Redis.")
    [hinted] = [piece for piece in said.split("`") if piece.endswith(" commit -m WHY")]
    brain.process("sh", "-c", hinted, env=env)
    assert brain.status == [" M src/app.py"]

    # That environment holds the wheel, so it shows whether the script is shipped.
    brain.git("rm", "-q", path)
    brain.process("sh", "-c", hinted.replace("commit -m WHY", "install-hooks --git"), env=env)
    assert "git brain's pre-commit hook" in brain.read(".git/hooks/pre-commit.legacy")


def test_reindex_rewrites_from_what_is_staged_and_never_stages(brain):
    brain.write("brain/pages/cache.md", new_page("cache"))
    brain.git("add", "-A")
    brain.write("brain/pages/draft.md", new_page("draft"))
    assert "stage it" in brain.run("hook", "reindex", status=1).err
    assert brain.git("diff", "--cached", "--name-only") == "brain/pages/cache.md"
    assert "draft" not in brain.read("brain/index.md")
    brain.git("add", "brain/index.md")
    brain.run("hook", "reindex")


def test_old_problems_fail_a_sweep_and_no_commit(brain, monkeypatch):
    brain.commit({"brain/pages/old.md": new_page("old", "[[nowhere]]")})
    for name in ("lint-links", "doctor", "reindex"):
        brain.run("hook", name, status=1)
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    for name in ("lint-links", "doctor", "reindex"):
        brain.run("hook", name)


def test_a_commit_that_only_deletes_is_judged(brain):
    brain.commit({"brain/notes.md": "Plain.\n", "brain/pages/a.md": new_page("a", "[[notes]]")})
    brain.git("rm", "-q", "brain/notes.md")
    assert "brain/pages/a.md:10" in brain.run("hook", "lint-links", status=1).err


def test_a_sweep_asks_nothing_of_the_machine_or_the_network(brain):
    registry = "registries:\n  - {name: gone, type: local, path: nowhere}\n"
    brain.commit({"brain/boot/skills.yaml": registry})
    assert brain.run("hook", "doctor", "--json").json["findings"] == []


def test_a_repository_with_no_brain_passes(repo):
    for name in ("lint-links", "doctor", "reindex"):
        assert repo.run("hook", name).text == ""
    assert repo.status == []
