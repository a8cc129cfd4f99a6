"""Carrying out an action. Each is one change, with links and indexes mended."""

import posixpath
from collections.abc import Callable

from brain_git.catalog.entities import home
from brain_git.checks import territory
from brain_git.diary import changes
from brain_git.errors import BrainError, NotFoundError, UsageError
from brain_git.formats import diary, frontmatter, listing, tasks
from brain_git.git.change import Change
from brain_git.git.visible import visible_files
from brain_git.layout import page_id
from brain_git.pages import beliefs, creating, editing, lookup, moving
from brain_git.semantic import drafts, removing, splitting
from brain_git.semantic.issues import OPERATION, SKIP, Action, Issue
from brain_git.view import View
from brain_git.wiki import entities, kinds, merging
from brain_git.wiki.revising import joined, revise, written

_BY = f"git brain {OPERATION}"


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
    if action.asks:
        raise BrainError(
            f"{action.verb} needs an answer: {action.asks}",
            "give it with --path and --to or --text, or choose another --action",
        )
    if not (view.snapshot.exists(issue.path) or visible_files(view.repo, issue.path)):
        raise NotFoundError(f"{issue.path} is no longer there", "run `git brain doctor semantic`")
    if action.to is not None:
        editing.required("target or text", action.to)
    change = _VERBS[action.verb](view, issue.path, action.to or "")
    pages = [trailer for trailer in change.trailers if trailer[0] == "Brain-Page"]
    if not pages and issue.path.endswith(".md"):
        pages = [("Brain-Page", page_id(issue.path))]
    change.subject = change.subject or f"{action.verb} {issue.path}"
    change.body = f"{issue.check.upper()}: {issue.message}."
    change.trailers = [("Brain-Op", OPERATION), *pages]
    return change


def _move(view: View, path: str, to: str) -> Change:
    """`to` is a path from the repository's top, or a kind."""
    is_file = view.snapshot.exists(path)
    name = posixpath.basename(home(path)) + (".md" if home(path) != path else "")
    to = to.strip().rstrip("/")
    if "/" not in to:
        to = f"{view.layout.wiki}/{kinds.find(view, to)}/{name}"
    elif is_file and (view.repo.top / to).is_dir():
        to = f"{to}/{name}"
    if is_file and posixpath.dirname(to) == view.layout.wiki:
        raise UsageError("no file goes at the top of wiki/", "name a kind, like wiki/people")
    if not view.layout.holds(to) and view.layout.holds(path):
        raise UsageError(f"{to} is outside the brain", "name a kind, or a path in wiki/ or diary/")
    return _relocate(view, path, to, "move")


def _rename(view: View, path: str, name: str) -> Change:
    name, extension = name.strip().removesuffix(".md"), ".md" if view.snapshot.exists(path) else ""
    creating.check_id(name)
    if name == "index":
        raise UsageError("the name 'index' is reserved", "choose another")
    day = diary.split_name(name)[0] or diary.split_name(page_id(path))[0]
    if view.layout.role(path) == "diary" and day:
        return _relocate(
            view, path, changes.path_for(view, day, diary.split_name(name)[1]), "rename"
        )
    return _relocate(view, path, f"{posixpath.dirname(path)}/{name}{extension}", "rename")


def _relocate(view: View, path: str, to: str, verb: str) -> Change:
    moves = {file: to + file.removeprefix(path) for file in visible_files(view.repo, path)}
    if path not in moves or not path.lower().endswith(".md"):
        change = moving.move_files(view, moves)
    elif to.endswith(".md"):
        change = moving.move_page(view, path, to, _BY)
    else:
        raise UsageError(f"{to} is neither a folder nor a Markdown file", "end the path in .md")
    for source, target in moves.items():
        if not view.layout.holds(source) and drafts.is_draft(view, source):
            drafts.leave_untracked(change, source, target)
            change.notes.append(f"{source} was not in git, and {target} is not either")
    change.subject = f"{verb} {path} to {to}"
    return change


def _delete(view: View, path: str, _: str) -> Change:
    if territory.is_page(view.layout, path) and view.page(path).timeline_marker:
        change = _archive(view, path, "")
        change.notes.append(f"{path} has a timeline, so it was archived instead")
        return change
    return removing.delete(view, path, _BY)


def _archive(view: View, path: str, _: str) -> Change:
    return beliefs.archive_page(view, path)


def _enrich(view: View, path: str, text: str) -> Change:
    page = editing.open_page(view, path)
    return revise(view, path, page, joined(written(page), text), "Added to this page", _BY)


def _rewrite(view: View, path: str, text: str) -> Change:
    return revise(view, path, editing.open_page(view, path), text, "Rewrote this page", _BY)


def _link(view: View, path: str, origin: str) -> Change:
    source = origin if origin.endswith("/index.md") and view.snapshot.exists(origin) else None
    source = source or lookup.find(view, origin)
    if source == path:
        raise UsageError("a page cannot be its own way in", "name another page")
    spelled = moving.shortest(view, source, path)
    if any(char in spelled for char in "[]|#"):
        relative = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{source}"))
        link = f"[{listing.escape(page_id(path))}]({listing.address(relative)})"
    else:
        link = f"[[{spelled}]]"
    page, subject = editing.open_page(view, source), f"link {page_id(path)} from {page_id(source)}"
    truth = joined(written(page), f"See also {link}.")
    change = editing.change_for(OPERATION, source, subject)
    change.include(revise(view, source, page, truth, f"Linked to {page_id(path)}", _BY))
    return change


def _tag(view: View, path: str, tags: str) -> Change:
    return beliefs.set_tags(view, path, [*view.page(path).get_list("tags"), tags])


def _close(view: View, path: str, _: str) -> Change:
    change, text = Change(), tasks.tick(editing.open_page(view, path).text)
    change.write(path, frontmatter.update(text, {"status": "done"}))
    return change


_VERBS: dict[str, Callable[[View, str, str], Change]] = {
    "move": _move,
    "rename": _rename,
    "merge": lambda view, path, to: merging.merge(view, path, lookup.find(view, to), OPERATION),
    "absorb": lambda view, path, to: merging.merge(view, lookup.find(view, to), path, OPERATION),
    "delete": _delete,
    "archive": _archive,
    "enrich": _enrich,
    "rewrite": _rewrite,
    "link": _link,
    "tag": _tag,
    "split": lambda view, path, _: splitting.split(view, path, _BY),
    "promote": lambda view, path, _: entities.promote(view, path),
    "done": lambda view, path, _: changes.done(view, path),
    "drop": lambda view, path, _: changes.drop(view, path),
    "postpone": changes.postpone,
    "close": _close,
}
VERBS = (*_VERBS, SKIP.verb)
