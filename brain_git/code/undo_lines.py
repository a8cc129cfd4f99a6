"""How much of one diff another holds, forwards or backwards, whatever the layout of either.

Lines are compared by their essence: without comments, spaces, quotes, brackets and separators.
Neighbouring lines are also compared joined, as a run, which sees through other line breaks.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, groupby
from typing import Literal, NamedTuple

from brain_git.git.diffs import FileDiff

Kind = Literal["source", "test", "setting", "other"]

_OTHER = (
    r"(?i)(?:^|/)(?:docs?|vendor|third.party|node_modules|(?:\w+_)?dist|\w*generated\w*)/"
    r"|(?:^|/)(?:go\.(?:mod|sum)|requirements[^/]*|(?-i:[A-Z_-]{4,})|npm-shrinkwrap\.json)$"
    r"|[._-](?:lock|min|pb|pb2|gen|generated)\.[^/]*$"
    r"|\.(?:mdx?|rst|(?<!cmakelists\.)txt|adoc|lock|snap|map|svg|pot?|csv|[1-8])$"
)
_TEST = (
    r"(?:^|/)(?:(?:tests?|spec|__tests__|testdata|fixtures)/|test_)"
    r"|[._-](?:test|spec)\.[^/]*$|Tests?\.\w+$"
)
_SETTING = r"(?i)\.(?:jsonc?|ya?ml|toml|ini|cfg|conf|xml|properties|gradle)$|(?:^|/)\.[^/]*$"
_HASH_IS_CODE = (".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".m", ".mm", ".cs")
_SLASH_IS_CODE = (".py", ".pyi", ".rb", ".pl", ".sh", ".bash", ".lua", ".ex", ".exs")
_SLASH_COMMENT = rb"/(?<![^\s]/)(?:/.*|\*.*?(?:\*/|$))"
_INSIDE_COMMENT = rb"\n[ \t]*+\*+(?:[ /].*)?$"
_HASH_COMMENT = rb"#(?<![^\s]#)(?:[ #].*)?$"
_VERSION = (
    rb"(?i)(?<![\d.])\d+\.\d+\.\d+(?![\d.]*\.\d)|version_*[:=]v?\d+\.\d|[0-9a-f]{40}"
    rb"|version_(?:major|minor|patch|num)\W?\d|copyright"
)
_REQUIREMENT = rb"[@~^]v?\d|[=~<>]=\d+\.\d"
_LAYOUT = b" \t\r\f\v\"'`\\(){},;"
# The marks with which the lines of a hunk start.
_REMOVED = b"<"
_ADDED = b">"
_KEPT = b" "
_LONGEST_RUN = 10
_MANY_LINES = 300
"""With more changed lines in a file than this, a run has at most two."""
_MOST_PARTS = 20
"""A commit to more source files is a sweep, in which no one file matters."""


@lru_cache(maxsize=4096)
def kind(path: str) -> Kind:
    """Whether a file is source code, a test, a setting, or else prose or generated."""
    if re.search(_OTHER, path):
        return "other"
    if re.search(_TEST, path):
        return "test"
    if re.search(_SETTING, path):
        return "setting"
    return "source"


def essences(path: str, text: bytes) -> list[bytes]:
    """The essence of each line of a text. It is empty for a line that holds no code."""
    # `_INSIDE_COMMENT` needs a line end before each line, the first too.
    text = b"\n" + text.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    if not path.endswith(_SLASH_IS_CODE):
        text = re.sub(_SLASH_COMMENT, b"", text, flags=re.M)
        text = re.sub(_INSIDE_COMMENT, b"\n", text, flags=re.M)
    if not path.endswith(_HASH_IS_CODE):
        text = re.sub(_HASH_COMMENT, b"", text, flags=re.M)
    text = text.replace(b"()", b"\0")  # So that `f()` and `f` differ once brackets are gone.
    return text.translate(None, _LAYOUT).split(b"\n")[1:]


def _code_lines(path: str, text: bytes) -> list[bytes]:
    """The essences of those lines of a text that hold code."""
    return list(filter(None, essences(path, text)))


class LineChanges(NamedTuple):
    """What a change does to one file, as the runs of lines of which there are more, or fewer."""

    old_path: str | None
    path: str
    gained: set[bytes]
    lost: set[bytes]
    whole: set[bytes]
    """The runs that have no unchanged line."""
    size: int
    """How many different lines came or went."""
    before: list[bytes]
    after: list[bytes]
    """The essences of the lines with code, in the old text and in the new."""

    @classmethod
    def between(cls, old_path: str | None, path: str, old: bytes, new: bytes) -> "LineChanges":
        """Compare two texts of a file."""
        before = _code_lines(path, old)
        after = _code_lines(path, new)
        changed = {*(Counter(before) - Counter(after)), *(Counter(after) - Counter(before))}
        longest = _longest_run(len(changed))
        runs_before = Counter(_runs_with(changed, before, longest))
        runs_after = Counter(_runs_with(changed, after, longest))
        gained = set(runs_after - runs_before)
        lost = set(runs_before - runs_after)
        whole = set(_runs_of(changed, before, longest)) | set(_runs_of(changed, after, longest))
        return cls(old_path, path, gained, lost, whole, len(changed), before, after)

    @classmethod
    def of(cls, file: FileDiff) -> "LineChanges":
        """Compare the two sides of a commit's hunks."""
        old = _side(_all_lines(file), _REMOVED + _KEPT)
        new = _side(_all_lines(file), _ADDED + _KEPT)
        return cls.between(file.old_path, file.path, old, new)

    def reversed(self) -> "LineChanges":
        """The edit that would take this one back."""
        return self._replace(
            gained=self.lost, lost=self.gained, before=self.after, after=self.before
        )

    def replaces(self, old: list[bytes], new: list[bytes]) -> bool:
        """Whether it leaves fewer of the run `old` and more of `new`, however they are wrapped."""
        if self.lost.isdisjoint(old):
            return False
        is_lost = _count(old, self.after) < _count(old, self.before)
        return is_lost and _count(new, self.after) > _count(new, self.before)


def _longest_run(changed_lines: int) -> int:
    """How many lines a run may have, in a file with so many changed ones."""
    return _LONGEST_RUN if changed_lines < _MANY_LINES else 2


def _count(run: list[bytes], lines: list[bytes]) -> int:
    """How often some neighbouring lines, when joined, say just what a run says."""
    wanted = b"".join(run)
    count = 0
    for start, line in enumerate(lines):
        if wanted.startswith(line) and wanted in accumulate(lines[start : start + _LONGEST_RUN]):
            count += 1
    return count


def _runs_with(wanted: set[bytes], lines: list[bytes], longest: int) -> Iterator[bytes]:
    """Each run of neighbouring lines that starts or ends with a wanted one, joined."""
    for place, line in enumerate(lines):
        if line not in wanted:
            continue
        for end in range(place + 1, min(place + longest, len(lines)) + 1):
            yield b"".join(lines[place:end])
        for start in range(max(place + 1 - longest, 0), place):
            if lines[start] not in wanted:
                yield b"".join(lines[start : place + 1])


def _runs_of(wanted: set[bytes], lines: list[bytes], longest: int) -> Iterator[bytes]:
    """Each run of neighbouring lines that are all wanted, joined."""
    for is_wanted, stretch in groupby(lines, wanted.__contains__):
        if is_wanted:
            yield from _runs_with(wanted, list(stretch), longest)


def _side(hunk: list[bytes], marks: bytes) -> bytes:
    """The text of a hunk's lines that have one of these marks."""
    return b"".join(line[1:] for line in hunk if line[0] in marks)


def _all_lines(file: FileDiff) -> list[bytes]:
    """The lines of all of a file's hunks, with their marks."""
    return list(chain.from_iterable(file.hunks))


class Patch(NamedTuple):
    """The lines of code that a commit put into one file, and those that it took out."""

    file: FileDiff
    added: set[bytes]
    removed: set[bytes]

    @classmethod
    def of(cls, file: FileDiff) -> "Patch":
        """The patch of a diff, without version numbers and what only moved or was laid out anew."""
        lines = _all_lines(file)
        old = Counter(essences(file.path, _side(lines, _REMOVED)))
        new = Counter(essences(file.path, _side(lines, _ADDED)))
        return cls(
            file, _without_versions(file.path, new - old), _without_versions(file.path, old - new)
        )

    @property
    def size(self) -> int:
        return len(self.added) + len(self.removed)


def _without_versions(path: str, lines: Iterable[bytes]) -> set[bytes]:
    """The lines that are neither empty nor about a version."""
    version = re.compile(_VERSION)
    if kind(path) == "setting":
        version = re.compile(_VERSION + b"|" + _REQUIREMENT)
    return {line for line in lines if line and not version.search(line)}


def core(files: Sequence[FileDiff]) -> list[Patch]:
    """The patches by which a commit is recognised: to source code, or else tests, or settings."""
    for wanted in ("source", "test", "setting"):
        patches = [Patch.of(file) for file in files if kind(file.path) == wanted]
        patches = [patch for patch in patches if patch.size]
        if patches:
            return patches
    return []


def parts(core: list[Patch]) -> list[Patch]:
    """The patches that also count each by itself: those to source code, unless they are many."""
    if not 1 < len(core) <= _MOST_PARTS:
        return []
    return [patch for patch in core if kind(patch.file.path) == "source"]


class Overlap(NamedTuple):
    """The lines of a patch that an edit takes back."""

    returned: set[bytes]
    """Those that the patch removed, and the edit adds."""
    gone: set[bytes]
    """Those that the patch added, and the edit removes."""
    is_in_place: bool
    """Whether some of them come or go beside the same neighbour as in the patch."""
    moved_back: set[bytes]
    """The lines that the patch only moved, and that are back between their old neighbours."""

    @property
    def old_code(self) -> set[bytes]:
        return self.returned | self.moved_back

    @property
    def size(self) -> int:
        return len(self.returned) + len(self.gone)

    @property
    def lines(self) -> set[bytes]:
        return self.returned | self.gone


def rough_count(patch: Patch, edit: LineChanges) -> int:
    """Count the lines of a patch that an edit takes back; of a large one, only exact lines."""
    if patch.size <= _LONGEST_RUN:
        return taken_back(patch, edit).size
    return len(patch.removed & edit.gained) + len(patch.added & edit.lost)


def taken_back(patch: Patch, edit: LineChanges) -> Overlap:
    """Find the lines that the patch removed and the edit adds, and the other way round."""
    returned, returns_in_place = _gained_lines(patch.file, _REMOVED, patch.removed, edit)
    gone, goes_in_place = _gained_lines(patch.file, _ADDED, patch.added, edit.reversed())
    for old, new in _replacements(patch.file):
        if edit.replaces(new, old):
            returned |= patch.removed.intersection(old)
            gone |= patch.added.intersection(new)
    moved_back = _moved_back(patch, edit) if returned or gone else set()
    return Overlap(returned, gone, returns_in_place or goes_in_place, moved_back)


def _moved_back(patch: Patch, edit: LineChanges) -> set[bytes]:
    """Find the lines that a patch moved and an edit puts back between their old neighbours."""
    path = patch.file.path
    lines = _all_lines(patch.file)
    removed = set(_code_lines(path, _side(lines, _REMOVED)))
    added = set(_code_lines(path, _side(lines, _ADDED)))
    moved = removed & added
    if not moved:
        return set()
    old_places = set()
    for hunk in patch.file.hunks:
        old_places |= _places(_code_lines(path, _side(hunk, _REMOVED + _KEPT)))
    restored = (old_places & _places(edit.after)) - _places(edit.before)
    return {line for _, line, _ in restored if line in moved}


def _places(lines: list[bytes]) -> set[tuple[bytes, bytes, bytes]]:
    """Each line between its two neighbours."""
    return set(zip(lines, lines[1:], lines[2:], strict=False))


def _replacements(file: FileDiff) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """For each short stretch that a commit rewrote, the essences of its old lines and its new."""
    for hunk in file.hunks:
        for is_context, lines in groupby(hunk, lambda line: line.startswith(_KEPT)):
            stretch = list(lines)
            if is_context or len(stretch) > 2 * _LONGEST_RUN:
                continue
            old = _code_lines(file.path, _side(stretch, _REMOVED))
            new = _code_lines(file.path, _side(stretch, _ADDED))
            if old and new:
                yield old, new


def _gained_lines(
    file: FileDiff, mark: bytes, wanted: set[bytes], edit: LineChanges
) -> tuple[set[bytes], bool]:
    """The wanted lines of one side of a diff that an edit adds, however it breaks them.

    The flag says whether any of them comes beside the same neighbour as in the diff.
    """
    found = wanted & edit.gained
    is_in_place = False
    if not wanted or not edit.gained:
        return found, is_in_place
    longest = _longest_run(len(wanted))
    for hunk in file.hunks:
        lines = _code_lines(file.path, _side(hunk, mark + _KEPT))
        for run in _runs_of_several(lines, longest):
            joined = b"".join(run)
            if joined not in edit.gained:
                continue
            if joined in edit.whole:
                found |= wanted.intersection(run)
            has_a_neighbour = not wanted.issuperset(run)
            if has_a_neighbour and not found.isdisjoint(run):
                is_in_place = True
    return found, is_in_place


def _runs_of_several(lines: list[bytes], longest: int) -> Iterator[list[bytes]]:
    """Each run of two or more neighbouring lines, not joined."""
    for start in range(len(lines)):
        for end in range(start + 2, min(start + longest, len(lines)) + 1):
            yield lines[start:end]
