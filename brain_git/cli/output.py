"""Printing. Answers go to stdout and all else to stderr.

All of it passes the mask that hides secrets, and control characters are replaced.
"""

import io
import os
import re
import shlex
import sys
import time
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from brain_git import progress
from brain_git.errors import BrainError, RefusedError
from brain_git.formats.mask import HIDDEN, Mask
from brain_git.formats.plain import plain_data, writer_data
from brain_git.formats.text import count, one_line, printable
from brain_git.git.repository import global_folder
from brain_git.store.layout.rules import EVERY_REPOSITORY, ONE_REPOSITORY, Reach

if TYPE_CHECKING:
    from brain_git.brain import Brain
    from brain_git.findings import Finding, Report
    from brain_git.store.change import Result


class _Mode:
    """What the running command line has chosen for its output."""

    json: bool = False
    is_global: bool = False
    mask: Mask | None = None

    @property
    def reach(self) -> Reach:
        """How to speak of the brain that the command line means."""
        return EVERY_REPOSITORY if self.is_global else ONE_REPOSITORY


mode = _Mode()

_SEVERITY_COLOURS = {"fail": "red", "warn": "yellow"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_PROGRESS_AFTER_SECONDS = 0.5
_FEW = 5


class Styled(NamedTuple):
    """A piece of a line, with a click colour name, `bold` or `dim`."""

    text: str
    style: str


Piece = str | Styled


def set_up() -> None:
    """Have the streams write UTF-8, and show progress on a terminal."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stderr.isatty():
        progress.listeners.append(_Meter())


def reset() -> None:
    """Forget the last command line."""
    mode.json = False
    mode.is_global = False
    mode.mask = None


def use_mask_of(brain: "Brain") -> None:
    """Mask output by this brain's secrets, so that `mask` need not look for a brain."""
    mode.mask = brain.mask()


def mask() -> Mask:
    """The mask of this folder's brain. Outside a repository it knows tokens by their shape."""
    if mode.mask is None:
        from brain_git.brain import Brain

        try:
            mode.mask = Brain(is_global=mode.is_global).mask()
        except (BrainError, OSError):
            mode.mask = Mask()
    return mode.mask


def line(*pieces: Piece, err: bool = False) -> None:
    """Print the pieces as one line, on stderr if `err`."""
    stream = sys.stderr if err else sys.stdout
    colour = stream.isatty() and not os.environ.get("NO_COLOR")
    stream.write("".join(_render(piece, colour) for piece in _masked(pieces)) + "\n")


def _masked(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """The pieces of a line, or one plain piece with the secrets hidden if it holds any.

    A highlight may split a secret, so the line is masked whole.
    """
    whole = "".join(map(_text, pieces))
    masked = mask().text(whole)
    return pieces if masked == whole else [masked]


def document(text: str) -> None:
    """Print a file's text: into a pipe as it is but for its secrets, and safe on a terminal."""
    masked = mask().text(text)
    exact(masked)
    if masked.count(HIDDEN) > text.count(HIDDEN):
        note(f"{HIDDEN} stands for a secret; `git brain doctor` names those in the brain")


def exact(text: str) -> None:
    """Print text for a program, with no mask to break it. The caller has masked what it quotes."""
    if sys.stdout.isatty():
        line(text.rstrip("\r\n"))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())


def table(rows: Iterable[Sequence[Piece]]) -> None:
    """Print rows in aligned columns."""
    cells = []
    for row in rows:
        cells.append([_as_cell(piece) for piece in row])
    widths = []
    for column in zip(*cells, strict=True):
        widths.append(max(_width(cell.text) for cell in column))
    for row_of_cells in cells:
        line(*_padded(row_of_cells, widths))


def _as_cell(piece: Piece) -> Styled:
    """A piece masked, and on one line."""
    return Styled(one_line(mask().text(_text(piece))), _style(piece))


def _padded(row: list[Styled], widths: list[int]) -> list[Styled]:
    """A row's cells with the spaces that part them. No space trails the last that has text."""
    cells = list(row)
    while cells and not cells[-1].text:
        cells.pop()
    for column, cell in enumerate(cells[:-1]):
        gap = " " * (widths[column] - _width(cell.text) + 2)
        cells[column] = Styled(cell.text + gap, cell.style)
    return cells


def tabbed(rows: Sequence[Sequence[str]]) -> None:
    """Print columns parted by tabs, for a program to read."""
    if not "".join(map("".join, rows)).isprintable():
        rows = [list(map(one_line, row)) for row in rows]
    sys.stdout.write(mask().text("\n".join(map("\t".join, rows))) + "\n")


def page_heading(id: str, title: str, *marks: str) -> None:
    """Print the first line about a page in a list, with marks such as `stale` in brackets."""
    name = f"  {one_line(title, 100)}" if title != id else ""
    flags = [Styled(f"  [{one_line(mark)}]", "yellow") for mark in marks if mark]
    line(Styled(one_line(id), "cyan"), Styled(name, "bold"), *flags)


def first_few(items: Sequence[str]) -> list[str]:
    """The first few items, each on one line, and how many more there are."""
    lines = [one_line(item) for item in items[:_FEW]]
    if len(items) > _FEW:
        lines.append(f"and {len(items) - _FEW:,} more")
    return lines


def diff(patch: str) -> None:
    """Print a unified diff, in colour on a terminal."""
    if not patch:
        return
    for text in mask().text(patch).removesuffix("\n").split("\n"):
        style = _DIFF_COLOURS.get(text[:1], "")
        if text.startswith(("diff ", "+++ ", "--- ")):
            style = "bold"
        line(Styled(text.rstrip("\r"), style))


def preview(done: "Result") -> None:
    """Print a dry run's diff, and after it the list of its files if they are more than a few.

    The list goes to stderr, so that the output stays a patch.
    """
    diff(done.diff or "")
    if done.diff and len(done.paths) > _FEW:
        line(f"{count(len(done.paths), 'file')} would change:", err=True)
        for path in done.paths:
            line("  ", one_line(path), err=True)


def json(value: object) -> None:
    """Print a value as JSON, which is indented on a terminal."""
    indent = 2 if sys.stdout.isatty() else None
    sys.stdout.write(mask().json(plain_data(value), indent) + "\n")


def renamed(value: object, **names: str) -> dict[str, Any]:
    """A result as plain data, with fields renamed so that a JSON key has one type everywhere."""
    return {names.get(key, key): item for key, item in plain_data(value).items()}


def written(done: "Result | dict[str, Any]", *, ok: bool = True) -> None:
    """Print a writer's JSON. `ok` says whether the command exits 0."""
    json(writer_data(done, ok=ok))


def note(text: str) -> None:
    line(Styled("note: ", "cyan"), runnable(text), err=True)


def findings(found: "Iterable[Finding]", *, err: bool = False) -> None:
    """Print each finding with its place. Those in a row that share a hint get it once."""
    for hint, alike in groupby(found, key=lambda finding: finding.hint):
        for finding in alike:
            place = f"{one_line(finding.place)}: " if finding.place else ""
            severity = Styled(f"{finding.severity}: ", _SEVERITY_COLOURS[finding.severity])
            line(Styled(place, "bold"), severity, one_line(finding.message), err=err)
        line(Styled(f"  hint: {one_line(runnable(hint))}", "dim"), err=err)


def report(name: str, outcome: "Report", clean: str = "OK") -> int:
    """Print a check's outcome and return its exit status."""
    if mode.json:
        json(outcome)
    else:
        findings(outcome.findings)
        failures = [finding for finding in outcome.findings if finding.severity == "fail"]
        if failures:
            line(f"{name}: ", Styled(count(len(failures), "problem"), "red"))
        else:
            line(f"{name}: ", clean)
    return 0 if outcome.ok else 1


def remarks(done: "Result") -> None:
    """Print a writer's warnings and notes."""
    findings(done.findings, err=True)
    for text in dict.fromkeys(done.notes):
        note(text)


def result(done: "Result", nothing: str = "nothing to change", *, ok: bool = True) -> None:
    """Print what a writer did."""
    remarks(done)
    if mode.json:
        written(done, ok=ok)
    elif not done.paths and not done.commit:
        line(aimed(nothing))
    elif done.diff is not None:
        preview(done)
        note(f"dry run; nothing was changed ({done.subject})")
    elif done.commit:
        line(Styled(f"[{done.commit[:7]}] ", "yellow"), done.subject)
        for tag in done.tags:
            line("  tag ", Styled(tag, "green"))
    elif done.staged:
        line(f"staged {count(len(done.paths), 'file')} for your next commit ({done.subject})")
    else:
        line(f"wrote {count(len(done.paths), 'file')}, not committed ({done.subject})")


def failure(message: str, hint: str) -> None:
    line(Styled("error: ", "red"), message, err=True)
    line(Styled("hint: ", "yellow"), runnable(hint), err=True)


def error(problem: BrainError) -> None:
    """Print an error with its findings, and with --json also as JSON."""
    found = problem.findings if isinstance(problem, RefusedError) else []
    findings(found, err=True)
    failure(problem.message, problem.hint)
    if mode.json:
        hint = aimed(problem.hint)
        json({"ok": False, "error": problem.message, "hint": hint, "findings": found})


def runnable(text: str) -> str:
    """Respell the commands in a hint, so that they work on the same brain from where the user is.

    `git brain` may not be on the PATH, as under pre-commit.
    """
    text = aimed(text)
    if "git brain " not in text:
        return text
    import shutil

    folders = os.get_exec_path()
    if "PRE_COMMIT" in os.environ:
        folders = folders[1:]  # The first is the hook's own environment, which the user lacks.
    if shutil.which("git-brain", path=os.pathsep.join(folders)):
        return text
    return text.replace("`git brain ", f"`{shlex.quote(sys.executable)} -P -m brain_git ")


def aimed(text: str) -> str:
    """With --global, have the commands in one of our texts work on the global brain."""
    if not mode.is_global:
        return text
    git = f"`git -C {shlex.quote(str(global_folder()))} "
    text = re.sub(r"`git (?!brain|-C |config --global)", lambda _: git, text)
    return re.sub(r"(`|: )git brain(?! -g|[^`]* --global)\b", rf"\1{mode.reach.command}", text)


def _text(piece: Piece) -> str:
    return piece if isinstance(piece, str) else piece.text


def _style(piece: Piece) -> str:
    return "" if isinstance(piece, str) else piece.style


def _render(piece: Piece, colour: bool) -> str:
    """A piece as it is written: without control characters, and with its style if `colour`."""
    text = printable(_text(piece))
    style = _style(piece)
    if not (colour and style):
        return text
    if style == "bold":
        return click.style(text, bold=True)
    if style == "dim":
        return click.style(text, dim=True)
    return click.style(text, fg=style)


def _width(text: str) -> int:
    """How many columns of a terminal a text takes."""
    if text.isascii():
        return len(text)
    width = len(text)
    for char in text:
        if unicodedata.east_asian_width(char) in ("W", "F"):
            width += 1
        if unicodedata.combining(char):
            width -= 1
    return width


class _Meter:
    """One line of progress, once the command has kept the user waiting."""

    def __init__(self) -> None:
        self._next = time.monotonic() + _PROGRESS_AFTER_SECONDS
        self._shown = False

    def __call__(self, label: str, done: int, total: int) -> None:
        if done == total and self._shown:
            self._draw("")
        elif done < total and time.monotonic() >= self._next:
            self._next = time.monotonic() + 0.1
            self._draw(f"{one_line(label)}: {done:,}/{total:,}")

    def _draw(self, text: str) -> None:
        self._shown = bool(text)
        sys.stderr.write(f"\r\x1b[K{text}")
        sys.stderr.flush()
