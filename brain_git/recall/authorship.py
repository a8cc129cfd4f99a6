"""Which commit first brought each timeline entry in, wherever its page has moved since."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from brain_git import progress
from brain_git.formats import sameness
from brain_git.git import log
from brain_git.git.entries import EXECUTABLE, FILE, Entry
from brain_git.git.revisions import is_shallow
from brain_git.recall.index import stored_page
from brain_git.store.view import View

Place = tuple[str, str]
"""A page's path and one of its entries' essence."""

_MAX_PATHSPECS = 100


def credit(view: View, tip: str, entries: Iterable[Place]) -> dict[Place, log.Commit]:
    return _Search(view).trace(tip, list(entries))


class _Search:
    def __init__(self, view: View) -> None:
        self._view = view
        self._shallow = is_shallow(view.repo)
        self._held = lru_cache(maxsize=256)(self._read)

    def trace(self, tip: str, entries: list[Place]) -> dict[Place, log.Commit]:
        wanted = defaultdict(set)
        for path, key in entries:
            wanted[path].add(key)
        if not wanted:
            return {}
        paths = list(wanted) if len(wanted) <= _MAX_PATHSPECS else self._view.layout.folders
        options = ["--full-diff", "--topo-order"]
        commits = log.commits(self._view.repo, tip, paths=paths, options=options)
        steps = [(c, path) for c in commits for path in c.changes.keys() & wanted.keys()]
        # The oldest commit comes last and wins: one that restores an entry did not write it.
        added: dict[str, tuple[log.Commit, list[Place]]] = {}
        for commit, path in progress.track(steps, "Reading history", len(steps)):
            old, new = commit.changes[path]
            keys = wanted[path] & self._held(new) - self._held(old)
            added.setdefault(commit.id, (commit, []))[1].extend((path, key) for key in keys)
        found: dict[Place, log.Commit] = {}
        for commit, places in added.values():
            if commit.parents or not self._shallow:
                found |= self._origins(commit, places)
        return found

    def _origins(self, commit: log.Commit, places: list[Place]) -> dict[Place, log.Commit]:
        """The commit itself, but for the entries that it only moved here from another file."""
        gone = {
            key: path
            for path, step in commit.changes.items()
            if places and not step.new and path.endswith(".md")
            for key in self._held(step.old)
        }
        moved = [(gone[key], key) for _, key in places if key in gone]
        earlier = self.trace(commit.parents[0], moved) if moved else {}
        origins = {
            (p, key): earlier.get((gone[key], key)) if key in gone else commit for p, key in places
        }
        return {place: origin for place, origin in origins.items() if origin}

    def _read(self, entry: Entry | None) -> set[str]:
        if not entry or entry.mode not in (FILE, EXECUTABLE):
            return set()
        return sameness.essences(stored_page(self._view, entry.oid))
