"""The steps of a write that git has no part in: files outside the repository, and ignored ones.

Each step is whole or absent, and may be repeated after a crash. None deletes or overwrites a file
of the user's: what has to go is put aside in the journal's folder, until the write has landed.
"""

import errno
import json
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from brain_git.errors import BrainError, errors_in
from brain_git.git import cache, entries
from brain_git.git.repository import Repository
from brain_git.store.change import Move

if TYPE_CHECKING:
    from brain_git.git.log import Commit

ASIDE = "aside"
PROGRESS = "moved"
MEMBER_EDITS = ("set", "unset")
_PARTIAL = ".git-brain-partial"
_GONE = ".git-brain-gone"


class Mover:
    """Takes the steps in order, and keeps their count as the size of a file."""

    def __init__(self, folder: Path, steps: Sequence[Move]) -> None:
        self.aside = folder / ASIDE
        self._progress = folder / PROGRESS
        self._steps = steps
        self._taken = self._progress.stat().st_size if self._progress.exists() else 0

    def advance(self, count: int) -> None:
        """Go on until the first `count` steps are taken."""
        while self._taken < count:
            self._progress.touch()
            self._run(self._take, self._steps[self._taken])
            self._taken += 1
            os.truncate(self._progress, self._taken)

    def retreat(self, count: int) -> None:
        """Go back until only the first `count` steps are taken."""
        while self._taken > count:
            # The file never counts a step that may be absent, since a recovery would skip that.
            os.truncate(self._progress, self._taken - 1)
            self._run(self._take_back, self._steps[self._taken - 1])
            self._taken -= 1

    def has_passed(self, count: int) -> bool:
        """Whether more than `count` steps are taken."""
        return self._taken > count

    def settle(self, pause: int) -> None:
        """After a crash, finish the step that may have been under way.

        `pause` is the count at which the moves wait for the checkout, so none is under way there.
        """
        if self._progress.exists() and self._taken not in (pause, len(self._steps)):
            self.advance(self._taken + 1)

    def _run(self, action: Callable[[Move], None], step: Move) -> None:
        """Take a step or take it back, and turn the system's error into ours."""
        try:
            action(step)
        except OSError as error:
            hint = "mend that, then try again"
            if step.kind == "link":
                hint += "; on Windows, links need Developer Mode"
            place = step.target if Path(step.target).is_absolute() else step.source
            problem = f"cannot {step.kind} {place}: {error.strerror or error}"
            raise BrainError(problem, hint) from None

    def _take(self, step: Move) -> None:
        """Carry out one step."""
        target = self.aside / step.target
        if step.kind == "move":
            _move(self.aside / step.source, target)
        elif step.kind == "copy":
            _copy(self.aside / step.source, target)
        elif step.kind == "link":
            _link(step.source, target)
        elif step.kind in MEMBER_EDITS:
            _edit_member(step)
        else:
            cache.write(target, os.fsencode(step.source))

    def _take_back(self, step: Move) -> None:
        """Undo one step. A record stays, as it says nothing of a write that has not landed."""
        target = self.aside / step.target
        if step.kind == "move":
            _move(target, self.aside / step.source)
        elif step.kind == "copy" and os.path.lexists(target):
            _refuse_other(self.aside / step.source, target)
            _remove(target)
        elif step.kind == "link" and target.is_symlink():
            target.unlink()
        elif step.kind in MEMBER_EDITS:
            _edit_member(opposite(step))


def record_of(repo: Repository, commit: "Commit") -> Path:
    """The file that says where the skills were that a commit adopted."""
    return repo.private_dir / "adopted" / f"{commit.mark}.json"


def member_edits_of(repo: Repository, commit: "Commit") -> Path:
    """The file that says what a commit's write did to other programs' JSON files."""
    return record_of(repo, commit).with_suffix(".members")


def opposite(step: Move) -> Move:
    """The step that takes back a `set` or an `unset`."""
    return step._replace(kind="set" if step.kind == "unset" else "unset")


def are_alike(one: Path, other: Path) -> bool:
    """Whether two files, links or folders hold the same."""
    return _contents(one) == _contents(other)


def _move(source: Path, target: Path) -> None:
    """Move a file or a folder, or finish such a move. Refuse a target that holds something else."""
    _delete(_beside(source, _GONE))
    if not os.path.lexists(source):
        return
    if os.path.lexists(target):  # A move between two disks was cut short.
        if source.parent.resolve() / source.name != target.parent.resolve() / target.name:
            _refuse_other(source, target)
            _remove(source)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _move_between_disks(source, target)


def _move_between_disks(source: Path, target: Path) -> None:
    """Copy an item and remove it. If it cannot be removed, the copy goes instead."""
    _copy(source, target)
    try:
        _remove(source)
    except OSError:
        if os.path.lexists(source):
            _remove(target)
            raise


def _copy(source: Path, target: Path) -> None:
    """Copy a file or a folder, which appears whole. Refuse a target that holds something else."""
    if os.path.lexists(target):
        _refuse_other(source, target)
        return
    partial = _beside(target, _PARTIAL)
    _delete(partial)
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        if entries.is_folder(source):
            shutil.copytree(source, partial, symlinks=True)
        else:
            shutil.copy2(source, partial, follow_symlinks=False)
        partial.rename(target)
    except OSError:
        _delete(partial)
        raise


def _link(text: str, place: Path) -> None:
    """Make a link with this text, unless it is there already."""
    if place.is_symlink() and place.resolve() == (place.parent / text).resolve():
        return
    place.parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(text, target_is_directory=True)


def _edit_member(step: Move) -> None:
    """Set or unset a member of a JSON file. The file is replaced atomically, and keeps its mode."""
    from brain_git.formats import jsonc

    file = Path(step.target).resolve()
    if not file.is_file():
        return
    edit = jsonc.including if step.kind == "set" else jsonc.without
    with errors_in(step.target):
        old = file.read_bytes().decode(errors="surrogateescape")
        member = json.loads(step.source)
        text = edit(old, member["keys"], member["value"])
    partial = _beside(file, _PARTIAL)
    _delete(partial)
    partial.touch(mode=0o600)
    partial.write_bytes(text.encode(errors="surrogateescape"))
    shutil.copymode(file, partial)
    partial.replace(file)


def _refuse_other(source: Path, target: Path) -> None:
    """Raise unless the target holds the same as the source."""
    if not are_alike(source, target):
        raise BrainError(f"{target} is in the way", "move it, then try again")


def _contents(item: Path) -> dict[Path, bytes | None]:
    """The bytes of a file, or of everything in a folder, by relative path."""
    found = item.rglob("*") if entries.is_folder(item) else [item]
    return {each.relative_to(item): entries.read_disk(each) for each in found}


def _remove(item: Path) -> None:
    """Take a file or a folder from its place at one stroke, and then delete it."""
    _delete(item.rename(_beside(item, _GONE)))


def _delete(item: Path) -> None:
    """Delete a file, a link or a folder, if it is there."""
    if os.path.lexists(item):
        cache.remove(item)


def _beside(item: Path, suffix: str) -> Path:
    """A hidden name next to an item."""
    return item.with_name(f".{item.name}{suffix}")
