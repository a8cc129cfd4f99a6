"""`review`: what a branch changes in the brain, and the pages that its code leaves stale."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from brain_git.code import stale
from brain_git.code.anchors import Code
from brain_git.code.confirmations import Confirmations
from brain_git.errors import BrainError, NotFoundError, UsageError
from brain_git.formats import decisions, sameness
from brain_git.formats.page import Page
from brain_git.git import entries, revisions
from brain_git.git.snapshot import Snapshot
from brain_git.pages import confirm
from brain_git.rules import secrets
from brain_git.skills.inventory import Inventory
from brain_git.store.layout import page_id
from brain_git.store.rows import is_blank_root
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


class Belief(NamedTuple):
    id: str
    path: str
    change: str
    """`new`, `changed`, `archived`, `noted` (entries alone were added), `moved` or `removed`."""
    why: list[str]
    """The summaries of the new timeline entries and confirmations."""
    old_truth: str | None = None
    new_truth: str | None = None
    """Both are None if the truth is as it was, and for an encrypted page."""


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
    anchors: list[str]
    """Those whose code changed."""


class Review(NamedTuple):
    base: str | None
    """The commit from which the branch left its base."""
    beliefs: list[Belief]
    skills: list[SkillChange]
    covered: list[Covered]


def review(workspace: Workspace, base: str | None) -> Review:
    """Compare the brain, uncommitted work included, with where this branch left `base`.

    `A...B` and `A..B` take B, as it is committed, in the place of this branch.
    """
    repo, after, at = workspace.repo, workspace.view(), workspace.options.at
    base, *rest = re.split(r"\.{2,3}", base or "", maxsplit=1)
    if other := "".join(rest):
        if at:
            raise UsageError(f"both --at and {other} name the end", "leave one of them out")
        after = after.of(Snapshot(repo, revisions.tree_at(repo, other)))
    after.require_brain()
    if not (bases := [base or "HEAD"] if base or rest else revisions.main_lines(repo)):
        raise NotFoundError("there is no main branch to compare with", "name one: `review BASE`")
    tip = revisions.commit_at(repo, other or at or "HEAD")
    starts = [revisions.commit_at(repo, name) for name in bases]
    if not (fork := revisions.merge_base(repo, tip, *starts)):
        hint = revisions.DEEPEN if revisions.is_shallow(repo) else "name another base"
        raise NotFoundError(f"{other or 'this branch'} shares no commit with {bases[0]}", hint)
    if base and not (rest or at) and fork == tip != starts[0]:
        workspace.notes.append(
            f"{base} is ahead of this branch; to see what it changes, "
            f"run `git brain review HEAD...{base}`"
        )
    if workspace.home is not repo:
        workspace.notes.append("the code is in another repository; `git brain stale` judges it")
    return compare(after.of(Snapshot(repo, revisions.tree_of(repo, fork))), after, fork)


def compare(before: View, after: View, base: str | None = None) -> Review:
    """What changed from a commit to a later view. It quotes no secret and no encrypted page."""
    stored = entries.diff_trees(after.repo, before.snapshot.tree, after.snapshot.tree)
    paths = sorted({*stored, *after.snapshot.outline(ignored=False)})
    skills = []
    with suppress(BrainError):  # An unreadable lock is doctor's to report.
        skills = list(_skills(Inventory(before), Inventory(after), paths))
    confirmed = _confirmed(after, paths)
    beliefs = _beliefs(_pages(before, paths), _pages(after, paths), confirmed)
    covered = list(_covered(before, after, paths)) if after.home is after.repo else []
    return Review(base, _quotable(after, list(beliefs)), skills, covered)


def _covered(before: View, after: View, paths: Collection[str]) -> Iterator[Covered]:
    if not (pages := [page.path for page in stale.covering(after, paths)]):
        return
    claimed = stale.claims(after, pages)
    anchors = {anchor for own in claimed.values() for anchor in own}
    old, new = Code(before, anchors).now, Code(after, anchors).now
    behind = {page.path for page in stale.stale(after, pages)}
    for row, own in claimed.items():
        if changed := [anchor for anchor in own if old[anchor] != new[anchor]]:
            files = {path for a in changed for path, _ in old[a].items() ^ new[a].items()}
            yield Covered(row.id, row.path, sorted(files), row.path in behind, changed)


def _confirmed(view: View, paths: Collection[str]) -> dict[str, list[str]]:
    """The summaries of the confirmations among these files, by their page's path."""
    found = Confirmations(view).by_page(paths)
    return {path: [one.summary or confirm.SUMMARY for one in own] for path, own in found.items()}


def _pages(view: View, paths: Collection[str]) -> dict[str, Page]:
    rows = view.catalog.at(paths)
    return {
        row.path: Page("") if row.broken else view.page(row.path)
        for row in rows
        if row.role in ("page", "root")
    }


def _beliefs(
    old: dict[str, Page], new: dict[str, Page], confirmed: dict[str, list[str]]
) -> Iterator[Belief]:
    """A page that moved is known by its first timeline entry."""
    gone = {path: page for path, page in old.items() if path not in new}
    origins = {page.entries[0].key: path for path, page in gone.items() if page.entries}
    for path, page in new.items():
        if path not in old and is_blank_root(path, page):
            continue
        source = path if path in old or not page.entries else origins.pop(page.entries[0].key, path)
        moved, before = gone.pop(source, None), old.get(source)
        known = sameness.essences(before)
        why = [e.get("summary") for e in page.entries if sameness.essence(e) not in known]
        why += confirmed.get(path, [])
        is_same = before and sameness.same_truth(before, page)
        truths = (None, None) if is_same else (before.truth if before else None, page.truth)
        if change := _kind(before, page) or ("moved" if moved else "noted" if why else ""):
            yield Belief(page_id(path), path, change, why, *truths)
    for path, page in gone.items():
        yield Belief(page_id(path), path, "removed", [], page.truth)
    for path in sorted(confirmed.keys() - new.keys()):
        yield Belief(page_id(path), path, "noted", confirmed[path])


def _is_retired(page: Page) -> bool:
    return decisions.standing(page, is_record=False, is_belief=True).retired


def _kind(before: Page | None, after: Page) -> str:
    if not before:
        return "new"
    if _is_retired(after) and not _is_retired(before):
        return "archived"
    return "" if sameness.same_truth(before, after) else "changed"


def _quotable(after: View, beliefs: list[Belief]) -> list[Belief]:
    """A review is pasted into pull requests, so it must not undo a redaction or an encryption."""
    scanner = secrets.Scanner(after)
    encrypted = after.repo.filters.encrypted(belief.path for belief in beliefs)

    def safe(belief: Belief) -> Belief:
        if belief.path in encrypted:
            return Belief(belief.id, belief.path, belief.change, [])
        path, old, new = belief.path, belief.old_truth, belief.new_truth
        found = scanner.in_text("\n".join([*belief.why, old or "", new or ""]), path)
        found += scanner.in_file(after.snapshot, path)
        hidden = [secret.text for secret in found]
        if (new or "").count(sameness.REDACTED) > (old or "").count(sameness.REDACTED):
            old = None
        return belief._replace(
            why=[secrets.hide(why, hidden) for why in belief.why],
            old_truth=old and secrets.hide(old, hidden),
            new_truth=new and secrets.hide(new, hidden),
        )

    return list(map(safe, beliefs))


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
