"""What the detectors share about one view of the brain: its pages, and the words in them."""

import posixpath
import re
import zlib
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from brain_git import progress
from brain_git.audit.semantic.issues import Action
from brain_git.errors import FormatError
from brain_git.formats import diary
from brain_git.formats.markdown import DEFINITION
from brain_git.formats.page import Page
from brain_git.formats.text import fold
from brain_git.git.folders import visible_files
from brain_git.git.snapshot import WorkTree
from brain_git.knowledge.diary import entries, projects
from brain_git.knowledge.diary.entries import DiaryEntry
from brain_git.knowledge.pages import create
from brain_git.store.rows import Row, home, is_project
from brain_git.store.view import View

SKETCH_SIZE = 32

# Scripts without spaces count a word for each character.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s!-/:-@\[-`{{-~\u2000-\u206f\u3000-\u303f{_UNSPACED}]+")
_ADDRESS = re.compile(r"\]\([^()\s]*+\)|://\S++")
_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_MEDIA = re.compile(r"!\[|<(?:img|iframe|video|audio|svg|script)\b|\{\{|\{%", re.I)


class Measure(NamedTuple):
    """What is kept of each page's text, so that all pages fit in memory."""

    words: int
    has_media: bool
    digest: int
    """Equal for two texts with the same words."""
    sketch: list[int]
    """The smallest hashes of its phrases. Texts that share most phrases share many of these."""


def words_in(text: str) -> list[str]:
    """The words that a reader sees, folded."""
    if "]:" in text:
        text = DEFINITION.sub("", text)
    return _WORD.findall(fold(_ADDRESS.sub(" ", _UNSEEN.sub(" ", text))))


def body_words(page: Page) -> list[str]:
    """The words of the truth, without the heading that repeats the title."""
    return words_in(re.sub(r"\A# .*", "", page.truth))


def phrases(found: list[str]) -> set[int]:
    """Every run of three words. Python's hash of numbers, unlike that of text, never varies."""
    codes = list(map(zlib.crc32, map(str.encode, found)))
    return set(map(hash, zip(codes, codes[1:], codes[2:], strict=False)))


def measure(page: Page) -> Measure:
    found = body_words(page)
    runs = sorted(phrases(found))
    return Measure(
        len(found), bool(_MEDIA.search(page.truth)), hash(tuple(runs)), runs[:SKETCH_SIZE]
    )


def likeness(first: set[int] | set[str], second: set[int] | set[str]) -> float:
    """The share of all their items that two sets have in common."""
    shared = len(first.intersection(second))
    return shared / (len(first) + len(second) - shared) if shared else 0.0


DELETE = Action("delete", "delete it")
ARCHIVE = Action("archive", "archive it")
ENRICH = Action("enrich", "add to it now", asks="What should it say?")
REWRITE = Action("rewrite", "replace all of its text", asks="What should it say instead?")
ASK_NAME = Action("rename", "give it a name of your choice", asks="New name?")

_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d\d-\d\d-\d{4}")
_IRREGULAR = {"person": "people", "child": "children"}


class Survey:
    def __init__(self, view: View, measured: dict[str, Measure]) -> None:
        """`measured` is kept by blob id, so a later survey reads only what has changed."""
        self.view = view
        self.layout = view.layout
        self.today = view.now.date()
        self._measured = measured

    @cached_property
    def files(self) -> list[Row]:
        """The brain's files. What git ignores is private, and a commit could not bring it back."""
        rows = self.view.catalog.without_role(["config", "index"])
        snapshot = self.view.snapshot
        ignored = snapshot.ignored if isinstance(snapshot, WorkTree) else set()
        return [row for row in rows if row.path not in ignored and "/." not in row.path]

    @cached_property
    def paths(self) -> set[str]:
        return {row.path for row in self.files}

    @cached_property
    def pages(self) -> list[Row]:
        """The pages to judge. `doctor` reports those that are broken or opaque."""
        rows = [row for row in self.files if row.role == "page" and not row.broken]
        hidden = self.view.repo.filters.opaque(row.path for row in rows)
        return [row for row in rows if row.status != "archived" and row.path not in hidden]

    @cached_property
    def measures(self) -> dict[str, Measure]:
        fresh = [row for row in self.pages if row.blob not in self._measured]
        for row in progress.track(fresh, "Weighing pages", len(fresh)):
            self._measured[row.blob] = measure(self.page(row))
        return {row.path: self._measured[row.blob] for row in self.pages}

    @cached_property
    def below(self) -> dict[str, list[Row]]:
        """The files in each folder, at any depth."""
        found = defaultdict(list)
        for row in self.files:
            folder = row.path
            while folder := folder.rpartition("/")[0]:
                found[folder].append(row)
        return dict(found)

    @cached_property
    def diary(self) -> list[DiaryEntry]:
        return [entry for entry in entries.entries(self.view) if entry.path in self.paths]

    @cached_property
    def kinds(self) -> list[str]:
        return create.kinds(self.view)

    @cached_property
    def projects(self) -> dict[str, Row]:
        """By folded id, archived ones too."""
        return {fold(row.id): row for row in projects.rows(self.view)}

    @cached_property
    def named_projects(self) -> set[str]:
        """The folded ids that `project` fields name."""
        rows = (row for row in self.files if '"project"' in row.header)
        return {fold(diary.project(row.fields)) for row in rows}

    def page(self, row: Row) -> Page:
        return Page.from_bytes(self.view.snapshot.content(row.path, row.blob), row.path)

    def outside(self, folder: str) -> dict[str, Page]:
        """The readable Markdown in a folder, or at a path, that the catalog does not cover."""
        found = {}
        for path in visible_files(self.view.repo, folder):
            if path.lower().endswith(".md") and not (self.view.repo.top / path).is_symlink():
                with suppress(FormatError):
                    found[path] = self.view.page(path)
        return {path: page for path, page in found.items() if not page.header.error}

    def kind_for(self, declared: str) -> str | None:
        """The kind that a header's `type` stands for: `people` for `person`."""
        plurals = (f"{declared}s", f"{declared}es", f"{declared[:-1]}ies", _IRREGULAR.get(declared))
        found = (kind for kind in self.kinds if fold(kind) in (declared, *plurals))
        return next(found, None) if declared else None

    def has_siblings(self, row: Row) -> bool:
        """Whether a page is the index of a folder that holds more."""
        return home(row.path) != row.path and len(self.below[home(row.path)]) > 1

    def removal(self, row: Row) -> Action:
        """How a page may go. One that other files depend on can only be archived."""
        if self.page(row).timeline_marker:
            return Action("delete", "archive it (a page with a timeline is never deleted)")
        is_needed = is_project(self.layout, row) and fold(row.id) in self.named_projects
        return ARCHIVE if is_needed or self.has_siblings(row) else DELETE


def is_record(row: Row) -> bool:
    """A page that is named for a day is one of a log: short, and found by its date."""
    return bool(_DAY.search(row.id))


def folder_of(row: Row) -> str:
    """The folder among whose children a page stands."""
    return posixpath.dirname(home(row.path))
