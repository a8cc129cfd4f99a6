"""What `why` is asked about: `PATH`, `PATH:LINE` or `PATH::Name`."""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from brain_git.code import covers, symbols
from brain_git.errors import NotFoundError, UsageError, suggest
from brain_git.formats.text import count
from brain_git.git import index, renames
from brain_git.git.snapshot import Staged
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

_NARROWED = re.compile(
    r"::(.*)$|(?::|#L)(\d{1,9})(?:C\d+)?(?:[-,]L?(\d{1,9})(?:C\d+)?)?(?::\d+)*:?$"
)
_NAME = re.compile(r"\w+(?:\.\w+)*")
_PARSED = 50
"""A name's definition is looked for in so many of the files that have the word."""


Spans = tuple[tuple[int, int], ...]
"""Each is a first and a last line, counted from 1."""


class Target(NamedTuple):
    path: str
    """From the repository's top."""
    spans: Spans = ()
    """None at all means the whole file."""


def targets(
    workspace: Workspace, view: View, paths: Sequence[str | os.PathLike[str]], staged: bool
) -> list[Target]:
    """A target for each typed path, and then with `staged` one for each staged file of code."""
    located = [locate(view, workspace.start, os.fspath(path), workspace.notes) for path in paths]
    if staged and view.home.is_bare:
        raise UsageError("a bare clone has nothing staged", "name a file instead")
    if staged:
        changed = Staged(view.home, view.home.head().tree).overlay()
        located += [Target(path) for path in changed if covers.is_code(view, path)]
    return located


def locate(view: View, start: Path, typed: str, notes: list[str]) -> Target:
    """The file, and the lines in it, that `PATH`, `PATH:LINE` or `PATH::Name` means.

    The path is looked for from `start`, then from the top. Lines are those of the view.
    """
    if not typed.strip() or "\0" in typed:
        raise UsageError(f"{typed!r} is not a path", "name a file or a folder")
    narrowing = _NARROWED.search(typed)
    if not narrowing or os.path.lexists(start / typed) or os.path.lexists(view.home.top / typed):
        return Target(_from_top(view, start, typed))
    path = _from_top(view, start, typed[: narrowing.start()])
    name, first, last = narrowing.groups()
    data = view.code.read(path)
    if data is None:
        return Target(path)
    if first:
        return Target(path, _lines(path, data, int(first), int(last or first), notes))
    if name.strip():
        return Target(path, _definitions(path, data, name, notes))
    return Target(path)


def _lines(path: str, data: bytes, first: int, last: int, notes: list[str]) -> Spans:
    """A range of lines, cut to the file's length. If it starts outside, a note and no span."""
    low, high = sorted((first, last))
    length = data.count(b"\n")
    if data and not data.endswith(b"\n"):
        length += 1
    if not 1 <= low <= length:
        notes.append(f"{path} has {count(length, 'line')}, so this is about the whole file")
        return ()
    return ((low, min(high, length)),)


def absence(view: View, path: str) -> str:
    """Say that there is no such file, and if there never was, what may have been meant."""
    note = f"there is no {path} in the work tree"
    if renames.last_change(view.home, path, "HEAD"):
        return note
    name = posixpath.basename(path)
    files = view.code.paths(ignored=False)
    meant = [file for file in files if posixpath.basename(file) == name]
    if not meant:
        meant = _defined(view, name)
    if meant:
        return f"{note}; did you mean {' or '.join(meant[:3])}?"
    return f"{note}; {suggest(path, files, 'name a function as PATH::Name')}"


def _defined(view: View, name: str) -> list[str]:
    """Each `PATH::Name` that a bare name can stand for."""
    if not _NAME.fullmatch(name):
        return []
    definitions = []
    for file in index.with_word(view.home, name.rpartition(".")[2])[:_PARSED]:
        source = symbols.parse(file, view.code.read(file) or b"")
        if source and source.named(name):
            definitions.append(f"{file}::{name}")
    return definitions


def _from_top(view: View, start: Path, typed: str) -> str:
    """A typed path, from the repository's top. It is read from `start` if that has it."""
    top = view.home.top
    place = start / typed
    if not os.path.lexists(place) and os.path.lexists(top / typed):
        place = top / typed
    place = Path(os.path.normpath(place))
    if not place.is_relative_to(top):
        place = place.resolve()
    if not place.is_relative_to(top):
        raise UsageError(f"{typed} is outside the repository", f"name a file below {top}")
    return place.relative_to(top).as_posix()


def _definitions(path: str, data: bytes, name: str, notes: list[str]) -> Spans:
    """The lines that define a name in a file. If it cannot be parsed, a note and no span."""
    source = symbols.parse(path, data)
    if not source:
        notes.append(f"the symbols of {path} cannot be read, so this is about the whole file")
        return ()
    definitions = source.named(name)
    if not definitions:
        known = [symbol.name for symbol in source.symbols]
        raise NotFoundError(
            f"{path} does not define {name}", suggest(name, known, f"give a line, as {path}:12")
        )
    return tuple((symbol.first, symbol.last) for symbol in definitions)
