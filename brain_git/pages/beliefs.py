"""Changing what a page believes, and recording why."""

from collections.abc import Sequence
from typing import Annotated

from brain_git.code.covers import declared, given
from brain_git.errors import BrainError, UsageError, one_of
from brain_git.formats import lists, text
from brain_git.formats.claims import key, sentences
from brain_git.formats.page import Page, trim
from brain_git.formats.page_rules import Rule, in_header
from brain_git.formats.timeline import KINDS, TimelineEntry
from brain_git.formats.yaml_read import as_text
from brain_git.pages import edit, lookup, page_rules, rewrite
from brain_git.parameters import (
    ENTRY_KIND,
    About,
    DropRule,
    Forbid,
    NewCovers,
    PageId,
    Reinstate,
    Require,
    Reverses,
    Source,
    Truth,
)
from brain_git.rules import claims
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.view import View

_MIN_BLOB_ID = 7
_MOST_ANCHORS_NAMED = 10
_FEWEST_SHARED_TERMS = 2
_ALIKE = 0.6
"""The share of its words that a title has in common with a claim, if it makes that claim."""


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
    forbid: Forbid = (),
    require: Require = (),
    drop_rule: DropRule = (),
    reverses: Reverses = None,
    reinstate: Reinstate = None,
) -> Change:
    """Replace the truth and append the reason, in one commit.

    With only a title or rules, the truth stays.
    """
    default_kind = "reversal" if reverses else "decision"
    kind = one_of("kind", kind or default_kind, KINDS)
    path = lookup.find(view, id)
    page = edit.open_page(view, path)
    name = page_id(path)
    edits_rules = bool(forbid or require or drop_rule)
    keeps_truth = truth is None and (title is not None or edits_rules)
    typed = page.truth if keeps_truth else truth
    truth, fields, carried = _accepted_truth(view, path, page, typed or "", expect)
    fields |= _new_title(page, title, fields.get("title"))
    old_globs = declared(page.get_list("covers"))
    globs = _new_anchors(view, old_globs, covers, fields)

    change = edit.change_for("update-truth", path, f"update {name}", summary or "", source or "")
    old_rules = in_header(page.header.fields)
    rules = page_rules.wanted(old_rules, fields, forbid, require, drop_rule)
    untried = [rule for rule in rules if rule not in old_rules or globs != old_globs]
    change.notes += page_rules.tried(view, untried, globs)
    digests = {} if keeps_truth else vouching(view, globs, change)
    entry = TimelineEntry.new(
        view.now,
        kind,
        summary or _default_summary(keeps_truth, is_retitled="title" in fields),
        source=source or "git brain update-truth",
        affects=[name],
        reverses=_claim(reverses),
        rules=page_rules.difference(old_rules, rules),
        **digests,
    )
    has_same_truth = bool(page.truth_marker) and trim(truth) == page.truth
    has_same_header = globs == old_globs and rules == old_rules and not fields
    if has_same_truth and has_same_header and not carried:
        is_explained = bool(summary or reverses)
        if _records_nothing(view, page, entry, reinstate, is_explained=is_explained):
            return Change()

    entries = [*carried, entry, *reinstatements(view, page.truth, truth, reinstate)]
    new_page = _replace_truth(view, name, page, truth, entries, change)
    change.notes += _about_losses(page, name, globs, rules)
    if Page(truth).entries:
        change.notes.append("the new truth holds a timeline, kept as text")
    if kind == "reversal" and "title" not in fields:
        change.notes += _about_title(page, name, reverses or page.truth, truth)
    if not summary:
        change.notes.append("no reason was recorded; --summary gives one")
    return edit.save(view, path, new_page, change, **_header_edits(page, fields, globs, rules))


def _new_anchors(
    view: View, old: list[str], typed: Sequence[str] | None, fields: dict[str, str | list[str]]
) -> list[str]:
    """A page's anchors after a write: those typed, else those taken out of `fields`, else `old`."""
    if typed is None:
        typed = fields.pop("covers", None)
    return old if typed is None else given(view, typed, old)


def _default_summary(keeps_truth: bool, *, is_retitled: bool) -> str:
    """What the timeline says of an `update-truth` that was given no summary."""
    if not keeps_truth:
        return "Updated the compiled truth"
    return "Changed the title" if is_retitled else "Changed the rules"


def _header_edits(
    page: Page, fields: dict[str, str | list[str]], globs: list[str], rules: list[Rule]
) -> dict[str, str | list[str] | None]:
    """The header fields to set beside a new truth. One that is None is removed."""
    edits: dict[str, str | list[str] | None] = dict(fields)
    if globs != declared(page.get_list("covers")):
        edits["covers"] = globs or None
    edits.update(page_rules.header_edits(in_header(page.header.fields), rules))
    if "title" not in edits:
        edits.update(_heading_as_title(page))
    return edits


def _accepted_truth(
    view: View, path: str, page: Page, typed: str, expect: str | None
) -> rewrite.Given:
    """Take a typed truth apart. Raises if it is empty, or would replace text that was not seen."""
    if expect is not None:
        _check_expected(page_id(path), text.digest(page.text.encode()), expect)
    new = rewrite.take_apart(typed, page)
    edit.required("truth", new.truth)
    if expect is None:
        rewrite.refuse_to_drop_edits(view, path, page, new.truth, "; with --expect it is replaced")
    return new


def _records_nothing(
    view: View, page: Page, entry: TimelineEntry, reinstate: str | None, *, is_explained: bool
) -> bool:
    """Whether a write that leaves the page as it is should add no timeline entry either.

    It adds one only if it reinstates a claim, or gives a reason that is not the last one again.
    """
    if reinstate and claims.returning(view, page.truth, page.truth):
        return False
    if not is_explained:
        return True
    last = page.last_entry
    if reinstate:
        # On a retry, the entry to compare with is the one before the reinstatements.
        for earlier in page.entries:
            if not earlier.get("reinstates"):
                last = earlier
    return repeats(last, entry)


def _heading_as_title(page: Page) -> dict[str, str]:
    """A `title` field with the page's H1, if it has no such field. An edit may remove the H1."""
    if page.title and not page.get("title"):
        return {"title": page.title}
    return {}


def _replace_truth(
    view: View, name: str, page: Page, truth: str, entries: list[TimelineEntry], change: Change
) -> Page:
    """The page with a new truth and more entries. The change's notes say what text went where."""
    old_timeline = rewrite.old_timeline(page, truth)
    if old_timeline:
        change.notes.append("the old truth had a timeline of its own, which moved to the page's")
    change.notes += rewrite.taken_out(view, name, page.truth, f"{truth}\n\n{old_timeline}")
    return page.with_entries(entries).with_truth(truth).with_timeline_opening(old_timeline)


def _new_title(page: Page, typed: str | None, carried: str | list[str] | None) -> dict[str, str]:
    """The `title` field to set, if one was typed or came in the header of a whole page."""
    if typed is not None and edit.required("title", typed).strip() != page.title:
        return {"title": edit.title(typed)}
    if carried:
        return {"title": edit.title(as_text(carried))}
    return {}


def _about_losses(page: Page, name: str, anchors: list[str], rules: list[Rule]) -> list[str]:
    """Notes that name the anchors and rules which a page had, and which are not among these."""
    notes = []
    dropped = [anchor for anchor in declared(page.get_list("covers")) if anchor not in anchors]
    if dropped:
        notes.append(f"{name} no longer covers {text.some(dropped, _MOST_ANCHORS_NAMED)}")
    for rule in in_header(page.header.fields):
        if rule not in rules:
            notes.append(f"{name} no longer {rule}")
    return notes


def _about_title(page: Page, name: str, given_up: str, truth: str) -> list[str]:
    """A note if the page's title still states a claim that was given up."""
    if not _makes_claim(page.title, given_up, truth):
        return []
    return [
        f"the title, {text.one_line(page.title)!r}, still makes the reversed claim: "
        f"`git brain update-truth --id {name} --title TITLE` changes it"
    ]


def _makes_claim(title: str, given_up: str, truth: str) -> bool:
    """Whether a title is in, or much like, a claim that was given up and that the truth lacks."""
    from brain_git.formats.words import key_terms

    wording = key(title)
    if wording and wording in key(given_up) and wording not in key(truth):
        return True
    title_terms = set(key_terms(title))
    claim_terms = set(key_terms(given_up))
    shared = title_terms & claim_terms
    enough = max(_FEWEST_SHARED_TERMS, _ALIKE * min(len(title_terms), len(claim_terms)))
    return len(shared) >= enough and not shared.issubset(key_terms(truth))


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
    page = edit.open_page(view, path)
    name = page_id(path)
    entry = TimelineEntry.new(
        view.now, kind, summary, source=source, affects=affects or [name], reverses=_claim(reverses)
    )
    if repeats(page.last_entry, entry):
        return Change()
    change = edit.change_for("append-timeline", path, f"{kind} on {name}", summary, source or "")
    if reverses:
        change.notes += _about_title(page, name, reverses, "")
    return edit.save(view, path, page.with_entries([entry]), change, **_heading_as_title(page))


def archive_page(
    view: View,
    id: PageId,
    *,
    reversal_summary: Annotated[str | None, About("Why it no longer holds.")] = None,
) -> Change:
    """Mark a page as archived. With `reversal_summary`, also record why it no longer holds."""
    path = lookup.find(view, id)
    page = edit.open_page(view, path)
    name = page_id(path)
    entries = []
    why = reversal_summary
    if not why and not page.is_archived and in_header(page.header.fields):
        why = "Archived this page, which ends its rules"
    if why:
        source = "git brain archive-page"
        entry = TimelineEntry.new(view.now, "reversal", why, source=source, affects=[name])
        if not repeats(page.last_entry, entry):
            entries.append(entry)
    if page.is_archived and not entries:
        return Change()
    change = edit.change_for("archive-page", path, f"archive {name}", reversal_summary or "")
    return edit.save(view, path, page.with_entries(entries), change, status="archived")


def set_tags(view: View, id: str, tags: Sequence[str]) -> Change:
    """Replace a page's tags."""
    path = lookup.find(view, id)
    page = edit.open_page(view, path)
    wanted = clean_tags(tags)
    if wanted == page.get_list("tags"):
        return Change()
    change = edit.change_for("set-tags", path, f"tag {page_id(path)}", ", ".join(wanted))
    return edit.save(view, path, page, change, tags=wanted or None)


def clean_tags(tags: Sequence[str]) -> list[str]:
    """Split tags at commas, also inside a list's items, as brain.md does. Drop repeats."""
    parts = [part.strip() for part in ",".join(lists.items(tags)).split(",")]
    by_name: dict[str, str] = {}
    for part in filter(None, parts):
        by_name.setdefault(part.removeprefix("#"), part)
    return list(by_name.values())


def vouching(view: View, covers: Sequence[str], change: Change) -> dict[str, str | list[str]]:
    """The fields by which a new entry vouches for the covered code. Most pages cover none."""
    if not covers:
        return {}
    from brain_git.code.vouching import entry_fields

    return entry_fields(view, covers, change)


def reinstatements(view: View, old_truth: str, truth: str, why: str | None) -> list[TimelineEntry]:
    """An entry for each reversed claim that a new truth brings back on purpose."""
    if why is None:
        return []
    edit.required("reason for --reinstate", why)
    returning = claims.returning(view, old_truth, truth)
    if not returning:
        raise UsageError("the new truth brings back no reversed claim", "leave out --reinstate")
    return [TimelineEntry.new(view.now, "decision", why, reinstates=claim) for claim in returning]


def _claim(claim: str | None) -> str | None:
    """The value of `--reverses`, unless it has no sentence in it."""
    if claim is not None and not sentences(claim):
        raise UsageError("--reverses has no claim in it", "quote the sentence that is given up")
    return claim


def repeats(last: TimelineEntry | None, new: TimelineEntry) -> bool:
    """Whether a new entry is the last one again at another time, as when an agent retries."""
    ignored = {"time": "", "rules": ""}
    return last is not None and last.fields | ignored == new.fields | ignored


def _check_expected(name: str, blob: str, expect: str) -> None:
    """Refuse to go on unless `expect` is the start of the page's blob id."""
    if len(expect) < _MIN_BLOB_ID:
        raise UsageError("--expect needs a blob id", "take it from `read-page ID --json`")
    if not blob.startswith(expect.lower()):
        raise BrainError(
            f"{name} has changed since you read it",
            f"read it again with `git brain read-page {name} --json`, and redo your edit",
        )
