"""Following an anchor whose file, folder or symbol was renamed or moved.

The page keeps the anchor as it was written. What finds a successor is imported late, since nearly
every anchor is where it was.
"""

import os
from collections.abc import Collection, Iterable

from brain_git.code import covers
from brain_git.git.entries import EXECUTABLE, FILE
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.store.view import View

_MOST_MOVES = 10


def followed(view: View, anchors: Collection[str]) -> list[str]:
    """The anchors, each as its code is called now."""
    moved = trails(view, missing(view, anchors))
    return [moved.get(anchor, [anchor])[-1] for anchor in anchors]


def missing(view: View, anchors: Iterable[str]) -> list[str]:
    """Those of the anchors whose file, folder or symbol is not in the view's code."""
    lost = []
    symbols = {}
    for anchor in anchors:
        glob, name = covers.split(anchor)
        if not _has_place(view.code, covers.stem(anchor)):
            lost.append(anchor)
        elif name and covers.stem(anchor) == glob:
            entry = view.code.entry(glob)
            if entry and entry.mode in (FILE, EXECUTABLE):
                symbols[anchor] = (glob, entry.oid, name)
    if symbols:
        from brain_git.code import fingerprints

        digests = fingerprints.digests_of(view, set(symbols.values()))
        lost += [anchor for anchor, key in symbols.items() if not digests[key].whole]
    return lost


def _has_place(code: Snapshot, path: str) -> bool:
    """Whether a path is a file, or a folder with files that git does not ignore."""
    if not path:
        return True
    return _is_plainly_there(code, path) or bool(code.paths(path, ignored=False))


def _is_plainly_there(code: Snapshot, path: str) -> bool:
    """Whether a path is known to be there without a listing. On disk, it must be committed too."""
    if not isinstance(code, WorkTree):
        return code.exists(path)
    return os.path.lexists(code.repo.top / path) and bool(code.repo.objects.entry(code.tree, path))


def trails(view: View, lost: Collection[str]) -> dict[str, list[str]]:
    """For each of these anchors whose code is now elsewhere, all its names, oldest first."""
    if not lost:
        return {}
    from brain_git.code.successors import Successors

    successors = Successors(view)
    found = {}
    for anchor in lost:
        trail = [anchor]
        for _ in range(_MOST_MOVES):
            successor = successors.of(trail[-1])
            if not successor or successor in trail:
                break
            trail.append(successor)
            if not missing(view, [successor]):
                found[anchor] = trail
                break
    return found
