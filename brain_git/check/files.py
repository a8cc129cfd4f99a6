"""Reading the files of a change, up to the limits, and pairing those that were renamed."""

import posixpath
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from brain_git.check.diff import ChangedFile, Hunk, Line, Unread
from brain_git.errors import BrainError
from brain_git.formats.text import is_binary, legible
from brain_git.git import text_diff
from brain_git.git.entries import SUBMODULE, SYMLINK, Entry
from brain_git.git.snapshot import Snapshot

MAX_FILES = 5_000
MAX_FILE_BYTES = 1_000_000
MAX_BYTES = 50_000_000
"""Of all the files that are read, before the change or after it."""


class TooLargeError(BrainError):
    """The change is past a limit, and nothing of it was judged."""

    def __init__(self, size: str) -> None:
        hint = "check it in smaller parts, and have git ignore any files that a build has made"
        super().__init__(f"the change is too large to check: it has {size}", hint)


class _Side(NamedTuple):
    """The changed files as one snapshot has them."""

    texts: dict[str, str]
    unread: dict[str, Unread]

    def texts_but(self, paths: set[str]) -> dict[str, str]:
        """The texts of all the files except these."""
        return {path: text for path, text in self.texts.items() if path not in paths}


def read(before: Snapshot, after: Snapshot, paths: Collection[str]) -> list[ChangedFile]:
    """Those of these files that differ between two snapshots, in the order of their paths."""
    if len(paths) > MAX_FILES:
        raise TooLargeError(f"over {MAX_FILES:,} files")
    old_entries, new_entries = _differing(before, after, paths)
    old = _read_side(before, old_entries)
    new = _read_side(after, new_entries)
    unread = old.unread | new.unread
    files = []

    moved = _moved_unchanged(old_entries, new_entries)
    for path, old_path in moved.items():
        text = new.texts.get(path, "")
        files.append(ChangedFile(path, old_path, old=text, new=text, unread=unread.get(path)))
    done = {*moved, *moved.values()}

    for path in unread.keys() - done:
        former = path if path in old_entries else None
        is_deleted = path not in new_entries
        files.append(ChangedFile(path, former, is_deleted, unread=unread[path]))
    done.update(unread)

    files += _edited(old.texts_but(done), new.texts_but(done))
    return sorted(files, key=lambda file: file.path)


def _edited(olds: dict[str, str], news: dict[str, str]) -> list[ChangedFile]:
    """Compare the old texts with the new, line by line. Git pairs those that were renamed."""
    return [_with_lines(pair, olds, news) for pair in text_diff.compare(olds, news)]


def _differing(
    before: Snapshot, after: Snapshot, paths: Collection[str]
) -> tuple[dict[str, Entry], dict[str, Entry]]:
    """The old and the new entries of the files whose content differs."""
    old_entries = {}
    new_entries = {}
    for path in sorted(paths):
        old = before.entry(path)
        new = after.entry(path)
        if old and new and old.oid == new.oid:
            continue
        if old:
            old_entries[path] = old
        if new:
            new_entries[path] = new
    return old_entries, new_entries


def _moved_unchanged(old: dict[str, Entry], new: dict[str, Entry]) -> dict[str, str]:
    """Map the new path of each file that moved without an edit to its old path.

    Of several deleted copies, one with the same file name is preferred.
    """
    gone = defaultdict(list)
    for path, entry in old.items():
        if path not in new:
            gone[entry.oid].append(path)
    moved = {}
    for path, entry in new.items():
        sources = gone[entry.oid]
        if path in old or not sources:
            continue
        name = posixpath.basename(path)
        namesakes = [source for source in sources if posixpath.basename(source) == name]
        moved[path] = (namesakes or sources)[0]
        sources.remove(moved[path])
    return moved


def _read_side(snapshot: Snapshot, entries: dict[str, Entry]) -> _Side:
    """The text of each file, or the reason that it has none. A large file is never loaded."""
    side = _Side({}, {})
    plain = []
    for path, entry in entries.items():
        reason = _why_not_plain(snapshot, path, entry)
        if reason:
            side.unread[path] = reason
        else:
            plain.append((path, entry.oid))

    small = []
    total = 0
    for (path, oid), size in zip(plain, snapshot.sizes(plain), strict=True):
        if size > MAX_FILE_BYTES:
            side.unread[path] = "large"
        else:
            small.append((path, oid))
            total += size
    if total > MAX_BYTES:
        raise TooLargeError(f"over {MAX_BYTES // 10**6} MB of files")

    for (path, _), data in zip(small, snapshot.contents(small), strict=True):
        text = legible(data)
        if is_binary(text.encode()):
            side.unread[path] = "binary"
        else:
            side.texts[path] = text
    return side


def _why_not_plain(snapshot: Snapshot, path: str, entry: Entry) -> Unread | None:
    """Why a file has no text, if its mode or its filter tells that without reading it."""
    if entry.mode == SUBMODULE:
        return "submodule"
    if entry.mode == SYMLINK:
        return "link"
    if snapshot.repo.filters.driver(path) == "lfs":
        return "binary"
    return None


def _with_lines(
    pair: text_diff.TextChange, olds: dict[str, str], news: dict[str, str]
) -> ChangedFile:
    """The file for a pair of texts, with the lines of each hunk."""
    old = olds[pair.old] if pair.old else ""
    new = news[pair.new] if pair.new else ""
    old_lines = old.split("\n")
    new_lines = new.split("\n")
    hunks = []
    for replaced in pair.replaced:
        removed = [Line(number, old_lines[number - 1]) for number in replaced.old]
        added = [Line(number, new_lines[number - 1]) for number in replaced.new]
        hunks.append(Hunk(removed, added, max(replaced.new.start, 1)))
    path = pair.new or pair.old or ""
    return ChangedFile(path, pair.old, is_deleted=pair.new is None, old=old, new=new, hunks=hunks)
