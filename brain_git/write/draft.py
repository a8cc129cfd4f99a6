"""A change laid against HEAD and the work tree: what is committed, and what is only written."""

import os
import posixpath
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from brain_git.errors import BrainError
from brain_git.formats.text import count, some
from brain_git.formats.trailers import Key, Record
from brain_git.git import entries
from brain_git.git.entries import EXECUTABLE, FILE, SUBMODULE, SYMLINK, Difference, Entry
from brain_git.git.index import Index, unmerged
from brain_git.git.objects import NewFile, patch
from brain_git.git.refs import RaceError
from brain_git.git.repository import Head, Repository
from brain_git.git.snapshot import Snapshot, Staged, WorkTree
from brain_git.store.change import Change, Edit, Owner, WriteMode
from brain_git.write import record


class Draft:
    """One attempt at a write. Until `store`, it changes nothing at all.

    A staged write is a commit to the index: what is staged is its base, in the place of HEAD.
    """

    def __init__(self, repo: Repository, head: Head, mode: WriteMode) -> None:
        self.repo = repo
        self.head = head
        self.commits = mode is not WriteMode.FILES
        """Whether git takes the write in, as a commit or as staged files."""
        self.stages = mode is WriteMode.STAGE
        self.base = Staged(repo, head.tree) if self.stages else Snapshot(repo, head.tree)
        self.work = WorkTree(repo, head.tree, self.base)
        self.change = Change()
        self.committed: dict[str, Edit] = {}
        """The edits that make the commit differ from HEAD."""
        self.written: dict[str, Edit] = {}
        """The edits that make the work tree differ from what it is."""
        self.tree: str | None = None
        """The commit's tree, once it is stored."""
        self.uncommitted: Difference = {}
        """The user's edits that the commit takes in or replaces: each file as it was on disk."""
        self._found: Difference = {}
        """What was on disk at each path when its edit was placed."""
        self._stamps: dict[str, entries.FileStamp | None] = {}
        self._sound_folders = {""}
        """The folders that are known to be no links, files or other repositories."""
        self._cleared: set[Path] = set()
        self._replaced: dict[str, bytes] = {}
        """The uncommitted text that edits replace, of which git is given a copy."""
        self._index = Index(repo, repo.git_dir / "index")
        self._staged: Difference | None = None
        self._staged_in: object = None
        """The version of the index that `_staged` is from."""
        self._next_index: Index | None = None

    @property
    def paths(self) -> list[str]:
        return sorted(self.committed.keys() | self.written.keys())

    def begin(self, change: Change) -> None:
        """Take on an operation's change, and sort its edits."""
        self.change = change
        self._cleared = change.moves.cleared()
        self.add(change.edits)

    def add(self, edits: Mapping[str, Edit]) -> None:
        """Sort edits into the commit and the work tree, and refuse those that would lose work."""
        self.change.edits |= edits
        ignored: set[str] = set()
        if self.commits and not self.change.commit:
            ignored = self.repo.ignored([path for path in edits if not self.base.exists(path)])
        texts = [path for path, edit in edits.items() if _is_text(edit) and path not in ignored]
        self.repo.filters.converted(texts)  # One question to git for them all.
        for path, edit in edits.items():
            self._place(path, edit, commits=self.commits and path not in ignored)
        self.repo.filters.refuse_opaque(path for path in texts if path in self.committed)
        left_out = sorted(ignored & self.written.keys())
        if left_out:
            self.change.notes.append(f"ignored by git, so not committed: {some(left_out, 1)}")

    def described(self) -> Change:
        """The change as the commit's message tells of it: by name only, if a file is encrypted."""
        change = self.change
        if self.uncommitted:
            trailers = Record()
            trailers.extend(change.record)
            trailers.add(Key.UNCOMMITTED, count(len(self.uncommitted), "file"))
            change = replace(change, record=trailers)
        if not change.commit and self.repo.filters.encrypted(self.committed):
            return record.discreet(change)
        return change

    def is_on_disk(self, path: str) -> bool:
        """Whether a file or a link is at this path.

        One that is reached through a link, where a folder was or will be, is another file.
        """
        file = self.repo.top / path
        return bool(entries.stamp(file)) and file.parent.resolve() == file.parent

    def edited(self) -> list[str]:
        """The written paths that are plain files on disk, and stay so."""
        paths = []
        for path, edit in self.written.items():
            if _is_plain(edit.entry) and _is_plain(self._found[path]) and self.is_on_disk(path):
                paths.append(path)
        return paths

    def is_as_committed(self) -> bool:
        """Whether each written file goes from what HEAD has to what the commit has."""
        return all(
            path in self.committed and self._found[path] == self.base.entry(path)
            for path in self.written
        )

    def replaceable(self) -> list[str]:
        """The paths with uncommitted changes that this write has been allowed to replace."""
        staged = self._staged_changes()
        return [path for path in self.committed if path in staged or self._has_edits_on_disk(path)]

    def _has_edits_on_disk(self, path: str) -> bool:
        """Whether the file on disk is there, and is not the committed one."""
        disk = self._found[path]
        return disk is not None and disk != self.base.entry(path)

    def _place(self, path: str, edit: Edit, *, commits: bool) -> None:
        """Put an edit in `written` if it changes the disk, in `committed` if it changes HEAD."""
        self.committed.pop(path, None)
        self.written.pop(path, None)
        self.uncommitted.pop(path, None)
        self._stamps[path] = entries.stamp(self.repo.top / path)
        old = self.base.entry(path)
        disk = self._on_disk(path, old)
        self._found[path] = disk
        if edit.owner is Owner.UNTRACKED:
            if commits and old:
                self.committed[path] = edit
            return
        edit = self._identified(path, edit, disk)
        if disk != edit.entry and not _is_submodule(old, edit.entry):
            self._refuse_obstacles(path, edit, old)
            self.written[path] = edit
            if edit.owner is Owner.BRAIN and self._has_edits_on_disk(path):
                self._keep_copy(path, edit, commits=commits)
        if commits and old != edit.entry and edit.owner is not Owner.LOCAL:
            self._commit(path, edit)
        is_edited = disk != old and not _is_submodule(old, disk)
        if commits and is_edited and self._takes_edits(path, edit):
            self._note_uncommitted(path, disk)

    def _takes_edits(self, path: str, edit: Edit) -> bool:
        """Whether the user's edits to a file join the commit, or are knowingly overwritten."""
        if edit.owner is Owner.GENERATED:
            # Only if the operation has seen the file, as with `--force`. That is never an index.
            return path in self.change.expected
        return edit.owner in (Owner.BRAIN, Owner.OFFERED)

    def _note_uncommitted(self, path: str, disk: Entry | None) -> None:
        """Note a file as the user had it, so that `undo` can put it back.

        A write that records former places needs no such note, since `undo` restores those.
        """
        if self.stages or self.change.commit or self.change.former_places:
            return
        if not disk and os.path.lexists(self.repo.top / path):
            return  # The write moves it away, and the user has not deleted it.
        self.uncommitted[path] = disk
        if disk and path in self.written and path not in self._replaced:
            self._replaced[path] = entries.read_disk(self.repo.top / path) or b""

    def _on_disk(self, path: str, old: Entry | None) -> Entry | None:
        """What the checkout will find at a path, whose committed entry is `old`."""
        # What shows through a link that this change removes is another file.
        is_behind_link = any(map(self._deletes, entries.folders_of([path])))
        if is_behind_link or self._is_cleared(self.repo.top / path):
            return None
        # A finished commit may change thousands of files. Git knows which of them are unedited.
        if self.change.commit and old and path not in self._modified:
            return old
        return self.work.entry(path)

    def _commit(self, path: str, edit: Edit) -> None:
        """Put an edit in the commit, unless that would take in the user's own edits."""
        if edit.entry:
            self._refuse_non_folders(posixpath.dirname(path))
        if edit.owner is not Owner.USER or not self._is_uncommitted(path):
            self.committed[path] = edit
        elif path in self.written:
            done = "staged" if self.stages else "committed"
            self.change.notes.append(
                f"{path} has un{done} edits, so it was changed on disk but not {done}"
            )

    def _is_uncommitted(self, path: str) -> bool:
        """Whether a file differs from the base, on disk or in the index."""
        if self._found[path] != self.base.entry(path):
            return True
        return not self.stages and path in self._staged_changes()

    @cached_property
    def _modified(self) -> set[str]:
        return self.repo.edited(self.head.tree)

    def _identified(self, path: str, edit: Edit, disk: Entry | None) -> Edit:
        """The edit with the mode and the id under which git will store it."""
        objects = self.repo.objects
        if not edit.entry or edit.data is None:
            return edit
        if edit.entry.mode == SYMLINK:
            return edit._replace(entry=Entry(SYMLINK, objects.plain_id(edit.data)))
        mode = edit.entry.mode
        if not edit.exact and disk and disk.mode == EXECUTABLE and mode == FILE:
            mode = EXECUTABLE  # An edited script stays one.
        exact = edit.exact or objects.keeps_crlf(self.head.tree, path, edit.data)
        oid = objects.identify(path, edit.data, exact=exact)
        return edit._replace(entry=Entry(mode, oid), exact=exact)

    def _keep_copy(self, path: str, edit: Edit, *, commits: bool) -> None:
        """Keep the uncommitted text that an edit replaces, and note how to get it back."""
        if not commits and (edit.data is None or edit.exact):
            return
        data = entries.read_disk(self.repo.top / path) or b""
        self._replaced[path] = data
        copy = self.repo.objects.identify(path, data, exact=True)[:10]
        show = "show"
        if self.repo.filters.driver(path):
            show = f"cat-file --filters --path={path}"
        typed = _lines(data) - _lines(self.base.read(path) or b"")
        fate = ""
        # Exact bytes may be a merge that keeps the edits, or a replacement that does not.
        if edit.data and not edit.exact and typed <= _lines(edit.data):
            what = "commit" if commits and not self.stages else "write"
            fate = f", which this {what} takes in"
        self.change.notes.append(
            f"{path} had uncommitted edits{fate} (`git {show} {copy}` prints the file as it was)"
        )

    def _is_known(self, path: str) -> bool:
        """Whether the operation knew of what is on disk: it read the file, or expects it."""
        expected = self.change.expected
        return path in self.work.seen or (path in expected and expected[path] == self._found[path])

    def _refuse_obstacles(self, path: str, edit: Edit, old: Entry | None) -> None:
        """Refuse to write over unknown work, through a link, or over a folder that keeps files."""
        file = self.repo.top / path
        disk = self._found[path]
        is_generated = edit.owner is Owner.GENERATED
        if self._has_edits_on_disk(path) and not (is_generated or self._is_known(path)):
            raise _in_the_way(path, "has uncommitted changes" if old else "is not tracked by git")
        is_link = disk is not None and disk.mode == SYMLINK
        if is_link and _is_text(edit) and not edit.exact:
            raise _in_the_way(path, "is a symbolic link")
        self._refuse_non_folders(posixpath.dirname(path))
        if edit.entry and entries.is_folder(file) and not self._empties(file):
            raise _in_the_way(path, "is a folder")

    def _empties(self, folder: Path) -> bool:
        """Whether the write deletes, or moves away, every file in a folder."""
        for item in folder.rglob("*"):
            if entries.is_folder(item) or self._is_cleared(item):
                continue
            if not self._deletes(item.relative_to(self.repo.top).as_posix()):
                return False
        return True

    def _refuse_non_folders(self, path: str) -> None:
        """Refuse a link, a file or another repository where this folder or one above must be."""
        if path in self._sound_folders:
            return
        self._refuse_non_folders(posixpath.dirname(path))
        folder = self.repo.top / path
        stored = self.base.entry(path)
        is_folder = entries.is_folder(folder)
        if _is_submodule(stored) or (is_folder and (folder / ".git").exists()):
            raise BrainError(
                f"{path} is a submodule or a repository of its own, which this write cannot enter",
                "for a brain there, run `git submodule update --init`; "
                "for skills, set `skills_dir` in boot/skills.yaml to another folder",
            )
        is_file_on_disk = os.path.lexists(folder) and not is_folder
        if (stored or is_file_on_disk) and not self._deletes(path):
            raise _in_the_way(path, "is not a folder")
        self._sound_folders.add(path)

    def _deletes(self, path: str) -> bool:
        return path in self.change.edits and self.change.edits[path].entry is None

    def _is_cleared(self, file: Path) -> bool:
        """Whether the write moves a file away before git could see it."""
        return bool(self._cleared) and not self._cleared.isdisjoint([file, *file.parents])

    def _staged_changes(self) -> Difference:
        """What the user has staged. Git is asked again only if the index has been written."""
        version = self._index.version()
        if self._staged is None or version != self._staged_in:
            self._staged = self._index.changes_since(self.head.tree)
            self._staged_in = version
            self._next_index = None
        return self._staged

    def check_staged(self) -> None:
        """Refuse to commit or stage over staged work that the operation knows nothing of."""
        if self.stages:
            self._check_base()
        if not self.committed:
            return
        for path, staged in self._staged_changes().items():
            edit = self.committed.get(path)
            if not edit or edit.owner is Owner.GENERATED or staged == edit.entry:
                continue
            if self._would_lose(path, staged):
                if self.repo.head() != self.head:
                    raise RaceError("HEAD keeps moving", "try again")
                raise _in_the_way(path, "has staged changes")
            if staged and staged != self._found[path]:
                show = f"git show {staged.oid[:10]}"
                note = f"{path} was staged in an older state (`{show}` prints it)"
                if note not in self.change.notes:
                    self.change.notes.append(note)

    def _would_lose(self, path: str, staged: Entry | None) -> bool:
        """Whether the write would lose what is staged at a path. None is a staged deletion.

        As with `git commit PATH`, later edits on disk stand for the staged ones.
        """
        disk = self._found[path]
        if staged and disk and disk == Snapshot(self.repo, self.head.tree).entry(path):
            return True  # Only the index has the edit.
        if self.stages:
            return False
        if staged and not disk:
            return True
        return not self._is_known(path)

    def _check_base(self) -> None:
        """Refuse to stage if the index has changed since the draft began, or over a conflict."""
        if self._staged_changes() != self.base.overlay():
            raise RaceError("the index keeps changing", "try again")
        conflicts = self.committed.keys() & unmerged(self.repo).keys()
        if conflicts:
            raise BrainError(
                f"{min(conflicts)} has a conflict", "settle it, then run `git brain resolve`"
            )

    def store(self) -> None:
        """Store the blobs. It follows the checks, so that a refused write stores nothing."""
        files = []
        links = []
        for path, edit in (self.written | self.committed).items():
            if edit.data is None:
                continue
            if _is_text(edit):
                files.append(NewFile(path, edit.data, edit.exact))
            else:
                links.append(edit.data)
        copies = [NewFile(path, data, exact=True) for path, data in self._replaced.items()]
        ids = self.repo.objects.store_all(files + copies)
        self.repo.objects.store_plain(links)
        # A filter that salts its output gives another id each time.
        for file, oid in zip(files, ids, strict=False):
            self._set_id(file.path, oid)
        copy_ids = dict(zip(self._replaced, ids[len(files) :], strict=True))
        self._set_uncommitted_ids(copy_ids)

    def _set_uncommitted_ids(self, copy_ids: dict[str, str]) -> None:
        """Point each of the user's edits to its stored blob: a copy's, or else the commit's."""
        for path, disk in self.uncommitted.items():
            if disk and path in self.written:
                self.uncommitted[path] = Entry(disk.mode, copy_ids[path])
            elif disk:
                self.uncommitted[path] = self.committed[path].entry

    def _set_id(self, path: str, oid: str) -> None:
        """Give the edit at a path the id under which its blob was stored."""
        for edits in (self.written, self.committed):
            edit = edits.get(path)
            if edit and edit.entry:
                edits[path] = edit._replace(entry=Entry(edit.entry.mode, oid))

    def store_tree(self) -> str:
        """Store the commit's tree.

        With nothing staged it comes from a copy of the index, which is quicker for a large folder
        and gives the next index too.
        """
        changes = {path: edit.entry for path, edit in self.committed.items()}
        if not self._staged_changes():
            copy = self._index.copy_to(self.repo.private_dir / "next-index")
            if self._index.version() == self._staged_in:
                copy.set(changes)
                self._next_index = copy
                self.tree = copy.write_tree()
        if not self.tree:
            self.tree = self.repo.objects.edit_tree(self.head.tree, changes)
        return self.tree

    def next_index(self) -> Index | None:
        """The index with the commit's changes, if one was made and the real one is as it was."""
        return self._next_index if self._index.version() == self._staged_in else None

    def check_unmoved(self) -> None:
        """Make sure, now that the index is locked, that no one's work is about to be replaced."""
        for path in self.written:
            if self._has_changed(path):
                raise RaceError(f"{path} keeps changing", "close what is writing it and try again")
        self.check_staged()

    def _has_changed(self, path: str) -> bool:
        """Whether a file was written since its edit was placed, or since the operation read it."""
        file = self.repo.top / path
        if entries.stamp(file) != self._stamps[path]:
            return True
        return path in self.work.seen and entries.read_disk(file) != self.work.seen[path]

    def patch(self) -> str:
        """The whole write as a unified diff."""
        after = self.base.with_edits(self.written | self.committed)
        patches = []
        for path in self.paths:
            before = self.base if path in self.committed else self.work
            patches.append(patch(path, before.read(path), after.read(path)))
        return "".join(patches)


def _is_text(edit: Edit) -> bool:
    """Whether an edit brings the bytes of a file, as opposed to a link or a stored blob."""
    return bool(edit.entry and edit.entry.mode != SYMLINK and edit.data is not None)


def _is_plain(entry: Entry | None) -> bool:
    return entry is not None and entry.mode in (FILE, EXECUTABLE)


def _lines(data: bytes) -> set[bytes]:
    """A file's lines but for blank ones and `updated:`, which every write sets anew."""
    return {line.strip() for line in data.splitlines() if not line.startswith(b"updated:")} - {b""}


def _is_submodule(*sides: Entry | None) -> bool:
    return any(side and side.mode == SUBMODULE for side in sides)


def _in_the_way(path: str, why: str) -> BrainError:
    return BrainError(
        f"{path} is in the way: it {why}", "commit it, stash it or move it, then try again"
    )
