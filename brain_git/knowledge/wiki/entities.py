"""Reshaping one entity: its fields, its kind, and whether it is a file or a folder.

Changing a page's text in the form that it has: a plain page stays plain.

The header fields whose values the program reads: a page's status and its dates.
"""

from collections.abc import Mapping

from brain_git.errors import BrainError, FormatError, UsageError, one_of
from brain_git.formats import dates, frontmatter, yaml_write
from brain_git.formats.page import OVER, STATUSES, TOUCHED, UNDER_WAY, Page, trim
from brain_git.formats.text import in_style_of
from brain_git.formats.timeline import Entry
from brain_git.knowledge.pages import create, edit, lookup
from brain_git.knowledge.pages import move as moving
from brain_git.knowledge.wiki import kinds
from brain_git.rules.kinds import fields as declared_fields
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.rows import home, is_project
from brain_git.store.view import View

_SET_BY = {
    "id": "`git brain rename-page`",
    "category": "`git brain wiki move`",
    "tags": "`git brain set-tags`",
    "covers": "`git brain update-truth --covers`",
    "updated": "any edit",
}


def promote(view: View, id: str) -> Change:
    path = lookup.find(view, id)
    if not view.layout.kind(path):
        raise BrainError(
            f"{path} is not filed under a wiki kind, so it cannot be a folder",
            f"file it first, with `git brain wiki move {page_id(path)} KIND`",
        )
    if home(path) != path:
        return Change()
    change = edit.change_for("wiki promote", path, f"wiki: promote {page_id(path)} to a folder")
    change.include(moving.move_files(view, {path: f"{path[:-3]}/index.md"}))
    return change


def move(view: View, id: str, kind: str) -> Change:
    path, kind = lookup.find(view, id), kinds.find(view, kind)
    name, folder = page_id(path), f"{view.layout.wiki}/{kind}"
    if home(path).removesuffix(".md") == f"{folder}/{name}":
        return Change()
    target = create.free_path(view, folder, name)
    change = edit.change_for("wiki move", path, f"wiki: move {name} to {kind}")
    change.include(moving.move_page(view, path, target, "git brain wiki move"))
    landed = target if home(path) == path else f"{target.removesuffix('.md')}/index.md"
    if _is_project(view, path) and not _is_project(view.after(change), landed):
        change.notes.append(
            f"{name} is no longer a project, so it can have no new diary entries;"
            f" `git brain wiki set {kind}/{name} type=project` makes it one again"
        )
    return change


def _is_project(view: View, path: str) -> bool:
    return any(is_project(view.layout, row) for row in view.catalog.at([path]))


def set_fields(view: View, id: str, values: Mapping[str, str]) -> Change:
    """Set header fields. An empty value removes one."""
    wanted = {kinds.check_field(key): value.strip() for key, value in values.items()}
    for key in sorted(wanted.keys() & _SET_BY.keys()):
        raise UsageError(f"{key} is not a field to set by name", f"{_SET_BY[key]} changes it")
    path = lookup.find(view, id)
    page = edit.open_page(view, path)
    wanted = {key: text and checked(view, path, key, text) for key, text in wanted.items()}
    changed: dict[str, yaml_write.Value | None] = {
        key: value or None
        for key, value in wanted.items()
        if page.header.fields.get(key, "") != value
    }
    if not changed:
        return Change()
    subject = f"wiki: set {', '.join(changed)} on {page_id(path)}"
    change = edit.change_for("wiki set", path, subject)
    try:
        page = Page(frontmatter.update(page.text, changed))
    except FormatError as error:
        raise error.at(path) from None
    return edit.save(view, path, page, change)


def written(page: Page) -> str:
    """The truth, without the note that stands in a new page until someone writes one."""
    return trim(page.truth.replace(create.PLACEHOLDER, ""))


def joined(*parts: str) -> str:
    return "\n\n".join(filter(None, map(trim, parts)))


def revise(view: View, path: str, page: Page, truth: str, why: str, by: str) -> Change:
    """Replace the truth. A page that has a timeline records why."""
    change = Change()
    if page.timeline_marker or page.truth_marker:
        entry = Entry.new(view.now, "note", why, source=by, affects=[page_id(path)])
        return edit.save(view, path, page.with_entries([entry]).with_truth(truth), change)
    head = page.text[: page.header.body_start]
    gap = "" if not page.header.span else "\n" if head.endswith("\n") else "\n\n"
    page = Page(head + in_style_of(page.text, f"{gap}{trim(truth)}\n"))
    if page.get("updated"):
        return edit.save(view, path, page, change)
    change.write(path, page.text)
    return change


def checked(view: View, path: str, key: str, value: str) -> str:
    """A typed value as the header should have it."""
    if key == "status":
        return _status(view, path, value)
    if key not in (*TOUCHED, "due") or (":" in value and dates.parse_time(value)):
        return value
    return dates.parse_day(value, view.now.date(), past=key != "due").isoformat()


def _status(view: View, path: str, value: str) -> str:
    """A wiki kind may have statuses of its own: those in use, or any if it declares the field."""
    collection = view.layout.collection(path)
    if not collection or collection == view.layout.pages:
        return one_of("status", value, STATUSES)
    guides = view.catalog.at([view.layout.index_of(collection)])
    if any("status" in declared_fields(guide) for guide in guides):
        return value
    used = view.catalog.statuses_in(collection)
    return one_of("status", value, list(dict.fromkeys([*STATUSES, *used, *UNDER_WAY, *OVER])))
