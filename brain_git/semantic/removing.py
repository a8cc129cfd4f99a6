"""Deleting a file or a folder. A link to it becomes the words that it showed."""

import re
from functools import reduce

from brain_git.catalog.rows import links_in
from brain_git.errors import BrainError
from brain_git.formats import links
from brain_git.formats.links import Link
from brain_git.formats.page import Page
from brain_git.git.change import Change
from brain_git.git.snapshot import Snapshot
from brain_git.git.visible import visible_files
from brain_git.layout import page_id
from brain_git.pages import editing, moving
from brain_git.semantic import drafts
from brain_git.view import View
from brain_git.wiki.revising import revise

_LABEL_BEFORE = re.compile(r"!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\([ \t]*<?\Z")
_REST_OF_ADDRESS = re.compile(r"""[^\s)]*(?:[ \t]+(?:"[^"\n]*"|'[^'\n]*'))?[ \t]*\)""")


def delete(view: View, path: str, by: str) -> Change:
    gone, change = set(visible_files(view.repo, path)), Change()
    for file in sorted(gone):
        if Snapshot.entry(view.snapshot, file) != view.snapshot.entry(file):
            raise BrainError(
                f"{file} is not committed as it stands, so `undo` could not bring it back",
                "commit it first, or delete it yourself",
            )
        change.delete(file)
    for source in sorted(set(moving.naming(view, list(map(links.name, gone)))) - gone):
        found = links_in(view.page(source))
        if dead := [link for link in found if _leads_only_to(view, source, link, gone)]:
            page = Page(reduce(_as_words, reversed(dead), editing.open_page(view, source).text))
            why = f"Removed the links to {page_id(path) if path.endswith('.md') else path}"
            change.include(revise(view, source, page, page.truth, why, by))
            if drafts.is_draft(view, source):
                drafts.leave_untracked(change, source)
    return change


def _leads_only_to(view: View, source: str, link: Link, gone: set[str]) -> bool:
    targets = {row.path for row in view.resolver.resolve(source, link)}
    if not targets and not link.wiki:
        targets = {view.resolver.places(source, link)[0]}
    return bool(targets) and targets <= gone


def _as_words(text: str, link: Link) -> str:
    if link.wiki:
        start, end = text.rindex("[[", 0, link.start), text.index("]]", link.end)
        label = text[link.end : end].partition("|")[2].strip() or link.target
        return text[:start].removesuffix("!") + label + text[end + 2 :]
    before = _LABEL_BEFORE.search(text, max(text.rfind("\n\n", 0, link.start), 0), link.start)
    rest = _REST_OF_ADDRESS.match(text, link.end)
    return text[: before.start()] + before[1] + text[rest.end() :] if before and rest else text
