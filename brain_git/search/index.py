"""The search index: which text of a file is searched, and how it is cut into passages.

Only a search brings the index up to date, so a write never pays for it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from sqlite3 import Connection
from typing import NamedTuple, TypeVar

from brain_git import progress
from brain_git.errors import BrainError, GitError
from brain_git.formats import links, timeline, words, yaml_read
from brain_git.formats.page import Page
from brain_git.formats.text import clean, digest
from brain_git.git import entries
from brain_git.git.snapshot import WorkTree
from brain_git.search import days
from brain_git.search.fts import batches
from brain_git.search.fulltext import FullText, Section
from brain_git.search.fulltext_store import FullTextStore, NewDocument, indexed_tree
from brain_git.search.installed import Described, enabled_skills
from brain_git.store.rows import Row, prose, unpack_links, without_comments
from brain_git.store.view import View

T = TypeVar("T")

BREAK = "\f"
"""Separates passages where several are stored together."""

_PASSAGES_PER_SECTION = 5
_FILES_PER_BATCH = 250
_QUICK_FILES = 1000
"""So many files are indexed in about a second."""
_SHORTEST = 250
_LONGEST = 700
_OVERLAP = 80
"""Of passages, in characters."""
_OPENING = 120
"""Minutes and transcripts give their day within this many characters."""
_CLEAN_ENDS = ("\n\n", ". ", ".\n", "? ", "! ", "。")
_WORD_ENDS = ("\n", " ")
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


class SearchedText(NamedTuple):
    """What is searched of a file."""

    title: str
    labels: str
    """The other names of a page: its id, tags and aliases, and the marks of its day."""
    present: list[str]
    past: list[str]
    """The timeline."""
    names: list[str]
    """What someone may type who wants this very page."""


class _File(NamedTuple):
    row: Row
    content: SearchedText


class SearchIndex:
    """The brain's files and the installed skills, as one view has them."""

    def __init__(self, view: View, notes: list[str]) -> None:
        view.require_brain()
        self.view = view
        self.notes = notes
        self._analyser = words.Analyser()
        self._skills = _skills(view, notes)
        self.bundled = {skill.path for skill in self._skills if skill.is_bundled}
        """The paths of the skills that came with the program."""
        self._skills_key = digest(ascii(self._skills).encode())

    def run(self, work: Callable[[FullText], T]) -> T:
        """Run `work` while the tables mirror the view."""

        def refreshed(connection: Connection) -> T:
            FullTextStore(connection).refresh(self._read_files, self._read_skills, self._skills_key)
            return work(FullText(connection))

        return self.view.catalog.run(refreshed)

    def _read_files(self, rows: list[Row]) -> Iterator[NewDocument]:
        """The catalog's files, ready to be stored."""
        pages = progress.track(self.view.catalog.read_pages(rows), "Indexing for search", len(rows))
        for batch in batches(zip(rows, pages, strict=True), _FILES_PER_BATCH):
            files = [_File(row, _content(self.view, row, page)) for row, page in batch]
            yield from self._analyse(files)

    def _read_skills(self) -> Iterator[NewDocument]:
        return self._analyse([_skill_file(skill) for skill in self._skills])

    def _analyse(self, files: list[_File]) -> Iterator[NewDocument]:
        """Turn files into documents. The words of all are stemmed at once, which is quicker."""
        split_files = []
        vocabulary: set[str] = set()
        for _, content in files:
            texts = [content.title, content.labels, *content.present, *content.past]
            split_texts = [words.split(text) for text in texts]
            vocabulary.update(*split_texts)
            split_files.append(split_texts)
        self._analyser.learn(vocabulary)
        for file, split_texts in zip(files, split_files, strict=True):
            yield self._document(file, [self._analyser.line(text) for text in split_texts])

    def _document(self, file: _File, lines: list[str]) -> NewDocument:
        """A file as it is stored. `lines` are the terms of its title, labels and passages."""
        row, content = file
        title, labels, *passage_lines = lines
        present = passage_lines[: len(content.present)]
        past = passage_lines[len(content.present) :]
        names = {}
        for name in map(words.split, content.names):
            if name:
                names[words.spelling(name)] = words.padded(self._analyser.terms(name))
        return NewDocument(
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
            names=names,
            digest=digest(ascii((content.title, content.present)).encode()),
        )


def is_quick(view: View) -> bool:
    """Whether the index can answer soon: nobody holds it, and it has few files to catch up on."""
    snapshot = view.snapshot
    folders = view.layout.folders
    indexed = indexed_tree(view.repo)
    if indexed is None:
        return False
    if indexed:
        with suppress(GitError):  # The old tree has been pruned.
            changed = entries.diff_trees(view.repo, indexed, snapshot.tree, folders)
            return len(changed) <= _QUICK_FILES
    paths = set(entries.list_tree(view.repo, snapshot.tree, folders))
    if isinstance(snapshot, WorkTree):
        paths.update(snapshot.differing(folders))
    return sum(path.endswith(".md") for path in paths) <= _QUICK_FILES


def _sections(lines: list[str], texts: list[str], *, is_past: bool) -> Iterator[Section]:
    """Passages in groups of a few, so that a page's length cannot bury one good passage."""
    for start in range(0, len(lines), _PASSAGES_PER_SECTION):
        part = slice(start, start + _PASSAGES_PER_SECTION)
        yield Section(is_past, BREAK.join(lines[part]), BREAK.join(texts[part]))


def _skills(view: View, notes: list[str]) -> list[Described]:
    """The enabled skills that are not kept among the pages. If they cannot be read, a note says."""
    try:
        skills = enabled_skills(view)
    except BrainError as error:
        notes.append(f"skills were not searched: {error.message}")
        return []
    return [skill for skill in skills if view.layout.role(skill.path) != "page"]


def _skill_file(skill: Described) -> _File:
    """A skill as a file to search, with its name as the title and its description as the text."""
    name = skill.name
    row = Row(skill.path, "", "asset", name, name, title=name, category="skill", status="active")
    content = SearchedText(
        title=words.composed(name),
        labels="",
        present=passages(skill.description),
        past=[],
        names=[name],
    )
    return _File(row, content)


def _content(view: View, row: Row, page: Page) -> SearchedText:
    """What is searched of a page. A note or a document without a truth section is read whole."""
    is_free_form = row.role == "document" or not view.layout.rules.needs_headers
    if is_free_form and not page.truth_marker:
        present = without_comments(page.text[page.header.body_start :])
        past = ""
    else:
        present, past = _present_and_past(row, page)
    names = [row.id, row.heading, *row.alias_list]
    created = page.get("created") or page.get("created_at")
    day_marks = days.day_marks(page.get("date"), row.id, row.title, present[:_OPENING], created)
    labels = [*names, row.tags, *page.get_list("keywords"), *day_marks]
    return SearchedText(
        title=words.composed(row.title),
        labels=words.composed(" ".join(labels)),
        present=passages(present) + passages("\n".join(_facts(page))),
        past=passages(_as_lines(past, row.id)),
        names=[words.composed(name) for name in (row.title, *names)],
    )


def passages(text: str) -> list[str]:
    """A text in passages that end with a paragraph or a sentence.

    Where there is no such end, two passages overlap, which keeps phrases whole.
    """
    text = words.composed(clean(text)).replace(BREAK, " ").strip()
    if not text:
        return []
    cut = []
    start = 0
    while len(text) - start > _LONGEST:
        low = start + _SHORTEST
        high = start + _LONGEST
        end = _after_last(text, _CLEAN_ENDS, low, high)
        if end:
            next_start = end
        else:
            end = _after_last(text, _WORD_ENDS, low, high) or high
            latest_start = end - _OVERLAP
            word_start = _after_last(text, _WORD_ENDS, latest_start - _OVERLAP, latest_start)
            next_start = word_start or latest_start
        cut.append(text[start:end])
        start = next_start
    return [*cut, text[start:]]


def _after_last(text: str, marks: Sequence[str], low: int, high: int) -> int | None:
    """The position after a mark's last place in `text[low:high]`. Earlier marks are preferred."""
    for mark in marks:
        at = text.rfind(mark, low, high)
        if at >= 0:
            return at + len(mark)
    return None


def _facts(page: Page) -> Iterator[str]:
    """A line for each of the header's own fields, such as a person's employer."""
    for key, value in page.header.fields.items():
        if key in _NOT_TEXT:
            continue
        text = ", ".join(yaml_read.as_list(value))
        if text:
            yield f"{key}: {text}"


def _present_and_past(row: Row, page: Page) -> tuple[str, str]:
    """A page's current text, and its timeline entries.

    What is above its truth or below its last entry is current.
    """
    above = ""
    if page.truth_marker:
        above = page.text[page.header.body_start : page.truth_marker[0]]
    past = ""
    below = ""
    if page.timeline_marker:
        start = page.timeline_marker[1]
        end = start
        if row.role == "page":
            last_entry = timeline.last_span(page.text, start)
            end = last_entry[1] if last_entry else len(page.text)
        past = page.text[start:end]
        below = page.text[end:]
    parts = without_comments(above), prose(page), without_comments(below)
    return "\n".join(parts).strip(), past


def _as_lines(entries: str, id: str) -> str:
    """An entry on each line, without the field names. Parsing each as YAML would take seconds."""
    text = clean(entries).replace(f"\n  affects: [{id}]", "")
    for pattern, replacement in _ENTRY_AS_TEXT:
        text = pattern.sub(replacement, text)
    return text.replace("\\n", " ").replace('\\"', '"')
