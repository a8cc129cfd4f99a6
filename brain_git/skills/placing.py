"""The edits that every skill operation is made of: a folder's files, the lock and the record."""

from collections.abc import Mapping
from dataclasses import replace

from brain_git.formats import lock
from brain_git.formats.lock import Locked
from brain_git.formats.text import in_style_of
from brain_git.git.trees import Files
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change, Owner, Tag
from brain_git.store.view import View

Content = Mapping[str, bytes]
"""The bytes, by blob id, of files that are not yet in the repository."""


def put_files(
    inventory: Inventory,
    change: Change,
    folder: str,
    old: Files,
    new: Files,
    content: Content | None = None,
) -> None:
    """Turn a folder's `old` files into `new`, whose blobs are stored or are in `content`.

    The caller has weighed the old files, so they may be replaced even if they are uncommitted.
    """
    for path in {**new, **old}:
        target, entry = f"{folder}/{path}", new.get(path)
        if path in old:
            inventory.view.snapshot.read(target)
        if entry is None:
            change.delete(target)
        elif content and entry.oid in content:
            change.write(target, content[entry.oid], mode=entry.mode)
        else:
            change.graft(target, entry)


def discard_edits(change: Change, folder: str) -> None:
    """Mark a folder's uncommitted edits as overwritten, not as taken into the commit."""
    for path, edit in change.edits.items():
        if path.startswith(f"{folder}/"):
            change.edits[path] = edit._replace(owner=Owner.GENERATED)


def unstored(inventory: Inventory, files: Files) -> Content:
    """The bytes of those of the work tree's files that git has never stored."""
    view = inventory.view
    fresh = [entry for entry in files.values() if entry.oid not in view.repo.objects]
    return {entry.oid: view.snapshot.blob(entry.oid) for entry in fresh}


def write_lock(inventory: Inventory, change: Change, entries: Mapping[str, Locked | None]) -> None:
    """Set entries of the lock, or remove those that are None. An empty lock of ours goes."""
    view, new = inventory.view, inventory.lock.with_entries(entries)
    if new.installed or new.other or new.heading != lock.HEADING:
        text = lock.render(replace(new, skills_dir=inventory.folder, heading=_heading(inventory)))
        change.write(view.layout.lock, in_style_of(view.text(view.layout.lock) or "", text))
    else:
        change.delete(view.layout.lock)


def record(change: Change, operation: str, name: str, locked: Locked) -> None:
    """Name a skill that arrives in the commit's trailers, and tag it."""
    origin = f"{locked.url}@{locked.commit}" if locked.commit else locked.url or locked.source
    change.trailers += [("Brain-Skill", name), ("Brain-Source", origin)]
    what = " ".join(filter(None, [operation.capitalize(), name, locked.version]))
    change.tags.append(Tag(name, locked.version or None, f"{what} from {origin}"))


def _heading(inventory: Inventory) -> str:
    is_new = not inventory.view.snapshot.exists(inventory.view.layout.lock)
    return lock.HEADING if is_new else inventory.lock.heading


def base_folder(view: View, name: str) -> str:
    """Where upstream's version of an edited skill is kept, if its registry has no history."""
    return f"{view.layout.skill_configs}/.upstream/{name}"
