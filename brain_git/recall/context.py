"""`context`: an agent's first read, within a budget of characters."""

import sys
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from brain_git.code.stale import doubted
from brain_git.pages.read import current_pages
from brain_git.recall import pieces, relevance
from brain_git.recall.briefing import BUDGET, Composed, laid_out, opening_text, page_count
from brain_git.recall.budget import GAP, PieceGroup, size
from brain_git.recall.global_section import GlobalSection, global_section
from brain_git.recall.relevance import PageOrder
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

if TYPE_CHECKING:
    from brain_git.search.search import Hit

_HITS_PER_PAGE = 4
"""Short pages leave room for more than `page_count`, and the rest go by their titles."""
_TITLES_SHARE = 8
_MORE = """\
## To get more
`git brain search WORDS` finds pages; `git brain read-page ID` prints one.
`git brain why PATH` explains a source file; `git brain timeline ID` tells how a belief changed."""
_IF_STALE = """
What a page marked STALE says has left the code: check it against the code, then run
`git brain update-truth --id ID` or `git brain confirm ID`."""


class Briefing(NamedTuple):
    text: str
    """Markdown, never longer than the budget."""
    basis: str
    """How the pages were chosen: `words`, `folder`, `branch` or `recent`."""
    page_ids: list[str]
    """The pages whose truth is in the text."""
    stale_ids: list[str]
    """Those of them that are marked stale."""


class Brief(NamedTuple):
    """A briefing as `context` answers it, and as a hook needs it."""

    answer: Briefing
    composed: Composed


def context(
    workspace: Workspace, words: str = "", *, budget: int | None = None, quoted: bool = False
) -> Briefing:
    """What an agent should read first, in at most `budget` characters (by default 10,000).

    With `quoted`, each line that comes from a page starts with `>`.
    """
    if budget is None:
        budget = BUDGET
    view = workspace.view()
    notes = workspace.notes
    global_part = global_section(workspace, words, budget, quoted=quoted)
    hits = None
    if global_part and not view.has_brain():
        notes.append("this repository has no brain; `git brain init` makes one")
    elif words.strip():
        from brain_git.recall.search import search_one_brain
        from brain_git.search.ranking import Scope

        hits = search_one_brain(view, words, page_count(budget) * _HITS_PER_PAGE, Scope(), notes)
    return brief(workspace, view, hits, budget, global_part, quoted=quoted).answer


def brief(
    workspace: Workspace,
    view: View,
    hits: Sequence["Hit"] | None,
    budget: int,
    global_part: GlobalSection | None,
    *,
    quoted: bool,
    known: Collection[str] = (),
) -> Brief:
    """Choose the pages of a briefing, and lay them out with the boot files and what is due.

    `hits` are what a search gave, if there were words. `known` are boot files that the reader has.
    """
    if global_part and not view.has_brain():
        return _global_alone(global_part)
    view.require_brain()
    budget = min(budget, sys.maxsize)
    for_titles = budget // _TITLES_SHARE
    listed = current_pages(view)
    pinned = pieces.pinned_paths(listed)
    hits_by_path = {hit.path: hit for hit in hits or ()}
    if hits is None:
        choice = relevance.choose(view, listed, workspace.start)
    else:
        choice = PageOrder("words", "Pages that match", list(hits_by_path))
    paths = list(dict.fromkeys([*pinned, *choice.paths]))

    basics = [row for row in view.catalog.with_role(["boot", "root"]) if row.path not in known]
    foundations = pieces.foundation_pieces(view, basics, hits_by_path, quoted=quoted)
    due = pieces.due_pieces(view, workspace.notes, quoted=quoted)
    documents = pieces.document_pieces(view, quoted=quoted) if hits is None else []
    room = budget - for_titles - sum(piece.cost for piece in foundations + due + documents)
    rows = pieces.pages_to_fill(view, paths, room, len(pinned) + page_count(budget))
    stale_paths = {drift.path for drift in doubted(view, [row.path for row in rows])}
    pages = pieces.page_pieces(view, rows, hits_by_path, stale_paths, quoted)
    unpinned = list(pages.values())[len(pinned) :]
    groups = [
        PieceGroup(weight=24, heading="## Pinned", pieces=[pages[path] for path in pinned]),
        PieceGroup(weight=3, heading="", pieces=foundations),
        PieceGroup(weight=1, heading="## Due", pieces=due),
        PieceGroup(weight=4, heading=f"## {choice.heading}", pieces=unpinned),
        PieceGroup(weight=1, heading="## Documents", pieces=documents),
    ]

    opening = opening_text(view, quoted)
    if hits == []:
        opening += _no_match(global_part)
    closing = _closing(budget, bool(stale_paths), global_part)
    candidates = [listed[path] for path in paths if path in listed]
    composed = laid_out(budget, opening, groups, closing, candidates, pages, for_titles)

    shown = [row for row in rows if row.path in composed.pages]
    ids = [row.id for row in shown]
    if global_part:
        ids += global_part.names.values()
    stale_ids = [row.id for row in shown if row.path in stale_paths]
    return Brief(Briefing(composed.text, choice.basis, ids, stale_ids), composed)


def _global_alone(global_part: GlobalSection) -> Brief:
    """The briefing for a repository that has no brain."""
    ids = list(global_part.names.values())
    answer = Briefing(global_part.text, global_part.basis, ids, stale_ids=[])
    return Brief(answer, Composed(global_part.text, pages={}))


def _no_match(global_part: GlobalSection | None) -> str:
    """The line for words that match no page of the project's, though a global one may."""
    if global_part:
        return "\nNothing in it matches those words."
    return "\nNothing matches those words."


def _closing(budget: int, has_stale: bool, global_part: GlobalSection | None) -> str:
    """The global brain's section, if there is one, and how to get more."""
    closing = _MORE
    if has_stale:
        closing += _IF_STALE
    if size(closing) > budget // 2:
        closing = "More: `git brain search WORDS`"
    if global_part:
        return global_part.text.rstrip() + GAP + closing
    return closing
