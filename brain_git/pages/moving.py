"""Moving files, with the links in current text following them. Timelines stay as they are."""

import posixpath
from collections.abc import Mapping
from functools import partial

from brain_git.catalog.rows import linkable, unpack_links
from brain_git.errors import BrainError, FormatError
from brain_git.formats import links
from brain_git.formats.links import Link
from brain_git.formats.timeline import Entry
from brain_git.git.change import Change
from brain_git.git.entries import FILE
from brain_git.layout import DOCUMENTS, page_id
from brain_git.pages import creating, editing, lookup
from brain_git.view import View


def rename_page(view: View, old: str, new: str) -> Change:
    source = lookup.find(view, old)
    editing.open_page(view, source)
    old, new = page_id(source), creating.check_id(new)
    if old == new:
        return Change()
    folder, file_name = posixpath.split(source)
    if file_name == "index.md":
        to = creating.free_path(view, posixpath.dirname(folder), new).removesuffix(".md")
        moves = {path: to + path.removeprefix(folder) for path in view.snapshot.files(folder)}
    else:
        moves = {source: creating.free_path(view, folder, new)}
    target = moves[source]
    change = editing.change_for("rename-page", target, f"rename {old} to {new}")
    change.trailers.append(("Brain-Page", old))
    change.include(move_files(view, moves))
    page = view.after(change).page(target)
    if page.timeline_marker:
        note = f"Renamed from {old} to {new}"
        entry = Entry.new(view.now, "note", note, source="git brain rename-page", affects=[new])
        page = page.with_entries([entry])
    if page.header.span:
        editing.save(view, target, page, change, **({"id": new} if page.get("id") else {}))
    else:
        change.write(target, page.text)
    return change


def move_files(view: View, moves: Mapping[str, str]) -> Change:
    """Move each file to a free path, and mend the links to it and in it."""
    change = relink(view, moves)
    for source, target in moves.items():
        if view.snapshot.exists(target):
            raise BrainError(f"{target} already exists", "choose another name")
        edit, entry = change.edits.get(source), view.snapshot.entry(source)
        data = edit.data if edit else view.snapshot.read(source)
        change.delete(source)
        change.write(target, data or b"", mode=entry.mode if entry else FILE)
    return change


def relink(view: View, moves: Mapping[str, str]) -> Change:
    """Rewrite links as if these files were at their new paths. Nothing is moved."""
    change = Change()
    after = view.after(_as_change(view, moves))
    for path in _linking(view, moves):
        try:
            page = view.page(path)
        except FormatError:
            continue  # It cannot be read, so it holds no link that we know of.
        found = [link for span in linkable(page) for link in links.find(page.text, *span)]
        text = links.rewrite(page.text, found, partial(_new_target, view, after, moves, path))
        if text != page.text:
            change.write(path, text)
    return change


def _as_change(view: View, moves: Mapping[str, str]) -> Change:
    change = Change()
    for source, target in moves.items():
        data = view.snapshot.read(source)
        change.delete(source)
        if not view.snapshot.exists(target):
            change.write(target, data or b"")
    return change


def _linking(view: View, moves: Mapping[str, str]) -> list[str]:
    """The files that may hold a link to mend: the moved ones, and those that name one."""
    moved = view.catalog.at(moves)
    names = {name for row in moved for name in (row.name, row.alias)} | {"index", "..", "."}
    linking = {row.path for row in moved if row.role in DOCUMENTS}
    for path, packed in view.catalog.query("SELECT path, links FROM files WHERE links != ''"):
        if any(links.name(link.target) in names for link in unpack_links(packed)):
            linking.add(path)
    return sorted(linking)


def _new_target(
    before: View, after: View, moves: Mapping[str, str], source: str, link: Link
) -> str | None:
    """What a link must say after the moves; None if it can stay."""
    new_source = moves.get(source, source)
    meant = [row.path for row in before.resolver.resolve(source, link)]
    if not meant:
        return _rebased(before, link, source, new_source)
    if len(meant) > 1 and not all(path in moves for path in meant):
        return None  # A shared name that still leads somewhere: no telling which was meant.
    target = moves.get(meant[0], meant[0])
    by_alias = link.wiki and links.name(link.target) != links.name(target) and meant[0] in moves
    now = [row.path for row in after.resolver.resolve(new_source, link)]
    if now == [target] and not by_alias and not _has_old_date(link, target):
        return None
    if not link.wiki:
        relative = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{new_source}"))
        return relative if link.target.endswith(".md") else relative.removesuffix(".md")
    return _shortest(after, new_source, target, parts=link.target.strip("./").count("/") + 1)


def _has_old_date(link: Link, target: str) -> bool:
    last = links.stem(link.target).rpartition("/")[2]
    return last != links.undated(last) and not links.stem(target).endswith(last)


def _rebased(view: View, link: Link, source: str, new_source: str) -> str | None:
    """A relative link out of the brain must still reach its file from the new folder."""
    old_folder, new_folder = posixpath.dirname(source), posixpath.dirname(new_source)
    place = view.resolver.places(source, link)[0]
    if link.wiki or old_folder == new_folder or not link.target.startswith("../"):
        return None
    return None if view.layout.holds(place) else posixpath.relpath(f"/{place}", f"/{new_folder}")


def _shortest(view: View, source: str, target: str, parts: int) -> str:
    """The shortest wiki spelling, of at least so many parts, that means the target alone."""
    segments = target.removesuffix(".md").removesuffix("/index").split("/")
    for length in range(min(parts, len(segments)), len(segments)):
        spelled = "/".join(segments[-length:])
        if [row.path for row in view.resolver.resolve(source, Link(spelled, True, 0, 0))] == [
            target
        ]:
            return spelled
    return "/".join(segments)
