"""Which paths, symbols and scripts one snapshot of the code has.

A name counts as there when in doubt: a path if any path ends in it, and a symbol if the word is
anywhere in the code outside a comment.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property

from brain_git.code import definitions
from brain_git.errors import GitError
from brain_git.formats.mentions import Name
from brain_git.formats.text import is_binary, legible
from brain_git.git import pickaxe, revisions
from brain_git.git.entries import (
    EXECUTABLE,
    FILE,
    SUBMODULE,
    Entry,
    folders_of,
    list_tree,
    present,
    size_if_huge,
)
from brain_git.git.snapshot import Snapshot
from brain_git.store.layout import Layout

_PROSE = (
    r"(?i).*\.(?:adoc|diff|md|mdc|mdx|patch|rst)"
    r"|(?:.*/)?(?:(?:changelog|changes|news|release-?notes)(?:\.txt)?|\.\w*rules|\.goosehints)"
)
_COMMENT = r"(?m)(?:^|[ \t])(?:#[ #]|//|/\*).*|^[ \t]*+(?:\* |-- |\"\"\").*"
_FEW_WORDS = 8
"""Git looks for each word in turn, so beyond this many it is quicker to read every file once."""


class Names:
    """The names in one snapshot of the code. The layout says which files are the brain's."""

    def __init__(self, snapshot: Snapshot, layout: Layout) -> None:
        self.snapshot = snapshot
        self.layout = layout
        self._definitions: dict[tuple[str, Entry], definitions.Definitions] = {}
        self._homes: dict[Name, list[str]] = {}

    @cached_property
    def files(self) -> dict[str, Entry]:
        """Every file that git does not ignore."""
        stored = list_tree(self.snapshot.repo, self.snapshot.tree)
        return present(stored | self.snapshot.outline(ignored=False))

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        """The files and folders, by the last part of their paths."""
        paths = defaultdict(list)
        for path in [*self.files, *sorted(folders_of(self.files))]:
            paths[path.rpartition("/")[2]].append(path)
        return paths

    def paths_ending(self, ending: str) -> list[str]:
        """The files and folders whose paths end in this one."""
        namesakes = self._by_last_part.get(ending.rpartition("/")[2], [])
        return [path for path in namesakes if ends_in(path, ending)]

    def homes(self, name: Name) -> list[str]:
        """Where a name is: the paths that it may mean, or the files that define it."""
        if name not in self._homes:
            self._homes[name] = self._find(name)
        return self._homes[name]

    def _find(self, name: Name) -> list[str]:
        """Search the snapshot for the homes of a name."""
        if name.kind == "path":
            return self.paths_ending(name.text)
        if name.kind == "symbol":
            files = self.paths_ending(f"{name.text}.py") or self._files_with(name.text)
        else:
            files = self._script_files[name.kind]
        return [path for path in files if name in self.defined(path, self.files.get(path))]

    @cached_property
    def _script_files(self) -> dict[str, list[str]]:
        """The makefiles and the files named `package.json`, by the kind of name in them."""
        by_kind = defaultdict(list)
        for path in self.files:
            by_kind[str(definitions.kind_in(path))].append(path)
        return by_kind

    def defined(self, path: str, entry: Entry | None) -> definitions.Definitions:
        """What a version of a file defines, be it this snapshot's or a stored one."""
        if not entry or entry.mode == SUBMODULE:
            return {}
        if (path, entry) not in self._definitions:
            text = as_text(self.snapshot.content(path, entry.oid))
            self._definitions[path, entry] = definitions.read(path, text)
        return self._definitions[path, entry]

    def _files_with(self, word: str) -> list[str]:
        """The files of code that have a word, and maybe others."""
        return self._may_have([word])

    def missing(self, names: Collection[Name]) -> set[Name]:
        """Those of the names that are nowhere. What git ignores or cannot read may have any."""
        paths = [name.text for name in names if name.kind == "path" and not self.homes(name)]
        missing = {Name("path", path) for path in set(paths) - self._unseen(paths)}
        repo = self.snapshot.repo
        # To read the rest of a sparse, partial clone, git would fetch it file by file.
        if not (revisions.clone_filter(repo) and repo.is_sparse()):
            with suppress(GitError):
                missing |= self._undefined([name for name in names if name.kind != "path"])
        return missing

    def _undefined(self, names: list[Name]) -> set[Name]:
        """Those of the symbols that no code has, and of the scripts that no file defines."""
        words = {name.text for name in names if name.kind == "symbol"}
        symbols = {Name("symbol", word) for word in self._unused(words)}
        scripts = {name for name in names if name.kind != "symbol" and not self.homes(name)}
        return symbols | scripts

    def _unused(self, words: set[str]) -> set[str]:
        """Those of the words that no file of code has outside its comments, nor in its path."""
        if not words:
            return set()
        paths = " ".join(filter(self._is_code, self.files))
        unused = words.difference(re.findall(r"\w+", paths))
        if not unused:
            return unused
        for data in self.snapshot.contents(self._with_ids(self._may_have(unused))):
            text = as_text(data)
            if _has_any(text, unused):
                unused -= words_in(text)
            if not unused:
                break
        return unused

    def _may_have(self, words: Collection[str]) -> list[str]:
        """The files of code that have any of these words, and maybe others."""
        paths = set(self.files)
        if len(words) <= _FEW_WORDS:
            stored = pickaxe.files_with(self.snapshot.repo, self.snapshot.tree, words)
            uncommitted = self.snapshot.outline(ignored=False)
            paths.intersection_update([*stored, *uncommitted])
        return self._readable(paths)

    def _readable(self, paths: Collection[str]) -> list[str]:
        """Those of the files that are code and not huge, in order."""
        code = sorted(filter(self._is_code, paths))
        return [path for path in code if not size_if_huge(self.snapshot.repo.top / path)]

    def _is_code(self, path: str) -> bool:
        """Whether a path is a plain file that is neither prose nor the brain's."""
        is_file = self.files[path].mode in (FILE, EXECUTABLE)
        return is_file and not re.fullmatch(_PROSE, path) and not self.layout.holds(path)

    def _with_ids(self, paths: list[str]) -> list[tuple[str, str]]:
        """Each of the files with its blob id."""
        return [(path, self.files[path].oid) for path in paths]

    def _unseen(self, paths: list[str]) -> set[str]:
        """Those of the paths that git ignores, or that lead into a submodule or through a link."""
        if not paths:
            return set()
        unseen = {path for path in paths if not folders_of([path]).isdisjoint(self.files)}
        asked = [path for path in paths if path not in unseen]
        ignored = self.snapshot.repo.ignored([*asked, *(f"{path}/" for path in asked)])
        return unseen | {path.removesuffix("/") for path in ignored}


def _has_any(text: str, words: set[str]) -> bool:
    """Whether a text may have one of these whole words. RE2 looks for all of them at once."""
    import re2

    choices = "|".join(map(re.escape, sorted(words)))
    return bool(re2.search(rf"(?:^|\W)(?:{choices})(?:\W|$)".encode(), text.encode()))


def ends_in(path: str, ending: str) -> bool:
    """Whether a path is this one, or ends in it after a slash."""
    return f"/{path}".endswith(f"/{ending}")


def as_text(data: bytes | None) -> str:
    """A file's text with LF line ends. Empty for a binary file, or for none."""
    text = legible(data or b"")
    return "" if is_binary(text.encode()) else text


def words_in(code: str) -> set[str]:
    """The words of some code, without those in comments."""
    return set(re.findall(r"\w+", re.sub(_COMMENT, "", code)))


def new_path(old: str, renames: Mapping[str, str]) -> str | None:
    """Where a file went, or a folder if most of its renamed files went to one place."""
    if old in renames:
        return renames[old]
    moved_files = [path for path in renames if path.startswith(f"{old}/")]
    new_folders: Counter[str] = Counter()
    for path in moved_files:
        below = path.removeprefix(old)
        if renames[path].endswith(below):
            new_folders[renames[path].removesuffix(below)] += 1
    for folder, count in new_folders.items():
        if folder and count > len(moved_files) / 2:
            return folder
    return None
