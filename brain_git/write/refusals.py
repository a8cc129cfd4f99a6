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
    encrypted = draft.repo.filters.encrypted({*draft.paths, *draft.work.seen}) if new else set()
    sources: dict[bytes, str] = {}
    for path in encrypted:
        old = draft.work.read(path) or draft.base.read(path) or b""
        edit = draft.change.edits.get(path)
        now = (edit.data or b"") if edit else old
        sources |= dict.fromkeys([old, now, *(_lines(old) - _lines(now))], path)
    plain = sorted(new.keys() - encrypted) if encrypted else []
    for path in sorted(set(plain) - draft.repo.ignored(plain)):
        added = _lines(new[path]) - _lines(draft.base.read(path) or b"")
        for text in sources.keys() & {new[path], *added}:
            raise leak(sources[text], path)


def leak(source: str, copy: str) -> BrainError:
    return BrainError(
        f"{source} is encrypted in git, and this would put its text in {copy}, which is not",
        f"give {copy} the same filter in .gitattributes, then try again",
    )


def _lines(data: bytes) -> set[bytes]:
    return {line for line in map(bytes.strip, data.splitlines()) if len(line) >= _TELLING}


def _refuse_unseen_attributes(draft: Draft) -> None:
    """Git does not apply a `.gitattributes` that a sparse checkout hides."""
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
    gone = {path for path, edit in draft.committed.items() if not edit.entry}
    given = {name for path in gone for name in path.split("/")}
    fresh = [
        path
        for path, edit in draft.committed.items()
        if edit.entry and not draft.base.exists(path) and not draft.is_on_disk(path)
    ]
    names: dict[str, set[str]] = defaultdict(set)
    for path in filter(None, entries.folders_of(fresh) | set(fresh)):
        if not draft.repo.objects.entry(draft.head.tree, path):
            names[posixpath.dirname(path)].add(posixpath.basename(path))
    for folder, new in sorted(names.items()):
        for name in sorted(new - given):
            if why := entries.unportable(name):
                path = posixpath.join(folder, name)
                raise BrainError(f"{path} cannot be checked out: {why}", "choose another name")
        folded = set(map(entries.fold_case, new))
        alike = [
            posixpath.join(folder, name)
            for name in {*draft.repo.objects.names(draft.head.tree, folder), *new}
            if entries.fold_case(name) in folded
        ]
        staying = [
            path
            for path in sorted(alike)
            if path in fresh or not any(entries.within(old, [path]) for old in gone)
        ]
        if twins := entries.same_but_for_case(staying):
            raise BrainError(
                f"{' and '.join(twins)} would be one file on macOS and Windows",
                "choose another name",
            )
