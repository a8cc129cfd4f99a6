"""A write beside a hook manager that has the user's unstaged edits in a patch."""

import subprocess
import time

import pytest

from brain_git.git import hidden_edits

CONFIG = """\
repos:
- repo: local
  hooks:
  - id: slow
    name: slow
    language: system
    always_run: true
    pass_filenames: false
    entry: sh -c 'touch .git/started; while [ ! -e .git/go ]; do sleep 0.05; done'
"""


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["pre-commit", "prek"])
def test_no_write_lands_while_edits_are_hidden(brain, tool, monkeypatch):
    monkeypatch.setattr(hidden_edits, "WAIT_SECONDS", 0)
    brain.commit({".pre-commit-config.yaml": CONFIG, "code.txt": "old\n"})
    brain.write("code.txt", "an hour of work\n")
    create = ["create-page", "--id", "queue", "--category", "decision", "--title", "Queue"]
    with subprocess.Popen([tool, "run"], cwd=brain.path) as running:
        try:
            while running.poll() is None and not (brain / ".git/started").exists():
                time.sleep(0.05)
            assert f"{tool} has put your unstaged edits aside" in brain.run(*create, status=1).err
        finally:
            (brain / ".git/go").touch()
    brain.run(*create)
    assert brain.read("code.txt") == "an hour of work\n"
