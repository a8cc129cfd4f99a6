"""What `why` is asked about: `PATH`, `PATH:LINE` or `PATH::Name`."""

import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from brain_git.code import symbols
from brain_git.errors import NotFoundError, UsageError, suggest
from brain_git.formats.text import count
from brain_git.git import index, renames
from brain_git.store.view import View

_NARROWED = re.compile(
    r"::(.*)$|(?::|#L)(\d{1,9})(?:C\d+)?(?:[-,]L?(\d{1,9})(?:C\d+)?)?(?::\d+)*:?$"
)
_NAME = re.compile(r"\w+(?:\.\w+)*")
_PARSED = 50
"""A name's definition is looked for in so many of the files that have the word."""


class Target(NamedTuple):
    path: str
    """From the repository's top."""
    spans: tuple[tuple[int, int], ...] = ()
    """Each is a first and a last line, counted from 1. None at all means the whole file."""


def locate(view: View, start: Path, typed: str, notes: list[str]) -> Target:
    """The path is looked for from `start`, then from the top. Lines are those of the view."""
    if not typed.strip() or "\0" in typed:
        raise UsageError(f"{typed!r} is not a path", "name a file or a folder")
    part = _NARROWED.search(typed)
    if not part or any(os.path.lexists(folder / typed) for folder in (start, view.home.top)):
        return Target(_from_top(view, start, typed))
    path = _from_top(view, start, typed[: part.start()])
    name, first, last = part.groups()
    if (data := view.code.read(path)) is None or not (first or name.strip()):
        return Target(path)
    if name:
        return Target(path, _definitions(path, data, name, notes))
    low, high = sorted((int(first), int(last or first)))
    length = data.count(b"\n") + (data[-1:] not in b"\n")
    if not 1 <= low <= length:
        notes.append(f"{path} has {count(length, 'line')}, so this is about the whole file")
        return Target(path)
    return Target(path, ((low, min(high, length)),))


def absence(view: View, path: str) -> str:
    """Say that there is no such file, and if there never was, what may have been meant."""
    note = f"there is no {path} in the work tree"
    if renames.last_change(view.home, path, "HEAD"):
        return note
    name, files = posixpath.basename(path), view.code.paths(ignored=False)
    meant = [file for file in files if posixpath.basename(file) == name] or _defined(view, name)
    if meant:
        return f"{note}; did you mean {' or '.join(meant[:3])}?"
    return f"{note}; {suggest(path, files, 'name a function as PATH::Name')}"


def _defined(view: View, name: str) -> list[str]:
    """Each `PATH::Name` that a bare name can stand for."""
    if not _NAME.fullmatch(name):
        return []
    files = index.with_word(view.home, name.rpartition(".")[2])[:_PARSED]
    sources = ((file, symbols.parse(file, view.code.read(file) or b"")) for file in files)
    return [f"{file}::{name}" for file, source in sources if source and source.named(name)]


def _from_top(view: View, start: Path, typed: str) -> str:
    top = view.home.top
    place = Path(
        os.path.normpath(next(filter(os.path.lexists, [start / typed, top / typed]), start / typed))
    )
    if not place.is_relative_to(top):
        place = place.resolve()
    if not place.is_relative_to(top):
        raise UsageError(f"{typed} is outside the repository", f"name a file below {top}")
    return place.relative_to(top).as_posix()


def _definitions(
    path: str, data: bytes, name: str, notes: list[str]
) -> tuple[tuple[int, int], ...]:
    if not (source := symbols.parse(path, data)):
        notes.append(f"the symbols of {path} cannot be read, so this is about the whole file")
        return ()
    if not (found := source.named(name)):
        known = (symbol.name for symbol in source.symbols)
        raise NotFoundError(
            f"{path} does not define {name}", suggest(name, known, f"give a line, as {path}:12")
        )
    return tuple((symbol.first, symbol.last) for symbol in found)
