"""What the hooks remember of one conversation. It is kept for a fortnight.

It lies inside `.git`, for all work trees. Where that is read-only, it lies in the user's cache.
"""

import json
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from brain_git.git import locks
from brain_git.git.repository import Repository

MAIN = ""
"""The reader that is no subagent."""

_FOLDER = "conversations"
_KEEP_SECONDS = 14 * 24 * 3600
_WAIT_SECONDS = 5
_READABLE_START = 100
_FILE_TIME_SLACK = 1
"""Seconds by which a file's time may lie before the moment at which it was written."""


class Work:
    """What an agent and its subagents have done in one work tree."""

    def __init__(
        self, turn_began: float, edited: Iterable[str] = (), commands_since: float | None = None
    ) -> None:
        self.turn_began = turn_began
        self.edited = list(edited)
        """The files that their tools have edited."""
        self.commands_since = commands_since
        """From when a command of theirs may have written files."""


class Conversation:
    """What an agent has been told, and what it has done since the last end of a turn."""

    def __init__(self) -> None:
        self.forget_pages()
        self.reminded: list[str] = []
        """The stale pages that it has heard of at the end of a turn."""
        self.warned: list[str] = []
        """A digest of each warning of `check` that it has heard."""
        self.asked: list[str] = []
        """A digest of each lesson that it has been asked to write down."""
        self.is_fixing = False
        """This turn's prompt asks for a fix."""
        self.is_remembering = False
        """This turn's prompt says to remember something, and it has been told how."""
        self.unsaid = ""
        """A warning from before an edit, which the file event passes on."""
        self.work: dict[str, Work] = {}
        """The work that no end of a turn has looked at yet, by the top of its work tree."""
        self.edit_times: dict[str, float] = {}
        """When its tools last edited each file, so that no other agent is blamed for that."""
        self.touched_brain = False
        """It may have edited a page by hand since the last file event."""
        self.turn_began = time.time()
        self.needs_briefing = False
        """It has been compacted, and has had no start since."""

    def forget_pages(self) -> None:
        """Forget which pages it has been told of, so that every one can be told again."""
        self.briefed: list[str] = []
        """The paths of the pages whose truth the start has given."""
        self.named: list[str] = []
        """The paths of the pages of which a prompt has given a line."""
        self.given: dict[str, list[str]] = {}
        """The paths of the pages that file events have given, by a subagent's id or `MAIN`."""
        self.blobs: dict[str, dict[str, str]] = {}
        """For each reader, the blob that each page had when the reader heard of it."""
        self.gists: dict[str, str] = {}
        """For each of those blobs, a digest of what an agent is told of it."""
        self.told_dead_ends: dict[str, bool] = {}
        """For each page with dead ends that the main agent has met, whether it has heard those."""

    def known_to(self, reader: str) -> set[str]:
        """The paths of the pages whose truth a reader has had. A subagent has its own start."""
        known = set(self.given.get(reader, []))
        if reader == MAIN:
            known.update(self.briefed)
        return known

    def begin_turn(self) -> None:
        self.turn_began = time.time()

    def work_in(self, top: Path) -> Work:
        """The record of this turn's work in a work tree."""
        return self.work.setdefault(str(top), Work(self.turn_began))


@contextmanager
def remembered(repo: Repository, name: str) -> Iterator[Conversation]:
    """Load a conversation, and save it afterwards.

    Agents call tools side by side, so the events of one conversation take turns. A file that cannot
    be read starts the conversation anew. If none can be written, nothing is remembered.
    """
    with ExitStack() as held:
        file = _locked_file(repo, _file_name(name), held)
        conversation = _load(file) if file else Conversation()
        yield conversation
        if file:
            with suppress(OSError):
                file.write_text(json.dumps(conversation, default=vars))


def edited_by_tools(repo: Repository, since: float) -> set[str]:
    """The files that the tools of any conversation have edited since a time."""
    edited: set[str] = set()
    for file in _files(repo):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime >= since - _FILE_TIME_SLACK:
                times = _load(file).edit_times
                edited.update(path for path, edited_at in times.items() if edited_at >= since)
    return edited


def forget_old(repo: Repository) -> None:
    """Delete the conversations, and their locks, that have been silent for a fortnight."""
    for file in _files(repo):
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - _KEEP_SECONDS:
                file.with_suffix(".lock").unlink(missing_ok=True)
                file.unlink()


def _file_name(name: str) -> str:
    """The letters and digits with which a conversation's name starts, and a checksum of it all."""
    data = name.encode(errors="replace")
    start = "".join(filter(str.isalnum, data.decode("ascii", "ignore")))[:_READABLE_START]
    return f"{start}-{zlib.crc32(data):08x}"


def _folders(repo: Repository) -> Iterator[Path]:
    """The places for a repository's conversations, the better one first."""
    yield repo.common_dir / "brain" / _FOLDER
    from brain_git.git import cache  # Late, since nearly every event stops at the first.

    yield cache.place(_FOLDER, str(repo.common_dir))


def _files(repo: Repository) -> Iterator[Path]:
    for folder in _folders(repo):
        yield from (file for file in folder.glob("*") if not file.suffix)


def _locked_file(repo: Repository, name: str, held: ExitStack) -> Path | None:
    """A conversation's file in the first place where it can be locked. `held` keeps the lock."""
    for folder in _folders(repo):
        with suppress(OSError):
            repo.make_folder(folder)
            held.enter_context(locks.exclusive(folder / f"{name}.lock", _WAIT_SECONDS))
            return folder / name
    return None


def _load(file: Path) -> Conversation:
    """The conversation in a file, or a new one if that cannot be read."""
    try:
        stored = json.loads(file.read_bytes())
        stored["work"] = {top: Work(**work) for top, work in stored["work"].items()}
    except (OSError, ValueError, TypeError, KeyError):
        stored = {}
    conversation = Conversation()
    vars(conversation).update(stored)
    return conversation
