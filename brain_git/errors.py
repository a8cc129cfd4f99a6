"""The one error family. Each error is a cause and a next step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brain_git.findings import Finding, Severity


class BrainError(Exception):
    """The operation was refused or failed."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class UsageError(BrainError):
    """An argument is wrong, whatever the brain holds."""


class NotFoundError(BrainError):
    """Nothing goes by that name."""


class AmbiguousError(BrainError):
    """Several things go by that name."""


class GitError(BrainError):
    """The git program failed."""


class FormatError(BrainError):
    """A file cannot be read as what it should be."""

    def __init__(
        self, problem: str, hint: str, line: int | None = None, path: str | None = None
    ) -> None:
        message = problem
        if path and line:
            message = f"{path}:{line}: {problem}"
        elif path:
            message = f"{path}: {problem}"
        elif line:
            message = f"line {line}: {problem}"
        super().__init__(message, hint)
        self.problem = problem
        self.line = line
        self.path = path

    def at(self, path: str) -> FormatError:
        """The same error, once the caller knows which file the text came from."""
        return FormatError(self.problem, self.hint, self.line, path)

    def finding(self, check: str, severity: Severity = "fail") -> Finding:
        from brain_git.findings import Finding  # Late, since a read that succeeds has no findings.

        return Finding(check, severity, self.path, self.line, self.problem, self.hint)


class RefusedError(BrainError):
    """A check stopped the write."""

    def __init__(
        self,
        findings: Sequence[Finding],
        message: str = "the write fails a check, so nothing was changed",
    ) -> None:
        super().__init__(message, "fix what is listed and run the command again")
        self.findings = list(findings)


@contextmanager
def errors_in(path: str) -> Iterator[None]:
    """Have a `FormatError` name the file that its text came from."""
    try:
        yield
    except FormatError as error:
        raise error.at(path) from None


def suggest(name: str, known: Iterable[str], otherwise: str) -> str:
    """A hint that offers the known names nearest to a mistyped one."""
    from rapidfuzz import fuzz, process

    nearest = process.extract(
        name, sorted(set(known)), scorer=fuzz.WRatio, processor=str.lower, limit=3, score_cutoff=70
    )
    close = [match for match, score, _ in nearest if score >= nearest[0][1] - 5]
    return f"did you mean {' or '.join(close)}? If not, {otherwise}" if close else otherwise


def needs_extra(extra: str) -> str:
    """A hint on how to get one of the optional dependencies."""
    return f"in git brain's clone, install it again as '.[{extra}]', with pipx, uv tool or pip"


def one_of(what: str, value: str, allowed: Sequence[str]) -> str:
    """The allowed value that `value` spells, in any letter case."""
    spelled = value.strip().lower()
    if spelled not in allowed:
        raise UsageError(f"unknown {what} {value!r}", f"use one of: {', '.join(allowed)}")
    return spelled
