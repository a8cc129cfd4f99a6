"""Git's index: the real one, the one of a commit that is being made, and private ones."""

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from brain_git.git import entries, process
from brain_git.git.entries import FILE, Difference, Entry, Replacement

if TYPE_CHECKING:
    from brain_git.git.repository import Repository
    from brain_git.git.snapshot import Staged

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
        return cls(git, file, {**_SCRATCH, **settings})

    def copy_to(self, file: Path) -> "Index":
        """A copy, with the file's time, by which git tells whether to trust an entry."""
        for leftover in (file, file.with_name(f"{file.name}.lock")):
            leftover.unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copy2(self.file, file)
        return Index(self._git, file)

    def version(self) -> tuple[int, int, int] | None:
        """What changes whenever git writes the file."""
        with suppress(FileNotFoundError):
            found = self.file.stat()
            return found.st_ino, found.st_mtime_ns, found.st_size
        return None

    def set(self, changes: Mapping[str, Entry | None]) -> None:
        """Enter stored blobs, or remove the paths that have None."""
        if removed := [path for path, entry in changes.items() if not entry]:
            self._run("update-index", "--force-remove", "-z", "--stdin", items=removed)
        if lines := [f"{e.mode:o} {e.oid}\t{path}" for path, e in changes.items() if e]:
            self._run("update-index", "-z", "--index-info", items=lines)

    def add(self, paths: Sequence[str]) -> None:
        """Store these files as they are on disk, and enter them."""
        if paths:
            self._run(
                "update-index", "--add", "--remove", "--replace", "-z", "--stdin", items=paths
            )

    def refresh(self, paths: Sequence[str] | None = None) -> None:
        """Until git has looked at a file again, its plumbing takes it for changed."""
        if paths is None or len(paths) > _FEW_PATHS:
            args = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"]
            self._run(*args, ok=(0, 1))
        elif paths:
            self._run("add", "--refresh", "--sparse", "--", *paths, ok=(0, 1))

    def changes_since(self, tree: str) -> Difference:
        args = ["diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index"]
        return dict(
            entries.parse_raw_diff(self._run(*args, "--ignore-submodules=none", tree, "--"))
        )

    def write_tree(self) -> str:
        return self._run("write-tree", "--missing-ok").decode().strip()

    def read_tree(self, old: str, new: str, *, force: bool = False, dry_run: bool = False) -> None:
        """Take this index and the work tree from one tree to another, as a fast-forward does."""
        flags = ["--reset" if force else "-m", "-u", *(["--dry-run"] if dry_run else [])]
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
        stdin = None if items is None else process.listing(items)
        env = {"GIT_INDEX_FILE": str(self.file)}
        return self._git.git(*self._settings, *args, stdin=stdin, env=env, ok=ok)


def hooks_folder(repo: process.Git) -> Path:
    """Where git looks for hooks, which `core.hooksPath` may change."""
    return Path(repo.line("rev-parse", "--path-format=absolute", "--git-path", "hooks"))


def commit_index() -> Path | None:
    """The index that git is about to commit. None outside a commit."""
    name = os.environ.get("GIT_INDEX_FILE")
    return Path(name).absolute() if name else None


def stage(staged: "Staged", edits: Mapping[str, Replacement]) -> None:
    """Make edits part of the commit that is being made."""
    repo, stored = staged.repo, _store(staged.repo, staged.tree, edits)
    files = [commit_index() or repo.git_dir / "index"]
    if files[0].name.startswith("next-index-"):
        # `git commit PATH` commits a throwaway index, and then makes `index.lock` the real one.
        # Unless that has the edit too, the next commit would take it back.
        files.append(repo.git_dir / "index.lock")
    for file in files:
        index = Index(repo, file)
        index.set(stored)
        index.refresh([path for path, entry in stored.items() if entry])


def write(repo: "Repository", edits: Mapping[str, Replacement]) -> None:
    """Put edits in the work tree, from a commit hook.

    This is no transaction: git holds `index.lock` while its hook runs, so to queue behind a writer
    that waits for that lock would stall both.
    """
    # Never write through a link.
    edits = {p: edit for p, edit in edits.items() if (repo.top / p).resolve() == repo.top / p}
    if not edits:
        return
    stored = _store(repo, repo.head().tree, edits)
    with tempfile.TemporaryDirectory() as scratch:
        index = Index.scratch(repo, Path(scratch, "index"))
        index.set({path: entry for path, entry in stored.items() if entry})
        index.check_out([path for path, entry in stored.items() if entry])
    for path in (path for path, entry in stored.items() if not entry):
        (repo.top / path).unlink(missing_ok=True)


def _store(repo: "Repository", tree: str, edits: Mapping[str, Replacement]) -> Difference:
    objects = repo.objects
    files = [
        (path, edit.data, objects.keeps_crlf(tree, path, edit.data))
        for path, edit in edits.items()
        if edit.data is not None
    ]
    repo.filters.refuse_opaque(path for path, _, _ in files)
    ids = dict(zip((path for path, _, _ in files), objects.store_all(files), strict=True))
    return {path: Entry(FILE, ids[path]) if path in ids else None for path in edits}


class Stages(NamedTuple):
    base: Entry | None
    ours: Entry | None
    theirs: Entry | None


def unmerged(repo: process.Git) -> dict[str, Stages]:
    found: dict[str, list[Entry | None]] = defaultdict(lambda: [None, None, None])
    for item in process.fields(repo.git("ls-files", "-z", "--unmerged")):
        meta, _, path = item.partition("\t")
        mode, oid, stage = meta.split()
        found[path][int(stage) - 1] = Entry(int(mode, 8), oid)
    return {path: Stages._make(stages) for path, stages in found.items()}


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
    """Let git finish, with the message that it has prepared. It may stop at another conflict."""
    if operation == "merge":
        args = ["commit", "--no-edit", "--cleanup=strip", *([] if verify else ["--no-verify"])]
    elif (repo.git_dir / "rebase-apply/applying").exists():
        args = ["am", "--continue"]
    else:
        changes = operation == "rebase" or repo.git("diff-index", "--cached", "HEAD", "--")
        args = [operation, "--continue" if changes else "--skip"]
    with repo.start_with_hooks(args, {"GIT_EDITOR": "true"}) as child:
        output, errors = child.communicate()
    if child.returncode and not unmerged(repo):
        raise process.failure(args, errors or output)
