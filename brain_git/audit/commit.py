"""`commit`: commit hand edits with the timeline entries that they owe, and restore lost ones."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from brain_git.audit import debts
from brain_git.errors import NotFoundError, UsageError
from brain_git.formats import corrections, redaction, sameness
from brain_git.formats.page import Page
from brain_git.formats.sameness import essence, essences
from brain_git.formats.text import clean, count, in_style_of
from brain_git.formats.timeline import TimelineEntry
from brain_git.formats.trailers import Key
from brain_git.git import ranges
from brain_git.git.entries import Difference, within
from brain_git.pages import beliefs, edit, lookup
from brain_git.rules import append_only, claims, commit_breaches, gate, secrets
from brain_git.rules.append_only import Breach
from brain_git.skills import unfinished
from brain_git.store import places
from brain_git.store.change import Change, Owner, Result
from brain_git.store.layout import page_id
from brain_git.store.view import View, committed
from brain_git.write.workspace import Workspace

_TRAILERS_UP_TO = 100


def commit(
    workspace: Workspace,
    why: str,
    paths: Sequence[str] = (),
    *,
    source: str | None = None,
    since: str | None = None,
    reinstate: str | None = None,
) -> Result:
    """Commit hand edits with the entries that they owe, and restore those that they dropped.

    Unpushed commits are mended too, or with `since` all those after that one. `paths` are
    pages, or files and folders relative to the path that the brain was opened with.
    """
    workspace.require_repository()
    names = [paths] if isinstance(paths, str) else paths

    def operation(view: View) -> Change:
        reason = edit.required("reason", why).strip()
        view.require_brain()
        scope = _scope(view, workspace.start, names)
        change = _mended_edits(view, scope, reason, source, since, reinstate)
        return _with_message(view, change, reason, source)

    return workspace.write(operation)


def _mended_edits(
    view: View,
    scope: list[str],
    why: str,
    source: str | None,
    since: str | None,
    reinstate: str | None,
) -> Change:
    """The hand edits within `scope`, with every page's timeline put right."""
    head = committed(view)
    edited = _edited(view, head, scope)
    past_breaches, touched = _history(view, since, idle=not edited)
    new_breaches = commit_breaches.find(head, view, edited, gate.pending_parents(view.repo))
    owed: dict[str, list[Breach]] = defaultdict(list)
    for breach in [*past_breaches, *new_breaches]:
        if within(breach.path, scope):
            owed[breach.path].append(breach)

    change = Change()
    pages = {path: _mend(view, change, path, owed[path], why, source) for path in owed}
    for path, page in append_only.pages_at(view, edited.keys() - owed.keys()).items():
        needs_first_entry = page.truth_marker and not page.entries
        if needs_first_entry and not head.snapshot.exists(path):
            pages[path] = _explain(view, path, page, why, source, decides=True)
    if reinstate is not None:
        forced = [path for path in touched if within(path, scope)]
        for path in _stating_reversed_claims(head, view, edited, forced):
            page = pages.get(path) or edit.open_page(view, path)
            old_truth = head.page(path).truth if head.snapshot.exists(path) else ""
            entries = beliefs.reinstatements(view, old_truth, page.truth, reinstate)
            pages[path] = page.with_entries(entries)

    _add_as_on_disk(view, change, edited)
    unfinished.hold_back(view, change)
    for path, page in pages.items():
        edit.save(view, path, page, change)
        if not any(breach.lost for breach in owed.get(path, ())):
            change.edits[path] = change.edits[path]._replace(owner=Owner.OFFERED)
    return change


def _scope(view: View, start: Path, names: Sequence[str]) -> list[str]:
    """The files and folders that the user named, or with no names all of the brain."""
    head = committed(view)
    scope = []
    for name in names:
        scope += _places(view, head, start, name)
    if scope:
        return scope
    if view.layout.reach.commits_skills:
        return list(places.folders(view))
    return list(view.layout.knowledge)


def _places(view: View, head: View, start: Path, name: str) -> list[str]:
    """The part of the brain that a path from the folder `start`, or a page's name, stands for."""
    full = Path(os.path.normpath(start / name))
    full = full.parent.resolve() / full.name
    may_be_deleted_page = False
    if full.is_relative_to(view.repo.top):
        path = full.relative_to(view.repo.top).as_posix()
        if path == ".":
            return list(view.layout.knowledge)
        folders_inside = [folder for folder in view.layout.knowledge if within(folder, [path])]
        if folders_inside:
            return folders_inside
        exists = os.path.lexists(full) or view.repo.objects.entry(head.snapshot.tree, path)
        if exists and places.among(view, [path]):
            return [path]
        may_be_deleted_page = not exists
    try:
        return [lookup.find(view, name)]
    except NotFoundError:
        if may_be_deleted_page:
            return [lookup.find(head, name)]
        raise UsageError(f"{name} is not in the brain", "commit it with git") from None


def _edited(view: View, head: View, scope: Sequence[str]) -> Difference:
    """The hand edits to commit: all but indexes, `.env` and ignored files."""
    layout = view.layout
    changed = view.snapshot.changes_since(head.snapshot, *scope)
    ignored = view.repo.ignored(list(changed))
    named = [top for top in scope if top not in layout.folders] or [layout.state]
    edited: Difference = {}
    for path, entry in changed.items():
        if path in ignored or posixpath.basename(path) == ".env" or layout.is_index(path):
            continue
        # A vault shares its folder with Obsidian's settings, and perhaps with code.
        if not layout.is_foreign(path) or within(path, named):
            edited[path] = entry
    return edited


def _history(view: View, since: str | None, *, idle: bool) -> tuple[list[Breach], set[str]]:
    """What the commits to be mended still owe, and the files that they touched.

    Pushed commits count only when `idle`, since the reason for edits has nothing to do with them.
    """
    repo = view.repo
    if since is not None:
        span = ranges.between(repo, since, "HEAD")
    elif not repo.head().commit:
        return [], set()
    elif idle:
        span = ranges.default(repo, view.layout.folders)
    else:
        span = ranges.unpushed(repo)
    commits = span.steps(repo, view.layout.folders)
    owed = [debt.breach for debt in debts.outstanding(view, span, commits) if not debt.override]
    touched: set[str] = set()
    for step in commits:
        touched.update(step.changes)
    return owed, touched


def _stating_reversed_claims(
    head: View, view: View, edited: Difference, forced: Sequence[str]
) -> list[str]:
    """The pages whose edits bring back a claim or, if none do, those committed past the hook."""
    findings = [one for one in claims.judge(head, view, edited) if one.severity == "fail"]
    if not findings:
        findings = claims.check(view, forced)
    paths = {finding.path or "" for finding in findings}
    pages = sorted(filter(view.layout.is_page, paths))
    if not pages:
        raise UsageError("no edit brings back a reversed claim", "leave out --reinstate")
    return pages


def _add_as_on_disk(view: View, change: Change, edited: Difference) -> None:
    """Put each edited file into the change as it is now, and delete those that are gone."""
    for path, entry in edited.items():
        data = view.snapshot.read(path)
        if entry and data is not None:
            change.write(path, data, mode=entry.mode)
        else:
            change.delete(path)


def _with_message(view: View, edits: Change, why: str, source: str | None) -> Change:
    """The edits, under a subject that names their one page or counts their files."""
    ids = sorted({page_id(path) for path in edits.edits if view.layout.is_page(path)})
    is_one_page = len(ids) == 1 and len(edits.edits) == 1
    what = ids[0] if is_one_page else count(len(edits.edits), "file")
    change = edit.change_for("commit", "", f"edit {what}", why, source or "")
    change.record.add(Key.PAGE, *ids[:_TRAILERS_UP_TO])
    change.include(edits)
    return change


def _mend(
    view: View, change: Change, path: str, breaches: Sequence[Breach], why: str, source: str | None
) -> Page:
    """The page with its breaches, given oldest first, put right. Notes go to the change."""
    scanner = secrets.Scanner(view)
    is_deleted = not view.snapshot.exists(path)
    if is_deleted:
        page = _without_secrets(scanner, breaches[-1].before).with_fields(status="archived")
        note = f"{page_id(path)} was deleted with its timeline, so it is back as archived"
        change.notes.append(note)
    else:
        page = edit.open_page(view, path)
    corrected: list[TimelineEntry] = []
    losses = [breach for breach in breaches if breach.lost]
    if losses:
        page, corrected = _after_other_tools(view, change, path, page, losses)
        losses = [append_only.without(loss, set(map(essence, corrected))) for loss in losses]
        page = _restore_all(change, path, page, losses, scanner)
        if _still_lost(page, losses):
            why = f"{why} (text was redacted)"
    is_same = all(sameness.same_belief(breach.before, page) for breach in breaches)
    decides = not is_deleted and not is_same
    fingerprints = [corrections.fingerprint(entry) for entry in corrected]
    return _explain(view, path, page, why, source, decides=decides, corrects=fingerprints)


def _restore_all(
    change: Change, path: str, page: Page, losses: Sequence[Breach], scanner: secrets.Scanner
) -> Page:
    """The page with all its lost entries back. A note in the change says how many they were."""
    restored = page
    for loss in reversed(losses):
        restored = _restore(restored, loss, scanner)
    number = len(restored.entries) - len(page.entries)
    if number:
        note = f"restored {count(number, 'timeline entry', 'timeline entries')} of {page_id(path)}"
        if any(loss.rewordings for loss in losses):
            note += " beside the new wording"
        change.notes.append(note)
    return restored


def _still_lost(page: Page, losses: Sequence[Breach]) -> list[TimelineEntry]:
    """The entries that these breaches lost and that the page does not have, word for word."""
    held = essences(page)
    lost = []
    for loss in losses:
        lost += [entry for entry in loss.lost if essence(entry) not in held]
    return lost


def _after_other_tools(
    view: View, change: Change, path: str, page: Page, losses: Sequence[Breach]
) -> tuple[Page, list[TimelineEntry]]:
    """Undo a formatter's damage and keep small corrections. Also returns the wordings that go."""
    known = essences(losses[0].before)
    fresh = [entry for entry in page.entries if essence(entry) not in known]
    at_head = committed(view).page_or_blank(path).entries
    dropped = []
    repairs = {}
    for old, new in append_only.counterparts(_still_lost(page, losses), fresh).items():
        letters = corrections.letters(old)
        has_prose_attached = re.match(rf"{re.escape(old.text)}\r?\n\S", new.text)
        if corrections.letters(new) == letters:
            repairs[new] = clean(old.text)
            lookalikes = [entry for entry in at_head if corrections.letters(entry) == letters]
            dropped += [entry for entry in lookalikes if entry != old]
            change.notes.append(f"undid what a formatter did to the timeline of {page_id(path)}")
        elif has_prose_attached:
            prose = new.text.removeprefix(old.text)
            repairs[new] = clean(f"{old.text}\n{prose}")
        elif corrections.is_small(old, new):
            dropped.append(old)
            change.notes.append(f"kept and recorded the corrected wording in {page_id(path)}")
    return _with_entries_replaced(page, repairs), dropped


def _with_entries_replaced(page: Page, new_texts: dict[TimelineEntry, str]) -> Page:
    """The page with another text in the place of each of these entries."""
    text = page.text
    placed = list(zip(page.entries, page.entry_spans, strict=True))
    for entry, (start, end) in reversed(placed):
        if entry in new_texts:
            text = text[:start] + in_style_of(text, new_texts[entry]) + text[end:]
    return Page(text)


def _explain(
    view: View,
    path: str,
    page: Page,
    why: str,
    source: str | None,
    *,
    decides: bool,
    corrects: Sequence[str] = (),
) -> Page:
    """Append the entry for a hand edit. It does not vouch for the code that the page covers."""
    entry = TimelineEntry.new(
        view.now,
        "decision" if decides else "note",
        why,
        source=source or "git brain commit",
        affects=[page_id(path)],
        corrects=corrects,
    )
    return page.with_entries([entry])


def _restore(page: Page, breach: Breach, scanner: secrets.Scanner) -> Page:
    """Put each lost entry back after the one that it used to follow."""
    ends = {}
    for entry, (_, end) in zip(page.entries, page.entry_spans, strict=True):
        ends[essence(entry)] = end
    lost = set(map(essence, sameness.unredacted(breach.lost, page.entries))) - ends.keys()
    position = page.timeline_marker[1] if page.timeline_marker else 0
    returning = defaultdict(list)
    for entry in breach.before.entries:
        position = ends.get(essence(entry), position)
        if essence(entry) in lost:
            returning[position].append(
                TimelineEntry(_without_secrets_in(scanner, clean(entry.text)))
            )
    if not page.timeline_marker:
        return page.with_entries(returning[0])
    text = page.text
    for position in sorted(returning, reverse=True):
        added = "".join(f"\n\n{entry.text}" for entry in returning[position])
        text = text[:position] + in_style_of(page.text, added) + text[position:]
    return Page(text)


def _without_secrets(scanner: secrets.Scanner, page: Page) -> Page:
    """Redact a page that is being restored: it may have been deleted because of a secret."""
    return redaction.in_page(page, _secrets(scanner, page.text))


def _without_secrets_in(scanner: secrets.Scanner, entry: str) -> str:
    """The text of a timeline entry, with its secrets redacted."""
    return redaction.in_yaml(entry, _secrets(scanner, entry))


def _secrets(scanner: secrets.Scanner, text: str) -> redaction.Pattern:
    """A pattern for the secrets in a text."""
    return redaction.pattern(secret.text for secret in scanner.in_text(text))
