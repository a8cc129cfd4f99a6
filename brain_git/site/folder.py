"""The folder that a site goes into. Only files that an earlier build listed are ever replaced."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from brain_git import progress
from brain_git.errors import BrainError
from brain_git.git import cache
from brain_git.git.entries import check_path, read_disk
from brain_git.git.repository import Repository
from brain_git.store.caches import SITE_MANIFEST
from brain_git.store.view import View

_HEADING = "# Written by `git brain view`, which replaces the files below and no others."
_ELSEWHERE = "give --out a new or empty folder"


def _default(repo: Repository) -> Path:
    """A folder in the git directory, or if that is read-only in the user's cache."""
    if os.access(repo.git_dir, os.W_OK):
        return repo.private_dir / "site"
    return cache.place("sites", str(repo.git_dir.resolve()))


class Folder:
    def __init__(self, view: View, wanted: Path | None) -> None:
        """Refuse a folder that is inside the brain, or holds files that no build wrote."""
        self.path = (wanted or _default(view.repo)).resolve()
        top = view.repo.top
        if self.path.is_relative_to(top) and view.layout.holds(
            self.path.relative_to(top).as_posix()
        ):
            raise BrainError(f"{self.path} is inside the brain", "give --out a folder outside it")
        self._repo = view.repo
        self._is_default = wanted is None
        self._in_git_dir = self.path.is_relative_to(view.repo.common_dir.resolve())
        self._ours = self._read_manifest()

    def replace_site(self, files: Mapping[str, bytes]) -> None:
        """Write these files, and delete the others that an earlier build wrote."""
        self._refuse_obstacles(files)
        self._make_folder(self.path)
        self._register()
        # Claim the new names first, so that a build that is cut short can be run again.
        self._write_manifest(self._ours | files.keys())
        for name, data in progress.track(files.items(), "Writing the site", len(files)):
            file = self.path / name
            if read_disk(file) != data:
                self._make_folder(file.parent)
                self._write(file, data)
        for name in self._ours - files.keys():
            (self.path / name).unlink(missing_ok=True)
            with suppress(OSError):
                (self.path / name).parent.rmdir()
        self._write_manifest(files)

    def _register(self) -> None:
        """Note where the site is, so that `redact` finds it. The git directory may be read-only."""
        if self._is_default:
            return
        register = self._repo.common_dir / "brain/sites"
        line = os.fsencode(self.path)
        with suppress(OSError):
            if line not in (read_disk(register) or b"").splitlines():
                self._repo.make_folder(register.parent)
                with register.open("ab") as file:
                    file.write(line + b"\n")
                self._repo.share(register)

    def _make_folder(self, folder: Path) -> None:
        """Make a folder with the permissions that suit its place: git's, private, or usual."""
        if self._in_git_dir:
            self._repo.make_folder(folder)
        elif self._is_default:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        else:
            folder.mkdir(parents=True, exist_ok=True)

    def _write(self, file: Path, data: bytes) -> None:
        file.unlink(missing_ok=True)  # Never write through a link.
        file.write_bytes(data)
        if self._in_git_dir:
            self._repo.share(file)

    def _read_manifest(self) -> set[str]:
        """The names of the files that the last build wrote. Refuses a folder that is not ours."""
        if self.path.exists() and not self.path.is_dir():
            raise BrainError(f"{self.path} is not a folder", _ELSEWHERE)
        lines = (
            (read_disk(self.path / SITE_MANIFEST) or b"")
            .decode("utf-8-sig", "replace")
            .splitlines()
        )
        if lines[:1] == [_HEADING]:
            return {check_path(line) for line in lines[1:] if line}
        if self.path.exists() and any(self.path.iterdir()):
            raise BrainError(f"{self.path} holds files that `view` did not write", _ELSEWHERE)
        return set()

    def _write_manifest(self, names: Iterable[str]) -> None:
        text = "\n".join([_HEADING, *sorted(names), ""])
        draft = self.path / f"{SITE_MANIFEST}.new"
        self._write(draft, text.encode())
        draft.replace(self.path / SITE_MANIFEST)

    def _refuse_obstacles(self, files: Mapping[str, bytes]) -> None:
        """Refuse to write through a linked folder, or over a file that no build wrote."""
        folders = {(self.path / name).parent for name in self._ours | files.keys()}
        links = [folder for folder in folders if folder.resolve() != folder]
        new = [self.path / name for name in files.keys() - self._ours]
        obstacles = links + [path for path in new if os.path.lexists(path)]
        if obstacles:
            raise BrainError(
                f"{min(obstacles)} is in the way: `view` did not write it",
                f"move it, or {_ELSEWHERE}",
            )
