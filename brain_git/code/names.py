"""Which paths, symbols and scripts one snapshot of the code has.

A name counts as there when in doubt: a path if any path ends in it, and a symbol if the word is
anywhere in the code outside a comment.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property

from brain_git.code import definitions
from brain_git.formats.mentions import Name
from brain_git.formats.text import clean
from brain_git.git import pickaxe
from brain_git.git.entries import (
    EXECUTABLE,
    FILE,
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


class Readings:
    """What has been read in files, by their contents. Snapshots of one history share most files."""

    def __init__(self, words: Collection[str] = ()) -> None:
        """`words` are the symbols that will be looked for, if that is known."""
        self.words = frozenset(word for word in words if re.fullmatch(r"\w+", word, re.ASCII))
        """Those that RE2 can tell as whole words."""
        self._found: dict[str, frozenset[str]] = {}
        self._definitions: dict[tuple[str, str], definitions.Definitions] = {}

    def defined(self, path: str, oid: str, read: Callable[[], bytes]) -> definitions.Definitions:
        """What a version of a file defines."""
        if (path, oid) not in self._definitions:
            self._definitions[path, oid] = definitions.read(path, as_text(read()))
        return self._definitions[path, oid]

    def has_read(self, oid: str) -> bool:
        return oid in self._found

    def read(self, snapshot: Snapshot, files: list[tuple[str, str]]) -> None:
        """Note which of the words these files have. Each is a path and an id."""
        import re2

        any_word = re2.compile(rf"\b(?:{'|'.join(self.words)})\b".encode())
        for (_, oid), data in zip(files, snapshot.contents(files), strict=True):
            self._found[oid] = frozenset(word.decode() for word in any_word.findall(data))

    def words_of(self, oid: str) -> frozenset[str]:
        """Those of the words that a file has, if it was read."""
        return self._found.get(oid, frozenset())


class Names:
    def __init__(
        self, snapshot: Snapshot, layout: Layout, readings: Readings | None = None
    ) -> None:
        self.snapshot = snapshot
        self._layout = layout
        self._readings = readings or Readings()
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
        if name.kind == "path":
            return self.paths_ending(name.text)
        if name.kind == "symbol":
            files = self.paths_ending(f"{name.text}.py") or self._files_with(name.text)
        else:
            files = self._script_files[name.kind]
        return [path for path in files if name in self._defined_in(path)]

    @cached_property
    def _script_files(self) -> dict[str, list[str]]:
        """The makefiles and the files named `package.json`, by the kind of name in them."""
        by_kind = defaultdict(list)
        for path in self.files:
            by_kind[str(definitions.kind_in(path))].append(path)
        return by_kind

    def _defined_in(self, path: str) -> definitions.Definitions:
        entry = self.files.get(path)
        if not entry:
            return {}
        return self._readings.defined(path, entry.oid, lambda: self.snapshot.read(path) or b"")

    def _files_with(self, word: str) -> list[str]:
        """The files of code that have a word, and maybe others."""
        if word in self._readings.words and len(self._readings.words) > _FEW_WORDS:
            return self._readable(self._by_word[word])
        return self._may_have([word])

    @cached_property
    def _by_word(self) -> defaultdict[str, list[str]]:
        """The files that have each word of the readings."""
        readings = self._readings
        unread = [path for path, entry in self.files.items() if not readings.has_read(entry.oid)]
        readings.read(
            self.snapshot, [(path, self.files[path].oid) for path in self._readable(unread)]
        )
        by_word = defaultdict(list)
        for path, entry in self.files.items():
            for word in readings.words_of(entry.oid):
                by_word[word].append(path)
        return by_word

    def missing(self, names: Collection[Name]) -> set[Name]:
        """Those of the names that are nowhere. A path that git ignores or cannot see is there."""
        words = {name.text for name in names if name.kind == "symbol"}
        missing = {Name("symbol", word) for word in self.unused(words)}
        homeless = [name for name in names if name.kind != "symbol" and not self.homes(name)]
        unseen = self._unseen([name.text for name in homeless if name.kind == "path"])
        return missing | {name for name in homeless if name.text not in unseen}

    def unused(self, words: Collection[str]) -> set[str]:
        """Those of the words that no file of code has outside its comments, nor in its path."""
        unused = set(words)
        if unused:
            unused.difference_update(
                re.findall(r"\w+", " ".join(filter(self._is_code, self.files)))
            )
        if not unused:
            return unused
        for text in self._texts(self._may_have(unused)):
            if not unused.isdisjoint(re.findall(r"\w+", text)):
                unused.difference_update(words_in(text))
            if not unused:
                break
        return unused

    def _may_have(self, words: Collection[str]) -> list[str]:
        """The files of code that have any of these words, and maybe others."""
        paths = set(self.files)
        if len(words) <= _FEW_WORDS:
            stored = pickaxe.files_with(self.snapshot.repo, self.snapshot.tree, words)
            paths.intersection_update([*stored, *self.snapshot.outline(ignored=False)])
        return self._readable(paths)

    def _readable(self, paths: Collection[str]) -> list[str]:
        """Those of the files that are code and not huge, in order."""
        code = sorted(filter(self._is_code, paths))
        return [path for path in code if not size_if_huge(self.snapshot.repo.top / path)]

    def _is_code(self, path: str) -> bool:
        is_file = self.files[path].mode in (FILE, EXECUTABLE)
        return is_file and not re.fullmatch(_PROSE, path) and not self._layout.holds(path)

    def _texts(self, paths: list[str]) -> Iterator[str]:
        return map(
            as_text, self.snapshot.contents([(path, self.files[path].oid) for path in paths])
        )

    def _unseen(self, paths: list[str]) -> set[str]:
        """Those of the paths that git ignores, or that lead into a submodule or through a link."""
        if not paths:
            return set()
        unseen = {path for path in paths if not folders_of([path]).isdisjoint(self.files)}
        asked = [path for path in paths if path not in unseen]
        ignored = self.snapshot.repo.ignored([*asked, *(f"{path}/" for path in asked)])
        return unseen | {path.removesuffix("/") for path in ignored}


def ends_in(path: str, ending: str) -> bool:
    """Whether a path is this one, or ends in it after a slash."""
    return f"/{path}".endswith(f"/{ending}")


def as_text(data: bytes | None) -> str:
    """A file's text with LF line ends. Empty for a binary file, or for none."""
    if not data or b"\0" in data[:8000]:
        return ""
    return clean(data.decode(errors="replace"))


def words_in(code: str) -> set[str]:
    """The words of some code, without those in comments."""
    return set(re.findall(r"\w+", re.sub(_COMMENT, "", code)))


def new_path(old: str, renames: Mapping[str, str]) -> str | None:
    """Where a file went, or a folder if most of its renamed files went to one place."""
    if old in renames:
        return renames[old]
    folders = []
    for before, after in renames.items():
        if before.startswith(f"{old}/"):
            rest = before.removeprefix(old)
            folders.append(after.removesuffix(rest) if after.endswith(rest) else "")
    if not folders:
        return None
    usual = max(sorted(set(folders)), key=folders.count)
    if usual and 2 * folders.count(usual) > len(folders):
        return usual
    return None
