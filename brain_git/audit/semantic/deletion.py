"""The action `delete`, which leaves plain words where links led to the file."""

import re

from brain_git.audit.semantic import references
from brain_git.audit.semantic.editing import BY, is_draft, leave_untracked, open_note
from brain_git.errors import BrainError
from brain_git.formats import links
from brain_git.formats.links import Link
from brain_git.formats.page import Page
from brain_git.git.folders import visible_files
from brain_git.git.snapshot import Snapshot
from brain_git.pages import relink
from brain_git.pages.wiki.entities import revise
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.rows import as_read, links_in
from brain_git.store.view import View

_LABEL_BEFORE = re.compile(r"!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\([ \t]*<?\Z")
_REST_OF_ADDRESS = re.compile(rf"""{links.FRAGMENT}(?:[ \t]+(?:"[^"\n]*"|'[^'\n]*'))?[ \t]*\)""")


def delete(view: View, path: str) -> Change:
    """Delete a committed file or folder, and turn the links to it into plain words."""
    gone = set(visible_files(view.repo, path))
    canvases = references.on_canvases(view)
    change = Change()
    for file in sorted(gone):
        if file in canvases and canvases[file] not in gone:
            raise BrainError(f"{file} is on {canvases[file]}", "take it off that canvas first")
        committed = Snapshot.entry(view.snapshot, file)  # The base class overlooks the work tree.
        if committed != view.snapshot.entry(file):
            raise BrainError(
                f"{file} is not committed as it stands, so `undo` could not bring it back",
                "commit it first, or delete it yourself",
            )
        change.delete(file)
    why = f"Removed the links to {page_id(path) if path.endswith('.md') else path}"
    sources = relink.naming(view, [links.name(file) for file in gone])
    for source in sorted(set(sources) - gone):
        page = _without_links_to(view, source, gone)
        if page:
            change.include(revise(view, source, page, page.truth, why, BY))
            if is_draft(view, source):
                leave_untracked(change, source)
    return change


def _without_links_to(view: View, source: str, gone: set[str]) -> Page | None:
    """The page with words in the place of its links to these files. None if it has no such link."""
    all_links = links_in(as_read(view.layout, source, view.page(source)))
    dead = [link for link in all_links if _leads_only_to(view, source, link, gone)]
    if not dead:
        return None
    text = open_note(view, source).text
    for link in reversed(dead):
        text = _as_words(text, link)
    return as_read(view.layout, source, Page(text))


def _leads_only_to(view: View, source: str, link: Link, gone: set[str]) -> bool:
    """Whether a link leads somewhere, and only to files among `gone`."""
    targets = {row.path for row in view.resolver.resolve(source, link)}
    if not targets and not link.wiki:
        targets = {view.resolver.places(source, link)[0]}
    return bool(targets) and targets <= gone


def _as_words(text: str, link: Link) -> str:
    """The text with one link replaced by its label."""
    if link.wiki:
        start = text.rindex("[[", 0, link.start)
        end = text.index("]]", link.end)
        label = text[link.end : end].partition("|")[2].strip() or link.target
        return text[:start].removesuffix("!") + label + text[end + len("]]") :]
    paragraph_start = max(text.rfind("\n\n", 0, link.start), 0)
    before = _LABEL_BEFORE.search(text, paragraph_start, link.start)
    rest = _REST_OF_ADDRESS.match(text, link.end)
    if not (before and rest):
        return text
    return text[: before.start()] + before[1] + text[rest.end() :]
