"""What an agent gets as a conversation starts in a project: little, since the rest comes later."""

from pathlib import Path

from brain_git.code.stale import doubted
from brain_git.formats import page_rules
from brain_git.formats.text import one_line, some
from brain_git.pages.read import current_pages
from brain_git.recall import pieces, relevance
from brain_git.recall.briefing import Composed, laid_out, opening_text
from brain_git.recall.budget import GAP, RULE_WIDTH, Piece, PieceGroup, size
from brain_git.recall.global_section import GlobalSection
from brain_git.store.rows import Row
from brain_git.store.view import View

BUDGET = 3000

_PAGES = "## Pages"
_RULES = "## Rules, checked on each change"
_RULES_OF_PAGE = 5
_TITLES_SHARE = 3
_MORE = """\
This is your briefing, so skip `git brain context`. Pages come as you open their code;
`git brain search WORDS` finds others, and `git brain read-page ID` prints one."""


def outline(view: View, start: Path, global_part: GlobalSection | None) -> Composed:
    """The pinned pages, the rules, what is due, and the titles of the other pages.

    A brain so small that all its truths fit is given whole.
    `start` is the agent's folder, and `global_part` is the global brain's section.
    """
    view.require_brain()
    listed = current_pages(view)
    pinned = pieces.pinned_paths(listed)
    relevant = relevance.choose(view, listed, start).paths
    ranked = list(dict.fromkeys([*pinned, *relevant, *listed]))
    opening = opening_text(view, quoted=True)
    closing = _closing(view, global_part)

    pages = _pieces(view, view.catalog.at(pinned))
    rules = _rule_lines(view, pages)
    basics = _basics(view)
    pinned_group = PieceGroup(weight=6, heading="## Pinned", pieces=list(pages.values()))
    room = BUDGET - size(opening + GAP + closing + "\n")
    room -= sum(group.cost for group in [pinned_group, *basics] if group.pieces)
    unpinned = [path for path in ranked if path in listed and path not in pages]
    others = _all_if_they_fit(view, unpinned, room)
    if others:
        rules = {}  # Each page shows its own.
    groups = [
        pinned_group,
        PieceGroup(weight=3, heading=_PAGES, pieces=list(others.values())),
        PieceGroup(weight=3, heading=_RULES, pieces=list(rules.values())),
        *basics,
    ]

    pages |= others
    paths = dict.fromkeys([*pages, *rules, *ranked])
    candidates = [listed[path] for path in paths if path in listed]
    for_titles = BUDGET // _TITLES_SHARE
    composed = laid_out(BUDGET, opening, groups, closing, candidates, pages | rules, for_titles)
    # A page of which only the rules are shown does not count as given.
    given = {path: pages[path] for path in composed.pages if path not in rules}
    return Composed(composed.text, given)


def _closing(view: View, global_part: GlobalSection | None) -> str:
    """The global brain's section, the names of the root pages, and how to get more."""
    lines = [*_root_pages(view), _MORE]
    if global_part:
        lines.insert(0, global_part.text)
    return "\n".join(lines)


def _basics(view: View) -> list[PieceGroup]:
    """The boot files, what is due, and the documents."""
    boot = pieces.foundation_pieces(view, view.catalog.with_role(["boot"]), quoted=True)
    due = pieces.due_pieces(view, [], quoted=True)
    documents = pieces.document_pieces(view, quoted=True)
    return [
        PieceGroup(weight=2, heading="", pieces=boot),
        PieceGroup(weight=1, heading="## Due", pieces=due),
        PieceGroup(weight=1, heading="## Documents", pieces=documents),
    ]


def _pieces(view: View, rows: list[Row]) -> dict[str, Piece]:
    """Each page's heading and quoted truth, by its path."""
    stale_paths = {drift.path for drift in doubted(view, [row.path for row in rows])}
    return pieces.page_pieces(view, rows, {}, stale_paths, quoted=True)


def _all_if_they_fit(view: View, paths: list[str], room: int) -> dict[str, Piece]:
    """A piece for each of these pages, or for none if the room does not hold them all uncut."""
    rows = pieces.pages_to_fill(view, paths, room, least=0)
    if len(rows) < len(paths):
        return {}
    pages = _pieces(view, rows)
    if PieceGroup(1, _PAGES, list(pages.values())).cost > room:
        return {}
    return pages


def _rule_lines(view: View, pinned: dict[str, Piece]) -> dict[str, Piece]:
    """A line for each page that has rules, by its path. A pinned page shows its own."""
    lines = {}
    for row in view.catalog.pages_that_may_have_rules():
        rules = [one_line(str(rule), RULE_WIDTH) for rule in page_rules.in_header(row.fields)]
        if rules and not row.retired and row.path not in pinned:
            name = f"[[{one_line(row.id)}]] {one_line(row.title, pieces.TITLE_WIDTH)}"
            lines[row.path] = Piece(f"> {name}: {some(rules, _RULES_OF_PAGE)}", "")
    return lines


def _root_pages(view: View) -> list[str]:
    """A line that names the root pages that say something, if any does."""
    rows = view.catalog.with_role(["root"])
    ids = [row.id for row in rows if pieces.truth_text(view, row)]
    if not ids:
        return []
    return [f"`git brain read-root ID` prints an overview: {', '.join(ids)}."]
