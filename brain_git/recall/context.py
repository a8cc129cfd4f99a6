"""`context`: an agent's first read, within a budget of characters."""

import re
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from brain_git.code.stale import doubted
from brain_git.errors import UsageError
from brain_git.formats.text import count, fold, one_line, printable, some
from brain_git.pages.diary.agenda import agenda
from brain_git.pages.read import PageInfo, current_pages
from brain_git.recall import relevance
from brain_git.recall.budget import (
    GAP,
    QUOTE_NOTE,
    Group,
    Piece,
    fit,
    prefix,
    quote,
    size,
    with_rules,
)
from brain_git.recall.relevance import Choice
from brain_git.search import global_pages
from brain_git.store.layout import ROOT_PAGES
from brain_git.store.rows import Row, prose_and_afterword
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

if TYPE_CHECKING:
    from brain_git.search.search import Hit

BUDGET = 10_000
"""Claude Code shows only a preview of a start hook's output if it is longer."""
HITS_PER_PAGE = 4
"""Short pages leave room for more than `page_count`, and the rest go by their titles."""

_CHARACTERS_PER_PAGE = 1000
_SURELY_SHOWN = 400
_MAX_PAGES = 200
_TITLES_SHARE = 8
_GLOBAL_SHARE = 4
_GLOBAL_HEADING = """\
## From the user's global brain
Not this project's: keep them out of its files. `git brain read-page global:ID` prints one."""
_PINNED = "pinned"
_DUE_WITHIN_DAYS = 3
_BOOT_ORDER = ("soul", "user", "domain", "brain")
_MEMORY = ("memory", "activecontext", "projectbrief", "progress")
"""Where Claude Code's memory folder and Cline's memory bank begin."""
_HEADING = re.compile(r"^#{1,3}(?= )", re.M)
_TITLE = re.compile(r"\A\s*# .*")
_SETTLED = ("active", "accepted")
_MORE = """\
## To get more
`git brain search WORDS` finds pages; `git brain read-page ID` prints one.
`git brain why PATH` explains a source file; `git brain timeline ID` tells how a belief changed."""
_IF_STALE = """
What a page marked STALE says has left the code: check it against the code, then run
`git brain update-truth --id ID` or `git brain confirm ID`."""

_IF_EMPTY = """
It has no pages yet. The skill git-brain-bootstrap fills it from this repository; if you lack it,
run `git brain install git-brain-bootstrap`. This adds one page:
`git brain create-page --id ID --category KIND --title TITLE --truth TEXT`"""


class Briefing(NamedTuple):
    text: str
    """Markdown, never longer than the budget."""
    basis: str
    """How the pages were chosen: `words`, `folder`, `branch` or `recent`."""
    page_ids: list[str]
    """The pages whose truth is in the text."""
    stale_ids: list[str]
    """Those of them that are marked stale."""


def page_count(budget: int) -> int:
    """How many pages a budget has room for."""
    if budget < 1:
        raise UsageError("the budget is less than 1", f"give it in characters, like {BUDGET}")
    return min(max(budget // _CHARACTERS_PER_PAGE, 2), _MAX_PAGES)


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
    beside = global_section(workspace, words, budget, quoted=quoted)
    hits = None
    if beside and not view.has_brain():
        notes.append("this repository has no brain; `git brain init` makes one")
    elif words.strip():
        from brain_git.recall.search import search_one_brain
        from brain_git.search.ranking import Scope

        hits = search_one_brain(view, words, page_count(budget) * HITS_PER_PAGE, Scope(), notes)
    briefing, _ = brief(
        view, hits, budget, notes, start=workspace.start, quoted=quoted, beside=beside
    )
    return briefing


def brief(
    view: View,
    hits: Sequence["Hit"] | None,
    budget: int,
    notes: list[str],
    *,
    start: Path,
    quoted: bool = False,
    beside: Briefing | None = None,
    known: Collection[str] = (),
) -> tuple[Briefing, dict[str, Piece]]:
    """The briefing, and by its path each page of it as it was before any cut.

    `hits` are what a search gave, if there were words. `start` is the folder of the asker.
    `beside` is the `global_section`. `known` are boot files that the reader has already.
    """
    if beside and not view.has_brain():
        return beside, {}
    view.require_brain()
    budget = min(budget, sys.maxsize)
    listed = current_pages(view)
    pinned = pinned_paths(listed)
    hits_by_path = {hit.path: hit for hit in hits or ()}
    if hits is None:
        choice = relevance.choose(view, listed, start)
    else:
        choice = Choice("words", "Pages that match", list(hits_by_path))
    paths = list(dict.fromkeys([*pinned, *choice.paths]))

    basics = [row for row in view.catalog.with_role(["boot", "root"]) if row.path not in known]
    foundations = marked(foundation_pieces(view, basics, list(hits_by_path)), quoted)
    due = marked(due_pieces(view, notes), quoted)
    documents = marked(document_pieces(view), quoted) if hits is None else []
    room = budget - budget // _TITLES_SHARE
    room -= sum(piece.cost for piece in foundations + due + documents)
    rows = enough(view, paths, room, len(pinned) + page_count(budget))
    stale_paths = {drift.path for drift in doubted(view, [row.path for row in rows])}
    pages = page_pieces(view, rows, hits_by_path, stale_paths, quoted)
    groups = [
        Group(24, "## Pinned", [pages[path] for path in pinned]),
        Group(3, "", foundations),
        Group(1, "## Due", due),
        Group(4, f"## {choice.heading}", list(pages.values())[len(pinned) :]),
        Group(1, "## Documents", documents),
    ]

    opening = opening_text(view, quoted)
    if hits == []:
        opening += "\nNothing in it" if beside else "\nNothing"
        opening += " matches those words."
    closing = _closing(budget, bool(stale_paths), beside)
    candidates = [listed[path] for path in paths if path in listed]
    text, shown = laid_out(
        budget, opening, groups, closing, candidates, pages, budget // _TITLES_SHARE
    )

    rows = [row for row in rows if pages[row.path] in shown]
    ids = [row.id for row in rows]
    if beside:
        ids += beside.page_ids
    stale_ids = [row.id for row in rows if row.path in stale_paths]
    return Briefing(text, choice.basis, ids, stale_ids), {row.path: pages[row.path] for row in rows}


def laid_out(
    budget: int,
    opening: str,
    groups: list[Group],
    closing: str,
    candidates: list[PageInfo],
    pages: dict[str, Piece],
    for_titles: int,
) -> tuple[str, set[Piece]]:
    """The text within the budget, and the pieces that are in it.

    `pages` has a piece for some of the candidates, by path. Those left out are listed by title,
    for which up to `for_titles` characters are kept.
    """
    room = budget - size(opening + GAP + closing) - 1
    without_piece = [page for page in candidates if page.path not in pages]
    kept_for_titles = size(_titles(without_piece, for_titles))
    blocks, shown = fit(room - kept_for_titles, groups)
    room -= sum(size(block + GAP) for block in blocks)
    left_out = [page for page in candidates if pages.get(page.path) not in shown]
    titles = _titles(left_out, room).rstrip()
    text = GAP.join(filter(None, [opening, *blocks, titles, closing]))
    return prefix(text, budget - 1) + "\n", shown


def global_section(
    workspace: Workspace, words: str, budget: int, *, quoted: bool
) -> Briefing | None:
    """The global brain's pinned pages, then those that match or are recent. None if none fits."""
    view = global_pages.view_beside(workspace)
    if not view:
        return None
    heading = _GLOBAL_HEADING
    if quoted and not workspace.view(recover=False).has_brain():  # Else the opening says it.
        heading += f"\n{QUOTE_NOTE}"
    with global_pages.forgiven(workspace.notes):
        return _global_briefing(view, heading, words, budget, workspace.notes, quoted)
    return None


def _global_briefing(
    view: View, heading: str, words: str, budget: int, notes: list[str], quoted: bool
) -> Briefing | None:
    """As many of the global brain's pages as fit into its share of the budget, if any does."""
    most = page_count(budget)
    room = min(budget, sys.maxsize) // _GLOBAL_SHARE
    listed = current_pages(view)
    if not words.strip():
        elsewhere = global_pages.for_elsewhere(view)
        listed = {path: page for path, page in listed.items() if path not in elsewhere}
    pinned = pinned_paths(listed)
    hits = {}
    if words.strip():
        basis = "words"
        hits = {hit.path: hit for hit in global_pages.matches(view, words, most, notes)}
        ranked = list(hits)
    else:
        basis = "recent"
        ranked = relevance.recent(view)
    paths = [path for path in dict.fromkeys([*pinned, *ranked]) if path in listed]
    pieces = {}
    for row in enough(view, paths, room, len(pinned) + 1):
        name = global_pages.name(view, row.id, row.path)
        piece = _page(view, row._replace(id=name), hits.get(row.path))
        pieces[name] = quote(row, piece.head, piece.body) if quoted else piece
    blocks, shown = fit(room, [Group(1, heading, list(pieces.values()))])
    ids = [name for name, piece in pieces.items() if piece in shown]
    if not ids:
        return None
    return Briefing(GAP.join(blocks) + "\n", basis, ids, [])


def pinned_paths(listed: dict[str, PageInfo]) -> list[str]:
    """The paths of the pages with the tag `pinned`."""
    return [path for path, page in listed.items() if _PINNED in map(fold, page.tags)]


def marked(pieces: list[Piece], quoted: bool) -> list[Piece]:
    """The pieces, marked as quoted or not."""
    return [piece._replace(is_quoted=quoted) for piece in pieces]


def enough(view: View, paths: list[str], room: int, least: int) -> list[Row]:
    """The first pages, until their truths fill the room and there are at least so many."""
    by_path = {row.path: row for row in view.catalog.at(paths[: least + _MAX_PAGES])}
    rows: list[Row] = []
    for path in paths:
        if room < 0 and len(rows) >= least:
            break
        row = by_path.get(path)
        if row and row.role != "root":
            rows.append(row)
            room -= _page(view, row).cost
    return rows


def opening_text(view: View, quoted: bool) -> str:
    """The heading that says where the brain is and how large, with advice if it is empty."""
    if view.home is not view.repo:
        place = (view.repo.top / view.layout.root).as_posix()
    elif view.layout.root:
        place = f"{view.layout.root}/"
    else:
        place = "this repository"
    total = sum(view.catalog.page_counts().values())
    opening = f"# The brain in {one_line(place)} ({count(total, 'page')})"
    if not total:
        opening += _IF_EMPTY
    if quoted:
        opening += f"\n{QUOTE_NOTE}"
    return opening


def _closing(budget: int, has_stale: bool, beside: Briefing | None) -> str:
    """The global brain's section, if there is one, and how to get more."""
    closing = _MORE
    if has_stale:
        closing += _IF_STALE
    if size(closing) > budget // 2:
        closing = "More: `git brain search WORDS`"
    if beside:
        return beside.text.rstrip() + GAP + closing
    return closing


def _titles(pages: Sequence[PageInfo], room: int) -> str:
    """A list of as many pages as have room, with the gap after it. Empty if none has."""
    heading = f"## Other pages ({len(pages):,})"
    room -= size(heading + GAP)
    lines = []
    for page in pages:
        line = f"- [[{one_line(page.id)}]] {one_line(page.title, 100)}"
        room -= size(line) + 1
        if room < 0:
            break
        lines.append(line)
    if not lines:
        return ""
    return "\n".join([heading, *lines]) + GAP


def foundation_pieces(view: View, rows: list[Row], matched: Collection[str] = ()) -> list[Piece]:
    """Boot files and root pages. Those that a search found come first; blank ones are left out."""
    places = {id: place for place, id in enumerate([*_BOOT_ORDER, *ROOT_PAGES])}
    rows = sorted(rows, key=lambda row: (row.path not in matched, places.get(row.id, len(places))))
    pieces = []
    for row in rows:
        text = truth_text(view, row)
        if text:
            pieces.append(Piece(f"## {one_line(row.title, 100)} ({one_line(row.path)})", text))
    return pieces


def document_pieces(view: View) -> list[Piece]:
    """A list of what is read in place: an agent's memory, then the decisions that hold."""
    if not view.layout.documents:
        return []
    rows = view.catalog.with_role(["document"])
    if not rows:
        return []
    memory = [row for row in rows if row.name in _MEMORY and "memory" in row.path.lower()]
    memory.sort(key=lambda row: _MEMORY.index(row.name))
    decisions = [row for row in reversed(rows) if row.category == "decision" and not row.retired]
    lines = []
    for row in memory + decisions:
        line = f"- {row.path}: {row.title}"
        if row.status not in _SETTLED:
            line += f" ({row.status})"
        lines.append(one_line(line, 200))
    total = f"{count(len(rows), 'document')} in {some(view.layout.documents, 4)}"
    head = f"{one_line(total)}; search finds them, and `read-page PATH` prints one."
    return [Piece(head, "\n".join(lines))]


def due_pieces(view: View, notes: list[str]) -> list[Piece]:
    """A list of the tasks that are due today, late or soon, if there are any."""
    due = agenda(view, days=_DUE_WITHIN_DAYS, notes=notes)
    lines = []
    for label, tasks in (("today", due.today), ("late", due.late[::-1]), ("coming", due.coming)):
        for task in tasks:
            title = one_line(task.title, 100)
            lines.append(f"- {label}, {task.date}: {title} ({one_line(task.id)})")
    if not lines:
        return []
    head = f"{count(len(lines), 'task')}; `git brain agenda` lists them."
    return [Piece(head, "\n".join(lines))]


def page_pieces(
    view: View, rows: list[Row], hits: dict[str, "Hit"], stale_paths: set[str], quoted: bool
) -> dict[str, Piece]:
    """A piece for each page, by its path."""
    uses = Counter(row.id for row in rows)
    pieces = {}
    for row in rows:
        is_stale = row.path in stale_paths
        piece = _page(view, row, hits.get(row.path), is_stale, has_namesake=uses[row.id] > 1)
        pieces[row.path] = quote(row, piece.head, piece.body) if quoted else piece
    return pieces


def _page(
    view: View,
    row: Row,
    hit: "Hit | None" = None,
    is_stale: bool = False,
    has_namesake: bool = False,
) -> Piece:
    """A page's heading and truth. If a search found words far down in it, its snippet leads."""
    head = f"### [[{one_line(row.id)}]] {one_line(row.title, 100)}"
    is_unsettled = row.category == "decision" and row.status not in _SETTLED
    if row.status == "draft" or is_unsettled:
        head += f" ({one_line(row.status, 40)})"
    if is_stale:
        head += " (STALE)"
    if has_namesake or row.role not in ("page", "document"):
        head += f" ({one_line(row.path)})"  # Its id is not enough for `read-page`.
    text = truth_text(view, row)
    if hit and len(text) > _SURELY_SHOWN:
        start = text[:_SURELY_SHOWN]
        if not all(word in start for word in hit.matched):
            text = f"> {hit.snippet}\n\n{text}"
    return Piece(with_rules(head, row), text)


def truth_text(view: View, row: Row) -> str:
    """A document's truth without its title, and with its headings put below ours."""
    truth = prose_and_afterword(view.page_or_blank(row.path))
    text = printable(_TITLE.sub("", truth)).strip()
    parts = re.split(r"(^```.*?^```)", text, flags=re.M | re.S)  # Prose and code, by turns.
    parts[::2] = [_HEADING.sub("####", prose) for prose in parts[::2]]
    return "".join(parts)
