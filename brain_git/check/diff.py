"""A change to code as the checks see it: files, their texts, and the lines that differ."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot
from brain_git.store.view import View

Kind = Literal["uncommitted", "staged", "range", "proposed"]
Unread = Literal["binary", "large", "link", "submodule"]


class Line(NamedTuple):
    number: int
    """From 1."""
    text: str


class Hunk(NamedTuple):
    """Lines of the old text, and the lines of the new text that stand in their place."""

    removed: list[Line]
    added: list[Line]
    line: int
    """Where it is in the new text. For a mere removal, that is the line before."""


@dataclass(frozen=True)
class ChangedFile:
    """One file before and after. Its texts have no BOM, and their lines end in LF."""

    path: str
    """Its new name, or the old one if it is deleted."""
    old_path: str | None
    """None if it is new."""
    is_deleted: bool = False
    old: str = ""
    new: str = ""
    hunks: list[Hunk] = field(default_factory=list)
    unread: Unread | None = None
    """Why it has no texts and no hunks."""

    @property
    def is_new(self) -> bool:
        return self.old_path is None

    @property
    def is_renamed(self) -> bool:
        return self.old_path not in (None, self.path)

    @cached_property
    def added(self) -> list[Line]:
        return list(chain.from_iterable(hunk.added for hunk in self.hunks))

    @cached_property
    def removed(self) -> list[Line]:
        return list(chain.from_iterable(hunk.removed for hunk in self.hunks))


@dataclass(frozen=True)
class Diff:
    """The change that is judged, with the history and the brain that it is judged against."""

    kind: Kind
    files: list[ChangedFile]
    """In the order of their paths. The brain's own files are left out."""
    before: Snapshot
    after: Snapshot
    brain_before: View
    brain: View
    """As the change leaves it. There may be no brain, and then it has no pages."""
    base: str | None
    """The commit that the change starts from. None if there is none yet."""
    tip: str | None = None
    """The last commit of a range."""
    commits: list[Commit] = field(default_factory=list)
    """Those of a range, oldest first, without their changes."""
    messages: list[str] = field(default_factory=list)
    """Those of the commits, and the one that git has prepared for a revert or the like."""
    history_seconds: float = 10.0
    """How long a check may spend on reading the log."""
    notes: list[str] = field(default_factory=list)
    """What the checks have to tell the user beside their findings."""

    @property
    def repo(self) -> Repository:
        """The repository of the code. A redirect may have put the brain in another."""
        return self.after.repo
