"""The timeline guard: breaches of the history rule, as findings."""

from collections.abc import Collection, Iterator, Sequence

from brain_git.checks import breaches, views
from brain_git.checks.breaches import Breach
from brain_git.findings import Finding
from brain_git.formats.page import Page
from brain_git.formats.text import count, line_at, one_line
from brain_git.formats.timeline import Entry
from brain_git.view import View

CHECK = "timeline"
MEND = "git brain commit -m WHY"
_NAME_UP_TO = 3


def judge(
    before: View, after: View, changed: Collection[str], parents: Sequence[str] = ()
) -> list[Finding]:
    """The history that a change loses. For a merge, `parents` are all its parent commits."""
    found = find(before, after, changed, parents)
    # In the middle of a merge, only git can make the commit.
    mend = f"{MEND} --no-commit" if found and after.repo.in_progress() else MEND
    return list(dict.fromkeys(finding for breach in found for finding in describe(breach, mend)))


def find(
    before: View, after: View, changed: Collection[str], parents: Sequence[str] = ()
) -> list[Breach]:
    found = breaches.between(before, after, changed)
    if found and (squash := after.repo.git_dir / "SQUASH_MSG").is_file():
        message = squash.read_text("utf-8", "replace")
        found = [breach for breach in found if not breaches.archived_in_squash(breach, message)]
    for side in other_sides(after, parents):
        differing = after.snapshot.changes_since(side.snapshot, *after.layout.folders)
        found += breaches.between(side, after, differing)
    return list(breaches.own_to_merge(after, found, parents)) if found and parents[1:] else found


def other_sides(view: View, parents: Sequence[str]) -> list[View]:
    """The brain as each commit that is being merged in has it."""
    return views.at_each(view, parents[1:])


def describe(breach: Breach, mend: str) -> Iterator[Finding]:
    def fail(line: int | None, message: str, hint: str) -> Finding:
        return Finding(CHECK, "fail", breach.path, line, message, f"`{mend}` {hint}")

    page = breach.after
    if not page:
        entries = count(len(breach.lost), "timeline entry", "timeline entries")
        hint = "brings it back as archived; only an archived page may be deleted"
        yield fail(None, f"the page was deleted with {entries}", hint)
        return
    if breach.unexplained:
        message = "the truth changed with no new timeline entry"
        yield fail(_first_difference(breach.before, page), message, "adds the entry")
    timeline = line_at(page.text, page.timeline_marker[0]) if page.timeline_marker else None
    for entry in breach.lost[:_NAME_UP_TO]:
        if new := breach.rewordings.get(entry):
            line = line_at(page.text, page.text.rindex(new.text))
            hint = "restores it beside the new wording; `git brain redact` removes a secret"
            yield fail(line, f"the timeline entry {_name(entry)} was altered", hint)
        else:
            yield fail(timeline, f"the timeline entry {_name(entry)} was dropped", "restores it")
    if more := len(breach.lost[_NAME_UP_TO:]):
        entries = count(more, "more timeline entry was", "more timeline entries were")
        yield fail(timeline, f"{entries} lost", "restores them")


def _name(entry: Entry) -> str:
    """By time and kind. Its words may be the very secret that someone was trying to remove."""
    return f"of {one_line(entry.get('time'), 30) or 'no date'} ({one_line(entry.kind, 20)})"


def _first_difference(old: Page, new: Page) -> int:
    lines = new.truth.split("\n")
    pairs = zip(old.truth.split("\n"), lines, strict=False)
    same = next((n for n, (was, now) in enumerate(pairs) if was.split() != now.split()), None)
    section = new.text[slice(*new.truth_span)]
    start = new.truth_span[0] + (len(section) - len(section.lstrip()) if new.truth else 0)
    offset = min(old.truth.count("\n") + 1, len(lines) - 1) if same is None else same
    return line_at(new.text, start) + offset
