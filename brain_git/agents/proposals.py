"""The texts that files would have after a tool call that an agent has not made yet."""

import re
from pathlib import Path
from typing import Any

from brain_git.agents.events import EDIT_KEYS, HookEvent, text_of
from brain_git.check.files import MAX_FILE_BYTES
from brain_git.formats.text import clean

Texts = dict[Path, str | None]
"""Each file's new text, or None if it is deleted."""

_WHOLE_TEXT_KEYS = ("content", "contents", "file_text")
_EVERYWHERE_KEYS = ("replace_all", "replaceAll", "allow_multiple")
_SECTION = r"(?m)^\*\*\* (Add|Update|Delete) File:(.+)\n?"
_MOVE = r"\*\*\* Move to:(.+)\n"


def texts(event: HookEvent) -> Texts:
    """What the call would leave. A file is left out if the edit does not fit it as it is."""
    edited: Texts = {}
    for file, edits in event.edits().items():
        text = _edited(file, edits)
        if text is not None:
            edited[file] = text
    if not edited and event.applies_a_patch:
        return _patched(event.command_folder(), clean(event.command))
    return edited


def _read(file: Path) -> str | None:
    """A file's text. One that is missing is empty, and one that is too large to check has none."""
    if not file.is_file():
        return ""
    if file.stat().st_size > MAX_FILE_BYTES:
        return None
    return clean(file.read_bytes().decode(errors="replace"))


def _edited(file: Path, edits: list[dict[str, Any]]) -> str | None:
    """A file's text after a call that writes all of it, or replaces parts."""
    for key in _WHOLE_TEXT_KEYS:
        whole = edits[0].get(key)
        if isinstance(whole, str):
            return whole
    text = _read(file)
    for edit in edits:
        if text is not None:
            text = _replaced(text, edit)
    return text


def _replaced(text: str, edit: dict[str, Any]) -> str | None:
    """A text after one replacement. With no old text, the edit fills an empty file."""
    old = clean(text_of(edit, *EDIT_KEYS["-"]))
    new = clean(text_of(edit, *EDIT_KEYS["+"]))
    if not old:
        return None if text else new
    if old not in text:
        return None
    if any(edit.get(key) for key in _EVERYWHERE_KEYS):
        return text.replace(old, new)
    return text.replace(old, new, 1)


def _patched(folder: Path, patch: str) -> Texts:
    """The files after a patch in the form that OpenAI's models write."""
    _, *parts = re.split(_SECTION, patch.partition("\n*** End Patch")[0])
    patched: Texts = {}
    for verb, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        file = folder / name.strip()
        if verb == "Delete":
            patched[file] = None
            continue
        old = "" if verb == "Add" else patched.get(file) or _read(file)
        new = None if old is None else _with_hunks(old, body)
        if new is None:
            continue
        move = re.match(_MOVE, body)
        if move:
            patched[file] = None
            file = folder / move[1].strip()
        patched[file] = new
    return patched


def _with_hunks(text: str, body: str) -> str | None:
    """A text after a patch's hunks, which are found by their lines. None if one is not found.

    A hunk may open with `@@` and a line to search from. One with no old lines goes at the end.
    """
    lines = text.removesuffix("\n").split("\n") if text else []
    position = 0
    parts = ["", *re.split(r"(?m)^@@(.*)\n?", body)]
    for landmark, hunk in zip(parts[::2], parts[1::2], strict=True):
        if landmark.strip():
            position = _find(lines, [landmark], position) or position
        old = _side(hunk, "-")
        new = _side(hunk, "+")
        if not old:
            lines += new
            continue
        if "\n*** End of File" in hunk:
            position = max(position, len(lines) - len(old))
        start = _find(lines, old, position)
        if start is None:
            return None
        lines[start : start + len(old)] = new
        position = start + len(new)
    return "".join(f"{line}\n" for line in lines)


def _side(hunk: str, sign: str) -> list[str]:
    """A hunk's lines before the patch (`-`) or after it (`+`). A blank line may lack its space."""
    if not hunk.strip():
        return []
    lines = hunk.rstrip("\n").split("\n")
    return [line[1:] for line in lines if line[:1] in ("", " ", sign)]


def _find(lines: list[str], wanted: list[str], start: int) -> int | None:
    """Where some lines next stand: exactly, or else with other space around them."""
    for tidy in (str, str.strip):
        have = list(map(tidy, lines))
        sought = list(map(tidy, wanted))
        for place in range(start, len(lines) - len(wanted) + 1):
            if have[place] == sought[0] and have[place : place + len(wanted)] == sought:
                return place
    return None
