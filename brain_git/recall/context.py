"""`context`: an agent's first read, within a budget of characters."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from brain_git.errors import UsageError
from brain_git.formats import dates
from brain_git.formats.page import TOUCHED
from brain_git.formats.text import count, one_line, printable, some
from brain_git.git import revisions
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.knowledge.diary.agenda import agenda
from brain_git.recall.stale import claims, covering, stale
from brain_git.store.layout import ROOT_PAGES
from brain_git.store.rows import Row, prose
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

_GAP = "\n\n"
_CUT = " […]"
_FENCE = "\n```"
_WORTH_SHOWING = 80
_LAST_HEADINGS = re.compile(r"(?:^#### .*\s*)+\Z", re.M)
_SENTENCES = re.compile(r".*(?:\n|[.!?](?= )|[。！？])", re.S)


class Briefing(NamedTuple):
    text: str
    """Markdown, never longer than the budget."""
    basis: str
    """How the pages were chosen: `words`, `branch` or `recent`."""
    page_ids: list[str]
    """The pages in the text."""
    stale_ids: list[str]
    """Those of them that are marked stale."""


class Piece(NamedTuple):
    head: str
    """Shown whole or not at all."""
    body: str

    @property
    def cost(self) -> int:
        return size(self.head) + size(self.body) + 1 + len(_GAP)


Group = tuple[int, str, list[Piece]]
"""A weight, a heading, and pieces, the most important first."""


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
    stale_paths = {drift.path for drift in stale(view, paths)}
    uses = Counter(row.id for row in rows)
    pages = {
        row: _page(view, row, by_words.get(row.path), row.path in stale_paths, uses[row.id] > 1)
        for row in rows
    }
    total = sum(view.catalog.page_counts().values())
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
        (1, "## Documents", _documents(view) if found is None else []),
    ]
    closing = _MORE + _IF_STALE if stale_paths else _MORE
    text, shown = fit(min(budget, sys.maxsize), opening, groups, closing)
    rows = [row for row, piece in pages.items() if piece in shown]
    return Briefing(
        text, basis, [r.id for r in rows], [r.id for r in rows if r.path in stale_paths]
    )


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
    page = view.page_or_blank(row.path)
    text = printable(_TITLE.sub("", prose(page))).strip()
    parts = re.split(r"(^```.*?^```)", text, flags=re.M | re.S)
    parts[::2] = [_HEADING.sub("####", prose) for prose in parts[::2]]
    return "".join(parts)


# Sharing the budget among texts, so that no long one crowds out the rest.


def size(text: str) -> int:
    """In UTF-16 units, as agents written in JavaScript count: never fewer than the characters."""
    return len(text.encode("utf-16-le")) // 2


def fit(budget: int, opening: str, groups: list[Group], closing: str) -> tuple[str, set[Piece]]:
    """A document of at most `budget`, and the pieces that found room in it."""
    if size(closing) > budget // 2:
        closing = "More: `git brain search WORDS`"
    groups = [group for group in groups if group[2]]
    needs = [size(head) + len(_GAP) + sum(p.cost for p in pieces) for _, head, pieces in groups]
    room = budget - size(opening + _GAP + closing) - 1
    blocks, shown, spare = [opening], set(), 0
    shares = _share(room, needs, [weight for weight, _, _ in groups])
    for (_, heading, pieces), share in zip(groups, shares, strict=True):
        kept = _fill(share + spare - size(heading) - len(_GAP), pieces)
        own = [text for text in (heading, *kept) if text and kept]
        spare += share - sum(size(text + _GAP) for text in own)
        blocks += own
        shown.update(pieces[: len(kept)])
    return _prefix(_GAP.join([*blocks, closing]), budget - 1) + "\n", shown


def _fill(room: int, pieces: list[Piece]) -> list[str]:
    """The first pieces, as many as can each show its head and the start of its body."""
    kept, left = [], room
    for piece in pieces:
        least = min(piece.cost, piece._replace(body="").cost + _WORTH_SHOWING)
        if least > left:
            break
        kept.append((piece, least))
        left -= least
    # An earlier piece matters more, and gets more of what is left.
    weights = [1 / (n + 3) for n in range(len(kept))]
    extra = _share(left, [piece.cost - least for piece, least in kept], weights)
    texts, spare = [], 0
    for (piece, least), more in zip(kept, extra, strict=True):
        allowed = least + more + spare
        body = _shorten(piece.body, allowed - piece._replace(body="").cost)
        spare = allowed - piece._replace(body=body).cost
        texts.append(f"{piece.head}\n{body}".rstrip())
    return texts


def _share(room: int, needs: Sequence[int], weights: Sequence[float]) -> list[int]:
    """Shares by weight. What one does not need goes to the others."""
    shares, weight_left = [0] * len(needs), float(sum(weights))
    for n in sorted(range(len(needs)), key=lambda n: needs[n] / weights[n]):
        shares[n] = max(min(needs[n], room, round(room * weights[n] / weight_left)), 0)
        room, weight_left = room - shares[n], weight_left - weights[n]
    return shares


def _shorten(text: str, room: int) -> str:
    """Cut at a sentence's end where that loses little, and never after a heading."""
    if size(text) <= room:
        return text
    text = _prefix(text, room - len(_CUT + _FENCE))
    if (whole := _SENTENCES.match(text)) and whole.end() > len(text) // 2:
        text = whole[0]
    elif " " in text[-20:]:
        text = text.rpartition(" ")[0]
    if text.count("```") % 2:
        # A root page is often one diagram, whose start is worth more than nothing.
        before, _, code = text.rpartition("```")
        text = text.rstrip() + _FENCE if "\n" in code.strip() else before
    text = _LAST_HEADINGS.sub("", text).rstrip()
    return (text + ("\n" + _CUT[1:] if text.endswith("```") else _CUT)).lstrip()


def _prefix(text: str, room: int) -> str:
    return text.encode("utf-16-le")[: 2 * max(room, 0)].decode("utf-16-le", "ignore")
