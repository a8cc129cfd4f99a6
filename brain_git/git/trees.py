"""A skill's files, known by their content, and the id that the lock records for them.

That id is always the SHA-1 id of the tree that holds the content. So it is the same under any
filter, and whichever hash the repository and the registry use.
"""

import io
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial

from brain_git.formats.text import digest
from brain_git.git import entries
from brain_git.git.entries import SUBMODULE, SYMLINK, Entry
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot

_SHA1_DIGITS = 40
_COMMITS_SEARCHED = 20


class File:
    """Two files are equal if their modes and contents are. Content is read once, when needed."""

    def __init__(
        self, mode: int, read: Callable[[], bytes], oid: str = "", entry: Entry | None = None
    ) -> None:
        """`oid` is the id of a blob that holds just this content, if there is one."""
        self.mode = mode
        self.read = cache(read)
        self.entry = entry
        """What the snapshot that it was found in has at its path."""
        self._oid = oid

    @classmethod
    def of(cls, mode: int, data: bytes) -> "File":
        return cls(mode, lambda: data)

    @cached_property
    def digest(self) -> str:
        return self._oid if len(self._oid) == _SHA1_DIGITS else digest(self.read())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, File) and (self.mode, self.digest) == (other.mode, other.digest)

    def __hash__(self) -> int:
        return hash((self.mode, self.digest))


Files = Mapping[str, File]
"""By their paths inside the skill's folder."""


def tree_id(files: Files) -> str:
    """The id that the lock records for these files. Nothing is stored."""
    return _tree_id(frozenset((path, file.digest, file.mode) for path, file in files.items()))


@lru_cache(maxsize=256)
def _tree_id(listed: frozenset[tuple[str, str, int]]) -> str:
    """The id of the tree that has these paths, each with its blob's id and its mode."""
    from brain_git.git import tree_ids

    return tree_ids.of({path: Entry(mode, oid) for path, oid, mode in listed})


def differing(old: Files, new: Files) -> list[str]:
    """The paths that only one side has, or at which the two have different files."""
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))


def below(files: Mapping[str, Entry], folder: str) -> dict[str, Entry]:
    """The entries in a folder, by their paths inside it."""
    prefix = f"{folder}/" if folder else ""
    return {path[len(prefix) :]: entry for path, entry in files.items() if path.startswith(prefix)}


def files_in(snapshot: Snapshot, folder: str, listed: Mapping[str, Entry] | None = None) -> Files:
    """The files in a folder of a snapshot. Pass its entries as `listed` if they are at hand."""
    if listed is None:
        listed = below(snapshot.files(folder), folder)
    prefix = f"{folder}/" if folder else ""
    objects = snapshot.repo.objects
    plain = {prefix + path: e for path, e in listed.items() if e.mode not in (SYMLINK, SUBMODULE)}
    filtered = sorted(snapshot.repo.filters.filtered(plain))

    @cache
    def smudged() -> dict[str, bytes]:
        contents = snapshot.contents([(path, plain[path].oid) for path in filtered])
        return dict(zip(filtered, contents, strict=True))

    def read(path: str, entry: Entry) -> bytes:
        """One file's content, as its author wrote it, or for a link its target."""
        if path in filtered:  # Git stores another form, so the filter must run.
            return smudged()[path]
        if entry.mode == SYMLINK and snapshot.entry(path) != entry:  # It is listed, not on disk.
            return objects.read(entry.oid)
        if entry.mode in (SYMLINK, SUBMODULE):
            return snapshot.read(path) or b""
        data = snapshot.content(path, entry.oid)
        # Line ends that git would convert on `git add` are no part of the content.
        is_converted = b"\r\n" in data and objects.plain_id(data) != entry.oid
        return data.replace(b"\r\n", b"\n") if is_converted else data

    files = {}
    for path, entry in listed.items():
        oid = "" if prefix + path in filtered else entry.oid
        files[path] = File(entry.mode, partial(read, prefix + path, entry), oid, entry)
    return files


def installed_files(repo: Repository, tree: str, lock: str, folders: Sequence[str]) -> Files | None:
    """The files that have the id `tree`, if they can be had without the network.

    They are looked for among the repository's objects, in the user's cache, and in `folders` as
    they were in each commit that put the id into the file `lock`.
    """
    if not tree:
        return None
    if tree in repo.objects:
        return {
            path: File(entry.mode, partial(repo.objects.read, entry.oid), entry.oid)
            for path, entry in entries.list_tree(repo, tree).items()
        }
    cached = _from_cache(tree)
    if cached:
        return cached
    options = [f"-{_COMMITS_SEARCHED}", "--format=%T", "--no-show-signature", "--root", f"-S{tree}"]
    for root in repo.line("log", *options, "HEAD", "--", lock, ok=(0, 128)).split():
        for folder in folders:
            files = files_in(Snapshot(repo, root), folder)
            if tree_id(files) == tree:
                return files
    return None


def remember(tree: str, files: Files) -> None:
    """Keep upstream's files in the user's cache, as the base of a later merge.

    No commit has them if the skill is ignored, or was merged with local edits.
    """
    import zipfile

    from brain_git.git import cache as user_cache

    file = user_cache.place("skills", tree)
    if file.exists():
        return
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, each in files.items():
            archive.writestr(zipfile.ZipInfo(f"{each.mode:o}/{path}"), each.read())
    with suppress(OSError):  # A read-only home must not stop an install.
        user_cache.write(file, data.getvalue())


def _from_cache(tree: str) -> Files | None:
    """The files that `remember` kept under this id. A damaged copy is deleted."""
    import zipfile

    from brain_git.git import cache as user_cache

    file = user_cache.place("skills", tree)
    files = {}
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                mode, _, path = name.partition("/")
                files[path] = File.of(int(mode, 8), archive.read(name))
        if tree_id(files) == tree:
            return files
    with suppress(OSError):
        file.unlink()  # It is damaged, if it is there at all.
    return None


def save(repo: Repository, folder: str, files: Files) -> str:
    """Store a folder's files as a tree that no commit holds. Filters apply as in `git add`."""
    edits = {}
    for path, file in files.items():
        if file.mode == SYMLINK:
            edits[path] = Entry(SYMLINK, repo.objects.store_plain([file.read()])[0])
        elif file.mode != SUBMODULE:
            oid = repo.objects.store(f"{folder}/{path}", file.read(), exact=True)
            edits[path] = Entry(file.mode, oid)
    return repo.objects.edit_tree(repo.empty_tree, edits)


def saved(repo: Repository, folder: str, tree: str) -> Files | None:
    """The files that `save` stored, unless git has since collected them."""
    if tree == repo.empty_tree:
        return {}
    if tree not in repo.objects:
        return None
    return files_in(Snapshot(repo, repo.empty_tree), folder, entries.list_tree(repo, tree))


def command_to_print(repo: Repository, folder: str, files: Files, tree: str) -> str:
    """What a user types to read one of the files that `save` stored."""
    if repo.filters.filtered(f"{folder}/{path}" for path in files):
        return f"git cat-file --filters --path={folder}/FILE {tree[:10]}:FILE"
    return f"git show {tree[:10]}:FILE"


def last_changed(repo: Repository, folder: str) -> Snapshot | None:
    """The repository as of the commit that last changed a folder."""
    commit = repo.line("rev-list", "-1", "--ignore-missing", "HEAD", "--", folder)
    tree = repo.resolve(commit, "tree") if commit else None
    return Snapshot(repo, tree) if tree else None
