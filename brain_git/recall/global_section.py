"""The global brain's section of a project's briefing."""

import sys
from typing import TYPE_CHECKING, NamedTuple

from brain_git.pages.read import current_pages
from brain_git.recall import relevance
from brain_git.recall.briefing import page_count
from brain_git.recall.budget import GAP, QUOTE_NOTE, PieceGroup, fit, quote
from brain_git.recall.pieces import page_piece, pages_to_fill, pinned_paths
from brain_git.search import global_pages
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

if TYPE_CHECKING:
    from brain_git.search.search import Hit

_SHARE = 4
"""The section takes at most a quarter of the budget."""
_HEADING = """\
## From the user's global brain
Not this project's: keep them out of its files. `git brain read-page global:ID` prints one."""


class GlobalSection(NamedTuple):
    text: str
    basis: str
    """How its pages were chosen: `words` or `recent`."""
    names: dict[str, str]
    """By its path, the name that each of its pages has in a project."""
    uncut: list[str]
    """The paths of those that it gives whole."""


class _Choice(NamedTuple):
    """The pages that the section would show if it had room for all."""

    basis: str
    paths: list[str]
    """The most important first."""
    pinned_count: int
    hits: dict[str, "Hit"]
    """By its path, where a search found the words in a page."""


def global_section(
    workspace: Workspace, words: str, budget: int, *, quoted: bool
) -> GlobalSection | None:
    """The global brain's pinned pages, then those that match or are recent. None if none fits."""
    view = global_pages.view_beside(workspace)
    if not view:
        return None
    heading = _HEADING
    if quoted and not workspace.view(recover=False).has_brain():  # Else the opening says it.
        heading += f"\n{QUOTE_NOTE}"
    with global_pages.forgiven(workspace.notes):
        choice = _choose(view, words, page_count(budget), workspace.notes)
        return _fitted(view, choice, heading, budget, quoted=quoted)
    return None


def _choose(view: View, words: str, most: int, notes: list[str]) -> _Choice:
    """The pinned pages, then up to `most` that match the words or, with no words, the recent."""
    listed = current_pages(view)
    hits = {}
    if words.strip():
        basis = "words"
        hits = {hit.path: hit for hit in global_pages.matches(view, words, most, notes)}
        ranked = list(hits)
    else:
        basis = "recent"
        elsewhere = global_pages.for_elsewhere(view)
        listed = {path: page for path, page in listed.items() if path not in elsewhere}
        ranked = relevance.recent(view)
    pinned = pinned_paths(listed)
    paths = [path for path in dict.fromkeys([*pinned, *ranked]) if path in listed]
    return _Choice(basis, paths, len(pinned), hits)


def _fitted(
    view: View, choice: _Choice, heading: str, budget: int, *, quoted: bool
) -> GlobalSection | None:
    """As many of the chosen pages as fit into the section's share of the budget, if any does."""
    room = min(budget, sys.maxsize) // _SHARE
    least = choice.pinned_count + 1  # Long pinned pages must not crowd out the best of the rest.
    names = {}
    pieces = {}
    for row in pages_to_fill(view, choice.paths, room, least):
        name = global_pages.name(view, row.id, row.path)
        piece = page_piece(view, row._replace(id=name), choice.hits.get(row.path))
        if quoted:
            piece = quote(row, piece.head, piece.body)
        names[row.path] = name
        pieces[row.path] = piece

    group = PieceGroup(weight=1, heading=heading, pieces=list(pieces.values()))
    blocks, shown = fit(room, [group])
    if not shown:
        return None
    shown_names = {path: name for path, name in names.items() if pieces[path] in shown}
    uncut = [path for path in shown_names if pieces[path].text in blocks]
    return GlobalSection(GAP.join(blocks) + "\n", choice.basis, shown_names, uncut)
