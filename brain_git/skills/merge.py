"""The three-way merge of a skill: what upstream had, what the user made of it, and what is new."""

import re
from typing import NamedTuple

from brain_git.git import entries, trees
from brain_git.git import merge as merging
from brain_git.git.merge import Markers, Merged
from brain_git.git.snapshot import stored_id
from brain_git.git.trees import Files
from brain_git.skills import placing
from brain_git.skills.inventory import Inventory

_MARKERS = Markers("local", "upstream")
# Skills talk about git, so markers that we must find again are longer than any in their text.
_PRIVATE = _MARKERS._replace(size=41)
_HUNK = re.compile(
    rb"^<{41} local\r?\n(.*?)(?:^\|{41} base\r?\n.*?)?^={41}\r?\n(.*?)^>{41} upstream\r?\n",
    re.MULTILINE | re.DOTALL,
)


class Outcome(NamedTuple):
    files: Files
    conflicts: dict[str, str]


def merge(
    inventory: Inventory, name: str, base: Files, local: Files, new: Files, side: str | None
) -> Outcome:
    """`side` is `ours` or `theirs` to settle each conflict that way and merge all the rest."""
    repo = inventory.view.repo
    store_local(inventory, name, local)

    def as_side(files: Files) -> merging.Side:
        return merging.Side(files, lambda path: repo.objects.read(files[path].oid))

    def merge_file(_path: str, old: bytes, ours: bytes, theirs: bytes) -> Merged:
        if not any(b"\0" in data for data in (old, ours, theirs)):
            ours = _with_line_ends_of(old, ours)
        if not side:
            return merging.merge_text(old, ours, theirs, _MARKERS)
        data, conflict = merging.merge_text(old, ours, theirs, _PRIVATE)
        settled, hunks = _HUNK.subn(rb"\1" if side == "ours" else rb"\2", data)
        return Merged(settled, None if hunks else conflict)

    merged = merging.merge_files(as_side(base), as_side(local), as_side(new), merge_file=merge_file)
    files = {path: entry for path, entry in local.items() if path not in merged.edits}
    for path, edit in merged.edits.items():
        if isinstance(edit, merging.Content):
            files[path] = entries.Entry(edit.mode, repo.objects.write(edit.data))
        elif edit:
            files[path] = edit
    if not side:
        return Outcome(files, merged.conflicts)
    winner, unsettled = local if side == "ours" else new, list(merged.conflicts)
    if unsettled:
        files = {path: e for path, e in files.items() if not entries.within(path, unsettled)}
        files |= {path: e for path, e in winner.items() if entries.within(path, unsettled)}
    return Outcome(files, {})


def store_local(inventory: Inventory, name: str, files: Files) -> None:
    """Store uncommitted files as `git add` would, so that they can be merged and compared."""
    view, folder = inventory.view, inventory.folder_of(name)
    content = placing.unstored(inventory, files)
    for path, entry in files.items():
        if entry.oid in content:
            data = content[entry.oid]
            stored_id(view.repo, view.snapshot.tree, f"{folder}/{path}", data, write=True)


def stored_tree(inventory: Inventory, name: str, files: Files) -> str:
    """Store a skill's files as a tree, by whose id they can be had again."""
    store_local(inventory, name, files)
    return trees.tree_id(files, inventory.view.repo.objects.write)


def _with_line_ends_of(base: bytes, edited: bytes) -> bytes:
    """An editor that saves CRLF has not thereby changed every line."""
    return edited.replace(b"\r\n", b"\n") if base and b"\r\n" not in base else edited
