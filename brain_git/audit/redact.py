"""`redact`: take a secret out of the brain. It is the only way in which an entry may change."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from brain_git import progress
from brain_git.errors import BrainError, NotFoundError, UsageError
from brain_git.formats import redaction, secret_shapes
from brain_git.formats.mask import hide
from brain_git.formats.page import Page
from brain_git.formats.redaction import Pattern
from brain_git.formats.sameness import REDACTED
from brain_git.formats.text import count, some
from brain_git.formats.timeline import Entry
from brain_git.formats.trailers import Key, Record
from brain_git.git.entries import SYMLINK
from brain_git.git.snapshot import Snapshot
from brain_git.pages import edit
from brain_git.rules import append_only, opaque, secrets
from brain_git.rules.redacted import SHORTEST
from brain_git.store import caches, places
from brain_git.store.change import Change, Owner, Result
from brain_git.store.layout import page_id
from brain_git.store.view import View, committed
from brain_git.write.workspace import Workspace

LONGEST = 100_000

_NAMED = 10

_HISTORY = (
    "git's history still holds the text, maybe in commit messages too, and so does every clone: "
    "revoke it if it is a credential"
)


class _AbsentError(NotFoundError):
    """No file of the brain holds the text."""


def redact(workspace: Workspace, text: str | None, why: str | None) -> Result:
    """Redact a text or, given none, every secret that the check finds."""
    if text is not None and not SHORTEST <= len(text.strip()) <= LONGEST:
        raise UsageError(
            f"the text to redact must have {SHORTEST} to {LONGEST:,} characters",
            "give the secret alone, and all of it",
        )
    texts = [] if text is None else [text.strip()]

    def operation(view: View) -> Change:
        view.require_brain()
        if text is None:
            texts[:] = _found(view)
        change = _redaction(view, texts, why or "", commits=workspace.commits)
        change.notes += _in_documents(view, texts, any_secret=text is None)
        change.notes += [unread.message for unread in opaque.check(view, places.files(view))]
        return change

    try:
        result = workspace.write(operation)
    except _AbsentError:  # The text may have been taken out by hand, and live on in our copies.
        workspace.notes += _erase_copies(workspace, texts)
        raise
    if result.diff and texts:
        spelled = [
            *secret_shapes.spellings(texts[0]),
            *_occurrences(workspace.view(), result, texts),
        ]
        return replace(result, diff=hide(result.diff, spelled))
    return replace(result, notes=result.notes + _erase_copies(workspace, texts))


def _erase_copies(workspace: Workspace, texts: list[str]) -> list[str]:
    """Delete the caches, and the sites that show the texts. Returns notes."""
    if workspace.options.dry_run or not texts:
        return []
    workspace.forget_database()
    notes = caches.erase_databases(workspace.repo)
    if workspace.home is not workspace.repo:
        notes += caches.erase_databases(workspace.home)
    return notes + caches.erase_sites(workspace.repo, redaction.pattern(texts))


def _in_documents(view: View, texts: Sequence[str], *, any_secret: bool = False) -> list[str]:
    """A line that names the documents that hold one of the texts, or with `any_secret` a secret."""
    unwanted, scanner = redaction.pattern(texts), secrets.Scanner(view)
    holding = []
    for row in view.catalog.with_role(["document"]) if view.layout.documents else []:
        has_secret = any_secret and scanner.in_file(view.snapshot, row.path)
        if has_secret or _holds(view.snapshot, row.path, unwanted):
            holding.append(row.path)
    if not holding:
        return []
    what = "a secret" if any_secret else "the text"
    return [f"{what} is still in {some(holding, _NAMED)}, since git brain changes no document"]


def _found(view: View) -> list[str]:
    found = secrets.found_in(view, secrets.searched(view), secrets.Scanner(view))
    return [secret.text for in_file in found.values() for secret in in_file]


def _occurrences(view: View, result: Result, texts: list[str]) -> Iterator[str]:
    """The text as the changed files spell it, which is how their diff shows it."""
    for snapshot in (view.snapshot, committed(view).snapshot):
        for path in result.paths:
            found = redaction.pattern(texts).findall(secrets.text_of(snapshot, path))
            yield from (spelled for spelled in found if spelled != REDACTED)


def _redaction(view: View, texts: Sequence[str], why: str, *, commits: bool) -> Change:
    if not texts:
        return Change()
    unwanted = redaction.pattern(texts)
    why = redaction.in_prose(why, unwanted)
    paths = _holding(view, texts)
    subject = f"redact text in {count(len(paths), 'file')}" + (f": {why}" if why else "")
    change = Change(subject, record=Record("redact"))
    head = committed(view).snapshot
    for path in paths:
        if _holds(head, path, unwanted) or not commits:
            _rewrite(view, change, path, unwanted, why)
        else:
            # It never got into history. The edits around it are for their author to commit.
            change.write(path, _without(view, path, unwanted), Owner.USER)
    if any(_holds(head, path, unwanted) for path in paths):
        change.notes.append(_HISTORY)
    return change


def _holding(view: View, texts: Sequence[str]) -> list[str]:
    unwanted = redaction.pattern(texts)
    layout, files = view.layout, secrets.searched(view)
    if any(redaction.in_prose(path, unwanted) != path for path in files):
        raise BrainError(
            "the text is in the name of a file", "rename that first, with `git brain rename-page`"
        )
    paths = [
        path
        for path in progress.track(files, "Looking for the text", len(files))
        if _holds(view.snapshot, path, unwanted)
        and not layout.is_index(path)
        and path.rpartition("/")[2] != ".env"
    ]
    if not paths:
        for unread in opaque.check(view, files):
            raise NotFoundError(f"the text was not found, but {unread.message}", unread.hint)
        for line in _in_documents(view, texts):
            raise _AbsentError(line, "take it out by hand, then run `git brain redact` again")
        raise _AbsentError(
            "no file of the brain holds that text", "give it exactly; letter case matters"
        )
    return paths


def _holds(snapshot: Snapshot, path: str, unwanted: Pattern) -> bool:
    text = secrets.text_of(snapshot, path)
    if redaction.in_prose(text, unwanted) == text:
        return False
    entry = snapshot.entry(path)
    return bool(entry and entry.mode != SYMLINK)


def _rewrite(view: View, change: Change, path: str, unwanted: Pattern, why: str) -> None:
    text = _without(view, path, unwanted)
    if not view.layout.is_page(path):
        change.write(path, text)
        return
    change.record.add(Key.PAGE, page_id(path))
    page = Page(text)
    if not append_only.keeps_history(page):
        change.write(path, text)
        return
    summary = f"Redacted text: {why}" if why else "Redacted text"
    entry = Entry.new(view.now, "note", summary, source="git brain redact", affects=[page_id(path)])
    page = page.with_entries([entry])
    if page.header.span and not page.header.error:
        edit.save(view, path, page, change)
    else:
        change.write(path, page.text)


def _without(view: View, path: str, unwanted: Pattern) -> str:
    text = secrets.text_of(view.snapshot, path)
    if not path.lower().endswith(".md"):
        is_yaml = path.lower().endswith((".yaml", ".yml"))
        return (redaction.in_yaml if is_yaml else redaction.in_prose)(text, unwanted)
    old = Page(text)
    new = redaction.in_page(old, unwanted)
    if _frame(old) != _frame(new):
        raise BrainError(
            f"the text is part of the structure of {path}: a marker, a field's name or a time",
            "give the secret alone, and all of it",
        )
    return new.text


def _frame(page: Page) -> tuple[object, ...]:
    entries = [(entry.get("time"), *entry.fields) for entry in page.entries]
    return list(page.header.fields), bool(page.truth_marker), bool(page.timeline_marker), entries
