"""Anchors, the items of a page's `covers`: a glob of files, or `PATH::Name` for one symbol.

The parser is imported late, since most answers come from the cache of digests.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from brain_git import progress
from brain_git.formats import text
from brain_git.git.entries import EXECUTABLE, FILE, Entry
from brain_git.knowledge.pages import covers
from brain_git.store.change import Change
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.knowledge.pages.unmatched import Explainer

State = dict[str, str]
"""What an anchor stands for: each file's path, with its blob id or the digest of the symbol."""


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
        from brain_git.formats import symbols
        from brain_git.formats.code_tokens import fingerprint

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
        return [self._explainer.explain(anchor) for anchor in anchors if not self.now[anchor]]

    @cached_property
    def _explainer(self) -> "Explainer":
        from brain_git.knowledge.pages.unmatched import Explainer

        return Explainer(self._view, self.files)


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
    from brain_git.formats import symbols

    source = symbols.parse(path, data)

    def overlaps(name: str) -> bool:
        defined = source.named(name) if source else []
        return any(s.first <= last and first <= s.last for s in defined for first, last in lines)

    return [anchor for anchor in found if not (name := covers.split(anchor)[1]) or overlaps(name)]
