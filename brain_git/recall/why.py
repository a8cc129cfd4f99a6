"""`why`: the pages that explain a source file, under any name that it has had."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from brain_git.code import anchors, covers
from brain_git.code.stale import claims, stale
from brain_git.formats import words
from brain_git.git import renames
from brain_git.git.entries import within
from brain_git.git.snapshot import Staged
from brain_git.pages.read import info
from brain_git.recall.target import Target
from brain_git.search.fulltext import FullText, phrase_pattern
from brain_git.search.index import Index
from brain_git.store.rows import ListedPage, Row
from brain_git.store.view import View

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


def staged_code(view: View) -> list[str]:
    changed = Staged(view.home, view.home.head().tree).overlay()
    return [path for path in changed if covers.is_code(view, path)]


def why(index: Index, tip: str, targets: Sequence[Target]) -> list[Explanation]:
    """Pages that cover the files come first, the most specific ahead; then those that name them."""
    view, paths = index.view, [target.path for target in targets]
    files = view.code.paths(ignored=False)
    names = _names(view, tip, paths, files)
    reasons: dict[Row, dict[Reason, set[str]]] = defaultdict(lambda: defaultdict(set))
    known = sorted(name for name in names if covers.is_code(view, name))
    for row, globs in claims(view).items():
        for glob in globs:
            for name in covers.select([glob], known):
                if meant := _about(view, targets, names[name], covers.split(glob)[1]):
                    reasons[row][Reason("covers", glob)] |= meant
    spellings = _spellings(names, paths, files)
    for row, candidates in _pages_that_name(index, list(spellings)).items():
        for name in candidates:
            for reason, symbol in _mentions(view, row, name):
                if meant := _about(view, targets, spellings[name], symbol):
                    reasons[row][reason] |= meant
    stale_paths = {drift.path for drift in stale(view, [row.path for row in reasons])}
    found = [
        Explanation(
            *info(row),
            row.summary,
            row.path in stale_paths,
            sorted(set().union(*why.values())),
            sorted(why, key=_strength),
        )
        for row, why in reasons.items()
    ]
    return sorted(found, key=lambda page: (_strength(page.reasons[0]), page.path))


def _about(view: View, targets: Sequence[Target], files: set[str], symbol: str) -> set[str]:
    """The files, without those in which the symbol lies outside the lines asked about."""
    if not symbol:
        return files

    def holds(file: str) -> bool:
        asked = [target.spans for target in targets if target.path == file]
        if not (asked and all(asked)):
            return True
        lines = [span for spans in asked for span in spans]
        return bool(anchors.matching([f"{file}::{symbol}"], file, view.code.read(file), lines))

    return set(filter(holds, files))


def _strength(reason: Reason) -> tuple[int, int, int]:
    symbol = covers.split(reason.name)[1]
    return _WAYS.index(reason.way), -len(covers.stem(reason.name)), -len(symbol)


def _names(view: View, tip: str, paths: Sequence[str], files: list[str]) -> dict[str, set[str]]:
    """Every name that the files have had, each with the files that it stands for."""
    repo, present, names = view.home, set(files), defaultdict(set)
    moved = renames.staged(repo)
    moved_from = {new: old for old, new in moved.items()}
    for path in paths:
        if path not in present and (
            inside := [f for f in files if path == "." or within(f, [path])]
        ):
            for file in inside:
                names[file].add(file)
            continue
        committed_name = moved_from.get(path, path)
        own = [path, moved.get(path, path), committed_name]
        if len(paths) <= FOLLOW_UP_TO:
            own += renames.former_names(repo, committed_name, tip)
            name: str | None = path
            while name and name not in present:
                name = renames.later_name(repo, name, tip)
                name = None if name in own else name
                own += [name] if name else []
        for name in own:
            names[name].add(path)
    return names


def _spellings(
    names: dict[str, set[str]], paths: Sequence[str], files: list[str]
) -> dict[str, set[str]]:
    """How prose may name them: by path, or by a file name that no other file has."""
    taken = Counter(map(posixpath.basename, {*files, *names}))
    spellings = {f"{path}/": {path} for path in paths if path not in names} | names
    for name, meant in names.items():
        if taken[base := posixpath.basename(name)] == 1 and "." in base:
            spellings[base] = meant
    return spellings


def _pages_that_name(index: Index, names: list[str]) -> dict[Row, list[str]]:
    """The current pages that hold each name's words in a row."""
    split = {name: words.split(words.composed(name)) for name in names}
    analyser = words.Analyser()
    analyser.learn(word for found in split.values() for word in found)

    def find(tables: FullText) -> dict[str, list[str]]:
        by_path = defaultdict(list)
        for name, found in split.items():
            for path in tables.current_pages_with(phrase_pattern(analyser.terms(found))):
                by_path[path].append(name)
        return by_path

    by_path = index.run(find)
    return {row: by_path[row.path] for row in index.view.catalog.at(by_path)}


def _mentions(view: View, row: Row, name: str) -> list[tuple[Reason, str]]:
    """Each comes with the symbol of a `PATH::Name`, or with an empty one."""
    end = "" if name.endswith("/") else r"(?![\w/-]|\.\w)"
    symbol = r"(?:::(\w+(?:(?:\.|::)\w+)*))?"
    pattern = re.compile(rf"(?<![\w./-])(?:\.{{0,2}}/)*{re.escape(name)}{end}{symbol}", re.ASCII)
    page = view.page_or_blank(row.path)
    texts = [
        (Reason("entry", name, f"{e.get('time')[:10]} {e.get('summary')}".strip()), e.text)
        for e in reversed(page.entries)
    ]
    texts.append((Reason("text", name), page.truth))
    return [(reason, found) for reason, text in texts for found in set(pattern.findall(text))]
