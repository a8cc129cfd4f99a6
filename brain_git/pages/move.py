"""Moving files and updating the links to them. Links in timelines are left as they are."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial

from brain_git.errors import BrainError, FormatError, UsageError
from brain_git.formats import canvas, diary, frontmatter, links, yaml_read
from brain_git.formats.links import Link
from brain_git.formats.page import Page
from brain_git.formats.text import fold
from brain_git.formats.timeline import Entry
from brain_git.git.entries import FILE, check_path, within
from brain_git.git.folders import visible_files
from brain_git.pages import create, edit, lookup
from brain_git.store import places
from brain_git.store.change import Change, Owner
from brain_git.store.layout import INSTRUCTIONS, MANUAL, page_id
from brain_git.store.rows import as_read, home, is_project, links_in, unpack_links
from brain_git.store.view import View

_NOT_IN_A_LINK = re.compile(r"[#^\[\]|\x00-\x1f]")


def rename_page(view: View, old: str, new: str) -> Change:
    """Rename a page and the links to it."""
    source = lookup.find(view, old)
    if view.layout.is_note(source):
        return _rename_note(view, source, new)
    edit.open_page(view, source)
    old, new = page_id(source), create.check_id(new)
    if old == new:
        return Change()
    target = create.free_path(view, posixpath.dirname(home(source)), new)
    change = edit.change_for("rename-page", target, f"rename {old} to {new}")
    change.trailers.append(("Brain-Page", old))
    change.include(move_page(view, source, target, "git brain rename-page"))
    return change


def note_path(view: View, source: str, new: str) -> str:
    """A note's name is any that Obsidian allows. One with a slash starts at the vault's top."""
    assert view.layout.vault
    name = new.strip().removesuffix(".md")
    if not name or _NOT_IN_A_LINK.search(name):
        raise UsageError(f"{new!r} cannot be a note's name", "give one without # ^ [ ] or |")
    folder = view.layout.vault.folder if "/" in name else posixpath.dirname(source)
    if name.endswith("/"):
        name += posixpath.basename(source)[:-3]
    target = check_path(posixpath.join(folder, f"{name.lstrip('/')}.md"))
    if view.layout.role(target) != "page":
        raise UsageError(
            f"{target} would not be a note",
            "choose a place outside hidden, excluded and template folders",
        )
    return target


def _rename_note(view: View, source: str, new: str) -> Change:
    if (target := note_path(view, source, new)) == source:
        return Change()
    old = page_id(source)
    name = target[:-3] if "/" in new else posixpath.basename(target)[:-3]
    change = edit.change_for("rename-page", target, f"rename {old} to {name}")
    change.trailers.append(("Brain-Page", old))
    if view.page_or_blank(source).truth_marker and home(source) == source:
        change.include(move_page(view, source, target, "git brain rename-page"))
    else:
        change.include(move_files(view, {source: target}))
    return change


def move_page(view: View, source: str, target: str, by: str, *, keep_words: bool = False) -> Change:
    """Give a page another name or kind, and record that in it. `target` ends in `.md`."""
    if (folder := home(source)) != source:
        to = home(target).removesuffix(".md")
        moves = {path: to + path.removeprefix(folder) for path in view.snapshot.files(folder)}
        target = f"{to}/index.md"
    else:
        moves = {source: target}
    change = move_files(view, moves, keep_words=keep_words)
    page = edit.open_page(view.after(change), target)
    old, new = page_id(source), page_id(target)
    old_kind, kind = view.layout.kind(source), view.layout.kind(target)
    fields = {"id": new} if page.get("id") and old != new else {}
    if kind and old_kind != kind and page.get("category"):
        fields["category"] = kind
    if page.timeline_marker:
        note = f"Renamed from {old} to {new}" if old != new else f"Moved from {source} to {target}"
        page = page.with_entries([Entry.new(view.now, "note", note, source=by, affects=[new])])
    if page.header.span and (page.timeline_marker or page.get("updated")):
        return edit.save(view, target, page, change, **fields)
    change.write(target, page.with_fields(**fields).text if fields else page.text)
    return change


def move_files(view: View, moves: Mapping[str, str], *, keep_words: bool = False) -> Change:
    """Move each file to a free path, and mend the links to it and in it."""
    for target in moves.values():
        if view.snapshot.exists(target):
            raise BrainError(f"{target} already exists", "choose another name")
    _refuse_to_expose(view, moves)
    change = relink(view, moves, keep_words=keep_words)
    for source, target in moves.items():
        relinked, entry = change.edits.get(source), view.snapshot.entry(source)
        data = relinked.data if relinked else view.snapshot.read(source)
        owner = _owner(view, source) if len(moves) > 1 else Owner.BRAIN
        change.delete(source, owner)
        change.write(target, data or b"", owner, entry.mode if entry else FILE)
    return change


def _refuse_to_expose(view: View, moves: Mapping[str, str]) -> None:
    ignored = view.repo.ignored([*moves, *moves.values()])
    for source, target in moves.items():
        if source in ignored and target not in ignored:
            raise BrainError(
                f"git ignores {source}, and would not ignore it as {target}",
                "add the new path to the ignore rules first",
            )


def _owner(view: View, path: str) -> Owner:
    """An untracked draft is moved or relinked with the rest, and stays untracked."""
    is_tracked = view.snapshot.is_tracked(path)
    return Owner.LOCAL if not is_tracked and (view.repo.top / path).exists() else Owner.BRAIN


def is_taken(view: View, path: str) -> bool:
    """Whether a file has this path, or one that some file systems cannot tell from it."""
    namesakes = view.catalog.named([links.name(path)])
    return any(links.stem(row.path) == links.stem(path) for row in namesakes)


def relink(view: View, moves: Mapping[str, str], *, keep_words: bool = False) -> Change:
    """Rewrite links and `project` fields as if these files were at their new paths.

    Nothing is moved. With `keep_words`, `[[Old]]` becomes `[[new|Old]]`, and so reads as it did.
    """
    change = Change()
    renamed = _renamed_projects(view, moves)
    unlisted = _unlisted(view)
    pages = dict(_with_links(view, [*_linking(view, moves, renamed), *unlisted]))
    pairs = [(path, link) for path, (_, found) in pages.items() for link in found]
    # The catalog mirrors one view at a time, so each view is asked everything at once.
    view.resolver.prepare(pairs)
    after = view.after(_as_change(view, moves))
    pairs += [("", Link(target, True, 0, 0)) for target in moves.values()]
    after.resolver.prepare((moves.get(path, path), link) for path, link in pairs)
    for path, (page, found) in pages.items():
        new_target = partial(_new_target, view, after, moves, path)
        labels_from = page.header.body_start if keep_words else None
        text = links.rewrite(
            page.text, found, partial(_quoted, page, path, new_target), labels_from
        )
        if path.endswith(canvas.SUFFIX):
            text = canvas.with_moves(
                text, moves, view.layout.vault.folder if view.layout.vault else ""
            )
        project = renamed.get(fold(diary.project(page.header.fields)))
        if project and not page.header.error and project != diary.project(Page(text).header.fields):
            text = frontmatter.update(text, {"project": project})
        if text != page.text:
            change.write(path, text, _owner(view, path))
    return change


def _unlisted(view: View) -> list[str]:
    """The files whose links the catalog does not keep: canvases, templates and loose notes."""
    kinds = (canvas.SUFFIX, ".md") if view.layout.vault else canvas.SUFFIX
    paths = [row.path for row in view.catalog.with_role(["asset"]) if row.path.endswith(kinds)]
    if view.layout.personal and not view.layout.vault:
        paths += [path for path in _loose(view) if path.endswith((canvas.SUFFIX, ".md"))]
    return [path for path in paths if not (view.repo.top / path).is_symlink() and "/." not in path]


def _loose(view: View) -> list[str]:
    """A personal brain's files beside its folders, but for skills and the agents' instructions."""
    layout, own = view.layout, (*places.folders(view), *INSTRUCTIONS, MANUAL)
    tops = (layout.path(child.name) for child in (view.repo.top / layout.root).glob("[!.]*"))
    files = (path for top in tops if top not in own for path in visible_files(view.repo, top))
    return [path for path in files if not within(path, own) and not layout.lists(path)]


def _quoted(
    page: Page, path: str, new_target: Callable[[Link], str | None], link: Link
) -> str | None:
    """A link's new target, escaped if it stands in a string of a header or of a canvas."""
    target = new_target(link)
    if not target or not (path.endswith(canvas.SUFFIX) or link.start < page.header.body_start):
        return target
    if page.text.endswith("'[[", 0, link.start) and not path.endswith(canvas.SUFFIX):
        return target.replace("'", "''")
    return target.replace('"', '\\"')


def _with_links(view: View, paths: list[str]) -> Iterator[tuple[str, tuple[Page, list[Link]]]]:
    for path in paths:
        try:
            page = as_read(view.layout, path, view.page(path))
        except FormatError:
            continue  # It cannot be read, so it holds no link that we know of.
        if path.endswith(canvas.SUFFIX):
            found = links.candidates(page.text)
        else:
            found = links_in(page)
            for span in page.prose_spans:
                found += links.in_html(page.text, *span)
        yield path, (page, sorted(found, key=lambda link: link.start))


def _renamed_projects(view: View, moves: Mapping[str, str]) -> dict[str, str]:
    """The new id of each project that gets one, by its folded old id."""
    return {
        name: page_id(moves[row.path])
        for row in view.catalog.at(moves)
        if is_project(view.layout, row) and page_id(moves[row.path]) != row.id
        for name in (fold(row.id), fold(yaml_read.as_text(row.fields.get("id"))))
        if name
    }


def _as_change(view: View, moves: Mapping[str, str]) -> Change:
    change = Change()
    for source, target in moves.items():
        data = view.snapshot.read(source)
        change.delete(source)
        if not view.snapshot.exists(target):
            change.write(target, data or b"")
    return change


def _linking(view: View, moves: Mapping[str, str], renamed: Mapping[str, str]) -> list[str]:
    """The files that may hold something to mend: the moved ones, and those that name one."""
    names = {*map(links.name, moves), *(row.alias for row in view.catalog.at(moves))}
    if view.layout.vault:  # The new name may draw links away from a namesake.
        names.update(map(links.name, moves.values()))
    linking = {path for path in moves if path.lower().endswith(".md")}
    for source, target in moves.items():
        names.update(map(links.name, set(source.split("/")) - set(target.split("/"))))
    linking |= set(naming(view, names))
    if renamed:
        rows = view.catalog.with_header_word("project")
        linking |= {row.path for row in rows if fold(diary.project(row.fields)) in renamed}
    return sorted(linking)


def naming(view: View, names: Collection[str | None]) -> Iterator[str]:
    """The files with a link that may lead to a file with one of these names."""
    wanted = {*names, "index", "..", "."}
    for path, packed in view.catalog.links():
        if any(links.name(link.target) in wanted for link in unpack_links(packed)):
            yield path


def _new_target(
    before: View, after: View, moves: Mapping[str, str], source: str, link: Link
) -> str | None:
    """What a link must say after the moves; None if it can stay."""
    new_source = moves.get(source, source)
    meant = [row.path for row in before.resolver.resolve(source, link)]
    if not meant:
        return None if link.wiki else _rebased(before, after, moves, link, source)
    if len(meant) > 1 and not all(path in moves for path in meant):
        return None  # Several pages have the name, and we cannot tell which was meant.
    target, has_moved = moves.get(meant[0], meant[0]), meant[0] in moves
    still_leads = [row.path for row in after.resolver.resolve(new_source, link)] == [target]
    if link.wiki:
        by_alias = has_moved and links.name(link.target) != links.name(target)
        if still_leads and not by_alias and not (has_moved and _has_old_date(link, target)):
            return None
        return shortest(after, new_source, target, parts=link.target.strip("./").count("/") + 1)
    if not link.target.lower().endswith((".md", "index")):
        target = home(target)
    if not link.target.lower().endswith(".md"):
        target = target.removesuffix(".md")
    # Our resolver accepts another letter case, or a file for its folder. GitHub does not.
    if still_leads and (not has_moved or target in after.resolver.places(new_source, link)):
        return None
    return _relative_address(new_source, target)


def _has_old_date(link: Link, target: str) -> bool:
    last = links.stem(link.target).rpartition("/")[2]
    return last != links.undated(last) and not links.stem(target).endswith(last)


def _rebased(
    before: View, after: View, moves: Mapping[str, str], link: Link, source: str
) -> str | None:
    """A link to a folder, or out of the brain, must still reach it after either end moves."""
    place = before.resolver.places(source, link)[0]
    is_folder = before.catalog.has_files_in(place)
    if link.target.startswith("/") or (before.layout.holds(place) and not is_folder):
        return None
    new_source, new_place = moves.get(source, source), moves.get(place, place)
    if is_folder and not after.catalog.has_files_in(place):
        inside = next(path for path in moves if path.startswith(f"{place}/"))
        new_place = moves[inside].removesuffix(inside.removeprefix(place))
    is_right = after.resolver.places(new_source, link)[0] == new_place
    return None if is_right else _relative_address(new_source, new_place)


def _relative_address(source: str, target: str) -> str:
    """The relative address of a path, which may start above the repository's top."""
    above = "/_" * target.count("..")
    return posixpath.relpath(f"{above}/{target}", posixpath.dirname(f"{above}/{source}"))


def shortest(view: View, source: str, target: str, parts: int = 1) -> str:
    """The shortest wiki spelling, of at least so many parts, that means the target alone."""
    if vault := view.layout.vault:  # As Obsidian writes it: the name, or else the whole path.
        path = (vault.inside(target) or target).removesuffix(".md")
        name = posixpath.basename(path)
        found = view.resolver.resolve("", Link(name, True, 0, 0))
        return name if parts == 1 and [row.path for row in found] == [target] else path
    segments = target.removesuffix(".md").removesuffix("/index").split("/")
    for length in range(min(parts, len(segments)), len(segments)):
        spelled = "/".join(segments[-length:])
        found = view.resolver.resolve(source, Link(spelled, True, 0, 0))
        if [row.path for row in found] == [target]:
            return spelled
    return "/".join(segments)
