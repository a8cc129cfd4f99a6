"""The git commands that stay running to answer questions end with the brain that started them."""

import gc
import subprocess
from contextlib import nullcontext

import pytest

from brain_git import BrainError

CALLS = {
    "write": lambda brain: brain.pages.append_timeline("queue", kind="note", summary="Seen"),
    "refused write": lambda brain: brain.pages.update_truth("queue", "[[nowhere]]", summary="No"),
    "search": lambda brain: brain.recall.search("queue"),
    "timeline": lambda brain: brain.recall.timeline(),
    "stale": lambda brain: brain.recall.stale(diff=True),
    "why": lambda brain: brain.recall.why("src/app.py"),
}


@pytest.fixture
def without_collector():
    gc.disable()
    yield
    gc.enable()


def running():
    return [o.args for o in gc.get_objects() if type(o) is subprocess.Popen and o.poll() is None]


@pytest.mark.parametrize("name", CALLS)
def test_a_dropped_brain_leaves_no_git_running(brain, without_collector, name):
    brain.create_page("queue", "It holds.", "--covers", "src/app.py")
    brain.commit({"src/app.py": "changed\n"})
    library = brain.library
    with pytest.raises(BrainError) if name == "refused write" else nullcontext():
        CALLS[name](library)
    assert running()
    del library
    assert running() == []
