"""The history rule: no entry leaves the brain, and a truth or a rule changes only with a new entry.

It looks at what two snapshots hold and never at the commits between them. That is why renames,
merged pages, squashes and rebases pass, and why a later commit can mend an earlier one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product

from brain_git import progress
from brain_git.formats import conflicts, corrections, sameness
from brain_git.formats.page import Page
from brain_git.formats.sameness import essence, essences, tally
from brain_git.formats.timeline import TimelineEntry
from brain_git.git.entries import EXECUTABLE, FILE, Difference
from brain_git.store.view import View, at_each

CHECK = "timeline"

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
    lost: list[TimelineEntry]
    unexplained: bool
    """The truth or a rule changed, and no entry says why."""

    def __bool__(self) -> bool:
        return bool(self.lost) or self.unexplained

    @cached_property
    def rewordings(self) -> dict[TimelineEntry, TimelineEntry]:
        """For each lost entry that was edited and not dropped, the one that stands in its place."""
        if not (self.lost and self.after):
            return {}
        known = essences(self.before)
        fresh = [entry for entry in self.after.entries if essence(entry) not in known]
        return counterparts(self.lost, fresh)


def counterparts(
    lost: Sequence[TimelineEntry], fresh: Sequence[TimelineEntry]
) -> dict[TimelineEntry, TimelineEntry]:
    """Pair each lost entry with a new one that has its letters, or else its summary or its time."""
    pairs: dict[TimelineEntry, TimelineEntry] = {}
    for mark in (corrections.letters, lambda e: e.get("summary"), lambda e: e.get("time")):
        taken = set(pairs.values())
        free_by_mark = defaultdict(list)
        for entry in reversed(fresh):
            if entry not in taken and mark(entry):
                free_by_mark[mark(entry)].append(entry)
        for old in lost:
            alike = free_by_mark.get(mark(old))
            if alike and old not in pairs:
                pairs[old] = alike.pop()
    return pairs


def other_sides(view: View, parents: Sequence[str]) -> list[View]:
    """The brain as each commit that is being merged in has it."""
    return at_each(view, parents[1:])


def between(before: View, after: View, changed: Collection[str]) -> list[Breach]:
    """The breaches of the step from one view to the next."""
    found = compare(pages_at(before, changed), pages_at(after, changed))
    found = provable(after, found, filter(after.snapshot.exists, changed))
    elsewhere = holders(after, chain.from_iterable(breach.lost for breach in found))
    remaining = [without(breach, elsewhere) for breach in found]
    return [breach for breach in remaining if breach]


def compare(old: Pages, new: Pages) -> list[Breach]:
    """The breaches among changed pages. Callers must look for lost entries on the other pages."""
    breaches = []
    timeline_changed = []
    for path, before in old.items():
        after = new.get(path)
        if not keeps_history(before) or (after and sameness.only_appends(before, after)):
            continue
        if after and _same_timeline(before, after):
            breaches.append(Breach(path, path, before, after, [], _differs(before, after)))
        else:
            timeline_changed.append(path)
    if timeline_changed:
        arrivals = _arrivals(old, new)
        breaches += [_breach(path, old[path], new, arrivals) for path in sorted(timeline_changed)]
    return [breach for breach in breaches if breach]


def _same_timeline(old: Page, new: Page) -> bool:
    """Whether all the text after the truth is the same in both."""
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
    if not gone:
        return {}
    arrivals = _arrivals(old, new)
    heirs = {path: _heir(old[path], arrivals) for path in gone}
    return {path: heir for path, heir in heirs.items() if heir}


def _heir(page: Page, arrivals: dict[str, list[str]]) -> str:
    """The path to which most of a page's entries went; empty if none went anywhere."""
    received = Counter[str]()
    for key in essences(page):
        received.update(arrivals.get(key, ()))
    return max(sorted(received), key=lambda path: received[path], default="")


def _breach(old_path: str, before: Page, new: Pages, arrivals: dict[str, list[str]]) -> Breach:
    """The breach of one page, which may have been renamed or merged. It is falsy if all is well."""
    known = tally(before)
    path = old_path if old_path in new else _heir(before, arrivals)
    after = new.get(path)
    if not after and before.is_archived:
        return Breach(old_path, old_path, before, None, [], False)
    lost = []
    for entry in missing(before.entries, after, known):
        has_moved = essence(entry) in arrivals
        if not has_moved and not _is_torn(before, entry.text):
            lost.append(entry)
    return Breach(path or old_path, old_path, before, after, lost, owes(before, after, known))


def missing(
    wanted: Iterable[TimelineEntry], page: Page | None, known: Collection[str]
) -> list[TimelineEntry]:
    """The wanted entries that a page lacks, unless it records their correction or redaction.

    Only an entry that is not among the `known` ones can be such a record.
    """
    held = tally(page)
    by_essence = {essence(entry): entry for entry in wanted}
    lost = [entry for key, entry in by_essence.items() if key not in held]
    if not page or not lost:
        return lost
    new = held - Counter(known)
    fresh = [entry for entry in page.entries if essence(entry) in new]
    lost = corrections.uncorrected(lost, fresh)
    if any(map(sameness.announces_redaction, fresh)):
        return sameness.unredacted(lost, fresh)
    return lost


def owes(before: Page, after: Page | None, known: Counter[str]) -> bool:
    """Whether a page owes an entry: its truth changed, and it has none beyond the known ones."""
    return bool(after and _differs(before, after) and tally(after) <= known)


def _differs(before: Page, after: Page) -> bool:
    """Whether a compiled truth or its rules changed. Clearing conflict markers does not count."""
    return (
        _is_compiled(before)
        and not sameness.same_belief(before, after)
        and not _is_torn(before, before.truth)
    )


def _is_torn(page: Page, part: str) -> bool:
    """Whether a conflict runs through part of a page. A heading's underline is no sign of one."""
    return bool(re.search(_CONFLICT_LINE, part)) and not conflicts.are_quoted(page.text.encode())


def _is_compiled(page: Page) -> bool:
    """Whether a page has a truth marker or typed entries. A plain list of dates does not count."""
    if page.truth_marker:
        return True
    if not page.timeline_marker:
        return False
    _, timeline_start = page.timeline_marker
    return bool(_TYPED_ENTRY.search(page.text, timeline_start))


def keeps_history(page: Page) -> bool:
    """Whether the rule covers a page: it is compiled, or a comment marks its timeline."""
    if _is_compiled(page):
        return True
    if not page.timeline_marker:
        return False
    marker_start, _ = page.timeline_marker
    return page.text.startswith("<!--", marker_start)


def without(breach: Breach, keys: Collection[str]) -> Breach:
    """The breach, with the entries that have these essences no longer counted as lost."""
    return replace(breach, lost=[entry for entry in breach.lost if essence(entry) not in keys])


def holders(view: View, wanted: Iterable[TimelineEntry]) -> dict[str, str]:
    """For each of these entries that the brain has, a page that has it. This reads every page."""
    keys = set(map(essence, wanted))
    if not keys:
        return {}
    # Only a page that has an entry's longest word can have the entry, so the rest go unparsed.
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
    from brain_git.git import revisions

    sides = at_each(view, parents)
    bases = at_each(view, revisions.merge_bases(view.repo, *parents))
    for breach in found:
        paths = {breach.old_path, breach.path}
        in_bases = _pages_in(bases, paths)
        in_each_side = [_pages_in([side], paths) for side in sides]
        kept_by_all = set.intersection(*map(_all_essences, in_each_side))
        dropped_by_a_parent = _all_essences(in_bases) - kept_by_all
        own = without(breach, dropped_by_a_parent)
        incoming = [page for page in chain(*in_each_side) if page.text != breach.before.text]
        if any(not sameness.same_belief(base, page) for base, page in product(in_bases, incoming)):
            own = replace(own, unexplained=False)  # A parent had changed the truth.
        if own:
            yield own


def _pages_in(views: Iterable[View], paths: Collection[str]) -> list[Page]:
    """Every version of these pages that the views have."""
    pages: list[Page] = []
    for view in views:
        pages += pages_at(view, paths).values()
    return pages


def _all_essences(pages: Iterable[Page]) -> set[str]:
    """The essences of all the entries of some pages."""
    return set[str]().union(*map(essences, pages))


def pages_at(view: View, paths: Iterable[str]) -> dict[str, Page]:
    """The readable pages among these paths of a view."""
    wanted = [path for path in sorted(paths) if view.layout.is_page(path)]
    return pages_of(view, {path: view.snapshot.entry(path) for path in wanted})


def pages_of(view: View, listed: Difference) -> dict[str, Page]:
    """The readable pages among some files of a view, or of its past."""
    blobs = {}
    for path, entry in listed.items():
        if entry and entry.mode in (FILE, EXECUTABLE) and view.layout.is_page(path):
            blobs[path] = entry.oid
    hidden = view.repo.filters.opaque(blobs)
    pages = {}
    for path, oid in blobs.items():
        if path not in hidden:
            pages[path] = _parse(view.snapshot.content(path, oid))
    return pages


def provable(view: View, found: list[Breach], written: Iterable[str]) -> list[Breach]:
    """Drop the breaches of deleted pages if an unreadable page was written: they may be in it."""
    pages = (path for path in written if view.layout.is_page(path))
    if found and view.repo.filters.opaque(pages):
        return [breach for breach in found if breach.after]
    return found


def _parse(data: bytes) -> Page:
    """Read a page, even one that is not UTF-8: `structure` reports that, and its entries count."""
    return Page(data.decode(errors="replace"))
