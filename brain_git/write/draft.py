"""A change laid against HEAD and the work tree: what is committed, and what is only written."""

import os
import posixpath
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from brain_git.errors import BrainError
from brain_git.formats.text import some
from brain_git.git import entries
from brain_git.git.entries import EXECUTABLE, FILE, SUBMODULE, SYMLINK, Difference, Entry
from brain_git.git.index import Index, unmerged
from brain_git.git.objects import NewFile, patch
from brain_git.git.refs import RaceError
from brain_git.git.repository import Head, Repository
from brain_git.git.snapshot import Snapshot, Staged, WorkTree
from brain_git.store.change import Change, Edit, Mode, Owner
from brain_git.write import record


class Draft:
    """One attempt at a write. Until `store`, it changes nothing at all.

    A staged write is a commit to the index: what is staged is its base, in the place of HEAD.
    """

    def __init__(self, repo: Repository, head: Head, *, commits: Mode) -> None:
        self.repo = repo
        self.head = head
        self.commits = bool(commits)
        self.stages = commits == "stage"
        self.base = (Staged if self.stages else Snapshot)(repo, head.tree)
        self.work = WorkTree(repo, head.tree, self.base)
        self.change = Change()
        self.committed: dict[str, Edit] = {}
        """The edits that make the commit differ from HEAD."""
        self.written: dict[str, Edit] = {}
        """The edits that make the work tree differ from what it is."""
        self.tree: str | None = None
        """The commit's tree, once it is stored."""
        self._found: Difference = {}
        """What was on disk at each path when its edit was placed."""
        self._stamps: dict[str, list[int] | None] = {}
        self._sound_folders = {""}
        self._cleared: set[Path] = set()
        self._replaced: dict[str, bytes] = {}
        self._index = Index(repo, repo.git_dir / "index")
        self._staged: Difference | None = None
        self._staged_in: object = None
        """The version of the index that `_staged` is from."""
        self._next_index: Index | None = None

    @property
    def paths(self) -> list[str]:
        return sorted(self.committed.keys() | self.written.keys())

    def begin(self, change: Change) -> None:
        self.change = change
        self._cleared = change.moves.cleared()
        self.add(change.edits)

    def add(self, edits: Mapping[str, Edit]) -> None:
        """Sort edits into the commit and the work tree, and refuse those that would lose work."""
        self.change.edits |= edits
        fresh = [path for path in edits if not self.base.exists(path)]
        ignored = self.repo.ignored(fresh) if self.commits and not self.change.commit else set()
        texts = [path for path, edit in edits.items() if _is_text(edit) and path not in ignored]
        self.repo.filters.converted(texts)  # One question to git for them all.
        for path, edit in edits.items():
            self._place(path, edit, commits=self.commits and path not in ignored)
        self.repo.filters.refuse_opaque(path for path in texts if path in self.committed)
        if left_out := sorted(ignored & self.written.keys()):
            self.change.notes.append(f"ignored by git, so not committed: {some(left_out, 1)}")

    def described(self) -> Change:
        """The change as the commit's message tells of it."""
        is_secret = not self.change.commit and self.repo.filters.encrypted(self.committed)
        return record.discreet(self.change) if is_secret else self.change

    def is_on_disk(self, path: str) -> bool:
        """A file that is reached through a link, where a folder was or will be, is another file."""
        file = self.repo.top / path
        return bool(entries.stamp(file)) and file.parent.resolve() == file.parent

    def edited(self) -> list[str]:
        """The written paths that are plain files on disk, and stay so."""
        plain = (FILE, EXECUTABLE)
        return [
            path
            for path, edit in self.written.items()
            if edit.entry and edit.entry.mode in plain
            if (found := self._found[path]) and found.mode in plain and self.is_on_disk(path)
        ]

    def is_as_committed(self) -> bool:
        """Whether each written file goes from what HEAD has to what the commit has."""
        return all(
            path in self.committed and self._found[path] == self.base.entry(path)
            for path in self.written
        )

    def replaceable(self) -> list[str]:
        """The paths with uncommitted changes that this write has been allowed to replace."""
        staged = self._staged_changes()
        return [
            path
            for path in self.committed
            if path in staged or self._found[path] not in (self.base.entry(path), None)
        ]

    def _place(self, path: str, edit: Edit, *, commits: bool) -> None:
        self.committed.pop(path, None)
        self.written.pop(path, None)
        self._stamps[path] = entries.stamp(self.repo.top / path)
        old = self.base.entry(path)
        # A finished commit may change thousands of files. Git knows which of them are unedited.
        is_unedited = self.change.commit and old and path not in self._modified
        # What shows through a link that this change removes is another file.
        is_behind_link = any(self._deletes(path[:n]) for n, char in enumerate(path) if char == "/")
        if is_behind_link or self._is_cleared(self.repo.top / path):
            disk = None
        elif is_unedited:
            disk = old
        else:
            disk = self.work.entry(path)
        self._found[path] = disk
        if edit.owner is Owner.UNTRACKED:
            if commits and old:
                self.committed[path] = edit
            return
        edit = self._identified(path, edit, disk)
        if disk != edit.entry and not _is_submodule(old, edit.entry):
            self._refuse_obstacles(path, edit, old, disk)
            self.written[path] = edit
        if edit.owner is Owner.BRAIN and path in self.written and disk and disk != old:
            self._keep_copy(path, edit, disk, commits=commits)
        if not commits or old == edit.entry or edit.owner is Owner.LOCAL:
            return
        if edit.entry:
            self._refuse_non_folders(posixpath.dirname(path))
        is_users = edit.owner is Owner.USER
        if is_users and (disk != old or (not self.stages and path in self._staged_changes())):
            if path in self.written:
                done = "staged" if self.stages else "committed"
                self.change.notes.append(
                    f"{path} has un{done} edits, so it was changed on disk but not {done}"
                )
            return
        self.committed[path] = edit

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
        keeps_bit = not edit.exact and edit.entry.mode == FILE and disk and disk.mode == EXECUTABLE
        exact = edit.exact or objects.keeps_crlf(self.head.tree, path, edit.data)
        oid = objects.identify(path, edit.data, exact=exact)
        return edit._replace(
            entry=Entry(EXECUTABLE if keeps_bit else edit.entry.mode, oid), exact=exact
        )

    def _keep_copy(self, path: str, edit: Edit, disk: Entry, *, commits: bool) -> None:
        """Uncommitted text that an edit replaces would otherwise be nowhere."""
        if not commits and (edit.data is None or edit.exact):
            return
        data = self._replaced[path] = entries.read_disk(self.repo.top / path) or b""
        copy = self.repo.objects.identify(path, data, exact=True)[:10]
        show = f"cat-file --filters --path={path}" if self.repo.filters.driver(path) else "show"
        # Exact bytes may be a merge that keeps the edits, or a replacement that does not.
        typed = _lines(data) - _lines(self.base.read(path) or b"")
        takes_in = edit.data and not edit.exact and typed <= _lines(edit.data)
        what = "commit" if commits and not self.stages else "write"
        fate = f", which this {what} takes in" if takes_in else ""
        self.change.notes.append(
            f"{path} had uncommitted edits{fate} (`git {show} {copy}` prints the file as it was)"
        )

    def _is_weighed(self, path: str) -> bool:
        """Whether the operation knew of what is on disk: it read the file, or expects it."""
        expected = self.change.expected
        return path in self.work.seen or (path in expected and expected[path] == self._found[path])

    def _refuse_obstacles(
        self, path: str, edit: Edit, old: Entry | None, disk: Entry | None
    ) -> None:
        file = self.repo.top / path
        if (
            disk not in (old, None)
            and edit.owner is not Owner.GENERATED
            and not self._is_weighed(path)
        ):
            raise _in_the_way(path, "has uncommitted changes" if old else "is not tracked by git")
        if _is_text(edit) and not edit.exact and disk and disk.mode == SYMLINK:
            raise _in_the_way(path, "is a symbolic link")
        self._refuse_non_folders(posixpath.dirname(path))
        if edit.entry and file.is_dir() and not file.is_symlink():
            inside = (item for item in file.rglob("*") if item.is_symlink() or not item.is_dir())
            staying = (item for item in inside if not self._is_cleared(item))
            if not all(self._deletes(self._relative(item)) for item in staying):
                raise _in_the_way(path, "is a folder")

    def _refuse_non_folders(self, path: str) -> None:
        """A link or another repository among a file's parents would lead the write astray."""
        if path in self._sound_folders:
            return
        self._refuse_non_folders(posixpath.dirname(path))
        folder = self.repo.top / path
        stored, is_folder = self.base.entry(path), folder.is_dir() and not folder.is_symlink()
        if _is_submodule(stored) or (is_folder and (folder / ".git").exists()):
            raise BrainError(
                f"{path} is a submodule or a repository of its own, which this write cannot enter",
                "for a brain there, run `git submodule update --init`; "
                "for skills, set `skills_dir` in boot/skills.yaml to another folder",
            )
        if (stored or (not is_folder and os.path.lexists(folder))) and not self._deletes(path):
            raise _in_the_way(path, "is not a folder")
        self._sound_folders.add(path)

    def _deletes(self, path: str) -> bool:
        return path in self.change.edits and self.change.edits[path].entry is None

    def _is_cleared(self, file: Path) -> bool:
        """Whether the write moves a file away before git could see it."""
        return bool(self._cleared) and not self._cleared.isdisjoint([file, *file.parents])

    def _relative(self, file: Path) -> str:
        return file.relative_to(self.repo.top).as_posix()

    def _staged_changes(self) -> Difference:
        """What the user has staged. Git is asked again only if the index has been written."""
        if (version := self._index.version()) != self._staged_in or self._staged is None:
            self._staged, self._staged_in = self._index.changes_since(self.head.tree), version
            self._next_index = None
        return self._staged

    def check_staged(self) -> None:
        """Refuse to commit or stage over staged work that the operation knows nothing of."""
        if self.stages:
            self._check_base()
        head = Snapshot(self.repo, self.head.tree) if self.stages else self.base
        for path, staged in self._staged_changes().items() if self.committed else ():
            edit = self.committed.get(path)
            if not edit or edit.owner is Owner.GENERATED or staged == edit.entry:
                continue
            disk = self._found[path]
            # As with `git commit PATH`, later edits on disk stand for the staged ones.
            is_only_staged = staged and disk and disk == head.entry(path)
            is_unknown = not self._is_weighed(path) or (staged and not disk)
            if is_only_staged or (is_unknown and not self.stages):
                if self.repo.head() != self.head:
                    raise RaceError("HEAD keeps moving", "try again")
                raise _in_the_way(path, "has staged changes")
            if staged and staged != disk:
                note = (
                    f"{path} was staged in an older state (`git show {staged.oid[:10]}` prints it)"
                )
                self.change.notes += [note] if note not in self.change.notes else []

    def _check_base(self) -> None:
        if self._staged_changes() != self.base.overlay():
            raise RaceError("the index keeps changing", "try again")
        for path in sorted(self.committed.keys() & unmerged(self.repo).keys()):
            raise BrainError(f"{path} has a conflict", "settle it, then run `git brain resolve`")

    def store(self) -> None:
        """Store the blobs. It follows the checks, so that a refused write stores nothing."""
        edits = self.written | self.committed
        files = [
            NewFile(p, e.data, e.exact)
            for p, e in edits.items()
            if _is_text(e) and e.data is not None
        ]
        copies = [NewFile(path, data, True) for path, data in self._replaced.items()]
        # A filter that salts its output gives another id each time.
        for (path, _, _), oid in zip(
            files, self.repo.objects.store_all(files + copies), strict=False
        ):
            for side in (side for side in (self.written, self.committed) if path in side):
                entry = side[path].entry
                side[path] = side[path]._replace(entry=entry and entry._replace(oid=oid))
        links = [e.data for e in edits.values() if e.data is not None and not _is_text(e)]
        self.repo.objects.store_plain(links)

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
        self.tree = self.tree or self.repo.objects.edit_tree(self.head.tree, changes)
        return self.tree

    def next_index(self) -> Index | None:
        """The index with the commit's changes, if one was made and the real one is as it was."""
        return self._next_index if self._index.version() == self._staged_in else None

    def check_unmoved(self) -> None:
        """Make sure, now that the index is locked, that no one's work is about to be replaced."""
        for path in self.written:
            file = self.repo.top / path
            was_read = path in self.work.seen
            if entries.stamp(file) != self._stamps[path] or (
                was_read and entries.read_disk(file) != self.work.seen[path]
            ):
                raise RaceError(f"{path} keeps changing", "close what is writing it and try again")
        self.check_staged()

    def patch(self) -> str:
        after = self.base.with_edits(self.written | self.committed)
        return "".join(
            patch(
                path,
                (self.base if path in self.committed else self.work).read(path),
                after.read(path),
            )
            for path in self.paths
        )


def _is_text(edit: Edit) -> bool:
    """Whether an edit brings the bytes of a file, as opposed to a link or a stored blob."""
    return bool(edit.entry and edit.entry.mode != SYMLINK and edit.data is not None)


def _lines(data: bytes) -> set[bytes]:
    """The lines that say something. Every write sets `updated` anew."""
    return {line.strip() for line in data.splitlines() if not line.startswith(b"updated:")} - {b""}


def _is_submodule(*sides: Entry | None) -> bool:
    return any(side and side.mode == SUBMODULE for side in sides)


def _in_the_way(path: str, why: str) -> BrainError:
    return BrainError(
        f"{path} is in the way: it {why}", "commit it, stash it or move it, then try again"
    )
