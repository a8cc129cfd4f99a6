"""`review`: what a branch changes in the brain, and the pages that its code affects."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from brain_git.audit.affected import Covered, affected
from brain_git.check import branch
from brain_git.check.lessons import Lesson
from brain_git.code.confirmations import Confirmations
from brain_git.errors import BrainError, NotFoundError, UsageError
from brain_git.findings import Finding
from brain_git.formats import decisions, sameness
from brain_git.formats.lock import LockEntry
from brain_git.formats.page import Page
from brain_git.git import entries, revisions
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot
from brain_git.pages import confirm
from brain_git.rules import redacted, secrets
from brain_git.skills.inventory import Inventory
from brain_git.store.layout import page_id
from brain_git.store.rows import is_blank_root
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


class Belief(NamedTuple):
    """What happened to one page."""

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


class Review(NamedTuple):
    base: str | None
    """The commit from which the branch left its base."""
    beliefs: list[Belief]
    skills: list[SkillChange]
    covered: list[Covered]
    findings: Sequence[Finding] = ()
    """What `check` finds in the branch's code."""
    lessons: Sequence[Lesson] = ()
    """The branch's reverts and repeated fixes that no page explains."""


class _Range(NamedTuple):
    """The revisions that a review was asked to compare."""

    start: str
    """Empty for the main branch."""
    end: str | None
    """None for this branch with its uncommitted work."""
    is_one_name: bool
    """Only a start was named, by someone who may have meant it as the branch to review."""


def review(workspace: Workspace, base: str | None = None) -> Review:
    """What this branch changes in the brain since it left `base`, or else the main branch.

    Uncommitted work is included. `A...B` and `A..B` take B, as committed, in place of this branch.
    """
    repo = workspace.repo
    asked = _range(base or "", workspace.options.at)
    after = workspace.view()
    if asked.end:
        after = workspace.with_options(workspace.options._replace(at=asked.end)).view()
    after.require_brain()

    bases = [asked.start] if asked.start else _main_lines(repo)
    tip = revisions.commit_at(repo, asked.end or "HEAD")
    fork = _fork(repo, tip, bases, asked.end or "this branch")
    if asked.is_one_name and fork == tip and tip != revisions.commit_at(repo, asked.start):
        workspace.notes.append(
            f"{asked.start} is ahead of this branch; to see what it changes, "
            f"run `git brain review HEAD...{asked.start}`"
        )

    before = after.of(Snapshot(repo, revisions.tree_of(repo, fork)))
    changes = compare(before, after, fork)
    if workspace.home is not repo:
        workspace.notes.append("the code is in another repository; `git brain stale` judges it")
        return changes
    code = branch.review(workspace, fork, tip if asked.end else None)
    return changes._replace(findings=code.findings, lessons=code.lessons)


def _range(base: str, at: str | None) -> _Range:
    """Read `A`, `A..B` or `A...B`, together with `--at`. Raises if both name an end."""
    start, dots, end = base.replace("...", "..", 1).partition("..")
    if end and at:
        raise UsageError(f"both --at and {end} name the end", "leave one of them out")
    if dots:
        return _Range(start or "HEAD", end or at, is_one_name=False)
    return _Range(start, at, is_one_name=bool(start) and not at)


def _main_lines(repo: Repository) -> list[str]:
    """The names of the main branch, here and on the remote. Raises if there is none."""
    names = revisions.main_lines(repo)
    if not names:
        raise NotFoundError("there is no main branch to compare with", "name one: `review BASE`")
    return names


def _fork(repo: Repository, tip: str, bases: list[str], branch: str) -> str:
    """The commit at which `tip` left its bases. `branch` is what an error calls the tip."""
    base_commits = [revisions.commit_at(repo, name) for name in bases]
    fork = revisions.merge_base(repo, tip, *base_commits)
    if not fork:
        hint = revisions.DEEPEN if revisions.is_shallow(repo) else "name another base"
        raise NotFoundError(f"{branch} shares no commit with {bases[0]}", hint)
    return fork


def compare(before: View, after: View, base: str | None = None) -> Review:
    """What changed from a commit to a later view. It quotes no secret and no encrypted page."""
    stored = entries.diff_trees(after.repo, before.snapshot.tree, after.snapshot.tree)
    paths = sorted({*stored, *after.snapshot.outline(ignored=False)})
    skills = []
    with suppress(BrainError):  # An unreadable lock is doctor's to report.
        skills = list(_skills(Inventory(before), Inventory(after), paths))
    confirmed = _confirmed(after, paths)
    beliefs = _beliefs(_pages(before, paths), _pages(after, paths), confirmed)
    covered = affected(before, after, paths) if after.home is after.repo else []
    return Review(base, _quotable(after, list(beliefs)), skills, covered)


def _confirmed(view: View, paths: Collection[str]) -> dict[str, list[str]]:
    """The summaries of the confirmations among these files, by their page's path."""
    summaries = {}
    for path, confirmations in Confirmations(view).by_page(paths).items():
        summaries[path] = [one.summary or confirm.SUMMARY for one in confirmations]
    return summaries


def _pages(view: View, paths: Collection[str]) -> dict[str, Page]:
    """The pages and root pages among these paths. A broken one is given as empty."""
    pages = {}
    for row in view.catalog.at(paths):
        if row.role in ("page", "root"):
            pages[row.path] = Page("") if row.broken else view.page(row.path)
    return pages


def _beliefs(
    old: dict[str, Page], new: dict[str, Page], confirmed: dict[str, list[str]]
) -> Iterator[Belief]:
    """What happened to each page. One that moved is known by its first timeline entry."""
    gone = {path: page for path, page in old.items() if path not in new}
    by_first_entry = {page.entries[0].key: path for path, page in gone.items() if page.entries}
    for path, page in new.items():
        if path not in old and is_blank_root(path, page):
            continue
        old_path = path
        if path not in old and page.entries:
            old_path = by_first_entry.pop(page.entries[0].key, path)
        gone.pop(old_path, None)
        before = old.get(old_path)
        why = _new_summaries(before, page) + confirmed.get(path, [])
        belief = _belief(path, before, page, why, moved=old_path != path)
        if belief:
            yield belief
    for path, page in gone.items():
        yield Belief(page_id(path), path, "removed", [], page.truth)
    for path in sorted(confirmed.keys() - new.keys()):
        yield Belief(page_id(path), path, "noted", confirmed[path])


def _new_summaries(before: Page | None, after: Page) -> list[str]:
    """The summaries of the timeline entries that a page has gained."""
    known = sameness.essences(before)
    return [entry.get("summary") for entry in after.entries if sameness.essence(entry) not in known]


def _belief(
    path: str, before: Page | None, after: Page, why: list[str], *, moved: bool
) -> Belief | None:
    """What happened to a page that is still there. None if nothing did that is worth telling."""
    if not before:
        return Belief(page_id(path), path, "new", why, None, after.truth)
    is_same_truth = sameness.same_truth(before, after)
    if _is_retired(after) and not _is_retired(before):
        change = "archived"
    elif not is_same_truth:
        change = "changed"
    elif moved:
        change = "moved"
    elif why:
        change = "noted"
    else:
        return None
    if is_same_truth:
        return Belief(page_id(path), path, change, why)
    return Belief(page_id(path), path, change, why, before.truth, after.truth)


def _is_retired(page: Page) -> bool:
    return decisions.standing(page, is_record=False, is_belief=True).retired


def _quotable(after: View, beliefs: list[Belief]) -> list[Belief]:
    """The beliefs without secret, redacted or encrypted text, as a review is pasted in public."""
    scanner = secrets.Scanner(after)
    encrypted = after.repo.filters.encrypted(belief.path for belief in beliefs)
    quotable = []
    for belief in beliefs:
        if belief.path in encrypted:
            quotable.append(Belief(belief.id, belief.path, belief.change, []))
        else:
            quotable.append(_without_secrets(after, scanner, belief))
    return redacted.added_to(secrets.mask(after), after).data(quotable)


def _without_secrets(after: View, scanner: secrets.Scanner, belief: Belief) -> Belief:
    """The belief with its secrets hidden, and without an old truth that has since been redacted."""
    old = belief.old_truth or ""
    new = belief.new_truth or ""
    found = scanner.in_text("\n".join([*belief.why, old, new]), belief.path)
    found += scanner.in_file(after.snapshot, belief.path)
    texts = [secret.text for secret in found]
    belief = belief._replace(why=[secrets.hide(why, texts) for why in belief.why])
    if new:
        belief = belief._replace(new_truth=secrets.hide(new, texts))
    if new.count(sameness.REDACTED) > old.count(sameness.REDACTED):
        return belief._replace(old_truth=None)
    if old:
        return belief._replace(old_truth=secrets.hide(old, texts))
    return belief


def _skills(old: Inventory, new: Inventory, paths: Collection[str]) -> Iterator[SkillChange]:
    """What happened to each skill between two inventories, given the paths that differ."""
    for name in sorted({*old.names, *new.names}):
        was = old.lock.installed.get(name)
        now = new.lock.installed.get(name)
        if name not in old.names:
            change = "installed"
        elif name not in new.names:
            change = "removed"
        elif was and now and (was.tree, was.version) != (now.tree, now.version):
            change = "updated"
        elif was and now and was.disabled != now.disabled:
            change = "disabled" if now.disabled else "enabled"
        elif any(path.startswith(f"{new.folder_of(name)}/") for path in paths):
            change = "edited"
        else:
            continue
        yield SkillChange(name, change, _version(was), _version(now))


def _version(locked: LockEntry | None) -> str:
    """A locked skill's version, or else its short commit. Empty if it is not locked."""
    if not locked:
        return ""
    return locked.version or locked.commit[:7]
