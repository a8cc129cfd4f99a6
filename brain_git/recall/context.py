"""`context`: an agent's first read, within a budget of characters."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from brain_git.errors import UsageError
from brain_git.formats import dates
from brain_git.formats.text import count, one_line, printable
from brain_git.git import revisions
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.knowledge.diary.agenda import agenda
from brain_git.knowledge.wiki.fields import TOUCHED
from brain_git.recall import passages
from brain_git.recall import stale as coverage
from brain_git.recall.budget import Piece, fit
from brain_git.recall.index import stored_page
from brain_git.store.layout import ROOT_PAGES
from brain_git.store.rows import Row
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.recall.search import Hit

BUDGET = 10_000
"""Claude Code shows only a preview of a start hook's output if it is longer."""

_CHARACTERS_PER_PAGE = 1000
_SURELY_SHOWN = 400
_MAX_PAGES = 200
_DUE_WITHIN_DAYS = 3
_BOOT_ORDER = ("soul", "user", "domain", "brain")
_HEADING = re.compile(r"^#{1,3}(?= )", re.M)
_TITLE = re.compile(r"\A\s*# .*")
_MORE = """\
## To get more
`git brain search WORDS` finds pages; `git brain read-page ID` prints one.
`git brain why PATH` explains a source file; `git brain timeline ID` tells how a belief changed."""
_IF_STALE = """
A page marked STALE covers code that has changed: check it against the code, then run
`git brain update-truth --id ID` or `git brain confirm ID`."""


class Briefing(NamedTuple):
    text: str
    """Markdown, never longer than the budget."""
    basis: str
    """How the pages were chosen: `words`, `branch` or `recent`."""
    page_ids: list[str]
    """The pages in the text."""
    stale_ids: list[str]
    """Those of them that are marked stale."""


def page_count(budget: int) -> int:
    """How many pages a budget has room for."""
    if budget < 1:
        raise UsageError("the budget is less than 1", f"give it in characters, like {BUDGET}")
    return min(max(budget // _CHARACTERS_PER_PAGE, 2), _MAX_PAGES)


def brief(view: View, hits: Sequence["Hit"] | None, budget: int, notes: list[str]) -> Briefing:
    """`hits` are what a search for the user's words gave, if there were words."""
    view.require_brain()
    by_words = {hit.path: hit for hit in hits or ()}
    found = None if hits is None else list(by_words)
    basis, heading, paths = _choose(view, found, page_count(budget))
    by_path = {row.path: row for row in view.catalog.at(paths) if row.role != "root"}
    rows = [by_path[path] for path in paths if path in by_path]
    stale = {drift.path for drift in coverage.stale(view, paths)}
    uses = Counter(row.id for row in rows)
    pages = {
        row: _page(view, row, by_words.get(row.path), row.path in stale, uses[row.id] > 1)
        for row in rows
    }
    [(total,)] = view.catalog.query("SELECT count(*) FROM files WHERE role = 'page'")
    place = f"{view.layout.root}/" if view.layout.root else "this repository"
    if view.home is not view.repo:
        place = (view.repo.top / view.layout.root).as_posix()
    opening = f"# The brain in {one_line(place)} ({count(total, 'page')})"
    if found is not None and not found:
        opening += "\nNothing matches those words."
    groups = [
        (3, "", _foundations(view, found or ())),
        (1, "## Due", _due(view, notes)),
        (4, f"## {heading}", list(pages.values())),
    ]
    text, shown = fit(min(budget, sys.maxsize), opening, groups, _MORE + _IF_STALE * bool(stale))
    rows = [row for row, piece in pages.items() if piece in shown]
    return Briefing(text, basis, [r.id for r in rows], [r.id for r in rows if r.path in stale])


def _choose(view: View, found: Sequence[str] | None, wanted: int) -> tuple[str, str, list[str]]:
    if found is not None:
        return "words", "Pages that match", list(found)
    touched = _of_branch(view)
    paths = list(dict.fromkeys([*touched, *_recent(view)]))[:wanted]
    if touched:
        return "branch", "Pages about the files changed on this branch, then recent ones", paths
    return "recent", "Recent pages", paths


def _of_branch(view: View) -> list[str]:
    """The pages that cover what the branch and the work tree have changed. None in the past."""
    code = view.code
    if not (isinstance(code, WorkTree) and coverage.claims(view)):
        return []
    base = Snapshot(code.repo, revisions.fork_point(code.repo) or code.tree)
    changed = {*Snapshot(code.repo, code.tree).changes_since(base), *code.overlay(ignored=False)}
    pages = coverage.covering(view, changed)
    return [page.path for page in sorted(pages, key=lambda page: -len(page.files))]


def _recent(view: View) -> list[str]:
    fields = ", ".join(f"nullif(json_extract(header, '$.{name}'), '')" for name in TOUCHED)
    rows = view.catalog.query(
        f"SELECT path, coalesce({fields}, '') FROM files"
        " WHERE role = 'page' AND status != 'archived' ORDER BY path"
    )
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


def _page(view: View, row: Row, hit: "Hit | None", stale: bool, has_namesake: bool) -> Piece:
    """A long page may be cut before the place that a search found, so that place comes first."""
    marks = " (draft)" * (row.status == "draft") + " (STALE)" * stale
    if has_namesake or row.role != "page":  # Then its id is not enough for `read-page`.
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
    page = stored_page(view, row.blob)
    text = printable(_TITLE.sub("", passages.truth(page))).strip()
    parts = re.split(r"(^```.*?^```)", text, flags=re.M | re.S)
    parts[::2] = [_HEADING.sub("####", prose) for prose in parts[::2]]
    return "".join(parts)
