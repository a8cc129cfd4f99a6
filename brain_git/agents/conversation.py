"""What the hooks remember of one conversation. It is kept inside `.git`, for a fortnight."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from brain_git.formats.text import digest
from brain_git.git import locks
from brain_git.git.repository import Repository

_FOLDER = "conversations"
_KEEP_SECONDS = 14 * 24 * 3600
_WAIT_SECONDS = 5


@dataclass
class Conversation:
    told: list[str] = field(default_factory=list)
    """The paths of pages that are not given again, each after a word and a space. The word is
    `named` if a prompt got only its line, `briefed` if the start had its truth, and else a
    subagent's id or nothing."""
    reminded: list[str] = field(default_factory=list)
    """The stale pages that it has heard of at the end of a turn."""
    edited: list[str] = field(default_factory=list)
    """The files that its tools have edited in this turn."""
    ran_commands: bool = False
    touched_brain: bool = False
    """It may have edited a page by hand since the last file event."""
    turn_began: float = field(default_factory=time.time)
    needs_briefing: bool = False
    """It has been compacted, and has had no start since."""


@contextmanager
def remembered(repo: Repository, name: str) -> Iterator[Conversation]:
    """Agents call tools side by side, so the events of one conversation take turns."""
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
    for file in (repo.private_dir / _FOLDER).glob("*"):
        with suppress(FileNotFoundError):
            if file.with_suffix("").stat().st_mtime < time.time() - _KEEP_SECONDS:
                file.with_suffix(".lock").unlink(missing_ok=True)
                file.with_suffix("").unlink()
