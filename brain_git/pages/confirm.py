"""`confirm`: record that pages still hold."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from brain_git.code import looks, stale, uncommitted
from brain_git.code.anchors import Code
from brain_git.code.confirmations import are_encrypted
from brain_git.code.covers import declared, given, symbol_of
from brain_git.code.verdicts import PageVerdict, judge
from brain_git.errors import BrainError, UsageError
from brain_git.formats.page import Page
from brain_git.formats.text import count, some
from brain_git.formats.timeline import TimelineEntry
from brain_git.formats.trailers import Key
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


class _Reason(NamedTuple):
    """What was checked and where, as the user words it. Either may be empty."""

    summary: str
    source: str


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
    if all:
        paths = [row.path for row in stale.dependent(view)]
    else:
        paths = [lookup.find(view, name) for name in ids]
    pages = {path: _believed(view, path) for path in paths}
    reason = _Reason((summary or "").strip(), source or "")
    change = Change()
    code, verdicts = judge(view, pages)
    _drop_unseen(view, change, code, verdicts, all=all)
    if covers is not None:
        [path] = paths
        old = declared(pages[path].get_list("covers"))
        anchors = given(view, covers, old)
        if anchors != old:
            _in_page(_as_landing(view), change, path, anchors, reason)
            return _titled(change, paths, reason)
    if view.code.is_for_staging:
        view = _as_landing(view)
        code, verdicts = _judge_staged(view, change, code, verdicts, skip=all)
    confirmed = _confirm_each(view, change, code, verdicts, reason, all=all)
    return _titled(change, confirmed, reason)


def _confirm_each(
    view: View,
    change: Change,
    code: Code,
    verdicts: dict[str, PageVerdict],
    reason: _Reason,
    *,
    all: bool,
) -> list[str]:
    """Add a confirmation to the change for each page that needs one, and return their paths.

    A fresh page gets one too if it was named with a summary.
    """
    encrypted = _unsafe_outside(view, list(verdicts))
    is_asked_for = bool(reason.summary) and not all
    confirmed = []
    for path, verdict in verdicts.items():
        if not _can_hold(change, path, code, verdict, skip=all):
            continue
        is_due = _is_due(code, verdict, all=all)
        if not (is_due or is_asked_for):
            continue
        record = verdict.record
        if path in encrypted:
            _in_page(view, change, path, declared(view.page(path).get_list("covers")), reason)
            if path in change.edits:
                confirmed.append(path)
        elif (is_due and record.anchors) or not _is_retry(view, verdict, reason):
            file, content = record.new(code, reason.summary, reason.source)
            change.write(file, content)
            uncommitted.keep(code, record.anchors)
            change.notes += code.cautions(record.anchors)
            confirmed.append(path)
    return confirmed


def _drop_unseen(
    view: View, change: Change, code: Code, verdicts: dict[str, PageVerdict], *, all: bool
) -> None:
    """Take out of `verdicts` the pages whose code has changed since `stale` showed it."""
    for path in sorted(looks.changed_since(view, code, verdicts, all=all)):
        problem = "its code has changed since `git brain stale` showed it"
        hint = f"look again with `git brain stale {page_id(path)} --diff`"
        _leave_stale(change, path, problem, hint, skip=all)
        del verdicts[path]


def _is_due(code: Code, verdict: PageVerdict, *, all: bool) -> bool:
    """Whether a confirmation would vouch for code that nothing vouches for yet."""
    if verdict.needs_confirming:
        return True
    # A file that is still untracked would make a page stale once it is added.
    return not all and bool(verdict.record.changed(code, code.on_disk))


def _as_landing(view: View) -> View:
    """The view with the code that a write will land beside: for `--stage`, what is staged."""
    if not view.code.is_for_staging:
        return view
    landing = view.of(view.snapshot)
    landing.now = view.now
    landing.code = view.code.staged()
    return landing


def _judge_staged(
    view: View, change: Change, on_disk: Code, verdicts: dict[str, PageVerdict], *, skip: bool
) -> tuple[Code, dict[str, PageVerdict]]:
    """The verdicts on the staged code. Names the pages that unstaged edits leave stale."""
    code, staged = judge(view, {path: view.page(path) for path in verdicts})
    for path, verdict in verdicts.items():
        anchors = verdict.record.anchors
        unstaged = [anchor for anchor in anchors if code.now[anchor] != on_disk.now[anchor]]
        if not unstaged or not verdict.needs_confirming:
            continue
        can_confirm = staged[path].needs_confirming and not staged[path].unmatched
        problem = f"{some(unstaged, 3)} has edits that are not staged"
        hint = "stage them with `git add`, and confirm again"
        _leave_stale(change, path, problem, hint, skip=skip or can_confirm)
        if not can_confirm:
            del staged[path]
    return code, staged


def _leave_stale(change: Change, path: str, problem: str, hint: str, *, skip: bool) -> None:
    """Refuse to confirm a page, or with `skip` only say that it stays stale."""
    if not skip:
        raise BrainError(f"{page_id(path)} was not confirmed: {problem}", hint)
    change.notes.append(f"{page_id(path)} stays stale: {problem} ({hint})")
    change.is_partial = True


def _believed(view: View, path: str) -> Page:
    """The page at a path. Raises if it is retired."""
    page = edit.open_page(view, path)
    if view.catalog.is_retired(path):
        raise BrainError(
            f"{page_id(path)} is {view.catalog.at([path])[0].status}, so it is no longer believed",
            "write what holds now on a new page with `git brain create-page`",
        )
    return page


def _can_hold(change: Change, path: str, code: Code, verdict: PageVerdict, *, skip: bool) -> bool:
    """Whether a page can be confirmed: it cannot if a symbol is gone, or all of its files are.

    Such a page is refused unless `skip`. Any anchor that matches nothing gets a note.
    """
    lost = code.unmatched(verdict.unmatched)
    if not lost:
        return True
    name = page_id(path)
    problems = some([str(unmatched) for unmatched in lost], 3)
    hint = f"name its code with `git brain confirm {name} --covers ...`, or none with --covers ''"
    lost_a_symbol = any(map(symbol_of, verdict.unmatched))
    lost_all = len(lost) == len(verdict.record.anchors)
    if lost_a_symbol and not skip:
        raise BrainError(f"a symbol is gone from what {name} covers: {problems}", hint)
    if lost_all and not skip:
        raise BrainError(f"no file is left of what {name} covers: {problems}", hint)
    _leave_stale(change, path, problems, hint, skip=True)
    return not (lost_a_symbol or lost_all)


def _unsafe_outside(view: View, paths: Sequence[str]) -> set[str]:
    """The encrypted pages, unless confirmations are encrypted too: one names the page's code."""
    encrypted = view.repo.filters.encrypted(paths)
    if encrypted and are_encrypted(view):
        return set()
    return encrypted


def _is_retry(view: View, verdict: PageVerdict, reason: _Reason) -> bool:
    """Whether the page was confirmed today in the same words, as when an agent retries."""
    today = view.now.date().isoformat()
    for earlier in verdict.record.confirmations:
        if earlier.time.startswith(today) and _Reason(earlier.summary, earlier.source) == reason:
            return True
    return False


def _in_page(view: View, change: Change, path: str, covers: list[str], reason: _Reason) -> None:
    """Confirm by an entry in the page itself, and give the page these anchors."""
    page = view.page(path)
    entry = TimelineEntry.new(
        view.now,
        "evidence",
        reason.summary or SUMMARY,
        source=reason.source or SOURCE,
        affects=[page_id(path)],
        **beliefs.vouching(view, covers, change),
    )
    if covers != declared(page.get_list("covers")):
        edit.save(view, path, page.with_entries([entry]), change, covers=covers or None)
    elif not beliefs.repeats(page.last_entry, entry):
        edit.save(view, path, page.with_entries([entry]), change)


def _titled(change: Change, paths: Sequence[str], reason: _Reason) -> Change:
    """The change under a commit message that names the pages that were confirmed."""
    if not paths:
        return change
    names = [page_id(path) for path in paths]
    what = some(names, 3) if len(names) <= 3 else count(len(names), "page")
    titled = edit.change_for("confirm", paths[0], f"confirm {what}", reason.summary, reason.source)
    titled.record.add(Key.PAGE, *names[1:])
    titled.include(change)
    return titled
