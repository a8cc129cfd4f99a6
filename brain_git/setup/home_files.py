"""Rewriting a file in the user's home, so that it can be put back byte for byte.

No commit holds these files. What each was before is recorded in the user's state folder.
"""

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from brain_git.formats.text import digest

_SIGNS = "git[ -]brain (?:context|install-hooks)"
"""Found in a file that has our hooks or permissions."""


class Rewrite(NamedTuple):
    """A file's text before and after an edit."""

    old: str
    new: str


class _Original(NamedTuple):
    """What a file was before we edited it."""

    text: str
    missing: int
    """How many parts of its path did not exist: 0 for a file that was there."""


def add_to(file: Path, texts: Rewrite) -> None:
    """Write a file's new text, which has entries of ours, and record what the file was before."""
    _remember(file, texts)
    _write(file, texts.new)


def text_after_removal(file: Path, texts: Rewrite) -> str:
    """The text that `remove_from` would leave."""
    original = _original(file, texts.old)
    return original.text if original else texts.new


def remove_from(file: Path, texts: Rewrite) -> None:
    """Put a file back as it was. If the user has edited it since, write its new text instead."""
    original = _original(file, texts.old)
    if original:
        _restore(file, original)
    elif texts.new:
        _write(file, texts.new)
    else:
        file.unlink()
    _record_of(file).unlink(missing_ok=True)
    with suppress(OSError):  # It has other files' records.
        _state_folder().rmdir()


def forget_all() -> None:
    """Delete every record, including those of files that the user has cleaned or deleted."""
    with suppress(FileNotFoundError):
        shutil.rmtree(_state_folder())


def _write(file: Path, text: str) -> None:
    """Replace a file in one step, with its mode. A new one is for the user's eyes alone."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=file.parent, delete=False) as new:
        new.write(text.encode())
    if file.exists():
        shutil.copymode(file, new.name)
    Path(new.name).replace(file)


def _remember(file: Path, texts: Rewrite) -> None:
    """Record a file's text from before our first edit, and a digest of what this edit writes."""
    original = _original(file, texts.old)
    if original is None and re.search(_SIGNS, texts.old):
        return  # The user has edited it since, so only our entries can be taken out.
    if original is None:
        missing = sum(not path.exists() for path in (file, *file.parents))
        original = _Original(texts.old, missing)
    record = {"written": digest(texts.new.encode()), "original": original._asdict()}
    _write(_record_of(file), json.dumps(record))


def _original(file: Path, text: str) -> _Original | None:
    """What a file was before our edits, if nobody else has changed it since."""
    try:
        record = json.loads(_record_of(file).read_bytes())
        if record["written"] == digest(text.encode()):
            return _Original(**record["original"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        pass
    return None


def _restore(file: Path, original: _Original) -> None:
    """Put a file back as it was, or delete it with the empty folders that were made for it."""
    if not original.missing:
        _write(file, original.text)
        return
    file.unlink()
    with suppress(OSError):  # A folder holds other files by now.
        for folder in file.parents[: original.missing - 1]:
            folder.rmdir()


def _record_of(file: Path) -> Path:
    """Where it is recorded what a file was before our edits."""
    return _state_folder() / f"{digest(os.fsencode(file))}.json"


def _state_folder() -> Path:
    return Path.home() / (os.environ.get("XDG_STATE_HOME") or ".local/state") / "git-brain"
