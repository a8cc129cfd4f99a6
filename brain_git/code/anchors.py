"""Anchors, the items of a page's `covers`: a glob of files, or `PATH::Name` for one symbol.

The parser is imported late, since most answers come from the cache of digests.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from brain_git.code import covers, moves
from brain_git.code.unmatched import Explainer, Unmatched
from brain_git.formats import text
from brain_git.git.entries import EXECUTABLE, FILE, SUBMODULE, Entry
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.code.fingerprints import Digests, Key
    from brain_git.code.symbols import ParsedFile

MAX_UNTRACKED = 100
"""How many untracked files a page remembers one by one."""

State = dict[str, str]
"""What an anchor stands for: each file's path, with its blob id or the digest of the symbol."""


class Voucher(NamedTuple):
    """A timeline entry or a confirmation, with the digests of the code that it vouches for."""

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
        self._digests: dict[Key, Digests] = {}
        self._format_2_values: dict[str, str] = {}
        self._trails: dict[str, list[str]] = {}
        """All the names of each anchor whose code was renamed or moved, oldest first."""
        globs = sorted(anchors)
        self.folders = covers.folders(globs)
        submodules = covers.submodules(view, globs)
        self._submodule_of = _submodules_entered(anchors, submodules)
        self._covered = covers.covered(view, globs) | submodules
        self.on_disk = self.states(anchors, self._covered)
        """What each anchor stands for, with its untracked files."""
        lost = [anchor for anchor in anchors if not self.on_disk[anchor]]
        self._trails = moves.trails(view, moves.missing(view, lost))
        if self._trails:
            self._covered |= covers.covered(view, [self.followed(one) for one in self._trails])
            self.on_disk = self.states(anchors, self._covered)
        self.now = {anchor: self.tracked(anchor) or self.on_disk[anchor] for anchor in anchors}
        """The same without them, unless the anchor matches nothing else."""
        self.files = self._files_that_count()

    def _files_that_count(self) -> dict[str, Entry]:
        """The covered files that are tracked, and the untracked ones that `now` has."""
        in_a_state: set[str] = set()
        for state in self.now.values():
            in_a_state.update(state)
        files = {}
        for path, entry in self._covered.items():
            if path in in_a_state or not self.view.code.is_untracked(path):
                files[path] = entry
        return files

    def tracked(self, anchor: str) -> State:
        """What an anchor stands for among the files that git tracks."""
        state = self.on_disk[anchor]
        return {path: state[path] for path in state if not self.view.code.is_untracked(path)}

    def watched(self, anchors: Iterable[str]) -> list[str]:
        """Every name that the anchors have had, or the submodule of one that leads into one."""
        names = []
        for anchor in anchors:
            names += self._trails.get(anchor, [self._submodule_of.get(anchor, anchor)])
        return names

    def followed(self, anchor: str) -> str:
        """The anchor as it is spelled now that its code has been renamed or moved, if it has."""
        return self._trails.get(anchor, [anchor])[-1]

    def name_in(self, anchor: str, path: str, data: bytes) -> str:
        """What an anchor's symbol is called in one version of a file. Empty for whole files."""
        if anchor in self._trails:
            from brain_git.code import symbols

            for former in reversed(self._trails[anchor]):
                name = covers.symbol_of(former)
                source = symbols.parse(path, data) if name else None
                if source and source.named(name):
                    return name
        return covers.symbol_of(anchor)

    def content(self, path: str, entry: Entry | None) -> bytes:
        """What a version of a covered file says. A missing file and a submodule say nothing."""
        if not entry or entry.mode == SUBMODULE:
            return b""
        return self.view.code.content(path, entry.oid)

    def unmoved(self, states: Mapping[str, State]) -> dict[str, State]:
        """The states with each moved file under the path that its anchor gives it."""
        unmoved = dict(states)
        for anchor in self._trails.keys() & states.keys():
            state = states[anchor]
            unmoved[anchor] = {self.first_path(anchor, path): state[path] for path in state}
        return unmoved

    def first_path(self, anchor: str, path: str) -> str:
        """The path that one of an anchor's files had before any move."""
        for name in self._trails.get(anchor, ()):
            if covers.matches([name], path):
                return covers.stem(anchor) + path.removeprefix(covers.stem(name))
        return path

    def states(self, anchors: Iterable[str], files: Mapping[str, Entry]) -> dict[str, State]:
        """What each anchor stands for among these files, which may be of the past."""
        names = {anchor: self.watched([anchor]) for anchor in anchors}
        by_name = self._states_by_name(set[str]().union(*names.values()), files)
        states = {}
        for anchor, its_names in names.items():
            matching = [by_name[name] for name in its_names if by_name[name]]
            states[anchor] = matching[0] if matching else {}
        return states

    def _states_by_name(self, anchors: set[str], files: Mapping[str, Entry]) -> dict[str, State]:
        """What each anchor stands for among these files, if it is taken as it is spelled."""
        paths = sorted(files)
        states: dict[str, State] = {}
        symbols: list[tuple[str, Key]] = []
        for anchor in anchors:
            name = covers.symbol_of(anchor)
            states[anchor] = {}
            for path in covers.select([anchor], paths):
                if not name:
                    states[anchor][path] = files[path].oid
                elif files[path].mode in (FILE, EXECUTABLE):
                    symbols.append((anchor, (path, files[path].oid, name)))
        self._load_digests({key for _, key in symbols})
        for anchor, key in symbols:
            path, _, _ = key
            digests = self._digests[key]
            if digests.whole:
                # The prefix keeps a digest from ever being taken for one of format 2.
                value = f"3 {digests.whole}"
                states[anchor][path] = value
                self._format_2_values[value] = digests.definitions
        return states

    def _load_digests(self, keys: set["Key"]) -> None:
        """Make sure that `_digests` has each of these symbols."""
        missing = keys - self._digests.keys()
        if missing:
            from brain_git.code import fingerprints

            self._digests |= fingerprints.digests_of(self.view, missing)

    def in_format_2(self, state: State) -> State:
        """A state with the digests of its symbols' definitions alone."""
        return {path: self._format_2_values.get(value, value) for path, value in state.items()}

    def untracked_fields(self, anchors: Iterable[str]) -> dict[str, list[str]]:
        """The fields `tracked` and `untracked`, which keep a page fresh as new files are added."""
        digests = []
        marks = set()
        for anchor in anchors:
            state = self.on_disk[anchor]
            tracked = self.tracked(anchor)
            if state != tracked and len(state) > 1:
                digests.append(digest({anchor: tracked}))
                for path in state.keys() - tracked.keys():
                    marks.add(mark(path, state[path]))
        return {"tracked": digests, "untracked": sorted(marks)[:MAX_UNTRACKED]}

    def cautions(self, anchors: Iterable[str]) -> list[str]:
        """A note for each anchor that is watched less closely than it says."""
        notes = []
        for anchor in anchors:
            if anchor in self._submodule_of:
                notes.append(
                    f"{anchor} is in the submodule {self._submodule_of[anchor]}, "
                    "so the page follows the commit that the submodule is pinned to"
                )
            elif covers.symbol_of(anchor):
                notes += self._parse_errors(anchor)
        return notes

    def _parse_errors(self, anchor: str) -> list[str]:
        """A note for each file in which the parser lost its way within an anchor's symbol."""
        from brain_git.code import symbol_reach, symbols

        name = covers.symbol_of(self.followed(anchor))
        notes = []
        for path in self.now[anchor]:
            source = symbols.parse(path, self.view.code.content(path, self.files[path].oid))
            if not source:
                continue
            line = symbol_reach.parse_error(source, name)
            if line:
                notes.append(
                    f"{path}:{line}: parse error in {name}, "
                    "so all the code that may belong to it is watched"
                )
        return notes

    def unmatched(self, anchors: Iterable[str]) -> list[Unmatched]:
        """Those of the anchors that match nothing, each with the reason."""
        return [self._explainer.explain(anchor) for anchor in anchors if not self.now[anchor]]

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.view, self._covered)


def _submodules_entered(anchors: Iterable[str], submodules: Collection[str]) -> dict[str, str]:
    """The submodule of each anchor that leads into one."""
    entered = {}
    for anchor in anchors:
        for path in submodules:
            if covers.glob_of(anchor).startswith(f"{path}/"):
                entered[anchor] = path
    return entered


def digest(states: Mapping[str, State]) -> str:
    """A digest of what some anchors stand for. A rebase or a squash does not change it."""
    values = {}
    for anchor, state in states.items():
        name = covers.symbol_of(anchor)
        for path, value in state.items():
            key = f"{path}::{name}" if name else path
            values[key] = value
    listing = "".join(f"{key}\0{value}\n" for key, value in sorted(values.items()))
    return text.digest(listing.encode(errors="surrogateescape"))[:16]


def mark(path: str, value: str) -> str:
    """A digest of one file of a state, which does not give its name away."""
    return digest({"": {path: value}})[:8]


def matching(
    anchors: Iterable[str],
    path: str,
    data: bytes | None = None,
    lines: Sequence[tuple[int, int]] | None = None,
) -> list[str]:
    """The anchors that are about a file or, given its content, about some ranges of its lines.

    A range is its first and last line, counted from 1. A glob is about every line of its files.
    """
    about_file = [anchor for anchor in anchors if covers.matches([anchor], path)]
    has_symbols = any(map(covers.symbol_of, about_file))
    if data is None or lines is None or not has_symbols:
        return about_file
    from brain_git.code import symbols

    source = symbols.parse(path, data)
    about_lines = []
    for anchor in about_file:
        name = covers.symbol_of(anchor)
        if not name or (source and _overlaps(source, name, lines)):
            about_lines.append(anchor)
    return about_lines


def _overlaps(source: "ParsedFile", name: str, lines: Sequence[tuple[int, int]]) -> bool:
    """Whether a definition of a name has a line in one of these ranges."""
    for symbol in source.named(name):
        for first, last in lines:
            if symbol.first <= last and first <= symbol.last:
                return True
    return False
