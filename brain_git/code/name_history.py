"""Whether a missing name was there when a text came to use it, and which commit took it away."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import NamedTuple

from brain_git.code import definitions
from brain_git.code.names import Names, as_text, ends_in, new_path
from brain_git.errors import GitError
from brain_git.formats.mentions import Name
from brain_git.git import pickaxe, renames, revisions
from brain_git.git.entries import SUBMODULE, Entry, diff_trees, present, within
from brain_git.git.log import Commit
from brain_git.git.snapshot import Snapshot

_WRITINGS_TRIED = 3
_MOVES_FOLLOWED = 5

_Homes = dict[Name, list[str]]
"""For each of some names, the files or folders that have it."""


class Removal(NamedTuple):
    commit: Commit | None
    """None if a merge did it, or uncommitted work."""
    new_name: str | None = None


def removals(code: Names, names: Collection[Name], texts: Sequence[str]) -> dict[Name, Removal]:
    """How each missing name went, if the code had it when a file among `texts` came to use it.

    Nothing is traced in a partial clone, or where git lacks a file of the history.
    """
    repo = code.snapshot.repo
    tip = repo.head().commit
    if tip and not revisions.clone_filter(repo):
        with suppress(GitError):
            return _Tracer(code, tip, names).removals(texts)
    return {}


class _Tracer:
    """Follows missing names through the commits up to `tip`.

    Names that start from one commit share one reading of the log.
    """

    def __init__(self, code: Names, tip: str, names: Collection[Name]) -> None:
        self._repo = code.snapshot.repo
        self._tip = tip
        self._names = names
        self._code = code
        words = _Words([name.text for name in names if name.kind == "symbol"])
        self._names_at = cache(partial(_FormerNames, code, words))
        self._renames = cache(partial(renames.between, self._repo))

    def removals(self, texts: Sequence[str]) -> dict[Name, Removal]:
        """Follow each name from file to file, to the commit after which it is nowhere."""
        found: dict[Name, Removal] = {}
        waiting = self._starts(texts)
        for _ in range(_MOVES_FOLLOWED):
            moved: dict[str, _Homes] = defaultdict(dict)
            for start, homes in waiting.items():
                found |= dict.fromkeys(homes, Removal(None))  # Unless a commit is found below.
                for name, (commit, new_name) in self._first_losses(start, homes).items():
                    assert commit
                    new_homes = self._names_at(commit.tree).homes(name)
                    if new_homes:
                        moved[commit.id][name] = new_homes
                    else:
                        found[name] = Removal(commit, new_name)
            waiting = moved
        return found

    def _starts(self, texts: Sequence[str]) -> dict[str, _Homes]:
        """Group the names by the first commit that put each into a text while the code had it."""
        starts: dict[str, _Homes] = defaultdict(dict)
        for name, commits in self._writings(texts).items():
            for commit in commits[:_WRITINGS_TRIED]:
                homes = self._names_at(commit.tree).homes(name)
                if homes:
                    starts[commit.id][name] = homes
                    break
        return starts

    def _writings(self, texts: Sequence[str]) -> dict[Name, list[Commit]]:
        """The commits that brought each name into a file at these paths, oldest first.

        Rewording a line brings in nothing, and a line that moved keeps its earlier commit too.
        """
        written = defaultdict(list)
        spellings = {name.text for name in self._names}
        for commit in pickaxe.commits_with(self._repo, [self._tip], texts, spellings):
            brought = set()
            for step in commit.changes.values():
                old = self._text(step.old)
                new = self._text(step.new)
                for name in self._names:
                    if new.count(name.text) > old.count(name.text):
                        brought.add(name)
            for name in brought:
                written[name].append(commit)
        return written

    def _first_losses(self, start: str, homes: _Homes) -> dict[Name, Removal]:
        """For each name, the first commit after `start` that takes it from one of its homes."""
        files = {}
        defined = {}
        for name, paths in homes.items():
            is_module = ends_in(paths[0], f"{name.text}.py")
            if name.kind == "path" or is_module:
                files[name] = paths
            else:
                defined[name] = paths
        since = [self._tip, f"^{start}"]
        return self._deletions(since, files) | self._lost_definitions(since, defined)

    def _deletions(self, since: list[str], homes: _Homes) -> dict[Name, Removal]:
        """For each name, the first of these commits that deletes one of its files or folders."""
        if not homes:
            return {}
        found: dict[Name, Removal] = {}
        for commit in pickaxe.deletions(self._repo, since, _all_paths(homes)):
            for name in homes.keys() - found.keys():
                gone = [home for home in homes[name] if self._deletes(commit, home)]
                if gone:
                    moved = self._renames(commit.parents[0], commit.id)
                    found[name] = Removal(commit, new_path(gone[0], moved))
        return found

    def _deletes(self, commit: Commit, home: str) -> bool:
        """Whether a commit deletes a file, or the last files of a folder."""
        is_touched = any(within(path, [home]) for path in commit.paths)
        return is_touched and not self._repo.objects.entry(commit.tree, home)

    def _lost_definitions(self, since: list[str], homes: _Homes) -> dict[Name, Removal]:
        """For each name, the first of these commits after which one of its files lacks it."""
        if not homes:
            return {}
        found: dict[Name, Removal] = {}
        spellings = [name.text for name in homes]
        for commit in pickaxe.commits_with(self._repo, since, _all_paths(homes), spellings):
            for path, step in commit.changes.items():
                sought = [name for name in homes if name not in found and path in homes[name]]
                for name in self._on_changed_lines(sought, step.old, step.new):
                    old = self._code.defined(path, step.old)
                    new = self._code.defined(path, step.new)
                    if name in old and name not in new:
                        found[name] = Removal(commit, definitions.new_name(name, old, new))
        return found

    def _on_changed_lines(
        self, names: list[Name], old: Entry | None, new: Entry | None
    ) -> list[Name]:
        """Those of the names that are on a line which only one of two versions of a file has."""
        if not names:
            return []
        changed = set(self._text(old).split("\n")) ^ set(self._text(new).split("\n"))
        text = "\n".join(changed)
        return [name for name in names if name.text in text]

    def _text(self, entry: Entry | None) -> str:
        """The text of a version of a file. Empty for none, a submodule or a binary one."""
        if not entry or entry.mode == SUBMODULE:
            return ""
        return as_text(self._repo.objects.read(entry.oid))


def _all_paths(homes: _Homes) -> list[str]:
    """The homes of all the names, sorted."""
    return sorted(set[str]().union(*homes.values()))


class _Words:
    """Which of some words each version of a file has. Commits share most of their files."""

    def __init__(self, words: Collection[str]) -> None:
        self.sought = {word for word in words if re.fullmatch(r"\w+", word, re.ASCII)}
        """Those that RE2 can tell as whole words."""
        self.by_blob: dict[str, set[str]] = {}

    def read(self, snapshot: Snapshot, files: list[tuple[str, str]]) -> None:
        """Add these files to `by_blob`. Each is a path and an id."""
        import re2

        any_word = re2.compile(rf"\b(?:{'|'.join(self.sought)})\b".encode())
        for (_, oid), data in zip(files, snapshot.contents(files), strict=True):
            self.by_blob[oid] = {word.decode() for word in any_word.findall(data)}


class _FormerNames(Names):
    """The names in an older tree, as far as they are missing now.

    Such a name can only be in a file that has changed since, so no other file is looked at.
    """

    def __init__(self, now: Names, words: _Words, tree: str) -> None:
        super().__init__(Snapshot(now.snapshot.repo, tree), now.layout)
        self._now = now
        self._words = words

    @cached_property
    def files(self) -> dict[str, Entry]:
        """The files that have since been edited or deleted, by a commit or on disk."""
        now = self._now.snapshot
        changed = diff_trees(now.repo, now.tree, self.snapshot.tree)
        for path in now.outline(ignored=False):
            changed[path] = self.snapshot.entry(path)
        return present(dict(sorted(changed.items())))

    def defined(self, path: str, entry: Entry | None) -> definitions.Definitions:
        return self._now.defined(path, entry)

    def _files_with(self, word: str) -> list[str]:
        """The files of code that have a word. All the sought words are found in one reading."""
        if word not in self._words.sought:
            return super()._files_with(word)
        return self._readable(self._by_word[word])

    @cached_property
    def _by_word(self) -> defaultdict[str, list[str]]:
        """The files that have each of the sought words."""
        by_blob = self._words.by_blob
        unread = [path for path, entry in self.files.items() if entry.oid not in by_blob]
        self._words.read(self.snapshot, self._with_ids(self._readable(unread)))
        by_word = defaultdict(list)
        for path, entry in self.files.items():
            for word in by_blob.get(entry.oid, ()):
                by_word[word].append(path)
        return by_word
