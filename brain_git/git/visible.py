"""Listing a folder without reading it, since an ignored one may hold a whole disk."""

from brain_git.git import process
from brain_git.git.repository import Repository


def visible_files(repo: Repository, folder: str) -> list[str]:
    """The files on disk at or below a path, but for those that git ignores."""
    output = repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", folder)
    places = {path: repo.top / path for path in process.fields(output)}
    return sorted(path for path, file in places.items() if file.is_symlink() or file.is_file())
