"""Choosing the merge for one of the brain's files.

The choice goes by path and content alone: git shows a merge driver one file at a time.
"""

import re
from contextlib import suppress

from brain_git.errors import FormatError
from brain_git.formats import listing
from brain_git.formats.page import Page
from brain_git.formats.text import BOM, clean, decode, in_style_of
from brain_git.git.merge import Markers, Merged, agree, merge_text
from brain_git.history.merge import index, lock, page
from brain_git.history.merge.prose import MergedText
from brain_git.history.merge.sequences import Item, instant, numbered, weave
from brain_git.store.layout import CAPABILITIES_PAGE

_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?")


class Merger:
    """Merges one file at each call, and collects the header fields that it had to choose."""

    def __init__(self, markers: Markers | None = None) -> None:
        self.markers = markers or Markers()
        self.overruled: dict[str, list[str]] = {}
        """By path, the header fields that both sides set, and where one value had to give way."""

    def __call__(self, path: str, base: bytes, ours: bytes, theirs: bytes) -> Merged:
        """Merge one file by the rule for its kind, and else line by line."""
        if len(agree(base, ours, theirs)) > 1:
            # What cannot be read as what it should be is merged as git would merge it.
            with suppress(FormatError):
                texts = [decode(side) for side in (base, ours, theirs)]
                merged = self._merge(path, *map(clean, texts))
                if merged:
                    return Merged(_in_style(texts, merged.text).encode(), merged.conflict)
        return merge_text(base, ours, theirs, self.markers)

    def _merge(self, path: str, base: str, ours: str, theirs: str) -> MergedText | None:
        """Merge by the rule for this kind of file. None if there is no such rule."""
        if is_lock(path):
            return lock.merge(base, ours, theirs, self.markers)
        if is_log(path):
            return MergedText(_unite(base, ours, theirs))
        if is_report(path):
            return MergedText(
                max(ours, theirs, key=lambda text: (instant(_first_time(text)), text))
            )
        if not path.lower().endswith(".md"):
            return None
        if re.search(r"(^|/)index(/\d+)?\.md$", path):
            if all(index.is_generated(side) for side in (ours, theirs) if side):
                return MergedText(index.merge_document(base, ours, theirs))
            if listing.BLOCK.is_in(ours) or listing.BLOCK.is_in(theirs):
                return self._guide(path, base, ours, theirs)
        return self._page(path, base, ours, theirs)

    def _page(self, path: str, base: str, ours: str, theirs: str) -> MergedText:
        """Merge a page, and note the header fields in which one side had to give way."""
        overruled = self.overruled.setdefault(path, [])
        return page.merge(Page(base), Page(ours), Page(theirs), self.markers, overruled)

    def _guide(self, path: str, *sides: str) -> MergedText:
        """Merge a file that has someone's prose around a generated list."""
        block = listing.BLOCK
        lists = []
        without_lists = []
        for side in sides:
            start, end = block.span(side) or (0, 0)
            lists.append(side[start:end].removesuffix(block.end))
            without_lists.append(block.put(side, "") if side else "")
        prose = self._page(path, *without_lists)
        return MergedText(block.put(prose.text, f"\n{index.merge_list(*lists)}\n"), prose.conflict)


def notes(overruled: dict[str, list[str]]) -> list[str]:
    """A note for the user on each header field in which one side had to give way."""
    lines = []
    for path, fields in overruled.items():
        for field in fields:
            lines.append(f"both sides set `{field}` in {path}; one value was kept, so check it")
    return lines


def is_lock(path: str) -> bool:
    """Whether this is the file that lists the installed skills."""
    return f"/{path}".lower().endswith("/wiki/skills/index.yaml")


def is_log(path: str) -> bool:
    """Whether this is one of the logs in the brain's state folder."""
    return f"/{path}".rpartition("/")[0].endswith("/state/log")


def is_report(path: str) -> bool:
    """Whether this is the page that each scan of capabilities writes anew."""
    return f"/{path}".endswith(f"/{CAPABILITIES_PAGE}")


def _first_time(text: str) -> str:
    """The first date or time in a text; empty if it has none."""
    match = _TIME.search(text)
    return match[0] if match else ""


def _log_lines(log: str) -> list[Item]:
    return numbered(line for line in log.split("\n") if line.strip())


def _unite(base: str, ours: str, theirs: str) -> str:
    """Merge a log: both sides' new lines, in order of time."""
    lines = weave(_log_lines(base), _log_lines(ours), _log_lines(theirs), _first_time)
    return "".join(f"{line}\n" for line, _ in lines)


def _in_style(sides: list[str], text: str) -> str:
    """Give a merged text its BOM and line ends, which are merged like any other change."""
    if not text:
        return ""
    boms = [BOM if side.startswith(BOM) else "" for side in sides]
    line_ends = [in_style_of(side, "\n") for side in sides]
    bom = agree(*boms)[0]
    line_end = agree(*line_ends)[0]
    return bom + in_style_of(line_end, text)
