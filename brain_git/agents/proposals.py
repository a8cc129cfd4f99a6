"""The texts that files would have after a tool call that an agent has not made yet."""

from pathlib import Path
from typing import Any

from brain_git.agents import patch_format
from brain_git.agents.events import NEW_KEYS, OLD_KEYS, HookEvent, text_of
from brain_git.check.files import MAX_FILE_BYTES
from brain_git.formats.text import clean, legible

Texts = dict[Path, str | None]
"""Each file's new text, or None if it is deleted."""

_WHOLE_TEXT_KEYS = ("content", "contents", "file_text")
_EVERYWHERE_KEYS = ("replace_all", "replaceAll", "allow_multiple")


def texts(event: HookEvent) -> Texts:
    """The text of each file after the tool call. A file that the edit does not fit is left out."""
    edited: Texts = {}
    for file, edits in event.edits().items():
        text = _edited(file, edits)
        if text is not None:
            edited[file] = text
    if not edited and event.applies_a_patch:
        return _patched(event.command_folder(), event.command)
    return edited


def _read(file: Path) -> str | None:
    """A file's text: empty if it is missing, and None if it is too large to check."""
    if not file.is_file():
        return ""
    if file.stat().st_size > MAX_FILE_BYTES:
        return None
    return legible(file.read_bytes())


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
    """A text after one replacement, or None if its old text is not there.

    A replacement with no old text fits only an empty file.
    """
    old = clean(text_of(edit, *OLD_KEYS))
    new = clean(text_of(edit, *NEW_KEYS))
    if not old:
        return None if text else new
    if old not in text:
        return None
    if any(edit.get(key) for key in _EVERYWHERE_KEYS):
        return text.replace(old, new)
    return text.replace(old, new, 1)


def _patched(folder: Path, patch: str) -> Texts:
    """The texts of the files after a patch."""
    patched: Texts = {}
    for part in patch_format.parse(patch):
        file = folder / part.path
        if part.verb == "Delete":
            patched[file] = None
            continue
        old: str | None = ""
        if part.verb != "Add":
            old = patched.get(file) or _read(file)
        if old is None:
            continue
        new = _with_hunks(old, part.hunks)
        if new is None:
            continue
        if part.moved_to:
            patched[file] = None
            file = folder / part.moved_to
        patched[file] = new
    return patched


def _with_hunks(text: str, hunks: list[patch_format.PatchHunk]) -> str | None:
    """A text after some hunks, or None if one is not found. One with no old lines goes last."""
    lines = text.removesuffix("\n").split("\n") if text else []
    position = 0
    for hunk in hunks:
        if hunk.landmark.strip():
            position = _find(lines, [hunk.landmark], position) or position
        if not hunk.old:
            lines += hunk.new
            continue
        if hunk.is_at_end:
            position = max(position, len(lines) - len(hunk.old))
        start = _find(lines, hunk.old, position)
        if start is None:
            return None
        lines[start : start + len(hunk.old)] = hunk.new
        position = start + len(hunk.new)
    return "".join(f"{line}\n" for line in lines)


def _find(lines: list[str], wanted: list[str], start: int) -> int | None:
    """The index, from `start` on, at which `wanted` stands: exactly, or else but for its spaces."""
    place = _find_exactly(lines, wanted, start)
    if place is not None:
        return place
    return _find_exactly(list(map(str.strip, lines)), list(map(str.strip, wanted)), start)


def _find_exactly(lines: list[str], wanted: list[str], start: int) -> int | None:
    for place in range(start, len(lines) - len(wanted) + 1):
        if lines[place] == wanted[0] and lines[place : place + len(wanted)] == wanted:
            return place
    return None
