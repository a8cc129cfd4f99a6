import pytest

from tests.support.guarding import REDIS, note


@pytest.fixture
def queue(brain, clock):
    """A brain with the page `queue`, which has an entry on each of three days."""
    brain.create_page("queue", REDIS)
    for day, summary in ((23, "Load is low"), (24, "Memory is tight")):
        clock(f"2026-06-{day}T12:00:00+02:00")
        note(brain, summary)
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
