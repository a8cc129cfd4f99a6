"""Changing what a page believes, and recording why."""

from collections.abc import Iterator, Sequence

from brain_git.errors import BrainError, UsageError, one_of
from brain_git.formats import text
from brain_git.formats.claims import sentences
from brain_git.formats.page import Page, trim
from brain_git.formats.timeline import KINDS, MARKER, Entry
from brain_git.knowledge.pages import edit, lookup
from brain_git.knowledge.pages.covers import covered, declared, digest, matches, normalise
from brain_git.rules import claims
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.view import View


def update_truth(
    view: View,
    id: str,
    truth: str,
    *,
    summary: str | None = None,
    source: str | None = None,
    kind: str | None = None,
    expect: str | None = None,
    covers: Sequence[str] | None = None,
    reverses: str | None = None,
    reinstate: str | None = None,
) -> Change:
    """Replace the truth and append the reason, in one commit."""
    edit.required("truth", truth)
    kind = one_of("kind", kind or ("reversal" if reverses else "decision"), KINDS)
    path = lookup.find(view, id)
    page, name = edit.open_page(view, path), page_id(path)
    if expect is not None:
        _check_expected(name, text.digest(page.text.encode()), expect)
    old_globs = declared(page.get_list("covers"))
    globs = old_globs if covers is None else normalise(covers)
    change = edit.change_for("update-truth", path, f"update {name}", summary or "", source or "")
    entry = Entry.new(
        view.now,
        kind,
        summary or "Updated the compiled truth",
        source=source or "git brain update-truth",
        affects=[name],
        reverses=_claim(reverses),
        code=code_digest(view, globs, change),
    )
    same = page.truth_marker and trim(truth) == page.truth and globs == old_globs
    if same and not (reinstate and claims.returning(view, truth, truth)):
        # On a retry, the entry to compare with is the one before the reinstatements.
        own = [e for e in page.entries if not e.get("reinstates")] if reinstate else []
        if not (summary or reverses) or repeats(own[-1] if own else page.last_entry, entry):
            return Change()
    change.notes += _about_timelines(page, truth)
    if not summary:
        change.notes.append("no reason was recorded; --summary gives one")
    entries = [entry, *reinstatements(view, page.truth, truth, reinstate)]
    fields: dict[str, str | list[str] | None] = (
        {} if globs == old_globs else {"covers": globs or None}
    )
    if page.title and not page.get("title"):
        fields["title"] = page.title  # It was the H1 of the text that is being replaced.
    return edit.save(view, path, page.with_entries(entries).with_truth(truth), change, **fields)


def _about_timelines(page: Page, truth: str) -> Iterator[str]:
    """Notes about a Timeline section inside the old or the new truth, where it is only text."""
    if MARKER.search("\n" + page.truth) and not MARKER.search("\n" + truth):
        yield "the replaced truth held a Timeline section of its own, now only in git's history"
    if Page(truth).entries:
        yield "the new truth holds a timeline, kept as text; `read-page --truth` leaves that out"


def append_timeline(
    view: View,
    id: str,
    *,
    kind: str,
    summary: str,
    source: str | None = None,
    affects: Sequence[str] = (),
    reverses: str | None = None,
) -> Change:
    """Add an entry and keep the truth. An exact repeat of the last entry changes nothing."""
    kind = one_of("kind", kind, KINDS)
    edit.required("summary", summary)
    path = lookup.find(view, id)
    page, name = edit.open_page(view, path), page_id(path)
    entry = Entry.new(
        view.now, kind, summary, source=source, affects=affects or [name], reverses=_claim(reverses)
    )
    if repeats(page.last_entry, entry):
        return Change()
    change = edit.change_for("append-timeline", path, f"{kind} on {name}", summary, source or "")
    title = {"title": page.title} if page.title and not page.get("title") else {}
    return edit.save(view, path, page.with_entries([entry]), change, **title)


def archive_page(view: View, id: str, *, reversal_summary: str | None = None) -> Change:
    """Mark a page as archived. With `reversal_summary`, also record why it no longer holds."""
    path = lookup.find(view, id)
    page, name = edit.open_page(view, path), page_id(path)
    entries = []
    if reversal_summary:
        source = "git brain archive-page"
        entry = Entry.new(view.now, "reversal", reversal_summary, source=source, affects=[name])
        entries = [] if repeats(page.last_entry, entry) else [entry]
    if page.status == "archived" and not entries:
        return Change()
    change = edit.change_for("archive-page", path, f"archive {name}", reversal_summary or "")
    return edit.save(view, path, page.with_entries(entries), change, status="archived")


def set_tags(view: View, id: str, tags: Sequence[str]) -> Change:
    """Replace a page's tags."""
    path = lookup.find(view, id)
    page, wanted = edit.open_page(view, path), clean_tags(tags)
    if wanted == page.get_list("tags"):
        return Change()
    change = edit.change_for("set-tags", path, f"tag {page_id(path)}", ", ".join(wanted))
    return edit.save(view, path, page, change, tags=wanted or None)


def clean_tags(tags: Sequence[str]) -> list[str]:
    """Split tags at commas, also inside a list's items, as brain.md does. Drop repeats."""
    parts = (tags if isinstance(tags, str) else ",".join(tags)).split(",")
    return list(dict.fromkeys(" ".join(part.split()) for part in parts if part.strip()))


def code_digest(view: View, globs: Sequence[str], change: Change) -> str | None:
    """The digest of the covered files, for the new entry. Notes each glob that matches none."""
    if not globs:
        return None
    files = covered(view, globs)
    for glob in globs:
        if not any(matches([glob], path) for path in files):
            change.notes.append(f"no file matches {glob} (paths start at the repository's top)")
    return digest(files)


def reinstatements(view: View, old_truth: str, truth: str, why: str | None) -> list[Entry]:
    """An entry for each reversed claim that a new truth brings back on purpose."""
    if why is None:
        return []
    edit.required("reason for --reinstate", why)
    if not (returning := claims.returning(view, old_truth, truth)):
        raise UsageError("the new truth brings back no reversed claim", "leave out --reinstate")
    return [Entry.new(view.now, "decision", why, reinstates=claim) for claim in returning]


def _claim(claim: str | None) -> str | None:
    if claim is not None and not sentences(claim):
        raise UsageError("--reverses has no claim in it", "quote the sentence that is given up")
    return claim


def repeats(last: Entry | None, new: Entry) -> bool:
    """Agents retry. The same entry again, at another time, records nothing."""
    return last is not None and last.fields | {"time": ""} == new.fields | {"time": ""}


def _check_expected(name: str, blob: str, expect: str) -> None:
    if len(expect) < 7:
        raise UsageError("--expect needs a blob id", "take it from `read-page ID --json`")
    if not blob.startswith(expect.lower()):
        raise BrainError(
            f"{name} has changed since you read it",
            f"read it again with `git brain read-page {name} --json`, and redo your edit",
        )
