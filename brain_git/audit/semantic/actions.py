"""Carry out the action chosen for a finding, as one change that also mends links.

A file that was not in git stays out of git.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from brain_git.audit.semantic import references
from brain_git.audit.semantic.issues import OPERATION, SKIP, Action, Issue
from brain_git.audit.semantic.words import body_words
from brain_git.errors import BrainError, NotFoundError, UsageError
from brain_git.formats import diary, frontmatter, links, listing, markdown, privacy
from brain_git.formats.links import Link
from brain_git.formats.page import TOUCHED, Page, trim
from brain_git.formats.text import slug
from brain_git.formats.trailers import Record
from brain_git.git.folders import visible_files
from brain_git.git.snapshot import Snapshot
from brain_git.pages import beliefs, create, edit, lookup, move
from brain_git.pages.diary.tasks import done, drop, path_for, postpone
from brain_git.pages.wiki import entities, kinds, merge
from brain_git.pages.wiki.entities import joined, revise, written
from brain_git.store.change import Change, Owner
from brain_git.store.layout import page_id
from brain_git.store.rows import as_read, home, links_in
from brain_git.store.view import View

MERGES = ("merge", "absorb")

_BY = f"git brain {OPERATION}"
_OF_THE_FILE = ("id", "title", *TOUCHED)


def choose(issue: Issue, verb: str | None, answer: str | None) -> Action:
    """The action that a verb names, by default the recommended one, with its question answered."""
    offered = [action for action in issue.actions if verb in (None, action.verb)]
    if not offered:
        verbs = ", ".join(dict.fromkeys(action.verb for action in issue.actions))
        raise BrainError(f"{verb!r} is not an action for {issue.path}", f"use one of: {verbs}")
    action = offered[0]
    if answer is None:
        return action
    if not (action.to or action.asks):
        raise UsageError(f"{action.verb} takes no target or text", "leave out --to and --text")
    return action._replace(to=answer, asks=None)


def fix(view: View, issue: Issue, action: Action) -> Change:
    """The change that carries out an action, with the finding as its reason."""
    if action.asks:
        raise BrainError(
            f"{action.verb} needs an answer: {action.asks}",
            "give it with --path and --to or --text, or choose another --action",
        )
    if not (view.snapshot.exists(issue.path) or visible_files(view.repo, issue.path)):
        raise NotFoundError(f"{issue.path} is no longer there", "run `git brain doctor semantic`")
    if action.to is not None:
        edit.required("target or text", action.to)
    change = _VERBS[action.verb](view, issue.path, action.to or "")
    pages = change.record.pages
    if not pages and issue.path.endswith(".md"):
        pages = [page_id(issue.path)]
    change.subject = change.subject or f"{action.verb} {issue.path}"
    change.body = f"{issue.check.upper()}: {issue.message}."
    change.record = Record(OPERATION, pages=pages)
    return change


def _open(view: View, path: str) -> Page:
    """A page to be edited. In a plain note, all of the text counts as its truth."""
    return as_read(view.layout, path, edit.open_page(view, path))


def _move(view: View, path: str, to: str) -> Change:
    """Move a file or a folder to a path from the repository's top, or into a wiki kind."""
    to = to.strip().rstrip("/")
    if not view.layout.rules.files_by_kind:
        return _move_note(view, path, to)
    is_file = view.snapshot.exists(path)
    name = posixpath.basename(home(path))
    if home(path) != path:
        name += ".md"  # An index takes its folder's name along.
    if "/" not in to:
        to = f"{view.layout.wiki}/{kinds.find(view, to)}/{name}"
    elif is_file and (view.repo.top / to).is_dir():
        to = f"{to}/{name}"
    if is_file and posixpath.dirname(to) == view.layout.wiki:
        raise UsageError("no file goes at the top of wiki/", "name a kind, like wiki/people")
    if not view.layout.holds(to) and view.layout.holds(path):
        raise UsageError(f"{to} is outside the brain", "name a kind, or a path in wiki/ or diary/")
    return _relocate(view, path, to, "move")


def _move_note(view: View, path: str, to: str) -> Change:
    """Move a vault's note to a path, or into a folder."""
    if not to.endswith(".md"):
        to = f"{to}/{posixpath.basename(path)}"
    in_vault = view.layout.from_link_root(to) or to
    return _relocate(view, path, move.note_path(view, path, f"/{in_vault}"), "move")


def _rename(view: View, path: str, name: str) -> Change:
    """Give a file or a folder another name. A diary entry keeps its day, unless given one."""
    if not view.layout.rules.needs_slugs:
        return _relocate(view, path, move.note_path(view, path, name), "rename")
    name = name.strip().removesuffix(".md")
    create.check_id(name)
    if name == "index":
        raise UsageError("the name 'index' is reserved", "choose another")
    new_day, rest = diary.split_name(name)
    old_day, _ = diary.split_name(page_id(path))
    day = new_day or old_day
    if view.layout.role(path) == "diary" and day:
        return _relocate(view, path, path_for(view, day, rest), "rename")
    extension = ".md" if view.snapshot.exists(path) else ""
    return _relocate(view, path, f"{posixpath.dirname(path)}/{name}{extension}", "rename")


def _relocate(view: View, path: str, to: str, verb: str) -> Change:
    """Move a file or a folder to exactly this path, and mend the links. `verb` is the subject's."""
    moves = {file: to + file.removeprefix(path) for file in visible_files(view.repo, path)}
    if view.layout.is_private(path) and not view.layout.is_private(to):
        raise BrainError(
            f"{path} is kept from being published, and {to} would not be", "move it yourself"
        )
    is_markdown_file = path in moves and path.lower().endswith(".md")
    is_plain_note = view.layout.is_note(path) and not view.page(path).truth_marker
    if not is_markdown_file or is_plain_note:
        change = move.move_files(view, moves, keep_words=True)
    elif to.endswith(".md"):
        change = move.move_page(view, path, to, _BY, keep_words=True)
    else:
        raise UsageError(f"{to} is neither a folder nor a Markdown file", "end the path in .md")
    incoming = {old: new for old, new in moves.items() if not view.layout.holds(old)}
    for source, target in incoming.items():
        if is_draft(view, source):
            leave_untracked(change, source, target)
            change.notes.append(f"{source} was not in git, and {target} is not either")
    change.adopted = set(incoming.values())
    change.subject = f"{verb} {path} to {to}"
    return change


def _merge(view: View, source: str, target: str) -> Change:
    return merge.merge(view, source, target, OPERATION, keep_words=True)


def needs_consent(view: View, issue: Issue, action: Action) -> bool:
    """Whether an action deletes, or merges two pages of which neither is inside the other."""
    if action.verb not in MERGES or not action.to:
        return action.verb == "delete"
    try:
        first = _open(view, issue.path)
        second = _open(view, lookup.find(view, action.to))
    except BrainError:
        return False  # The merge opens the same pages, and will say what is wrong.
    return not (_is_inside(first, second) or _is_inside(second, first))


def _is_inside(inner: Page, outer: Page) -> bool:
    """Whether a page says something, and nothing that the other does not, in text or header."""
    for key, value in inner.header.fields.items():
        if value and key not in _OF_THE_FILE and outer.header.fields.get(key) != value:
            return False
    part = " ".join(written(inner).split())
    whole = " ".join(written(outer).split())
    return bool(body_words(inner)) and f" {part} " in f" {whole} "


def _delete(view: View, path: str, _: str) -> Change:
    """Delete a file or a folder, or archive it if it is a page with a timeline."""
    if view.layout.is_page(path) and _open(view, path).timeline_marker:
        change = _archive(view, path, "")
        change.notes.append(f"{path} has a timeline, so it was archived instead")
        return change
    return delete(view, path, _BY)


def _archive(view: View, path: str, _: str) -> Change:
    return beliefs.archive_page(view, path)


def _enrich(view: View, path: str, text: str) -> Change:
    """Add a text to the end of a page's truth."""
    page = _open(view, path)
    return revise(view, path, page, joined(written(page), text), "Added to this page", _BY)


def _rewrite(view: View, path: str, text: str) -> Change:
    return revise(view, path, _open(view, path), text, "Rewrote this page", _BY)


def _link(view: View, path: str, origin: str) -> Change:
    """Add a link to a page at the end of another, `origin`."""
    is_folder_index = origin.endswith("/index.md") and view.snapshot.exists(origin)
    source = origin if is_folder_index else lookup.find(view, origin)
    if source == path:
        raise UsageError("a page cannot be its own way in", "name another page")
    spelled = move.shortest(view, source, path)
    if any(char in spelled for char in "[]|#"):
        relative = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{source}"))
        link = f"[{listing.escape(page_id(path))}]({listing.address(relative)})"
    else:
        link = f"[[{spelled}]]"
    page = _open(view, source)
    truth = joined(written(page), f"See also {link}.")
    change = edit.change_for(OPERATION, source, f"link {page_id(path)} from {page_id(source)}")
    change.include(revise(view, source, page, truth, f"Linked to {page_id(path)}", _BY))
    return change


def _tag(view: View, path: str, tags: str) -> Change:
    return beliefs.set_tags(view, path, [*view.page(path).get_list("tags"), tags])


def _close(view: View, path: str, _: str) -> Change:
    """Tick every box of a task in `todo/`, and set its status to done."""
    text = markdown.tick(_open(view, path).text)
    change = Change()
    change.write(path, frontmatter.update(text, {"status": "done"}))
    return change


_VERBS: dict[str, Callable[[View, str, str], Change]] = {
    "move": _move,
    "rename": _rename,
    "merge": lambda view, path, to: _merge(view, path, lookup.find(view, to)),
    "absorb": lambda view, path, to: _merge(view, lookup.find(view, to), path),
    "delete": _delete,
    "archive": _archive,
    "enrich": _enrich,
    "rewrite": _rewrite,
    "link": _link,
    "tag": _tag,
    "split": lambda view, path, _: split(view, path, _BY),
    "promote": lambda view, path, _: entities.promote(view, path),
    "done": lambda view, path, _: done(view, path),
    "drop": lambda view, path, _: drop(view, path),
    "postpone": postpone,
    "close": _close,
}
VERBS = (*_VERBS, SKIP.verb)


def as_note_name(title: str) -> str:
    """A title without the signs that a link or a file system does not take."""
    return " ".join(re.sub(r'[#^\[\]|/\\:*?"<>]', " ", title).split()).strip(". ")


def is_draft(view: View, path: str) -> bool:
    """Whether a file is not in git."""
    return not view.snapshot.is_tracked(path)


def leave_untracked(change: Change, *paths: str) -> None:
    """Have a change write these files without committing them."""
    for path in paths:
        change.edits[path] = change.edits[path]._replace(owner=Owner.LOCAL)


_LABEL_BEFORE = re.compile(r"!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\([ \t]*<?\Z")
_REST_OF_ADDRESS = re.compile(rf"""{links.FRAGMENT}(?:[ \t]+(?:"[^"\n]*"|'[^'\n]*'))?[ \t]*\)""")


def delete(view: View, path: str, by: str) -> Change:
    """Delete a committed file or folder, and turn the links to it into plain words."""
    gone = set(visible_files(view.repo, path))
    canvases = references.on_canvases(view)
    change = Change()
    for file in sorted(gone):
        if file in canvases and canvases[file] not in gone:
            raise BrainError(f"{file} is on {canvases[file]}", "take it off that canvas first")
        if Snapshot.entry(view.snapshot, file) != view.snapshot.entry(file):
            raise BrainError(
                f"{file} is not committed as it stands, so `undo` could not bring it back",
                "commit it first, or delete it yourself",
            )
        change.delete(file)
    why = f"Removed the links to {page_id(path) if path.endswith('.md') else path}"
    for source in sorted(set(move.naming(view, list(map(links.name, gone)))) - gone):
        page = _without_links_to(view, source, gone)
        if page:
            change.include(revise(view, source, page, page.truth, why, by))
            if is_draft(view, source):
                leave_untracked(change, source)
    return change


def _without_links_to(view: View, source: str, gone: set[str]) -> Page | None:
    """The page with words in the place of its links to these files. None if it has no such link."""
    all_links = links_in(as_read(view.layout, source, view.page(source)))
    dead = [link for link in all_links if _leads_only_to(view, source, link, gone)]
    if not dead:
        return None
    text = _open(view, source).text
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
        return text[:start].removesuffix("!") + label + text[end + 2 :]
    paragraph_start = max(text.rfind("\n\n", 0, link.start), 0)
    before = _LABEL_BEFORE.search(text, paragraph_start, link.start)
    rest = _REST_OF_ADDRESS.match(text, link.end)
    if not (before and rest):
        return text
    return text[: before.start()] + before[1] + text[rest.end() :]


_BLOCK_ID = re.compile(r"(?:^|\s)\^[\w-]+[ \t]*\r?$", re.M)
_HEADING = re.compile(r"^(#{1,6})[ \t]+(\S.*)", re.M)


class Section(NamedTuple):
    level: int
    title: str
    text: str
    """What stands under the heading."""


def sections(truth: str) -> tuple[str, list[Section]]:
    """The text before the first section, and the sections of the highest level that has several."""
    headings = _headings(truth)
    levels = [len(heading[1]) for heading in headings]
    repeated = [level for level, number in Counter(levels).items() if number > 1]
    if not repeated:
        return truth, []
    level = min(repeated)
    cuts = [heading for heading in headings[levels.index(level) :] if len(heading[1]) <= level]
    ends = [*(heading.start() for heading in cuts[1:]), len(truth)]
    parts = []
    for heading, end in zip(cuts, ends, strict=True):
        parts.append(Section(len(heading[1]), heading[2].strip(), trim(truth[heading.end() : end])))
    return truth[: cuts[0].start()], parts


def _headings(truth: str) -> list[re.Match[str]]:
    """The headings of a text, outside code and comments. Each match has the `#`s and the title."""
    headings = list(_HEADING.finditer(truth))
    if not headings or not any(mark in truth for mark in ("```", "~~~", "<!--")):
        return headings
    literal = markdown.literal_spans(truth)
    real = []
    for heading in headings:
        if not any(start <= heading.start() < end for start, end in literal):
            real.append(heading)
    return real


def split(view: View, path: str, by: str) -> Change:
    """Give each section a page. Its heading stays behind, so that links to it still land."""
    rules = view.layout.rules
    change = Change()
    if rules.files_by_kind and view.layout.kind(path) and home(path) == path:
        folder_page = f"{path[:-3]}/index.md"
        change = move.move_files(view, {path: folder_page})
        path = folder_page
    view = view.after(change)
    page = _open(view, path)
    intro, parts = sections(page.truth)
    if not parts:
        raise BrainError(f"{path} has no sections to split it at", "add headings to it first")
    staying = _staying(view, path, parts) if rules.has_embeds else []
    kept = [_with_definitions(intro, page.truth)]
    for part in parts:
        kept.append(f"{'#' * part.level} {part.title}")
        if part in staying:
            kept.append(part.text)
        elif part.text:
            text = _with_definitions(part.text, page.truth)
            name = _add_part(view.after(change), path, part.title, text, change)
            link = f"See [{name}]({listing.address(name)}.md)."
            kept.append(f"![[{name}]]" if rules.has_embeds else link)
    change.include(revise(view, path, page, joined(*kept), "Split at its headings", by))
    return change


def _staying(view: View, path: str, parts: list[Section]) -> list[Section]:
    """The sections of a note that cannot leave it, since a link into or out of one would break."""
    linked = references.linked_headings(view, path)
    staying = []
    for part in parts:
        subheadings = {slug(heading[2]) for heading in _HEADING.finditer(part.text)}
        if (
            subheadings & linked
            or _BLOCK_ID.search(part.text)
            or references.TO_ITSELF.search(part.text)
        ):
            staying.append(part)
    if all(part in staying for part in parts if part.text):
        raise BrainError(
            f"links to headings or blocks tie each section to {path}", "split it by hand"
        )
    return staying


def _with_definitions(part: str, whole: str) -> str:
    """A part of a text, with the link definitions and footnotes that it needs."""
    return joined(part, "\n".join(markdown.needed(part, whole)))


def _add_part(view: View, parent: str, title: str, text: str, change: Change) -> str:
    """Write one section as a page beside its parent, as private as that is. Returns its name."""
    name = _name_for_part(view, page_id(parent), title)
    path = posixpath.join(posixpath.dirname(parent), f"{name}.md")
    if view.layout.collection(parent) == view.layout.pages:
        path = f"{view.layout.pages}/{name}.md"
        category = view.page(parent).get("category") or "reference"
        made = create.create_page(view, title=title, category=category, id=name, truth=text)
        change.edits |= made.edits
    elif view.layout.rules.needs_headers:
        fields = {"title": title, "type": "document", "created_at": view.now.date().isoformat()}
        change.write(path, f"{frontmatter.render(fields)}\n# {title}\n\n{text}\n")
    else:
        change.write(path, f"{text}\n")
    marks = privacy.marks(view.page(parent).header.fields)
    if marks:
        change.write(path, frontmatter.update(view.after(change).page(path).text, marks))
    return name


def _name_for_part(view: View, parent_name: str, title: str) -> str:
    """A name for a section's page, in the style of its parent's, that no other file has."""
    if view.layout.rules.needs_slugs or parent_name == slug(parent_name):
        halves = (slug(parent_name)[:40], slug(title)[:60].rstrip("-"))
        base = "-".join(filter(None, halves))
    else:
        base = f"{parent_name} - {as_note_name(title)[:60].strip()}"
    name = base
    number = 1
    while view.catalog.named([links.name(name)]):
        number += 1
        name = f"{base}-{number}"
    return name
