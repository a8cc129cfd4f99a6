"""A coding agent's knowledge and skills as Markdown in git. Every operation is a commit.

The names in `__all__`, and what their methods return, are the public library. The rest is private.
"""

from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from brain_git.brain import Brain
else:

    def __getattr__(name: str) -> type:
        """Load the program on first use, so that the command line can prepare for that."""
        if name != "Brain":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from brain_git.brain import Brain

        return Brain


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
