"""A coding agent's knowledge and skills as Markdown in git. Every operation is a commit.

The names in `__all__`, and what their methods return, are the public library. The rest is private.
"""

from brain_git.brain import Brain
from brain_git.errors import (
    AmbiguousError,
    BrainError,
    FormatError,
    NotFoundError,
    RefusedError,
    UsageError,
)
from brain_git.findings import Finding, Report
from brain_git.store.change import Result

__all__ = [
    "AmbiguousError",
    "Brain",
    "BrainError",
    "Finding",
    "FormatError",
    "NotFoundError",
    "RefusedError",
    "Report",
    "Result",
    "UsageError",
]
