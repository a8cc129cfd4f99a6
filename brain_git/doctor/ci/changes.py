"""What a range of commits changed: beliefs, skills, and code that pages speak of."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats import sameness
from brain_git.formats.page import Page
from brain_git.layout import page_id
from brain_git.recall import coverage
from brain_git.skills.installed import Inventory
from brain_git.view import View


class Belief(NamedTuple):
    id: str
    path: str
    change: str
    """`new`, `changed`, `archived`, `noted` (entries alone were added), `moved` or `removed`."""
    why: list[str]
    """The summaries of the new timeline entries."""


class SkillChange(NamedTuple):
    name: str
    change: str
    """`installed`, `updated`, `edited`, `disabled`, `enabled` or `removed`."""
    before: str
    after: str
    """The versions, or the commits of a skill that has none."""


class Covered(NamedTuple):
    """A page about code that changed."""

    id: str
    path: str
    files: list[str]
    stale: bool
    """No one has vouched for the page since."""


class Changes(NamedTuple):
    beliefs: list[Belief]
    skills: list[SkillChange]
    covered: list[Covered]


def between(before: View, after: View) -> Changes:
    paths = sorted(after.snapshot.changes_since(before.snapshot))
    pages = coverage.covering(after, paths)
    stale = {page.path for page in coverage.stale(after, [page.path for page in pages])}
    skills = []
    with suppress(BrainError):  # An unreadable lock is doctor's to report.
        skills = list(_skills(Inventory(before), Inventory(after), paths))
    return Changes(
        list(_beliefs(_pages(before, paths), _pages(after, paths))),
        skills,
        [Covered(page.id, page.path, page.files, page.path in stale) for page in pages],
    )


def _pages(view: View, paths: Collection[str]) -> dict[str, Page]:
    rows = view.catalog.at(paths)
    return {
        row.path: Page("") if row.broken else view.page(row.path)
        for row in rows
        if row.role in ("page", "root")
    }


def _beliefs(old: dict[str, Page], new: dict[str, Page]) -> Iterator[Belief]:
    """A page that moved is known by its first timeline entry."""
    gone = {path: page for path, page in old.items() if path not in new}
    origins = {page.entries[0].key: path for path, page in gone.items() if page.entries}
    for path, page in new.items():
        source = path if path in old or not page.entries else origins.pop(page.entries[0].key, path)
        moved, before = gone.pop(source, None), old.get(source)
        known = sameness.essences(before)
        why = [e.get("summary") for e in page.entries if sameness.essence(e) not in known]
        if change := _kind(before, page) or ("moved" if moved else "noted" if why else ""):
            yield Belief(page_id(path), path, change, why)
    for path in gone:
        yield Belief(page_id(path), path, "removed", [])


def _kind(before: Page | None, after: Page) -> str:
    if not before:
        return "new"
    if after.status == "archived" != before.status:
        return "archived"
    return "" if sameness.same_truth(before, after) else "changed"


def _skills(old: Inventory, new: Inventory, paths: Collection[str]) -> Iterator[SkillChange]:
    for name in sorted({*old.names, *new.names}):
        was, now = old.lock.installed.get(name), new.lock.installed.get(name)
        if name not in old.names or name not in new.names:
            change = "removed" if name in old.names else "installed"
        elif was and now and (was.tree, was.version) != (now.tree, now.version):
            change = "updated"
        elif was and now and was.disabled != now.disabled:
            change = "disabled" if now.disabled else "enabled"
        elif any(path.startswith(f"{new.folder_of(name)}/") for path in paths):
            change = "edited"
        else:
            continue
        versions = (entry.version or entry.commit[:7] if entry else "" for entry in (was, now))
        yield SkillChange(name, change, *versions)
