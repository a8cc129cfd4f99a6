"""What an agent waits for all day loads only what it runs."""

import json
import re
import sys

import pytest

HOOK = ["context", "--hook", "--agent", "claude-code", "--on", "file"]
EVENT = json.dumps({"session_id": "s", "tool_name": "Read", "tool_input": {"file_path": "app.py"}})
HEAVY = {"yaml", "pygit2", "ast_grep_py", "zipfile"}


def libraries_loaded(brain, *args, stdin=""):
    program = [sys.executable, "-X", "importtime", "-m", "brain_git"]
    run = brain.process(*program, *args, stdin=stdin)
    return set(re.findall(r"^import time:.*\| +([\w.]+)$", run.err, re.M))


@pytest.mark.slow
def test_a_read_and_a_silent_file_event_load_no_heavy_library(brain):
    brain.create_page("queue", "It holds.")
    brain.commit({"app.py": "print()\n"})
    brain.run("list-pages")
    reading = libraries_loaded(brain, "read-page", "queue")
    assert "click" in reading
    assert not reading & {*HEAVY, "sqlite3", "brain_git.formats.page"}
    event = libraries_loaded(brain, *HOOK, stdin=EVENT)
    assert "sqlite3" in event
    assert not event & {*HEAVY, "hashlib", "brain_git.store.change", "brain_git.findings"}
