"""Anchors, the items of a page's `covers`: a glob of files, or `PATH::Name` for one symbol.

The parser is imported late, since most answers come from the cache of digests.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from brain_git import progress
from brain_git.code import covers
from brain_git.formats import text
from brain_git.git.entries import EXECUTABLE, FILE, Entry
from brain_git.store.change import Change
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.code.fingerprints import Digests
    from brain_git.code.unmatched import Explainer

MAX_UNTRACKED = 100
"""How many untracked files a page remembers one by one."""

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


class Voucher(NamedTuple):
    """An entry or a confirmation, as far as it says which code a page held for."""

    path: str
    text: str
    """What tells it from the others in history."""
    time: str
    digests: Collection[str]
    """Those of the anchors, with their untracked files."""
    tracked: Collection[str]
    """Those of the anchors that had untracked files, without them."""
    untracked: Collection[str]
    """The mark of each such file."""


class Code:
    """The code that some anchors name, read once."""

    def __init__(self, view: View, anchors: Collection[str]) -> None:
        self.view = view
        self._digests: dict[tuple[str, str, str], Digests] = {}
        self._definitions: dict[str, str] = {}
        globs = sorted(anchors)
        submodules = covers.submodules(view, globs)
        self._submodule_of = {
            anchor: path
            for anchor in anchors
            for path in submodules
            if covers.split(anchor)[0].startswith(f"{path}/")
        }
        self._found = covers.covered(view, globs) | submodules
        self.on_disk = self.states(anchors, self._found)
        """What each anchor stands for, with its untracked files."""
        self.now = {anchor: self.tracked(anchor) or self.on_disk[anchor] for anchor in anchors}
        """The same without them, unless the anchor matches nothing else."""
        counted = {path for state in self.now.values() for path in state}
        self.files = {
            path: entry
            for path, entry in self._found.items()
            if path in counted or not view.code.is_untracked(path)
        }

    def tracked(self, anchor: str) -> State:
        state = self.on_disk[anchor]
        return {path: state[path] for path in state if not self.view.code.is_untracked(path)}

    def watched(self, anchors: Iterable[str]) -> list[str]:
        """The anchors, with its submodule in the place of each one that leads into one."""
        return [self._submodule_of.get(anchor, anchor) for anchor in anchors]

    def states(self, anchors: Iterable[str], files: Mapping[str, Entry]) -> dict[str, State]:
        """What each anchor stands for among these files, which may be of the past."""
        paths = sorted(files)
        found = {}
        named = {}
        for anchor in anchors:
            [watched] = self.watched([anchor])
            found[anchor] = {path: files[path].oid for path in covers.select([watched], paths)}
            if covers.split(watched)[1]:
                named[anchor] = covers.split(watched)[1]
        self._learn(
            (path, oid, name)
            for anchor, name in named.items()
            for path, oid in found[anchor].items()
            if files[path].mode in (FILE, EXECUTABLE)
        )
        for anchor, name in named.items():
            blobs, found[anchor] = found[anchor], {}
            for path, oid in blobs.items():
                digests = self._digests.get((path, oid, name))
                if digests and digests.whole:
                    # The prefix keeps a digest from ever being taken for one of format 2.
                    found[anchor][path] = f"3 {digests.whole}"
                    self._definitions[found[anchor][path]] = digests.definitions
        return found

    def in_format_2(self, state: State) -> State:
        """A state with the digests of its symbols' definitions alone."""
        return {path: self._definitions.get(value, value) for path, value in state.items()}

    def untracked_fields(self, anchors: Iterable[str]) -> dict[str, list[str]]:
        """The fields by which a page holds whether or not its untracked files get committed."""
        tracked, marks = [], set()
        for anchor in anchors:
            state, rest = self.on_disk[anchor], self.tracked(anchor)
            if state != rest and len(state) > 1:
                tracked.append(digest({anchor: rest}))
                marks |= {mark(path, state[path]) for path in state.keys() - rest.keys()}
        return {"tracked": tracked, "untracked": sorted(marks)[:MAX_UNTRACKED]}

    def cautions(self, anchors: Iterable[str]) -> list[str]:
        """A note for each anchor that is watched less closely than it says."""
        from brain_git.code import symbol_reach, symbols

        notes = []
        for anchor in anchors:
            name = covers.split(anchor)[1]
            if anchor in self._submodule_of:
                notes.append(
                    f"{anchor} is in the submodule {self._submodule_of[anchor]}, "
                    "so the page follows the commit that the submodule is pinned to"
                )
            elif name:
                for path in self.now[anchor]:
                    source = symbols.parse(path, self.view.code.content(path, self.files[path].oid))
                    line = symbol_reach.parse_error(source, name) if source else None
                    if line:
                        notes.append(
                            f"{path}:{line}: parse error in {name}, "
                            "so all the code that may belong to it is watched"
                        )
        return notes

    def _learn(self, keys: Iterable[tuple[str, str, str]]) -> None:
        """Get the digests of symbols from the cache, or else from the parser."""
        if not (wanted := set(keys) - self._digests.keys()):
            return
        from brain_git.code import fingerprints

        repo = self.view.home
        self._digests |= fingerprints.load(repo, {oid for _, oid, _ in wanted})
        names = defaultdict(list)
        for path, oid, name in sorted(wanted - self._digests.keys()):
            names[path, oid].append(name)
        if not names:
            return
        from brain_git.code import symbols
        from brain_git.code.code_tokens import definitions_digest, fingerprint

        new = {}
        files = zip(names, self.view.code.contents(list(names)), strict=True)
        for (path, oid), data in progress.track(files, "Parsing code", len(names)):
            source = symbols.parse(path, data)
            for name in names[path, oid]:
                whole = fingerprint(source, name) if source else None
                definitions = definitions_digest(source, name) if source else None
                new[path, oid, name] = fingerprints.Digests(whole or "", definitions or "")
        self._digests |= new
        # Behind a filter, what a blob says depends on whether this clone has the key.
        filtered = repo.filters.filtered(path for path, _ in names)
        fingerprints.save(repo, {key: new[key] for key in new if key[0] not in filtered})

    def unmatched(self, anchors: Iterable[str]) -> list[Unmatched]:
        return [self._explainer.explain(anchor) for anchor in anchors if not self.now[anchor]]

    @cached_property
    def _explainer(self) -> "Explainer":
        from brain_git.code.unmatched import Explainer

        return Explainer(self.view, self._found)


def digest(states: Mapping[str, State]) -> str:
    """A digest of what some anchors stand for. A rebase or a squash does not change it."""
    items = {
        f"{path}::{name}" if (name := covers.split(anchor)[1]) else path: value
        for anchor, state in states.items()
        for path, value in state.items()
    }
    listing = "".join(f"{key}\0{value}\n" for key, value in sorted(items.items()))
    return text.digest(listing.encode(errors="surrogateescape"))[:16]


def mark(path: str, value: str) -> str:
    """A digest of one file of a state, which does not give its name away."""
    return digest({"": {path: value}})[:8]


def entry_fields(view: View, anchors: Sequence[str], change: Change) -> dict[str, str | list[str]]:
    """The fields by which a new entry vouches for the code. Notes each anchor that matches none."""
    code = Code(view, anchors)
    change.notes += map(str, code.unmatched(anchors))
    change.notes += code.cautions(anchors)
    each = [digest({anchor: code.on_disk[anchor]}) for anchor in anchors]
    return {
        "code": digest(code.on_disk),
        "anchors": each if anchors[1:] else [],
        **code.untracked_fields(anchors),
    }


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
    from brain_git.code import symbols

    source = symbols.parse(path, data)

    def overlaps(name: str) -> bool:
        defined = source.named(name) if source else []
        return any(s.first <= last and first <= s.last for s in defined for first, last in lines)

    return [anchor for anchor in found if not (name := covers.split(anchor)[1]) or overlaps(name)]
