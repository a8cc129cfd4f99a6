"""The files in which `confirm` records that a page held for some state of its code.

Each is `state/confirmations/PAGE/TRUTH-CONTENT.yaml`, and is never edited or moved, so two branches
cannot conflict. PAGE and TRUTH come from the entry that wrote the truth. They outlast a rename, and
a new truth starts afresh.
"""

import json
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from brain_git.code import covers, memos
from brain_git.errors import FormatError
from brain_git.formats import text, yaml_read, yaml_write
from brain_git.formats.page import Page
from brain_git.formats.timeline import TimelineEntry
from brain_git.store.layout import page_id
from brain_git.store.view import View

_UNCHECKED = "00000000"
_MANY = 20
"""A truth with more confirmations than this has what they say kept as memos."""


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
    """The confirmations in one view of the brain, read as they are needed."""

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

    def file_for(self, stem: str, confirmation: Confirmation) -> tuple[str, str]:
        """The path and the text of a new confirmation's file, which starts with `PAGE/TRUTH`."""
        lines = [f"time: {confirmation.time}"]
        if confirmation.summary:
            lines.append(f"summary: {yaml_write.scalar(confirmation.summary)}")
        if confirmation.source:
            lines.append(f"source: {yaml_write.scalar(confirmation.source)}")
        lines += _table_lines("anchors", confirmation.anchors)
        lines += _table_lines("files", confirmation.files)
        if confirmation.tracked:
            lines.append(f"tracked: {yaml_write.inline(confirmation.tracked)}")
        if confirmation.untracked:
            lines.append(f"untracked: {yaml_write.inline(confirmation.untracked)}")
        content = "\n".join(lines) + "\n"
        name = f"{stem}-{text.digest(content.encode())[:8]}.yaml"
        return posixpath.join(self.folder, name), content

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
            "tracked": sorted(digest_set(fields.get("tracked"))),
            "untracked": sorted(digest_set(fields.get("untracked"))),
        }


def _confirmation(path: str, fields: dict[str, Any]) -> Confirmation | None:
    """The confirmation with these fields. None if it has no time, and so vouches for nothing."""
    if not fields.get("time"):
        return None
    return Confirmation(path, **fields)


def are_encrypted(view: View) -> bool:
    """Whether git would encrypt a new confirmation."""
    sample = view.layout.path(f"{covers.CONFIRMATIONS}/page/file.yaml")
    return bool(view.repo.filters.encrypted([sample]))


def has_digest(entry: TimelineEntry) -> bool:
    """Whether an entry has a digest of code. Most need not be parsed to tell."""
    return "code" in entry.text.lower() and bool(entry.get("code"))


def stem_of(path: str, entry: TimelineEntry) -> str:
    """The `PAGE/TRUTH` of the confirmations of the truth that an entry wrote."""
    name = entry.affects[0] if entry.affects else page_id(path)
    truth = text.digest(f"{entry.get('time')} {entry.get('code').lower()}".encode())[:8]
    return f"{_folder(name)}/{truth}"


def _all_stems(path: str, page: Page) -> list[str]:
    """The `PAGE/TRUTH` of every truth that a page has had."""
    written = [stem_of(path, entry) for entry in page.entries if has_digest(entry)]
    return unchecked_stems(path, page) + written


def unchecked_stems(path: str, page: Page) -> list[str]:
    """The `PAGE/TRUTH` of a page that has no entry to go by: for its id, and each earlier one."""
    names = [page_id(path)]
    for entry in page.entries:
        if entry.renamed_from:
            names.append(entry.renamed_from)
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


def digest_set(field: Any) -> set[str]:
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
