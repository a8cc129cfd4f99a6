"""What an anchor's code became in the change that took it away.

Git says which files were renamed. A symbol's successor is a definition that the same change
brought in, under the same name or with nearly the same code.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from brain_git.code import covers, memos, symbol_names
from brain_git.code.names import new_path
from brain_git.formats import text
from brain_git.git import entries, log, renames
from brain_git.git.revisions import is_shallow, lacks_trees, tree_of
from brain_git.git.snapshot import Snapshot
from brain_git.store.view import View

_MOST_COMMITS = 20
"""How many commits to an anchor's code are tried as the one that took it away."""
_MOST_FILES = 200
"""How many files of a change are searched for a symbol."""
_IDENTICAL = 100
_ALIKE = 80
"""The percentage of its tokens that a renamed symbol must keep."""
_ALIKE_NAMESAKE = 50
"""The same for a symbol or an untracked file that moved and kept its name."""
_SHORT = 20
"""Symbols of fewer tokens are all alike, so a renamed one must keep every token."""


class _Step(NamedTuple):
    """The code before and after a commit, or the uncommitted work."""

    before: Snapshot
    after: Snapshot


class _Candidate(NamedTuple):
    likeness: float
    """In percent. One that kept its name has 100 more, and so comes before all that did not."""
    path: str
    name: str


class Successors:
    """Finds the next name of anchors that match nothing in a view."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._repo = view.home
        self._head = view.home.head()

    def of(self, anchor: str) -> str | None:
        """The anchor for what this one's code became. None if it was removed, or never there."""
        if not covers.stem(anchor) or not self._head.commit or lacks_trees(self._repo):
            return None
        committed = Snapshot(self._repo, self._head.tree)
        if _has(committed, anchor):
            return self._in_step(anchor, _Step(committed, self._view.code))
        key = text.digest(ascii(("successor", self._head.commit, anchor)).encode())
        successor = memos.load(self._repo, [key]).get(key)
        if successor is None:
            successor = self._in_history(anchor) or ""
            if successor.isprintable() and not is_shallow(self._repo):
                memos.save(self._repo, {key: successor})
        return successor or None

    def _in_history(self, anchor: str) -> str | None:
        """The successor in the last commit that took an anchor's code away."""
        options = []
        names = re.findall(r"\w+", covers.symbol_of(anchor))
        if names:
            options.append("-G" + "|".join(names))
        paths = [covers.stem(anchor)]
        commits = log.commits(
            self._repo, paths=paths, order="topo", limit=_MOST_COMMITS, options=options
        )
        for commit in list(commits):
            before = Snapshot(self._repo, tree_of(self._repo, commit.first_parent))
            after = Snapshot(self._repo, commit.tree)
            if _has(before, anchor) and not _has(after, anchor):
                return self._in_step(anchor, _Step(before, after))
        return None

    def _in_step(self, anchor: str, step: _Step) -> str | None:
        """The successor of an anchor that matches before a step, and not after it."""
        return self._moved_path(anchor, step) or self._moved_symbol(anchor, step)

    def _moved_path(self, anchor: str, step: _Step) -> str | None:
        """The anchor under the new name of its file or folder, if a step renamed that."""
        glob, name = covers.split(anchor)
        stem = covers.stem(anchor)
        if step.after.paths(stem, ignored=False):
            return None
        place = new_path(stem, self._renamed(step, stem))
        if not place:
            return None
        moved = covers.respelled(anchor, place + glob.removeprefix(stem), name)
        return moved if _has(step.after, moved) else None

    def _moved_symbol(self, anchor: str, step: _Step) -> str | None:
        """The anchor for the new definition that is most like a lost symbol. A tie gives none."""
        glob, name = covers.split(anchor)
        has_wildcard = covers.stem(anchor) != glob
        if not name or has_wildcard:
            return None
        candidates = sorted(self._candidates(step, glob, name), reverse=True)
        if not candidates:
            return None
        best, *others = candidates
        if others and others[0].likeness == best.likeness:
            return None
        return covers.respelled(anchor, best.path, best.name)

    def _renamed(self, step: _Step, stem: str) -> dict[str, str]:
        """The new path of each file at or below a path that a step renamed."""
        renamed = renames.between(self._repo, step.before.tree, step.after.tree)
        if step.after is self._view.code:
            renamed.update(self._staged_renames)
            for old, new in self._moved_on_disk(step, stem).items():
                renamed.setdefault(old, new)  # A guess never overrules git.
        return {old: new for old, new in renamed.items() if entries.within(old, [stem])}

    @cached_property
    def _staged_renames(self) -> dict[str, str]:
        return renames.staged(self._repo)

    def _moved_on_disk(self, step: _Step, stem: str) -> dict[str, str]:
        """Guess the new path of files moved without git: the one new file with the same content.

        Failing that, it is the one with the same name and similar lines.
        """
        new_files = {}
        for path in self._changed(step):
            entry = step.after.entry(path)
            if entry and not step.before.exists(path):
                new_files[path] = entry.oid
        moved = {}
        for old, entry in step.before.files(stem).items():
            name = posixpath.basename(old)
            same = [path for path, oid in new_files.items() if oid == entry.oid]
            namesakes = [path for path in new_files if posixpath.basename(path) == name]
            successors = same or [path for path in namesakes if _is_alike(step, old, path)]
            if len(successors) == 1:
                moved[old] = successors[0]
        return moved

    def _changed(self, step: _Step, language_of: str = "") -> list[str]:
        """The paths of the code that a step changed, up to a limit.

        With `language_of`, only files with that one's ending count, the nearest to it first.
        """
        committed = entries.diff_trees(self._repo, step.before.tree, step.after.tree)
        paths = covers.code_paths(self._view, {*committed, *step.after.outline(ignored=False)})
        if language_of:
            ending = posixpath.splitext(language_of)[1]
            paths = [path for path in paths if path.endswith(ending)]
            paths.sort(key=lambda path: -len(posixpath.commonprefix([path, language_of])))
        return paths[:_MOST_FILES]

    def _candidates(self, step: _Step, path: str, name: str) -> Iterator[_Candidate]:
        """The definitions that a step brought in, and that are like a symbol which it removed."""
        from rapidfuzz.fuzz import ratio

        last_name = symbol_names.last_name(symbol_names.dotted(name))
        lost = _tokens(step.before, path, name)
        needed = _IDENTICAL if len(lost) < _SHORT else _ALIKE
        for other in self._changed(step, language_of=path):
            for arrival in _names(step.after, other) - _names(step.before, other):
                likeness = ratio(lost, _tokens(step.after, other, arrival))
                is_namesake = symbol_names.last_name(arrival) == last_name
                if is_namesake and likeness >= _ALIKE_NAMESAKE:
                    yield _Candidate(_IDENTICAL + likeness, other, arrival)
                elif not is_namesake and likeness >= needed:
                    yield _Candidate(likeness, other, arrival)


def _is_alike(step: _Step, old: str, new: str) -> bool:
    """Whether a new file has most of the lines of one that a step removed."""
    from rapidfuzz.fuzz import ratio

    old_lines = (step.before.read(old) or b"").splitlines()
    new_lines = (step.after.read(new) or b"").splitlines()
    return ratio(old_lines, new_lines) >= _ALIKE_NAMESAKE


def _has(code: Snapshot, anchor: str) -> bool:
    """Whether an anchor matches something in a snapshot."""
    paths = covers.select([anchor], code.paths(covers.stem(anchor), ignored=False))
    name = covers.symbol_of(anchor)
    if not name:
        return bool(paths)
    return any(_tokens(code, path, name) for path in paths[:_MOST_FILES])


def _names(code: Snapshot, path: str) -> set[str]:
    """The names that a file of a snapshot defines."""
    from brain_git.code import symbols

    return symbols.names(path, code.read(path) or b"")


def _tokens(code: Snapshot, path: str, name: str) -> list[str]:
    """The tokens of a symbol, with a blank for its own name. Empty if it is not defined."""
    from brain_git.code import symbols, token_scan

    source = symbols.parse(path, code.read(path) or b"")
    if not source:
        return []
    tokens = []
    for symbol in source.named(name):
        own_name = symbol_names.last_name(symbol.name)
        for token in token_scan.bare_texts(source, symbol.nodes):
            tokens.append("" if token == own_name else token)
    return tokens
