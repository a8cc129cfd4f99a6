"""The history rule: no entry leaves the brain, and a truth or a rule changes only with a new entry.

It looks at what two snapshots hold and never at the commits between them. That is why renames,
merged pages, squashes and rebases pass, and why a later commit can mend an earlier one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, product
from typing import TYPE_CHECKING

from brain_git import progress
from brain_git.findings import Finding
from brain_git.formats import conflicts, corrections, sameness, trailers
from brain_git.formats.page import Page
from brain_git.formats.sameness import essence, essences, tally
from brain_git.formats.text import count, line_at, one_line
from brain_git.formats.timeline import Entry
from brain_git.git import amend, log, revisions
from brain_git.git.entries import EXECUTABLE, FILE, Difference
from brain_git.git.index import commit_index
from brain_git.git.snapshot import Snapshot
from brain_git.store.layout import page_id
from brain_git.store.view import View, at_each

if TYPE_CHECKING:
    from brain_git.rules.reverts import Revert

CHECK = "timeline"
UNEXPLAINED = "the truth changed with no new timeline entry"
UNEXPLAINED_RULES = "the page's rules, or where they hold, changed with no new timeline entry"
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
    """The truth or a rule changed, and no entry says why."""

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
    pairs: dict[Entry, Entry] = {}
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


def judge(
    before: View, after: View, changed: Collection[str], parents: Sequence[str] = ()
) -> list[Finding]:
    """The history that a change loses. For a merge, `parents` are all its parent commits."""
    found = find(before, after, changed, parents)
    if found and commit_index() and amend.is_under_way():
        found = _of_amended(after)
    # In the middle of a merge, only git can make the commit.
    mend = f"{MEND} --no-commit" if found and after.repo.in_progress() else MEND
    findings: list[Finding] = []
    for breach in found:
        findings += describe(breach, mend)
    return list(dict.fromkeys(findings))


def _of_amended(after: View) -> list[Breach]:
    """The breaches of the commit that replaces HEAD, which has HEAD's parents."""
    repo = after.repo
    head = log.read(repo, "HEAD")
    parent = head.first_parent
    before = after.of(Snapshot(repo, revisions.tree_of(repo, parent)))
    changed = after.snapshot.changes_since(before.snapshot, *after.layout.folders)
    found = find(before, after, changed, head.parents)
    return unreverted(before, after, found, head.message, parent)


def unreverted(
    before: View, after: View, found: list[Breach], message: str, parent: str | None
) -> list[Breach]:
    """Leave out the breaches of a change that its message calls a revert, where it is one."""
    if not found or not parent:
        return found
    revert = _revert(before, after, message, parent)
    if not revert.message.announced:
        return found
    exact = revert.exact_pages(sorted({breach.old_path for breach in found}))
    return [breach for breach in found if breach.old_path not in exact]


def name_reverted(head: View) -> None:
    """Have the waiting message name each commit that `git revert --no-commit` has taken back."""
    from brain_git.rules import reverts

    repo = head.repo
    if not reverts.is_under_way(repo):
        return
    # Git keeps there what its reverts made, without anything that was staged afterwards.
    tree = repo.resolve("AUTO_MERGE", "tree")
    if not tree:
        return
    after = head.of(Snapshot(repo, tree))
    changed = after.snapshot.changes_since(head.snapshot, *head.layout.folders)
    paths = sorted({breach.old_path for breach in between(head, after, changed)})
    if paths:
        revert = _revert(head, after, "", "HEAD")
        reverts.name_in_message(repo, revert.lost_commits(paths))


def _revert(before: View, after: View, message: str, parent: str) -> "Revert":
    """The step between two views as a revert, which reads their pages as this rule does."""
    from brain_git.formats import revert_message
    from brain_git.rules import reverts

    return reverts.Revert(
        after.repo,
        revert_message.parse(message),
        parent,
        pages_of=partial(pages_of, after),
        before=partial(pages_at, before),
        after=partial(pages_at, after),
    )


def find(
    before: View, after: View, changed: Collection[str], parents: Sequence[str] = ()
) -> list[Breach]:
    """The breaches of a commit in the making, unless its message or a parent excuses them."""
    found = between(before, after, changed)
    if found:
        from brain_git.rules import reverts

        message = reverts.waiting_message(after.repo)
        found = [breach for breach in found if not archived_in_squash(breach, message)]
        found = unreverted(before, after, found, message, "HEAD")
    for side in other_sides(after, parents):
        differing = after.snapshot.changes_since(side.snapshot, *after.layout.folders)
        found += between(side, after, differing)
    if found and len(parents) > 1:
        return list(own_to_merge(after, found, parents))
    return found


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
    """What a change did wrong to one page, wherever that went. It may be nothing."""
    known = tally(before)
    path = old_path if old_path in new else _heir(before, arrivals)
    after = new.get(path)
    if not after and before.status == "archived":
        return Breach(old_path, old_path, before, None, [], False)
    lost = []
    for entry in missing(before.entries, after, known):
        has_moved = essence(entry) in arrivals
        if not has_moved and not _is_torn(before, entry.text):
            lost.append(entry)
    return Breach(path or old_path, old_path, before, after, lost, owes(before, after, known))


def missing(wanted: Iterable[Entry], page: Page | None, known: Collection[str]) -> list[Entry]:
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
    """Whether the truth changed while the page gained no entry beyond the known ones."""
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


def archived_in_squash(breach: Breach, message: str) -> bool:
    """Whether a deleted page was archived first, by a commit that a squash's message quotes."""
    if breach.after:
        return False
    return trailers.quotes_operation(message, "archive-page", page_id(breach.path))


def without(breach: Breach, keys: Collection[str]) -> Breach:
    """The breach, with the entries that have these essences no longer counted as lost."""
    return replace(breach, lost=[entry for entry in breach.lost if essence(entry) not in keys])


def holders(view: View, wanted: Iterable[Entry]) -> dict[str, str]:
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
    """Leave out deleted pages if an opaque page was written too: they may have moved there."""
    pages = (path for path in written if view.layout.is_page(path))
    if found and view.repo.filters.opaque(pages):
        return [breach for breach in found if breach.after]
    return found


def _parse(data: bytes) -> Page:
    """Read a page, even one that is not UTF-8: `structure` reports that, and its entries count."""
    return Page(data.decode(errors="replace"))


def describe(breach: Breach, mend: str) -> Iterator[Finding]:
    """The findings that tell the user of a breach. `mend` is the command that their hints name."""

    def fail(line: int | None, message: str, hint: str) -> Finding:
        return Finding(CHECK, "fail", breach.path, line, message, f"`{mend}` {hint}")

    page = breach.after
    if not page:
        entries = count(len(breach.lost), "timeline entry", "timeline entries")
        hint = "brings it back as archived; only an archived page may be deleted"
        yield fail(None, f"the page was deleted with {entries}", hint)
        return
    if breach.unexplained and sameness.same_truth(breach.before, page):
        yield fail(1, UNEXPLAINED_RULES, "adds the entry")
    elif breach.unexplained:
        yield fail(_first_difference(breach.before, page), UNEXPLAINED, "adds the entry")
    timeline = line_at(page.text, page.timeline_marker[0]) if page.timeline_marker else None
    for entry in breach.lost[:_NAME_UP_TO]:
        new = breach.rewordings.get(entry)
        if new:
            line = line_at(page.text, page.text.rindex(new.text))
            yield fail(line, f"the timeline entry {_name(entry)} was altered", _remedy(entry, new))
        else:
            yield fail(timeline, f"the timeline entry {_name(entry)} was dropped", "restores it")
    more = len(breach.lost) - _NAME_UP_TO
    if more > 0:
        entries = count(more, "more timeline entry was", "more timeline entries were")
        yield fail(timeline, f"{entries} lost", "restores them")


def _remedy(old: Entry, new: Entry) -> str:
    """The end of the hint for an altered entry: what the mending command will do to it."""
    if corrections.letters(old) == corrections.letters(new):
        return "undoes what a formatter did; `git brain init` has prettier leave the pages alone"
    if corrections.is_small(old, new):
        return "keeps the correction, and records it"
    return "restores it beside the new wording; `git brain redact` removes a secret"


def _name(entry: Entry) -> str:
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
