"""`skills-lock.json`, in which `npx skills` records what it has installed."""

import hashlib
import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import records
from brain_git.formats.yaml_read import as_text

FILE = "skills-lock.json"
GLOBAL_FILE = ".skill-lock.json"
MAX_CHARACTERS, MAX_ENTRIES = 5_000_000, 1_000
NOT_COPIED = "metadata.json"
"""That tool leaves out every file of this name."""

_SHORTEN = "remove the entries that you do not need"
_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


class Entry(NamedTuple):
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


def parse(text: str) -> list[Entry]:
    if len(text) > MAX_CHARACTERS:
        raise FormatError(f"it is over the limit of {MAX_CHARACTERS:,} characters", _SHORTEN)
    skills = records.parse(text, repeats=True).get("skills") if text.strip() else {}
    if not isinstance(skills, dict) or not all(isinstance(s, dict) for s in skills.values()):
        raise FormatError("`skills` is not a mapping of entries", "restore the file, or mend it")
    if len(skills) > MAX_ENTRIES:
        raise FormatError(f"it is over the limit of {MAX_ENTRIES:,} skills", _SHORTEN)
    entries = []
    for name, fields in skills.items():
        source, url, kind, ref, file, hashed = (
            as_text(fields.get(key)).strip()
            for key in ("source", "sourceUrl", "sourceType", "ref", "skillPath", "computedHash")
        )
        prefix = {"node_modules": "node_modules/", "github": "github:"}.get(kind.lower(), "")
        where = url or (source if ":" in source or not source else prefix + source)
        path = posixpath.dirname(file.replace("\\", "/")) if file else None
        hashed = hashed or as_text(fields.get("skillFolderHash"))
        entries.append(Entry(name, where, ref, path, hashed))
    return entries


def digest(files: Mapping[str, bytes]) -> str:
    """An entry's `computedHash`. The files are in the order of JavaScript's `localeCompare`."""

    def place(path: str) -> list[int]:
        return [_PUNCTUATION.find(c) if c in _PUNCTUATION else ord(c) + 99 for c in path.lower()]

    hashed = hashlib.sha256()
    for path in sorted(files, key=lambda path: (place(path), path.swapcase())):
        hashed.update(path.encode(errors="surrogateescape") + files[path])
    return hashed.hexdigest()
