"""Pages as a hook tells them: within its budget, and without what the agent has had."""

from itertools import chain

from brain_git.agents.conversation import MAIN, Conversation
from brain_git.agents.covering import Matches
from brain_git.code import covers, stale
from brain_git.formats.text import digest, one_line, printable, some
from brain_git.recall.budget import GAP, QUOTE_NOTE, Piece, prefix, quote, size, with_rules
from brain_git.rules import secrets
from brain_git.store.rows import Row, prose_and_afterword
from brain_git.store.view import View

FILE_BUDGET = 2000
MOST_NAMED = 10
"""The most pages that one event lists by id."""
_MOST_TRUTHS = 5
_MOST_DEAD_ENDS = 3
_ROOM_FOR_NAMES = 150
_WORTH_A_CUT = 300
"""A page after the first is cut only if this much more than its least part fits."""
_MOST_FILES = 3
_NAME_WIDTH = 100
_LINE_WIDTH = 200
_REST_WIDTH = 140


def tell(view: View, matches: Matches, conversation: Conversation, reader: str) -> str:
    """The truths of the closest pages, noted as given. Those that do not fit are only named."""
    rows = sorted(matches, key=lambda row: _closeness(matches[row]), reverse=True)
    closest = rows[:_MOST_TRUTHS]
    stale_paths = {drift.path for drift in stale.doubted(view, [row.path for row in closest])}
    files = list(dict.fromkeys(chain.from_iterable(matches[row] for row in rows)))
    opening = _opening(files, has_stale_page=bool(stale_paths))
    room = FILE_BUDGET - size(opening)
    if len(rows) > 1:
        room -= _ROOM_FOR_NAMES

    texts: list[str] = []
    for row in closest:
        part = _unheard(view, row, row.path in stale_paths, conversation, reader)
        if texts and room < min(part.cost, part.least + _WORTH_A_CUT):
            break
        # A long truth leaves a third of the room to those that follow it.
        allowed = room if row is rows[-1] else max(room * 2 // 3, part.least)
        part = part.within(allowed)
        texts.append(part.text)
        room -= part.cost
        note_given(view, row, conversation, reader)
    rest = [row.id for row in rows[len(texts) :]]
    if rest:
        pointer = f"`git brain why PATH` has the rest: {some(rest, MOST_NAMED)}"
        texts.append(one_line(pointer, _REST_WIDTH))
    return prefix(GAP.join([opening, *texts]), FILE_BUDGET)


def _opening(files: list[str], *, has_stale_page: bool) -> str:
    """The line above the truths, which names the files that they are about."""
    names = one_line(some(files, _MOST_FILES), _LINE_WIDTH)
    opening = f"The brain has this on {names}. {QUOTE_NOTE}"
    if has_stale_page:
        opening += " A STALE page is likely wrong: what it says has left the code."
    return opening


def _closeness(matched: dict[str, list[str]]) -> tuple[bool, int]:
    """A sort key by a page's most specific anchor: a symbol beats its file, a file its folder."""
    keys = []
    for anchor in chain.from_iterable(matched.values()):
        _, symbol = covers.split(anchor)
        keys.append((bool(symbol), len(covers.stem(anchor))))
    return max(keys)


def _unheard(
    view: View, row: Row, is_stale: bool, conversation: Conversation, reader: str
) -> Piece:
    """A page without what its reader has had already: the truth, or the dead ends."""
    if changed(view, [row], conversation, reader):
        return piece(view, row, is_stale=is_stale, remark="changed since you had it")
    if row.path in conversation.known_to(reader):
        return Piece(heading(view, row), "\n".join(dead_ends(view, row)), is_quoted=True)
    is_warned = reader == MAIN and conversation.told_dead_ends.get(row.path, False)
    return piece(view, row, is_stale=is_stale, with_dead_ends=not is_warned)


def piece(
    view: View, row: Row, *, is_stale: bool = False, remark: str = "", with_dead_ends: bool = True
) -> Piece:
    """A page's name, rules, dead ends and quoted truth. It is masked here, before any cut."""
    head = heading(view, row)
    if is_stale:
        head += " (STALE)"
    if remark:
        head += f" ({remark})"
    if row.retired:
        return Piece(f"{head} (retired: it no longer holds)", "")
    lines = [with_rules(head, row)]
    if with_dead_ends:
        lines += [f"> {line}" for line in dead_ends(view, row)]
    text = printable(prose_and_afterword(view.page_or_blank(row.path))).strip()
    return quote(row, "\n".join(lines), secrets.mask(view).text(text))


def heading(view: View, row: Row) -> str:
    """A page's id and title, and a mark if it is a draft."""
    head = page_name(id_prefix(view) + row.id, secrets.mask(view).text(row.title))
    if row.status == "draft":
        head += " (draft)"
    return head


def id_prefix(view: View) -> str:
    """What stands before the id of a page, for an agent that works in another repository."""
    return view.layout.reach.id_prefix if view.is_visiting else ""


def dead_ends(view: View, row: Row) -> list[str]:
    """A "Given up" line for each of the latest reversals in a page's timeline.

    A reversal that names the claim it overturns is left out, since the page's quote has that claim.
    """
    lines = []
    for entry in view.page_or_blank(row.path).entries:
        if "reversal" not in entry.text.lower():
            continue
        if entry.kind == "reversal" and not entry.get("reverses"):
            summary = one_line(secrets.mask(view).text(entry.get("summary")), _LINE_WIDTH)
            lines.append(f"Given up: {printable(summary)}")
    return lines[-_MOST_DEAD_ENDS:]


def note_given(view: View, row: Row, conversation: Conversation, reader: str) -> None:
    """Remember that a reader has had a page as it is now, with its dead ends."""
    conversation.given.setdefault(reader, []).append(row.path)
    note_version(view, row, conversation, reader)
    if reader == MAIN:
        conversation.told_dead_ends[row.path] = True


def note_version(view: View, row: Row, conversation: Conversation, reader: str) -> None:
    """Remember what a page said when a reader heard of it."""
    conversation.blobs.setdefault(reader, {})[row.path] = row.blob
    conversation.gists[row.blob] = _gist(view, row)


def changed(view: View, rows: list[Row], conversation: Conversation, reader: str) -> list[Row]:
    """The pages of which a reader would now be told something else than it has heard.

    A page that was edited but tells the same is noted as heard in its new version.
    """
    blobs = conversation.blobs.get(reader, {})
    found = []
    for row in rows:
        heard_blob = blobs.get(row.path)
        if heard_blob is None:
            continue
        if heard_blob == row.blob and not row.retired:  # Another page can retire it unedited.
            continue
        if _gist(view, row) == conversation.gists.get(heard_blob):
            note_version(view, row, conversation, reader)
        else:
            found.append(row)
    return found


def _gist(view: View, row: Row) -> str:
    """A digest of all that an agent is told of a page."""
    return digest(piece(view, row).text.encode(errors="replace"))


def page_name(page_id: str, title: str) -> str:
    """A page as agents are told of it: a link with its id, and then its title."""
    return f"[[{one_line(page_id, _NAME_WIDTH)}]] {one_line(title, _NAME_WIDTH)}"
