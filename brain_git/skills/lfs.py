"""Git LFS pointers in a skill. Their content stays on the registry's server.

If LFS took them for its own, no clone of the user's repository could check them out.
"""

import re
from collections.abc import Iterable

from brain_git.git.entries import FILE
from brain_git.git.trees import File, Files

MAX_POINTER_BYTES = 1024

_START = b"version https://git-lfs.github.com/spec/"
_ATTRIBUTES = ".gitattributes"
_HEADING = b"\n# git brain: these are only pointers, which Git LFS must not follow.\n"


def pointers(files: Files, paths: Iterable[str]) -> list[str]:
    """Those of the paths whose files are pointers."""
    return sorted(path for path in paths if files[path].read().startswith(_START))


def exempted(files: Files, paths: Iterable[str]) -> Files:
    """A skill's files, with attributes that keep LFS from the pointers among these paths."""
    result = dict(files)
    for path in pointers(files, paths):
        # The attributes in a file's own folder have the last word.
        folder, slash, name = path.rpartition("/")
        place = folder + slash + _ATTRIBUTES
        text = result[place].read() if place in result else b""
        if _HEADING not in text:
            text += _HEADING
        rule = f"/{_as_pattern(name)} !filter !diff !merge\n"
        result[place] = File.of(FILE, text + rule.encode())
    return result


def _as_pattern(name: str) -> str:
    """A file's name as a pattern in `.gitattributes`, with its wildcards and spaces escaped."""
    return re.sub(r"[*?\[]", r"\\\g<0>", name).replace(" ", "[[:space:]]")


def as_published(files: Files) -> Files:
    """A skill's files without what `exempted` added."""
    result = dict(files)
    for path, file in files.items():
        if path.endswith(_ATTRIBUTES) and _HEADING in file.read():
            own = file.read().partition(_HEADING)[0]
            if own:
                result[path] = File.of(file.mode, own)
            else:
                del result[path]
    return result
