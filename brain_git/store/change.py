"""A change: what an operation wants written, before anything touches a disk. And its result."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple

from brain_git.findings import Finding
from brain_git.formats.text import digest
from brain_git.git.entries import FILE, Entry, check_path

Mode = bool | Literal["stage"]
"""How a write lands: as a commit, as files alone, or as files that are staged too."""


class Owner(Enum):
    """Whose a file is, which decides what happens to its uncommitted edits."""

    BRAIN = auto()
    """They join the commit if the edit was made from them. Otherwise they are in the way."""
    OFFERED = auto()
    """The user asked for them to be committed, and the edit keeps them all."""
    GENERATED = auto()
    """They are overwritten."""
    USER = auto()
    """They stay uncommitted, and so does our edit."""
    LOCAL = auto()
    """An untracked file that the operation only carries along. It stays untracked."""


class Edit(NamedTuple):
    entry: Entry | None
    """None deletes the file. For new bytes, the id is their `digest` until a draft takes them."""
    data: bytes | None
    """What the file says. None if the entry names a blob that is already stored."""
    owner: Owner
    exact: bool = False
    """The bytes are stored as they are, unless a filter applies."""


class Tag(NamedTuple):
    """Becomes `brain/NAME/VERSION-SHORTCOMMIT`."""

    name: str
    version: str | None
    message: str


@dataclass
class Change:
    subject: str = ""
    body: str = ""
    trailers: list[tuple[str, str]] = field(default_factory=list)
    edits: dict[str, Edit] = field(default_factory=dict)
    tags: list[Tag] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Things to tell the user."""
    commit: str | None = None
    """A finished commit to move HEAD to, in place of a new one. Such a change needs no edits."""
    expected: dict[str, Entry | None] = field(default_factory=dict)
    """The files on disk that the operation has taken into account without reading them."""
    adopted: set[str] = field(default_factory=set)
    """Files that come in from outside the brain. Their broken links are old, and only warn."""

    def write(
        self,
        path: str,
        content: str | bytes,
        owner: Owner = Owner.BRAIN,
        mode: int = FILE,
        *,
        exact: bool = False,
    ) -> None:
        """Write a file as a person would: git's line-end rules apply to it, unless `exact`."""
        data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
        self.edits[check_path(path)] = Edit(Entry(mode, digest(data)), data, owner, exact)

    def graft(self, path: str, entry: Entry, owner: Owner = Owner.BRAIN) -> None:
        """Put back a blob that git has stored for this same path."""
        self.edits[check_path(path)] = Edit(entry, None, owner)

    def expect(self, path: str, found: Entry | None) -> None:
        """Allow an uncommitted file to be replaced or deleted, as long as it is still `found`."""
        self.expected[path] = found

    def delete(self, path: str, owner: Owner = Owner.BRAIN) -> None:
        self.edits[check_path(path)] = Edit(None, None, owner)

    def include(self, other: "Change") -> None:
        """Make another change part of this one, under this one's message."""
        for path, edit in other.edits.items():
            ours = edit.owner is Owner.LOCAL and path in self.edits
            self.edits[path] = edit._replace(owner=self.edits[path].owner) if ours else edit
        self.expected = other.expected | self.expected
        self.trailers += other.trailers
        self.tags += other.tags
        self.notes += other.notes


@dataclass(frozen=True)
class Result:
    """What a write did."""

    commit: str | None = None
    tags: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    """Every file that changed, committed or not. Empty if there was nothing to do."""
    subject: str = ""
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """The checks' warnings."""
    diff: str | None = None
    """The patch of a dry run."""
    staged: bool = field(default=False, kw_only=True)
    """Files were staged for the user's next commit."""
