"""Anchors, the items of a page's `covers`: a glob of files, or `PATH::Name` for one symbol."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from brain_git import progress
from brain_git.formats import symbols, text
from brain_git.formats.code_tokens import fingerprint
from brain_git.git.entries import EXECUTABLE, FILE, Entry
from brain_git.knowledge.pages import covers
from brain_git.store.change import Change
from brain_git.store.view import View

State = dict[str, str]
"""What an anchor stands for: each file's path, with its blob id or the digest of the symbol."""

_NEIGHBOURS = 200
"""How many files are searched for a symbol that has left its own."""


class Unmatched(NamedTuple):
    """An anchor that matches nothing."""

    anchor: str
    problem: str
    nearest: str | None
    """An anchor that may have been meant."""

    def __str__(self) -> str:
        return self.problem + (f"; did you mean {self.nearest}?" if self.nearest else "")


class Code:
    """The code that some anchors name, read once."""

    def __init__(self, view: View, anchors: Collection[str]) -> None:
        self._view = view
        self._digests: dict[tuple[str, str, str], str] = {}
        self._texts: dict[str, bytes] = {}
        self.files = covers.covered(view, sorted(anchors))
        self.now = self.states(anchors, self.files)

    def states(self, anchors: Iterable[str], files: Mapping[str, Entry]) -> dict[str, State]:
        """What each anchor stands for among these files, which may be of the past."""
        paths = sorted(files)
        found = {a: {p: files[p].oid for p in covers.select([a], paths)} for a in anchors}
        named = {anchor: name for anchor in found if (name := covers.split(anchor)[1])}
        self._learn(
            (path, oid, name)
            for anchor, name in named.items()
            for path, oid in found[anchor].items()
            if files[path].mode in (FILE, EXECUTABLE)
        )
        for anchor, name in named.items():
            digests = {p: self._digests.get((p, oid, name)) for p, oid in found[anchor].items()}
            found[anchor] = {path: digest for path, digest in digests.items() if digest}
        return found

    def _learn(self, keys: Iterable[tuple[str, str, str]]) -> None:
        """Get the digests of symbols from the cache, or else from the parser."""
        if not (wanted := set(keys) - self._digests.keys()):
            return
        from brain_git.store import fingerprints

        repo = self._view.home
        self._digests |= fingerprints.load(repo, {oid for _, oid, _ in wanted})
        names = defaultdict(list)
        for path, oid, name in sorted(wanted - self._digests.keys()):
            names[path, oid].append(name)
        if not names:
            return
        new = {}
        files = zip(names, self._view.code.contents(list(names)), strict=True)
        for (path, oid), data in progress.track(files, "Parsing code", len(names)):
            source = symbols.parse(path, data)
            for name in names[path, oid]:
                new[path, oid, name] = (source and fingerprint(source, name)) or ""
        self._digests |= new
        # Behind a filter, what a blob says depends on whether this clone has the key.
        filtered = repo.filters.filtered(path for path, _ in names)
        fingerprints.save(repo, {key: new[key] for key in new if key[0] not in filtered})

    def unmatched(self, anchors: Iterable[str]) -> list[Unmatched]:
        return [self._explain(anchor) for anchor in anchors if not self.now[anchor]]

    def _explain(self, anchor: str) -> Unmatched:
        glob, name = covers.split(anchor)
        if not (paths := covers.select([glob], sorted(self.files))):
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


def digest(states: Mapping[str, State]) -> str:
    """A digest of what some anchors stand for. A rebase or a squash does not change it."""
    items = {
        f"{path}::{name}" if (name := covers.split(anchor)[1]) else path: value
        for anchor, state in states.items()
        for path, value in state.items()
    }
    listing = "".join(f"{key}\0{value}\n" for key, value in sorted(items.items()))
    return text.digest(listing.encode(errors="surrogateescape"))[:16]


def entry_fields(view: View, anchors: Sequence[str], change: Change) -> dict[str, str | list[str]]:
    """The fields by which a new entry vouches for the code. Notes each anchor that matches none."""
    code = Code(view, anchors)
    change.notes += map(str, code.unmatched(anchors))
    each = [digest({anchor: code.now[anchor]}) for anchor in anchors]
    return {"code": digest(code.now), "anchors": each if anchors[1:] else []}


def matching(
    anchors: Iterable[str],
    path: str,
    data: bytes | None = None,
    lines: Sequence[tuple[int, int]] | None = None,
) -> list[str]:
    """The anchors that are about a file or, given its content, about some ranges of its lines.

    A range is its first and last line, counted from 1. A glob is about every line of its files.
    """
    found = [anchor for anchor in anchors if covers.matches([anchor], path)]
    if data is None or lines is None or not any(covers.split(anchor)[1] for anchor in found):
        return found
    source = symbols.parse(path, data)

    def overlaps(name: str) -> bool:
        defined = source.named(name) if source else []
        return any(s.first <= last and first <= s.last for s in defined for first, last in lines)

    return [anchor for anchor in found if not (name := covers.split(anchor)[1]) or overlaps(name)]
