"""The history rule: no entry leaves the brain, and a truth changes only with a new entry.

It looks at what two snapshots hold and never at the commits between them. That is why renames,
merged pages, squashes and rebases pass, and why a later commit can mend an earlier one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from brain_git import progress
from brain_git.findings import Finding
from brain_git.formats import conflicts, corrections, sameness
from brain_git.formats.page import Page
from brain_git.formats.sameness import essence, essences, tally
from brain_git.formats.text import count, line_at, one_line
from brain_git.formats.timeline import Entry
from brain_git.git import amend, log, revisions
from brain_git.git.entries import EXECUTABLE, FILE, Difference
from brain_git.git.index import commit_index
from brain_git.git.snapshot import Snapshot
from brain_git.rules import reverts
from brain_git.store import places
from brain_git.store.layout import page_id
from brain_git.store.view import View, at_each

CHECK = "timeline"
MEND = "git brain commit -m WHY"
_NAME_UP_TO = 3

Pages = Mapping[str, Page]

_TYPED_ENTRY = re.compile(r"\n-[ \t]+(?:time|kind|summary):", re.I)
_CONFLICT_LINE = r"(?m)^(?:<{7}|>{7}|\|{7})(?: |\r?$)|^={7}\r?$"
_SEARCH_BY_TEXT_UP_TO = 50


@dataclass(frozen=True)
class Breach:
    """What a change did to one page that it should not have."""

    path: str
    """Where the page is now, or where it was if it is gone."""
    old_path: str
    before: Page
    after: Page | None
    lost: list[Entry]
    unexplained: bool
    """The truth changed, and no entry says why."""

    def __bool__(self) -> bool:
        return bool(self.lost) or self.unexplained

    @cached_property
    def rewordings(self) -> dict[Entry, Entry]:
        """For each lost entry that was edited and not dropped, the one that stands in its place."""
        if not (self.lost and self.after):
            return {}
        known = essences(self.before)
        fresh = [entry for entry in self.after.entries if essence(entry) not in known]
        return counterparts(self.lost, fresh)


def counterparts(lost: Sequence[Entry], fresh: Sequence[Entry]) -> dict[Entry, Entry]:
    """Pair lost entries with the new ones that were made of them, the surest likeness first."""
    found: dict[Entry, Entry] = {}
    for mark in (corrections.letters, lambda e: e.get("summary"), lambda e: e.get("time")):
        taken, alike = set(found.values()), defaultdict(list)
        for entry in (entry for entry in reversed(fresh) if entry not in taken and mark(entry)):
            alike[mark(entry)].append(entry)
        for old in (old for old in lost if old not in found and alike.get(mark(old))):
            found[old] = alike[mark(old)].pop()
    return found


def judge(
    before: View, after: View, changed: Collection[str], parents: Sequence[str] = ()
) -> list[Finding]:
    """The history that a change loses. For a merge, `parents` are all its parent commits."""
    found = find(before, after, changed, parents)
    if found and commit_index() and amend.is_under_way():
        found = _of_amended(after)
    # In the middle of a merge, only git can make the commit.
    mend = f"{MEND} --no-commit" if found and after.repo.in_progress() else MEND
    return list(dict.fromkeys(finding for breach in found for finding in describe(breach, mend)))


def _of_amended(after: View) -> list[Breach]:
    """The breaches of the commit that replaces HEAD, which has HEAD's parents."""
    repo, head = after.repo, log.read(after.repo, "HEAD")
    parent = next(iter(head.parents), None)
    before = after.of(Snapshot(repo, revisions.tree_of(repo, parent)))
    changed = after.snapshot.changes_since(before.snapshot, *after.layout.folders)
    found = find(before, after, changed, head.parents)
    return unreverted(before, after, found, f"{head.subject}\n{head.body}", parent)


def unreverted(
    before: View, after: View, found: list[Breach], message: str, parent: str | None
) -> list[Breach]:
    """Leave out the breaches of a change that its message calls a revert, where it is one."""
    if not (found and parent and reverts.is_announced(message)):
        return found
    revert = _revert(before, after, message, parent)
    exact = revert.exact_pages(sorted({breach.old_path for breach in found}))
    return [breach for breach in found if breach.old_path not in exact]


def name_reverted(head: View) -> None:
    """Have the waiting message name each commit that `git revert --no-commit` has taken back."""
    repo = head.repo
    # Git keeps there what its reverts made, without anything that was staged afterwards.
    if not (reverts.is_under_way(repo) and (tree := repo.resolve("AUTO_MERGE", "tree"))):
        return
    after = head.of(Snapshot(repo, tree))
    changed = after.snapshot.changes_since(head.snapshot, *head.layout.folders)
    if paths := sorted({breach.old_path for breach in between(head, after, changed)}):
        reverts.name_in_message(repo, _revert(head, after, "", "HEAD").lost_commits(paths))


def _revert(before: View, after: View, message: str, parent: str) -> reverts.Revert:
    readers = partial(pages_of, after), partial(pages_at, before), partial(pages_at, after)
    return reverts.Revert(after.repo, message, parent, *readers)


def find(
    before: View, after: View, changed: Collection[str], parents: Sequence[str] = ()
) -> list[Breach]:
    found = between(before, after, changed)
    if found and (message := reverts.waiting_message(after.repo)):
        found = [breach for breach in found if not archived_in_squash(breach, message)]
        found = unreverted(before, after, found, message, "HEAD")
    for side in other_sides(after, parents):
        differing = after.snapshot.changes_since(side.snapshot, *after.layout.folders)
        found += between(side, after, differing)
    return list(own_to_merge(after, found, parents)) if found and parents[1:] else found


def other_sides(view: View, parents: Sequence[str]) -> list[View]:
    """The brain as each commit that is being merged in has it."""
    return at_each(view, parents[1:])


def between(before: View, after: View, changed: Collection[str]) -> list[Breach]:
    """The breaches of the step from one view to the next."""
    found = compare(pages_at(before, changed), pages_at(after, changed))
    found = provable(after, found, filter(after.snapshot.exists, changed))
    elsewhere = holders(after, (entry for breach in found for entry in breach.lost))
    return list(filter(None, (without(breach, elsewhere) for breach in found)))


def compare(old: Pages, new: Pages) -> list[Breach]:
    """The breaches among changed pages. Callers must look for lost entries on the other pages."""
    suspects = [
        path
        for path, page in old.items()
        if keeps_history(page) and not (path in new and sameness.only_appends(page, new[path]))
    ]
    edited = [path for path in suspects if path in new and _same_timeline(old[path], new[path])]
    found = [Breach(p, p, old[p], new[p], [], _differs(old[p], new[p])) for p in edited]
    if rest := sorted(set(suspects).difference(edited)):
        arrivals = _arrivals(old, new)
        found += [_breach(path, old[path], new, arrivals) for path in rest]
    return list(filter(None, found))


def _same_timeline(old: Page, new: Page) -> bool:
    return old.text[old.truth_span[1] :] == new.text[new.truth_span[1] :]


def _arrivals(old: Pages, new: Pages) -> dict[str, list[str]]:
    """The pages that each entry has newly come to."""
    arrivals = defaultdict(list)
    for path, page in new.items():
        for key in essences(page) - essences(old.get(path)):
            arrivals[key].append(path)
    return arrivals


def moves(old: Pages, new: Pages) -> dict[str, str]:
    """For each page that is gone, the one that it was renamed to or merged into, if any."""
    gone = old.keys() - new.keys()
    arrivals = _arrivals(old, new) if gone else {}
    return {path: heir for path in gone if (heir := _heir(old[path], arrivals))}


def _heir(page: Page, arrivals: dict[str, list[str]]) -> str:
    heirs = Counter(path for key in essences(page) for path in arrivals.get(key, ()))
    return max(sorted(heirs), key=heirs.__getitem__, default="")


def _breach(old_path: str, before: Page, new: Pages, arrivals: dict[str, list[str]]) -> Breach:
    known = tally(before)
    path = old_path if old_path in new else _heir(before, arrivals)
    after = new.get(path)
    if not after and before.status == "archived":
        return Breach(old_path, old_path, before, None, [], False)
    lost = [
        entry
        for entry in missing(before.entries, after, known)
        if essence(entry) not in arrivals and not _is_torn(before, entry.text)
    ]
    return Breach(path or old_path, old_path, before, after, lost, owes(before, after, known))


def missing(wanted: Iterable[Entry], page: Page | None, known: Collection[str]) -> list[Entry]:
    """The entries that a page has not as they were, nor redacted or corrected on the record."""
    held = tally(page)
    lost = list({key: entry for entry in wanted if (key := essence(entry)) not in held}.values())
    new = held - Counter(known)
    fresh = [entry for entry in page.entries if essence(entry) in new] if page and lost else []
    lost = corrections.uncorrected(lost, fresh)
    if not any(map(sameness.announces_redaction, fresh)):
        return lost
    return sameness.unredacted(lost, fresh)


def owes(before: Page, after: Page | None, known: Counter[str]) -> bool:
    """Whether the truth changed while the page gained no entry beyond the known ones."""
    return bool(after and _differs(before, after) and tally(after) <= known)


def _differs(before: Page, after: Page) -> bool:
    """Clearing conflict markers out of a truth is no change of belief."""
    return (
        _is_compiled(before)
        and not sameness.same_truth(before, after)
        and not _is_torn(before, before.truth)
    )


def _is_torn(page: Page, part: str) -> bool:
    """Whether a conflict runs through part of a page. A heading's underline is no sign of one."""
    return bool(re.search(_CONFLICT_LINE, part)) and not conflicts.are_quoted(page.text.encode())


def _is_compiled(page: Page) -> bool:
    """Whether a page has a truth marker or typed entries. A plain list of dates does not count."""
    marker = page.timeline_marker
    return bool(page.truth_marker or (marker and _TYPED_ENTRY.search(page.text, marker[1])))


def keeps_history(page: Page) -> bool:
    marker = page.timeline_marker
    return _is_compiled(page) or bool(marker and page.text.startswith("<!--", marker[0]))


def archived_in_squash(breach: Breach, message: str) -> bool:
    """A squash hides that a deleted page was archived first, but its message quotes that commit."""
    name = re.escape(page_id(breach.path))
    archiving = rf"^ *Brain-Op: archive-page\s+Brain-Page: {name}\s*$"
    return not breach.after and bool(re.search(archiving, message, re.M))


def without(breach: Breach, keys: Collection[str]) -> Breach:
    return replace(breach, lost=[entry for entry in breach.lost if essence(entry) not in keys])


def holders(view: View, wanted: Iterable[Entry]) -> dict[str, str]:
    """For each of these entries that the brain has, a page that has it. This reads every page."""
    keys = set(map(essence, wanted))
    if not keys:
        return {}
    words = {max(re.findall(r"\w+", key), key=len).encode() for key in keys}
    rows = view.catalog.page_blobs()
    found: dict[str, str] = {}
    for path, blob in progress.track(rows, "Looking for lost entries", len(rows)):
        data = view.snapshot.content(path, blob)
        if len(words) > _SEARCH_BY_TEXT_UP_TO or any(word in data for word in words):
            found |= dict.fromkeys(essences(_parse(data)) & keys, path)
    return found


def own_to_merge(view: View, found: Iterable[Breach], parents: Sequence[str]) -> Iterator[Breach]:
    """The breaches that a merge made itself, leaving out those that came with a parent."""
    shared = revisions.merge_bases(view.repo, *parents)
    sides, bases = at_each(view, parents), at_each(view, shared)
    for breach in found:
        paths = {breach.old_path, breach.path}
        common = [page for base in bases for page in pages_at(base, paths).values()]
        others = [list(pages_at(side, paths).values()) for side in sides]
        kept = set.intersection(*(set[str]().union(*map(essences, pages)) for pages in others))
        theirs = any(
            page.text != breach.before.text and not sameness.same_truth(base, page)
            for base in common
            for pages in others
            for page in pages
        )
        breach = without(breach, set[str]().union(*map(essences, common)) - kept)
        if breach := replace(breach, unexplained=breach.unexplained and not theirs):
            yield breach


def pages_at(view: View, paths: Iterable[str]) -> dict[str, Page]:
    wanted = [path for path in sorted(paths) if places.is_page(view.layout, path)]
    return pages_of(view, {path: view.snapshot.entry(path) for path in wanted})


def pages_of(view: View, listed: Difference) -> dict[str, Page]:
    """The readable pages among some files of a view, or of its past."""
    blobs = {
        path: entry.oid
        for path, entry in listed.items()
        if entry and entry.mode in (FILE, EXECUTABLE) and places.is_page(view.layout, path)
    }
    hidden = view.repo.filters.opaque(blobs)
    return {
        path: _parse(view.snapshot.content(path, oid))
        for path, oid in blobs.items()
        if path not in hidden
    }


def provable(view: View, found: list[Breach], written: Iterable[str]) -> list[Breach]:
    """Leave out deleted pages if an opaque page was written too: they may have moved there."""
    pages = (path for path in written if places.is_page(view.layout, path))
    if found and view.repo.filters.opaque(pages):
        return [breach for breach in found if breach.after]
    return found


def _parse(data: bytes) -> Page:
    """Never fails: `structure` reports a page that is not UTF-8, and its entries still count."""
    return Page(data.decode(errors="replace"))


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
            yield fail(line, f"the timeline entry {_name(entry)} was altered", _remedy(entry, new))
        else:
            yield fail(timeline, f"the timeline entry {_name(entry)} was dropped", "restores it")
    if more := len(breach.lost[_NAME_UP_TO:]):
        entries = count(more, "more timeline entry was", "more timeline entries were")
        yield fail(timeline, f"{entries} lost", "restores them")


def _remedy(old: Entry, new: Entry) -> str:
    if corrections.letters(old) == corrections.letters(new):
        return "undoes what a formatter did; `git brain init` has prettier leave the pages alone"
    if corrections.is_small(old, new):
        return "keeps the correction, and records it"
    return "restores it beside the new wording; `git brain redact` removes a secret"


def _name(entry: Entry) -> str:
    """Name an entry by time and kind. Its text may be a secret that someone tried to remove."""
    return f"of {one_line(entry.get('time'), 30) or 'no date'} ({one_line(entry.kind, 20)})"


def _first_difference(old: Page, new: Page) -> int:
    lines = new.truth.split("\n")
    pairs = zip(old.truth.split("\n"), lines, strict=False)
    same = next((n for n, (was, now) in enumerate(pairs) if was.split() != now.split()), None)
    section = new.text[slice(*new.truth_span)]
    start = new.truth_span[0] + (len(section) - len(section.lstrip()) if new.truth else 0)
    offset = min(old.truth.count("\n") + 1, len(lines) - 1) if same is None else same
    return line_at(new.text, start) + offset
