"""Installing the native hook, and commits that go through it."""

import shutil
from pathlib import Path

from brain_git.clone import hooks
from brain_git.write.workspace import Options, Workspace
from tests.support.sandbox import Sandbox

PROJECT = Path(__file__).parents[2]
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


def workspace(sandbox):
    return Workspace(sandbox.path, Options())


def install(sandbox):
    opened = workspace(sandbox)
    return hooks.install(opened.repo, opened.layout)


def uninstall(sandbox):
    return hooks.uninstall(workspace(sandbox).repo)


def commit(sandbox, *flags, **how):
    return sandbox.process("git", "commit", "-q", "-m", "By hand", *flags, **how)


def published(path):
    """This project as it is on disk, committed edits or not, in a repository of its own."""
    source = Sandbox.create(path)
    for name in ("brain_git", "hooks", "share"):
        if (PROJECT / name).is_dir():
            shutil.copytree(PROJECT / name, path / name, ignore=shutil.ignore_patterns("*.pyc"))
    for file in filter(Path.is_file, PROJECT.iterdir()):
        if file.name != ".git":
            shutil.copy(file, path)
    source.commit()
    return source


def script(file, body, shebang="#!/bin/sh"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"{shebang}\n{body}\n")
    file.chmod(0o755)
    return file


def new_page(id, truth="It holds."):
    """A page as someone would type it. Its truth is on line 10."""
    return (
        f"---\nid: {id}\ntitle: {id}\ncategory: decision\nstatus: active\n---\n\n"
        f"<!-- compiled_truth -->\n\n{truth}\n\n## Timeline\n\n"
        f"- time: 2026-06-01T09:00:00\n  kind: decision\n  summary: Wrote down {id}\n"
    )
