"""`research start`: find the requirements, begin a run, and propose the dependencies named."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.findings import Finding
from brain_git.formats.page import MAX_BYTES
from brain_git.formats.text import clean, decode, some
from brain_git.research import report, runs
from brain_git.research.dependencies import Dependencies, Dependency, own_files
from brain_git.research.packages import ECOSYSTEMS
from brain_git.research.packages.python import is_pip_file
from brain_git.research.proposals import propose
from brain_git.research.runs import Run
from brain_git.store.change import Change
from brain_git.store.layout import INSTRUCTIONS, MANUAL, RESEARCH
from brain_git.store.view import View
from brain_git.write import refusals

_ID = "%Y%m%d-%H%M%S"
_TIME = re.compile(r"[12]\d{7}-\d{6}")
PRECEDENCE = (
    *("requirements", "prd", "spec", "brief", "rfc"),
    *("product", "design-doc", "overview", "scope", "functional"),
)
_PROSE = (".md", ".markdown", ".txt", ".rst", ".adoc", "")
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


def start(
    view: View, requirements: Requirements, *, fresh: bool, ci: bool
) -> tuple[Change, Run, list[Finding]]:
    """Begin a run: the change that writes it, the run, and warnings of unreadable manifests."""
    earlier = report.runs(view.snapshot)
    dependencies = Dependencies(view.snapshot)
    run = Run(
        id=_free_id(view.now, earlier),
        date=view.now.date().isoformat(),
        requirements=requirements.path,
        fresh=fresh,
        ci=ci,
        proposals=propose(requirements.text, dependencies.direct),
    )
    change = Change(f"start research {run.id}")
    _copy_requirements(view, requirements, f"{run.folder}/requirements.md", change)
    runs.save(run, change)
    if earlier and not report.is_finished(view.snapshot, earlier[-1]):
        change.notes.append(f"run {earlier[-1]} was never finished; what it cached still counts")
    if not requirements.inside:
        change.notes.append(f"git does not hold {requirements.path}, but `finish` commits a copy")
    change.notes += _unpinned([each.package for each in run.proposals])
    return change, run, dependencies.unreadable


def _copy_requirements(view: View, requirements: Requirements, copy: str, change: Change) -> None:
    """Write the run's copy, unless it would expose what git encrypts or ignores."""
    path = requirements.path
    if requirements.inside and view.repo.filters.encrypted([path, copy]) == {path}:
        raise refusals.leak(path, f"{RESEARCH}/**")
    if requirements.inside and view.repo.ignored([path, copy]) == {path}:
        change.write(copy, runs.NOT_COPIED)
        change.notes.append(f"git ignores {path}, so the run keeps no copy of it")
    else:
        change.write(copy, requirements.text)


def _unpinned(packages: list[Dependency]) -> Iterator[str]:
    """Say why a version is missing: the lock may be of a kind that is not read, as `bun.lockb`."""
    unpinned = [package for package in packages if not package.version]
    for ecosystem in ECOSYSTEMS.values():
        names = [package.name for package in unpinned if package.ecosystem == ecosystem.name]
        if names:
            yield (
                f"no version of {some(names, 5)} was found in {', '.join(ecosystem.locks)}: "
                "make one of these files, or give `add` a --version"
            )


def _free_id(now: datetime, earlier: list[str]) -> str:
    """A run's id is the time. If an earlier run has that id or a later one, count on from it."""
    id = now.strftime(_ID)
    last = max(filter(_TIME.fullmatch, earlier), default="")
    if id > last:
        return id
    try:
        return (datetime.strptime(last, _ID) + timedelta(seconds=1)).strftime(_ID)
    except ValueError:
        return _free_id(now, [each for each in earlier if each != last])


def find_requirements(view: View, start: Path, file: Path | None, *, ci: bool) -> Requirements:
    """Read the named file, or the one likely file. With none or several, the run is blocked."""
    top = view.repo.top
    if file:
        return _read(top, start / file, "it was named")
    paths = [path for path in own_files(view.snapshot) if not view.layout.holds(path)]
    here = "/".join(start.relative_to(top).parts) if top in start.parents else ""
    likely = _candidates(top, paths, here) or _candidates(top, paths, "")
    if len(likely) == 1:
        return _read(top, top / likely[0], "it is the only match")
    if likely and ci:
        return _read(top, top / likely[0], f"it takes precedence over {', '.join(likely[1:])}")
    if likely:
        choices = [os.path.relpath(top / path, start) for path in likely]
        problem = f"several files could be the requirements: {', '.join(choices)}"
        raise BlockedError(problem, f"name one with {_NAME_ONE}; --ci takes the first", choices)
    choices = []
    if not ci:
        others = [path for path in paths if "/" not in path and path.lower().endswith(".md")]
        others = [path for path in others if path not in (MANUAL, *INSTRUCTIONS)]
        choices = [os.path.relpath(top / path, start) for path in others[:_OFFERED]]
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
    """Whether a file is text for people, and not a list of packages for pip."""
    if not file.is_file():
        return False
    # A NUL means UTF-16, which is what `pip freeze >` writes in PowerShell.
    data = _head(file)
    return b"\0" not in data and not _lists_packages(file, clean(data.decode(errors="replace")))


def _lists_packages(file: Path, text: str) -> bool:
    return file.suffix.lower() in (".txt", ".in") and is_pip_file(text)


def _head(file: Path) -> bytes:
    """A file's bytes, up to one more than a page may hold."""
    with file.open("rb") as stream:
        return stream.read(MAX_BYTES + 1)


def _read(top: Path, file: Path, why: str) -> Requirements:
    """Read a requirements file. One that is missing, empty, too large or pip's blocks the run."""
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
