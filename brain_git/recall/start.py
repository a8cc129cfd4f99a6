"""What an agent gets as a conversation starts in a project: little, since the rest comes later."""

from pathlib import Path

from brain_git.code.stale import doubted
from brain_git.formats import page_rules
from brain_git.formats.text import one_line, some
from brain_git.pages.read import current_pages
from brain_git.recall import pieces, relevance
from brain_git.recall.briefing import Composed, laid_out, opening_text
from brain_git.recall.budget import GAP, Piece, PieceGroup, size
from brain_git.recall.global_section import GlobalSection
from brain_git.store.rows import Row
from brain_git.store.view import View

BUDGET = 3000

_PAGES = "## Pages"
_RULES_OF_PAGE = 5
_TITLES_SHARE = 3
_MORE = """\
This is your briefing, so skip `git brain context`. Pages come as you open their code;
`git brain search WORDS` finds others, and `git brain read-page ID` prints one."""


def outline(view: View, start: Path, beside: GlobalSection | None) -> Composed:
    """The pinned pages, the rules, what is due, and the titles of the other pages.

    A brain so small that all its truths fit is given whole.
    `start` is the agent's folder, and `beside` is the global brain's section.
    """
    view.require_brain()
    listed = current_pages(view)
    pinned = pieces.pinned_paths(listed)
    ranked = list(dict.fromkeys([*pinned, *relevance.choose(view, listed, start).paths, *listed]))
    opening = opening_text(view, quoted=True)
    last_lines = [*_root_pages(view), _MORE]
    if beside:
        last_lines.insert(0, beside.text)
    closing = "\n".join(last_lines)

    pages = _pieces(view, view.catalog.at(pinned))
    rules = _rules(view, pages)
    basics = _basics(view)
    pinned_group = PieceGroup(6, "## Pinned", list(pages.values()))
    room = BUDGET - size(opening + GAP + closing) - 1
    room -= sum(group.cost for group in [pinned_group, *basics] if group.pieces)
    unpinned = [path for path in ranked if path in listed and path not in pages]
    others = _all_if_they_fit(view, unpinned, room)
    if others:
        rules = {}  # Each page shows its own.
    groups = [
        pinned_group,
        PieceGroup(3, _PAGES, list(others.values())),
        PieceGroup(3, "## Rules, checked on each change", list(rules.values())),
        *basics,
    ]
    pages |= others
    paths = dict.fromkeys([*pages, *rules, *ranked])
    composed = laid_out(
        BUDGET,
        opening,
        groups,
        closing,
        [listed[path] for path in paths if path in listed],
        pages | rules,
        for_titles=BUDGET // _TITLES_SHARE,
    )
    # A page of which only the rules are shown does not count as given.
    return Composed(
        composed.text, {path: pages[path] for path in composed.pages if path not in rules}
    )


def _basics(view: View) -> list[PieceGroup]:
    """The boot files, what is due, and the documents."""
    boot = pieces.foundation_pieces(view, view.catalog.with_role(["boot"]), quoted=True)
    return [
        PieceGroup(2, "", boot),
        PieceGroup(1, "## Due", pieces.due_pieces(view, [], quoted=True)),
        PieceGroup(1, "## Documents", pieces.document_pieces(view, quoted=True)),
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


def _rules(view: View, pinned: dict[str, Piece]) -> dict[str, Piece]:
    """A line for each page that has rules, by its path. A pinned page shows its own."""
    lines = {}
    for row in view.catalog.pages_that_may_have_rules():
        rules = [one_line(str(rule), 100) for rule in page_rules.in_header(row.fields)]
        if rules and not row.retired and row.path not in pinned:
            name = f"[[{one_line(row.id)}]] {one_line(row.title, 100)}"
            lines[row.path] = Piece(f"> {name}: {some(rules, _RULES_OF_PAGE)}", "")
    return lines


def _root_pages(view: View) -> list[str]:
    """A line that names the root pages that say something, if any does."""
    rows = view.catalog.with_role(["root"])
    ids = [row.id for row in rows if pieces.truth_text(view, row)]
    if not ids:
        return []
    return [f"`git brain read-root ID` prints an overview: {', '.join(ids)}."]
