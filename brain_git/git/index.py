"""Git's index: the real one, the one of a commit that is being made, and private ones."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brain_git.git import entries, process
from brain_git.git.entries import Difference, Entry

# A scratch index lists a few files only. What git does for the whole work tree must stay off.
_SCRATCH = {
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "core.ignoreStat": "false",
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "core.untrackedCache": "false",
}
_FEW_PATHS = 50
"""Git matches each path that it is given against each entry, so for more it looks at all."""


class Index:
    """An index file, and git's commands on it."""

    def __init__(self, git: process.Git, file: Path, settings: Mapping[str, str] = {}) -> None:
        self.file = file
        self._git = git
        self._settings = process.settings({"core.safecrlf": "false", **settings})

    @classmethod
    def scratch(cls, git: process.Git, file: Path, settings: Mapping[str, str] = {}) -> "Index":
        """An index for a few files only, on which git's settings for the whole tree are off."""
        return cls(git, file, {**_SCRATCH, **settings})

    def copy_to(self, file: Path) -> "Index":
        """Copy the index. The copy keeps the file's time, by which git trusts an entry or not."""
        import shutil

        for leftover in (file, file.with_name(f"{file.name}.lock")):
            leftover.unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copy2(self.file, file)
        return Index(self._git, file)

    def version(self) -> tuple[int, int, int] | None:
        """The file's inode, time and size, which change whenever git writes it."""
        with suppress(FileNotFoundError):
            status = self.file.stat()
            return status.st_ino, status.st_mtime_ns, status.st_size
        return None

    def set(self, changes: Mapping[str, Entry | None]) -> None:
        """Enter stored blobs, or remove the paths that have None."""
        removed = []
        lines = []
        for path, entry in changes.items():
            if entry:
                lines.append(f"{entry.mode:o} {entry.oid}\t{path}")
            else:
                removed.append(path)
        if removed:
            self._run("update-index", "--force-remove", "-z", "--stdin", items=removed)
        if lines:
            self._run("update-index", "-z", "--index-info", items=lines)

    def add(self, paths: Sequence[str], *, store: bool = True) -> None:
        """Enter these files as they are on disk, and unless told otherwise store their blobs."""
        flags = ["--add", "--remove", "--replace"]
        if not store:
            flags.append("--info-only")
        if paths:
            self._run("update-index", *flags, "-z", "--stdin", items=paths)

    def unlike_disk(self, folders: Sequence[str]) -> list[str]:
        """The files in these folders that are not entered, or were written or deleted since."""
        others = self._run("ls-files", "-z", "--others", "--", *folders)
        if not self.file.exists():
            return process.fields(others)
        written = self._run("diff-files", "-z", "--name-only", "--", *folders)
        return process.fields(others + written)

    def refresh(self, paths: Sequence[str] | None = None) -> None:
        """Have git look at these files again, or at all. Until then it takes them for changed."""
        if paths is None or len(paths) > _FEW_PATHS:
            args = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"]
            self._run(*args, ok=(0, 1))
        elif paths:
            self._run("add", "--refresh", "--sparse", "--", *paths, ok=(0, 1))

    def changes_since(self, tree: str) -> Difference:
        """How the index differs from a tree."""
        args = ["diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index"]
        return dict(
            entries.parse_raw_diff(self._run(*args, "--ignore-submodules=none", tree, "--"))
        )

    def write_tree(self) -> str:
        """Store the index as a tree, and return its id."""
        return self._run("write-tree", "--missing-ok").decode().strip()

    def read_tree(self, old: str, new: str, *, force: bool = False, dry_run: bool = False) -> None:
        """Take this index and the work tree from one tree to another, as a fast-forward does."""
        flags = ["--reset" if force else "-m", "-u"]
        if dry_run:
            flags.append("--dry-run")
        self._run("read-tree", *flags, "--no-recurse-submodules", old, new)

    def filters_in(self, tree: str, paths: Sequence[str]) -> dict[str, str]:
        """Read a tree, and give the `filter` attribute of each path by its `.gitattributes`."""
        self._run("read-tree", tree)
        output = self._run("check-attr", "--cached", "-z", "--stdin", "filter", items=paths)
        return dict(zip(paths, process.fields(output)[2::3], strict=True))

    def check_out(self, paths: Sequence[str], into: Path | None = None) -> None:
        """Write these files to the work tree or another folder, over whatever is there."""
        if paths:
            prefix = [f"--prefix={into}/"] if into else []
            self._run("checkout-index", "--force", *prefix, "-z", "--stdin", items=paths)

    def _run(
        self, *args: str, items: Sequence[str] | None = None, ok: Sequence[int] = (0,)
    ) -> bytes:
        """Run a git command on this index, with `items` as its `-z --stdin`."""
        stdin = None if items is None else process.listing(items)
        env = {"GIT_INDEX_FILE": str(self.file)}
        return self._git.git(*self._settings, *args, stdin=stdin, env=env, ok=ok)


def commit_index() -> Path | None:
    """The index that git is about to commit. None outside a commit."""
    name = os.environ.get("GIT_INDEX_FILE")
    return Path(name).absolute() if name else None


class Stages(NamedTuple):
    """The three versions of a file that is in conflict. None where a side has no file."""

    base: Entry | None
    ours: Entry | None
    theirs: Entry | None


def unmerged(repo: process.Git) -> dict[str, Stages]:
    """The files that are in conflict, with their versions."""
    by_stage: dict[str, dict[str, Entry]] = defaultdict(dict)
    for item in process.fields(repo.git("ls-files", "-z", "--unmerged")):
        meta, _, path = item.partition("\t")
        mode, oid, stage = meta.split()
        by_stage[path][stage] = Entry(int(mode, 8), oid)
    conflicts = {}
    for path, versions in by_stage.items():
        conflicts[path] = Stages(versions.get("1"), versions.get("2"), versions.get("3"))
    return conflicts


def marked(repo: process.Git, folders: Sequence[str]) -> list[str]:
    """The tracked files in these folders that have a line like a conflict's first."""
    args = ["grep", "-z", "-l", "-I", "--no-color", "--basic-regexp", "-e", "^<<<<<<<"]
    return process.fields(repo.git(*args, "--", *folders, ok=(0, 1)))


def with_word(repo: process.Git, word: str) -> list[str]:
    """The tracked text files that hold this word."""
    args = ["grep", "-z", "-l", "-I", "--no-color", "--fixed-strings", "-w", "-e", word]
    return process.fields(repo.git(*args, ok=(0, 1)))


def mark_resolved(repo: process.Git, paths: Sequence[str]) -> None:
    """Stage these files as they are on disk."""
    args = ["update-index", "--add", "--remove", "-z", "--stdin"]
    repo.git(*args, stdin=process.listing(paths))


def carry_on(repo: process.Git, operation: str, *, verify: bool) -> None:
    """Have git finish a merge, rebase or the like, with the message that it has prepared.

    It may stop at another conflict.
    """
    if operation == "merge":
        args = ["commit", "--no-edit", "--cleanup=strip"]
        if not verify:
            args.append("--no-verify")
    elif (repo.git_dir / "rebase-apply/applying").exists():
        args = ["am", "--continue"]
    elif operation == "rebase" or repo.git("diff-index", "--cached", "HEAD", "--"):
        args = [operation, "--continue"]
    else:
        args = [operation, "--skip"]  # Nothing is left of the commit.
    with repo.start_with_hooks(args, {"GIT_EDITOR": "true"}) as child:
        output, errors = child.communicate()
    if child.returncode and not unmerged(repo):
        raise process.failure(args, errors or output)
