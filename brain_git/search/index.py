"""The search index: which text of a file is searched, and how it is cut into passages.

Only a search brings the index up to date, so a write never pays for it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from brain_git import progress
from brain_git.errors import BrainError, GitError
from brain_git.formats import links, timeline, words, yaml_read
from brain_git.formats.page import Page
from brain_git.formats.sources import BUILTIN
from brain_git.formats.text import clean, digest
from brain_git.git import entries
from brain_git.git.snapshot import WorkTree
from brain_git.search import days
from brain_git.search.fulltext import FullText, NewDocument, Section, indexed_tree
from brain_git.skills.inventory import Inventory
from brain_git.store.rows import Row, prose, unpack_links, without_comments
from brain_git.store.view import View

T = TypeVar("T")

BREAK = "\f"
"""Separates passages where several are stored together."""

_PASSAGES_PER_SECTION = 5
_FILES_PER_BATCH = 250
_QUICK_FILES = 1000
"""So many files are indexed in about a second."""
_SHORTEST, _LONGEST, _OVERLAP = 250, 700, 80
_OPENING = 120
"""Minutes and transcripts give their day within this many characters."""
_CLEAN_ENDS = ("\n\n", ". ", ".\n", "? ", "! ", "。")
_ENTRY_AS_TEXT = (
    (re.compile(r"\n[ \t]+(?:kind|code):.*"), ""),
    (re.compile(r"\n- +time: *(?:\W?(\d{4}-\d\d-\d\d)T.*)?"), r"\n\1"),
    (re.compile(r"\n[ \t]+\w+: *"), " · "),
)
_NOT_TEXT = {
    *("id", "slug", "role", "title", "category", "type", "status", "tags"),
    *("aliases", "alias", "keywords"),
    *("created", "created_at", "updated", "updated_at"),
}


class Content(NamedTuple):
    title: str
    labels: str
    """The other names of a page: its id, tags and aliases, and the marks of its day."""
    present: list[str]
    past: list[str]
    """The timeline."""
    names: list[str]
    """What someone may type who wants this very page."""


class Index:
    """The brain's files and the installed skills, as one view has them."""

    def __init__(self, view: View, notes: list[str]) -> None:
        view.require_brain()
        self.view = view
        self.notes = notes
        self._analyser = words.Analyser()
        self._skills, self.bundled = _skills(view, notes)
        """The paths of the skills that came with the program."""
        self._skills_key = digest(ascii(self._skills).encode())

    def run(self, work: Callable[[FullText], T]) -> T:
        """Run `work` while the tables mirror the view."""

        def refreshed(tables: FullText) -> T:
            tables.refresh(self._read_files, self._read_skills, self._skills_key)
            return work(tables)

        return self.view.catalog.run(lambda connection: refreshed(FullText(connection)))

    def _read_files(self, rows: list[Row]) -> Iterator[NewDocument]:
        pages = progress.track(self.view.catalog.read_pages(rows), "Indexing for search", len(rows))
        files = (
            (row, _content(self.view, row, page)) for row, page in zip(rows, pages, strict=True)
        )
        while batch := list(islice(files, _FILES_PER_BATCH)):
            yield from self._analyse(batch)

    def _read_skills(self) -> Iterator[NewDocument]:
        return self._analyse(self._skills)

    def _analyse(self, batch: list[tuple[Row, Content]]) -> Iterator[NewDocument]:
        """Turn text into terms. The words of many files are stemmed at once, which is quicker."""
        split = [
            list(map(words.split, [content.title, content.labels, *content.present, *content.past]))
            for _, content in batch
        ]
        self._analyser.learn(chain.from_iterable(chain.from_iterable(split)))
        for (row, content), found in zip(batch, split, strict=True):
            title, labels, *lines = map(self._analyser.line, found)
            present, past = lines[: len(content.present)], lines[len(content.present) :]
            yield NewDocument(
                row,
                title,
                labels,
                present_size=sum(map(len, present)),
                past_size=sum(map(len, past)),
                sections=[
                    *_sections(present or [""], content.present, is_past=False),
                    *_sections(past, content.past, is_past=True),
                ],
                mentions=[links.name(link.target) for link in unpack_links(row.links)],
                names={
                    words.spelling(name): words.padded(self._analyser.terms(name))
                    for name in map(words.split, content.names)
                    if name
                },
                digest=digest(ascii((content.title, content.present)).encode()),
            )


def is_quick(view: View) -> bool:
    """Whether the index can answer soon: nobody holds it, and it has few files to catch up on."""
    snapshot, folders = view.snapshot, view.layout.folders
    if (known := indexed_tree(view.repo)) is None:
        return False
    if known:
        with suppress(GitError):  # The old tree has been pruned.
            return len(entries.diff_trees(view.repo, known, snapshot.tree, folders)) <= _QUICK_FILES
    paths = {*entries.list_tree(view.repo, snapshot.tree, folders)}
    paths.update(snapshot.differing(folders) if isinstance(snapshot, WorkTree) else ())
    return sum(path.endswith(".md") for path in paths) <= _QUICK_FILES


def _sections(lines: list[str], texts: list[str], *, is_past: bool) -> Iterator[Section]:
    """A long page is several sections, so that its length cannot bury one good passage."""
    for start in range(0, len(lines), _PASSAGES_PER_SECTION):
        part = slice(start, start + _PASSAGES_PER_SECTION)
        yield Section(is_past, BREAK.join(lines[part]), BREAK.join(texts[part]))


def _skills(view: View, notes: list[str]) -> tuple[list[tuple[Row, Content]], set[str]]:
    """Each enabled skill's name and description, and the paths of the bundled ones.

    A skill that is kept among the pages is a page.
    """
    try:
        installed = Inventory(view).all()
    except BrainError as error:
        notes.append(f"skills were not searched: {error.message}")
        return [], set()
    skills, bundled = [], set()
    for found in installed:
        name, path = found.name, f"{found.folder}/{found.file}"
        is_page = view.layout.holds(found.folder) and view.layout.role(path) == "page"
        if found.header and not found.disabled and not is_page:
            row = Row(path, "", "asset", name, name, title=name, category="skill", status="active")
            description = passages(found.header.description)
            skills.append((row, Content(words.composed(name), "", description, [], [name])))
            if found.locked and found.locked.type == BUILTIN.type:
                bundled.add(path)
    return skills, bundled


def _content(view: View, row: Row, page: Page) -> Content:
    names = [row.id, row.heading, *row.alias_list]
    keywords = page.get_list("keywords")
    is_note = (view.layout.vault or row.role == "document") and not page.truth_marker
    whole = without_comments(page.text[page.header.body_start :]) if is_note else ""
    text, past = (whole, "") if is_note else _present_and_past(row, page)
    made = page.get("created") or page.get("created_at")
    day = days.day_marks(page.get("date"), row.id, row.title, text[:_OPENING], made)
    return Content(
        words.composed(row.title),
        words.composed(" ".join([*names, row.tags, *keywords, *day])),
        passages(text) + passages("\n".join(_facts(page))),
        passages(_as_lines(past, row.id)),
        [words.composed(name) for name in (row.title, *names)],
    )


def passages(text: str) -> list[str]:
    """Passages that end with a paragraph or a sentence, or else overlap, to keep phrases whole."""
    text = words.composed(clean(text)).replace(BREAK, " ").strip()
    found, start = [], 0
    while len(text) - start > _LONGEST:
        low, high = start + _SHORTEST, start + _LONGEST
        if end := _last(text, _CLEAN_ENDS, low, high):
            following = end
        else:
            end = _last(text, ("\n", " "), low, high) or high
            following = (
                _last(text, ("\n", " "), end - 2 * _OVERLAP, end - _OVERLAP) or end - _OVERLAP
            )
        found.append(text[start:end])
        start = following
    return [*found, text[start:]] if text else []


def _last(text: str, marks: Sequence[str], low: int, high: int) -> int | None:
    """The position after the last occurrence of the first mark that occurs."""
    for mark in marks:
        if (at := text.rfind(mark, low, high)) >= 0:
            return at + len(mark)
    return None


def _facts(page: Page) -> Iterator[str]:
    """The header's own fields, such as a person's employer or a diary entry's project."""
    for key, value in page.header.fields.items():
        if key not in _NOT_TEXT and (text := ", ".join(yaml_read.as_list(value))):
            yield f"{key}: {text}"


def _present_and_past(row: Row, page: Page) -> tuple[str, str]:
    """Only a page's entries are the past: not what is above its truth or below its last entry."""
    start = page.header.body_start
    above = page.text[start : page.truth_marker[0] if page.truth_marker else start]
    entries = below = ""
    if marker := page.timeline_marker:
        last = timeline.last_span(page.text, marker[1])
        end = marker[1] if row.role != "page" else last[1] if last else len(page.text)
        entries, below = page.text[marker[1] : end], page.text[end:]
    parts = without_comments(above), prose(page), without_comments(below)
    return "\n".join(parts).strip(), entries


def _as_lines(entries: str, id: str) -> str:
    """An entry on each line, without the field names. Parsing each as YAML would take seconds."""
    text = clean(entries).replace(f"\n  affects: [{id}]", "")
    for pattern, replacement in _ENTRY_AS_TEXT:
        text = pattern.sub(replacement, text)
    return text.replace("\\n", " ").replace('\\"', '"')
