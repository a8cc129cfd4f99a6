"""What a commit did to the code, line by line."""

from typing import NamedTuple

from brain_git.code import covers, undo_lines
from brain_git.formats.text import clean, is_binary
from brain_git.git import revisions, text_diff
from brain_git.git.entries import EXECUTABLE, FILE
from brain_git.git.log import Commit
from brain_git.git.snapshot import Snapshot
from brain_git.store.view import View

_MOST_FILES = 100
_MAX_BYTES = 1_000_000


class CodeEdit(NamedTuple):
    """One file of a commit."""

    path: str
    old: str
    new: str
    removed: list[int]
    added: list[int]
    """The numbers of lines, from 1."""


def edits_of(view: View, commit: Commit) -> list[CodeEdit]:
    """A commit's edits to source code; if there are none, to settings; else to any file."""
    paths = [path for path in commit.paths if covers.is_code(view, path)]
    for kind in ("source", "setting"):
        of_kind = [path for path in paths if undo_lines.kind(path) == kind]
        if of_kind:
            paths = of_kind
            break
    if len(paths) > _MOST_FILES:
        return []
    before = Snapshot(view.home, revisions.tree_of(view.home, commit.first_parent))
    after = Snapshot(view.home, commit.tree)
    old = {path: text_of(before, path) or "" for path in paths}
    new = {path: text_of(after, path) or "" for path in paths}
    edits = []
    for pair in text_diff.compare(old, new):
        path = pair.new or pair.old or ""
        edit = CodeEdit(path, old[path], new[path], [], [])
        for replaced in pair.replaced:
            edit.removed.extend(replaced.old)
            edit.added.extend(replaced.new)
        edits.append(edit)
    return edits


def text_of(snapshot: Snapshot, path: str) -> str | None:
    """A file's text. None if it is missing, binary, too large, or no ordinary file."""
    entry = snapshot.entry(path)
    if not entry or entry.mode not in (FILE, EXECUTABLE):
        return None
    [size] = snapshot.sizes([(path, entry.oid)])
    if size > _MAX_BYTES:
        return None
    data = snapshot.read(path) or b""
    if is_binary(data):
        return None
    return clean(data.decode(errors="replace"))
