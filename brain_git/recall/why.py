"""`why`: the pages that explain a source file, under any name that it has had."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from brain_git.code import anchors, covers
from brain_git.code.stale import claims, doubted
from brain_git.formats import words
from brain_git.git import renames
from brain_git.git.entries import within
from brain_git.pages.read import info
from brain_git.recall import target as targeting
from brain_git.recall.asking import code_tip
from brain_git.recall.target import Target
from brain_git.search.fts import phrase_pattern
from brain_git.search.fulltext import FullText
from brain_git.search.index import SearchIndex
from brain_git.store.rows import ListedPage, Row
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

FOLLOW_UP_TO = 20
"""Each file's history is a walk of its own, so with more files only staged renames are followed."""

_WAYS = ("covers", "entry", "text")


class Reason(NamedTuple):
    way: str
    """`covers`, `entry` (a timeline entry names the file) or `text` (the truth does)."""
    name: str
    """The glob, or the name that the page uses for the file."""
    detail: str = ""
    """For an entry, its day and summary."""


@dataclass(frozen=True)
class Explanation(ListedPage):
    """A page that says something about the files asked about."""

    summary: str
    """The first sentence of its truth."""
    stale: bool
    files: list[str]
    reasons: list[Reason]


Meanings = dict[str, set[str]]
"""For each name or spelling of a file, the files asked about that it stands for."""


class _Lead(NamedTuple):
    """A reason why a page may be about some of the files."""

    row: Row
    reason: Reason
    files: set[str]
    symbol: str
    """If not empty, the page is about only this symbol in them."""


def why(
    workspace: Workspace, *paths: str | os.PathLike[str], staged: bool = False
) -> list[Explanation]:
    """The pages that explain these files or folders, and with `staged` the staged files.

    `PATH:LINE` and `PATH::Name` leave out the pages about the file's other symbols.
    """
    workspace = workspace.with_code()
    view = workspace.view()
    targets = targeting.targets(workspace, view, paths, staged)
    pages = []
    if view.has_brain():
        pages = _explanations(SearchIndex(view, workspace.notes), code_tip(workspace), targets)
    if not pages:
        typed = targets[: len(paths)]  # The staged files come after these.
        for target in typed:
            if not _exists(view, target.path):
                workspace.notes.append(targeting.absence(view, target.path))
    return pages


def _exists(view: View, path: str) -> bool:
    """Whether a file or a folder is on disk, or in a bare clone among the committed files."""
    if view.home.is_bare:
        return bool(_files_in(path, view.code.paths(ignored=False)))
    return os.path.lexists(view.home.top / path)


def _explanations(index: SearchIndex, tip: str, targets: Sequence[Target]) -> list[Explanation]:
    """The pages that cover the files, the most specific first, and then those that name them."""
    view = index.view
    paths = [target.path for target in targets]
    all_files = view.code.paths(ignored=False)
    names = _names(view, tip, paths, all_files)
    spellings = _spellings(names, paths, all_files)
    reasons: dict[Row, list[Reason]] = defaultdict(list)
    files: dict[Row, set[str]] = defaultdict(set)
    for lead in chain(_covering(view, names), _naming(index, spellings)):
        meant = {file for file in lead.files if _is_asked(view, targets, file, lead.symbol)}
        if meant:
            reasons[lead.row].append(lead.reason)
            files[lead.row] |= meant

    stale_paths = {drift.path for drift in doubted(view, [row.path for row in reasons])}
    pages = []
    for row, its_reasons in reasons.items():
        is_stale = row.path in stale_paths
        ranked = sorted(dict.fromkeys(its_reasons), key=_strength)
        pages.append(Explanation(*info(row), row.summary, is_stale, sorted(files[row]), ranked))
    return sorted(pages, key=lambda page: (_strength(page.reasons[0]), page.path))


def _covering(view: View, names: Meanings) -> Iterator[_Lead]:
    """A lead for each anchor of a page that matches one of the names."""
    code_names = sorted(name for name in names if covers.is_code(view, name))
    for row, declared in claims(view).items():
        for anchor in declared:
            _, symbol = covers.split(anchor)
            for name in covers.select([anchor], code_names):
                yield _Lead(row, Reason("covers", anchor), names[name], symbol)


def _naming(index: SearchIndex, spellings: Meanings) -> Iterator[_Lead]:
    """A lead for each entry or truth that has one of the spellings."""
    for row, names in _pages_with_words_of(index, list(spellings)).items():
        for name in names:
            for reason, symbol in _mentions(index.view, row, name):
                yield _Lead(row, reason, spellings[name], symbol)


def _is_asked(view: View, targets: Sequence[Target], file: str, symbol: str) -> bool:
    """Whether a symbol of a file lies in the lines asked about. No symbol means the whole file."""
    asked = [target.spans for target in targets if target.path == file]
    is_narrowed = bool(asked) and all(asked)
    if not symbol or not is_narrowed:
        return True
    lines = list(chain.from_iterable(asked))
    return bool(anchors.matching([f"{file}::{symbol}"], file, view.code.read(file), lines))


def _strength(reason: Reason) -> tuple[int, int, int]:
    """A sort key that puts the strongest first: by its way, then by how specific its name is."""
    _, symbol = covers.split(reason.name)
    return _WAYS.index(reason.way), -len(covers.stem(reason.name)), -len(symbol)


def _names(view: View, tip: str, paths: Sequence[str], all_files: list[str]) -> Meanings:
    """Every name that the files have had. A folder stands for the files in it."""
    present = set(all_files)
    staged_to = renames.staged(view.home)
    staged_from = {new: old for old, new in staged_to.items()}
    names = defaultdict(set)
    for path in paths:
        inside = [] if path in present else _files_in(path, all_files)
        for file in inside:
            names[file].add(file)
        if inside:
            continue
        committed_name = staged_from.get(path, path)
        its_names = [path, staged_to.get(path, path), committed_name]
        if len(paths) <= FOLLOW_UP_TO:
            its_names += renames.former_names(view.home, committed_name, tip)
            its_names += _later_names(view, tip, path, present, known=its_names)
        for name in its_names:
            names[name].add(path)
    return names


def _files_in(folder: str, all_files: list[str]) -> list[str]:
    if folder == ".":
        return all_files
    return [file for file in all_files if within(file, [folder])]


def _later_names(view: View, tip: str, path: str, present: set[str], known: list[str]) -> list[str]:
    """The names that a file which is gone was given in turn, until one is present or known."""
    later: list[str] = []
    while path not in present:
        name = renames.later_name(view.home, path, tip)
        if not name or name in known or name in later:
            break
        later.append(name)
        path = name
    return later


def _spellings(names: Meanings, paths: Sequence[str], all_files: list[str]) -> Meanings:
    """How prose may name the files: by folder, by path, or by a file name that no other has."""
    spellings = {f"{path}/": {path} for path in paths if path not in names}
    spellings |= names
    uses = Counter(map(posixpath.basename, {*all_files, *names}))
    for name, meant in names.items():
        file_name = posixpath.basename(name)
        if uses[file_name] == 1 and "." in file_name:
            spellings[file_name] = meant
    return spellings


def _pages_with_words_of(index: SearchIndex, names: list[str]) -> dict[Row, list[str]]:
    """The current pages that hold the words of a name in a row, each with those names."""
    split_names = {name: words.split(words.composed(name)) for name in names}
    analyser = words.Analyser()
    analyser.learn(chain.from_iterable(split_names.values()))

    def find(tables: FullText) -> dict[str, list[str]]:
        by_path = defaultdict(list)
        for name, its_words in split_names.items():
            for path in tables.current_pages_with(phrase_pattern(analyser.terms(its_words))):
                by_path[path].append(name)
        return by_path

    by_path = index.run(find)
    return {row: by_path[row.path] for row in index.view.catalog.at(by_path)}


def _mentions(view: View, row: Row, name: str) -> Iterator[tuple[Reason, str]]:
    """A reason for each entry that names a file, newest first, and one if the truth does.

    Each comes with the symbol of a `PATH::Name`, or with an empty one.
    """
    start = r"(?<![\w./-])(?:\.{0,2}/)*"
    end = "" if name.endswith("/") else r"(?![\w/-]|\.\w)"
    any_symbol = r"(?:::(\w+(?:(?:\.|::)\w+)*))?"
    pattern = re.compile(start + re.escape(name) + end + any_symbol, re.ASCII)
    page = view.page_or_blank(row.path)
    for entry in reversed(page.entries):
        detail = f"{entry.get('time')[:10]} {entry.get('summary')}".strip()
        for symbol in set(pattern.findall(entry.text)):
            yield Reason("entry", name, detail), symbol
    for symbol in set(pattern.findall(page.truth)):
        yield Reason("text", name), symbol
