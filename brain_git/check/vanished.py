"""The check that a change removes no name which a page or an instruction file still uses."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from brain_git.check.diff import ChangedFile, Diff
from brain_git.code import definitions, prose
from brain_git.code.names import Names, as_text, new_path, words_in
from brain_git.findings import Finding
from brain_git.formats.mentions import Mention, Name
from brain_git.formats.text import one_line
from brain_git.git.entries import folders_of

CHECK = "vanished"
_SENTENCE_WIDTH = 160
_MANY_PAGES = 300
"""Above this, parsing the changed code for what it loses is quicker than reading every page."""


class _Loss(NamedTuple):
    """Where a change takes a name away."""

    path: str
    line: int | None
    new_name: str | None
    is_whole_path_moved: bool = False
    """Whether the name is a path from the top that has moved. A longer one may still end in it."""


class _Suspect(NamedTuple):
    """A mention of a name that the change takes from one place. It may live on in another."""

    text: prose.ProseFile
    mention: Mention
    loss: _Loss


def find(diff: Diff) -> list[Finding]:
    """A warning for each name that the change takes away, and each text that still uses it."""
    change = _Change(diff)
    if not change.words:
        return []
    pages = prose.page_files(diff.brain)
    words = change.words_of_names() if len(pages) > _MANY_PAGES else change.words
    if not words:
        return []
    after = Names(diff.after, diff.brain.layout)
    suspects: list[_Suspect] = []
    for text in prose.texts(diff.brain, after, pages):
        if text.is_too_large:
            diff.notes.append(f"{text.path}: {prose.TOO_LARGE}")
        elif not words.isdisjoint(re.findall(r"\w+", text.text)):
            suspects += _still_named(diff, change, text)
    missing = after.missing({suspect.mention.name for suspect in suspects})
    findings = []
    for text, mention, loss in suspects:
        is_lost = mention.name in missing
        if not is_lost and loss.is_whole_path_moved:
            is_lost = _is_only_deeper(after, text, mention)
        if is_lost and not (text.is_page and diff.brain.catalog.is_retired(text.path)):
            findings.append(_finding(diff, text, mention, loss))
    return findings


def _is_only_deeper(after: Names, text: prose.ProseFile, mention: Mention) -> bool:
    """Whether a mentioned path is now the end of a longer one, but not from the text's folder."""
    beside = posixpath.join(posixpath.dirname(text.path), mention.name.text)
    namesakes = after.paths_ending(mention.name.text)
    return bool(namesakes) and beside not in namesakes


class _Change:
    """What a change may have taken away. Whether a name is left elsewhere is not asked here."""

    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._left: dict[str, ChangedFile] = {}
        """The files that were deleted or renamed, by their old paths."""
        self._renames: dict[str, str] = {}
        self._lost_words: list[tuple[ChangedFile, set[str]]] = []
        self._losses: dict[Name, _Loss | None] = {}
        self._definitions: dict[tuple[str, str], definitions.Definitions] = {}
        self.words: set[str] = set()
        """A text that has none of these words names nothing that was lost."""
        for file in diff.files:
            if file.old_path:
                self._add(file, file.old_path)

    def _add(self, file: ChangedFile, old_path: str) -> None:
        """Note the words and the path that one file loses."""
        lost = words_in("\n".join(line.text for line in file.removed))
        if lost and definitions.kind_in(old_path) == "symbol":
            lost -= words_in(file.new)
        if file.is_deleted or file.is_renamed:
            self._left[old_path] = file
            lost.update(re.findall(r"\w+", old_path))
        if file.is_renamed:
            self._renames[old_path] = file.path
        self._lost_words.append((file, lost))
        self.words |= lost

    def words_of_names(self) -> set[str]:
        """Those of the lost words that are in a lost path or in the name of a lost definition."""
        names = list(self._left)
        for file, lost in self._lost_words:
            if lost:
                old = self._defined(file.old_path or file.path, file.old)
                new = self._defined(file.path, file.new)
                names += [name.text for name in old.keys() - new.keys()]
        return self.words.intersection(re.findall(r"\w+", " ".join(names)))

    def loss(self, name: Name) -> _Loss | None:
        """Where the change removes a name, if it does."""
        if name not in self._losses:
            find_loss = self._lost_path if name.kind == "path" else self._lost_definition
            self._losses[name] = find_loss(name)
        return self._losses[name]

    def _lost_path(self, name: Name) -> _Loss | None:
        """The loss of a path: the first deleted or renamed file that is at it or below it."""
        for old_path, file in self._left.items():
            start = f"/{old_path}/".find(f"/{name.text}/")
            if start < 0:
                continue
            from_top = old_path[: start + len(name.text)]
            new_name = new_path(from_top, self._renames)
            is_whole_path = start == 0 and "/" in from_top
            has_moved = is_whole_path and bool(new_name) and self._is_gone(from_top)
            return _Loss(file.path, _line(file, 1), new_name, is_whole_path_moved=has_moved)
        return None

    def _is_gone(self, path: str) -> bool:
        """Whether no file is left at or below a path, and no link stands on the way to it."""
        after = self._diff.after
        is_behind_a_link = any(map(after.exists, folders_of([path]) - {""}))
        return not is_behind_a_link and not after.paths(path, ignored=False)

    def _lost_definition(self, name: Name) -> _Loss | None:
        """The first file that defined a symbol or a script, and no longer does."""
        words = set(re.findall(r"\w+", name.text))
        for file, lost in self._lost_words:
            old_path = file.old_path or file.path
            if not words <= lost or definitions.kind_in(old_path) != name.kind:
                continue
            old = self._defined(old_path, file.old)
            new = self._defined(file.path, file.new)
            if name in old and name not in new:
                line = _line(file, old[name].line)
                return _Loss(file.path, line, definitions.new_name(name, old, new))
        return None

    def _defined(self, path: str, text: str) -> definitions.Definitions:
        """What a text of a file defines. Each is parsed once."""
        if (path, text) not in self._definitions:
            self._definitions[path, text] = definitions.read(path, text)
        return self._definitions[path, text]


def _line(file: ChangedFile, old_line: int) -> int | None:
    """The line of the new text that stands in the place of an old one. None in a deleted file."""
    if file.is_deleted:
        return None
    for hunk in file.hunks:
        for offset, line in enumerate(hunk.removed):
            if line.number == old_line:
                return hunk.added[offset].number if offset < len(hunk.added) else hunk.line
    return 1


def _still_named(diff: Diff, change: _Change, text: prose.ProseFile) -> Iterator[_Suspect]:
    """The first mention of each lost name in a text, unless this change wrote or updated it."""
    before = diff.brain_before.snapshot if text.is_page else diff.before
    seen = set()
    for mention in text.mentions():
        loss = change.loss(mention.name)
        if not loss or mention.name in seen:
            continue
        old_text = as_text(before.read(text.path))
        if old_text and mention.name.text not in old_text.replace("\\", "/"):
            continue
        if loss.new_name and _is_updated(mention, loss.new_name, old_text):
            continue
        seen.add(mention.name)
        yield _Suspect(text, mention, loss)


def _is_updated(mention: Mention, new_name: str, old_text: str) -> bool:
    """Whether the change has put the new name beside the old one."""
    return new_name in mention.sentence and mention.sentence not in " ".join(old_text.split())


def _finding(diff: Diff, text: prose.ProseFile, mention: Mention, loss: _Loss) -> Finding:
    """Word a lost name, with the sentence that still uses it."""
    from brain_git.rules import secrets

    fate = f"is now `{loss.new_name}`" if loss.new_name else "is removed"
    sentence = one_line(secrets.mask(diff.brain).text(mention.sentence), _SENTENCE_WIDTH)
    message = f'{mention.name} {fate}, but {text.path} still says "{sentence}"'
    hint = f"update {text.path}:{mention.line} in this change"
    if text.is_page:
        hint += ", with a timeline entry, as `git brain update-truth` does"
    return Finding(CHECK, "warn", loss.path, loss.line, message, hint)
