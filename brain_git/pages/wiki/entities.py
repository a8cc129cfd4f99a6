"""Changing one entity: its fields, its kind, its text, and whether it is a file or a folder."""

from collections.abc import Mapping

from brain_git.errors import BrainError, UsageError, errors_in
from brain_git.formats import dates, frontmatter, yaml_write
from brain_git.formats.page import TOUCHED, Page, trim
from brain_git.formats.text import in_style_of
from brain_git.formats.timeline import TimelineEntry
from brain_git.pages import create, edit, lookup
from brain_git.pages.move import move_files, move_page
from brain_git.pages.wiki import kinds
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
    """Turn an entity's file into a folder with an `index.md`. Links follow."""
    path = lookup.find(view, id)
    if not view.layout.kind(path):
        raise BrainError(
            f"{path} is not filed under a wiki kind, so it cannot be a folder",
            f"file it first, with `git brain wiki move {page_id(path)} KIND`",
        )
    if home(path) != path:
        return Change()
    change = edit.change_for("wiki promote", path, f"wiki: promote {page_id(path)} to a folder")
    change.include(move_files(view, {path: f"{path.removesuffix('.md')}/index.md"}))
    return change


def move(view: View, id: str, kind: str) -> Change:
    """File a page under another kind. Links follow."""
    path = lookup.find(view, id)
    kind = kinds.find(view, kind)
    name = page_id(path)
    folder = f"{view.layout.wiki}/{kind}"
    if home(path).removesuffix(".md") == f"{folder}/{name}":
        return Change()
    target = create.free_path(view, folder, name)
    change = edit.change_for("wiki move", path, f"wiki: move {name} to {kind}")
    change.include(move_page(view, path, target, "git brain wiki move"))
    landed = target if home(path) == path else f"{target.removesuffix('.md')}/index.md"
    if _is_project(view, path) and not _is_project(view.after(change), landed):
        change.notes.append(
            f"{name} is no longer a project, so it can have no new diary entries;"
            f" `git brain wiki set {kind}/{name} type=project` makes it one again"
        )
    return change


def _is_project(view: View, path: str) -> bool:
    return any(is_project(view.layout, row) for row in view.catalog.at([path]))


def set_fields(view: View, id: str, fields: Mapping[str, str]) -> Change:
    """Set header fields. An empty value removes one."""
    wanted = {kinds.check_field(key): value.strip() for key, value in fields.items()}
    for key in sorted(wanted):
        if key in _SET_BY:
            raise UsageError(f"{key} is not a field to set by name", f"{_SET_BY[key]} changes it")
    path = lookup.find(view, id)
    page = edit.open_page(view, path)
    changed: dict[str, yaml_write.Value | None] = {}
    for key, value in wanted.items():
        if value:
            value = _stored_value(view, path, key, value)
        if page.header.fields.get(key, "") != value:
            changed[key] = value or None
    if not changed:
        return Change()
    subject = f"wiki: set {', '.join(changed)} on {page_id(path)}"
    change = edit.change_for("wiki set", path, subject)
    with errors_in(path):
        page = Page(frontmatter.update(page.text, changed))
    return edit.save(view, path, page, change)


def written(page: Page) -> str:
    """The truth, without the placeholder that a new page has."""
    return trim(page.truth.replace(create.PLACEHOLDER, ""))


def joined(*parts: str) -> str:
    """The parts that are not blank, with a blank line between them."""
    return "\n\n".join(filter(None, map(trim, parts)))


def revise(view: View, path: str, page: Page, truth: str, why: str, by: str) -> Change:
    """Replace the truth. A page that has a timeline records why; a plain page stays plain."""
    change = Change()
    if page.timeline_marker or page.truth_marker:
        entry = TimelineEntry.new(view.now, "note", why, source=by, affects=[page_id(path)])
        return edit.save(view, path, page.with_entries([entry]).with_truth(truth), change)
    head = page.text[: page.header.body_start]
    page = Page(head + in_style_of(page.text, f"{_gap_under_header(page)}{trim(truth)}\n"))
    if page.get("updated"):
        return edit.save(view, path, page, change)
    change.write(path, page.text)
    return change


def _gap_under_header(page: Page) -> str:
    """The line ends to put before a plain page's new text: a blank line, unless it had none."""
    start = page.header.body_start
    first_character = page.text[start : start + 1]
    if not page.header.span or first_character.strip():
        return ""
    return "\n" if page.text.endswith("\n", 0, start) else "\n\n"


def _stored_value(view: View, path: str, key: str, value: str) -> str:
    """Check a status or a date that the user typed, and give it its standard spelling."""
    if key == "status":
        return kinds.check_status(view, path, value)
    is_date_field = key in (*TOUCHED, "due")
    has_time_of_day = is_date_field and ":" in value and dates.parse_time(value)
    if not is_date_field or has_time_of_day:
        return value
    return dates.parse_day(value, view.now.date(), past=key != "due").isoformat()
