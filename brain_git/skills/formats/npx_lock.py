"""`skills-lock.json`, in which `npx skills` records what it has installed."""

import hashlib
import posixpath
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import records
from brain_git.formats.yaml_read import as_text

FILE = "skills-lock.json"
GLOBAL_FILE = ".skill-lock.json"
MAX_CHARACTERS = 5_000_000
MAX_ENTRIES = 1_000
NOT_COPIED = "metadata.json"
"""That tool leaves out every file of this name."""

_PREFIXES = {"node_modules": "node_modules/", "github": "github:"}
_SHORTEN = "remove the entries that you do not need"
_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


class NpxSkill(NamedTuple):
    """One skill that `npx skills` has installed."""

    name: str
    source: str = ""
    ref: str = ""
    path: str | None = None
    """The skill's folder in the source, if that is recorded."""
    digest: str = ""
    """See `digest`. For a global skill from GitHub, it is the id of git's tree."""

    @property
    def folder(self) -> str:
        """The name of the folder that it was installed in."""
        return re.sub(r"[^a-z0-9._]+", "-", self.name.lower()).strip(".-")


def parse(text: str) -> list[NpxSkill]:
    """The entries in the text of a `skills-lock.json`."""
    if len(text) > MAX_CHARACTERS:
        raise FormatError(f"it is over the limit of {MAX_CHARACTERS:,} characters", _SHORTEN)
    if not text.strip():
        return []
    skills = records.parse(text, repeats=True).get("skills")
    if not isinstance(skills, dict) or not all(isinstance(s, dict) for s in skills.values()):
        raise FormatError("`skills` is not a mapping of entries", "restore the file, or mend it")
    if len(skills) > MAX_ENTRIES:
        raise FormatError(f"it is over the limit of {MAX_ENTRIES:,} skills", _SHORTEN)
    return [_entry(name, fields) for name, fields in skills.items()]


def _entry(name: str, fields: Mapping[str, Any]) -> NpxSkill:
    """Read one skill's fields. Its source is spelled as `--from` would take it."""

    def text(key: str) -> str:
        return as_text(fields.get(key)).strip()

    source = text("source")
    if source and ":" not in source:
        source = _PREFIXES.get(text("sourceType").lower(), "") + source
    file = text("skillPath").replace("\\", "/")
    return NpxSkill(
        name=name,
        source=text("sourceUrl") or source,
        ref=text("ref"),
        path=posixpath.dirname(file) if file else None,
        digest=text("computedHash") or text("skillFolderHash"),
    )


def digest(files: Mapping[str, bytes]) -> str:
    """The `computedHash` that `npx skills` would record for these files."""
    hashed = hashlib.sha256()
    for path in sorted(files, key=_locale_order):
        hashed.update(path.encode(errors="surrogateescape") + files[path])
    return hashed.hexdigest()


def _locale_order(path: str) -> tuple[list[int], str]:
    """A sort key like JavaScript's `localeCompare`: punctuation first, and letter case last."""
    ranks = []
    for character in path.lower():
        if character in _PUNCTUATION:
            ranks.append(_PUNCTUATION.index(character))
        else:
            ranks.append(len(_PUNCTUATION) + ord(character))
    return ranks, path.swapcase()
