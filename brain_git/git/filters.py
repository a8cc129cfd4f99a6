"""Git's filters, such as LFS and git-crypt: which files they apply to, and what those files say."""

import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.git import process, temporary
from brain_git.git.entries import FILE, Entry, read_disk
from brain_git.git.index import Index

_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")
_ABSENT = ("unspecified", "unset", "set", "")
_ATTRIBUTES_FILE = ".gitattributes"
_ASKED_AT_ONCE = 4000
"""Bytes. A question must fit in the pipe, or both sides would wait for the other to read."""
_LFS_POINTER = rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:oid |ext-)"
_OPEN_FILTERS = {"lfs"}
"""These are known to hide nothing. Any other filter is taken to encrypt."""


class _Attributes(NamedTuple):
    filter: str | None
    recodes: bool
    """Whether git expands `$Id$` in the file, or stores it in another encoding."""


class Filters:
    """What the work tree's `.gitattributes` and this clone's settings say."""

    def __init__(self, git: process.Git, config: Callable[[], Mapping[str, str]]) -> None:
        self._git = git
        self._config = config
        self._known: dict[str, _Attributes] = {}
        self._check_attr: process.BatchCommand | None = None

    def forget(self) -> None:
        """Ask again from now on, since the attributes or the settings may have changed."""
        self._known = {}
        self._check_attr = None
        self.__dict__.pop("configured", None)

    @cached_property
    def configured(self) -> set[str]:
        """The filters that this clone can run."""
        names = set()
        for key, command in self._config().items():
            if key.startswith("filter.") and key.endswith((".clean", ".process")) and command:
                names.add(key.removeprefix("filter.").rpartition(".")[0])
        return names

    def driver(self, path: str) -> str | None:
        """The filter through which this clone stores a file, if any."""
        if not self.configured:
            return None
        name = self._of([path])[path].filter
        return name if name in self.configured else None

    def filtered(self, paths: Iterable[str]) -> set[str]:
        """The paths for which what git stores is not what the file says."""
        if not self.configured:
            return set()
        return {path for path, name in self._named(paths).items() if self._can_read(path, name)}

    def converted(self, paths: Iterable[str]) -> set[str]:
        """The paths that `git add` converts by more than their line ends."""
        converted = set()
        for path, attributes in self._of(paths).items():
            if attributes.recodes or attributes.filter in self.configured:
                converted.add(path)
        return converted

    def encrypted(self, paths: Iterable[str]) -> set[str]:
        """The paths whose text must not be readable in a commit. Every clone answers alike."""
        return {path for path, name in self._named(paths).items() if _encrypts(name)}

    def in_tree(self, tree: str, paths: Sequence[str]) -> dict[str, str | None]:
        """The filter of each path by a stored tree's attributes, and not by the work tree's."""
        with temporary.folder() as scratch:
            values = Index.scratch(self._git, scratch / "index").filters_in(tree, paths)
        return {path: _filter_name(value) for path, value in values.items()}

    def encrypted_in(self, tree: str, paths: Sequence[str]) -> set[str]:
        """The paths that a stored tree's attributes encrypt."""
        return {path for path, name in self.in_tree(tree, paths).items() if _encrypts(name)}

    @property
    def strict(self) -> dict[str, str]:
        """Settings under which a filter that fails is an error. Git would go on without it."""
        config = self._config()
        settings = {}
        for name in self.configured:
            if config.get(f"filter.{name}.smudge") or config.get(f"filter.{name}.process"):
                settings[f"filter.{name}.required"] = "true"
        return settings

    @property
    def switched_off(self) -> dict[str, str]:
        """Settings under which git runs no filter on the files that it takes in."""
        settings = {}
        for name in self.configured:
            settings[f"filter.{name}.clean"] = ""
            settings[f"filter.{name}.process"] = ""
            settings[f"filter.{name}.required"] = "false"
        return settings

    def opaque(self, paths: Iterable[str]) -> set[str]:
        """The paths that this clone cannot read, as before `git-crypt unlock` or `git lfs pull`."""
        return {path for path, name in self._named(paths).items() if not self._can_read(path, name)}

    def _can_read(self, path: str, name: str) -> bool:
        """Whether this clone can get a file's text back through the filter of this name.

        A pointer that LFS has left on disk is not followed, since that would use the network.
        """
        file = self._git.top / path
        if name == "lfs" and file.is_file():
            with file.open("rb") as stream:
                if re.match(_LFS_POINTER, stream.read(100)):
                    return False
        return name in self.configured

    def refuse_opaque(self, paths: Iterable[str]) -> None:
        """Raise if one of these files has a filter that this clone cannot run.

        Git itself would store such a file as it is, and so publish what should be encrypted.
        """
        opaque = self.opaque(paths)
        if opaque:
            path = min(opaque)
            raise BrainError(
                f"{path} goes through the git filter {self._known[path].filter!r}, "
                "which is not set up in this clone, or has not fetched it",
                "set it up (`git-crypt unlock`; `git lfs install` and `git lfs pull`), "
                "or exempt the file in .gitattributes",
            )

    def fingerprint(self, folders: Iterable[str], common_dir: Path) -> str:
        """A checksum that changes whenever the files in these folders may read differently.

        That is with the filters' settings, the attributes above the folders, and `git lfs pull`.
        """
        if not self.configured:
            return ""
        settings = sorted(item for item in self._config().items() if item[0].startswith("filter."))
        above: set[Path] = set()
        for folder in folders:
            above.update(Path(folder).parents)
        files = [self._git.top / parent / _ATTRIBUTES_FILE for parent in sorted(above)]
        files.append(common_dir / "info/attributes")
        texts = list(map(read_disk, files))
        uses_lfs = any(text and b"filter=lfs" in text for text in texts)
        pointers = sorted(self.opaque(self._markdown_in_lfs())) if uses_lfs else []
        return str(zlib.crc32(ascii([settings, *texts, *pointers]).encode()))

    def _markdown_in_lfs(self) -> list[str]:
        args = ["ls-files", "-z", "--", ":(attr:filter=lfs)*.md"]
        return process.fields(self._git.git(*args, env={"GIT_LITERAL_PATHSPECS": "0"}))

    def depend_on(self, paths: Iterable[str]) -> bool:
        """Whether a change to one of these files may change which filters apply."""
        return bool(self.configured) and any(p.endswith(f"/{_ATTRIBUTES_FILE}") for p in paths)

    def smudge(self, files: Sequence[tuple[str, str]]) -> Iterator[bytes]:
        """What a checkout would write for each path and blob id."""
        repeats_a_path = len(dict(files)) < len(files)
        if len(files) == 1 or repeats_a_path:
            for path, oid in files:
                args = ["cat-file", "--filters", f"--path={path}", oid]
                yield self._git.git(*process.settings(self.strict), *args)
        elif files:
            # One checkout starts a filter like LFS once, where `cat-file` would for each file.
            with temporary.folder() as scratch:
                index = Index.scratch(self._git, scratch / "index", self.strict)
                index.set({path: Entry(FILE, oid) for path, oid in files})
                index.check_out([path for path, _ in files], into=scratch / "files")
                for path, _ in files:
                    yield (scratch / "files" / path).read_bytes()

    def _named(self, paths: Iterable[str]) -> dict[str, str]:
        """The name of the filter of each of these paths that has one."""
        return {path: each.filter for path, each in self._of(paths).items() if each.filter}

    def _of(self, paths: Iterable[str]) -> dict[str, _Attributes]:
        """The attributes of each path. Git is asked about those that are not known yet."""
        paths = list(paths)
        unknown = [path for path in paths if path not in self._known]
        for batch in _batches(unknown):
            self._ask(batch)
        return {path: self._known[path] for path in paths}

    def _ask(self, paths: list[str]) -> None:
        """Ask git for the attributes of these paths, and remember them."""
        if not (self._check_attr and self._check_attr.is_open):
            args = ["check-attr", "-z", "--stdin", *_ATTRIBUTES]
            self._check_attr = process.BatchCommand(self._git, *args)
        # For each path and attribute, git answers with the path, the attribute and its value.
        field_count = 3 * len(_ATTRIBUTES) * len(paths)
        answer = b""
        with self._check_attr.ask(process.listing(paths)) as stream:
            while answer.count(b"\0") < field_count:
                more = stream.read1()  # type: ignore[attr-defined]
                if not more:
                    raise process.failure(["check-attr"], b"")
                answer += more
        values = process.fields(answer)[2::3]
        for number, path in enumerate(paths):
            name, ident, encoding = values[3 * number : 3 * number + 3]
            recodes = ident == "set" or encoding not in _ABSENT
            self._known[path] = _Attributes(_filter_name(name), recodes)


def _batches(paths: list[str]) -> Iterator[list[str]]:
    """Split paths into lists that each fit in one question."""
    batch: list[str] = []
    size = 0
    for path in paths:
        length = len(os.fsencode(path)) + 1
        if batch and size + length > _ASKED_AT_ONCE:
            yield batch
            batch = []
            size = 0
        batch.append(path)
        size += length
    if batch:
        yield batch


def _filter_name(value: str) -> str | None:
    """The filter that a value of the `filter` attribute names, if any."""
    return None if value in _ABSENT else value


def _encrypts(name: str | None) -> bool:
    return name is not None and name not in _OPEN_FILTERS
