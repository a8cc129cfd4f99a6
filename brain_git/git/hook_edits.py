"""The edits that a commit hook makes: to the commit that is being made, and to the work tree."""

from collections.abc import Mapping

from brain_git.git import entries, temporary
from brain_git.git.entries import FILE, Difference, Entry, Replacement
from brain_git.git.index import Index, commit_index
from brain_git.git.objects import NewFile
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Staged


def stage(staged: Staged, edits: Mapping[str, Replacement]) -> None:
    """Make edits part of the commit that is being made."""
    repo = staged.repo
    stored = _store(repo, staged.tree, edits)
    files = [commit_index() or repo.git_dir / "index"]
    if files[0].name.startswith("next-index-"):
        # `git commit PATH` commits a throwaway index, and then makes `index.lock` the real one.
        # Unless that has the edit too, the next commit would take it back.
        files.append(repo.git_dir / "index.lock")
    for file in files:
        index = Index(repo, file)
        index.set(stored)
        index.refresh(list(entries.present(stored)))


def write(repo: Repository, edits: Mapping[str, Replacement]) -> None:
    """Put edits in the work tree, but never through a link.

    This is no transaction: git holds `index.lock` while its hook runs, so to queue behind a writer
    that waits for that lock would stall both.
    """
    direct = {}
    for path, edit in edits.items():
        if (repo.top / path).resolve() == repo.top / path:
            direct[path] = edit
    if not direct:
        return
    stored = _store(repo, repo.head().tree, direct)
    files = entries.present(stored)
    with temporary.folder() as scratch:
        index = Index.scratch(repo, scratch / "index")
        index.set(files)
        index.check_out(list(files))
    for path in stored.keys() - files.keys():
        (repo.top / path).unlink(missing_ok=True)


def _store(repo: Repository, tree: str, edits: Mapping[str, Replacement]) -> Difference:
    """Store the edits' blobs, and return each path's new entry. An edit without data deletes."""
    files = []
    for path, edit in edits.items():
        if edit.data is not None:
            files.append(NewFile(path, edit.data, repo.objects.keeps_crlf(tree, path, edit.data)))
    repo.filters.refuse_opaque(file.path for file in files)
    stored: Difference = dict.fromkeys(edits)
    for file, oid in zip(files, repo.objects.store_all(files), strict=True):
        stored[file.path] = Entry(FILE, oid)
    return stored
