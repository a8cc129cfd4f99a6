"""What only this clone knows: its work trees, its ignored files, and where HEAD has been."""

from pathlib import Path

from brain_git.git import process
from brain_git.git.entries import Entry
from brain_git.git.repository import Repository


def other_work_trees(repo: Repository) -> list[Path]:
    """The folders of the clone's other work trees, without those that have been deleted."""
    lines = repo.line("worktree", "list", "--porcelain").split("\n")
    named = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
    folders = [Path(name).resolve() for name in named]
    return [folder for folder in folders if folder != repo.top and (folder / ".git").exists()]


def ignored_paths(repo: Repository) -> list[str]:
    """The untracked files and folders that an ignore rule names."""
    options = ["--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=all"]
    items = process.fields(repo.git("status", *options, "--ignored=matching"))
    return [item[3:].rstrip("/") for item in items if item.startswith("!! ")]


def was_pushed(repo: Repository, path: str, text: str) -> bool:
    """Whether a remote has a commit that put this text into this file."""
    return bool(repo.line("log", "--remotes", "-1", "--format=%H", f"-S{text}", "--", path))


def last_checked_out(repo: Repository, path: str) -> Entry | None:
    """A file's entry in the latest commit that this work tree was on and that had the file."""
    trees = repo.line("rev-list", "-g", "--no-commit-header", "--format=%T", "HEAD", ok=(0, 128))
    for tree in trees.split():
        entry = repo.objects.entry(tree, path)
        if entry:
            return entry
    return None
