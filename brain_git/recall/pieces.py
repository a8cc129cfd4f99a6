"""The pieces of a briefing: pages, boot files and root pages, documents, and what is due.

With `quoted`, each line of a piece that comes from a file starts with `>`.
"""

import re
from collections import Counter
from collections.abc import Collection
from typing import TYPE_CHECKING

from brain_git.formats.text import count, fold, one_line, printable, some
from brain_git.pages.diary.agenda import agenda
from brain_git.pages.read import PageInfo
from brain_git.recall.budget import Piece, quote, with_rules
from brain_git.store.layout import ROOT_PAGES
from brain_git.store.rows import Row, prose_and_afterword
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.search.search import Hit

MAX_PAGES = 200
TITLE_WIDTH = 100

_LINE_WIDTH = 200
_STATUS_WIDTH = 40
_FOLDERS_NAMED = 4
_SURELY_SHOWN = 400
_PINNED = "pinned"
_DUE_WITHIN_DAYS = 3
_BOOT_ORDER = ("soul", "user", "domain", "brain")
_MEMORY = ("memory", "activecontext", "projectbrief", "progress")
"""Where Claude Code's memory folder and Cline's memory bank begin."""
_HEADING = re.compile(r"^#{1,3}(?= )", re.M)
_TITLE = re.compile(r"\A\s*# .*")
_SETTLED = ("active", "accepted")


def pinned_paths(listed: dict[str, PageInfo]) -> list[str]:
    """The paths of the pages with the tag `pinned`."""
    return [path for path, page in listed.items() if _PINNED in map(fold, page.tags)]


def pages_to_fill(view: View, paths: list[str], room: int, least: int) -> list[Row]:
    """The rows of the first paths: enough to fill the room with truths, and at least `least`."""
    by_path = {row.path: row for row in view.catalog.at(paths[: least + MAX_PAGES])}
    rows: list[Row] = []
    for path in paths:
        if room < 0 and len(rows) >= least:
            break
        row = by_path.get(path)
        if row and row.role != "root":
            rows.append(row)
            room -= page_piece(view, row).cost
    return rows


def foundation_pieces(
    view: View, rows: list[Row], matched: Collection[str] = (), *, quoted: bool
) -> list[Piece]:
    """Boot files and root pages. Those that a search found come first; blank ones are left out."""
    places = {id: place for place, id in enumerate([*_BOOT_ORDER, *ROOT_PAGES])}
    rows = sorted(rows, key=lambda row: (row.path not in matched, places.get(row.id, len(places))))
    pieces = []
    for row in rows:
        text = truth_text(view, row)
        if text:
            head = f"## {one_line(row.title, TITLE_WIDTH)} ({one_line(row.path)})"
            pieces.append(Piece(head, text, quoted))
    return pieces


def document_pieces(view: View, *, quoted: bool) -> list[Piece]:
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
        lines.append(one_line(line, _LINE_WIDTH))
    total = f"{count(len(rows), 'document')} in {some(view.layout.documents, _FOLDERS_NAMED)}"
    head = f"{one_line(total)}; search finds them, and `read-page PATH` prints one."
    return [Piece(head, "\n".join(lines), quoted)]


def due_pieces(view: View, notes: list[str], *, quoted: bool) -> list[Piece]:
    """A list of the tasks that are due today, late or soon, if there are any."""
    due = agenda(view, days=_DUE_WITHIN_DAYS, notes=notes)
    lines = []
    for label, tasks in (("today", due.today), ("late", due.late[::-1]), ("coming", due.coming)):
        for task in tasks:
            title = one_line(task.title, TITLE_WIDTH)
            lines.append(f"- {label}, {task.date}: {title} ({one_line(task.id)})")
    if not lines:
        return []
    head = f"{count(len(lines), 'task')}; `git brain agenda` lists them."
    return [Piece(head, "\n".join(lines), quoted)]


def page_pieces(
    view: View, rows: list[Row], hits: dict[str, "Hit"], stale_paths: set[str], quoted: bool
) -> dict[str, Piece]:
    """A piece for each page, by its path."""
    uses = Counter(row.id for row in rows)
    pieces = {}
    for row in rows:
        is_stale = row.path in stale_paths
        piece = page_piece(view, row, hits.get(row.path), is_stale, has_namesake=uses[row.id] > 1)
        pieces[row.path] = quote(row, piece.head, piece.body) if quoted else piece
    return pieces


def page_piece(
    view: View,
    row: Row,
    hit: "Hit | None" = None,
    is_stale: bool = False,
    has_namesake: bool = False,
) -> Piece:
    """A page's heading and truth. If a search found words far down in it, its snippet leads."""
    head = f"### [[{one_line(row.id)}]] {one_line(row.title, TITLE_WIDTH)}"
    is_unsettled = row.category == "decision" and row.status not in _SETTLED
    if row.status == "draft" or is_unsettled:
        head += f" ({one_line(row.status, _STATUS_WIDTH)})"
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
