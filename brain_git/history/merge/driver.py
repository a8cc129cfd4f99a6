"""The merge driver. Git hands it files as they are stored, and takes the result in that form."""

from pathlib import Path

from brain_git.errors import NotFoundError
from brain_git.git.merge import Merged
from brain_git.git.repository import Repository
from brain_git.history.merge import reuse
from brain_git.history.merge.files import Merger


def merge_stored(merger: Merger, path: str, base: bytes, ours: bytes, theirs: bytes) -> Merged:
    """Merge a file of the repository in the current folder, through its filter if it has one."""
    try:
        repo = Repository(Path.cwd())
    except NotFoundError:  # `git merge-tree` runs drivers in bare repositories too.
        return _merge(merger, path, base, ours, theirs)
    if repo.filters.opaque([path]):
        return Merged(ours, "its git filter is not set up in this clone")
    if not repo.filters.driver(path):
        return _merge(merger, path, base, ours, theirs)
    old, mine, other = (_content(repo, path, side) for side in (base, ours, theirs))
    data, conflict = _merge(merger, path, old, mine, other)
    return Merged(repo.objects.read(repo.objects.store(path, data)), conflict)


def _merge(merger: Merger, path: str, base: bytes, ours: bytes, theirs: bytes) -> Merged:
    """Merge a file's sides. If they are two different pages, leave the conflict to `resolve`."""
    new_page = reuse.newcomer(base, ours, theirs)
    if new_page:
        return Merged(new_page, reuse.REASON)
    return merger(path, base, ours, theirs)


def _content(repo: Repository, path: str, stored: bytes) -> bytes:
    """What a stored file says once its filter is undone. An empty side stays empty."""
    if not stored:
        return b""
    [oid] = repo.objects.store_plain([stored])
    return next(repo.filters.smudge([(path, oid)]))
