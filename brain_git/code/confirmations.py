"""Which states of its code a page is known to hold for.

The entry that wrote a page's truth vouches for the code as it was then. Each later `confirm` adds a
file, `state/confirmations/PAGE/TRUTH-CONTENT.yaml`, which is never edited or moved. Two branches
therefore cannot conflict, and their order does not matter: an anchor is fresh if any of these
vouches for it as it is now.

PAGE and TRUTH come from that entry, so they outlast a rename, and a new truth starts afresh.
"""

import json
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from brain_git.code import anchors, covers, format2, memos
from brain_git.code.anchors import Code, State, Voucher
from brain_git.errors import FormatError
from brain_git.formats import dates, text, timeline, yaml_read, yaml_write
from brain_git.formats.page import Page
from brain_git.formats.timeline import Entry
from brain_git.git import log
from brain_git.store.layout import page_id
from brain_git.store.view import View

MAX_LISTED_FILES = 500
"""A glob of more files than this is confirmed only as a whole."""

_UNCHECKED = "00000000"
_UNDO = "git brain undo"
_SHORT = 12
_MANY = 20
"""A truth with more confirmations than this has what they say kept as memos."""

Faults = Mapping[str, list[str] | None]
"""Anchors that nothing vouches for, each with the files at fault if they are known."""


class Confirmation(NamedTuple):
    """What the file of one `confirm` says."""

    path: str
    time: str
    summary: str
    source: str
    anchors: dict[str, str]
    """The digest of each."""
    files: dict[str, str]
    """The start of each blob id, for the globs of several files."""
    tracked: list[str]
    untracked: list[str]
    """Both as in `Voucher`."""


class Confirmations:
    """Those of one view, read as they are needed."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.folder = view.layout.path(covers.CONFIRMATIONS)

    @cached_property
    def paths(self) -> dict[str, list[str]]:
        """The files, by the `PAGE/TRUTH` that they start with."""
        by_stem = defaultdict(list)
        for path in self.view.snapshot.paths(self.folder):
            stem = path.removeprefix(f"{self.folder}/").rpartition("-")[0]
            by_stem[stem].append(path)
        return dict(by_stem)

    def under(self, stems: Sequence[str]) -> list[Confirmation]:
        """The readable confirmations whose files start with these `PAGE/TRUTH`, oldest first."""
        confirmations = []
        for stem in dict.fromkeys(stems):
            paths = self.paths.get(stem, [])
            for path, fields in self._fields(stem, paths).items():
                confirmation = _confirmation(path, fields)
                if confirmation:
                    confirmations.append(confirmation)
        return sorted(confirmations, key=lambda confirmation: confirmation.time)

    def of(self, path: str, page: Page) -> list[Confirmation]:
        """All that a page ever had, whichever truth they were for."""
        return self.under(_all_stems(path, page))

    def by_page(self, files: Iterable[str] | None = None) -> dict[str, list[Confirmation]]:
        """The confirmations in these files, or all, by the path of their page."""
        wanted = set(chain.from_iterable(self.paths.values()))
        if files is not None:
            wanted.intersection_update(files)
        unclaimed = {stem for stem, paths in self.paths.items() if wanted.intersection(paths)}
        if not unclaimed:
            return {}
        by_page = {}
        for path in self._likely_pages_first(unclaimed):
            stems = _all_stems(path, self.view.page_or_blank(path))
            stems = [stem for stem in stems if stem in unclaimed]
            confirmations = [one for one in self.under(stems) if one.path in wanted]
            if confirmations:
                by_page[path] = confirmations
            unclaimed.difference_update(stems)
            if not unclaimed:
                break
        return by_page

    def _likely_pages_first(self, stems: Iterable[str]) -> list[str]:
        """The path of every page, starting with those that these stems name or that cover code.

        A page is seldom renamed, so a search in this order can stop early.
        """
        names = {stem.partition("/")[0] for stem in stems}
        rows = self.view.catalog.with_role(["page"])
        rows.sort(key=lambda row: (row.id not in names, "covers" not in row.fields))
        return [row.path for row in rows]

    def _fields(self, stem: str, paths: list[str]) -> dict[str, dict[str, Any]]:
        """What each of a truth's files says. Of many, each version is parsed only once."""
        repo = self.view.repo
        if len(paths) <= _MANY or repo.filters.filtered(paths):
            return {path: self._read(path) for path in paths}
        files = self.view.snapshot.files(f"{self.folder}/{posixpath.dirname(stem)}")
        keys = {path: f"confirmation {files[path].oid}" for path in paths}
        known = memos.load(repo, list(keys.values()))
        new = {key: json.dumps(self._read(path)) for path, key in keys.items() if key not in known}
        if new:
            memos.save(repo, new)
        known |= new
        return {path: json.loads(known[key]) for path, key in keys.items()}

    def _read(self, path: str) -> dict[str, Any]:
        """The fields of a confirmation's file. One that cannot be read has none."""
        try:
            mapping = yaml_read.load_mapping(text.clean(self.view.text(path) or ""))
        except FormatError:
            return {}
        fields = {key.lower(): value for key, value in mapping.items()}
        return {
            "time": yaml_read.as_text(fields.get("time")),
            "summary": yaml_read.as_text(fields.get("summary")),
            "source": yaml_read.as_text(fields.get("source")),
            "anchors": _digest_table(fields.get("anchors")),
            "files": _digest_table(fields.get("files")),
            "tracked": sorted(_digest_set(fields.get("tracked"))),
            "untracked": sorted(_digest_set(fields.get("untracked"))),
        }


def _confirmation(path: str, fields: dict[str, Any]) -> Confirmation | None:
    """The confirmation with these fields. None if it has no time, and so vouches for nothing."""
    if not fields.get("time"):
        return None
    return Confirmation(path, **fields)


class Record:
    """What vouches for the truth that one page has now."""

    def __init__(self, confirmations: Confirmations, path: str, page: Page) -> None:
        self._all = confirmations
        self._path = path
        declared = covers.declared(page.get_list("covers"))
        self.anchors = covers.depended_on(covers.here(confirmations.view, declared))
        self.entries = list(_vouching_entries(page))
        if self.entries:
            self._stems = [_stem(path, entry) for entry in self.entries]
        else:
            self._stems = _unchecked_stems(path, page)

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
        # An undo's entry only repeats the digest of those after it here.
        originals = [entry for entry in self.entries if entry.get("source") != _UNDO]
        for entry in originals or self.entries:
            yield Voucher(
                path=self._path,
                text=entry.text.replace("\r\n", "\n").strip(),
                time=entry.get("time"),
                digests={entry.get("code").lower(), *_digest_set(entry.fields.get("anchors"))},
                tracked=_digest_set(entry.fields.get("tracked")),
                untracked=_digest_set(entry.fields.get("untracked")),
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
        """The anchors that nothing vouches for in any of these readings of the code.

        Each comes with the files at fault in the first reading, if they are known.
        """
        if any(map(self._is_as_written, readings)):
            return {}
        faults: dict[str, list[str] | None] = {}
        for anchor in self.anchors:
            states: list[State] = []
            for reading in readings:
                if reading[anchor] not in states:
                    states.append(reading[anchor])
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
        blobs = {path: oid[:_SHORT] for path, oid in state.items()}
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
                    blobs[path] = oid[:_SHORT]

        lines = [f"time: {timeline.stamp(self._all.view.now)}"]
        if summary:
            lines.append(f"summary: {yaml_write.scalar(summary)}")
        if source:
            lines.append(f"source: {yaml_write.scalar(source)}")
        lines += _table_lines("anchors", digests)
        lines += _table_lines("files", blobs)
        for field, values in code.untracked_fields(self.anchors).items():
            if values:
                lines.append(f"{field}: {yaml_write.inline(values)}")
        content = "\n".join(lines) + "\n"
        name = f"{self._stems[0]}-{text.digest(content.encode())[:8]}.yaml"
        return posixpath.join(self._all.folder, name), content


class Verdict(NamedTuple):
    """How one page stands against its code."""

    record: Record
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


def judge(view: View, pages: Mapping[str, Page]) -> tuple[Code, dict[str, Verdict]]:
    """The code that these pages cover, and the verdict on each, by its path."""
    confirmations = Confirmations(view)
    records = {path: Record(confirmations, path, page) for path, page in pages.items()}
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
        verdicts[path] = Verdict(record, changed, unmatched)
    return code, verdicts


def are_encrypted(view: View) -> bool:
    """Whether git would encrypt a new confirmation."""
    sample = view.layout.path(f"{covers.CONFIRMATIONS}/page/file.yaml")
    return bool(view.repo.filters.encrypted([sample]))


def _holds_without_untracked(code: Code, voucher: Voucher, anchor: str, state: State) -> bool:
    """Whether a state is the one vouched for, with only some of the files then untracked."""
    present = {path for path in state if anchors.mark(path, state[path]) in voucher.untracked}
    rest = {path: value for path, value in state.items() if path not in present}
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


def _vouches(entry: Entry) -> bool:
    """Whether an entry has a digest of code. Most need not be parsed to tell."""
    return "code" in entry.text.lower() and bool(entry.get("code"))


def _vouching_entries(page: Page) -> Iterator[Entry]:
    """The last entry with a digest. If an undo wrote that, also those whose digest it restored."""
    newest_first = filter(_vouches, reversed(page.entries))
    last = next(newest_first, None)
    if not last:
        return
    yield last
    if last.get("source") == _UNDO:
        for entry in newest_first:
            if entry.get("code") == last.get("code"):
                yield entry


def _stem(path: str, entry: Entry) -> str:
    """The `PAGE/TRUTH` of the confirmations of the truth that an entry wrote."""
    name = entry.affects[0] if entry.affects else page_id(path)
    truth = text.digest(f"{entry.get('time')} {entry.get('code').lower()}".encode())[:8]
    return f"{_folder(name)}/{truth}"


def _all_stems(path: str, page: Page) -> list[str]:
    """The `PAGE/TRUTH` of every truth that a page has had."""
    written = [_stem(path, entry) for entry in page.entries if _vouches(entry)]
    return _unchecked_stems(path, page) + written


def _unchecked_stems(path: str, page: Page) -> list[str]:
    """The `PAGE/TRUTH` of a page that has no entry to go by: for its id, and each earlier one."""
    names = [page_id(path)]
    for entry in page.entries:
        if "git brain rename-page" in entry.text:
            old_and_new = entry.get("summary").removeprefix("Renamed from ")
            names.append(old_and_new.rpartition(" to ")[0])
    kind = posixpath.basename(posixpath.dirname(path.removesuffix("/index.md")))
    truth = _UNCHECKED if kind == "pages" else text.digest(kind.encode())[:8]
    return [f"{_folder(name)}/{truth}" for name in names]


def _folder(name: str) -> str:
    """The folder for the confirmations of the page with this id.

    Ids that were typed by hand may differ only in what a folder's name cannot keep.
    """
    plain = text.slug(name)[:60]
    if plain == name:
        return name
    return f"{plain or 'page'}-{text.digest(name.encode())[:6]}"


def _digest_set(field: Any) -> set[str]:
    """The digests that a YAML field lists, in lower case."""
    return {digest.lower() for digest in yaml_read.as_list(field)}


def _digest_table(field: Any) -> dict[str, str]:
    """The digests that a YAML field maps names to, in lower case."""
    if not isinstance(field, dict):
        return {}
    return {key: yaml_read.as_text(value).lower() for key, value in field.items()}


def _table_lines(field: str, digests: Mapping[str, str]) -> list[str]:
    """The YAML lines of a field that maps names to digests. An empty one has no lines."""
    if not digests:
        return []
    rows = [f'  {yaml_write.scalar(key)}: "{value}"' for key, value in digests.items()]
    return [f"{field}:", *rows]
