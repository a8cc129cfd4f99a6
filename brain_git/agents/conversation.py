"""What the hooks remember of one conversation. It is kept inside `.git`, for a fortnight."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from brain_git.formats.text import digest
from brain_git.git import locks
from brain_git.git.repository import Repository

MAIN = ""
"""The reader that is no subagent."""

_FOLDER = "conversations"
_KEEP_SECONDS = 14 * 24 * 3600
_WAIT_SECONDS = 5


@dataclass
class Conversation:
    briefed: list[str] = field(default_factory=list)
    """The paths of the pages whose truth the start has given."""
    named: list[str] = field(default_factory=list)
    """The paths of the pages of which a prompt has given a line."""
    given: dict[str, list[str]] = field(default_factory=dict)
    """The paths of the pages that file events have given, by a subagent's id or `MAIN`."""
    reminded: list[str] = field(default_factory=list)
    """The stale pages that it has heard of at the end of a turn."""
    warned: list[str] = field(default_factory=list)
    """A digest of each warning of `check` that it has heard."""
    unsaid: str = ""
    """A warning from before an edit, which the file event passes on."""
    edited: list[str] = field(default_factory=list)
    """The files that its tools have edited in this turn."""
    ran_commands: bool = False
    touched_brain: bool = False
    """It may have edited a page by hand since the last file event."""
    turn_began: float = field(default_factory=time.time)
    needs_briefing: bool = False
    """It has been compacted, and has had no start since."""

    def known_to(self, reader: str) -> set[str]:
        """The paths of the pages whose truth a reader has had. Subagents do not get the start."""
        known = set(self.given.get(reader, []))
        if reader == MAIN:
            known.update(self.briefed)
        return known

    def begin_turn(self) -> None:
        """Forget what the last turn has edited."""
        self.edited = []
        self.ran_commands = False
        self.turn_began = time.time()

    def forget_pages(self) -> None:
        """Let every page be told again."""
        self.briefed = []
        self.named = []
        self.given = {}


@contextmanager
def remembered(repo: Repository, name: str) -> Iterator[Conversation]:
    """Load a conversation, and save it afterwards.

    Agents call tools side by side, so the events of one conversation take turns. A file that cannot
    be read starts the conversation anew.
    """
    folder = repo.private_dir / _FOLDER
    file = folder / digest(name.encode(errors="replace"))
    repo.make_folder(folder)
    with locks.exclusive(file.with_suffix(".lock"), _WAIT_SECONDS):
        try:
            conversation = Conversation(**json.loads(file.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            conversation = Conversation()
        yield conversation
        file.write_text(json.dumps(vars(conversation)))


def forget_old(repo: Repository) -> None:
    """Delete the conversations, and their locks, that have been silent for a fortnight."""
    for file in (repo.private_dir / _FOLDER).glob("*"):
        conversation_file = file.with_suffix("")
        with suppress(FileNotFoundError):
            if conversation_file.stat().st_mtime < time.time() - _KEEP_SECONDS:
                file.with_suffix(".lock").unlink(missing_ok=True)
                conversation_file.unlink()
