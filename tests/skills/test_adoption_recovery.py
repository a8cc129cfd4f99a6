"""A kill or a full disk during an adoption, or its undo, leaves it whole or absent."""

import errno
import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from brain_git import Brain, BrainError
from brain_git.git import entries, refs
from brain_git.git.repository import Repository, global_folder
from tests.support.skills import skill

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="needs fork")]

MOVES = {"os.rename", "os.symlink", "os.truncate"}
FINISHED = 0


def kill():
    os.killpg(0, signal.SIGKILL)


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def with_fault(action, fault, step):
    """Act in a child process, and call `fault` before that one of the journal's moves."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    counter, outcome = itertools.count(), 99

    def watch(event, _args):
        if event in MOVES and next(counter) == step:
            fault()

    try:
        os.setsid()
        sys.addaudithook(watch)
        action()
        outcome = FINISHED if next(counter) <= step else 2
    except (OSError, BrainError):
        outcome = 1
    finally:
        os._exit(outcome)


def files_in(*folders):
    items = [item for folder in folders for item in folder.rglob("*")]
    return {item: entries.read_disk(item) for item in items if entries.stamp(item)}


@pytest.mark.parametrize(("fault", "first_step"), [(kill, 0), (fill_disk, 1)])
@pytest.mark.parametrize("is_global", [False, True])
def test_a_fault_at_any_move(repo, team, tmp_path, monkeypatch, is_global, fault, first_step):
    monkeypatch.setattr(refs, "_GRACE_SECONDS", 0)
    repo.commit({".gitignore": ".env\n"})
    base, top = (Path.home(), global_folder()) if is_global else (repo.path, repo.path)
    if is_global:
        repo.run("install", "-g", "beta", "--from", team.url)
    place = base / ".agents/skills/alpha"
    place.mkdir(parents=True)
    (place / "SKILL.md").write_text(skill("alpha") + "mine\n")
    (place / ".env").write_text("KEY=1\n")
    watched = [base / ".agents", base / ".claude", top / "skills"]

    def state():
        Brain(top).location()
        return files_in(*watched), Repository(top).head().tree

    def adopt():
        Brain(top).skills.install("alpha", source=team.url, adopt=True)

    def undo():
        Brain(top).history.undo()

    first, saved = state(), tmp_path / "saved"

    for action in (adopt, undo):
        before, seen = state(), []
        shutil.rmtree(saved, ignore_errors=True)
        shutil.copytree(base, saved, symlinks=True)
        for step in itertools.count(first_step, 3):
            if with_fault(action, fault, step) == FINISHED:
                break
            seen.append(state())
            shutil.rmtree(base)
            shutil.copytree(saved, base, symlinks=True)
        assert len(seen) > 2
        assert [found for found in seen if found not in (before, state())] == []
        assert (place / ".env").read_text() == "KEY=1\n"
    assert state() == first
