"""Which pages cover the very lines that an agent reads or edits."""

from brain_git.agents.events import Touch
from brain_git.code import anchors, stale
from brain_git.formats.text import clean
from brain_git.store.rows import Row
from brain_git.store.view import View

Matches = dict[Row, dict[str, list[str]]]
"""For each page, the touched files that it covers, each with the anchors that say so."""
Lines = list[tuple[int, int]]
"""Each is a first and a last line, counted from 1."""

_MAX_NARROWED_BYTES = 2_000_000


def pages(view: View, touches: dict[str, Touch], candidates: dict[str, list[str]]) -> Matches:
    """The pages whose anchors match a touched place, among the candidates for each file."""
    matches: Matches = {}
    for path, pages in candidates.items():
        claimed = stale.claims(view, pages)
        if not claimed:
            continue
        data, lines = _content_and_lines(touches[path])
        for row, declared in claimed.items():
            matched = anchors.matching(declared, path, data, lines)
            if matched:
                matches.setdefault(row, {})[path] = matched
    return matches


def _content_and_lines(touch: Touch) -> tuple[bytes | None, Lines | None]:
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
