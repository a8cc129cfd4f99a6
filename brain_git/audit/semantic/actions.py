"""Carry out the action chosen for a finding, as one change that also mends links.

A file that was not in git stays out of git.
"""

import posixpath
from collections.abc import Callable

from brain_git.audit.semantic import deletion, splitting
from brain_git.audit.semantic.editing import BY, is_draft, leave_untracked, open_note
from brain_git.audit.semantic.issues import OPERATION, SKIP, Action, Issue
from brain_git.audit.semantic.measures import body_words
from brain_git.errors import BrainError, NotFoundError, UsageError
from brain_git.formats import diary, frontmatter, listing, markdown
from brain_git.formats.page import TOUCHED, Page
from brain_git.formats.trailers import Record
from brain_git.git.folders import visible_files
from brain_git.pages import beliefs, create, edit, lookup, move, relink
from brain_git.pages.diary.tasks import done, drop, path_for, postpone
from brain_git.pages.wiki import entities, kinds, merge
from brain_git.pages.wiki.entities import joined, revise, written
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.rows import home
from brain_git.store.view import View

MERGES = ("merge", "absorb")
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
        change = move.move_page(view, path, to, BY, keep_words=True)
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
        first = open_note(view, issue.path)
        second = open_note(view, lookup.find(view, action.to))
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
    if view.layout.is_page(path) and open_note(view, path).timeline_marker:
        change = _archive(view, path, "")
        change.notes.append(f"{path} has a timeline, so it was archived instead")
        return change
    return deletion.delete(view, path)


def _archive(view: View, path: str, _: str) -> Change:
    return beliefs.archive_page(view, path)


def _enrich(view: View, path: str, text: str) -> Change:
    """Add a text to the end of a page's truth."""
    page = open_note(view, path)
    return revise(view, path, page, joined(written(page), text), "Added to this page", BY)


def _rewrite(view: View, path: str, text: str) -> Change:
    return revise(view, path, open_note(view, path), text, "Rewrote this page", BY)


def _link(view: View, path: str, origin: str) -> Change:
    """Add a link to a page at the end of another, `origin`."""
    is_folder_index = origin.endswith("/index.md") and view.snapshot.exists(origin)
    source = origin if is_folder_index else lookup.find(view, origin)
    if source == path:
        raise UsageError("a page cannot be its own way in", "name another page")
    spelled = relink.shortest(view, source, path)
    if any(char in spelled for char in "[]|#"):
        relative = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{source}"))
        link = f"[{listing.escape(page_id(path))}]({listing.address(relative)})"
    else:
        link = f"[[{spelled}]]"
    page = open_note(view, source)
    truth = joined(written(page), f"See also {link}.")
    change = edit.change_for(OPERATION, source, f"link {page_id(path)} from {page_id(source)}")
    change.include(revise(view, source, page, truth, f"Linked to {page_id(path)}", BY))
    return change


def _tag(view: View, path: str, tags: str) -> Change:
    return beliefs.set_tags(view, path, [*view.page(path).get_list("tags"), tags])


def _close(view: View, path: str, _: str) -> Change:
    """Tick every box of a task in `todo/`, and set its status to done."""
    text = markdown.tick(open_note(view, path).text)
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
    "split": lambda view, path, _: splitting.split(view, path),
    "promote": lambda view, path, _: entities.promote(view, path),
    "done": lambda view, path, _: done(view, path),
    "drop": lambda view, path, _: drop(view, path),
    "postpone": postpone,
    "close": _close,
}
VERBS = (*_VERBS, SKIP.verb)
