"""Changing what a page believes, and recording why."""

import re
from collections.abc import Sequence
from typing import Annotated

from brain_git.code.covers import declared, given
from brain_git.errors import BrainError, UsageError, one_of
from brain_git.formats import lists, text
from brain_git.formats.claims import key, sentences
from brain_git.formats.page import Page, trim
from brain_git.formats.timeline import KINDS, Entry
from brain_git.formats.yaml_read import as_text
from brain_git.pages import edit, lookup, rewrite
from brain_git.parameters import (
    ENTRY_KIND,
    About,
    NewCovers,
    PageId,
    Reinstate,
    Reverses,
    Source,
    Truth,
)
from brain_git.rules import claims
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.view import View

_FILLERS = ("a", "an", "the", "is", "are", "we", "our", "in", "on", "of", "to", "for", "and", "by")


def update_truth(
    view: View,
    id: PageId,
    truth: Truth = None,
    *,
    title: Annotated[str | None, About("A new title, if the old no longer fits.")] = None,
    summary: Annotated[
        str | None, About("Why the belief changed, for the timeline.", required=True)
    ] = None,
    source: Source = None,
    kind: Annotated[str | None, ENTRY_KIND] = None,
    expect: Annotated[
        str | None, About("The `blob` from `read_page`. Refuses if the page has changed.")
    ] = None,
    covers: NewCovers = None,
    reverses: Reverses = None,
    reinstate: Reinstate = None,
) -> Change:
    """Replace the truth and append the reason, in one commit. With a title alone, retitle."""
    kind = one_of("kind", kind or ("reversal" if reverses else "decision"), KINDS)
    path = lookup.find(view, id)
    page, name = edit.open_page(view, path), page_id(path)
    if expect is not None:
        _check_expected(name, text.digest(page.text.encode()), expect)
    only_retitles = truth is None and title is not None
    truth, fields, carried = rewrite.given(page.truth if only_retitles else truth or "", page)
    edit.required("truth", truth)
    if expect is None:
        rewrite.refuse_to_drop_edits(view, path, page, truth, "; with --expect it is replaced")
    fields |= _new_title(page, title, fields.get("title"))
    old_globs = declared(page.get_list("covers"))
    covers = fields.pop("covers", None) if covers is None else covers
    globs = old_globs if covers is None else given(view, covers)
    change = edit.change_for("update-truth", path, f"update {name}", summary or "", source or "")
    entry = Entry.new(
        view.now,
        kind,
        summary or ("Changed the title" if only_retitles else "Updated the compiled truth"),
        source=source or "git brain update-truth",
        affects=[name],
        reverses=_claim(reverses),
        **({} if only_retitles else vouching(view, globs, change)),
    )
    same = page.truth_marker and trim(truth) == page.truth and globs == old_globs
    if (
        same
        and not (fields or carried)
        and not (reinstate and claims.returning(view, truth, truth))
    ):
        # On a retry, the entry to compare with is the one before the reinstatements.
        own = [e for e in page.entries if not e.get("reinstates")] if reinstate else []
        if not (summary or reverses) or repeats(own[-1] if own else page.last_entry, entry):
            return Change()
    if old_timeline := rewrite.old_timeline(page, truth):
        change.notes.append("the old truth had a timeline of its own, which moved to the page's")
    change.notes += rewrite.taken_out(view, name, page.truth, f"{truth}\n\n{old_timeline}")
    change.notes += _about_covers(name, old_globs, globs)
    if Page(truth).entries:
        change.notes.append("the new truth holds a timeline, kept as text")
    if kind == "reversal" and "title" not in fields:
        change.notes += _about_title(page, name, reverses or page.truth, truth)
    if not summary:
        change.notes.append("no reason was recorded; --summary gives one")
    entries = [*carried, entry, *reinstatements(view, page.truth, truth, reinstate)]
    header: dict[str, str | list[str] | None] = dict(fields)
    if globs != old_globs:
        header["covers"] = globs or None
    if page.title and not page.get("title"):
        header.setdefault("title", page.title)  # It was the H1 of the text that is being replaced.
    page = page.with_entries(entries).with_truth(truth).with_timeline_opening(old_timeline)
    return edit.save(view, path, page, change, **header)


def _new_title(page: Page, typed: str | None, in_header: str | list[str] | None) -> dict[str, str]:
    """The `title` field to set, if one was typed or came in the header of a whole page."""
    if typed is not None and edit.required("title", typed).strip() != page.title:
        return {"title": edit.title(typed)}
    if in_header:
        return {"title": edit.title(as_text(in_header))}
    return {}


def _about_covers(name: str, old: Sequence[str], new: Sequence[str]) -> list[str]:
    """A note that names the anchors which a page loses, if any."""
    dropped = [anchor for anchor in old if anchor not in new]
    return [f"{name} no longer covers {text.some(dropped, 10)}"] if dropped else []


def _about_title(page: Page, name: str, given_up: str, truth: str) -> list[str]:
    """A warning if the title says what was given up. One that only names the subject is fine."""
    title, old, new = (_stems(words) for words in (page.title, given_up, truth))
    shared = title & old
    is_alike = len(shared) > 1 and len(shared) >= 0.6 * min(len(title), len(old)) and shared - new
    said = key(page.title)
    if not (is_alike or (said and said in key(given_up) and said not in key(truth))):
        return []
    return [
        f"the title, {text.one_line(page.title)!r}, still makes the reversed claim: "
        f"`git brain update-truth --id {name} --title TITLE` changes it"
    ]


def _stems(words: str) -> set[str]:
    found = re.findall(r"\w+", text.fold(words))
    return {word.removesuffix("s") for word in found if word not in _FILLERS}


def append_timeline(
    view: View,
    id: PageId,
    *,
    kind: Annotated[str, ENTRY_KIND],
    summary: Annotated[str, About("What happened.")],
    source: Source = None,
    affects: Annotated[Sequence[str], About("Pages or files it bears on.")] = (),
    reverses: Reverses = None,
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
    if reverses:
        change.notes += _about_title(page, name, reverses, "")
    title = {"title": page.title} if page.title and not page.get("title") else {}
    return edit.save(view, path, page.with_entries([entry]), change, **title)


def archive_page(
    view: View,
    id: PageId,
    *,
    reversal_summary: Annotated[str | None, About("Why it no longer holds.")] = None,
) -> Change:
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
    parts = (part.strip() for item in lists.items(tags) for part in item.split(","))
    return list(dict.fromkeys(filter(None, parts)))


def new_covers(covers: Sequence[str] | None, *, clear: bool) -> Sequence[str] | None:
    """The anchors that a JSON call asks for, or None to keep them. Only `clear` removes all."""
    named = lists.items(covers or ())
    if named and clear:
        raise UsageError("covers and clear_covers exclude each other", "give one")
    if clear:
        return []
    return covers if named else None


def vouching(view: View, covers: Sequence[str], change: Change) -> dict[str, str | list[str]]:
    """The fields by which a new entry vouches for the covered code. Most pages cover none."""
    if not covers:
        return {}
    from brain_git.code import anchors

    return anchors.entry_fields(view, covers, change)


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
