"""The names of a project's files, without a walk through what git ignores."""

from brain_git.git import process
from brain_git.git.snapshot import Snapshot, WorkTree


def names(snapshot: Snapshot) -> list[str]:
    """Tracked and untracked paths, sorted. One that was deleted by hand may be among them."""
    if not isinstance(snapshot, WorkTree):
        return sorted(snapshot.files())
    listed = snapshot.repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return sorted(set(process.fields(listed)))
