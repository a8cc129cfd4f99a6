"""`redact`: take a secret out of the brain. It is the only way in which an entry may change."""

import json
import posixpath
from collections.abc import Sequence
from dataclasses import replace

from brain_git import progress
from brain_git.capabilities import logs
from brain_git.errors import BrainError, NotFoundError, UsageError
from brain_git.formats import redaction, secret_shapes
from brain_git.formats.mask import hide
from brain_git.formats.page import Page
from brain_git.formats.redaction import Pattern
from brain_git.formats.sameness import REDACTED
from brain_git.formats.text import count, some
from brain_git.formats.timeline import TimelineEntry
from brain_git.formats.trailers import Key, Record
from brain_git.git.entries import SYMLINK
from brain_git.git.snapshot import Snapshot
from brain_git.pages import edit
from brain_git.rules import append_only, opaque, redacted_messages, secrets
from brain_git.rules.redacted import SHORTEST, Redacted
from brain_git.store import caches, places
from brain_git.store.change import Change, Owner, Result
from brain_git.store.layout import page_id
from brain_git.store.view import View, committed
from brain_git.write.workspace import Workspace

LONGEST = 100_000

_MOST_NAMED = 10

_HISTORY = (
    "git's history still holds the text, maybe in commit messages too, and so does every clone: "
    "revoke it if it is a credential"
)


class _AbsentError(NotFoundError):
    """Neither a file of the brain nor a commit message holds the text."""


def redact(workspace: Workspace, text: str, *, why: str | None = None) -> Result:
    """Replace a text by `[REDACTED]` throughout the brain. Git's history keeps it."""
    text = text.strip()
    if not SHORTEST <= len(text) <= LONGEST:
        raise UsageError(
            f"the text to redact must have {SHORTEST} to {LONGEST:,} characters",
            "give the secret alone, and all of it",
        )

    def operation(view: View) -> Change:
        view.require_brain()
        change = _redaction(view, [text], why or "", commits=workspace.commits)
        change.notes += _notes_on_documents(view, [text]) + _notes_on_opaque_files(view)
        return change

    try:
        result = workspace.write(operation)
    except _AbsentError:  # The text may have been taken out by hand, and live on in our copies.
        workspace.notes += _erase_copies(workspace, [text])
        raise
    return _finish(workspace, result, [text])


def redact_found(workspace: Workspace, *, why: str | None = None) -> Result:
    """Redact every secret that `doctor` reports."""
    texts: list[str] = []

    def operation(view: View) -> Change:
        view.require_brain()
        texts[:] = _reported_secrets(view)
        change = _redaction(view, texts, why or "", commits=workspace.commits)
        change.notes += _notes_on_documents(view, texts, any_secret=True)
        change.notes += _notes_on_opaque_files(view)
        return change

    result = workspace.write(operation)
    return _finish(workspace, result, texts)


def _finish(workspace: Workspace, result: Result, texts: list[str]) -> Result:
    """Hide the texts in a dry run's diff, or after a real run erase our copies of them."""
    if result.diff and texts:
        spellings = list(secret_shapes.spellings(texts[0]))
        spellings += _spellings_in(workspace.view(), result.paths, texts)
        return replace(result, diff=hide(result.diff, spellings))
    return replace(result, notes=result.notes + _erase_copies(workspace, texts))


def _notes_on_opaque_files(view: View) -> list[str]:
    """Name the files that this clone cannot read, and so cannot redact."""
    return [finding.message for finding in opaque.check(view, places.files(view))]


def _notes_on_documents(view: View, texts: Sequence[str], *, any_secret: bool = False) -> list[str]:
    """A note that names the documents with one of the texts, or with `any_secret` any secret."""
    if not view.layout.documents:
        return []
    unwanted = redaction.pattern(texts)
    scanner = secrets.Scanner(view)
    holding = []
    for row in view.catalog.with_role(["document"]):
        has_secret = any_secret and scanner.in_file(view.snapshot, row.path)
        if has_secret or _holds(view.snapshot, row.path, unwanted):
            holding.append(row.path)
    if not holding:
        return []
    what = "a secret" if any_secret else "the text"
    return [f"{what} is still in {some(holding, _MOST_NAMED)}, since git brain changes no document"]


def _reported_secrets(view: View) -> list[str]:
    """The text of each secret that the check finds in the brain."""
    texts = []
    for in_file in secrets.found_in(view, secrets.searched(view), secrets.Scanner(view)).values():
        texts += [secret.text for secret in in_file]
    return texts


def _spellings_in(view: View, paths: Sequence[str], texts: list[str]) -> list[str]:
    """The texts as these files spell them, on disk and at HEAD, and so as a diff shows them."""
    unwanted = redaction.pattern(texts)
    spellings = []
    for snapshot in (view.snapshot, committed(view).snapshot):
        for path in paths:
            spellings += unwanted.findall(secrets.text_of(snapshot, path))
    return [spelling for spelling in spellings if spelling != REDACTED]


def _erase_copies(workspace: Workspace, texts: list[str]) -> list[str]:
    """Delete the caches, and the sites that show the texts. Returns notes."""
    if workspace.options.dry_run or not texts:
        return []
    workspace.forget_database()
    notes = caches.erase_databases(workspace.repo)
    if workspace.home is not workspace.repo:
        notes += caches.erase_databases(workspace.home)
    return notes + caches.erase_sites(workspace.repo, redaction.pattern(texts))


def _redaction(view: View, texts: Sequence[str], why: str, *, commits: bool) -> Change:
    """The change that takes these texts out of the brain's files."""
    if not texts:
        return Change()
    unwanted = redaction.pattern(texts)
    why = redaction.in_prose(why, unwanted)
    paths = _files_holding(view, unwanted)
    head = committed(view).snapshot
    in_history = [path for path in paths if _holds(head, path, unwanted)]
    # Readers learn what was redacted from this commit's diff, so a text that it lacks is logged.
    passage = None if in_history else redacted_messages.find(view, unwanted)
    is_hidden = passage is not None and _is_hidden_in_messages(view, texts, passage)
    if not paths and (is_hidden or not passage):
        raise _absence(view, texts, is_hidden)

    where = count(len(paths), "file") if paths else "commit messages"
    change = Change(f"redact text in {where}", record=Record("redact"))
    if why:
        change.subject += f": {why}"
    for path in paths:
        if path in in_history or not commits:
            _rewrite(view, change, path, unwanted, why)
        else:
            # It never got into history. The edits around it are for their author to commit.
            change.write(path, _redacted_text(view, path, unwanted), Owner.USER)
    if passage and not is_hidden:
        logs.append(view, change, redacted_messages.LOG, [json.dumps(passage._asdict())])
    if in_history or passage:
        change.notes.append(_HISTORY)
    return change


def _is_hidden_in_messages(
    view: View, texts: Sequence[str], passage: redacted_messages.MessagePart
) -> bool:
    """Whether an earlier `redact`, committed or not, already keeps the texts out of our output."""
    if passage in redacted_messages.logged(view):
        return True
    redacted = Redacted(view)
    return all(redacted.hide(text) == REDACTED for text in texts)


def _files_holding(view: View, unwanted: Pattern) -> list[str]:
    """The files to redact: all that hold the text, but for indexes and `.env`."""
    files = secrets.searched(view)
    if any(redaction.in_prose(path, unwanted) != path for path in files):
        raise BrainError(
            "the text is in the name of a file", "rename that first, with `git brain rename-page`"
        )
    holding = []
    for path in progress.track(files, "Looking for the text", len(files)):
        is_exempt = view.layout.is_index(path) or posixpath.basename(path) == ".env"
        if not is_exempt and _holds(view.snapshot, path, unwanted):
            holding.append(path)
    return holding


def _absence(view: View, texts: Sequence[str], is_hidden: bool) -> NotFoundError:
    """The error that says why there is nothing to redact."""
    unread = opaque.check(view, secrets.searched(view))
    if unread:
        return NotFoundError(f"the text was not found, but {unread[0].message}", unread[0].hint)
    in_documents = _notes_on_documents(view, texts)
    if in_documents:
        hint = "take it out by hand, then run `git brain redact` again"
        return _AbsentError(in_documents[0], hint)
    if is_hidden:
        return _AbsentError("no file of the brain holds that text", "it is already redacted")
    return _AbsentError(
        "no file of the brain holds that text, and no commit message",
        "give it exactly; letter case matters",
    )


def _holds(snapshot: Snapshot, path: str, unwanted: Pattern) -> bool:
    """Whether a file has the text in it. A symbolic link never does."""
    text = secrets.text_of(snapshot, path)
    if redaction.in_prose(text, unwanted) == text:
        return False
    entry = snapshot.entry(path)
    return bool(entry and entry.mode != SYMLINK)


def _rewrite(view: View, change: Change, path: str, unwanted: Pattern, why: str) -> None:
    """Write one file without the text. A page with a timeline gets an entry that says so."""
    text = _redacted_text(view, path, unwanted)
    if not view.layout.is_page(path):
        change.write(path, text)
        return
    change.record.add(Key.PAGE, page_id(path))
    page = Page(text)
    if not append_only.keeps_history(page):
        change.write(path, text)
        return
    summary = f"Redacted text: {why}" if why else "Redacted text"
    entry = TimelineEntry.new(
        view.now, "note", summary, source="git brain redact", affects=[page_id(path)]
    )
    page = page.with_entries([entry])
    if page.header.span and not page.header.error:
        edit.save(view, path, page, change)
    else:
        change.write(path, page.text)


def _redacted_text(view: View, path: str, unwanted: Pattern) -> str:
    """A file's text with the marker put in. Refuses if that would damage a page."""
    text = secrets.text_of(view.snapshot, path)
    if path.lower().endswith((".yaml", ".yml")):
        return redaction.in_yaml(text, unwanted)
    if not path.lower().endswith(".md"):
        return redaction.in_prose(text, unwanted)
    old = Page(text)
    new = redaction.in_page(old, unwanted)
    if _structure(old) != _structure(new):
        raise BrainError(
            f"the text is part of the structure of {path}: a marker, a field's name or a time",
            "give the secret alone, and all of it",
        )
    return new.text


def _structure(page: Page) -> tuple[object, ...]:
    """What a redaction must not change: a page's markers, its fields' names and its times."""
    entries = [(entry.get("time"), *entry.fields) for entry in page.entries]
    return list(page.header.fields), bool(page.truth_marker), bool(page.timeline_marker), entries
