"""What a skill can do, as facts with a file and a line. They are no verdict on it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from brain_git.formats.text import clean, is_binary
from brain_git.git.entries import SYMLINK
from brain_git.git.trees import Files
from brain_git.skills import trust

KINDS = ("host", "key", "file", "program", "binary", "archive", "unread")

_MAX_SCRIPT_BYTES = 500_000
_ARCHIVE = (
    rb"(?s)PK\x03\x04|\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd"
    rb"|.{257}ustar"
)
_MEDIA = (
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8|RIFF|%PDF|OTTO|wOF[F2]|ttcf|\x00\x01\x00\x00|\x00\x00\x01\x00"
    rb"|ID3|OggS|.{4}ftyp"
)
"""How pictures, fonts, sounds and PDFs begin. A file's name proves nothing."""
_CREDENTIAL = r"(?i)key|token|secret|passw|credential|auth|\.env"
_TEXT_TOOLS = """
    awk basename cat cut date dirname find grep head ls mkdir mktemp sed seq sleep sort tail touch
    tput tr uname uniq wc which
"""
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")


class Ability(NamedTuple):
    kind: str
    """One of `KINDS`. `file` is outside the project, and `unread` is a script too large to read."""
    name: str
    path: str
    """The first of the skill's files that shows it."""
    line: int | None
    """None where the file as a whole is the fact."""


def of(files: Files) -> list[Ability]:
    """What a skill's scripts name, and its binaries and archives: each once, in order of kind."""
    first: dict[tuple[str, str], Ability] = {}
    for ability in _in_files(files):
        first.setdefault((ability.kind, ability.name), ability)
    return sorted(first.values(), key=_rank)


def _rank(ability: Ability) -> tuple[int, bool]:
    """The order of the facts: by kind, and within it the everyday ones last."""
    is_everyday = False
    if ability.kind == "program":
        is_everyday = ability.name in _TEXT_TOOLS.split()
    elif ability.kind == "key":
        is_everyday = not re.search(_CREDENTIAL, ability.name)
    return KINDS.index(ability.kind), is_everyday


def added(incoming: Files, before: Files) -> list[Ability]:
    """What these new or changed files can do that the earlier version could not.

    A binary, an archive or an unread script counts whenever it has changed.
    """
    found = of(incoming)
    if not found:
        return []
    known = {(old.kind, old.name) for old in of(before) if old.line}
    return [new for new in found if (new.kind, new.name) not in known]


def _in_files(files: Files) -> Iterator[Ability]:
    """Every fact in each of the files."""
    programs = set(trust.executables(files))
    for path in sorted(files):
        if files[path].mode == SYMLINK:
            continue
        data = files[path].read()
        is_text = not is_binary(data) or data.startswith((b"#!", *_UTF_16))
        is_script = is_text and path in programs and not path.lower().endswith(".md")
        if path not in programs and re.match(_ARCHIVE, data):
            yield Ability("archive", path, path, None)
        elif not is_text and not re.match(_MEDIA, data):
            yield Ability("binary", path, path, None)
        elif is_script:
            yield from _in_script(path, data)


def _in_script(path: str, data: bytes) -> Iterator[Ability]:
    """The facts in one script."""
    from brain_git.skills import scripts

    if len(data) > _MAX_SCRIPT_BYTES:
        yield Ability("unread", path, path, None)
        return
    encoding = "utf-16" if data.startswith(_UTF_16) else "utf-8"
    for use in scripts.uses(path, clean(data.decode(encoding, errors="replace"))):
        yield Ability(use.kind, use.name, path, use.line)
