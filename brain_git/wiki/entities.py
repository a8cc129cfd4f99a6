"""Reshaping one entity: its fields, its kind, and whether it is a file or a folder."""

from collections.abc import Mapping

from brain_git.catalog.entities import home, is_project
from brain_git.errors import BrainError, FormatError, UsageError
from brain_git.formats import frontmatter, yaml_write
from brain_git.formats.page import Page
from brain_git.git.change import Change
from brain_git.layout import page_id
from brain_git.pages import creating, editing, lookup, moving
from brain_git.view import View
from brain_git.wiki import fields, kinds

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
    change = editing.change_for("wiki promote", path, f"wiki: promote {page_id(path)} to a folder")
    change.include(moving.move_files(view, {path: f"{path[:-3]}/index.md"}))
    return change


def move(view: View, id: str, kind: str) -> Change:
    path, kind = lookup.find(view, id), kinds.find(view, kind)
    name, folder = page_id(path), f"{view.layout.wiki}/{kind}"
    if home(path).removesuffix(".md") == f"{folder}/{name}":
        return Change()
    target = creating.free_path(view, folder, name)
    change = editing.change_for("wiki move", path, f"wiki: move {name} to {kind}")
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
    page = editing.open_page(view, path)
    wanted = {key: text and fields.checked(view, path, key, text) for key, text in wanted.items()}
    changed: dict[str, yaml_write.Value | None] = {
        key: value or None
        for key, value in wanted.items()
        if page.header.fields.get(key, "") != value
    }
    if not changed:
        return Change()
    subject = f"wiki: set {', '.join(changed)} on {page_id(path)}"
    change = editing.change_for("wiki set", path, subject)
    try:
        page = Page(frontmatter.update(page.text, changed))
    except FormatError as error:
        raise error.at(path) from None
    return editing.save(view, path, page, change)
