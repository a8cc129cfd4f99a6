"""Whether a page is known to hold for its code as that is now.

The entry that wrote a page's truth vouches for the code as it was then, and so does each later
confirmation. Their order does not matter: an anchor is fresh if any vouches for it as it is now.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from brain_git.code import anchors, covers, format2
from brain_git.code.anchors import Code, State, Voucher
from brain_git.code.confirmations import (
    Confirmation,
    Confirmations,
    digest_set,
    has_digest,
    stem_of,
    unchecked_stems,
)
from brain_git.formats import dates, timeline
from brain_git.formats.page import Page
from brain_git.formats.timeline import TimelineEntry
from brain_git.git import log
from brain_git.store.view import View

MAX_LISTED_FILES = 500
"""A glob of more files than this is confirmed only as a whole."""

_UNDO = "git brain undo"
_BLOB_DIGITS = 12

Faults = Mapping[str, list[str] | None]
"""Anchors that nothing vouches for, each with the files at fault if they are known."""


class Vouchers:
    """The entries and confirmations that vouch for the truth which one page has now."""

    def __init__(self, confirmations: Confirmations, path: str, page: Page) -> None:
        self._all = confirmations
        self._path = path
        declared = covers.declared(page.get_list("covers"))
        self.anchors = covers.depended_on(covers.here(confirmations.view, declared))
        self.entries = list(_vouching_entries(page))
        # A stem is how the paths of one truth's confirmations start.
        if self.entries:
            self._stems = [stem_of(path, entry) for entry in self.entries]
        else:
            self._stems = unchecked_stems(path, page)

    @cached_property
    def confirmations(self) -> list[Confirmation]:
        return self._all.under(self._stems)

    @property
    def is_checked(self) -> bool:
        """Whether the page was ever written for, or confirmed against, some code."""
        return bool(self.entries) or any(one.anchors for one in self.confirmations)

    @property
    def tells_anchors_apart(self) -> bool:
        """Whether each anchor has a digest of its own."""
        return any("anchors" in entry.fields for entry in self.entries) or bool(self.confirmations)

    @property
    def times(self) -> list[str]:
        """When the truth was written, and each time that it was confirmed."""
        written = [entry.get("time") for entry in self.entries]
        return written + [confirmation.time for confirmation in self.confirmations]

    def vouchers(self) -> Iterator[Voucher]:
        """All that vouches for the truth: entries first, as they spare reading confirmations."""
        # An undo's entry only repeats the digest of the earlier entries whose truth it restored.
        originals = [entry for entry in self.entries if entry.get("source") != _UNDO]
        for entry in originals or self.entries:
            yield Voucher(
                path=self._path,
                text=entry.text.replace("\r\n", "\n").strip(),
                time=entry.get("time"),
                digests={entry.get("code").lower(), *digest_set(entry.fields.get("anchors"))},
                tracked=digest_set(entry.fields.get("tracked")),
                untracked=digest_set(entry.fields.get("untracked")),
            )
        for confirmation in self.confirmations:
            digests = set(confirmation.anchors.values())
            yield Voucher(
                path=confirmation.path,
                text=max(digests, default=""),
                time=confirmation.time,
                digests=digests,
                tracked=confirmation.tracked,
                untracked=confirmation.untracked,
            )

    def changed(self, code: Code, *readings: Mapping[str, State]) -> Faults:
        """The anchors that nothing vouches for, each with its files at fault if those are known.

        A reading says what each anchor stands for. An anchor holds if it does in any of them.
        """
        if any(map(self._is_as_written, readings)):
            return {}
        faults: dict[str, list[str] | None] = {}
        for anchor in self.anchors:
            states = _distinct_states(anchor, readings)
            if any(self._is_vouched(code, anchor, state) for state in states):
                continue
            if any(_lost_a_file(code, voucher, anchor, states[0]) for voucher in self.vouchers()):
                faults[anchor] = None
                continue
            at_fault = [self._files_at_fault(anchor, state) for state in states]
            is_vouched_file_by_file = [] in at_fault
            if not is_vouched_file_by_file:
                faults[anchor] = at_fault[0]
        return faults

    def _is_as_written(self, reading: Mapping[str, State]) -> bool:
        """Whether all the anchors together stand for what they did when the truth was written."""
        digest = anchors.digest({anchor: reading[anchor] for anchor in self.anchors})
        return any(entry.get("code").lower() == digest for entry in self.entries)

    def _is_vouched(self, code: Code, anchor: str, state: State) -> bool:
        """Whether some entry or confirmation is for this state of an anchor."""
        digest = anchors.digest({anchor: state})
        if any(digest in voucher.digests for voucher in self.vouchers()):
            return True
        for voucher in self.vouchers():
            # Some files were untracked then, and only some of those have been committed.
            if voucher.tracked and _holds_without_untracked(code, voucher, anchor, state):
                return True
            # Format 2 hashed less of a symbol, so its digests never equal today's.
            if covers.symbol_of(anchor) and format2.holds(code, voucher, anchor, state):
                return True
        return False

    def _files_at_fault(self, anchor: str, state: State) -> list[str] | None:
        """The files of a glob that no confirmation lists as they are. None if none lists any.

        Two branches may each have confirmed their change to another file of one glob.
        """
        listings = self._listings(anchor)
        if covers.symbol_of(anchor) or not listings:
            return None
        marks: set[str] = set()
        for confirmation in self.confirmations:
            marks.update(confirmation.untracked)
        once_untracked = {path for path in state if anchors.mark(path, state[path]) in marks}
        blobs = {path: oid[:_BLOB_DIGITS] for path, oid in state.items()}
        at_fault = []
        for path in sorted(set(blobs).union(*listings) - once_untracked):
            if all(listing.get(path) != blobs.get(path) for listing in listings):
                at_fault.append(path)
        return at_fault

    def _listings(self, anchor: str) -> list[dict[str, str]]:
        """An anchor's files with their blob ids, from each confirmation that lists them."""
        listings = []
        for confirmation in self.confirmations:
            if anchor not in confirmation.anchors:
                continue
            paths = covers.select([anchor], sorted(confirmation.files))
            if paths:
                listings.append({path: confirmation.files[path] for path in paths})
        return listings

    def new(self, code: Code, summary: str, source: str) -> tuple[str, str]:
        """The path and the text of a confirmation for the code as it is."""
        digests = {}
        blobs = {}
        for anchor in self.anchors:
            digests[anchor] = anchors.digest({anchor: code.on_disk[anchor]})
            if _is_listed(anchor, code.now[anchor]):
                for path, oid in sorted(code.tracked(anchor).items()):
                    blobs[path] = oid[:_BLOB_DIGITS]

        untracked_fields = code.untracked_fields(self.anchors)
        confirmation = Confirmation(
            path="",  # It follows from the text.
            time=timeline.stamp(self._all.view.now),
            summary=summary,
            source=source,
            anchors=digests,
            files=blobs,
            **untracked_fields,
        )
        return self._all.file_for(self._stems[0], confirmation)


class PageVerdict(NamedTuple):
    """How one page stands against its code."""

    record: Vouchers
    changed: Faults
    """Empty for a page that was never checked."""
    unmatched: list[str]

    @property
    def needs_confirming(self) -> bool:
        """Whether the code has changed, or the page was never checked against it."""
        return bool(self.changed) or not self.record.is_checked

    @property
    def is_stale(self) -> bool:
        return bool(self.changed or self.unmatched)


def judge(view: View, pages: Mapping[str, Page]) -> tuple[Code, dict[str, PageVerdict]]:
    """The code that these pages cover, and the verdict on each, by its path."""
    confirmations = Confirmations(view)
    records = {path: Vouchers(confirmations, path, page) for path, page in pages.items()}
    all_anchors: set[str] = set()
    for record in records.values():
        all_anchors.update(record.anchors)
    code = Code(view, all_anchors)
    unmoved = code.unmoved(code.now)
    verdicts = {}
    for path, record in records.items():
        changed: Faults = {}
        if record.is_checked:
            changed = record.changed(code, code.now, code.on_disk, unmoved)
        unmatched = [anchor for anchor in record.anchors if not code.now[anchor]]
        verdicts[path] = PageVerdict(record, changed, unmatched)
    return code, verdicts


def _distinct_states(anchor: str, readings: Iterable[Mapping[str, State]]) -> list[State]:
    """What an anchor stands for in each of the readings, without repeats."""
    states = []
    for reading in readings:
        if reading[anchor] not in states:
            states.append(reading[anchor])
    return states


def _holds_without_untracked(code: Code, voucher: Voucher, anchor: str, state: State) -> bool:
    """Whether a voucher is for this state, leaving aside the files that were then untracked."""
    rest = {}
    for path, value in state.items():
        was_untracked = anchors.mark(path, value) in voucher.untracked
        if not was_untracked:
            rest[path] = value
    if anchors.digest({anchor: rest}) not in voucher.tracked:
        return False
    return not _lost_a_file(code, voucher, anchor, state)


def _lost_a_file(code: Code, voucher: Voucher, anchor: str, state: State) -> bool:
    """Whether a file that was untracked then has been committed since, and is gone now."""
    marks = {anchors.mark(path, state[path]) for path in state}
    if marks.issuperset(voucher.untracked):
        return False
    view = code.view
    since = dates.parse_time(voucher.time, view.now.tzinfo)
    for commit in list(log.commits(view.home, paths=covers.folders([anchor]), since=since)):
        added = {path: new for path, (old, new) in commit.changes.items() if new and not old}
        for path, value in code.states([anchor], added)[anchor].items():
            if path not in state and anchors.mark(path, value) in voucher.untracked:
                return True
    return False


def _is_listed(anchor: str, state: State) -> bool:
    """Whether a confirmation lists an anchor's files: it does for a glob of not too many."""
    is_glob = not covers.symbol_of(anchor) and anchor not in state
    return is_glob and len(state) <= MAX_LISTED_FILES


def _vouching_entries(page: Page) -> Iterator[TimelineEntry]:
    """The last entry with a digest. If an undo wrote that, also those whose digest it restored."""
    newest_first = filter(has_digest, reversed(page.entries))
    last = next(newest_first, None)
    if not last:
        return
    yield last
    if last.get("source") == _UNDO:
        for entry in newest_first:
            if entry.get("code") == last.get("code"):
                yield entry
