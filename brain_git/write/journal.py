"""The journal: all that is needed to finish a write, put on disk before anything visible changes.

New files wait beside it and are renamed into place, so a full disk is met before the first rename
and no one ever reads half a file.
"""

import errno
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brain_git.git import entries, process
from brain_git.git.entries import EXECUTABLE, SYMLINK, Entry
from brain_git.git.repository import Repository
from brain_git.store.change import Edit
from brain_git.write.draft import Draft

_NAME = "journal.json"
_NO_OBJECT = "0" * 40


class Journal(NamedTuple):
    folder: Path
    ref: str
    old: str | None
    new: str | None
    """None when the write makes no commit."""
    subject: str
    tags: dict[str, str]
    index_info: list[str]
    """Lines for `update-index --index-info`."""
    writes: list[str]
    deletes: list[str]

    @property
    def file(self) -> Path:
        return self.folder / _NAME

    @classmethod
    def load(cls, repo: Repository) -> "Journal | None":
        folder = repo.pending_dir
        try:
            return cls(folder, **json.loads((folder / _NAME).read_bytes()))
        except (FileNotFoundError, json.JSONDecodeError):
            return None  # A journal that is missing or cut short was never acted on.

    @classmethod
    def prepare(
        cls, draft: Draft, commit: str | None, subject: str, tags: dict[str, str]
    ) -> "Journal":
        """Set the new files and copies of the old ones aside."""
        repo, written = draft.repo, draft.written
        journal = cls(
            folder=repo.pending_dir,
            ref=draft.head.ref,
            old=draft.head.commit,
            new=commit,
            subject=subject,
            tags=tags,
            index_info=[
                _index_line(path, edit.entry) for path, edit in _deletions_first(draft.committed)
            ],
            writes=[path for path, edit in written.items() if edit.entry],
            deletes=[path for path, edit in written.items() if not edit.entry],
        )
        journal.folder.mkdir()
        journal._set_aside(draft)
        return journal

    def save(self) -> None:
        """From here on, a crash is rolled forward."""
        fields = self._asdict()
        del fields["folder"]
        self.file.write_text(json.dumps(fields), encoding="utf-8")

    @staticmethod
    def discard(repo: Repository) -> None:
        """Never fails: the write's outcome is settled, and recovery clears what is left."""
        with suppress(OSError):
            (repo.pending_dir / _NAME).unlink()
        shutil.rmtree(repo.pending_dir, ignore_errors=True)

    def moved_files(self, repo: Repository) -> list[str]:
        """The files still to be replaced that someone has changed since the journal was written."""
        waiting = [path for path in self.writes if os.path.lexists(self._new(path))]
        return [
            path
            for path in [*waiting, *self.deletes]
            if entries.read_disk(repo.top / path) not in (None, entries.read_disk(self._old(path)))
        ]

    def apply_files(self, repo: Repository) -> None:
        """Bring the work tree to the new state. Safe to repeat."""
        for path in self.deletes:
            _remove(repo.top, path)
        _move_new_folders(self.folder / "new", repo.top)
        for path in self.writes:
            if os.path.lexists(self._new(path)):
                _move(self._new(path), repo.top / path)

    def revert_files(self, repo: Repository) -> None:
        done = [path for path in self.writes if not os.path.lexists(self._new(path))]
        for path in done:
            if not os.path.lexists(self._old(path)):
                _remove(repo.top, path)
        gone = [path for path in self.deletes if entries.read_disk(repo.top / path) is None]
        for path in [*done, *gone]:
            if os.path.lexists(self._old(path)):
                _move(self._old(path), repo.top / path)

    def apply_index(self, repo: Repository) -> None:
        """Enter the commit's paths in a copy of the index, and rename that over the real one."""
        real, private, backup = repo.git_dir / "index", self.folder / "index", self._old_index
        for leftover in (private, self.folder / "index.lock", backup):
            leftover.unlink(missing_ok=True)
        if real.exists():
            # Git replaces an index and never edits one, so a link is as good as a copy.
            private.hardlink_to(real)
            backup.hardlink_to(real)
        else:
            (self.folder / "no-index").touch()
        env = {"GIT_INDEX_FILE": str(private)}
        repo.git(
            "update-index", "-z", "--index-info", stdin=process.listing(self.index_info), env=env
        )
        repo.git("update-index", "-q", "--unmerged", "--refresh", env=env, ok=(0, 1))
        private.replace(real)

    def revert_index(self, repo: Repository) -> None:
        if self._old_index.exists():
            self._old_index.replace(repo.git_dir / "index")
        elif (self.folder / "no-index").exists():
            (repo.git_dir / "index").unlink(missing_ok=True)

    @property
    def _old_index(self) -> Path:
        return self.folder / "old-index"

    def _new(self, path: str) -> Path:
        return self.folder / "new" / path

    def _old(self, path: str) -> Path:
        return self.folder / "old" / path

    def _set_aside(self, draft: Draft) -> None:
        repo, checkouts = draft.repo, []
        for path, edit in draft.written.items():
            file = repo.top / path
            if _is_there(file):
                self._old(path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, self._old(path), follow_symlinks=False)
            if not edit.entry:
                continue
            if edit.entry.mode == SYMLINK or (edit.data is None and path in draft.committed):
                checkouts.append(_index_line(path, edit.entry))
            else:
                data = repo.objects.read(edit.entry.oid) if edit.data is None else edit.data
                _create(self._new(path), data, edit.entry.mode, like=file)
        if checkouts:
            # Git knows this clone's line ends, and whether it can make links.
            env = {"GIT_INDEX_FILE": str(self.folder / "checkout")}
            repo.git(
                "update-index", "-z", "--index-info", stdin=process.listing(checkouts), env=env
            )
            repo.git("checkout-index", "-a", f"--prefix={self.folder / 'new'}/", env=env)


def _deletions_first(edits: dict[str, Edit]) -> list[tuple[str, Edit]]:
    return sorted(edits.items(), key=lambda item: item[1].entry is not None)


def _index_line(path: str, entry: Entry | None) -> str:
    return f"{entry.mode:o} {entry.oid}\t{path}" if entry else f"0 {_NO_OBJECT}\t{path}"


def _create(file: Path, data: bytes, mode: int, like: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(0o777 if mode == EXECUTABLE else 0o666)
    file.write_bytes(data)
    if like.is_file() and bool(like.stat().st_mode & 0o100) == (mode == EXECUTABLE):
        shutil.copymode(like, file)


def _move_new_folders(source: Path, target: Path) -> None:
    """One rename for a folder that is not there yet. What this cannot move goes file by file."""
    for folder in source.iterdir() if source.is_dir() else ():
        place = target / folder.name
        if folder.is_symlink() or not folder.is_dir() or place.is_symlink():
            continue
        if place.exists():
            _move_new_folders(folder, place)
        else:
            with suppress(OSError):
                folder.rename(place)


def _move(source: Path, target: Path) -> None:
    if not target.parent.is_dir():
        target.parent.mkdir(parents=True)
    elif target.is_dir() and not target.is_symlink():
        for folder, _, _ in os.walk(target, topdown=False):
            Path(folder).rmdir()
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # A linked work tree on another file system: copy beside the target, then rename.
        beside = target.with_name(f".{target.name}.git-brain")
        try:
            shutil.copy2(source, beside, follow_symlinks=False)
            beside.replace(target)
        finally:
            beside.unlink(missing_ok=True)
        source.unlink()


def _is_there(file: Path) -> bool:
    """A file that is reached through a link, where a folder was or will be, is another file."""
    return (file.is_symlink() or file.is_file()) and file.parent.resolve() == file.parent


def _remove(top: Path, path: str) -> None:
    """Delete a file, and the folders that this empties, as git does."""
    file = top / path
    if _is_there(file):
        file.unlink()
    with suppress(OSError):
        for parent in file.parents:
            if parent in (top, Path.cwd()) or parent.resolve() != parent:
                break
            parent.rmdir()
