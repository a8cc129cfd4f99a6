"""Which states of its code a page is known to hold for.

The entry that wrote a page's truth vouches for the code as it was then. Each later `confirm` adds a
file, `state/confirmations/PAGE/TRUTH-CONTENT.yaml`, which is never edited or moved. Two branches
therefore cannot conflict, and their order does not matter: an anchor is fresh if any of these
vouches for it as it is now.

PAGE and TRUTH come from that entry, so they outlast a rename, and a new truth starts afresh.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from brain_git.code import anchors, covers, format2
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

Faults = Mapping[str, list[str] | None]
"""Anchors that nothing vouches for, each with the files at fault if they are known."""


class Confirmation(NamedTuple):
    path: str
    time: str
    summary: str
    source: str
    anchors: dict[str, str]
    """The digest of each."""
    files: dict[str, str]
    """The start of each blob id, for the globs of several files."""
    tracked: set[str]
    untracked: set[str]
    """Both as in `Voucher`."""


class Confirmations:
    """Those of one view, read as they are needed."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.folder = view.layout.path(covers.CONFIRMATIONS)

    @cached_property
    def paths(self) -> dict[str, list[str]]:
        """The files, by the `PAGE/TRUTH` that they start with."""
        found = defaultdict(list)
        for path in self.view.snapshot.paths(self.folder):
            found[path[len(self.folder) + 1 :].rpartition("-")[0]].append(path)
        return dict(found)

    def under(self, stems: Sequence[str]) -> list[Confirmation]:
        paths = (path for stem in dict.fromkeys(stems) for path in self.paths.get(stem, ()))
        return sorted(filter(None, map(self._read, paths)), key=lambda one: one.time)

    def of(self, path: str, page: Page) -> list[Confirmation]:
        """All that a page ever had, whichever truth they were for."""
        return self.under(_all_stems(path, page))

    def by_page(self, files: Iterable[str] | None = None) -> dict[str, list[Confirmation]]:
        """Those in these files, or all, by the path of their page."""
        wanted = {path for paths in self.paths.values() for path in paths}
        wanted = wanted if files is None else wanted.intersection(files)
        left = {stem for stem, paths in self.paths.items() if wanted.intersection(paths)}
        folders = {stem.partition("/")[0] for stem in left}
        rows = self.view.catalog.with_role(["page"]) if left else []
        found = {}
        # A page is seldom renamed, so most are found by their id, and the search can stop.
        for row in sorted(
            rows, key=lambda row: (row.id not in folders, "covers" not in row.fields)
        ):
            if not left:
                break
            own = [s for s in _all_stems(row.path, self.view.page_or_blank(row.path)) if s in left]
            left.difference_update(own)
            if confirmations := [one for one in self.under(own) if one.path in wanted]:
                found[row.path] = confirmations
        return found

    def _read(self, path: str) -> Confirmation | None:
        """A file that cannot be read vouches for nothing."""
        try:
            read = yaml_read.load_mapping(text.clean(self.view.text(path) or ""))
        except FormatError:
            return None
        fields = {key.lower(): value for key, value in read.items()}
        time, summary, source = (
            yaml_read.as_text(fields.get(k)) for k in ("time", "summary", "source")
        )
        digests, files = _digests(fields.get("anchors")), _digests(fields.get("files"))
        tracked, untracked = _listed(fields.get("tracked")), _listed(fields.get("untracked"))
        if not time:
            return None
        return Confirmation(path, time, summary, source, digests, files, tracked, untracked)


class Record:
    """What vouches for the truth that one page has now."""

    def __init__(self, confirmations: Confirmations, path: str, page: Page) -> None:
        self._all = confirmations
        self._path = path
        self.anchors = covers.declared(page.get_list("covers"))
        self.entries = list(_vouching_entries(page))
        self._stems = [_stem(path, entry) for entry in self.entries] or _unchecked_stems(path, page)

    @cached_property
    def confirmations(self) -> list[Confirmation]:
        return self._all.under(self._stems)

    @property
    def is_checked(self) -> bool:
        return bool(self.entries or any(one.anchors for one in self.confirmations))

    @property
    def tells_anchors_apart(self) -> bool:
        return any("anchors" in entry.fields for entry in self.entries) or bool(self.confirmations)

    @property
    def times(self) -> list[str]:
        """When the truth was written, and each time that it was confirmed."""
        return [*(e.get("time") for e in self.entries), *(c.time for c in self.confirmations)]

    def vouchers(self) -> Iterator[Voucher]:
        """The entries first, since they spare reading the confirmations."""
        # An undo's entry only repeats the digest of those after it here.
        originals = [entry for entry in self.entries if entry.get("source") != _UNDO]
        for entry in originals or self.entries:
            digests = {entry.get("code").lower(), *_listed(entry.fields.get("anchors"))}
            tracked = _listed(entry.fields.get("tracked"))
            untracked = _listed(entry.fields.get("untracked"))
            words = entry.text.replace("\r\n", "\n").strip()
            yield Voucher(self._path, words, entry.get("time"), digests, tracked, untracked)
        for one in self.confirmations:
            words = max(one.anchors.values(), default="")
            digests = set(one.anchors.values())
            yield Voucher(one.path, words, one.time, digests, one.tracked, one.untracked)

    def changed(self, code: Code, *readings: Mapping[str, State]) -> dict[str, list[str] | None]:
        """The anchors that nothing vouches for in any of these readings of the code.

        Each comes with the files at fault in the first reading, if they are known.
        """
        wholes = {entry.get("code").lower() for entry in self.entries}
        for states in readings:
            if anchors.digest({anchor: states[anchor] for anchor in self.anchors}) in wholes:
                return {}
        found: dict[str, list[str] | None] = {}
        for anchor in self.anchors:
            own = [states[anchor] for states in readings]
            if any(self._is_vouched(code, anchor, state) for state in own):
                continue
            at_fault = [self._files_at_fault(anchor, state) for state in own]
            if any(_lost_a_file(code, voucher, anchor, own[0]) for voucher in self.vouchers()):
                found[anchor] = None
            elif [] not in at_fault:
                found[anchor] = at_fault[0]
        return found

    def _is_vouched(self, code: Code, anchor: str, state: State) -> bool:
        digest = anchors.digest({anchor: state})
        if any(digest in voucher.digests for voucher in self.vouchers()):
            return True
        is_symbol = bool(covers.split(anchor)[1])
        for voucher in self.vouchers():
            if voucher.tracked and _holds_without_untracked(code, voucher, anchor, state):
                return True
            if is_symbol and format2.holds(code, voucher, anchor, state):
                return True
        return False

    def _files_at_fault(self, anchor: str, state: State) -> list[str] | None:
        """Two branches may each have confirmed their change to another file of one glob."""
        lists = [one.files for one in self.confirmations if anchor in one.anchors]
        seen = [
            {path: files[path] for path in covers.select([anchor], sorted(files))}
            for files in lists
        ]
        if covers.split(anchor)[1] or not (seen := list(filter(None, seen))):
            return None
        now = {path: oid[:_SHORT] for path, oid in state.items()}
        marks = {mark for one in self.confirmations for mark in one.untracked}
        drafts = {path for path in state if anchors.mark(path, state[path]) in marks}
        paths = sorted(set(now).union(*seen) - drafts)
        return [path for path in paths if all(then.get(path) != now.get(path) for then in seen)]

    def new(self, code: Code, summary: str, source: str) -> tuple[str, str]:
        """The path and the text of a confirmation for the code as it is."""
        states = {anchor: code.on_disk[anchor] for anchor in self.anchors}
        globs = [code.tracked(anchor) for anchor in states if _is_listed(anchor, code.now[anchor])]
        tables = {
            "anchors": {anchor: anchors.digest({anchor: states[anchor]}) for anchor in states},
            "files": {path: oid[:_SHORT] for state in globs for path, oid in sorted(state.items())},
        }
        lines = [f"time: {timeline.stamp(self._all.view.now)}"]
        fields = {"summary": summary, "source": source}
        lines += [f"{key}: {yaml_write.scalar(value)}" for key, value in fields.items() if value]
        for name, table in tables.items():
            lines += [f"{name}:"] * bool(table)
            lines += [f'  {yaml_write.scalar(key)}: "{value}"' for key, value in table.items()]
        for name, digests in code.untracked_fields(self.anchors).items():
            if digests:
                lines.append(f"{name}: {yaml_write.inline(digests)}")
        content = "\n".join(lines) + "\n"
        name = f"{self._stems[0]}-{text.digest(content.encode())[:8]}.yaml"
        return posixpath.join(self._all.folder, name), content


class Verdict(NamedTuple):
    record: Record
    changed: dict[str, list[str] | None]
    """As `Record.changed` gives them. Empty for a page that was never checked."""
    unmatched: list[str]

    @property
    def is_stale(self) -> bool:
        return bool(self.changed or self.unmatched)


def judge(view: View, pages: Mapping[str, Page]) -> tuple[Code, dict[str, Verdict]]:
    """The code that these pages cover, and the verdict on each, by its path."""
    confirmations = Confirmations(view)
    records = {path: Record(confirmations, path, page) for path, page in pages.items()}
    code = Code(view, {anchor for record in records.values() for anchor in record.anchors})
    return code, {
        path: Verdict(
            record,
            record.changed(code, code.now, code.on_disk) if record.is_checked else {},
            [anchor for anchor in record.anchors if not code.now[anchor]],
        )
        for path, record in records.items()
    }


def _holds_without_untracked(code: Code, voucher: Voucher, anchor: str, state: State) -> bool:
    """Whether a state is the one vouched for, with only some of the files then untracked."""
    present = {path for path in state if anchors.mark(path, state[path]) in voucher.untracked}
    rest = {path: value for path, value in state.items() if path not in present}
    if anchors.digest({anchor: rest}) not in voucher.tracked:
        return False
    return not _lost_a_file(code, voucher, anchor, state)


def _lost_a_file(code: Code, voucher: Voucher, anchor: str, state: State) -> bool:
    """Whether a file that was untracked then has been committed since, and is gone now."""
    if {anchors.mark(path, state[path]) for path in state}.issuperset(voucher.untracked):
        return False
    view = code.view
    since = dates.parse_time(voucher.time, view.now.tzinfo)
    for commit in list(log.commits(view.home, paths=covers.folders([anchor]), since=since)):
        added = {path: new for path, (old, new) in commit.changes.items() if new and not old}
        for path, value in code.states([anchor], added)[anchor].items():
            if path not in state and anchors.mark(path, value) in voucher.untracked:
                return True
    return False


def _listed(field: Any) -> set[str]:
    return {digest.lower() for digest in yaml_read.as_list(field)}


def _is_listed(anchor: str, state: State) -> bool:
    return not covers.split(anchor)[1] and anchor not in state and len(state) <= MAX_LISTED_FILES


def _vouches(entry: Entry) -> bool:
    return "code" in entry.text.lower() and bool(entry.get("code"))


def _vouching_entries(page: Page) -> Iterator[Entry]:
    """The last entry with a digest. If an undo wrote that, also those whose digest it restored."""
    entries = filter(_vouches, reversed(page.entries))
    if last := next(entries, None):
        yield last
        if last.get("source") == _UNDO:
            yield from (entry for entry in entries if entry.get("code") == last.get("code"))


def _stem(path: str, entry: Entry) -> str:
    truth = text.digest(f"{entry.get('time')} {entry.get('code').lower()}".encode())[:8]
    return f"{_folder(next(iter(entry.affects), page_id(path)))}/{truth}"


def _all_stems(path: str, page: Page) -> list[str]:
    return [*_unchecked_stems(path, page), *(_stem(path, e) for e in page.entries if _vouches(e))]


def _unchecked_stems(path: str, page: Page) -> list[str]:
    """With no entry to go by, confirmations are filed under the page's id, or an earlier one."""
    renames = [e.get("summary") for e in page.entries if "git brain rename-page" in e.text]
    earlier = [summary.removeprefix("Renamed from ").rpartition(" to ")[0] for summary in renames]
    kind = posixpath.basename(posixpath.dirname(path.removesuffix("/index.md")))
    truth = _UNCHECKED if kind == "pages" else text.digest(kind.encode())[:8]
    return [f"{_folder(name)}/{truth}" for name in (page_id(path), *earlier)]


def _folder(name: str) -> str:
    """Ids that were typed by hand may differ only in what a folder's name cannot keep."""
    plain = text.slug(name)[:60]
    return plain if plain == name else f"{plain or 'page'}-{text.digest(name.encode())[:6]}"


def _digests(table: Any) -> dict[str, str]:
    items = table.items() if isinstance(table, dict) else ()
    return {key: yaml_read.as_text(value).lower() for key, value in items}
