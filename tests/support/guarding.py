"""What the guard's tests share. Tokens are put together here so that no file holds one."""

import random
import string

import pytest

from brain_git.git.snapshot import Snapshot, Staged
from brain_git.rules import gate
from brain_git.write.workspace import Options, Workspace

PAGE = "brain/pages/queue.md"
REDIS, POSTGRES = "Redis holds the jobs.", "Postgres holds the jobs."
ALPHANUMERIC = string.ascii_letters + string.digits


def noise(length, alphabet=ALPHANUMERIC):
    return "".join(random.Random(length).choices(alphabet, k=length))


TOKEN = "gh" + "p_" + noise(36)
KEY_LINES = [noise(64 * 12)[start : start + 64] for start in range(0, 64 * 12, 64)]
_LABEL = "RSA PRIVATE" + " KEY-----"
PRIVATE_KEY = "\n".join([f"-----BEGIN {_LABEL}", *KEY_LINES, "QQ==", f"-----END {_LABEL}"])


def update(sandbox, truth, *flags, id="queue", summary="Second thoughts", **how):
    return sandbox.run("update-truth", "--id", id, "--summary", summary, *flags, stdin=truth, **how)


def note(sandbox, summary, *flags, id="queue", **how):
    args = ["--id", id, "--kind", "note", "--summary", summary]
    return sandbox.run("append-timeline", *args, *flags, **how)


def gate_findings(sandbox):
    """Stage everything, and ask the gate as the commit hook does."""
    sandbox.git("add", "-A")
    workspace = Workspace(sandbox.path, Options())
    repo = workspace.repo
    head, staged = Snapshot(repo, repo.head().tree), Staged(repo, repo.head().tree)
    views = map(workspace.view_of, (head, staged))
    return gate.judge(*views, staged.overlay(), gate.pending_parents(repo))


def gate_says(sandbox):
    return [finding.message for finding in gate_findings(sandbox)]


def verify_says(sandbox, *args):
    """The messages of `verify`, without the commits that they name."""
    findings = sandbox.library.guard.verify(*args).findings
    return [finding.message.rpartition(" (commit")[0] for finding in findings]


def summaries(sandbox, path=PAGE):
    page = Workspace(sandbox.path, Options()).view().page(path)
    return [entry.get("summary") for entry in page.entries]


def drop_entry(sandbox, summary, path=PAGE):
    parts = sandbox.read(path).split("\n\n")
    kept = [part for part in parts if f"summary: {summary}\n" not in part]
    assert len(kept) == len(parts) - 1
    sandbox.write(path, "\n\n".join(kept))


@pytest.fixture
def queue(brain, clock, prepared):
    """A brain with the page `queue`, which has an entry on each of three days."""

    def add_queue(brain):
        brain.create_page("queue", REDIS)
        for day, summary in ((23, "Load is low"), (24, "Memory is tight")):
            clock(f"2026-06-{day}T12:00:00+02:00")
            note(brain, summary)

    prepared(brain, add_queue)
    clock("2026-06-25T12:00:00+02:00")
    return brain


@pytest.fixture
def push(tmp_path):
    """Call it with a sandbox to push its branch to a remote."""

    def to_remote(sandbox):
        if not sandbox.git("remote"):
            sandbox.git("init", "-q", "--bare", tmp_path / "remote.git")
            sandbox.git("remote", "add", "origin", tmp_path / "remote.git")
        sandbox.git("push", "-q", "-u", "origin", "HEAD")

    return to_remote
