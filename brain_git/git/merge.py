"""Three-way merges of texts, by libgit2, and of sets of files.

libgit2 cannot open every repository and runs no filter. So the caller hands over the content, and
the merge happens in an object database in memory. Nothing is stored anywhere.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from io import BytesIO
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from brain_git.formats.text import is_binary
from brain_git.git.entries import EXECUTABLE, FILE, SUBMODULE, Entry

if TYPE_CHECKING:
    from brain_git.git.scratch import Scratch

T = TypeVar("T")

_CONFLICT = r"(?ms)^<{7} ours\r?\n(?P<ours>.*?)^={7}\r?\n(?P<theirs>.*?)^>{7} theirs\r?\n"


class Markers(NamedTuple):
    """How a conflict is marked."""

    ours: str = "ours"
    theirs: str = "theirs"
    size: int = 7


class Merged(NamedTuple):
    data: bytes
    conflict: str | None = None
    """Why the sides could not be reconciled. The data then has markers, or is ours if binary."""


class Side(NamedTuple):
    """The base of a merge, ours or theirs. Paths that are alike in all three may be left out."""

    files: Mapping[str, Entry]
    """Files with equal ids must have equal content. The ids may be of any kind."""
    read: Callable[[str], bytes]
    """The content of the file at a path."""


class MergedFile(NamedTuple):
    """A file that neither side has at its path."""

    mode: int
    data: bytes


class TreeMerge(NamedTuple):
    edits: dict[str, Entry | MergedFile | None]
    """How the result differs from ours. An entry is the one that theirs has at that path.

    A conflicted text has markers. After any other conflict, the file that survived is kept.
    """
    conflicts: dict[str, str]
    """The reason, by path."""


FileMerger = Callable[[str, bytes, bytes, bytes], Merged]
"""Merges a file that both sides changed, given its path, the base, ours and theirs."""

Renames = Callable[[Side, Side, Collection[str]], Mapping[str, str]]
"""Given the base, one side and some of the base's paths, the new path of each that moved."""


def agree(base: T, ours: T, theirs: T) -> list[T]:
    """The merged value in a list of one; or both values, if each side made its own change."""
    if ours == theirs or theirs == base:
        return [ours]
    if ours == base:
        return [theirs]
    return [ours, theirs]


def merge_text(
    base: bytes,
    ours: bytes,
    theirs: bytes,
    markers: Markers | None = None,
    *,
    prefer: Literal["ours", "theirs"] | None = None,
) -> Merged:
    """Merge lines. Pass an empty base for a file that both sides added.

    With `prefer`, that side wins wherever the lines conflict. A binary file still conflicts.
    """
    settled = agree(base, ours, theirs)
    if len(settled) == 1:
        return Merged(settled[0])
    if any(map(is_binary, (base, ours, theirs))):
        return Merged(ours, "both sides changed this binary file")
    text, is_clean = _scratch().merge_texts(_quoted(base), _quoted(ours), _quoted(theirs))
    if is_clean:
        return Merged(_unquoted(text))
    if prefer:
        data = _unquoted(re.sub(_CONFLICT, rf"\g<{prefer}>", text))
        preferred = ours if prefer == "ours" else theirs
        if text.rstrip("\r\n").endswith("\n>>>>>>> theirs") and not preferred.endswith(b"\n"):
            data = re.sub(rb"\r?\n\Z", b"", data)  # The last marker needed a line of its own.
        return Merged(data)
    marked = _with_markers(text, markers or Markers())
    return Merged(_unquoted(marked), "both sides changed the same lines")


def _quoted(data: bytes) -> str:
    """Indent every line, so that none looks like a marker, and make any bytes valid text.

    pygit2 gives the result as UTF-8 that ends at a NUL, and has no option for the markers.
    """
    lines = b"".join(b" " + line for line in BytesIO(data))
    return lines.decode("latin-1").replace("\0", "\u2400")


def _unquoted(text: str) -> bytes:
    """The bytes that a text from `_quoted` stands for."""
    data = text.replace("\u2400", "\0").encode("latin-1")
    return b"".join(line.removeprefix(b" ") for line in BytesIO(data))


def _with_markers(text: str, markers: Markers) -> str:
    """Give libgit2's conflict markers the wanted labels and size."""

    def marker(found: re.Match[str]) -> str:
        sign = found[0][0]
        label = {"<": f" {markers.ours}", "=": "", ">": f" {markers.theirs}"}[sign]
        return sign * markers.size + label.encode().decode("latin-1")

    return re.sub(r"(?m)^(?:<{7} ours|={7}|>{7} theirs)", marker, text)


def find_renames(base: Side, side: Side, paths: Collection[str]) -> dict[str, str]:
    """Pair each of these files that is gone with a new file that has much the same content."""
    gone = {path for path in paths if path in base.files and path not in side.files}
    added = side.files.keys() - base.files.keys()
    if not (gone and added):
        return {}
    return _scratch().renames(_contents(base, gone), _contents(side, added))


def _contents(side: Side, paths: set[str]) -> dict[str, bytes]:
    """What these files say, without submodules, and without empty files, which are all alike."""
    files = {path: side.read(path) for path in paths if side.files[path].mode != SUBMODULE}
    return {path: data for path, data in files.items() if data}


class _Version(NamedTuple):
    """A file as one side has it."""

    side: Side
    path: str

    @property
    def entry(self) -> Entry:
        return self.side.files[self.path]

    def read(self) -> bytes:
        return self.side.read(self.path)


_Versions = dict[str, _Version]
"""One side's files, by the path that each will have after the merge."""


def merge_files(
    base: Side,
    ours: Side,
    theirs: Side,
    *,
    merge_file: FileMerger = lambda _path, base, ours, theirs: merge_text(base, ours, theirs),
    renames: Renames = find_renames,
    is_list: Callable[[str], bool] = lambda _path: False,
) -> TreeMerge:
    """Merge three sets of files. An edit follows a file that the other side renamed.

    For a path that `is_list`, an absent file is the same as an empty one.
    """
    conflicts: dict[str, str] = {}
    sides = _follow_renames(base, ours, theirs, renames, conflicts)
    result: dict[str, _Version | MergedFile] = {}
    for path in sorted(set[str]().union(*sides)):
        versions = [side.get(path) for side in sides]
        file, conflict = _merge_path(path, versions, merge_file, is_list)
        if file:
            result[path] = file
        if conflict:
            conflicts[path] = conflict
    for file_path, inner in list(_folder_clashes(result)):
        conflicts[file_path] = "it is a file on one side and a folder on the other"
        theirs_path = inner if file_path in ours.files else file_path
        result.pop(theirs_path, None)
    return TreeMerge(_edits(result, ours, theirs), conflicts)


def _follow_renames(
    base: Side, ours: Side, theirs: Side, renames: Renames, conflicts: dict[str, str]
) -> list[_Versions]:
    """The files of the base, ours and theirs, each under the path that it will have.

    A file that one side moved and the other changed gets the same path on all three. One that
    both moved, to different paths, is added to `conflicts`.
    """
    sides = [_versions(base), _versions(ours), _versions(theirs)]
    both_changed = set()
    for path, entry in base.files.items():
        if entry not in (ours.files.get(path), theirs.files.get(path)):
            both_changed.add(path)
    if not both_changed:
        return sides
    moved_here = renames(base, ours, both_changed)
    moved_there = renames(base, theirs, both_changed)
    for old in sorted(both_changed & {*moved_here, *moved_there}):
        here = moved_here.get(old, old)
        there = moved_there.get(old, old)
        new, *rival = agree(old, here, there)
        if rival:
            conflicts[old] = f"one side renamed it to {here}, the other to {there}"
            continue
        behind = [side for side, path in zip(sides, (old, here, there), strict=True) if path == old]
        _rename_in(behind, old, new)
    return sides


def _versions(side: Side) -> _Versions:
    return {path: _Version(side, path) for path in side.files}


def _rename_in(sides: list[_Versions], old: str, new: str) -> None:
    """Give a file its new path on these sides, unless one of them has another file there."""
    if any(new in side for side in sides):
        return
    for side in sides:
        if old in side:
            side[new] = side.pop(old)


def _merge_path(
    path: str,
    versions: list[_Version | None],
    merge_file: FileMerger,
    is_list: Callable[[str], bool],
) -> tuple[_Version | MergedFile | None, str | None]:
    """What becomes of one path, given its base, ours and theirs; and the conflict, if any."""
    _, ours, theirs = versions
    old, here, there = [version.entry if version else None for version in versions]
    if there in (old, here):
        return ours, None
    if here == old:
        return theirs, None
    return _merge_contested(path, versions, merge_file, is_list(path))


def _merge_contested(
    path: str, versions: list[_Version | None], merge_file: FileMerger, is_list: bool
) -> tuple[_Version | MergedFile | None, str | None]:
    """What becomes of a file that each side changed in its own way, and the conflict, if any."""
    _, ours, theirs = versions
    one_deleted_it = ours is None or theirs is None
    if one_deleted_it and not is_list:
        return ours or theirs, "one side changed it, the other deleted it"
    modes = [version.entry.mode if version else FILE for version in versions]
    if not set(modes) <= {FILE, EXECUTABLE}:
        return ours, "both sides changed it, and it is not a plain file"
    old, here, there = (version.read() if version else b"" for version in versions)
    data, conflict = merge_file(path, old, here, there)
    if one_deleted_it and not data:
        return None, conflict
    mode = agree(*modes)[0]
    for version, content in (ours, here), (theirs, there):
        if version and (version.entry.mode, content) == (mode, data):
            return version, conflict
    return MergedFile(mode, data), conflict


def _folder_clashes(files: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """Each file that is also a folder, with a file in that folder."""
    for path in sorted(files):
        for parent in map(str, PurePosixPath(path).parents):
            if parent in files:
                yield parent, path


def _edits(
    result: Mapping[str, _Version | MergedFile], ours: Side, theirs: Side
) -> dict[str, Entry | MergedFile | None]:
    """The edits that turn our files into the result of the merge."""
    edits: dict[str, Entry | MergedFile | None] = dict.fromkeys(ours.files.keys() - result.keys())
    for path, file in result.items():
        if isinstance(file, MergedFile):
            edits[path] = file
        elif file.entry == ours.files.get(path):
            continue
        elif file.entry == theirs.files.get(path):
            edits[path] = file.entry
        else:  # It has moved, and another filter may apply at its new path.
            edits[path] = MergedFile(file.entry.mode, file.read())
    return dict(sorted(edits.items()))


def _scratch() -> "Scratch":
    from brain_git.git.scratch import Scratch  # It imports pygit2, which most merges never need.

    return Scratch()
