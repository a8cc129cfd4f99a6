"""A coding agent's knowledge and skills as Markdown in git. Every operation is a commit.

The names in `__all__`, and what their methods return, are the public library. The rest is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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

# Each name is imported on first use, since the program starts here too and must start quickly.
_HOMES = {"Brain": "brain", "Finding": "findings", "Report": "findings", "Result": "store.change"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = _HOMES.get(name, "errors")
        return getattr(import_module(f"{__name__}.{home}"), name)

    def __dir__() -> list[str]:
        return sorted([*globals(), *__all__])
