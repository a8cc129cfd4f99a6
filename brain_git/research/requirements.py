"""Finding the file that says what is to be built."""

import os
import posixpath
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats.packages import is_pip_file
from brain_git.formats.page import MAX_BYTES
from brain_git.formats.text import clean, decode
from brain_git.research.dependencies import own_files
from brain_git.store.layout import MANUAL
from brain_git.store.user_files import AGENTS, CLAUDE
from brain_git.store.view import View

PRECEDENCE = (
    *("requirements", "prd", "spec", "brief", "rfc"),
    *("product", "design-doc", "overview", "scope", "functional"),
)
_PROSE = (".md", ".markdown", ".txt", ".rst", ".adoc", "")
_FOR_AGENTS = (AGENTS, CLAUDE, MANUAL)
_OFFERED = 10
_NAME_ONE = "`git brain research start FILE`"


class BlockedError(BrainError):
    """The research cannot begin until someone names the requirements."""

    def __init__(self, problem: str, hint: str, choices: Sequence[str] = ()) -> None:
        super().__init__(f"BLOCKED: {problem}", hint)
        self.choices = list(choices)
        """Files that might be the one, relative to the current folder."""


class Requirements(NamedTuple):
    path: str
    """From the repository's top; only the file's name if it is outside."""
    text: str
    why: str
    inside: bool


def find(view: View, start: Path, file: Path | None, *, ci: bool) -> Requirements:
    top = view.repo.top
    if file:
        return _read(top, start / file, "it was named")
    paths = [path for path in own_files(view.snapshot) if not view.layout.holds(path)]
    here = "/".join(start.relative_to(top).parts)
    found = _candidates(top, paths, here) or _candidates(top, paths, "")
    if len(found) == 1:
        return _read(top, top / found[0], "it is the only match")
    if found and ci:
        return _read(top, top / found[0], f"it takes precedence over {', '.join(found[1:])}")
    others = [path for path in paths if "/" not in path and path.lower().endswith(".md")]
    others = [path for path in others if path not in _FOR_AGENTS]
    choices = [os.path.relpath(top / path, start) for path in found or others[:_OFFERED]]
    if found:
        problem = f"several files could be the requirements: {', '.join(choices)}"
        raise BlockedError(problem, f"name one with {_NAME_ONE}; --ci takes the first", choices)
    choices = [] if ci else choices
    maybe = f", such as {', '.join(choices)}," if choices else ""
    hint = f"write requirements.md, or name a file{maybe} with {_NAME_ONE}"
    raise BlockedError("no requirements file was found", hint, choices)


def _candidates(top: Path, paths: list[str], folder: str) -> list[str]:
    """The likely files in a folder and in those directly below it, the likeliest first."""
    ranked = []
    for path in paths:
        name = posixpath.basename(path).lower()
        if not name.startswith(PRECEDENCE):
            continue
        near = folder in (posixpath.dirname(path), posixpath.dirname(posixpath.dirname(path)))
        if near and PurePosixPath(name).suffix in _PROSE and _is_prose(top / path):
            rank = next(n for n, word in enumerate(PRECEDENCE) if name.startswith(word))
            ranked.append((rank, path))
    return [path for _, path in sorted(ranked)]


def _is_prose(file: Path) -> bool:
    if not file.is_file():
        return False
    # A NUL means UTF-16, which is what `pip freeze >` writes in PowerShell.
    data = _head(file)
    return b"\0" not in data and not _lists_packages(file, clean(data.decode(errors="replace")))


def _lists_packages(file: Path, text: str) -> bool:
    return file.suffix.lower() in (".txt", ".in") and is_pip_file(text)


def _head(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(MAX_BYTES + 1)


def _read(top: Path, file: Path, why: str) -> Requirements:
    file = file.resolve()
    inside = file.is_relative_to(top)
    path = file.relative_to(top).as_posix() if inside else file.name
    if not file.is_file():
        raise BlockedError(f"there is no file {path if inside else file}", "check the path")
    data = _head(file)
    if len(data) > MAX_BYTES:
        raise BlockedError(f"{path} is over {MAX_BYTES // 1_000_000} MB", "research it in parts")
    text = clean(decode(data, path))
    if not text.strip():
        raise BlockedError(f"{path} is empty", "write in it what is to be built")
    if _lists_packages(file, text):
        hint = f"name the file that says what is to be built: {_NAME_ONE}"
        raise BlockedError(f"{path} is a list of packages for pip", hint)
    return Requirements(path, text, why, inside)
