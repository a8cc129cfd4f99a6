"""The pages whose code a branch changes, each with its truth and that change, for `review`."""

from collections.abc import Collection
from typing import NamedTuple

from brain_git.code import causes, covers, doubts, stale
from brain_git.code.anchors import Code
from brain_git.formats import page_rules
from brain_git.rules import secrets
from brain_git.store.rows import Row
from brain_git.store.view import View


class Covered(NamedTuple):
    """A page about code that changed."""

    id: str
    path: str
    files: list[str]
    stale: bool
    """No one has vouched for the page since."""
    anchors: list[str]
    """Those whose code changed."""
    doubts: list[str]
    """Reasons to think that the change makes the page wrong, even if it was confirmed."""
    truth: str | None = None
    diff: str | None = None
    """Both are None for an encrypted page. The diff is of the code that the page depends on."""


def affected(before: View, after: View, paths: Collection[str]) -> list[Covered]:
    """The pages that cover code which differs among these paths, those in most doubt first."""
    pages = [page.path for page in stale.covering(after, paths)]
    if not pages:
        return []
    anchors_by_page = stale.as_written(after, pages)
    all_anchors = set[str]().union(*anchors_by_page.values())
    old = Code(before, all_anchors)
    new = Code(after, all_anchors)
    stale_pages = {page.path for page in stale.stale(after, pages)}
    encrypted = after.repo.filters.encrypted(pages)
    found = []
    for row, anchors in anchors_by_page.items():
        old_files = _old_files(old, new, anchors)
        if not old_files:
            continue
        files = sorted({covered.path for covered in old_files})
        changed = list(dict.fromkeys(covered.anchor for covered in old_files))
        is_stale = row.path in stale_pages
        page = Covered(row.id, row.path, files, is_stale, anchors=changed, doubts=[])
        if row.path not in encrypted:
            page = _with_texts(page, old, new, covers.depended_on(anchors))
        if not _is_left_to_its_rules(page, row):
            found.append(page)
    return sorted(found, key=lambda page: (not page.doubts, not page.stale))


def _is_left_to_its_rules(page: Covered, row: Row) -> bool:
    """Whether a review can omit a stale page, since `check` holds the change to the page's rules.

    It cannot if there is a reason to doubt the page, or a symbol that the page covers has changed.
    """
    has_changed_symbol = any(map(covers.symbol_of, page.anchors))
    if not page.stale or page.doubts or has_changed_symbol:
        return False
    return bool(page_rules.in_header(row.fields))


def _old_files(old: Code, new: Code, anchors: list[str]) -> causes.OldFiles:
    """The files in which these anchors differ, each as it was."""
    old_files = {}
    for anchor in anchors:
        differing = old.now[anchor].items() ^ new.now[anchor].items()  # Each is a path and a hash.
        for path, _ in sorted(differing):
            old_files[causes.CoveredFile(anchor, path)] = old.files.get(path)
    return old_files


def _with_texts(page: Covered, old: Code, new: Code, anchors: list[str]) -> Covered:
    """Add a page's truth, diff and doubts, without secrets or encrypted code."""
    view = new.view
    encrypted = view.repo.filters.encrypted(page.files)
    old_files = {}
    whole_texts = []  # A secret is known by its whole file, of which the diff shows a part.
    for covered, entry in _old_files(old, new, anchors).items():
        if covered.path not in encrypted:
            old_files[covered] = entry
            whole_texts.append(secrets.text_of(old.view.code, covered.path))
            whole_texts.append(secrets.text_of(new.view.code, covered.path))
    mask = secrets.mask(view)
    truth = mask.text(view.page_or_blank(page.path).truth)
    reasons = [f"{anchor} is gone" for anchor in anchors if not new.now[anchor]]
    if _had_truth(old.view, view, page.path):
        reasons += doubts.lost_words(new, anchors, truth, doubts.read(new, old_files))
    diff = mask.part(causes.diff(new, old_files), "\n".join(whole_texts))
    return page._replace(doubts=reasons, truth=truth, diff=diff)


def _had_truth(before: View, after: View, path: str) -> bool:
    """Whether a page's truth is unchanged. A new one may rightly name the code that it replaces."""
    if not before.snapshot.exists(path):
        return False
    return before.page_or_blank(path).truth == after.page_or_blank(path).truth
