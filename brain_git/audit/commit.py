"""`commit`: commit hand edits with the timeline entries that they owe, and restore lost ones."""

import os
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
from brain_git.formats.timeline import Entry
from brain_git.formats.trailers import Key
from brain_git.git import ranges
from brain_git.git.entries import Difference, within
from brain_git.pages import beliefs, edit, lookup
from brain_git.rules import append_only, claims, gate, secrets
from brain_git.rules.append_only import Breach
from brain_git.skills import unfinished
from brain_git.store import places
from brain_git.store.change import Change, Owner
from brain_git.store.layout import page_id
from brain_git.store.view import View, committed

_TRAILERS_UP_TO = 100


def commit(
    view: View,
    start: Path,
    why: str,
    names: Sequence[str] = (),
    *,
    source: str | None = None,
    since: str | None = None,
    reinstate: str | None = None,
) -> Change:
    """`names` are pages, or paths from the folder `start`. With none, all of the brain is meant."""
    why = edit.required("reason", why).strip()
    view.require_brain()
    head = committed(view)
    scope = [path for name in names for path in _places(view, head, start, name)]
    # No one works in the global brain's folder, so git would never be asked to commit its skills.
    whole = places.folders(view) if view.layout.reach.commits_skills else view.layout.knowledge
    scope = scope or list(whole)
    edited = _edited(view, head, scope)
    past, touched = _history(view, since, idle=not edited)
    owed: dict[str, list[Breach]] = defaultdict(list)
    for breach in [*past, *append_only.find(head, view, edited, gate.pending_parents(view.repo))]:
        if within(breach.path, scope):
            owed[breach.path].append(breach)

    change = Change()
    pages = {path: _mend(view, change, path, owed[path], why, source) for path in owed}
    for path, page in append_only.pages_at(view, edited.keys() - owed.keys()).items():
        if page.truth_marker and not page.entries and not head.snapshot.exists(path):
            pages[path] = _explain(view, path, page, why, source, decides=True)
    if reinstate is not None:
        forced = [path for path in touched if within(path, scope)]
        for path in _stating_reversed_claims(head, view, edited, forced):
            page = pages.get(path) or edit.open_page(view, path)
            was = head.page(path).truth if head.snapshot.exists(path) else ""
            entries = beliefs.reinstatements(view, was, page.truth, reinstate)
            pages[path] = page.with_entries(entries)
    _take(view, change, edited)
    unfinished.hold_back(view, change)
    for path, page in pages.items():
        edit.save(view, path, page, change)
        if not any(breach.lost for breach in owed.get(path, ())):
            change.edits[path] = change.edits[path]._replace(owner=Owner.OFFERED)
    return _titled(view, change, why, source)


def _places(view: View, head: View, start: Path, name: str) -> list[str]:
    """The part of the brain that a path or a page's name stands for."""
    full = Path(os.path.normpath(start / name))
    full = full.parent.resolve() / full.name
    top, own = view.repo.top, view.layout.knowledge
    path = full.relative_to(top).as_posix() if full.is_relative_to(top) else None
    if path and (inside := [folder for folder in own if path == "." or within(folder, [path])]):
        return inside
    known = path and (os.path.lexists(full) or view.repo.objects.entry(head.snapshot.tree, path))
    if path and known and places.among(view, [path]):
        return [path]
    try:
        return [lookup.find(view, name)]
    except NotFoundError:
        if known or not path:
            raise UsageError(f"{name} is not in the brain", "commit it with git") from None
        return [lookup.find(head, name)]


def _edited(view: View, head: View, scope: Sequence[str]) -> Difference:
    """The hand edits to commit: all but indexes, `.env` and ignored files."""
    layout = view.layout
    changed = view.snapshot.changes_since(head.snapshot, *scope)
    ignored = view.repo.ignored(list(changed))
    named = [top for top in scope if top not in layout.folders]
    return {
        path: entry
        for path, entry in changed.items()
        if path not in ignored
        and path.rpartition("/")[2] != ".env"
        and not layout.is_index(path)
        # A vault shares its folder with Obsidian's settings, and perhaps with code.
        and (not layout.is_foreign(path) or within(path, named or [layout.state]))
    }


def _history(view: View, since: str | None, *, idle: bool) -> tuple[list[Breach], set[str]]:
    """What the commits to be mended still owe, and the files that they touched.

    Pushed commits are left alone while there are edits, whose reason has nothing to do with them.
    """
    repo, folders = view.repo, view.layout.folders
    if since is not None:
        span = ranges.between(repo, since, "HEAD")
    elif repo.head().commit:
        span = ranges.default(repo, folders) if idle else ranges.unpushed(repo)
    else:
        return [], set()
    commits = span.steps(repo, folders)
    owed = [debt.breach for debt in debts.outstanding(view, span, commits) if not debt.override]
    return owed, {path for commit in commits for path in commit.changes}


def _stating_reversed_claims(
    head: View, view: View, edited: Difference, forced: Sequence[str]
) -> list[str]:
    """The pages whose edits bring back a claim or, if none do, those committed past the hook."""
    refused = [found for found in claims.judge(head, view, edited) if found.severity == "fail"]
    paths = {found.path or "" for found in refused or claims.check(view, forced)}
    if not (pages := sorted(path for path in paths if view.layout.is_page(path))):
        raise UsageError("no edit brings back a reversed claim", "leave out --reinstate")
    return pages


def _take(view: View, change: Change, edited: Difference) -> None:
    for path, entry in edited.items():
        data = view.snapshot.read(path)
        if entry and data is not None:
            change.write(path, data, mode=entry.mode)
        else:
            change.delete(path)


def _titled(view: View, change: Change, why: str, source: str | None) -> Change:
    ids = sorted({page_id(path) for path in change.edits if view.layout.is_page(path)})
    what = ids[0] if len(ids) == len(change.edits) == 1 else count(len(change.edits), "file")
    titled = edit.change_for("commit", "", f"edit {what}", why, source or "")
    titled.record.add(Key.PAGE, *ids[:_TRAILERS_UP_TO])
    titled.include(change)
    return titled


def _mend(
    view: View, change: Change, path: str, found: Sequence[Breach], why: str, source: str | None
) -> Page:
    """The page with its breaches, given oldest first, put right. Notes go to the change."""
    name, scanner = page_id(path), secrets.Scanner(view)
    deleted = not view.snapshot.exists(path)
    if deleted:
        page = _without_secrets(scanner, found[-1].before).with_fields(status="archived")
        change.notes.append(f"{name} was deleted with its timeline, so it is back as archived")
    else:
        page = edit.open_page(view, path)
    losses = [breach for breach in found if breach.lost]
    redacted, corrected = False, list[Entry]()
    if losses:
        page, corrected = _after_other_tools(view, change, path, page, losses)
        size = len(page.entries)
        losses = [append_only.without(b, set(map(essence, corrected))) for b in losses]
        for breach in reversed(losses):
            page = _restore(page, breach, scanner)
        if restored := len(page.entries) - size:
            entries = count(restored, "timeline entry", "timeline entries")
            beside = " beside the new wording" if any(b.rewordings for b in losses) else ""
            change.notes.append(f"restored {entries} of {name}{beside}")
        redacted = not {essence(entry) for b in losses for entry in b.lost} <= essences(page)
    believes = not deleted and not all(sameness.same_truth(b.before, page) for b in found)
    summary = f"{why} (text was redacted)" if redacted else why
    record = list(map(corrections.fingerprint, corrected))
    return _explain(view, path, page, summary, source, decides=believes, corrects=record)


def _after_other_tools(
    view: View, change: Change, path: str, page: Page, losses: Sequence[Breach]
) -> tuple[Page, list[Entry]]:
    """Undo a formatter's damage and keep small corrections. Also gives the wordings that go."""
    held, known = essences(page), essences(losses[0].before)
    lost = [entry for breach in losses for entry in breach.lost if essence(entry) not in held]
    fresh = [entry for entry in page.entries if essence(entry) not in known]
    at_head = committed(view).page_or_blank(path).entries
    gone, repairs = [], {}
    for old, new in append_only.counterparts(lost, fresh).items():
        if corrections.letters(old) == corrections.letters(new):
            repairs[new] = clean(old.text)
            gone += [
                e
                for e in at_head
                if e != old and corrections.letters(e) == corrections.letters(old)
            ]
            change.notes.append(f"undid what a formatter did to the timeline of {page_id(path)}")
        elif re.match(rf"{re.escape(old.text)}\r?\n\S", new.text):  # Prose with no gap above it.
            repairs[new] = clean(f"{old.text}\n{new.text[len(old.text) :]}")
        elif corrections.is_small(old, new):
            gone.append(old)
            change.notes.append(f"kept and recorded the corrected wording in {page_id(path)}")
    text = page.text
    for entry, (start, end) in reversed(list(zip(page.entries, page.entry_spans, strict=True))):
        if entry in repairs:
            text = text[:start] + in_style_of(text, repairs[entry]) + text[end:]
    return Page(text), gone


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
    entry = Entry.new(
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
    ends = {essence(e): span[1] for e, span in zip(page.entries, page.entry_spans, strict=True)}
    lost = set(map(essence, sameness.unredacted(breach.lost, page.entries))) - ends.keys()
    position = page.timeline_marker[1] if page.timeline_marker else 0
    returning = defaultdict(list)
    for entry in breach.before.entries:
        position = ends.get(essence(entry), position)
        if essence(entry) in lost:
            returning[position].append(Entry(_without_secrets_in(scanner, clean(entry.text))))
    if not page.timeline_marker:
        return page.with_entries(returning[0])
    pieces, start = [], 0
    for position, entries in sorted(returning.items()):
        added = "".join(f"\n\n{entry.text}" for entry in entries)
        pieces += [page.text[start:position], in_style_of(page.text, added)]
        start = position
    return Page("".join([*pieces, page.text[start:]]))


def _without_secrets(scanner: secrets.Scanner, page: Page) -> Page:
    """Redact a page that is being restored: it may have been deleted because of a secret."""
    return redaction.in_page(page, _secrets(scanner, page.text))


def _without_secrets_in(scanner: secrets.Scanner, entry: str) -> str:
    return redaction.in_yaml(entry, _secrets(scanner, entry))


def _secrets(scanner: secrets.Scanner, text: str) -> redaction.Pattern:
    return redaction.pattern(secret.text for secret in scanner.in_text(text))
