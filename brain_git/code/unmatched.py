"""Why an anchor matches nothing, and which anchor may have been meant."""

import posixpath
import re
from collections.abc import Collection
from functools import cached_property

from brain_git.code import covers, symbols
from brain_git.code.anchors import Unmatched
from brain_git.store.view import View

_NEIGHBOURS = 200
"""How many files are searched for a symbol that has left its own."""


class Explainer:
    def __init__(self, view: View, covered: Collection[str]) -> None:
        """`covered` are the files that the anchors' globs match."""
        self._view = view
        self._covered = sorted(covered)
        self._texts: dict[str, bytes] = {}

    def explain(self, anchor: str) -> Unmatched:
        glob, name = covers.split(anchor)
        if not (paths := covers.select([glob], self._covered)):
            problem = f"no file matches {glob} (paths start at the repository's top)"
            # Other tools spell a symbol `PATH:Name` or `PATH#Name`.
            path, symbol = (
                (glob, name) if name else covers.split(re.sub("[:#]", "::", glob, count=1))
            )
            moved = self._moved(path, symbol) if symbol else None
            return Unmatched(anchor, problem, moved or self._nearest_path(glob, name))
        sources = {path: symbols.parse(path, self._read(path)) for path in paths[:_NEIGHBOURS]}
        parsed = {path: source for path, source in sources.items() if source}
        if not parsed:
            why = "no parser for it, or it is too large or too deeply nested"
            return Unmatched(anchor, f"the symbols of {glob} cannot be read: {why}", glob)
        homes = {s.name: path for path, source in parsed.items() for s in source.symbols}
        close = _closest(symbols.dotted(name), homes)
        nearest = self._moved(glob, name) or (close and f"{homes[close]}::{close}")
        broken = any(source.has_errors for source in parsed.values())
        problem = f"{glob} defines no {name}" + " (it has syntax errors)" * broken
        return Unmatched(anchor, problem, nearest or None)

    def _moved(self, glob: str, name: str) -> str | None:
        """The symbol's anchor in the closest other file that defines it."""
        ending, word = posixpath.splitext(glob)[1], symbols.dotted(name).rpartition(".")[2]
        alike = [path for path in self._paths if ending and path.endswith(ending)]
        alike.sort(key=lambda path: -len(posixpath.commonprefix([path, glob])))
        for path in alike[:_NEIGHBOURS]:
            data = self._read(path)
            source = word.encode(errors="replace") in data and symbols.parse(path, data)
            if source and source.named(name):
                return f"{path}::{name}"
        return None

    def _nearest_path(self, glob: str, name: str) -> str | None:
        stem = covers.stem(glob)
        folders = {p.rsplit("/", up)[0] for p in self._paths for up in range(1, p.count("/") + 1)}
        close = _closest(stem, {*folders, *(self._paths if stem == glob else ())}, "/")
        if not close or close == stem:
            return None
        return close + glob.removeprefix(stem) + (f"::{name}" if name else "")

    @cached_property
    def _paths(self) -> list[str]:
        paths = self._view.code.paths(ignored=False)
        return [path for path in paths if covers.is_code(self._view, path)]

    def _read(self, path: str) -> bytes:
        if path not in self._texts:
            self._texts[path] = self._view.code.read(path) or b""
        return self._texts[path]


def _closest(typed: str, known: Collection[str], separator: str = ".") -> str | None:
    """The known name that is most like a typed one, as a whole or by its last part."""
    from rapidfuzz.fuzz import ratio

    def likeness(name: str) -> float:
        ends = (one.lower().rpartition(separator)[2] for one in (typed, name))
        return ratio(typed.lower(), name.lower()) + 2 * ratio(*ends)

    best = max(sorted(known), key=likeness, default=None)
    return best if best and likeness(best) >= 150 else None
