"""`confirm`: record that pages still hold."""

from collections.abc import Sequence
from typing import Annotated

from brain_git.code import looks, stale
from brain_git.code.anchors import Code
from brain_git.code.confirmations import Verdict, judge
from brain_git.code.covers import CONFIRMATIONS, declared, given, split
from brain_git.errors import BrainError, UsageError
from brain_git.formats.page import Page
from brain_git.formats.text import count, some
from brain_git.formats.timeline import Entry
from brain_git.pages import beliefs, edit, lookup
from brain_git.parameters import (
    About,
    NewCovers,
    Source,
)
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.view import View

SUMMARY = "Checked, and it still holds"
SOURCE = "git brain confirm"
STAYS_STALE = " stays stale: "
"""In the note about a page that could not be confirmed, or not wholly."""


def confirm(
    view: View,
    id: Annotated[
        str | Sequence[str] | None, About("A page's id, or several for one commit.", required=True)
    ] = None,
    *,
    all: bool = False,
    summary: Annotated[str | None, About("What you checked.")] = None,
    source: Source = None,
    covers: NewCovers = None,
) -> Change:
    """Record that one page or several hold for the code as it is now.

    `all` takes every page that is stale or was never checked. `covers` replaces a page's anchors.
    """
    ids = [id] if isinstance(id, str) else list(id or ())
    if bool(ids) == all:
        raise UsageError("name the pages or give --all", "`git brain stale` lists those to check")
    if covers is not None and len(ids) != 1:
        raise UsageError("--covers is for one page", "confirm that page by itself")
    view.require_brain()
    paths = [row.path for row in stale.claims(view)] if all else [lookup.find(view, i) for i in ids]
    pages = {path: _believed(view, path) for path in paths}
    summary, source, change = (summary or "").strip(), source or "", Change()
    code, verdicts = judge(view, pages)
    for path in sorted(looks.changed_since(view, code, verdicts, all=all)):
        problem = "its code has changed since `git brain stale` showed it"
        hint = f"look again with `git brain stale {page_id(path)} --diff`"
        _leave_stale(change, path, problem, hint, skip=all)
        del verdicts[path]
    new = None if covers is None else given(view, covers)
    if new is not None and new != declared(pages[paths[0]].get_list("covers")):
        _in_page(_as_landing(view), change, paths[0], new, summary, source)
        return _titled(change, paths, summary, source)
    if view.code.is_for_staging:
        view = _as_landing(view)
        code, verdicts = _judge_staged(view, change, code, verdicts, skip=all)
    encrypted = _unsafe_outside(view, paths)
    confirmed = []
    for path, verdict in verdicts.items():
        record, size = verdict.record, len(change.edits)
        is_due = bool(verdict.changed or not record.is_checked)
        # A file that is still untracked would make the page stale once it is added.
        is_due = is_due or (not all and bool(record.changed(code, code.on_disk)))
        if not _can_hold(change, path, code, verdict, skip=all):
            continue
        if not (is_due or (summary and not all)):
            continue
        if path in encrypted:
            _in_page(view, change, path, record.anchors, summary, source)
        elif (is_due and record.anchors) or not _is_retry(view, verdict, summary, source):
            change.write(*record.new(code, summary, source))
            change.notes += code.cautions(record.anchors)
        confirmed += [path] * (len(change.edits) > size)
    return _titled(change, confirmed, summary, source)


def _as_landing(view: View) -> View:
    """The view with the code that a write will land beside: for `--stage`, what is staged."""
    if not view.code.is_for_staging:
        return view
    landing = view.of(view.snapshot)
    landing.now = view.now
    landing.code = view.code.staged()
    return landing


def _judge_staged(
    view: View, change: Change, on_disk: Code, verdicts: dict[str, Verdict], *, skip: bool
) -> tuple[Code, dict[str, Verdict]]:
    """The verdicts on the staged code. Names the pages that unstaged edits leave stale."""
    code, staged = judge(view, {path: view.page(path) for path in verdicts})
    for path, verdict in verdicts.items():
        differing = [a for a in verdict.record.anchors if code.now[a] != on_disk.now[a]]
        if not differing or (verdict.record.is_checked and not verdict.changed):
            continue
        is_due = bool(staged[path].changed) or not verdict.record.is_checked
        can_confirm = is_due and not staged[path].unmatched
        problem = f"{some(differing, 3)} has edits that are not staged"
        hint = "stage them with `git add`, and confirm again"
        _leave_stale(change, path, problem, hint, skip=skip or can_confirm)
        if not can_confirm:
            del staged[path]
    return code, staged


def _leave_stale(change: Change, path: str, problem: str, hint: str, *, skip: bool) -> None:
    """Refuse to confirm a page, or with `skip` only say that it stays stale."""
    if not skip:
        raise BrainError(f"{page_id(path)} was not confirmed: {problem}", hint)
    change.notes.append(f"{page_id(path)}{STAYS_STALE}{problem} ({hint})")


def _believed(view: View, path: str) -> Page:
    page = edit.open_page(view, path)
    if view.catalog.is_retired(path):
        raise BrainError(
            f"{page_id(path)} is {view.catalog.at([path])[0].status}, so it is no longer believed",
            "write what holds now on a new page with `git brain create-page`",
        )
    return page


def _can_hold(change: Change, path: str, code: Code, verdict: Verdict, *, skip: bool) -> bool:
    """A page cannot be checked against a symbol that is gone, or when all of its files are."""
    if not (lost := code.unmatched(verdict.unmatched)):
        return True
    name, problems = page_id(path), some(list(map(str, lost)), 3)
    hint = f"name its code with `git brain confirm {name} --covers ...`, or none with --covers ''"
    has_symbol = any(split(one.anchor)[1] for one in lost)
    is_hopeless = has_symbol or len(lost) == len(verdict.record.anchors)
    if is_hopeless and not skip:
        what = "a symbol is gone from" if has_symbol else "no file is left of"
        raise BrainError(f"{what} what {name} covers: {problems}", hint)
    change.notes.append(f"{name}{STAYS_STALE}{problems} ({hint})")
    return not is_hopeless


def _unsafe_outside(view: View, paths: Sequence[str]) -> set[str]:
    """The encrypted pages, unless confirmations are encrypted too: one names the page's code."""
    sample = view.layout.path(f"{CONFIRMATIONS}/page/file.yaml")
    encrypted = view.repo.filters.encrypted([*paths, sample])
    return set() if sample in encrypted else encrypted


def _is_retry(view: View, verdict: Verdict, summary: str, source: str) -> bool:
    """Agents retry. The same words again on the same day record nothing."""
    same = (summary, source, view.now.date().isoformat())
    return any((c.summary, c.source, c.time[:10]) == same for c in verdict.record.confirmations)


def _in_page(
    view: View, change: Change, path: str, covers: list[str], summary: str, source: str
) -> None:
    """Confirm by an entry in the page itself, and give the page these anchors."""
    page = view.page(path)
    entry = Entry.new(
        view.now,
        "evidence",
        summary or SUMMARY,
        source=source or SOURCE,
        affects=[page_id(path)],
        **beliefs.vouching(view, covers, change),
    )
    if covers != declared(page.get_list("covers")):
        edit.save(view, path, page.with_entries([entry]), change, covers=covers or None)
    elif not beliefs.repeats(page.last_entry, entry):
        edit.save(view, path, page.with_entries([entry]), change)


def _titled(change: Change, paths: Sequence[str], summary: str, source: str) -> Change:
    if not paths:
        return change
    names = [page_id(path) for path in paths]
    what = some(names, 3) if len(names) <= 3 else count(len(names), "page")
    titled = edit.change_for("confirm", paths[0], f"confirm {what}", summary, source)
    titled.trailers += [("Brain-Page", name) for name in names[1:]]
    titled.include(change)
    return titled
