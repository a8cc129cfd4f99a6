"""The global brain's section of a project's briefing."""

import sys
from typing import NamedTuple

from brain_git.pages.read import current_pages
from brain_git.recall import relevance
from brain_git.recall.briefing import page_count
from brain_git.recall.budget import GAP, QUOTE_NOTE, PieceGroup, fit, quote
from brain_git.recall.pieces import page_piece, pages_to_fill, pinned_paths
from brain_git.search import global_pages
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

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
        return _fitted(view, heading, words, budget, workspace.notes, quoted)
    return None


def _fitted(
    view: View, heading: str, words: str, budget: int, notes: list[str], quoted: bool
) -> GlobalSection | None:
    """As many of the global brain's pages as fit into its share of the budget, if any does."""
    most = page_count(budget)
    room = min(budget, sys.maxsize) // _SHARE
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

    names = {}
    pieces = {}
    for row in pages_to_fill(view, paths, room, len(pinned) + 1):
        names[row.path] = global_pages.name(view, row.id, row.path)
        piece = page_piece(view, row._replace(id=names[row.path]), hits.get(row.path))
        pieces[row.path] = quote(row, piece.head, piece.body) if quoted else piece
    blocks, shown = fit(room, [PieceGroup(1, heading, list(pieces.values()))])
    if not shown:
        return None
    names = {path: name for path, name in names.items() if pieces[path] in shown}
    uncut = [path for path in names if pieces[path].text in blocks]
    return GlobalSection(GAP.join(blocks) + "\n", basis, names, uncut)
