"""What the detectors share about one view of the brain: its pages, and the words in them."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property

from brain_git import progress
from brain_git.audit.semantic.issues import Action
from brain_git.audit.semantic.measures import Measure, MeasuredLine, measure
from brain_git.errors import FormatError
from brain_git.formats import diary
from brain_git.formats.page import Page
from brain_git.formats.text import fold, slug
from brain_git.git.entries import within
from brain_git.git.folders import visible_files
from brain_git.git.snapshot import WorkTree
from brain_git.pages import create
from brain_git.pages.diary import entries, projects
from brain_git.pages.diary.entries import DiaryEntry
from brain_git.store.resolver import edges
from brain_git.store.rows import Row, as_read, home, is_project, page_or_blank
from brain_git.store.view import View

CUSTOM_FROM = 10
"""What this many pages do, their owner means to do."""
TEMPLATE_FROM = 4
"""A line or a header value that pages of this many names share comes from a template."""

OF_A_REPOSITORY = re.compile(
    r"\..*|brain\.sqlite.*|makefile|justfile|(readme|licen[cs]e|copying|changelog|contributing"
    r"|security|code_of_conduct|claude|agents|gemini|brain|dockerfile)([.-].*)?"
    # A tool looks for its settings at the top, and breaks if they move.
    r"|.*\.(toml|lock|cfg|ini)|package(-lock)?\.json|requirements.*\.txt|cname"
    r"|(mkdocs|_config|(docker-)?compose)\.ya?ml"
)
COPY = re.compile(
    r"(.+?)-(?:copy(?:-\d)?|bak|duplicate|sync-conflict-.+|(?:.+-)?conflicted-copy(?:-.+)?)"
)
"""The slug of a name that a file manager or a sync service gave to a copy."""

DELETE = Action("delete", "delete it")
ARCHIVE = Action("archive", "archive it")
ENRICH = Action("enrich", "add to it now", asks="What should it say?")
REWRITE = Action("rewrite", "replace all of its text", asks="What should it say instead?")
ASK_NAME = Action("rename", "give it a name of your choice", asks="New name?")

_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d\d-\d\d-\d{4}")
_PERIOD = re.compile(r"\d{4}(?:-(?:[wq]?\d\d?))?", re.IGNORECASE)
_INDEXES = ("index", "readme", "home", "moc")
_TEMPLATES = re.compile(r"(?:^|/)[\W\d_]*templates?/|(?:^|[/ _.-])template\.md$", re.IGNORECASE)
_QUARTZ = ("quartz.config.ts", "quartz.config.yaml", "quartz.config.default.yaml")
_HUGO_OR_HEXO = ("hugo.toml", "hugo.yaml", "config.toml", "_config.yml")
_SIGNS_OF_A_TOOL = {
    "docs": _QUARTZ,
    "quartz": _QUARTZ,
    "themes": _HUGO_OR_HEXO,
    "archetypes": _HUGO_OR_HEXO,
    "scaffolds": _HUGO_OR_HEXO,
    "_site": ("_config.yml", ".eleventy.js"),
    "node_modules": ("package.json",),
}
"""A folder of this name is a tool's, if one of these files lies beside it."""
_IRREGULAR = {"person": "people", "child": "children"}


class BrainSurvey:
    """What is known of the brain's files, each fact worked out when it is first asked for."""

    def __init__(self, view: View, measured: dict[str, Measure]) -> None:
        """`measured` is kept by blob id, so a later survey reads only what has changed."""
        self.view = view
        self.layout = view.layout
        self.rules = view.layout.rules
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
        if self.rules.has_templates:
            of_tools = self._files_of_tools()
            rows = [row for row in rows if not (_is_scaffolding(row) or row.path in of_tools)]
        hidden = self.view.repo.filters.opaque(row.path for row in rows)
        return [row for row in rows if not row.retired and row.path not in hidden]

    def _files_of_tools(self) -> set[str]:
        """The files that came with a site generator or a package, or are its output."""
        paths: set[str] = set()
        for folder, rows in self.below.items():
            parent, name = posixpath.split(folder)
            signs = [posixpath.join(parent, sign) for sign in _SIGNS_OF_A_TOOL.get(name, ())]
            if any(map(self.view.snapshot.exists, signs)):
                paths.update(row.path for row in rows)
        return paths

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """The measure of each page's text, by path."""
        fresh = [row for row in self.pages if row.blob not in self._measured]
        for row in progress.track(fresh, "Weighing pages", len(fresh)):
            self._measured[row.blob] = measure(self.page(row))
        return {row.path: self._measured[row.blob] for row in self.pages}

    @cached_property
    def templates(self) -> list[Page]:
        """A vault's templates: those that its settings name, and any note or folder so called."""
        if not self.rules.has_templates:
            return []
        templates = []
        for row in self.files:
            is_template = self.layout.is_template(row.path) or _TEMPLATES.search(row.path)
            if is_template and row.path.endswith(".md"):
                templates.append(page_or_blank(self.view.snapshot.content(row.path, row.blob)))
        return templates

    @cached_property
    def boilerplate(self) -> set[int]:
        """The codes of the lines that come from a template. Copies of one page count once."""
        codes_by_name = defaultdict[str, set[int]](set)
        for row in self.pages:
            lines = self.measures[row.path].lines
            codes_by_name[original_name(row)].update(line.code for line in lines)
        holders = Counter[int]()
        for codes in codes_by_name.values():
            holders.update(codes)
        boilerplate = {code for code, pages in holders.items() if pages >= TEMPLATE_FROM}
        for template in self.templates:
            boilerplate.update(line.code for line in measure(template).lines)
        return boilerplate

    def own_lines(self, row: Row) -> list[MeasuredLine]:
        """The lines of a page that come from no template."""
        return [line for line in self.measures[row.path].lines if line.code not in self.boilerplate]

    def own_words(self, row: Row) -> int:
        return sum(line.words for line in self.own_lines(row))

    def registered(self, rows: list[Row]) -> set[str]:
        """The paths of those pages that are mostly template, where one folder has many such."""
        forms = [row for row in rows if self.own_words(row) * 2 < self.measures[row.path].words]
        sizes = Counter(map(folder_of, forms))
        return {row.path for row in forms if sizes[folder_of(row)] >= CUSTOM_FROM}

    @cached_property
    def below(self) -> dict[str, list[Row]]:
        """The files in each folder, at any depth."""
        files = defaultdict(list)
        for row in self.files:
            folder = posixpath.dirname(row.path)
            while folder:
                files[folder].append(row)
                folder = posixpath.dirname(folder)
        return dict(files)

    @cached_property
    def links(self) -> set[tuple[str, str]]:
        """Each file with each document that it links to."""
        documents = {row.path for row in self.files if row.role != "asset"}
        found = edges(self.view.catalog, self.view.resolver)
        return {(source, target) for source, target in found if target in documents}

    @cached_property
    def linked(self) -> set[str]:
        """The files at either end of a link."""
        return set[str]().union(*self.links)

    @cached_property
    def diary(self) -> list[DiaryEntry]:
        return [entry for entry in entries.entries(self.view) if entry.path in self.paths]

    @cached_property
    def kinds(self) -> list[str]:
        return create.kinds(self.view)

    @cached_property
    def projects(self) -> dict[str, Row]:
        """The projects' pages by folded id, archived ones too."""
        return {fold(row.id): row for row in projects.rows(self.view)}

    @cached_property
    def named_projects(self) -> set[str]:
        """The folded ids that `project` fields name."""
        rows = (row for row in self.files if '"project"' in row.header)
        return {fold(diary.project(row.fields)) for row in rows}

    def page(self, row: Row) -> Page:
        page = Page.from_bytes(self.view.snapshot.content(row.path, row.blob), row.path)
        return as_read(self.layout, row.path, page)

    def outside(self, folder: str) -> dict[str, Page]:
        """The readable Markdown in a folder, or at a path, that the catalog does not cover."""
        pages = {}
        for path in visible_files(self.view.repo, folder):
            if not path.lower().endswith(".md") or (self.view.repo.top / path).is_symlink():
                continue
            with suppress(FormatError):
                page = self.view.page(path)
                if not page.header.error:
                    pages[path] = page
        return pages

    def kind_for(self, declared: str) -> str | None:
        """The kind that a header's `type` stands for: `people` for `person`."""
        if not declared:
            return None
        plurals = (f"{declared}s", f"{declared}es", f"{declared[:-1]}ies", _IRREGULAR.get(declared))
        for kind in self.kinds:
            if fold(kind) in (declared, *plurals):
                return kind
        return None

    def has_siblings(self, row: Row) -> bool:
        """Whether a page is the index of a folder that holds more."""
        return home(row.path) != row.path and len(self.below[home(row.path)]) > 1

    def is_daily(self, row: Row) -> bool:
        """Whether a vault's note stands for a day, a week or the like."""
        day, _ = diary.split_name(row.id)
        if day or is_record(row) or _PERIOD.fullmatch(row.id):
            return True
        folder = self.layout.daily_notes
        return bool(folder) and within(row.path, [folder])

    def removal(self, row: Row) -> Action:
        """How a page may go. One that other files depend on can only be archived."""
        if self.page(row).timeline_marker:
            return Action("delete", "archive it (a page with a timeline is never deleted)")
        is_needed = is_project(self.layout, row) and fold(row.id) in self.named_projects
        return ARCHIVE if is_needed or self.has_siblings(row) else DELETE


def is_record(row: Row) -> bool:
    """Whether a page is named for a day. It is then one of a log, and found by its date."""
    return bool(_DAY.search(row.id))


def is_index(row: Row) -> bool:
    """Whether a note is the way into its folder, like `Books/Books.md` or `Books/_index.md`."""
    folder, name = posixpath.split(row.path[: -len(".md")])
    return slug(name) in (slug(posixpath.basename(folder)), *_INDEXES)


def original_name(row: Row) -> str:
    """A page's name as a slug, and for `Plan copy` that of `Plan`."""
    name = slug(row.id)
    copy = COPY.fullmatch(name)
    return copy[1] if copy else name


def customary(rows: list[Row], trait: Callable[[Row], Hashable], at_least: int) -> set[str]:
    """The paths of the files that share a trait with most of their folder, so that it is meant."""
    folder_sizes = Counter(map(folder_of, rows))
    groups = defaultdict(list)
    for row in filter(trait, rows):
        groups[folder_of(row), trait(row)].append(row.path)
    following = set()
    for (folder, _), paths in groups.items():
        if len(paths) >= at_least and len(paths) * 2 > folder_sizes[folder]:
            following.update(paths)
    return following


def _is_scaffolding(row: Row) -> bool:
    """Whether a note is a template, a README at the top, or drawn by a plugin."""
    is_drawn = any(key in row.fields for key in ("excalidraw-plugin", "kanban-plugin"))
    is_at_top = "/" not in row.path and OF_A_REPOSITORY.fullmatch(fold(row.path))
    return bool(is_drawn or is_at_top or _TEMPLATES.search(row.path))


def folder_of(row: Row) -> str:
    """The folder among whose children a page stands."""
    return posixpath.dirname(home(row.path))
