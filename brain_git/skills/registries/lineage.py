"""Following a file through a registry's history, from one rename to the next."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from brain_git.git import process
from brain_git.git.scratch import Scratch
from brain_git.skills.registries.files import is_hidden
from brain_git.skills.registries.mirror import Mirror


class _Difference(NamedTuple):
    """The files of one name that a step in history removed and added, each with its blob id."""

    removed: dict[str, str]
    added: dict[str, str]


class Lineage:
    """A registry's history from the commit `since` to the commit `tip`.

    Only the blobs that git needs to see a rename are fetched.
    """

    def __init__(self, mirror: Mirror, since: str, tip: str) -> None:
        self._mirror = mirror
        self._since = since
        self._tip = tip
        self._at_tip = mirror.files(tip)
        self._is_connected = mirror.connect(since, tip)

    def path_at_tip(self, path: str) -> str | None:
        """Where a file of the first commit is at the tip. None if history does not say.

        The file must keep its own name, as a `SKILL.md` does when its folder moves.
        """
        if not self._is_connected:
            return None
        start = self._since
        while path not in self._at_tip:
            move = self._next_move(path, start)
            if not move:
                return None
            start, path = move
        return path

    def _next_move(self, path: str, start: str) -> tuple[str, str] | None:
        """The commit after `start` that moved a file, and the file's new path."""
        for parent, commit in self._removals(path, start):
            new = self._renamed(path, parent, commit) or self._copied(path, start, commit)
            if new:
                return commit, new
        return None

    def _removals(self, path: str, start: str) -> Iterator[tuple[str, str]]:
        """The parent and the commit of each step since `start` that removed a file.

        Merges come last, since the commits of a branch take smaller steps.
        """
        span = ["--full-history", "--topo-order", f"{start}..{self._tip}", "--", path]
        for kind in ("--no-merges", "--merges"):
            for commit in self._git("rev-list", kind, *span).decode().split():
                if self._blob(commit, path):
                    continue
                for parent in self._git("rev-parse", f"{commit}^@").decode().split():
                    if self._blob(parent, path):
                        yield parent, commit

    def _renamed(self, path: str, parent: str, commit: str) -> str | None:
        """The path to which one commit renamed a file."""
        removed, added = self._difference(path, parent, commit)
        same = [new for new, blob in added.items() if blob == removed.get(path)]
        if same or not added:
            return _nearest(path, same)
        self._mirror.load({*removed.values(), *added.values()})
        listing = ["-r", "-z", "-M", "-l0", "--name-status", "--diff-filter=R"]
        output = self._git("diff-tree", *listing, parent, commit, "--", *removed, *added)
        items = process.fields(output)
        return dict(zip(items[1::3], items[2::3], strict=True)).get(path)

    def _copied(self, path: str, start: str, commit: str) -> str | None:
        """The path of a copy of a file, made before `commit` removed the original.

        The copy's folder must have the name of the original's.
        """
        parent = f"{commit}^"
        old = self._blob(parent, path)
        added = self._difference(path, start, commit).added
        namesakes = {new: blob for new, blob in added.items() if _folder(new) == _folder(path)}
        if not old or not namesakes:
            return None
        self._mirror.load({old, *namesakes.values()})
        gone = {path: self._mirror.read(old)}
        copies = {new: self._mirror.read(blob) for new, blob in namesakes.items()}
        return Scratch().renames(gone, copies).get(path)

    def _difference(self, path: str, old: str, new: str) -> _Difference:
        """The files with the base name of `path` removed or added between two commits."""
        found = _Difference({}, {})
        output = self._git("diff-tree", "-r", "-z", "--no-renames", "--diff-filter=AD", old, new)
        items = process.fields(output)
        for meta, changed in zip(items[::2], items[1::2], strict=True):
            if posixpath.basename(changed) != posixpath.basename(path):
                continue
            _, _, before, after, status = meta.split()
            if status == "D":
                found.removed[changed] = before
            else:
                found.added[changed] = after
        return found

    def _blob(self, commit: str, path: str) -> str | None:
        """The id of a file in a commit, if it has one there."""
        listed = self._git("ls-tree", "-z", commit, "--", path).split()
        return listed[2].decode() if listed else None

    def _git(self, *args: str) -> bytes:
        return self._mirror.ask(*args)


def _nearest(path: str, copies: list[str]) -> str | None:
    """Choose among identical copies of a file: a visible one, then one in a folder of its name."""

    def distance(copy: str) -> tuple[bool, bool, int]:
        return is_hidden(copy), _folder(copy) != _folder(path), len(copy)

    return min(copies, key=distance, default=None)


def _folder(path: str) -> str:
    """The name of the folder that holds a file."""
    return posixpath.basename(posixpath.dirname(path))
