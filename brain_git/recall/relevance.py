"""Which pages matter most to someone who has asked for none: by folder, by branch, by time."""

from collections import Counter
from datetime import UTC, datetime
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from brain_git.code import covers
from brain_git.code.stale import claims, covering
from brain_git.formats import dates
from brain_git.formats.page import TOUCHED
from brain_git.formats.text import fold
from brain_git.git import revisions
from brain_git.git.entries import within
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.pages.read import PageInfo
from brain_git.store.view import View


class PageOrder(NamedTuple):
    basis: str
    """`words`, `folder`, `branch` or `recent`."""
    heading: str
    paths: list[str]
    """The most relevant first."""


def choose(view: View, listed: dict[str, PageInfo], start: Path) -> PageOrder:
    """Every current page, in order of relevance to someone who works in the folder `start`."""
    near, far = _of_folder(view, listed, start)
    touched = _of_branch(view)
    far.difference_update(touched)
    in_turn = chain.from_iterable(zip_longest(recent(view), _much_linked(view, listed)))
    paths = list(dict.fromkeys([*touched, *filter(None, in_turn)]))
    paths.sort(key=lambda path: (path not in near, path in far))
    if near:
        return PageOrder("folder", "Pages about this folder, then others", paths)
    if touched:
        heading = "Pages about the files changed on this branch, then recent ones"
        return PageOrder("branch", heading, paths)
    return PageOrder("recent", "Recent pages", paths)


def recent(view: View) -> list[str]:
    """The paths of the current pages, the last touched first."""
    never = datetime.min.replace(tzinfo=UTC)
    times = {}
    for path, written in view.catalog.page_times(TOUCHED):
        times[path] = dates.parse_time(written, view.now.tzinfo) or never
    return sorted(times, key=times.__getitem__, reverse=True)


def _of_folder(view: View, listed: dict[str, PageInfo], start: Path) -> tuple[set[str], set[str]]:
    """The pages about a folder, by their `covers` or a tag, and those about other code alone."""
    if view.home.top not in start.parents:
        return set(), set()
    near = {path for path, page in listed.items() if fold(start.name) in map(fold, page.tags)}
    claimed = claims(view)
    if not claimed:
        return near, set()
    folder = start.relative_to(view.home.top).as_posix()
    files = view.code.paths(folder, ignored=False)
    far = set()
    for row, anchors in claimed.items():
        starts_inside = any(within(covers.stem(anchor), [folder]) for anchor in anchors)
        placed = [anchor for anchor in anchors if covers.stem(anchor)]  # Unlike `**/*.py`.
        if starts_inside or covers.select(placed, files):
            near.add(row.path)
        elif not covers.select(anchors, files):
            far.add(row.path)
    return near, far - near


def _much_linked(view: View, listed: dict[str, PageInfo]) -> list[str]:
    """The pages that several others build on. Being basic, they are seldom recent."""
    linkers = Counter[str]()
    for _, targets in view.catalog.links():
        linkers.update(set(fold(targets).split("\n")))
    counts = {path: linkers[fold(page.id)] for path, page in listed.items()}
    linked = [path for path in counts if counts[path] > 1]
    return sorted(linked, key=counts.__getitem__, reverse=True)


def _of_branch(view: View) -> list[str]:
    """The pages that cover what the branch and the work tree have changed. None in the past."""
    code = view.code
    if not (isinstance(code, WorkTree) and claims(view)):
        return []
    base = Snapshot(code.repo, revisions.fork_point(code.repo) or code.tree)
    changed = {*Snapshot(code.repo, code.tree).changes_since(base), *code.differing(ignored=False)}
    pages = covering(view, changed)
    return [page.path for page in sorted(pages, key=lambda page: -len(page.files))]
