"""What to know of a stranger's files before installing them: scripts and hidden text."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats.text import digest, is_binary
from brain_git.git.entries import EXECUTABLE, SYMLINK
from brain_git.git.trees import File, Files

ACCEPTED = "hidden_text"
"""In a lock entry: the digests of upstream's lines that were accepted with their hidden text."""

_SCRIPT = re.compile(r"\.(?:py|sh|bash|zsh|[cm]?[jt]s|rb|pl|php|ps1|bat|cmd|exe)$", re.IGNORECASE)
_PROSE = re.compile(r"\.(?:mdx?|txt|ya?ml|json|html?)$", re.IGNORECASE)
_MEDIA = (
    ".ttf",
    ".otf",
    ".woff",
    ".woff2",
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".webp",
    ".pdf",
    ".gz",
)
"""Neither text nor scripts, and most of a large skill's bytes, so they are not read."""

_TAG = 0xE0000
_FLAGS = [
    "\U0001f3f4" + "".join(chr(_TAG + ord(letter)) for letter in region) + chr(_TAG + 0x7F)
    for region in ("gbeng", "gbsct", "gbwls")
]
"""The only emoji that are spelled with tag characters."""

# Controls that reorder text, tag characters, and runs of selectors, which can spell a message.
_HIDDEN = re.compile(
    "[\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{4}"
)
# Text that mixes right-to-left and left-to-right scripts uses these.
_EMBEDDINGS = re.compile("[\u202a-\u202c\u2066-\u2069]")
_ASCII = bytes(range(128))


class Hidden(NamedTuple):
    path: str
    line: int | None
    """None if it is in the file's name."""
    character: str
    digest: str
    """Of the line or the name that holds it."""
    is_embedding: bool
    """Whether that has bidirectional embeddings or isolates, and nothing else that is hidden."""


def executables(files: Files) -> list[str]:
    """Those of the files that are marked as programs, or are scripts."""
    return [path for path in sorted(files) if _is_executable(path, files[path])]


def _is_executable(path: str, file: File) -> bool:
    """Whether a file is a program, going by its mode, its extension or a `#!` line."""
    if file.mode == SYMLINK:
        return False
    if file.mode == EXECUTABLE or _SCRIPT.search(path):
        return True
    return not path.endswith(_MEDIA) and file.read().startswith(b"#!")


def refuse_hidden_text(name: str, files: Files) -> None:
    """Raise if any of the files holds hidden Unicode."""
    for found in hidden_text(files):
        place = f"{found.path}:{found.line}" if found.line else f"the name {found.path!a}"
        raise BrainError(
            f"{name} holds hidden Unicode: {place} has {found.character}",
            "it can hide instructions from a reader; if you trust the skill, pass --allow-hidden",
        )


def hidden_text(files: Files) -> Iterator[Hidden]:
    """Each line or name that says something to a model that a reviewer would not see."""
    for path in sorted(files):
        yield from _hidden_in(path, path, None)
        if path.endswith(_MEDIA):
            continue
        data = files[path].read()
        is_text = not is_binary(data) or _PROSE.search(path) or _SCRIPT.search(path)
        if not is_text or not _may_hide_text(data):
            continue
        text = data.decode(errors="replace")
        for flag in _FLAGS:
            text = text.replace(flag, "")
        for number, line in enumerate(text.split("\n"), 1):
            yield from _hidden_in(line.removesuffix("\r"), path, number)


def _may_hide_text(data: bytes) -> bool:
    """Whether a file has any hidden character. Only the few bytes beyond ASCII are searched."""
    if data.isascii():
        return False
    return bool(_HIDDEN.search(data.translate(None, _ASCII).decode(errors="replace")))


def _hidden_in(text: str, path: str, line: int | None) -> Iterator[Hidden]:
    """The first hidden character of a line or a name, if any. Embeddings count last."""
    worse = _HIDDEN.search(_EMBEDDINGS.sub("", text))
    match = worse or _HIDDEN.search(text)
    if match:
        first = match.group()[0]
        character = f"U+{ord(first):04X} {unicodedata.name(first, '')}".strip()
        yield Hidden(path, line, character, digest(text.encode(errors="replace")), not worse)
