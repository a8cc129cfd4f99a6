"""What an agent's hook sends, in one form. The agents spell the same few fields differently."""

import json
import os
import re
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from brain_git.agents import shell
from brain_git.formats.text import BOM
from brain_git.store.agents import AGENTS, CLAUDE_CODE, Agent

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")
OLD_KEYS = ("old_string", "oldString", "old_str", "oldText")
NEW_KEYS = ("new_string", "newString", "new_str", "newText")
"""Of the text that a replacement takes out, and of the text that it puts in."""
_EDITING_WORDS = ("edit", "write", "create", "replace", "insert", "delete", "patch")
"""A tool that is given a path changes that file only if its name has one of these."""
_LINE_RANGE = r"\bsed -n ['\"]?(\d{1,9}),(\d{1,9})p"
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
        self.name = text_of(fields, "hook_event_name")
        session = text_of(fields, "session_id", "sessionId", "conversation_id")
        parent = text_of(fields, "parentAgentId", "parent_agent_id")
        self.conversation = parent or session
        """The id of the conversation. A subagent has its parent's."""
        self.reader = session if parent else text_of(fields, "agent_id")
        """The id of a subagent, which has not seen what others were told. Else it is empty."""
        self.prompt = text_of(fields, "prompt")
        self.is_resumed = fields.get("source") == "resume"
        self.is_forced = bool(fields.get("stop_hook_active") or fields.get("loop_count"))
        """The turn goes on only because a hook asked for that."""
        self.is_cut_short = fields.get("status") in ("aborted", "error")
        self.folder = Path(text_of(fields, "cwd") or ".").absolute()
        self._tool = text_of(fields, "tool_name", "toolName").lower()
        self.arguments = _as_object(fields.get("tool_input") or fields.get("toolArgs"))
        self._touches: list[Touch] | None = None

    @property
    def runs_a_command(self) -> bool:
        return bool(self.command) and "patch" not in self._tool

    @property
    def applies_a_patch(self) -> bool:
        """Whether the tool takes a patch, or is a shell that hands one to `apply_patch`."""
        return "patch" in self._tool or "apply_patch" in self.command.partition("\n")[0]

    @property
    def calls_a_skill(self) -> bool:
        return self._tool in ("skill", "activate_skill")

    @property
    def may_use_a_skill(self) -> bool:
        """Whether the event has any sign of a skill. Nearly none has, so this must be quick."""
        if self.prompt:
            return self.prompt.lstrip().startswith("/") or "$" in self.prompt
        named = self.command or text_of(self.arguments, *_PATH_KEYS)
        return self.calls_a_skill or "SKILL.md" in named

    @property
    def may_edit(self) -> bool:
        """Whether the call is an edit whose outcome can be told. A shell command's cannot."""
        return bool(self.edits()) or self.applies_a_patch

    @property
    def file(self) -> Path | None:
        """The one file that the tool is given by its path."""
        path = text_of(self.arguments, *_PATH_KEYS)
        return self.folder / path if path else None

    def sender(self, agent: Agent) -> Agent:
        """The agent that has run a hook of `agent`'s. Some others run Claude Code's hooks too."""
        if agent is CLAUDE_CODE:
            for guest in AGENTS.values():
                if guest.guest_key in self.fields:
                    return guest
        return agent

    def command_folder(self) -> Path:
        """The folder from which a command or a patch names its files."""
        folder = self.folder / text_of(self.arguments, "workdir", "dir_path", "working_directory")
        if self.applies_a_patch:
            words = shell.words(self.command.partition("\n")[0])
            if len(words) > 1 and words[0] == "cd":
                return folder / words[1]
        return folder

    def command_folders(self) -> list[Path]:
        """The folders in which a shell command runs."""
        return self._named.folders

    def edits(self) -> dict[Path, list[dict[str, Any]]]:
        """The replacements that an editing tool is given for each file. A patch has none."""
        if not any(word in self._tool for word in _EDITING_WORDS):
            return {}
        listed = self.arguments.get("edits") or self.arguments.get("replacements")
        if not isinstance(listed, list):
            listed = [self.arguments]
        by_file: dict[Path, list[dict[str, Any]]] = {}
        for edit in map(_as_object, listed):
            path = text_of(edit, *_PATH_KEYS) or text_of(self.arguments, *_PATH_KEYS)
            if path:
                by_file.setdefault(self.folder / path, []).append(edit)
        return by_file

    def touches(self) -> list[Touch]:
        """The files that the tool call reads or edits, by its path, its patch or its command."""
        if self._touches is None:
            self._touches = self._find_touches()
        return self._touches

    def limited_to(self, touches: list[Touch]) -> "HookEvent":
        """The same event, with only these of its files."""
        part = copy(self)
        part._touches = touches
        return part

    def _find_touches(self) -> list[Touch]:
        """Work out `touches`, from the first of the tool's arguments that names any file."""
        edits = self.edits()
        if edits:
            return [self._replacing(file, edits[file]) for file in edits]
        if self.file:
            if os.path.isdir(self.file):  # noqa: PTH112 - `Path` raises for a very long name.
                return []
            return [Touch(self.file, lines=_requested_lines(self.arguments))]
        return self._patched_files() or self._named_files()

    def _replacing(self, file: Path, edits: list[dict[str, Any]]) -> Touch:
        """The touch of a file in which an editing tool makes these replacements."""
        old = [text_of(edit, *OLD_KEYS) for edit in edits]
        new = [text_of(edit, *NEW_KEYS) for edit in edits]
        return self._editing(file, old, new)

    def _patched_files(self) -> list[Touch]:
        """A touch for each file of a patch, if the command holds one."""
        if "*** " not in self.command:
            return []
        from brain_git.agents import patch_format

        folder = self.command_folder()
        touches = []
        for part in patch_format.parse(self.command):
            if part.moved_to:
                touches.append(Touch(folder / part.path, is_edit=True))
            old = ["\n".join(hunk.old).strip() for hunk in part.hunks]
            new = ["\n".join(hunk.new).strip() for hunk in part.hunks]
            touches.append(self._editing(folder / (part.moved_to or part.path), old, new))
        return touches

    def _editing(self, file: Path, old: list[str], new: list[str]) -> Touch:
        """The touch of a file in which some texts are replaced by others."""
        # Before an edit, its new text can only be found in places that it does not touch.
        texts = old if self.name == "PreToolUse" else old + new
        return Touch(file, is_edit=True, excerpts=tuple(filter(None, texts)))

    def _named_files(self) -> list[Touch]:
        """A touch for each file that a shell command names. Some agents read in no other way."""
        files = self._named.files
        ranges = re.findall(_LINE_RANGE, self.command)
        if len(files) == 1 and len(ranges) == 1:
            first, last = ranges[0]
            return [Touch(files[0], lines=(int(first), int(last)))]
        return [Touch(file) for file in files]

    @cached_property
    def _named(self) -> shell.Named:
        return shell.named(self.command_folder(), self.command)

    @property
    def command(self) -> str:
        """The shell command or the patch that the tool is given."""
        return text_of(self.arguments, "command", "cmd", "patchText", "patch", "input")


def parse(text: str) -> HookEvent:
    """The event in what a hook was sent. Anything but a JSON object gives an empty one."""
    return HookEvent(_as_object(text.removeprefix(BOM)))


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


def _requested_lines(arguments: dict[str, Any]) -> tuple[int, int] | None:
    """The first and the last line that a reading tool asks for. None means the whole file."""
    match arguments:
        case {"view_range": [int(first), int(last)]}:
            return first, _or_end_of_file(last)
        case {"start_line": int(first), "end_line": int(last)}:
            return first, _or_end_of_file(last)
        case {"startLine": int(first), "endLine": int(last)}:
            return first, last
        case {"offset": int(first), "limit": int(length)}:
            return first, max(first, 1) + length - 1
        case {"offset": int(first)} | {"start_line": int(first)}:
            return first, _LAST_LINE
        case {"limit": int(last)} | {"end_line": int(last)}:
            return 1, last
    return None


def _or_end_of_file(line: int) -> int:
    """The last line of a range, where a tool takes 0 or less for the end of the file."""
    return line if line > 0 else _LAST_LINE
