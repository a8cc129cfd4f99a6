"""Folding one page into another. Nothing that either says is lost."""

import json
import re

from brain_git.errors import BrainError, UsageError, errors_in
from brain_git.formats import frontmatter, listing, markdown, page_rules, privacy, yaml_write
from brain_git.formats.page import LISTS, Page, trim
from brain_git.formats.text import clean, one_line, some
from brain_git.formats.trailers import Key
from brain_git.formats.yaml_read import is_flat
from brain_git.pages import edit, relink, rewrite
from brain_git.pages.wiki.entities import joined, revise, written
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.rows import as_read, home
from brain_git.store.view import View

_OWN = {"id", "title", "category", "type", "status", "date", "created", "created_at", "updated"}
"""Fields about a file rather than its subject. The page that stays keeps its own."""
_BLOCK = re.compile(
    r"^(?P<indent>[ \t]*+)(?!#+ )\S.*\n?(?:(?![ \t]*+(?:[-*+] |#+ |$)).+\n?)*+", re.M
)
"""A paragraph, or one item of a list with bullets."""
_SENTENCE = 6
"""A block of fewer words is too short to count as a repeat."""


def merge(
    view: View, source: str, target: str, by: str = "wiki merge", *, keep_words: bool = False
) -> Change:
    """Merge the page at one path into the page at another."""
    _require_safe(view, source, target)
    name = page_id(source)
    change = edit.change_for(by, target, f"merge {name} into {page_id(target)}")
    change.record.add(Key.PAGE, name)
    change.include(relink.relink(view, {source: target}, keep_words=keep_words))
    relinked = view.after(change)
    old = as_read(view.layout, source, edit.open_page(relinked, source))
    page = edit.open_page(relinked, target)
    change.notes += _about_rules(old, page, name, page_id(target))
    change.notes += _about_rules(page, old, page_id(target), name)
    fields, clashes = _fields(old, page)
    if fields:
        with errors_in(target):
            page = Page(frontmatter.update(page.text, fields))
    page = as_read(view.layout, target, page)
    truth = joined(written(page), _section(old, name, page, clashes))
    known = {entry.key for entry in page.entries}
    page = page.with_entries(entry for entry in old.entries if entry.key not in known)
    why = f"Merged {name} into this page"
    change.include(revise(view, target, page, truth or page.truth, why, f"git brain {by}"))
    change.delete(source)
    return change


def _require_safe(view: View, source: str, target: str) -> None:
    """Refuse a merge that would strand files, expose private text, or hide current text."""
    if source == target:
        raise UsageError("a page cannot be merged into itself", "name two pages")
    if home(source) != source and len(view.snapshot.paths(home(source))) > 1:
        raise BrainError(
            f"{home(source)} holds other files, which would be left without an index",
            "merge the other way round, or move those files first",
        )
    if view.repo.ignored([source, target]) == {source}:
        raise BrainError(
            f"git ignores {source}, and merging would commit its text",
            "stop ignoring it first, or copy by hand what may be shared",
        )
    if _is_private(view, source) and not _is_private(view, target):
        raise BrainError(
            f"{source} is private and {target} is not, so a site would show its text",
            "give both the same header, or copy by hand what may be shared",
        )
    if view.catalog.is_retired(target) and not view.catalog.is_retired(source):
        raise BrainError(
            f"{target} is archived or superseded, so its new text would drop out of search",
            "merge the other way round",
        )


def _about_rules(page: Page, other: Page, name: str, other_name: str) -> list[str]:
    """A note if a page's rules will hold in more code. Raises if they would hold in less."""
    if not page_rules.in_header(page.header.fields):
        return []
    anchors = page.get_list("covers")
    gained = [anchor for anchor in other.get_list("covers") if anchor not in anchors]
    if not gained:
        return []
    if not anchors:
        raise BrainError(
            f"the rules of {name} hold everywhere, and would hold only in what {other_name} covers",
            f"first give {name} its own --covers, or take away those of {other_name}",
        )
    return [f"the rules of {name} now hold in {some(gained, 5)} too"]


def _is_private(view: View, path: str) -> bool:
    if view.layout.is_private(path):
        return True
    return privacy.is_private(view.snapshot.read(path) or b"")


def _section(old: Page, name: str, page: Page, clashes: list[str]) -> str:
    """All that the old page says and the other does not, under the old one's title."""
    title = old.title or name
    loose = [clean(part) for part in rewrite.loose_text(old)]
    text = joined(*loose, written(old))
    text = re.sub(rf"\A# +{re.escape(title)}[ \t]*(?:\n|\Z)", "", text)
    under_heading = trim(re.sub(r"\A# .*", "", written(page)))
    if _lines(trim(text)) in _lines(page.truth):
        text = ""
    elif under_heading:  # The old page may be a copy of the other that has grown.
        text = f"\n\n{trim(text)}\n\n".replace(f"\n\n{under_heading}\n\n", "\n\n", 1)
    text = joined("\n".join(clashes), _without_repeats(text, page.truth))
    if not text:
        return ""
    return joined(f"## {listing.escape(one_line(title))}", markdown.relabelled(text, page.truth))


def _without_repeats(text: str, other: str) -> str:
    """A text without the paragraphs and list items of another, if they make up most of it."""
    repeats = _repeated_blocks(text, other)
    if sum(end - start for start, end in repeats) * 2 <= len(text):
        return text
    for start, end in reversed(repeats):
        before = text[:start]
        after = text[end:]
        if before.endswith("\n\n"):
            after = after.lstrip("\n")
        text = before + after
    return text


def _repeated_blocks(text: str, other: str) -> list[tuple[int, int]]:
    """Where a text has a paragraph or a list item that another text has too.

    Short ones do not count, nor code, nor an item with items under it: they depend on their place.
    """
    known = {tuple(block[0].split()) for block in _BLOCK.finditer(other)}
    code_spans = markdown.literal_spans(text)
    repeats = []
    for block in _BLOCK.finditer(text):
        words = tuple(block[0].split())
        if len(words) < _SENTENCE or words not in known:
            continue
        start, end = block.span()
        has_items = re.compile(rf"\n*{block['indent']}[ \t]+\S").match(text, end)
        is_code = any(first < end and start < last for first, last in code_spans)
        if not (has_items or is_code):
            repeats.append((start, end))
    return repeats


def _lines(text: str) -> str:
    """A text as it is compared: whole lines, without the spaces at their ends."""
    return "".join(f"\n{line.rstrip()}" for line in text.split("\n")) + "\n"


def _fields(old: Page, page: Page) -> tuple[dict[str, yaml_write.Value | None], list[str]]:
    """The header fields to carry over, and as list items those that the header cannot take."""
    fields: dict[str, yaml_write.Value | None] = {}
    clashes = []
    for key, value in old.header.fields.items():
        if key in _OWN or not value or page.header.fields.get(key) == value:
            continue
        if key in LISTS and is_flat(value) and is_flat(page.header.fields.get(key, "")):
            fields[key] = list(dict.fromkeys([*page.get_list(key), *old.get_list(key)]))
        elif not page.header.fields.get(key) and is_flat(value) and re.fullmatch(r"[\w-]+", key):
            fields[key] = value
        else:
            shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            clashes.append(f"- {listing.escape(f'{key}: {shown}')}")
    return fields, clashes
