"""The pages that cover the lines an agent touches, and their truths within a hook's budget."""

from itertools import chain

from brain_git.agents.events import Touch
from brain_git.code import anchors, covers, stale
from brain_git.formats.text import clean, one_line, printable, some
from brain_git.recall.budget import GAP, QUOTE_NOTE, Piece, prefix, quote, size, with_rules
from brain_git.rules import secrets
from brain_git.store.rows import Row, prose_and_afterword
from brain_git.store.view import View

Matches = dict[Row, dict[str, list[str]]]
"""For each page, the touched files that it covers, each with the anchors that say so."""
Lines = list[tuple[int, int]]
"""Each is a first and a last line, counted from 1."""

FILE_BUDGET = 2000
MOST_NAMED = 10
"""The most pages that one event lists by id."""
_MOST_TRUTHS = 5
_ROOM_FOR_NAMES = 150
_WORTH_A_CUT = 300
_MAX_NARROWED_BYTES = 2_000_000


def covering(view: View, touches: dict[str, Touch], candidates: dict[str, list[str]]) -> Matches:
    """The pages whose anchors match a touched place, among the candidates for each file."""
    matches: Matches = {}
    for path, pages in candidates.items():
        claimed = stale.claims(view, pages)
        if not claimed:
            continue
        data, lines = _place(touches[path])
        for row, declared in claimed.items():
            matched = anchors.matching(declared, path, data, lines)
            if matched:
                matches.setdefault(row, {})[path] = matched
    return matches


def _place(touch: Touch) -> tuple[bytes | None, Lines | None]:
    """A file's content and the lines that are touched, or nothing if the event does not tell."""
    is_small = touch.file.is_file() and touch.file.stat().st_size <= _MAX_NARROWED_BYTES
    if not is_small or not (touch.lines or touch.excerpts):
        return None, None
    data = touch.file.read_bytes()
    text = clean(data.decode(errors="replace"))
    lines = [touch.lines] if touch.lines else []
    for excerpt in touch.excerpts:
        lines += _lines_of(clean(excerpt).strip(), text)
    if not lines:
        return None, None
    return data, lines


def _lines_of(excerpt: str, text: str) -> Lines:
    """The lines of each place where a text has an excerpt."""
    if not excerpt:
        return []
    places = []
    last = 1
    for before in text.split(excerpt)[:-1]:
        first = last + before.count("\n")
        last = first + excerpt.count("\n")
        places.append((first, last))
    return places


def tell(view: View, matches: Matches) -> tuple[str, list[Row]]:
    """The text for the agent, and the pages that had room in it. Others come with a later event."""
    rows = sorted(matches, key=lambda row: _closeness(matches[row]), reverse=True)
    closest = rows[:_MOST_TRUTHS]
    stale_paths = {drift.path for drift in stale.doubted(view, [row.path for row in closest])}
    files = list(dict.fromkeys(chain.from_iterable(matches[row] for row in rows)))
    opening = f"The brain has this on {one_line(some(files, 3), 200)}. {QUOTE_NOTE}"
    if stale_paths:
        opening += " A STALE page is likely wrong: what it says has left the code."
    room = FILE_BUDGET - size(opening)
    if len(rows) > 1:
        room -= _ROOM_FOR_NAMES

    texts: list[str] = []
    for row in closest:
        piece = _truth(view, row, row.path in stale_paths)
        if texts and room < min(piece.cost, piece.least + _WORTH_A_CUT):
            break
        # A long truth leaves a third of the room to those that follow it.
        allowed = room if row is rows[-1] else max(room * 2 // 3, piece.least)
        piece = piece.within(allowed)
        texts.append(piece.text)
        room -= piece.cost
    shown = rows[: len(texts)]
    rest = [row.id for row in rows[len(texts) :]]
    if rest:
        texts.append(one_line(f"`git brain why PATH` has the rest: {some(rest, MOST_NAMED)}", 140))
    return prefix(GAP.join([opening, *texts]), FILE_BUDGET), shown


def _closeness(matched: dict[str, list[str]]) -> tuple[bool, int]:
    """A sort key by a page's most specific anchor: a symbol beats its file, a file its folder."""
    keys = []
    for anchor in chain.from_iterable(matched.values()):
        _, symbol = covers.split(anchor)
        keys.append((bool(symbol), len(covers.stem(anchor))))
    return max(keys)


def _truth(view: View, row: Row, is_stale: bool) -> Piece:
    """A page's name and quoted truth. Secrets go now, since one cut in two would not be known."""
    mask = secrets.mask(view)
    head = page_name(row.id, mask.text(row.title))
    if row.status == "draft":
        head += " (draft)"
    if is_stale:
        head += " (STALE)"
    text = printable(prose_and_afterword(view.page_or_blank(row.path))).strip()
    return quote(row, with_rules(head, row), mask.text(text))


def page_name(page_id: str, title: str) -> str:
    return f"[[{one_line(page_id, 100)}]] {one_line(title, 100)}"
