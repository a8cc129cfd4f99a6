"""Git's filters, such as LFS and git-crypt: which files they apply to, and what those files say."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats.text import digest
from brain_git.git import process
from brain_git.git.entries import FILE, Entry, read_disk
from brain_git.git.index import Index

_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")
_ABSENT = ("unspecified", "unset", "set", "")
_ATTRIBUTES_FILE = ".gitattributes"
_ASKED_AT_ONCE = 4000
"""Bytes. A question must fit in the pipe, or both sides would wait for the other to read."""
_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:oid |ext-)")
_OPEN_FILTERS = {"lfs"}
"""These are known to hide nothing. Any other filter is taken to encrypt."""


class _Attributes(NamedTuple):
    filter: str | None
    recodes: bool


class Filters:
    """What the work tree's `.gitattributes` and this clone's settings say."""

    def __init__(self, git: process.Git, config: Callable[[], Mapping[str, str]]) -> None:
        self._git = git
        self._config = config
        self._known: dict[str, _Attributes] = {}
        self._check_attr: process.Conversation | None = None

    def forget(self) -> None:
        """Ask again from now on, since the attributes or the settings may have changed."""
        self._known, self._check_attr = {}, None
        self.__dict__.pop("configured", None)

    @cached_property
    def configured(self) -> set[str]:
        """The filters that this clone can run."""
        return {
            key.removeprefix("filter.").rpartition(".")[0]
            for key, command in self._config().items()
            if key.startswith("filter.") and key.endswith((".clean", ".process")) and command
        }

    def driver(self, path: str) -> str | None:
        """The filter through which this clone stores a file, if any."""
        if not self.configured:
            return None
        name = self._of([path])[path].filter
        return name if name in self.configured else None

    def filtered(self, paths: Iterable[str]) -> set[str]:
        """The paths for which what git stores is not what the file says."""
        found = self._of(paths) if self.configured else {}
        return {path for path, each in found.items() if self._undoes(path, each.filter)}

    def converted(self, paths: Iterable[str]) -> set[str]:
        """The paths that `git add` converts by more than their line ends."""
        found = self._of(paths).items()
        return {path for path, each in found if each.recodes or each.filter in self.configured}

    def encrypted(self, paths: Iterable[str]) -> set[str]:
        """The paths whose text must not be readable in a commit. Every clone answers alike."""
        found = self._of(paths).items()
        return {path for path, each in found if each.filter and each.filter not in _OPEN_FILTERS}

    def in_tree(self, tree: str, paths: Sequence[str]) -> dict[str, str | None]:
        """The filter of each path by a stored tree's attributes, and not by the work tree's."""
        with tempfile.TemporaryDirectory() as scratch:
            found = Index.scratch(self._git, Path(scratch, "index")).filters_in(tree, paths)
        return {path: None if name in _ABSENT else name for path, name in found.items()}

    def encrypted_in(self, tree: str, paths: Sequence[str]) -> set[str]:
        """`encrypted`, by a stored tree's attributes."""
        found = self.in_tree(tree, paths).items()
        return {path for path, name in found if name and name not in _OPEN_FILTERS}

    @property
    def strict(self) -> dict[str, str]:
        """Settings under which a filter that fails is an error. Git would go on without it."""
        config = self._config()
        return {
            f"filter.{name}.required": "true"
            for name in self.configured
            if config.get(f"filter.{name}.smudge") or config.get(f"filter.{name}.process")
        }

    def opaque(self, paths: Iterable[str]) -> set[str]:
        """The paths that this clone cannot read, as before `git-crypt unlock` or `git lfs pull`."""
        found = self._of(paths).items()
        return {path for path, each in found if each.filter and not self._undoes(path, each.filter)}

    def _undoes(self, path: str, name: str | None) -> bool:
        """A pointer that LFS has left on disk is not followed, since that would use the network."""
        if name == "lfs" and (file := self._git.top / path).is_file():
            with file.open("rb") as stream:
                if _LFS_POINTER.match(stream.read(100)):
                    return False
        return name in self.configured

    def refuse_opaque(self, paths: Iterable[str]) -> None:
        """Git itself would store such a file as it is, and so publish what should be encrypted."""
        for path in sorted(self.opaque(paths)):
            raise BrainError(
                f"{path} goes through the git filter {self._known[path].filter!r}, "
                "which is not set up in this clone, or has not fetched it",
                "set it up (`git-crypt unlock`; `git lfs install` and `git lfs pull`), "
                "or exempt the file in .gitattributes",
            )

    def fingerprint(self, folders: Iterable[str], common_dir: Path) -> str:
        """It changes with the filters, the attributes above these folders, and `git lfs pull`."""
        if not self.configured:
            return ""
        settings = sorted(item for item in self._config().items() if item[0].startswith("filter."))
        above = sorted({parent for folder in folders for parent in Path(folder).parents})
        files = [self._git.top / parent / _ATTRIBUTES_FILE for parent in above]
        files.append(common_dir / "info/attributes")
        texts = list(map(read_disk, files))
        uses_lfs = any(text and b"filter=lfs" in text for text in texts)
        pointers = sorted(self.opaque(self._markdown_in_lfs())) if uses_lfs else []
        return digest(ascii([settings, *texts, *pointers]).encode())

    def _markdown_in_lfs(self) -> list[str]:
        args = ["ls-files", "-z", "--", ":(attr:filter=lfs)*.md"]
        return process.fields(self._git.git(*args, env={"GIT_LITERAL_PATHSPECS": "0"}))

    def depend_on(self, paths: Iterable[str]) -> bool:
        """Whether a change to one of these files may change which filters apply."""
        return bool(self.configured) and any(p.endswith(f"/{_ATTRIBUTES_FILE}") for p in paths)

    def smudge(self, files: Sequence[tuple[str, str]]) -> Iterator[bytes]:
        """What a checkout would write for each path and blob id."""
        if len(files) == 1 or len(dict(files)) < len(files):
            for path, oid in files:
                args = ["cat-file", "--filters", f"--path={path}", oid]
                yield self._git.git(*process.settings(self.strict), *args)
        elif files:
            # One checkout starts a filter like LFS once, where `cat-file` would for each file.
            with tempfile.TemporaryDirectory() as scratch:
                index = Index.scratch(self._git, Path(scratch, "index"), self.strict)
                index.set({path: Entry(FILE, oid) for path, oid in files})
                index.check_out([path for path, _ in files], into=Path(scratch, "files"))
                yield from (Path(scratch, "files", path).read_bytes() for path, _ in files)

    def _of(self, paths: Iterable[str]) -> dict[str, _Attributes]:
        paths, question, size = list(paths), list[str](), 0
        for path in (path for path in paths if path not in self._known):
            length = len(os.fsencode(path)) + 1
            if question and size + length > _ASKED_AT_ONCE:
                self._ask(question)
                question, size = [], 0
            question.append(path)
            size += length
        if question:
            self._ask(question)
        return {path: self._known[path] for path in paths}

    def _ask(self, paths: list[str]) -> None:
        if not (self._check_attr and self._check_attr.is_open):
            args = ["check-attr", "-z", "--stdin", *_ATTRIBUTES]
            self._check_attr = process.Conversation(self._git, *args)
        # For each path and attribute, git answers with the path, the attribute and its value.
        wanted, answer = 3 * len(_ATTRIBUTES) * len(paths), b""
        with self._check_attr.ask(process.listing(paths)) as stream:
            while answer.count(b"\0") < wanted:
                if not (more := stream.read1()):  # type: ignore[attr-defined]
                    raise process.failure(["check-attr"], b"")
                answer += more
        values = process.fields(answer)[2::3]
        for number, path in enumerate(paths):
            name, ident, encoding = values[3 * number : 3 * number + 3]
            recodes = ident == "set" or encoding not in _ABSENT
            self._known[path] = _Attributes(None if name in _ABSENT else name, recodes)
