"""Wording a breach of the history rule as findings."""

from collections.abc import Iterator

from brain_git.findings import Finding
from brain_git.formats import corrections, sameness
from brain_git.formats.page import Page
from brain_git.formats.text import count, line_at, one_line
from brain_git.formats.timeline import TimelineEntry
from brain_git.rules.append_only import CHECK, Breach

MEND = "git brain commit -m WHY"
_UNEXPLAINED = "the truth changed with no new timeline entry"
_UNEXPLAINED_RULES = "the page's rules, or where they hold, changed with no new timeline entry"
_MOST_NAMED = 3


def describe(breach: Breach, mend: str) -> list[Finding]:
    """The findings that tell the user of a breach. `mend` is the command that their hints name."""
    return [*unexplained(breach, mend), *losses(breach, mend)]


def unexplained(breach: Breach, mend: str) -> Iterator[Finding]:
    """The finding for a truth or a rule that changed with no entry, if one did."""
    page = breach.after
    if not page or not breach.unexplained:
        return
    hint = f"`{mend}` adds the entry"
    if sameness.same_truth(breach.before, page):
        yield _failure(breach, 1, _UNEXPLAINED_RULES, hint)
    else:
        yield _failure(breach, _first_difference(breach.before, page), _UNEXPLAINED, hint)


def losses(breach: Breach, mend: str) -> Iterator[Finding]:
    """The findings for a page that was deleted, or for the entries that it has lost."""
    page = breach.after
    if not page:
        entries = count(len(breach.lost), "timeline entry", "timeline entries")
        hint = f"`{mend}` brings it back as archived; only an archived page may be deleted"
        yield _failure(breach, None, f"the page was deleted with {entries}", hint)
        return
    timeline = line_at(page.text, page.timeline_marker[0]) if page.timeline_marker else None
    for entry in breach.lost[:_MOST_NAMED]:
        subject = f"the timeline entry {_name(entry)}"
        new = breach.rewordings.get(entry)
        if new:
            line = line_at(page.text, page.text.rindex(new.text))
            hint = f"`{mend}` {_remedy(entry, new)}"
            yield _failure(breach, line, f"{subject} was altered", hint)
        else:
            yield _failure(breach, timeline, f"{subject} was dropped", f"`{mend}` restores it")
    more = len(breach.lost) - _MOST_NAMED
    if more > 0:
        entries = count(more, "more timeline entry was", "more timeline entries were")
        yield _failure(breach, timeline, f"{entries} lost", f"`{mend}` restores them")


def _failure(breach: Breach, line: int | None, message: str, hint: str) -> Finding:
    return Finding(CHECK, "fail", breach.path, line, message, hint)


def _remedy(old: TimelineEntry, new: TimelineEntry) -> str:
    """The end of the hint for an altered entry: what the mending command will do to it."""
    if corrections.letters(old) == corrections.letters(new):
        return "undoes what a formatter did; `git brain init` has prettier leave the pages alone"
    if corrections.is_small(old, new):
        return "keeps the correction, and records it"
    return "restores it beside the new wording; `git brain redact` removes a secret"


def _name(entry: TimelineEntry) -> str:
    """Name an entry by time and kind. Its text may be a secret that someone tried to remove."""
    return f"of {one_line(entry.get('time'), 30) or 'no date'} ({one_line(entry.kind, 20)})"


def _first_difference(old: Page, new: Page) -> int:
    """The number of the first line of the new page at which the truth differs, spacing aside."""
    start, end = new.truth_span
    if new.truth:
        start = end - len(new.text[start:end].lstrip())
    first_line = line_at(new.text, start)
    old_lines, new_lines = old.truth.split("\n"), new.truth.split("\n")
    for offset, (was, now) in enumerate(zip(old_lines, new_lines, strict=False)):
        if was.split() != now.split():
            return first_line + offset
    return first_line + min(len(old_lines), len(new_lines) - 1)
