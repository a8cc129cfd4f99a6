"""A crash, a signal or a full disk at every step of a write."""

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
def template(repo, monkeypatch, prepared):
    def stage_other_work(repo):
        repo.commit(OLD)
        repo.write("src/app.py", "staged\n")
        repo.git("add", "src/app.py")

    monkeypatch.setattr(refs, "_GRACE_SECONDS", 0)
    return prepared(repo, stage_other_work)


def update(_view):
    change = Change("update", tags=[Tag("skill", "2", "Update")])
    for path, data in NEW.items():
        change.write(path, data)
    change.delete("skill/gone")
    return change


def kill():
    os.killpg(0, signal.SIGKILL)


def terminate():
    os.killpg(0, signal.SIGTERM)


def hang_up():
    os.killpg(0, signal.SIGHUP)


def press_ctrl_c_twice():
    for _ in range(2):
        os.killpg(0, signal.SIGINT)


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def write_with_fault(sandbox, fault, when, stage=False):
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
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        workspace = Workspace(sandbox.path, Options(stage=stage, verify=False))
        sys.addaudithook(watch)
        workspace.write(update)
        outcome = SURVIVED if struck else FINISHED
    except (OSError, BrainError):
        outcome = FAILED
    finally:
        os._exit(outcome)


def at_every_step(template, fault, first=0, stride=1, stage=False):
    """Yield a fresh copy and the child's outcome, for a fault before each effect in turn."""
    for step in itertools.count(first, stride):
        copy = Sandbox(shutil.copytree(template.path, template.path.with_name(f"step-{step}")))
        counter = itertools.count()
        outcome = write_with_fault(copy, fault, lambda *_, n=step, c=counter: next(c) == n, stage)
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


@pytest.mark.slow
def test_a_kill_at_any_step_is_recovered_by_the_next_command(template):
    outcomes = []
    for copy, _ in at_every_step(template, kill):
        copy.library.location()
        outcomes.append(landed(copy))
    assert outcomes == sorted(outcomes), "once the journal is saved, the write is never lost"
    assert outcomes.count(False) > 5 < outcomes.count(True)


@pytest.mark.slow
@pytest.mark.parametrize("paths", [["skill/kept"], ["skill/kept", "skill/added"]])
def test_a_write_that_deletes_nothing_is_recovered_too(template, monkeypatch, paths):
    """Such a write takes shorter ways to its trees and its checkout."""
    wanted = OLD | dict.fromkeys(paths, b"new\n")

    def edit(_view):
        change = Change("update", tags=[Tag("skill", "2", "Update")])
        for path in paths:
            change.write(path, wanted[path])
        return change

    monkeypatch.setitem(globals(), "update", edit)
    monkeypatch.setitem(globals(), "NEW", wanted)
    outcomes = []
    for copy, _ in at_every_step(template, kill, stride=2):
        copy.library.location()
        outcomes.append(landed(copy))
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {False, True}


@pytest.mark.slow
def test_a_full_disk_at_any_step_reports_what_is_true(template):
    seen = set()
    for copy, outcome in at_every_step(template, fill_disk):
        if outcome == SURVIVED:
            copy.library.location()
        assert landed(copy) == (outcome == SURVIVED)
        seen.add(outcome)
    assert seen == {FAILED, SURVIVED}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "fault"), list(enumerate([terminate, hang_up, press_ctrl_c_twice]))
)
def test_a_signal_at_any_step_leaves_nothing_to_recover(template, first, fault):
    outcomes = set()
    for copy, _ in at_every_step(template, fault, first, stride=3):
        outcomes.add(landed(copy))
        assert not Repository(copy.path).has_pending_write()
    assert outcomes == {False, True}


@pytest.mark.slow
@pytest.mark.parametrize(("first", "fault"), list(enumerate([kill, fill_disk, terminate])))
def test_a_staged_write_is_whole_or_absent_too(template, first, fault):
    staged = ["A  skill/added", "D  skill/gone", "M  skill/kept", "A  skill/new/deep"]
    outcomes = set()
    for copy, _ in at_every_step(template, fault, first, stride=3, stage=True):
        copy.library.location()
        *ours, theirs = copy.status
        assert (ours in ([], staged), theirs, copy.head) == (True, "M  src/app.py", template.head)
        assert not list((copy / ".git").rglob("*.lock"))
        outcomes.add(bool(ours))
    assert False in outcomes and (True in outcomes or fault is fill_disk)


def test_a_file_saved_just_before_the_checkout_is_not_overwritten(template):
    def save():
        template.write("skill/kept", "mine\n")

    assert write_with_fault(template, save, at_checkout) == FAILED
    assert template.read("skill/kept") == "mine\n"
    assert template.status == [" M skill/kept", "M  src/app.py"]


def test_a_file_that_is_only_edited_is_replaced_in_one_step(template):
    def renames_it(event, args):
        return event == "os.rename" and str(args[1]).endswith("skill/kept")

    write_with_fault(template, kill, renames_it)
    assert template.read("skill/kept") == "old\n"
    template.run("brain-dir")
    assert landed(template)


def at_checkout(event, args):
    return event == "subprocess.Popen" and "read-tree" in args[1]


@pytest.fixture
def interrupted(template):
    """Killed while git checks out: one file is in place, and one is cut short."""
    write_with_fault(template, kill, at_checkout)
    template.write("skill/added", NEW["skill/added"])
    template.write("skill/new/deep", NEW["skill/new/deep"][:2])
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


@pytest.mark.parametrize("undo", [["reset", "--hard"], ["stash", "-u"], ["restore", "."]])
def test_recovery_never_redoes_what_the_user_has_undone(template, undo):
    before = template.head
    write_with_fault(template, kill, lambda e, a: e == "os.rename" and str(a[1]).endswith("index"))
    for lock in (template / ".git").rglob("*.lock"):
        lock.unlink()
    template.git(*undo)
    state = template.state()
    assert "has changed since" in template.run("brain-dir", status=None).err
    assert (template.state(), template.head) == (state, before)
    assert template.run("brain-dir").err == ""


def test_what_the_first_release_left_of_a_write_is_kept(repo):
    repo.write(".git/brain/pending/journal.json", "{}")
    repo.write(".git/brain/pending/old/notes.md", "mine\n")
    assert "older git brain" in repo.run("brain-dir", status=1).err
    assert [file.read_text() for file in (repo / ".git/brain").rglob("notes.md")] == ["mine\n"]
