"""Merging the user's files of a skill with upstream's new ones."""

import posixpath
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from brain_git.formats import skill
from brain_git.git import merge, trees
from brain_git.git.entries import Entry, within
from brain_git.git.merge import Markers, Merged
from brain_git.git.trees import File, Files
from brain_git.skills import prose

Preference = Literal["ours", "theirs"] | None

_MARKERS = Markers("local", "upstream")


@dataclass
class Outcome:
    """The result of a merge."""

    files: dict[str, File]
    conflicts: dict[str, str] = field(default_factory=dict)
    """The reason, by path."""
    joined: list[str] = field(default_factory=list)
    """The files in which the user's text was kept beside upstream's, where git sees a conflict."""


def merge_skill(base: Files, local: Files, new: Files, prefer: Preference) -> Outcome:
    """Merge three versions of a skill. `prefer` settles every conflict."""
    result = Outcome(dict(local))
    merge_file = partial(_merge_file, prefer=prefer, joined=result.joined)
    merged = merge.merge_files(_side(base), _side(local), _side(new), merge_file=merge_file)
    for path, edit in merged.edits.items():
        if edit is None:
            result.files.pop(path, None)
        elif isinstance(edit, merge.MergedFile):
            result.files[path] = File.of(*edit)
        else:
            result.files[path] = new[path]
    unsettled = list(merged.conflicts)
    if prefer != "theirs":
        # A plugin's skill that upstream dropped is of no use without its other files.
        dropped = edited_and_gone(base, local, new)
        kept = [folder for folder in dropped if any(within(path, [folder]) for path in unsettled)]
        result.files |= _inside(local, kept)
    if not prefer:
        result.conflicts = merged.conflicts
        return result
    for path in _inside(result.files, unsettled):
        del result.files[path]
    result.files |= _inside(local if prefer == "ours" else new, unsettled)
    return result


def edited_and_gone(base: Files, local: Files, new: Files) -> list[str]:
    """The folders of a plugin's skills that the user edited, and that upstream no longer has."""
    edited = trees.differing(base, local)
    folders = []
    for path in sorted(base.keys() - new.keys()):
        folder, name = posixpath.split(path)
        if name == skill.FILE and any(within(each, [folder]) for each in edited):
            folders.append(folder)
    return folders


def relocated(files: Files, moves: Mapping[str, str], but: Collection[str] = ()) -> Files:
    """The files after some of their folders have moved. Those in `but` stay."""
    result = dict(files)
    for old, new in moves.items():
        for path in _inside(files, [old]):
            if path in result and path not in but:
                result[new + path.removeprefix(old)] = result.pop(path)
    return result


def _merge_file(
    path: str, base: bytes, ours: bytes, theirs: bytes, *, prefer: Preference, joined: list[str]
) -> Merged:
    """Merge one file. Its path is added to `joined` if only the rules for prose could do that."""
    merge_text = partial(merge.merge_text, markers=_MARKERS, prefer=prefer)
    if not base or any(b"\0" in data for data in (base, ours, theirs)):
        return merge_text(base, ours, theirs)
    if b"\r\n" not in base:
        ours = ours.replace(b"\r\n", b"\n")  # Saving with CRLF does not change every line.
    if not prose.is_prose(path) or not merge.merge_text(base, ours, theirs).conflict:
        return merge_text(base, ours, theirs)
    if not prose.merge(base, ours, theirs, merge.merge_text).conflict:
        joined.append(path)
    return prose.merge(base, ours, theirs, merge_text)


def _side(files: Files) -> merge.Side:
    listed = {path: Entry(file.mode, file.digest) for path, file in files.items()}
    return merge.Side(listed, lambda path: files[path].read())


def _inside(files: Files, places: list[str]) -> dict[str, File]:
    """The files that are at or below these places."""
    if not places:
        return {}
    return {path: file for path, file in files.items() if within(path, places)}
