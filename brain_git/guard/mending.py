"""Giving a page what it owes its timeline: the entries it lost, and one that says why."""

from collections import defaultdict
from collections.abc import Sequence

from brain_git.checks import secrets
from brain_git.checks.breaches import Breach
from brain_git.formats import redaction, sameness
from brain_git.formats.page import Page
from brain_git.formats.sameness import essence, essences
from brain_git.formats.text import clean, count, in_style_of
from brain_git.formats.timeline import Entry
from brain_git.git.change import Change
from brain_git.layout import page_id
from brain_git.pages import beliefs, covers, editing
from brain_git.view import View


def mend(
    view: View, change: Change, path: str, found: Sequence[Breach], why: str, source: str | None
) -> Page:
    """The page with its breaches, given oldest first, put right. Notes go to the change."""
    name, scanner = page_id(path), secrets.Scanner(view)
    deleted = not view.snapshot.exists(path)
    if deleted:
        page = _without_secrets(scanner, found[-1].before).with_fields(status="archived")
        change.notes.append(f"{name} was deleted with its timeline, so it is back as archived")
    else:
        page = editing.open_page(view, path)
    losses = [breach for breach in found if breach.lost]
    redacted = False
    if losses:
        size = len(page.entries)
        for breach in reversed(losses):
            page = _restore(page, breach, scanner)
        if restored := len(page.entries) - size:
            entries = count(restored, "timeline entry", "timeline entries")
            beside = " beside the new wording" if any(b.rewordings for b in losses) else ""
            change.notes.append(f"restored {entries} of {name}{beside}")
        redacted = not {essence(entry) for b in losses for entry in b.lost} <= essences(page)
    believes = not deleted and not all(sameness.same_truth(b.before, page) for b in found)
    summary = f"{why} (text was redacted)" if redacted else why
    return explain(view, change, path, page, summary, source, decides=believes)


def explain(
    view: View,
    change: Change,
    path: str,
    page: Page,
    why: str,
    source: str | None,
    *,
    decides: bool,
) -> Page:
    """Append the entry for a hand edit. One that `decides` vouches for the truth as it now is."""
    globs = covers.declared(page.get_list("covers")) if decides else []
    entry = Entry.new(
        view.now,
        "decision" if decides else "note",
        why,
        source=source or "git brain commit",
        affects=[page_id(path)],
        code=beliefs.code_digest(view, globs, change),
    )
    return page.with_entries([entry])


def _restore(page: Page, breach: Breach, scanner: secrets.Scanner) -> Page:
    """Put each lost entry back after the one that it used to follow."""
    ends = {essence(e): span[1] for e, span in zip(page.entries, page.entry_spans, strict=True)}
    masked = [entry for entry in page.entries if sameness.REDACTED in entry.text]
    lost = {essence(e) for e in breach.lost if not sameness.redacts(masked, e)} - ends.keys()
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
    """What was removed to be rid of a secret comes back without it."""
    return redaction.in_page(page, _secrets(scanner, page.text))


def _without_secrets_in(scanner: secrets.Scanner, entry: str) -> str:
    return redaction.in_yaml(entry, _secrets(scanner, entry))


def _secrets(scanner: secrets.Scanner, text: str) -> redaction.Pattern:
    return redaction.pattern(secret.text for secret in scanner.in_text(text))
