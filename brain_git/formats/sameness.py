"""When two truths, or two timeline entries, say the same thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from brain_git.formats import links, timeline
from brain_git.formats.links import Link
from brain_git.formats.page import Page
from brain_git.formats.timeline import Entry

REDACTED = "[REDACTED]"

_SAYS_REDACTED = re.compile(r"(?<!\[)redact", re.I)
_TYPED = re.compile(r"-[ \t]+(?=time:|kind:|summary:)", re.I)
_BACKSLASHES = re.compile(r"\\++\0|(\\)\\*+")


def same_truth(old: Page, new: Page) -> bool:
    """Spacing, section markers and where a link leads are no part of a belief."""
    if old.truth == new.truth:
        return True
    texts = [_unmarked(page.truth) for page in (old, new)]
    if texts[0].split() == texts[1].split():
        return True
    # The Markdown parser is slow, so it is asked only to confirm what the regex suggests.
    return all(
        _words(texts[0], find(texts[0])) == _words(texts[1], find(texts[1]))
        for find in (links.candidates, links.find)
    )


def _unmarked(truth: str) -> str:
    text = timeline.MARKER.sub("", f"\n{truth}")
    while marker := Page(text).truth_marker:
        text = text[: marker[0]] + text[marker[1] :]
    return text


def _words(text: str, found: list[Link]) -> list[str]:
    return links.rewrite(text, found, lambda _: "").split()


def essence(entry: Entry) -> str:
    """An entry without the spacing and quoting that a formatter, or a redaction, may change.

    Where a field starts stays, and so does a backslash: YAML reads another entry without them.
    """
    text = entry.text.replace('"', "\0").replace("'", "\0")
    text = (_BACKSLASHES.sub(r"\1", text) if "\\" in text else text).replace("\0", "")
    if not (opening := _TYPED.match(text)):
        return " ".join(text.split())
    fields = re.split(rf"\n {{0,{opening.end()}}}(?=\S)", text)
    return "\n".join([" ".join(field.split()) for field in fields])


def essences(page: Page | None) -> set[str]:
    return set(map(essence, page.entries)) if page else set()


def tally(page: Page | None) -> Counter[str]:
    """Two writes in one second can make the same entry, and the second copy is a new one."""
    return Counter(map(essence, page.entries if page else ()))


def only_appends(old: Page, new: Page) -> bool:
    """Whether a timeline only grew at its end. Then no entry needs a closer look."""
    if not (old.timeline_marker and new.timeline_marker):
        return False
    kept = old.text[old.timeline_marker[1] :].rstrip()
    if not new.text.startswith(kept, new.timeline_marker[1]):
        return False
    end = new.timeline_marker[1] + len(kept)
    following = timeline.ENTRY_START.search(new.text, end)
    return bool(following and not new.text[end : following.start()].strip())


def announces_redaction(entry: Entry) -> bool:
    return bool(_SAYS_REDACTED.search(entry.text))


def redacts(candidates: Iterable[Entry], original: Entry) -> bool:
    """Whether one of these is the original, but for stretches that became `[REDACTED]`."""
    text = essence(original)
    return any(
        _fits(essence(entry).split(REDACTED), text) and entry.get("time") == original.get("time")
        for entry in candidates
    )


def unredacted(originals: Iterable[Entry], candidates: Iterable[Entry]) -> list[Entry]:
    """The originals of which no candidate is a redacted copy.

    Each candidate is filed under its time and its rarest whole word. An original is compared only
    with those filed under its own, so the work does not grow with the product of the two lists.
    """
    words = {entry: _whole_words(entry) for entry in candidates if REDACTED in entry.text}
    if not words:
        return list(originals)
    uses = Counter(word for own in words.values() for word in own)
    filed = defaultdict(list)
    for entry, own in words.items():
        filed[entry.get("time"), min(own, key=uses.__getitem__, default="")].append(entry)

    def alike(original: Entry) -> list[Entry]:
        time = original.get("time")
        keys = [(time, word) for word in ("", *_whole_words(original))]
        return [entry for key in keys for entry in filed.get(key, ())]

    return [original for original in originals if not redacts(alike(original), original)]


def _whole_words(entry: Entry) -> list[str]:
    """The distinct words of an entry. One that touches `[REDACTED]` may have lost letters."""
    words = re.findall(r"[\w\0]+", essence(entry).replace(REDACTED, "\0"))
    return [word for word in dict.fromkeys(words) if "\0" not in word]


def _fits(pieces: list[str], text: str) -> bool:
    if len(pieces) < 2 or not text.startswith(pieces[0]):
        return False
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        if (position := text.find(piece, position)) < 0:
            return False
        position += len(piece)
    return text.endswith(pieces[-1], position)
