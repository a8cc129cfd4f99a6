"""`context`: an agent's first read, within a budget of characters."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from brain_git.code import covers
from brain_git.code.stale import claims, covering, stale
from brain_git.errors import UsageError
from brain_git.formats import dates
from brain_git.formats.page import TOUCHED
from brain_git.formats.text import count, fold, one_line, printable, some
from brain_git.git import revisions
from brain_git.git.entries import within
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.pages.diary.agenda import agenda
from brain_git.pages.read import PageInfo, current_pages
from brain_git.recall.budget import GAP, QUOTE_NOTE, Piece, fit, prefix, quote, size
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
_MORE = """\
## To get more
`git brain search WORDS` finds pages; `git brain read-page ID` prints one.
`git brain why PATH` explains a source file; `git brain timeline ID` tells how a belief changed."""
_IF_STALE = """
A page marked STALE covers code that has changed: check it against the code, then run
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


def brief(
    view: View,
    hits: Sequence["Hit"] | None,
    budget: int,
    notes: list[str],
    *,
    start: Path,
    quoted: bool = False,
    beside: Briefing | None = None,
) -> tuple[Briefing, dict[str, Piece]]:
    """The briefing, and by its path each page of it as it was before any cut.

    `hits` are what a search gave, if there were words. `start` is the folder of the asker.
    `beside` is the `global_section`.
    """
    if beside and not view.has_brain():
        return beside, {}
    view.require_brain()
    budget, least = min(budget, sys.maxsize), page_count(budget)
    by_words = {hit.path: hit for hit in hits or ()}
    listed = current_pages(view)
    pinned = [path for path, page in listed.items() if _PINNED in map(fold, page.tags)]
    if hits is None:
        basis, heading, ranked = _choose(view, listed, start)
    else:
        basis, heading, ranked = "words", "Pages that match", list(by_words)
    paths = list(dict.fromkeys([*pinned, *ranked]))
    opening = _opening(view, quoted)
    if hits == []:
        opening += f"\nNothing {'in it ' * bool(beside)}matches those words."
    outline = [piece._replace(is_quoted=quoted) for piece in _foundations(view, list(by_words))]
    due = [piece._replace(is_quoted=quoted) for piece in _due(view, notes)]
    documents = [piece._replace(is_quoted=quoted) for piece in _documents(view) if hits is None]
    room = budget - sum(piece.cost for piece in outline + due + documents)
    rows = _enough(view, paths, room - budget // _TITLES_SHARE, len(pinned) + least)
    stale_paths = {drift.path for drift in stale(view, [row.path for row in rows])}
    uses = Counter(row.id for row in rows)
    pages = {
        row.path: _page(
            view, row, by_words.get(row.path), row.path in stale_paths, uses[row.id] > 1
        )
        for row in rows
    }
    if quoted:
        pages = {row.path: quote(row, pages[row.path].head, pages[row.path].body) for row in rows}
    groups = [
        (24, "## Pinned", [pages[path] for path in pinned]),
        (3, "", outline),
        (1, "## Due", due),
        (4, f"## {heading}", list(pages.values())[len(pinned) :]),
        (1, "## Documents", documents),
    ]
    closing = _MORE + _IF_STALE if stale_paths else _MORE
    if size(closing) > budget // 2:
        closing = "More: `git brain search WORDS`"
    if beside:
        closing = beside.text.rstrip() + GAP + closing
    room = budget - size(opening + GAP + closing) - 1
    others = [listed[path] for path in paths if path in listed and path not in pages]
    blocks, shown = fit(room - size(_titles(others, budget // _TITLES_SHARE)), groups)
    others = [listed[path] for path in paths if path in listed and pages.get(path) not in shown]
    blocks.append(_titles(others, room - sum(size(block + GAP) for block in blocks)).rstrip())
    text = prefix(GAP.join(filter(None, [opening, *blocks, closing])), budget - 1) + "\n"
    rows = [row for row in rows if pages[row.path] in shown]
    stale_ids = [row.id for row in rows if row.path in stale_paths]
    ids = [row.id for row in rows] + (beside.page_ids if beside else [])
    briefing = Briefing(text, basis, ids, stale_ids)
    return briefing, {row.path: pages[row.path] for row in rows}


def global_section(
    workspace: Workspace, words: str, budget: int, *, quoted: bool
) -> Briefing | None:
    """The global brain's pinned pages, then those that match or are recent. None if none fits."""
    if not (view := global_pages.view_beside(workspace)):
        return None
    with global_pages.forgiven(workspace.notes):
        listed = current_pages(view)
        pinned = [path for path, page in listed.items() if _PINNED in map(fold, page.tags)]
        room = min(budget, sys.maxsize) // _GLOBAL_SHARE
        most, hits = page_count(budget), {}
        if words.strip():
            found = global_pages.matches(view, words, most, workspace.notes)
            hits = {hit.path: hit for hit in found}
        ranked = list(hits) if words.strip() else _recent(view)
        paths = [path for path in dict.fromkeys([*pinned, *ranked]) if path in listed]
        pieces = {}
        for row in _enough(view, paths, room, len(pinned) + 1):
            named = row._replace(id=global_pages.name(view, row.id, row.path))
            piece = _page(view, named, hits.get(row.path), False, False)
            pieces[named.id] = quote(row, piece.head, piece.body) if quoted else piece
        heading = _GLOBAL_HEADING + (f"\n{QUOTE_NOTE}" if quoted else "")
        blocks, shown = fit(room, [(1, heading, list(pieces.values()))])
        ids = [id for id, piece in pieces.items() if piece in shown]
        basis = "words" if words.strip() else "recent"
        return Briefing(GAP.join(blocks) + "\n", basis, ids, []) if ids else None
    return None


def _enough(view: View, paths: list[str], room: int, least: int) -> list[Row]:
    """The first pages, until their truths fill the room and there are at least so many."""
    by_path = {row.path: row for row in view.catalog.at(paths[: least + _MAX_PAGES])}
    rows = list[Row]()
    for row in (by_path[path] for path in paths if path in by_path):
        if room < 0 and len(rows) >= least:
            break
        if row.role != "root":
            rows.append(row)
            room -= _page(view, row, None, False, False).cost
    return rows


def _opening(view: View, quoted: bool) -> str:
    total = sum(view.catalog.page_counts().values())
    place = f"{view.layout.root}/" if view.layout.root else "this repository"
    if view.home is not view.repo:
        place = (view.repo.top / view.layout.root).as_posix()
    heading = f"# The brain in {one_line(place)} ({count(total, 'page')})"
    return heading + ("" if total else _IF_EMPTY) + (f"\n{QUOTE_NOTE}" if quoted else "")


def _titles(pages: Sequence[PageInfo], room: int) -> str:
    """A list of as many pages as have room, with the gap after it."""
    lines = [f"## Other pages ({len(pages):,})"]
    room -= size(lines[0] + GAP)
    for page in pages:
        line = f"- [[{one_line(page.id)}]] {one_line(page.title, 100)}"
        if (room := room - size(line) - 1) < 0:
            break
        lines.append(line)
    return "\n".join(lines) + GAP if lines[1:] else ""


def _choose(view: View, listed: dict[str, PageInfo], start: Path) -> tuple[str, str, list[str]]:
    """The basis, a heading, and every current page, the most relevant first."""
    near, far = _of_folder(view, listed, start)
    touched = _of_branch(view)
    in_turn = chain.from_iterable(zip_longest(_recent(view), _much_linked(view, listed)))
    paths = list(dict.fromkeys([*touched, *filter(None, in_turn)]))
    far.difference_update(touched)
    paths.sort(key=lambda path: (path not in near, path in far))
    if near:
        return "folder", "Pages about this folder, then others", paths
    if touched:
        return "branch", "Pages about the files changed on this branch, then recent ones", paths
    return "recent", "Recent pages", paths


def _of_folder(view: View, listed: dict[str, PageInfo], start: Path) -> tuple[set[str], set[str]]:
    """The pages about a folder, by their `covers` or a tag, and those about other code alone."""
    if view.home.top not in start.parents:
        return set(), set()
    folder, name = start.relative_to(view.home.top).as_posix(), fold(start.name)
    near = {path for path, page in listed.items() if name in map(fold, page.tags)}
    claimed = claims(view)
    files = view.code.paths(folder, ignored=False) if claimed else []
    far = set()
    for row, anchors in claimed.items():
        stems = [covers.stem(anchor) for anchor in anchors]
        placed = [anchor for anchor, stem in zip(anchors, stems, strict=True) if stem]
        if any(within(stem, [folder]) for stem in stems) or covers.select(placed, files):
            near.add(row.path)
        elif not covers.select(anchors, files):
            far.add(row.path)
    return near, far - near


def _much_linked(view: View, listed: dict[str, PageInfo]) -> list[str]:
    """The pages that several others build on. Being basic, they are seldom recent."""
    links = (set(fold(targets).split("\n")) for _, targets in view.catalog.links())
    counts = Counter(chain.from_iterable(links))
    found = {path: n for path, page in listed.items() if (n := counts[fold(page.id)]) > 1}
    return sorted(found, key=lambda path: -found[path])


def _of_branch(view: View) -> list[str]:
    """The pages that cover what the branch and the work tree have changed. None in the past."""
    code = view.code
    if not (isinstance(code, WorkTree) and claims(view)):
        return []
    base = Snapshot(code.repo, revisions.fork_point(code.repo) or code.tree)
    changed = {*Snapshot(code.repo, code.tree).changes_since(base), *code.differing(ignored=False)}
    pages = covering(view, changed)
    return [page.path for page in sorted(pages, key=lambda page: -len(page.files))]


def _recent(view: View) -> list[str]:
    rows = view.catalog.page_times(TOUCHED)
    never, zone = datetime.min.replace(tzinfo=UTC), view.now.tzinfo
    rows.sort(key=lambda row: dates.parse_time(row[1], zone) or never, reverse=True)
    return [path for path, _ in rows]


def _foundations(view: View, found: Sequence[str]) -> list[Piece]:
    """Boot files and root pages. Those that a search found come first; blank ones are left out."""
    order = [*_BOOT_ORDER, *ROOT_PAGES]
    rows = view.catalog.with_role(["boot", "root"])
    rows.sort(key=lambda row: (row.path not in found, (*order, row.id).index(row.id)))
    return [
        Piece(f"## {one_line(row.title, 100)} ({one_line(row.path)})", text)
        for row in rows
        if (text := _prose(view, row))
    ]


def _documents(view: View) -> list[Piece]:
    """What is read in place: an agent's memory, then the decisions that hold, newest first."""
    if not (rows := view.catalog.with_role(["document"]) if view.layout.documents else []):
        return []
    memory = [row for row in rows if row.name in _MEMORY and "memory" in row.path.lower()]
    memory.sort(key=lambda row: _MEMORY.index(row.name))
    decisions = [row for row in reversed(rows) if row.category == "decision" and not row.retired]
    lines = [
        f"- {row.path}: {row.title}"
        + ("" if row.status in ("active", "accepted") else f" ({row.status})")
        for row in [*memory, *decisions]
    ]
    total = f"{count(len(rows), 'document')} in {some(view.layout.documents, 4)}"
    head = f"{one_line(total)}; search finds them, and `read-page PATH` prints one."
    return [Piece(head, "\n".join(one_line(line, 200) for line in lines))]


def _due(view: View, notes: list[str]) -> list[Piece]:
    due = agenda(view, days=_DUE_WITHIN_DAYS, notes=notes)
    labelled = (("today", due.today), ("late", due.late[::-1]), ("coming", due.coming))
    lines = [
        f"- {label}, {entry.date}: {one_line(entry.title, 100)} ({one_line(entry.id)})"
        for label, entries in labelled
        for entry in entries
    ]
    total = f"{count(len(lines), 'task')}; `git brain agenda` lists them."
    return [Piece(total, "\n".join(lines))] if lines else []


def _page(view: View, row: Row, hit: "Hit | None", is_stale: bool, has_namesake: bool) -> Piece:
    """A long page may be cut before the place that a search found, so that place comes first."""
    is_unsettled = row.category == "decision" and row.status not in ("active", "accepted")
    marks = f" ({one_line(row.status, 40)})" if row.status == "draft" or is_unsettled else ""
    if is_stale:
        marks += " (STALE)"
    if has_namesake or row.role not in (
        "page",
        "document",
    ):  # Then its id is not enough for `read-page`.
        marks += f" ({one_line(row.path)})"
    text = _prose(view, row)
    if (
        hit
        and text[_SURELY_SHOWN:]
        and not all(word in text[:_SURELY_SHOWN] for word in hit.matched)
    ):
        text = f"> {hit.snippet}\n\n{text}"
    return Piece(f"### [[{one_line(row.id)}]] {one_line(row.title, 100)}{marks}", text)


def _prose(view: View, row: Row) -> str:
    """A document's truth, with its headings put below ours."""
    said = prose_and_afterword(view.page_or_blank(row.path))
    text = printable(_TITLE.sub("", said)).strip()
    parts = re.split(r"(^```.*?^```)", text, flags=re.M | re.S)
    parts[::2] = [_HEADING.sub("####", prose) for prose in parts[::2]]
    return "".join(parts)
