"""Why an anchor matches nothing, and which anchor may have been meant.

The parser is imported late, since nearly every anchor matches.
"""

import posixpath
import re
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from brain_git.code import covers
from brain_git.store.view import View

_NEIGHBOURS = 200
"""How many files are searched for a symbol that has left its own."""
_LIKE_ENOUGH = 150
"""Of the 300 points that two equal names get."""


class Unmatched(NamedTuple):
    """An anchor that matches nothing."""

    anchor: str
    problem: str
    nearest: str | None
    """An anchor that may have been meant."""

    def __str__(self) -> str:
        if self.nearest:
            return f"{self.problem}; did you mean {self.nearest}?"
        return self.problem


class Explainer:
    """Explains unmatched anchors, reading each source file once."""

    def __init__(self, view: View, covered: Collection[str]) -> None:
        """`covered` are the files that the anchors' globs match."""
        self._view = view
        self._covered = sorted(covered)
        self._texts: dict[str, bytes] = {}

    def explain(self, anchor: str) -> Unmatched:
        """Say why an anchor matches nothing, and suggest another."""
        paths = covers.select([covers.glob_of(anchor)], self._covered)
        if paths:
            return self._missing_symbol(anchor, paths)
        return self._missing_file(anchor)

    def _missing_file(self, anchor: str) -> Unmatched:
        """Explain an anchor whose glob matches no file."""
        glob, name = covers.split(anchor)
        problem = f"no file matches {glob} (paths start at the repository's top)"
        if name:
            moved = self._moved(glob, name)
        else:
            # Other tools spell a symbol `PATH:Name` or `PATH#Name`.
            respelled = re.sub("[:#]", "::", glob, count=1)
            moved = self._moved(*covers.split(respelled))
        return Unmatched(anchor, problem, moved or self._nearest_path(glob, name))

    def _missing_symbol(self, anchor: str, paths: list[str]) -> Unmatched:
        """Explain an anchor whose files do not define its symbol."""
        from brain_git.code import symbol_names, symbols

        glob, name = covers.split(anchor)
        sources = []
        path_of: dict[str, str] = {}
        for path in paths[:_NEIGHBOURS]:
            source = symbols.parse(path, self._read(path))
            if source:
                sources.append(source)
                path_of |= {symbol.name: path for symbol in source.symbols}
        if not sources:
            why = "no parser for it, or it is too large or too deeply nested"
            return Unmatched(anchor, f"the symbols of {glob} cannot be read: {why}", glob)
        problem = f"{glob} defines no {name}"
        if any(source.has_errors for source in sources):
            problem += " (it has syntax errors)"
        nearest = self._moved(glob, name)
        close = _closest(symbol_names.dotted(name), path_of, ".")
        if close and not nearest:
            nearest = f"{path_of[close]}::{close}"
        return Unmatched(anchor, problem, nearest)

    def _moved(self, glob: str, name: str) -> str | None:
        """The symbol's anchor in the closest other file that defines it."""
        from brain_git.code import symbol_names, symbols

        ending = posixpath.splitext(glob)[1]
        if not (name and ending):
            return None
        word = symbol_names.last_name(symbol_names.dotted(name)).encode(errors="replace")
        alike = [path for path in self._paths if path.endswith(ending)]
        alike.sort(key=lambda path: -len(posixpath.commonprefix([path, glob])))
        for path in alike[:_NEIGHBOURS]:
            data = self._read(path)
            if word not in data:
                continue
            source = symbols.parse(path, data)
            if source and source.named(name):
                return f"{path}::{name}"
        return None

    def _nearest_path(self, glob: str, name: str) -> str | None:
        """The anchor with the start of its glob respelled as the most similar folder or file."""
        stem = covers.stem(glob)
        known = set()
        for path in self._paths:
            for levels in range(1, path.count("/") + 1):
                known.add(path.rsplit("/", levels)[0])
        if stem == glob:
            known.update(self._paths)
        close = _closest(stem, known, "/")
        if not close or close == stem:
            return None
        respelled = close + glob.removeprefix(stem)
        return f"{respelled}::{name}" if name else respelled

    @cached_property
    def _paths(self) -> list[str]:
        """Every file of the code that git does not ignore."""
        paths = self._view.code.paths(ignored=False)
        return [path for path in paths if covers.is_code(self._view, path)]

    def _read(self, path: str) -> bytes:
        """What a file of the code says. Each is read once."""
        if path not in self._texts:
            self._texts[path] = self._view.code.read(path) or b""
        return self._texts[path]


def _closest(typed: str, known: Collection[str], separator: str) -> str | None:
    """The known name that is most like a typed one, as a whole or by its last part."""
    from rapidfuzz.fuzz import ratio

    def last_part(name: str) -> str:
        return name.lower().rpartition(separator)[2]

    def likeness(name: str) -> float:
        return ratio(typed.lower(), name.lower()) + 2 * ratio(last_part(typed), last_part(name))

    best = max(sorted(known), key=likeness, default=None)
    if best and likeness(best) >= _LIKE_ENOUGH:
        return best
    return None
