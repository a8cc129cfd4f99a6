"""Mending the links to files that move, and those in them. Links in timelines stay as they are."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from brain_git.errors import FormatError
from brain_git.formats import canvas, diary, frontmatter, links, queries, yaml_read
from brain_git.formats.links import Link
from brain_git.formats.page import Page
from brain_git.formats.text import fold, legible, some
from brain_git.git import grep
from brain_git.git.entries import within
from brain_git.git.folders import visible_files
from brain_git.store import places
from brain_git.store.change import Change, Owner
from brain_git.store.layout import INSTRUCTIONS, MANUAL, page_id
from brain_git.store.rows import Row, as_read, home, is_project, links_in, unpack_links
from brain_git.store.view import View

_PATH = re.compile(r"\w[\w./-]*\w")
_MOST_NAMED = 10


class _LinkingFile(NamedTuple):
    path: str
    page: Page
    links: list[Link]
    in_queries: list[Link]


def relink(view: View, moves: Mapping[str, str], *, keep_words: bool = False) -> Change:
    """Rewrite links and `project` fields as if these files were at their new paths.

    Nothing is moved. With `keep_words`, `[[Old]]` becomes `[[new|Old]]`, and so reads as it did.
    Files that are not ours to rewrite, such as skills and `AGENTS.md`, are named in a note.
    """
    renamed = _renamed_projects(view, moves)
    paths = [
        *_files_to_check(view, moves, renamed),
        *_unlisted(view),
        *view.catalog.paths_with_queries(),
    ]
    files = list(_with_links(view, paths))
    foreign = list(_with_links(view, _foreign(view, moves, set(paths))))
    after = view.after(_as_change(view, moves))
    _prepare_resolvers(view, after, moves, files + foreign)
    change = Change()
    stranded = [file.path for file in foreign if _is_stranded(view, after, moves, file)]
    read = {file.path for file in files}
    unread = [path for path in (*paths, *view.catalog.broken_paths()) if path not in read]
    stranded += _unreadable_naming(view, moves, unread)
    if stranded:
        change.notes.append(
            f"correct the old name or path by hand in {some(stranded, _MOST_NAMED)}"
        )
    for file in files:
        new_target = partial(_new_target, view, after, moves, file.path)
        text = _with_new_targets(file, new_target, keep_words=keep_words)
        if file.path.endswith(canvas.SUFFIX):
            text = canvas.with_moves(text, moves, view.layout.link_root)
        text = _with_renamed_project(text, file.page, renamed)
        if text != file.page.text:
            change.write(file.path, text, owner_of(view, file.path))
    return change


def _with_new_targets(
    file: _LinkingFile, new_target: Callable[[Link], str | None], *, keep_words: bool
) -> str:
    """A file's text with its links and queries rewritten. One with no new target stays."""
    escaped_target = partial(_escaped_target, file.page, file.path, new_target)
    labels_from = file.page.header.body_start if keep_words else None
    text = links.rewrite(file.page.text, file.links, escaped_target, labels_from)
    if file.in_queries:
        return queries.rewrite(text, file.path, new_target)
    return text


def _with_renamed_project(text: str, before: Page, renamed: Mapping[str, str]) -> str:
    """A page's text with its project's new id, unless mending its links has put that in."""
    new_id = renamed.get(fold(diary.project(before.header.fields)))
    if not new_id or before.header.error:
        return text
    if new_id == diary.project(Page(text).header.fields):
        return text
    return frontmatter.update(text, {"project": new_id})


def _foreign(view: View, moves: Mapping[str, str], mended: set[str]) -> list[str]:
    """The Markdown files that mention a moved file's name, and that a move does not rewrite."""
    names = {links.name(source) for source in moves} - {""}
    if not names:
        return []
    spellings = names | {quote(name, errors="replace") for name in names}
    layout = view.layout
    paths = grep.markdown_with(view.repo, spellings, (layout.pages, layout.wiki, layout.diary))
    others = [path for path in paths if path not in mended]
    return [path for path in others if layout.role(path) in ("asset", "document")]


def _unreadable_naming(view: View, moves: Mapping[str, str], paths: list[str]) -> list[str]:
    """Those of these files that cannot be read as pages, and mention a moved file's name."""
    names = {fold(links.name(source)) for source in moves} - {""}
    found = []
    for path in dict.fromkeys(paths):
        try:
            view.page(path)
        except FormatError as error:
            text = fold(legible(view.snapshot.read(path) or b""))
            if any(name in text for name in names):
                found.append(f"{path} ({error.problem})")
    return found


def _is_stranded(before: View, after: View, moves: Mapping[str, str], file: _LinkingFile) -> bool:
    """Whether the moves break one of a file's links, or a path that its text spells out."""
    if any(_new_target(before, after, moves, file.path, link) for link in file.links):
        return True
    return not moves.keys().isdisjoint(_PATH.findall(file.page.text))


def _prepare_resolvers(
    before: View, after: View, moves: Mapping[str, str], files: list[_LinkingFile]
) -> None:
    """Have each view look up all these links at once, as the catalog mirrors one at a time."""
    old_links = []
    new_links = [("", _wiki_link(target)) for target in moves.values()]
    for file in files:
        for link in (*file.links, *file.in_queries):
            old_links.append((file.path, link))
            new_links.append((moves.get(file.path, file.path), link))
    before.resolver.prepare(old_links)
    after.resolver.prepare(new_links)


def _unlisted(view: View) -> list[str]:
    """The files whose links the catalog does not keep: bases, canvases, templates, loose notes."""
    assets = view.catalog.with_role(["asset"])
    paths = [row.path for row in assets if row.path.endswith(view.layout.unlisted_suffixes)]
    if view.layout.rules.has_loose_files:
        paths += [path for path in _loose(view) if path.endswith((canvas.SUFFIX, ".md"))]
    return [path for path in paths if not (view.repo.top / path).is_symlink() and "/." not in path]


def _loose(view: View) -> Iterator[str]:
    """A personal brain's files beside its folders, but for skills and the agents' instructions."""
    layout = view.layout
    ours = (*places.folders(view), *INSTRUCTIONS, MANUAL)
    for child in (view.repo.top / layout.root).glob("[!.]*"):
        top = layout.path(child.name)
        if top in ours:
            continue
        for path in visible_files(view.repo, top):
            if not within(path, ours) and not layout.lists(path):
                yield path


def _escaped_target(
    page: Page, path: str, new_target: Callable[[Link], str | None], link: Link
) -> str | None:
    """A link's new target, escaped if it stands in a string of a header or of a canvas."""
    target = new_target(link)
    if not target:
        return target
    if path.endswith(canvas.SUFFIX):
        return target.replace('"', '\\"')
    if link.start >= page.header.body_start:
        return target
    if page.text.endswith("'[[", 0, link.start):
        return target.replace("'", "''")
    return target.replace('"', '\\"')


def _with_links(view: View, paths: list[str]) -> Iterator[_LinkingFile]:
    """Each of these files that can be read, once, with the links that a move must mend."""
    for path in dict.fromkeys(paths):
        try:
            page = as_read(view.layout, path, view.page(path))
        except FormatError:
            continue
        if path.endswith(canvas.SUFFIX):
            page_links = links.candidates(page.text)
        elif path.endswith(queries.BASE):
            page_links = []
        else:
            page_links = links_in(page)
            for span in page.prose_spans:
                page_links += links.in_html(page.text, *span)
        page_links.sort(key=lambda link: link.start)
        in_queries = queries.find(page.text, path) if view.layout.rules.has_queries else []
        yield _LinkingFile(path, page, page_links, in_queries)


def _renamed_projects(view: View, moves: Mapping[str, str]) -> dict[str, str]:
    """The new id of each project that gets one, by its folded old id."""
    renamed = {}
    for row in view.catalog.at(moves):
        new_id = page_id(moves[row.path])
        if new_id != row.id and (is_project(view.layout, row) or _has_entries(view, row)):
            for old_id in (row.id, yaml_read.as_text(row.fields.get("id"))):
                if fold(old_id):
                    renamed[fold(old_id)] = new_id
    return renamed


def _has_entries(view: View, note: Row) -> bool:
    """Whether diary files name a vault's note as their project, and no other note has its name."""
    if not view.layout.rules.any_page_is_a_project or len(view.catalog.named([note.name])) > 1:
        return False
    rows = view.catalog.with_role(["diary"])
    return any(fold(diary.project(row.fields)) == fold(note.id) for row in rows)


def _as_change(view: View, moves: Mapping[str, str]) -> Change:
    """A change that only moves the files, to see where links would lead afterwards."""
    change = Change()
    for source, target in moves.items():
        data = view.snapshot.read(source)
        change.delete(source)
        if not view.snapshot.exists(target):
            change.write(target, data or b"")
    return change


def _files_to_check(view: View, moves: Mapping[str, str], renamed: Mapping[str, str]) -> list[str]:
    """The files that may hold something to mend: the moved ones, and those that name one."""
    names = {row.alias for row in view.catalog.at(moves)}
    for source, target in moves.items():
        names.add(links.name(source))
        parts_left_behind = set(source.split("/")) - set(target.split("/"))
        names.update(map(links.name, parts_left_behind))
        if view.layout.rules.links_as_obsidian:
            names.add(links.name(target))  # The new name may draw links away from a namesake.
    linking = {path for path in moves if path.lower().endswith(".md")}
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
    meant = _leads_to(before, source, link)
    if not meant:
        return None if link.wiki else _rebased(before, after, moves, link, source)
    if len(meant) > 1 and not all(path in moves for path in meant):
        return None  # Several pages have the name, and we cannot tell which was meant.
    has_moved = meant[0] in moves
    new_source = moves.get(source, source)
    target = moves.get(meant[0], meant[0])
    if link.wiki:
        return _new_wiki_name(after, new_source, link, target, has_moved=has_moved)
    return _new_address(after, new_source, link, target, has_moved=has_moved)


def _wiki_link(target: str) -> Link:
    """A `[[target]]` that stands in no text, to ask where it would lead."""
    return Link(target, wiki=True, start=0, end=0)


def _leads_to(view: View, source: str, link: Link) -> list[str]:
    """The paths of the files that a link in `source` leads to."""
    return [row.path for row in view.resolver.resolve(source, link)]


def _new_wiki_name(
    view: View, source: str, link: Link, target: str, *, has_moved: bool
) -> str | None:
    """What a wiki link must say to name its target. None if it does so already."""
    still_leads = _leads_to(view, source, link) == [target]
    has_old_name = links.name(link.target) != links.name(target) or _has_old_date(link, target)
    if still_leads and not (has_moved and has_old_name):
        return None
    old_part_count = link.target.strip("./").count("/") + 1
    return shortest(view, source, target, parts=old_part_count)


def _new_address(
    view: View, source: str, link: Link, target: str, *, has_moved: bool
) -> str | None:
    """What a Markdown link must say to reach its target, in its old style. None if it does."""
    still_leads = _leads_to(view, source, link) == [target]
    address = target
    if not link.target.lower().endswith((".md", "index")):
        address = home(address)
    if not link.target.lower().endswith(".md"):
        address = address.removesuffix(".md")
    # Our resolver accepts another letter case, or a file for its folder. GitHub does not.
    is_exact = address in view.resolver.places(source, link)
    if still_leads and (is_exact or not has_moved):
        return None
    return _relative_address(source, address)


def _has_old_date(link: Link, target: str) -> bool:
    """Whether a link names a diary entry with a date that the target's name does not have."""
    last = links.stem(link.target).rpartition("/")[2]
    return last != links.undated(last) and not links.stem(target).endswith(last)


def _rebased(
    before: View, after: View, moves: Mapping[str, str], link: Link, source: str
) -> str | None:
    """The new address of a link to a folder, or out of the brain. None if it can stay."""
    place = before.resolver.places(source, link)[0]
    is_folder = before.catalog.has_files_in(place)
    if link.target.startswith("/") or (before.layout.holds(place) and not is_folder):
        return None
    new_source = moves.get(source, source)
    new_place = moves.get(place, place)
    if is_folder and not after.catalog.has_files_in(place):
        inside = next(path for path in moves if path.startswith(f"{place}/"))
        new_place = moves[inside].removesuffix(inside.removeprefix(place))
    is_right = after.resolver.places(new_source, link)[0] == new_place
    return None if is_right else _relative_address(new_source, new_place)


def _relative_address(source: str, target: str) -> str:
    """The relative address of a path, which may start above the repository's top."""
    above = "/_" * target.count("..")  # Made-up folders, since `..` cannot go above the root.
    return posixpath.relpath(f"{above}/{target}", posixpath.dirname(f"{above}/{source}"))


def shortest(view: View, source: str, target: str, parts: int = 1) -> str:
    """The shortest wiki spelling, of at least so many parts, that means the target alone."""
    if view.layout.rules.links_as_obsidian:  # It writes the name, or else the whole path.
        path = (view.layout.from_link_root(target) or target).removesuffix(".md")
        name = posixpath.basename(path)
        if parts == 1 and _leads_to(view, "", _wiki_link(name)) == [target]:
            return name
        return path
    segments = target.removesuffix(".md").removesuffix("/index").split("/")
    for length in range(parts, len(segments)):
        spelled = "/".join(segments[-length:])
        if _leads_to(view, source, _wiki_link(spelled)) == [target]:
            return spelled
    return "/".join(segments)


def owner_of(view: View, path: str) -> Owner:
    """The owner for an edit to a file, such that an untracked draft stays untracked."""
    is_draft = not view.snapshot.is_tracked(path) and (view.repo.top / path).exists()
    return Owner.LOCAL if is_draft else Owner.BRAIN
