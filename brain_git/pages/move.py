"""Renaming and moving pages and other files. `relink` mends the links."""

import posixpath
import re
from collections.abc import Mapping

from brain_git.errors import BrainError, UsageError
from brain_git.formats import links
from brain_git.formats.page import Page
from brain_git.formats.timeline import TimelineEntry, renaming
from brain_git.formats.trailers import Key
from brain_git.git.entries import FILE, check_path
from brain_git.pages import create, edit, lookup
from brain_git.pages.relink import owner_of, relink
from brain_git.store.change import Change, Owner
from brain_git.store.layout import page_id
from brain_git.store.rows import home
from brain_git.store.view import View

RENAME_SOURCE = "git brain rename-page"
_NOT_IN_A_LINK = re.compile(r"[#^\[\]|\x00-\x1f]")


def rename_page(view: View, old: str, new: str) -> Change:
    """Rename a page and the links to it."""
    source = lookup.find(view, old)
    if view.layout.is_note(source):
        return _rename_note(view, source, new)
    edit.open_page(view, source)
    old = page_id(source)
    create.check_id(new)
    if old == new:
        return Change()
    target = create.free_path(view, posixpath.dirname(home(source)), new)
    change = edit.change_for("rename-page", target, f"rename {old} to {new}")
    change.record.add(Key.PAGE, old)
    change.include(move_page(view, source, target, RENAME_SOURCE))
    return change


def note_path(view: View, source: str, new: str) -> str:
    """The path that a note has under a new name, which may be any that Obsidian allows.

    A name with a slash starts at the vault's top.
    """
    name = new.strip().removesuffix(".md")
    if not name or _NOT_IN_A_LINK.search(name):
        raise UsageError(f"{new!r} cannot be a note's name", "give one without # ^ [ ] or |")
    folder = view.layout.link_root if "/" in name else posixpath.dirname(source)
    if name.endswith("/"):
        name += posixpath.basename(source)[: -len(".md")]
    target = check_path(posixpath.join(folder, f"{name.lstrip('/')}.md"))
    if view.layout.role(target) != "page":
        raise UsageError(
            f"{target} would not be a note",
            "choose a place outside hidden, excluded and template folders",
        )
    return target


def _rename_note(view: View, source: str, new: str) -> Change:
    """Rename a vault's note and the links to it. Only one with a truth records that."""
    target = note_path(view, source, new)
    if target == source:
        return Change()
    old = page_id(source)
    name = target.removesuffix(".md")
    if "/" not in new:
        name = posixpath.basename(name)
    change = edit.change_for("rename-page", target, f"rename {old} to {name}")
    change.record.add(Key.PAGE, old)
    if view.page_or_blank(source).truth_marker and home(source) == source:
        change.include(move_page(view, source, target, RENAME_SOURCE))
    else:
        change.include(move_files(view, {source: target}))
    return change


def move_page(view: View, source: str, target: str, by: str, *, keep_words: bool = False) -> Change:
    """Give a page another name or kind, and record that in it. `target` ends in `.md`."""
    folder = home(source)
    if folder == source:
        moves = {source: target}
    else:
        new_folder = home(target).removesuffix(".md")
        moves = {
            path: new_folder + path.removeprefix(folder) for path in view.snapshot.files(folder)
        }
        target = f"{new_folder}/index.md"
    change = move_files(view, moves, keep_words=keep_words)
    page = edit.open_page(view.after(change), target)
    fields = _fields_after_move(view, page, source, target)
    if page.timeline_marker:
        page = page.with_entries([_entry_for_move(view, source, target, by)])
    is_dated = page.timeline_marker or page.get("updated")
    if page.header.span and is_dated:
        return edit.save(view, target, page, change, **fields)
    if fields:
        page = page.with_fields(**fields)
    change.write(target, page.text)
    return change


def _fields_after_move(view: View, page: Page, source: str, target: str) -> dict[str, str]:
    """The new `id` and `category` of a moved page, where its header has them and they change."""
    fields = {}
    if page.get("id") and page_id(source) != page_id(target):
        fields["id"] = page_id(target)
    kind = view.layout.kind(target)
    if page.get("category") and kind and kind != view.layout.kind(source):
        fields["category"] = kind
    return fields


def _entry_for_move(view: View, source: str, target: str, by: str) -> TimelineEntry:
    """The timeline entry that records a page's new name or place."""
    old = page_id(source)
    new = page_id(target)
    summary = f"Moved from {source} to {target}" if old == new else renaming(old, new)
    return TimelineEntry.new(view.now, "note", summary, source=by, affects=[new])


def move_files(view: View, moves: Mapping[str, str], *, keep_words: bool = False) -> Change:
    """Move each file to a free path, and mend the links to it and in it."""
    for target in moves.values():
        if view.snapshot.exists(target):
            raise BrainError(f"{target} already exists", "choose another name")
    _refuse_to_expose(view, moves)
    change = relink(view, moves, keep_words=keep_words)
    for source, target in moves.items():
        relinked = change.edits.get(source)
        entry = view.snapshot.entry(source)
        data = relinked.data if relinked else view.snapshot.read(source)
        owner = owner_of(view, source) if len(moves) > 1 else Owner.BRAIN
        change.delete(source, owner)
        change.write(target, data or b"", owner, entry.mode if entry else FILE)
    return change


def _refuse_to_expose(view: View, moves: Mapping[str, str]) -> None:
    """Refuse to move an ignored file to a path that git does not ignore."""
    ignored = view.repo.ignored([*moves, *moves.values()])
    for source, target in moves.items():
        if source in ignored and target not in ignored:
            raise BrainError(
                f"git ignores {source}, and would not ignore it as {target}",
                "add the new path to the ignore rules first",
            )


def is_taken(view: View, path: str) -> bool:
    """Whether a file has this path, or one that some file systems cannot tell from it."""
    namesakes = view.catalog.named([links.name(path)])
    return any(links.stem(row.path) == links.stem(path) for row in namesakes)
