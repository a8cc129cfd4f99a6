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


class _Move(NamedTuple):
    commit: str
    new_path: str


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
            start = move.commit
            path = move.new_path
        return path

    def _next_move(self, path: str, start: str) -> _Move | None:
        """How a file was moved after the commit `start`. None if it was only removed."""
        for parent, commit in self._removals(path, start):
            new = self._renamed(path, parent, commit) or self._copied(path, start, commit)
            if new:
                return _Move(commit, new)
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
        if not added:
            return None
        identical = [new for new, blob in added.items() if blob == removed.get(path)]
        if identical:
            return _nearest(path, identical)
        self._mirror.load({*removed.values(), *added.values()})
        only_renames = ["-r", "-z", "-M", "-l0", "--name-status", "--diff-filter=R"]
        output = self._git("diff-tree", *only_renames, parent, commit, "--", *removed, *added)
        fields = process.fields(output)  # Three for each rename: its status, and the two paths.
        old_paths = fields[1::3]
        new_paths = fields[2::3]
        return dict(zip(old_paths, new_paths, strict=True)).get(path)

    def _copied(self, path: str, start: str, commit: str) -> str | None:
        """The path of a copy of a file, made before `commit` removed the original.

        The copy's folder must have the name of the original's.
        """
        parent = f"{commit}^"
        old = self._blob(parent, path)
        added = self._difference(path, start, commit).added
        folder_name = _folder_name(path)
        namesakes = {new: blob for new, blob in added.items() if _folder_name(new) == folder_name}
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
        if not listed:
            return None
        _mode, _type, blob, *_ = listed
        return blob.decode()

    def _git(self, *args: str) -> bytes:
        return self._mirror.ask(*args)


def _nearest(path: str, copies: list[str]) -> str:
    """Choose among identical copies of a file: a visible one, then one in a folder of its name."""

    def distance(copy: str) -> tuple[bool, bool, int]:
        return is_hidden(copy), _folder_name(copy) != _folder_name(path), len(copy)

    return min(copies, key=distance)


def _folder_name(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path))
