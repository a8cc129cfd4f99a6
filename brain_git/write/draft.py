"""A change laid against HEAD and the work tree: what is committed, and what is only written."""

import os
import posixpath
from collections.abc import Mapping
from pathlib import Path

from brain_git.errors import BrainError
from brain_git.git import entries, process
from brain_git.git.entries import EXECUTABLE, FILE, SUBMODULE, SYMLINK, Entry
from brain_git.git.repository import Head, Repository
from brain_git.git.snapshot import Snapshot, Staged, WorkTree, stored_id
from brain_git.store.change import Change, Edit, Owner


class RaceError(BrainError):
    """Something moved while the change was being computed. Another attempt may succeed."""


class Draft:
    """One attempt at a write. It changes nothing that anyone can see."""

    def __init__(self, repo: Repository, head: Head, *, commits: bool) -> None:
        self.repo = repo
        self.head = head
        self.commits = commits
        self.base = Snapshot(repo, head.tree)
        self.work = WorkTree(repo, head.tree)
        self.change = Change()
        self.committed: dict[str, Edit] = {}
        """The edits that make the commit differ from HEAD."""
        self.written: dict[str, Edit] = {}
        """The edits that make the work tree differ from what it is."""
        self._sound_folders = {""}
        self._replaced: list[bytes] = []
        self._staged: Staged | None = None

    @property
    def paths(self) -> list[str]:
        return sorted(self.committed.keys() | self.written.keys())

    def begin(self, change: Change) -> None:
        self.change = change
        self.add(change.edits)

    def add(self, edits: Mapping[str, Edit]) -> None:
        """Sort edits into the commit and the work tree, and refuse those that would lose work."""
        self.change.edits |= edits
        fresh = [path for path in edits if not self.base.exists(path)]
        ignored = self.repo.ignored(fresh) if self.commits and not self.change.commit else set()
        if self.commits:
            self._refuse_filters([p for p, edit in edits.items() if edit.data and p not in ignored])
        for path, edit in edits.items():
            self._place(path, edit, commits=self.commits and path not in ignored)
        if left_out := sorted(ignored & self.written.keys()):
            more = f" and {len(left_out) - 1} more" if left_out[1:] else ""
            self.change.notes.append(f"ignored by git, so not committed: {left_out[0]}{more}")

    def _place(self, path: str, edit: Edit, *, commits: bool) -> None:
        self.committed.pop(path, None)
        self.written.pop(path, None)
        old, disk = self.base.entry(path), self.work.entry(path)
        if edit.entry and edit.data is not None:
            keeps_bit = edit.entry.mode == FILE and disk and disk.mode == EXECUTABLE
            oid = stored_id(self.repo, self.head.tree, path, edit.data)
            edit = edit._replace(entry=Entry(EXECUTABLE if keeps_bit else edit.entry.mode, oid))
        if disk != edit.entry and not _is_submodule(old, edit.entry):
            self._refuse_obstacles(path, edit, old, disk)
            self.written[path] = edit
        if edit.owner is Owner.BRAIN and path in self.written and disk not in (old, None):
            self._keep_copy(path, edit, commits=commits)
        if not commits or old == edit.entry or edit.owner is Owner.LOCAL:
            return
        if edit.entry:
            self._refuse_non_folders(posixpath.dirname(path))
        if edit.owner is Owner.USER and (disk != old or self._is_staged(path)):
            if path in self.written:
                self.change.notes.append(
                    f"{path} has uncommitted edits, so it was changed on disk but not committed"
                )
            return
        self.committed[path] = edit

    def _keep_copy(self, path: str, edit: Edit, *, commits: bool) -> None:
        """Uncommitted text that an edit replaces would otherwise be nowhere."""
        if commits or edit.data is not None:
            self._replaced.append(self.work.seen.get(path) or b"")
            copy = entries.blob_id(self._replaced[-1])[:10]
            # A stored blob may be a merge that keeps the edits, or a replacement that does not.
            fate = f", which this {'commit' if commits else 'write'} takes in" if edit.data else ""
            self.change.notes.append(
                f"{path} had uncommitted edits{fate} (`git show {copy}` prints the file as it was)"
            )

    def _is_staged(self, path: str) -> bool:
        self._staged = self._staged or Staged(self.repo, self.head.tree)
        return path in self._staged.overlay([path])

    def _refuse_obstacles(
        self, path: str, edit: Edit, old: Entry | None, disk: Entry | None
    ) -> None:
        file = self.repo.top / path
        unseen = edit.owner is not Owner.GENERATED and path not in self.work.seen
        if unseen and disk not in (old, None):
            raise _in_the_way(path, "has uncommitted changes" if old else "is not tracked by git")
        is_text = edit.entry and edit.data and edit.entry.mode != SYMLINK
        if is_text and disk and disk.mode == SYMLINK:
            raise _in_the_way(path, "is a symbolic link")
        self._refuse_non_folders(posixpath.dirname(path))
        if edit.entry and file.is_dir() and not file.is_symlink():
            inside = (item for item in file.rglob("*") if item.is_symlink() or not item.is_dir())
            if not all(self._deletes(self._relative(item)) for item in inside):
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

    def _relative(self, file: Path) -> str:
        return file.relative_to(self.repo.top).as_posix()

    def _refuse_filters(self, paths: list[str]) -> None:
        """Storing a file past its filter could publish what the filter encrypts."""
        if not paths or not any(key.startswith("filter.") for key in self.repo.config):
            return
        output = self.repo.git(
            "check-attr", "-z", "--stdin", "filter", stdin=process.listing(paths)
        )
        items = process.fields(output)
        for path, driver in zip(items[::3], items[2::3], strict=True):
            if any(key.startswith(f"filter.{driver}.") for key in self.repo.config):
                raise BrainError(
                    f"{path} goes through the git filter {driver!r}, which git brain does not run",
                    "pass --no-commit and commit with git, or exempt the file in .gitattributes",
                )

    def store(self) -> None:
        """Write the blobs. It follows the checks, so that a refused secret is stored nowhere."""
        for data in self._replaced:
            self.repo.objects.write(data)
        for path, edit in (self.written | self.committed).items():
            needed = path in self.committed or (edit.entry and edit.entry.mode == SYMLINK)
            if needed and edit.data is not None:
                stored_id(self.repo, self.head.tree, path, edit.data, write=True)

    def check_unmoved(self) -> None:
        """Make sure, now that the index is locked, that no one's work is about to be replaced."""
        for path in self.written.keys() & self.work.seen.keys():
            if entries.read_disk(self.repo.top / path) != self.work.seen[path]:
                raise RaceError(f"{path} keeps changing", "close what is writing it and try again")
        if not self.committed:
            return
        for path, staged in Staged(self.repo, self.head.tree).overlay().items():
            edit = self.committed.get(path)
            if not edit or edit.owner is Owner.GENERATED or staged == edit.entry:
                continue
            disk = self.work.entry(path)
            # As with `git commit PATH`, later edits on disk stand for the staged ones.
            if path not in self.work.seen or (staged and disk in (None, self.base.entry(path))):
                if self.repo.head() != self.head:
                    raise RaceError("HEAD keeps moving", "try again")
                raise _in_the_way(path, "has staged changes")
            if staged and staged != disk:
                self.change.notes.append(
                    f"{path} was staged in an older state (`git show {staged.oid[:10]}` prints it)"
                )

    def patch(self) -> str:
        from brain_git.git.objects import patch

        after = self.base.with_edits(self.written | self.committed)
        return "".join(
            patch(
                path,
                (self.base if path in self.committed else self.work).read(path),
                after.read(path),
            )
            for path in self.paths
        )


def _is_submodule(*sides: Entry | None) -> bool:
    return any(side and side.mode == SUBMODULE for side in sides)


def _in_the_way(path: str, why: str) -> BrainError:
    return BrainError(
        f"{path} is in the way: it {why}", "commit it, stash it or move it, then try again"
    )
