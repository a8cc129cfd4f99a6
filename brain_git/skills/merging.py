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
    joined: list[str] = []
    merge_file = partial(_merge_file, prefer=prefer, joined=joined)
    merged = merge.merge_files(_side(base), _side(local), _side(new), merge_file=merge_file)
    files = dict(local)
    for path, edit in merged.edits.items():
        if edit is None:
            files.pop(path, None)
        elif isinstance(edit, merge.MergedFile):
            files[path] = File.of(*edit)
        else:
            files[path] = new[path]

    conflicts = list(merged.conflicts)
    if prefer != "theirs":
        files |= _dropped_skills_to_keep(base, local, new, conflicts)
    if not prefer:
        return Outcome(files, merged.conflicts, joined)
    for path in _inside(files, conflicts):
        del files[path]
    preferred = local if prefer == "ours" else new
    files |= _inside(preferred, conflicts)
    return Outcome(files, joined=joined)


def _dropped_skills_to_keep(
    base: Files, local: Files, new: Files, conflicts: list[str]
) -> dict[str, File]:
    """All the user's files of each skill in a plugin that upstream dropped, if one conflicts.

    The edited file would be of no use without the others.
    """
    folders = []
    for folder in edited_and_gone(base, local, new):
        if any(within(path, [folder]) for path in conflicts):
            folders.append(folder)
    return _inside(local, folders)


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
    is_binary = any(b"\0" in data for data in (base, ours, theirs))
    if not base or is_binary:
        return merge_text(base, ours, theirs)
    if b"\r\n" not in base:
        ours = ours.replace(b"\r\n", b"\n")  # Saving with CRLF does not change every line.
    # The trials prefer no side, since that would hide a conflict.
    needs_prose_rules = prose.is_prose(path) and merge.merge_text(base, ours, theirs).conflict
    if not needs_prose_rules:
        return merge_text(base, ours, theirs)
    trial = prose.merge(base, ours, theirs, merge.merge_text)
    if not trial.conflict:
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
