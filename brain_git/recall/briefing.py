"""What every briefing has: an opening, groups of pieces within a budget, and further titles."""

from collections.abc import Sequence
from typing import NamedTuple

from brain_git.errors import UsageError
from brain_git.formats.text import count, one_line
from brain_git.pages.read import PageInfo
from brain_git.recall.budget import GAP, QUOTE_NOTE, Piece, PieceGroup, fit, prefix, size
from brain_git.recall.pieces import MAX_PAGES, TITLE_WIDTH
from brain_git.store.view import View

BUDGET = 10_000
"""Claude Code shows only a preview of a start hook's output if it is longer."""

_CHARACTERS_PER_PAGE = 1000
_FEWEST_PAGES = 2
_IF_EMPTY = """
It has no pages yet. The skill git-brain-bootstrap fills it from this repository; if you lack it,
run `git brain install git-brain-bootstrap`. This adds one page:
`git brain create-page --id ID --category KIND --title TITLE --truth TEXT`"""


class Composed(NamedTuple):
    """A briefing's text, and what went into it."""

    text: str
    pages: dict[str, Piece]
    """By its path, each page that is in the text, as it was before any cut."""


def page_count(budget: int) -> int:
    """How many pages a budget has room for."""
    if budget < 1:
        raise UsageError("the budget is less than 1", f"give it in characters, like {BUDGET}")
    return min(max(budget // _CHARACTERS_PER_PAGE, _FEWEST_PAGES), MAX_PAGES)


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


def laid_out(
    budget: int,
    opening: str,
    groups: list[PieceGroup],
    closing: str,
    candidates: list[PageInfo],
    pages: dict[str, Piece],
    for_titles: int,
) -> Composed:
    """Put an opening, some groups and a closing together within the budget.

    `pages` has a piece for some of the candidates, by path. Those left out are listed by title,
    for which up to `for_titles` characters are kept.
    """
    room = budget - size(opening + GAP + closing + "\n")
    without_piece = [page for page in candidates if page.path not in pages]
    kept_for_titles = size(_titles(without_piece, for_titles))
    blocks, shown = fit(room - kept_for_titles, groups)
    room -= sum(size(block + GAP) for block in blocks)
    included = {path: piece for path, piece in pages.items() if piece in shown}
    left_out = [page for page in candidates if page.path not in included]
    titles = _titles(left_out, room).rstrip()
    text = GAP.join(filter(None, [opening, *blocks, titles, closing]))
    return Composed(prefix(text, budget - 1) + "\n", included)


def _titles(pages: Sequence[PageInfo], room: int) -> str:
    """A list of as many pages as have room, with the gap after it. Empty if none has."""
    heading = f"## Other pages ({len(pages):,})"
    room -= size(heading + GAP)
    lines = []
    for page in pages:
        line = f"- [[{one_line(page.id)}]] {one_line(page.title, TITLE_WIDTH)}"
        room -= size(line) + 1
        if room < 0:
            break
        lines.append(line)
    if not lines:
        return ""
    return "\n".join([heading, *lines]) + GAP
