"""Anchors, the items of a page's `covers`: a glob of files, or `PATH::Name` for one symbol."""

from collections.abc import Iterable, Sequence

from brain_git.formats import symbols
from brain_git.knowledge.pages import covers


def matching(
    anchors: Iterable[str],
    path: str,
    data: bytes | None = None,
    lines: Sequence[tuple[int, int]] | None = None,
) -> list[str]:
    """The anchors that are about a file or, given its content, about some ranges of its lines.

    A range is its first and last line, counted from 1. A glob is about every line of its files.
    """
    found = [anchor for anchor in anchors if covers.matches([anchor], path)]
    if data is None or lines is None or not any(covers.split(anchor)[1] for anchor in found):
        return found
    source = symbols.parse(path, data)

    def overlaps(name: str) -> bool:
        defined = source.named(name) if source else []
        return any(s.first <= last and first <= s.last for s in defined for first, last in lines)

    return [anchor for anchor in found if not (name := covers.split(anchor)[1]) or overlaps(name)]
