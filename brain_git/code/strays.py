"""A quick guess at the pages whose code has moved to a file, for the hook on every tool call.

It starts no process and parses nothing. `moves` has the real answer.
"""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from brain_git.code import covers

_MAX_BYTES = 2_000_000
_MENTIONED = r"(?<![.\w])\w+"
_DEFINED = r"\b(?:def|class|function|fn|func|fun|const|struct|enum|interface|trait) (\w+)"


def pages(top: Path, covers_fields: Iterable[tuple[str, str]], path: str) -> list[str]:
    """The pages with an anchor whose file or folder is gone, or whose symbol may now be at a path.

    `covers_fields` has each page's path, with the unparsed text of its `covers`.
    """
    ending = posixpath.splitext(path)[1]

    @cache
    def may_have_moved(anchor: str) -> bool:
        """Whether an anchor's place is gone, or its symbol has left its file and is named here."""
        glob, name = covers.split(anchor)
        if not os.path.lexists(f"{top}/{covers.stem(anchor)}"):
            return True
        if not name or glob == path or not glob.endswith(ending):
            return False
        parts = re.findall(r"\w+", name)
        is_named_here = names_in(path, _MENTIONED).issuperset(parts[-1:])
        return is_named_here and not names_in(glob, _DEFINED).issuperset(parts)

    @cache
    def names_in(path: str, pattern: str) -> set[str]:
        return _names(top / path, pattern)

    strays = []
    for page, spelled in covers_fields:
        anchors = [anchor.strip(' "[]') for anchor in spelled.split(",")]
        if any(map(may_have_moved, anchors)):
            strays.append(page)
    return strays


def _names(file: Path, pattern: str) -> set[str]:
    """The names that a pattern finds in a file."""
    # `Path.is_file` raises for a very long name.
    if not os.path.isfile(file) or file.stat().st_size > _MAX_BYTES:  # noqa: PTH113
        return set()
    return set(re.findall(pattern, file.read_text("utf-8", "replace")))
