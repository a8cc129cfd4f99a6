"""What an agent's hook sends, in one form. The agents spell the same few fields differently."""

import json
import os
import re
import shlex
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from brain_git.formats.text import BOM

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")
EDIT_KEYS = {
    "-": ("old_string", "oldString", "old_str", "oldText"),
    "+": ("new_string", "newString", "new_str", "newText"),
}
"""By a patch's signs for the text that goes and the text that comes."""
_READERS = ("read", "view")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$", re.M)
_LINE_RANGE = re.compile(r"\bsed -n ['\"]?(\d{1,9}),(\d{1,9})p")
_MAX_WORDS = 200
_MAX_NAME = 255
_MAX_COMMAND = 20_000
"""Characters of a shell command that are searched for the names of files."""
_LAST_LINE = 10**9


class Touch(NamedTuple):
    """A file that the agent reads or edits, and what the event tells of the place in it."""

    file: Path
    is_edit: bool = False
    lines: tuple[int, int] | None = None
    """The first and the last, from 1."""
    excerpts: tuple[str, ...] = ()
    """Text that an edit takes out or puts in. The file has one or the other."""


class HookEvent:
    """One call of a hook."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.conversation = text_of(fields, "session_id", "sessionId", "conversation_id")
        self.reader = text_of(fields, "agent_id")
        """A subagent, which has not seen what the others were told."""
        self.prompt = text_of(fields, "prompt")
        self.is_resumed = fields.get("source") == "resume"
        self.is_forced = bool(fields.get("stop_hook_active") or fields.get("loop_count"))
        """The turn goes on only because a hook asked for that."""
        self.is_cut_short = fields.get("status") in ("aborted", "error")
        self.folder = Path(text_of(fields, "cwd") or ".").absolute()
        self._tool = text_of(fields, "tool_name", "toolName").lower()
        self._signs = "-" if fields.get("hook_event_name") == "PreToolUse" else "-+"
        """Before an edit, its new text can only be found in places that it does not touch."""
        self.arguments = _as_object(fields.get("tool_input") or fields.get("toolArgs"))

    @property
    def runs_a_command(self) -> bool:
        return bool(self.command) and "patch" not in self._tool

    @property
    def applies_a_patch(self) -> bool:
        """Whether the tool takes a patch, or is a shell that hands one to `apply_patch`."""
        return "patch" in self._tool or "apply_patch" in self.command.partition("\n")[0]

    @property
    def may_edit(self) -> bool:
        """Whether the call is an edit whose outcome can be told. A shell command's cannot."""
        if self.file:
            return not self._tool.startswith(_READERS)
        return self.applies_a_patch

    @property
    def file(self) -> Path | None:
        """The one file that the tool is given by its path."""
        path = text_of(self.arguments, *_PATH_KEYS)
        return self.folder / path if path else None

    def command_folder(self) -> Path:
        """The folder from which a command or a patch names its files."""
        folder = self.folder / text_of(self.arguments, "workdir", "dir_path", "working_directory")
        if self.applies_a_patch:
            words = _shell_words(self.command.partition("\n")[0])
            if words[:1] == ["cd"]:
                return folder.joinpath(*words[1:2])
        return folder

    def edits(self) -> list[dict[str, Any]]:
        """The tool's one replacement, or its list of them."""
        edits = self.arguments.get("edits")
        if not isinstance(edits, list):
            return [self.arguments]
        return list(map(_as_object, edits))

    def touches(self) -> list[Touch]:
        """The files that the tool call reads or edits, by its path, its patch or its command."""
        file = self.file
        if file and self._tool.startswith(_READERS):
            return [Touch(file, lines=_lines(self.arguments))]
        if file:
            return [Touch(file, is_edit=True, excerpts=self._excerpts())]
        folder = self.command_folder()
        if _PATCHED_FILE.search(self.command):
            return _patched(folder, self.command, self._signs)
        return _named(folder, self.command)

    def _excerpts(self) -> tuple[str, ...]:
        """The old and new texts of the tool's one edit, or of its list of edits."""
        excerpts = []
        for edit in self.edits():
            excerpts += [text_of(edit, *EDIT_KEYS[sign]) for sign in self._signs]
        return tuple(filter(None, excerpts))

    @property
    def command(self) -> str:
        """The shell command or the patch that the tool is given."""
        return text_of(self.arguments, "command", "cmd", "patchText", "patch", "input")


def parse(text: str) -> HookEvent:
    """The event in what a hook was sent. Anything but a JSON object gives an empty one."""
    return HookEvent(_as_object(text.removeprefix(BOM)))


def last_written(file: Path) -> float:
    """When a file was written or moved. For a deleted one, the time of the folder above it."""
    while not os.path.lexists(file):
        file = file.parent
    status = file.lstat()
    return max(status.st_mtime, status.st_ctime)


def _as_object(value: object) -> dict[str, Any]:
    """A value as a JSON object, or an empty one.

    Copilot sends a tool's arguments as JSON inside JSON, and a patch as plain text.
    """
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {"input": value}
    return value if isinstance(value, dict) else {}


def text_of(fields: dict[str, Any], *keys: str) -> str:
    """The first of these fields that is a string and not empty, or an empty string."""
    for key in keys:
        value = fields.get(key)
        if value and isinstance(value, str):
            return value
    return ""


def _lines(arguments: dict[str, Any]) -> tuple[int, int] | None:
    """The first and the last line that a reading tool asks for. None means the whole file."""
    match arguments:
        case {"view_range": [int(first), int(last)]} | {
            "start_line": int(first),
            "end_line": int(last),
        }:
            return first, last if last > 0 else _LAST_LINE
        case {"offset": int(first), "limit": int(length)}:
            return first, max(first, 1) + length - 1
        case {"offset": int(first)} | {"start_line": int(first)}:
            return first, _LAST_LINE
        case {"limit": int(last)} | {"end_line": int(last)}:
            return 1, last
    return None


def _patched(folder: Path, patch: str, signs: str) -> list[Touch]:
    """The files of a patch in the form that OpenAI's models write."""
    _, *parts = _PATCHED_FILE.split(patch)
    return [
        Touch(folder / path.strip(), is_edit=True, excerpts=_sides(body, signs))
        for path, body in zip(parts[::2], parts[1::2], strict=True)
    ]


def _sides(body: str, signs: str) -> tuple[str, ...]:
    """The text of each hunk before the patch (`-`), and after it (`+`)."""
    sides = []
    for hunk in re.split(r"(?m)^@@.*$", body):
        for sign in signs:
            lines = [line[1:] for line in hunk.split("\n") if line.startswith((" ", sign))]
            sides.append("\n".join(lines).strip())
    return tuple(filter(None, sides))


def _named(folder: Path, command: str) -> list[Touch]:
    """The files that a shell command names. Some agents read in no other way."""
    files = []
    for previous, word in pairwise(["", *_shell_words(command)]):
        with suppress(OSError):
            if previous == "cd":
                folder /= word
            elif len(word) <= _MAX_NAME and (folder / word).is_file():
                files.append(folder / word)
    ranges = _LINE_RANGE.findall(command)
    if len(files) == 1 and len(ranges) == 1:
        first, last = ranges[0]
        return [Touch(files[0], lines=(int(first), int(last)))]
    return [Touch(file) for file in dict.fromkeys(files)]


def _shell_words(command: str) -> list[str]:
    """The first words of a shell command, up to any quote that is left open."""
    lexer = shlex.shlex(command[:_MAX_COMMAND], posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = []
    with suppress(ValueError):
        for word in lexer:
            words.append(word)
            if len(words) == _MAX_WORDS:
                break
    return words
