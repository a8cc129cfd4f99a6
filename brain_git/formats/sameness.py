"""When two truths, or two timeline entries, say the same thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from brain_git.formats import links, page_rules, timeline
from brain_git.formats.links import Link
from brain_git.formats.page import Page
from brain_git.formats.timeline import TimelineEntry

REDACTED = "[REDACTED]"

_SAYS_REDACTED = r"(?i)(?<!\[)redact"
_TYPED = r"(?i)-[ \t]+(?=time:|kind:|summary:)"
_BACKSLASHES = r"\\++\0|(\\)\\*+"


def same_truth(old: Page, new: Page) -> bool:
    """Whether two truths differ at most in spacing, section markers and where links lead."""
    if old.truth == new.truth:
        return True
    old_text = _unmarked(old.truth)
    new_text = _unmarked(new.truth)
    if old_text.split() == new_text.split():
        return True
    # The Markdown parser is slow, so it is asked only to confirm what the regex suggests.
    for find in (links.candidates, links.find):
        if _words(old_text, find(old_text)) != _words(new_text, find(new_text)):
            return False
    return True


def same_belief(old: Page, new: Page) -> bool:
    """Whether two versions of a page have the same truth and the same rules."""
    return same_truth(old, new) and page_rules.same_rules(old, new)


def _unmarked(truth: str) -> str:
    """A truth without any truth or timeline marker that it holds."""
    text = timeline.MARKER.sub("", f"\n{truth}")
    while True:
        marker = Page(text).truth_marker
        if not marker:
            return text
        text = text[: marker[0]] + text[marker[1] :]


def _words(text: str, found: list[Link]) -> list[str]:
    """The words of a text without the targets of these links."""
    return links.rewrite(text, found, lambda _: "").split()


def essence(entry: TimelineEntry) -> str:
    """An entry without the spacing and quoting that a formatter, or a redaction, may change.

    Where a field starts stays, and so does a backslash: YAML reads another entry without them.
    """
    text = entry.text.replace('"', "\0").replace("'", "\0")
    if "\\" in text:
        text = re.sub(_BACKSLASHES, r"\1", text)
    text = text.replace("\0", "")
    opening = re.match(_TYPED, text)
    if not opening:
        return " ".join(text.split())
    fields = re.split(rf"\n {{0,{opening.end()}}}(?=\S)", text)
    return "\n".join([" ".join(field.split()) for field in fields])


def essences(page: Page | None) -> set[str]:
    return set(map(essence, page.entries)) if page else set()


def tally(page: Page | None) -> Counter[str]:
    """How often a page has each entry. Two writes in one second can make the same one."""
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


def announces_redaction(entry: TimelineEntry) -> bool:
    return bool(re.search(_SAYS_REDACTED, entry.text))


def redacts(candidates: Iterable[TimelineEntry], original: TimelineEntry) -> bool:
    """Whether one of these is the original, but for stretches that became `[REDACTED]`."""
    text = essence(original)
    return any(
        _fits(essence(entry).split(REDACTED), text) and entry.get("time") == original.get("time")
        for entry in candidates
    )


def unredacted(
    originals: Iterable[TimelineEntry], candidates: Iterable[TimelineEntry]
) -> list[TimelineEntry]:
    """The originals of which no candidate is a redacted copy.

    Each candidate is filed under its time and its rarest whole word. An original is compared only
    with those filed under its own, so the work does not grow with the product of the two lists.
    """
    words_of = {entry: _whole_words(entry) for entry in candidates if REDACTED in entry.text}
    if not words_of:
        return list(originals)
    uses = Counter[str]()
    for words in words_of.values():
        uses.update(words)
    filed = defaultdict(list)
    for entry, words in words_of.items():
        rarest = min(words, key=lambda word: uses[word], default="")
        filed[entry.get("time"), rarest].append(entry)

    without_copy = []
    for original in originals:
        alike: list[TimelineEntry] = []
        for word in ("", *_whole_words(original)):
            alike += filed.get((original.get("time"), word), ())
        if not redacts(alike, original):
            without_copy.append(original)
    return without_copy


def _whole_words(entry: TimelineEntry) -> list[str]:
    """The distinct words of an entry. One that touches `[REDACTED]` may have lost letters."""
    words = re.findall(r"[\w\0]+", essence(entry).replace(REDACTED, "\0"))
    return [word for word in dict.fromkeys(words) if "\0" not in word]


def _fits(pieces: list[str], text: str) -> bool:
    """Whether a text is these pieces in order, with anything between them."""
    if len(pieces) < 2 or not text.startswith(pieces[0]):
        return False
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        start = text.find(piece, position)
        if start < 0:
            return False
        position = start + len(piece)
    return text.endswith(pieces[-1], position)
