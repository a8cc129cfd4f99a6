"""The generated indexes: one for `pages/`, and a block in each wiki kind's `index.md`."""

import posixpath
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from brain_git.errors import errors_in
from brain_git.formats import frontmatter, links, listing
from brain_git.formats.text import clean, in_style_of
from brain_git.store.change import Change, Owner
from brain_git.store.layout import Layout
from brain_git.store.view import View

Shards = set[int] | None
"""The shards that a change touches; None for all of them."""


class _Listed(NamedTuple):
    """One of `Catalog.index_entries`."""

    path: str
    id: str
    title: str
    category: str
    status: str
    tags: str
    summary: str


def regenerate(view: View, paths: Iterable[str] | None = None, prose: View | None = None) -> Change:
    """The edits that bring up to date every index, or those that these changed paths affect.

    Pages are read from `view`. What people wrote around a list is read from `prose`, if given.
    """
    prose = prose or view
    change = Change()
    affected = _every_collection(view) if paths is None else _affected(view.layout, paths)
    for collection, shards in sorted(affected.items()):
        if view.repo.filters.opaque([view.layout.index_of(collection)]):
            continue
        if view.layout.rules.needs_indexes or _has_list(prose, collection):
            for path, text in _files(view, prose, collection, shards):
                _put(prose, change, path, text)
    return change


def _put(prose: View, change: Change, path: str, text: str | None) -> None:
    """Add one file of an index to a change. With no text, it is deleted."""
    if prose.layout.role(path) == "guide":
        owner = Owner.BRAIN
    elif _is_hand_written(prose, path):
        owner = Owner.BRAIN  # Then the write keeps a copy of any uncommitted text.
        change.notes.append(f"{path} was written by hand, and the index has replaced it")
    else:
        owner = Owner.GENERATED
    if text is None:
        change.delete(path, owner)
    else:
        change.write(path, text, owner)


def outdated(view: View, change: Change) -> list[str]:
    """The paths where a view's files are not what `regenerate` made."""
    stale = []
    for path, edit in change.edits.items():
        current = view.snapshot.read(path)
        if _comparable(current) != _comparable(edit.data):
            stale.append(path)
    return stale


def _text(view: View, path: str) -> str:
    """A file's text, whatever its encoding. One that is missing has none."""
    return (view.snapshot.read(path) or b"").decode(errors="replace")


def _has_list(view: View, collection: str) -> bool:
    return listing.BLOCK.is_in(_text(view, view.layout.index_of(collection)))


def _is_hand_written(view: View, path: str) -> bool:
    return listing.is_hand_written(_text(view, path))


def _comparable(data: bytes | None) -> str | None:
    """A file's text without what editors change: a BOM, line ends and trailing space.

    A list that has each entry on one line is as good as today's.
    """
    if data is None:
        return None
    return listing.unfolded(clean(data.decode(errors="replace"))).rstrip()


def _every_collection(view: View) -> dict[str, Shards]:
    """Each collection that has pages or an index, with all its shards."""
    collections: dict[str, Shards] = dict.fromkeys(view.catalog.collections())
    rows = view.catalog.with_role(["guide", "index", "root"])
    if any(row.role == "root" for row in rows):
        collections[view.layout.pages] = None
    return collections | _affected(view.layout, [row.path for row in rows])


def _affected(layout: Layout, paths: Iterable[str]) -> dict[str, Shards]:
    """The collections whose indexes these changed files bear on, each with its shards."""
    affected: dict[str, Shards] = {}
    for path in filter(layout.holds, paths):
        indexed = layout.collection_indexed_by(path)
        collection = layout.collection(path)
        if indexed:
            affected[indexed] = None
        elif collection and layout.is_page(path):
            shards = affected.setdefault(collection, set())
            if shards is not None:
                shards.add(listing.shard_of(links.name(path)))
    return affected


def _files(
    view: View, prose: View, collection: str, shards: Shards
) -> Iterator[tuple[str, str | None]]:
    """Each file of a collection's index with its text; None for one that should go."""
    index = view.layout.index_of(collection)
    folder = view.layout.shards_of(collection)
    shard_files = [f"{folder}/{listing.shard_name(shard)}" for shard in range(listing.SHARDS)]
    present = {row.path for row in view.catalog.at(shard_files)}
    if view.catalog.has_more_than(listing.SHARD_ABOVE, collection):
        body = listing.contents(posixpath.basename(folder))
        for shard, path in enumerate(shard_files):
            if shards is None or shard in shards or path not in present:
                entries = _entries(view, collection, path, shard)
                yield path, listing.document(f"Index, part {shard:02d}", entries)
    else:
        body = _entries(view, collection, index)
        for path in sorted(present):
            if not _is_hand_written(prose, path):
                yield path, None
    text = _index(prose, collection, body)
    if text is not None:
        yield index, text


def _index(view: View, collection: str, body: str) -> str | None:
    """A collection's index with this list in it. None if it has no list, and needs none."""
    path = view.layout.index_of(collection)
    if collection == view.layout.pages:
        return in_style_of(_text(view, path), listing.document("Brain index", body))
    text = view.text(path)
    if body == listing.EMPTY and not listing.BLOCK.is_in(text or ""):
        return None
    if text is None:
        kind = posixpath.basename(collection)
        text = f"{frontmatter.render({'type': 'index'})}\n# {listing.escape(kind)}\n"
    with errors_in(path):
        return listing.BLOCK.put(text, f"\n{body}\n")


def _entries(view: View, collection: str, index: str, shard: int | None = None) -> str:
    """The list of a collection's pages, or of one shard's, as the file `index` should have it."""
    pages = [_Listed(*values) for values in view.catalog.index_entries(collection, shard)]
    paths = [page.path for page in pages]
    # An index in plain text says nothing of an encrypted page but its name.
    encrypted = view.repo.filters.encrypted([index, *paths])
    secret = set() if index in encrypted else encrypted
    # This clone cannot describe an opaque page, so its line stays as another clone wrote it.
    opaque = view.repo.filters.opaque(paths) - secret
    written = listing.described(clean(_text(view, index))) if opaque else {}
    way = posixpath.relpath(f"/{collection}", posixpath.dirname(f"/{index}"))
    way = f"{way}/".removeprefix("./")
    with_category = collection == view.layout.pages
    lines = []
    for page in sorted(pages):
        link = way + page.path.removeprefix(f"{collection}/")
        if page.path in secret:
            lines.append(listing.entry(page.id, link, ()))
        elif page.path in opaque:
            bare_line = listing.entry(page.id, link, ())
            lines.append(written.get(bare_line, bare_line))
        else:
            lines.append(listing.entry(page.id, link, _facts(page, with_category=with_category)))
    return listing.body(lines)


def _facts(page: _Listed, *, with_category: bool) -> list[str]:
    """What an index says after a page's name, leaving out what goes without saying."""
    facts = []
    if page.title != page.id:
        facts.append(page.title)
    if with_category:
        facts.append(page.category)
    if page.status != "active":
        facts.append(page.status)
    if page.tags:
        facts.append("tags: " + page.tags.replace("\n", ", "))
    return [*facts, page.summary]
