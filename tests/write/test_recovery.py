"""A crash, or a full disk, at every step of a write."""

import errno
import itertools
import os
import shutil
import signal
import sys

import pytest

from brain_git import BrainError
from brain_git.git import refs
from brain_git.git.repository import Repository
from brain_git.store.change import Change, Tag
from brain_git.write import transaction
from brain_git.write.workspace import Options, Workspace
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork")

EFFECTS = {"os.rename", "os.link", "os.remove", "os.mkdir", "subprocess.Popen", "open"}
OLD = {"skill/kept": b"old\n", "skill/gone": b"gone\n"}
NEW = {"skill/kept": b"new\n", "skill/added": b"added\n", "skill/new/deep": b"deep\n"}
FINISHED, FAILED, SURVIVED = 0, 1, 2


@pytest.fixture
def template(repo, monkeypatch):
    monkeypatch.setattr(refs, "_GRACE_SECONDS", 0)
    repo.commit(OLD)
    repo.write("src/app.py", "staged\n")
    repo.git("add", "src/app.py")
    return repo


def update(_view):
    change = Change("update", tags=[Tag("skill", "2", "Update")])
    for path, data in NEW.items():
        change.write(path, data)
    change.delete("skill/gone")
    return change


def kill():
    os.killpg(0, signal.SIGKILL)


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def write_with_fault(sandbox, fault, when):
    """Write in a child process, and call `fault` before the effect that `when` picks."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    struck, outcome = [], 99

    def watch(event, args):
        reads = event == "open" and not args[2] & (os.O_WRONLY | os.O_RDWR)
        is_pipe = event == "open" and isinstance(args[0], int)
        if event in EFFECTS and not (struck or reads or is_pipe) and when(event, args):
            struck.append(event)
            fault()

    try:
        os.setsid()
        workspace = Workspace(sandbox.path, Options(verify=False))
        sys.addaudithook(watch)
        workspace.write(update)
        outcome = SURVIVED if struck else FINISHED
    except (OSError, BrainError):
        outcome = FAILED
    finally:
        os._exit(outcome)


def at_every_step(template, fault):
    """Yield a fresh copy and the child's outcome, for a fault before each effect in turn."""
    for step in itertools.count():
        copy = Sandbox(shutil.copytree(template.path, template.path.with_name(f"step-{step}")))
        counter = itertools.count()
        outcome = write_with_fault(copy, fault, lambda *_, n=step, c=counter: next(c) == n)
        if outcome == FINISHED:
            return
        yield copy, outcome


def landed(sandbox):
    """Whether the write is there. It must be whole or absent, with nothing else disturbed."""
    files = {path: data for path, data in sandbox.state()[2].items() if path.startswith("skill/")}
    assert files in (OLD, NEW)
    assert sandbox.status == ["M  src/app.py"]
    assert bool(sandbox.git("tag")) == (files == NEW)
    assert not list((sandbox / ".git").rglob("*.lock"))
    return files == NEW


def test_a_kill_at_any_step_is_recovered_by_the_next_command(template):
    outcomes = []
    for copy, _ in at_every_step(template, kill):
        copy.library.location()
        outcomes.append(landed(copy))
    assert outcomes == sorted(outcomes), "once the journal is saved, the write is never lost"
    assert outcomes.count(False) > 5 < outcomes.count(True)


def test_a_full_disk_at_any_step_reports_what_is_true(template):
    seen = set()
    for copy, outcome in at_every_step(template, fill_disk):
        if outcome == SURVIVED:
            copy.library.location()
        assert landed(copy) == (outcome == SURVIVED)
        seen.add(outcome)
    assert seen == {FAILED, SURVIVED}


@pytest.fixture
def interrupted(template):
    """Killed while git checks out: one file is in place, and one is cut short."""
    write_with_fault(template, kill, lambda e, a: e == "subprocess.Popen" and "read-tree" in a[1])
    template.write("skill/added", NEW["skill/added"])
    template.write("skill/kept", NEW["skill/kept"][:2])
    assert transaction.is_interrupted(Repository(template.path))
    return template


def test_recovery_stops_if_head_has_moved(interrupted):
    for lock in (interrupted / ".git").rglob("*.lock"):
        lock.unlink()
    interrupted.git("commit", "-qm", "Mine")
    head = interrupted.head
    assert "HEAD has moved since" in interrupted.run("brain-dir", status=1).err
    assert interrupted.head == head
    interrupted.run("brain-dir")


def test_recovery_stops_before_overwriting_a_later_edit(interrupted):
    interrupted.write("skill/added", "mine\n")
    assert "skill/added has changed since" in interrupted.run("brain-dir", status=1).err
    assert interrupted.read("skill/added") == "mine\n"


def test_recovery_keeps_what_was_staged_after_the_crash(interrupted):
    (interrupted / ".git/index.lock").unlink()
    interrupted.write("later.txt", "later\n")
    interrupted.git("add", "later.txt")
    assert "finished an interrupted write" in interrupted.run("brain-dir").err
    assert interrupted.status == ["A  later.txt", "M  src/app.py"]
