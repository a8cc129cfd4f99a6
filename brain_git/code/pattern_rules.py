"""The rules that are in force: each pattern with its page, its reason and its anchors.

A commit must not wait for the catalog to be built, so the pages are read without it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from brain_git.code import covers
from brain_git.errors import FormatError
from brain_git.formats import frontmatter, page_rules
from brain_git.formats.categories import MAY_SUPERSEDE
from brain_git.formats.page import RULE_FIELDS, Page
from brain_git.formats.page_rules import Rule
from brain_git.formats.text import clean, fold, legible, one_line
from brain_git.git.entries import Entry
from brain_git.store import describe
from brain_git.store.rows import prose
from brain_git.store.view import View

_MANY_PAGES = 500
"""In a larger brain, a catalog that is already there is quicker than reading each page."""
_RULE_FIELD = re.compile("|".join(RULE_FIELDS), re.I)


class PageRule(NamedTuple):
    """One rule of one page."""

    rule: Rule
    id: str
    path: str
    title: str
    reason: str
    """The page's truth, on one line. It is not masked."""
    anchors: tuple[str, ...]
    """Where it holds. A page with none has `**`."""


def in_force(view: View) -> list[PageRule]:
    """The rules of the pages that are not retired, in the order of their paths."""
    return without_superseded(view, declared(view))


def declared(view: View, problems: list[FormatError] | None = None) -> list[PageRule]:
    """The rules of the pages whose own header does not retire them, superseded or not.

    Rules hold however a page was saved. `problems` gains an error for each page where some may
    have been misread.
    """
    rules = []
    for path, data in _contents(view, _candidates(view)):
        text = legible(data).replace("\r", "\n")
        if not _RULE_FIELD.search(frontmatter.source(text)):
            continue
        page = Page(text)
        rules += of_page(view, path, page)
        problem = page_rules.misreading(page)
        if problems is None or not problem:
            continue
        if not describe.facts_of(view.layout, path, page).standing.retired:
            problems.append(problem.at(path))
    return rules


def of_page(view: View, path: str, page: Page) -> list[PageRule]:
    """The rules of one page, unless it calls itself retired."""
    rules = page_rules.in_header(page.header.fields)
    if not rules:
        return []
    facts = describe.facts_of(view.layout, path, page)
    if facts.standing.retired:
        return []
    reason = one_line(re.sub(r"\A\s*# .*", "", prose(page)))
    written = covers.declared(page.get_list("covers"))
    at_hand = covers.here(view, written)
    if written and not at_hand:
        return []  # They are for another repository.
    anchors = scope(at_hand)
    return [PageRule(rule, facts.id, path, facts.title, reason, anchors) for rule in rules]


def scope(anchors: list[str]) -> tuple[str, ...]:
    """Where the rules of a page with these anchors hold."""
    return tuple(anchors or ["**"])


def without_superseded(view: View, rules: list[PageRule]) -> list[PageRule]:
    """Leave out the rules of pages that another record has replaced.

    Only the catalog knows those. It is asked if it is there, or if a record may replace one.
    """
    if not rules or not (view.catalog.is_filled() or _may_supersede(view, rules)):
        return rules
    retired = view.catalog.retired_paths()
    return [rule for rule in rules if rule.path not in retired]


def _may_supersede(view: View, rules: list[PageRule]) -> bool:
    """Whether a file may replace a record, and has the id, title or number of a rule's page."""
    names: set[str] = set()
    for rule in rules:
        numbers = [number.lstrip("0") for number in re.findall(r"^\D{0,4}(\d+)", rule.id)]
        names.update(map(fold, [rule.id, rule.title, *numbers]))
    claim = re.compile(MAY_SUPERSEDE, re.M)
    files = _files(view, ("page", "document"), [*view.layout.folders, *view.layout.documents])
    for _, data in _contents(view, files):
        text = fold(clean(data.decode(errors="replace")))
        if any(name in text for name in names) and claim.search(text):
            return True
    return False


def _candidates(view: View) -> dict[str, Entry]:
    """The pages that may have rules."""
    pages = _files(view, ("page",), list(view.layout.folders))
    if len(pages) <= _MANY_PAGES or not view.catalog.is_filled():
        return pages
    ruling = {row.path for row in view.catalog.pages_that_may_have_rules()}
    ruling.update(view.catalog.broken_paths())
    return {path: entry for path, entry in pages.items() if path in ruling}


def _files(view: View, roles: tuple[str, ...], folders: list[str]) -> dict[str, Entry]:
    """The files with these roles in some folders, in order."""
    files = {}
    for path, entry in sorted(view.snapshot.files(*folders).items()):
        if describe.role_of(view.layout, path, entry) in roles:
            files[path] = entry
    return files


def _contents(view: View, files: dict[str, Entry]) -> Iterator[tuple[str, bytes]]:
    """Each of the files with what it says."""
    contents = view.snapshot.contents([(path, entry.oid) for path, entry in files.items()])
    return zip(files, contents, strict=True)
