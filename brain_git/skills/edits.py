"""The edits that every skill operation is made of: a folder's files, the lock and the record."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from brain_git.errors import BrainError
from brain_git.formats import lock
from brain_git.formats.lock import LockEntry
from brain_git.formats.text import count, in_style_of
from brain_git.formats.trailers import Key, Record
from brain_git.git.trees import Files
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change, Owner, Tag

_NAMED_IN_SUBJECT = 3


def put_files(inventory: Inventory, change: Change, folder: str, old: Files, new: Files) -> None:
    """Turn a folder's `old` files into `new`. The old ones are replaced even if uncommitted."""
    present = inventory.everything_in(folder)
    for path in {**new, **old}:
        target = f"{folder}/{path}"
        if path in old and path in present:
            change.expect(target, present[path].entry)
        elif path in old:
            change.expect(target, inventory.view.snapshot.entry(target))
        if path in new:
            change.write(target, new[path].read(), mode=new[path].mode, exact=True)
        else:
            change.delete(target)


def remove_folder(inventory: Inventory, change: Change, folder: str) -> None:
    """Delete all of a folder's files, those on disk and those that only the last commit has."""
    files = {**inventory.committed.everything_in(folder), **inventory.everything_in(folder)}
    put_files(inventory, change, folder, files, {})


def left_plain(inventory: Inventory, files: Files, folder: str, target: str) -> list[str]:
    """The files that git encrypts in `folder`, and would commit as plain text in `target`."""
    repo = inventory.view.repo
    secret = repo.filters.encrypted(f"{folder}/{path}" for path in files)
    copies = [f"{target}/{path}" for path in files if f"{folder}/{path}" in secret]
    return sorted(set(copies) - repo.filters.encrypted(copies) - repo.ignored(copies))


def refuse_plain_copy(inventory: Inventory, files: Files, folder: str, target: str) -> None:
    """Raise if copying these files to `target` would commit encrypted ones as plain text."""
    plain = left_plain(inventory, files, folder, target)
    if plain:
        raise BrainError(
            f"git encrypts {folder}, but would commit {plain[0]} as plain text",
            f"give {target}/** the same filter in .gitattributes, then try again",
        )


def discard_edits(change: Change, folder: str) -> None:
    """Mark a folder's uncommitted edits as overwritten, not as taken into the commit."""
    for path, edit in change.edits.items():
        if path.startswith(f"{folder}/"):
            change.edits[path] = edit._replace(owner=Owner.GENERATED)


def write_lock(
    inventory: Inventory, change: Change, entries: Mapping[str, LockEntry | None]
) -> None:
    """Set entries of the lock, or remove those that are None. An empty lock of ours goes."""
    view = inventory.view
    new = inventory.lock.with_entries(entries)
    if new.installed or new.other or new.heading != lock.HEADING:
        text = lock.render(replace(new, skills_dir=inventory.folder, heading=_heading(inventory)))
        change.write(view.layout.lock, in_style_of(view.text(view.layout.lock) or "", text))
    else:
        change.delete(view.layout.lock)


def record(change: Change, operation: str, name: str, locked: LockEntry) -> None:
    """Record a new version of a skill in the commit's trailers, and tag it."""
    origin = locked.url or locked.source
    if locked.commit:
        origin = f"{locked.url}@{locked.commit}"
    change.record.add(Key.SKILL, name)
    change.record.add(Key.SOURCE, origin)
    what = " ".join(filter(None, [operation.capitalize(), name, locked.version]))
    change.tags.append(Tag(name, locked.version or None, f"{what} from {origin}"))


def describe(change: Change, operation: str, entries: Mapping[str, LockEntry]) -> None:
    """Give the change its subject and body."""
    with_versions = []
    lines = []
    for name, entry in entries.items():
        title = f"{name} {entry.version}".strip()
        with_versions.append(title)
        lines.append(f"- {title} from {entry.source}")
    if len(entries) == 1:
        change.subject = subject(operation, with_versions)
    else:
        change.subject = subject(operation, list(entries))
    change.body = "\n".join(lines)


def subject(operation: str, names: Sequence[str]) -> str:
    """A commit's subject, which names a few skills and counts many."""
    if len(names) <= _NAMED_IN_SUBJECT:
        return f"{operation} {', '.join(names)}"
    return f"{operation} {count(len(names), 'skill')}"


def new_change(operation: str, names: Sequence[str]) -> Change:
    """An empty change with the subject and trailers of an operation on these skills."""
    return Change(subject(operation, names), record=Record(operation, skills=names))


def _heading(inventory: Inventory) -> str:
    """The comment at the top of the lock: ours for a new one, else the one that it has."""
    is_new = not inventory.view.snapshot.exists(inventory.view.layout.lock)
    return lock.HEADING if is_new else inventory.lock.heading
