"""Merging the lock skill by skill."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from brain_git.formats import lock
from brain_git.formats.lock import Lock, LockEntry
from brain_git.git.merge import Markers, agree
from brain_git.history.merge.prose import MergedText, lines

_CONTENT = ("source", "version", "commit", "tree", "type", "via", "follows", "url", "path")
"""The fields that say what was installed. They make sense only together."""

# Where each side is in what `agree` returns: one value if they agree, and else ours and theirs.
_OURS = 0
_THEIRS = -1


def merge(base: str, ours: str, theirs: str, markers: Markers) -> MergedText:
    """Merge three locks. An empty text stands for no lock, and results if no skill is left."""
    old, mine, other = map(lock.parse, (base, ours, theirs))
    entries = {}
    for name in sorted({*old.installed, *mine.installed, *other.installed}):
        versions = [side.installed.get(name) for side in (old, mine, other)]
        entries[name] = _entry(*versions)
    settings = _keys(old.other, mine.other, other.other)
    folders = _folders(old, mine, other)
    headings = [side.heading for side, text in ((mine, ours), (other, theirs)) if text]
    heading = max(headings, key=lambda heading: (heading != old.heading, heading))

    def resolved(side: int) -> str:
        """The lock, with each disagreement settled for one side."""
        chosen = {}
        for name, sides in entries.items():
            entry = sides[side]
            if entry:
                chosen[name] = entry
        extra = {key: sides[side] for key, sides in settings.items() if sides[side] is not None}
        both_keep_it = ours and theirs
        if not (chosen or extra or both_keep_it):
            return ""
        return lock.render(Lock(chosen, folders[side], extra, heading))

    for_us, for_them = resolved(_OURS), resolved(_THEIRS)
    if for_us == for_them:
        return MergedText(for_us)
    disputed = ", ".join(name for name, sides in entries.items() if len(sides) > 1)
    # With no base, exactly the lines on which the two readings differ get markers.
    marked = lines(["", for_us or "\n", for_them or "\n"], markers)
    return MergedText(marked.text, f"the two sides disagree about {disputed or 'its settings'}")


def _folders(base: Lock, ours: Lock, theirs: Lock) -> list[str]:
    """The merged folder of the skills; or both, if the sides chose different ones."""
    merged = agree(base.skills_dir, ours.skills_dir, theirs.skills_dir)
    named = [folder for folder in merged if folder]
    return named or [max(ours.skills_dir, theirs.skills_dir)]


def _entry(
    base: LockEntry | None, ours: LockEntry | None, theirs: LockEntry | None
) -> list[LockEntry | None]:
    """The merged entry; or both, if they cannot be reconciled."""
    settled = agree(base, ours, theirs)
    if len(settled) == 1 or not (ours and theirs):
        return settled
    sides = base or LockEntry(), ours, theirs
    contents = agree(*map(_content, sides))
    same_files = ours.tree and ours.tree == theirs.tree
    if len(contents) > 1 and not same_files:
        return settled
    merged: dict[str, Any] = dict(zip(_CONTENT, max(contents), strict=True))
    merged["installed_at"] = max(agree(*(side.installed_at for side in sides)))
    for field in fields(LockEntry):
        if field.name in merged:
            continue
        values = agree(*(getattr(side, field.name) for side in sides))
        if len(values) > 1:
            return settled
        merged[field.name] = values[0]
    return [replace(ours, **merged)]


def _content(entry: LockEntry) -> list[Any]:
    return [getattr(entry, name) for name in _CONTENT]


def _keys(
    base: Mapping[str, Any], ours: Mapping[str, Any], theirs: Mapping[str, Any]
) -> dict[str, list[Any]]:
    """For each key, the merged value; or both, if the sides disagree. None is a missing key."""
    keys = sorted({*base, *ours, *theirs})
    return {key: agree(base.get(key), ours.get(key), theirs.get(key)) for key in keys}
