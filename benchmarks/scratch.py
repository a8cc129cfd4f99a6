"""Throwaway folders and repositories, out of reach of the user's settings and caches."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.processes import git

GIT_CONFIG = """\
[user]
name = Benchmark
email = benchmark@example.invalid
[init]
defaultBranch = main
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
"""
# An installed program has its bytecode cached and its output buffered. Extra certificates would
# double the time that Node takes to start.
_UNUSUAL = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "NODE_EXTRA_CA_CERTS")


@contextmanager
def folder():
    """Make a temporary folder. Until it is deleted, processes have a new home inside it.

    They also find first the `git-brain` that is installed for this Python.
    """
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="brain-bench-", ignore_cleanup_errors=True) as name:
        for variable in before:
            if variable.startswith(("GIT_", "XDG_")) or variable in _UNUSUAL:
                del os.environ[variable]
        os.environ["HOME"] = str(new_home(Path(name) / "home"))
        os.environ["GIT_CONFIG_NOSYSTEM"] = "1"
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{before['PATH']}"
        try:
            yield Path(name)
        finally:
            os.environ.clear()
            os.environ.update(before)


def new_home(path):
    """Make a home folder that holds nothing but git's settings."""
    write_files(path, {".gitconfig": GIT_CONFIG})
    return path


def clone(source, target, *options):
    """Clone a repository without copying its objects. No upkeep runs in the clone's background."""
    settings = ["--shared", "--config", "gc.auto=0"]
    git(target.parent, "clone", "-q", *settings, *options, source.resolve(), target)
    return target


def write_files(top, files):
    """Write each text at its path, and make the folders that it needs."""
    for path, text in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_bytes(text.encode())


def append(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8") as stream:
        stream.write(text)


def commit_all(repository, message):
    """Commit every file of a folder, which becomes a repository if it is none."""
    git(repository, "init", "-q")
    git(repository, "add", "-A")
    git(repository, "-c", "gc.auto=0", "commit", "-qm", message)


def age(*repositories):
    """Wait until the files are no longer new, and write git's index again.

    Until then, git and git brain trust no file's time, and read every file.
    """
    time.sleep(2)
    for repository in repositories:
        git(repository, "status")
