"""This clone's record of the uncommitted edits that a commit took in or replaced, for `undo`.

It lists each file as it was on disk, by the id of a blob that the write has stored.
"""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from brain_git.git.entries import Difference, Entry
from brain_git.git.repository import Repository
from brain_git.store.change import Move

if TYPE_CHECKING:
    from brain_git.git.log import Commit


def recording(repo: Repository, new: str, files: Difference) -> Move:
    """The step of a write that records these files for its commit."""
    from brain_git.git import log

    file = _file(repo, log.read(repo, new))
    repo.make_folder(file.parent)
    return Move("record", json.dumps(files), str(file))


def recorded(repo: Repository, commit: "Commit") -> Difference:
    """The files that were recorded for a commit. Empty in another clone.

    A rebase changes a commit's id and not its mark, so the record is also sought by the mark alone.
    """
    own = _file(repo, commit)
    found = [own] if own.is_file() else list(own.parent.glob(f"{commit.mark}-*.json"))
    if len(found) != 1:
        return {}
    files: Difference = {}
    for path, entry in json.loads(found[0].read_bytes()).items():
        files[path] = Entry(*entry) if entry else None
    return files


def _file(repo: Repository, commit: "Commit") -> Path:
    return repo.private_dir / "uncommitted" / f"{commit.mark}-{commit.id}.json"
