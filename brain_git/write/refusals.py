"""What no write may commit, even with `--no-verify`: plain copies of encrypted text, and names
that another system cannot check out.
"""

import posixpath
from collections import defaultdict

from brain_git.errors import BrainError
from brain_git.git import entries
from brain_git.write.draft import Draft

_TELLING = 8
"""The length from which a line is taken to say something."""


def refuse_leaks(draft: Draft) -> None:
    """Refuse to move or copy an encrypted file's text to a path that is not encrypted."""
    _refuse_unseen_attributes(draft)
    # What is only written now will be committed later, unless git ignores it.
    new = {path: edit.data for path, edit in (draft.written | draft.committed).items() if edit.data}
    if not new:
        return
    encrypted = draft.repo.filters.encrypted({*draft.paths, *draft.work.seen})
    if not encrypted:
        return
    sources = _telling_texts(draft, encrypted)
    plain = sorted(new.keys() - encrypted)
    for path in sorted(set(plain) - draft.repo.ignored(plain)):
        added = _lines(new[path]) - _lines(draft.base.read(path) or b"")
        for text in [new[path], *added]:
            if text in sources:
                raise leak(sources[text], path)


def _telling_texts(draft: Draft, encrypted: set[str]) -> dict[bytes, str]:
    """The texts that would give these files away, each with its file.

    They are a file's whole text, before and after the write, and the lines that it loses.
    """
    sources = {}
    for path in encrypted:
        old = draft.work.read(path) or draft.base.read(path) or b""
        new = old
        if path in draft.change.edits:
            new = draft.change.edits[path].data or b""
        for text in [old, new, *(_lines(old) - _lines(new))]:
            sources[text] = path
    return sources


def leak(source: str, copy: str) -> BrainError:
    return BrainError(
        f"{source} is encrypted in git, and this would put its text in {copy}, which is not",
        f"give {copy} the same filter in .gitattributes, then try again",
    )


def _lines(data: bytes) -> set[bytes]:
    """The lines that are long enough to say something."""
    return {line for line in map(bytes.strip, data.splitlines()) if len(line) >= _TELLING}


def _refuse_unseen_attributes(draft: Draft) -> None:
    """Refuse if a sparse checkout hides a `.gitattributes` with a filter: git would skip that."""
    if not draft.repo.is_sparse():
        return
    for folder in entries.folders_of(draft.committed):
        path = posixpath.join(folder, ".gitattributes")
        if not (draft.repo.top / path).exists() and b"filter=" in (draft.base.read(path) or b""):
            raise BrainError(
                f"{path} names a filter, and the sparse checkout hides it",
                f"run `git sparse-checkout add {folder}`",
            )


def refuse_unportable(draft: Draft) -> None:
    """Refuse a new name that a teammate on Windows or macOS could not check out.

    A name that the user chose for a file is theirs, also when the file moves.
    """
    gone = set()
    fresh = set()
    users_names: set[str] = set()
    for path, edit in draft.committed.items():
        if not edit.entry:
            gone.add(path)
            users_names.update(path.split("/"))
        elif not draft.base.exists(path) and not draft.is_on_disk(path):
            fresh.add(path)
    for folder, names in sorted(_new_names(draft, fresh).items()):
        for name in sorted(names - users_names):
            why = entries.unportable(name)
            if why:
                path = posixpath.join(folder, name)
                raise BrainError(f"{path} cannot be checked out: {why}", "choose another name")
        alike = _alike_in_case(draft, folder, names)
        _refuse_twins([path for path in alike if path in fresh or not _loses_a_file(path, gone)])


def _new_names(draft: Draft, files: set[str]) -> dict[str, set[str]]:
    """For each folder, the names of the files and folders in it that these files add to HEAD."""
    names: dict[str, set[str]] = defaultdict(set)
    for path in entries.folders_of(files) | files:
        if path and not draft.repo.objects.entry(draft.head.tree, path):
            names[posixpath.dirname(path)].add(posixpath.basename(path))
    return names


def _alike_in_case(draft: Draft, folder: str, new_names: set[str]) -> list[str]:
    """The paths of a folder's new names, and of its committed ones that differ only in case."""
    folded = {entries.fold_case(name) for name in new_names}
    names = {*draft.repo.objects.names(draft.head.tree, folder), *new_names}
    alike = [name for name in names if entries.fold_case(name) in folded]
    return sorted(posixpath.join(folder, name) for name in alike)


def _loses_a_file(path: str, gone: set[str]) -> bool:
    """Whether a path is one of the deleted files, or a folder that held one."""
    return any(entries.within(deleted, [path]) for deleted in gone)


def _refuse_twins(paths: list[str]) -> None:
    twins = entries.same_but_for_case(paths)
    if twins:
        raise BrainError(
            f"{' and '.join(twins)} would be one file on macOS and Windows", "choose another name"
        )
