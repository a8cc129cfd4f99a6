"""Whether a missing name was there when a text came to use it, and which commit took it away."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from brain_git.code import definitions
from brain_git.code.names import Names, Readings, as_text, ends_in, new_path
from brain_git.formats.mentions import Name
from brain_git.git import pickaxe, renames
from brain_git.git.entries import SUBMODULE, Entry, within
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot
from brain_git.store.layout import Layout

_WRITINGS_TRIED = 3
_MOVES_FOLLOWED = 5


class Removal(NamedTuple):
    commit: Commit | None
    """None if a merge did it, or uncommitted work."""
    new_name: str | None = None


class History:
    """The past of some names, in the commits that lead to `tip`."""

    def __init__(self, repo: Repository, layout: Layout, tip: str, names: Collection[Name]) -> None:
        self._names = names
        self._readings = Readings([name.text for name in names if name.kind == "symbol"])
        self._repo = repo
        self._layout = layout
        self._tip = tip
        self._snapshots: dict[str, Names] = {}

    def writings(self, paths: Sequence[str]) -> dict[Name, list[Commit]]:
        """The commits that brought each name into a file at these paths, oldest first.

        Rewording a line brings in nothing, and a line that moved keeps its earlier commit too.
        """
        written = defaultdict(list)
        texts = {name.text for name in self._names}
        for commit in pickaxe.commits_with(self._repo, [self._tip], paths, texts):
            brought = set()
            for step in commit.changes.values():
                old = self._text(step.old)
                new = self._text(step.new)
                for name in self._names:
                    if new.count(name.text) > old.count(name.text):
                        brought.add(name)
            for name in brought:
                written[name].append(commit)
        return written

    def removal(self, name: Name, writings: list[Commit]) -> Removal | None:
        """How a name went that was there at one of the commits that wrote it. Else None."""
        for commit in writings[:_WRITINGS_TRIED]:
            homes = self._at(commit.tree).homes(name)
            if homes:
                return self._follow(name, commit, homes)
        return None

    def _follow(self, name: Name, start: Commit, homes: list[str]) -> Removal:
        """Follow a name from file to file, to the commit after which it is nowhere."""
        for _ in range(_MOVES_FOLLOWED):
            since = [self._tip, f"^{start.id}"]
            if name.kind == "path" or ends_in(homes[0], f"{name.text}.py"):
                removal = self._first_deletion(since, homes)
            else:
                removal = self._first_loss(since, homes, name)
            if not removal.commit:
                break
            start = removal.commit
            homes = self._at(start.tree).homes(name)
            if not homes:
                return removal
        return Removal(None)

    def _first_deletion(self, since: list[str], homes: list[str]) -> Removal:
        """The first of these commits after which one of the files or folders is gone."""
        for commit in pickaxe.deletions(self._repo, since, homes):
            for home in homes:
                is_touched = any(within(path, [home]) for path in commit.paths)
                if is_touched and not self._repo.objects.entry(commit.tree, home):
                    moved = renames.between(self._repo, commit.parents[0], commit.id)
                    return Removal(commit, new_path(home, moved))
        return Removal(None)

    def _first_loss(self, since: list[str], homes: list[str], name: Name) -> Removal:
        """The first of these commits that takes a definition out of one of the files."""
        for commit in pickaxe.commits_with(self._repo, since, homes, [name.text]):
            for path, step in commit.changes.items():
                old = self._defined(path, step.old)
                new = self._defined(path, step.new)
                if name in old and name not in new:
                    return Removal(commit, definitions.new_name(name, old, new))
        return Removal(None)

    def _defined(self, path: str, entry: Entry | None) -> definitions.Definitions:
        """What a version of a file defines."""
        if not entry or entry.mode == SUBMODULE:
            return {}
        return self._readings.defined(path, entry.oid, lambda: self._repo.objects.read(entry.oid))

    def _text(self, entry: Entry | None) -> str:
        if not entry or entry.mode == SUBMODULE:
            return ""
        return as_text(self._repo.objects.read(entry.oid))

    def _at(self, tree: str) -> Names:
        if tree not in self._snapshots:
            self._snapshots[tree] = Names(Snapshot(self._repo, tree), self._layout, self._readings)
        return self._snapshots[tree]
