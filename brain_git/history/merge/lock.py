"""Merging the lock skill by skill."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from brain_git.formats import lock
from brain_git.formats.lock import Lock, LockEntry
from brain_git.git.merge import Markers, agree
from brain_git.history.merge.prose import Text, lines

_CONTENT = ("source", "version", "commit", "tree", "type", "via", "follows", "url", "path")
"""The fields that say what was installed. They make sense only together."""


def merge(base: str, ours: str, theirs: str, markers: Markers) -> Text:
    """An empty text stands for no lock, and is the result when no skill is left."""
    old, mine, other = map(lock.parse, (base, ours, theirs))
    names = sorted({*old.installed, *mine.installed, *other.installed})
    entries = {
        name: _entry(*(side.installed.get(name) for side in (old, mine, other))) for name in names
    }
    settings = _keys(old.other, mine.other, other.other)
    folders = list(filter(None, agree(old.skills_dir, mine.skills_dir, other.skills_dir)))
    folders = folders or [max(mine.skills_dir, other.skills_dir)]
    headings = [side.heading for side, text in ((mine, ours), (other, theirs)) if text]
    heading = max(headings, key=lambda heading: (heading != old.heading, heading))

    def resolved(side: int) -> str:
        """The lock, with each disagreement settled for one side."""
        chosen = {name: entry for name, sides in entries.items() if (entry := sides[side])}
        extra = {key: sides[side] for key, sides in settings.items() if sides[side] is not None}
        if not (chosen or extra or (ours and theirs)):
            return ""
        return lock.render(Lock(chosen, folders[side], extra, heading))

    if resolved(0) == resolved(-1):
        return Text(resolved(0))
    disputed = ", ".join(name for name, sides in entries.items() if sides[1:]) or "its settings"
    # With no base, exactly the lines on which the two readings differ get markers.
    marked = lines(["", resolved(0) or "\n", resolved(-1) or "\n"], markers)
    return Text(marked.text, f"the two sides disagree about {disputed}")


def _entry(
    base: LockEntry | None, ours: LockEntry | None, theirs: LockEntry | None
) -> list[LockEntry | None]:
    """The merged entry; or both, if they cannot be reconciled."""
    settled = agree(base, ours, theirs)
    if len(settled) == 1 or not (ours and theirs):
        return settled
    sides = base or LockEntry(), ours, theirs
    contents = agree(*([getattr(side, name) for name in _CONTENT] for side in sides))
    if contents[1:] and not (ours.tree and ours.tree == theirs.tree):
        return settled
    merged: dict[str, Any] = dict(zip(_CONTENT, max(contents), strict=True))
    merged["installed_at"] = max(agree(*(side.installed_at for side in sides)))
    for name in (field.name for field in fields(LockEntry) if field.name not in merged):
        merged[name], *rival = agree(*(getattr(side, name) for side in sides))
        if rival:
            return settled
    return [replace(ours, **merged)]


def _keys(*sides: Mapping[str, Any]) -> dict[str, list[Any]]:
    keys = sorted(set[str]().union(*sides))
    return {key: agree(*(side.get(key) for side in sides)) for key in keys}
