"""The generated indexes: one for `pages/`, and a block in each wiki kind's `index.md`."""

import posixpath
from collections.abc import Iterable, Iterator

from brain_git.errors import errors_in
from brain_git.formats import frontmatter, links, listing
from brain_git.formats.text import clean, in_style_of
from brain_git.store.change import Change, Owner
from brain_git.store.view import View

Shards = set[int] | None
"""The shards that a change touches; None for all of them."""


def regenerate(view: View, paths: Iterable[str] | None = None, prose: View | None = None) -> Change:
    """The edits that bring up to date every index, or those that these changed paths affect.

    Pages are read from `view`. What people wrote around a list is read from `prose`, if given.
    """
    change = Change()
    for collection, shards in sorted(_affected(view, paths).items()):
        if view.repo.filters.opaque([view.layout.index_of(collection)]):
            continue
        if not view.layout.rules.needs_indexes and not _has_list(prose or view, collection):
            continue  # A vault's notes are its owner's, so we add no list to one.
        for path, text in _files(view, prose or view, collection, shards):
            owner = Owner.BRAIN if view.layout.role(path) == "guide" else Owner.GENERATED
            if owner is Owner.GENERATED and _is_hand_written(prose or view, path):
                owner = Owner.BRAIN  # Then the write keeps a copy of any uncommitted text.
                change.notes.append(f"{path} was written by hand, and the index has replaced it")
            if text is None:
                change.delete(path, owner)
            else:
                change.write(path, text, owner)
    return change


def outdated(view: View, change: Change) -> list[str]:
    """The paths where a view's files are not what `regenerate` made."""
    stale = []
    for path, edit in change.edits.items():
        current = view.snapshot.read(path)
        if _comparable(current) != _comparable(edit.data):
            stale.append(path)
    return stale


def _has_list(view: View, collection: str) -> bool:
    index = view.snapshot.read(view.layout.index_of(collection)) or b""
    return listing.BLOCK.is_in(index.decode(errors="replace"))


def _is_hand_written(view: View, path: str) -> bool:
    return listing.is_hand_written((view.snapshot.read(path) or b"").decode(errors="replace"))


def _comparable(data: bytes | None) -> str | None:
    return None if data is None else clean(data.decode(errors="replace")).rstrip()


def _affected(view: View, paths: Iterable[str] | None) -> dict[str, Shards]:
    layout, affected = view.layout, dict[str, Shards]()
    if paths is None:
        affected = dict.fromkeys(view.catalog.collections())
        paths = [row.path for row in view.catalog.with_role(["guide", "index", "root"])]
        if any(layout.role(path) == "root" for path in paths):
            affected[layout.pages] = None
    for path in filter(layout.holds, paths):
        if indexed := layout.collection_indexed_by(path):
            affected[indexed] = None
        elif layout.role(path) == "page" and (collection := layout.collection(path)):
            shards = affected.setdefault(collection, set())
            if shards is not None:
                shards.add(listing.shard_of(links.name(path)))
    return affected


def _files(
    view: View, prose: View, collection: str, shards: Shards
) -> Iterator[tuple[str, str | None]]:
    """Each file of a collection's index with its text; None for one that should go."""
    index, folder = view.layout.index_of(collection), view.layout.shards_of(collection)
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
        yield from ((path, None) for path in sorted(present) if not _is_hand_written(prose, path))
    text = _index(prose, collection, body)
    if text is not None:
        yield index, text


def _index(view: View, collection: str, body: str) -> str | None:
    path = view.layout.index_of(collection)
    if collection == view.layout.pages:
        current = (view.snapshot.read(path) or b"").decode(errors="replace")
        return in_style_of(current, listing.document("Brain index", body))
    text = view.text(path)
    if body == listing.EMPTY and not listing.BLOCK.is_in(text or ""):
        return None
    if text is None:
        kind = posixpath.basename(collection)
        text = f"{frontmatter.render({'type': 'index'})}\n# {listing.escape(kind)}\n"
    with errors_in(path):
        return listing.BLOCK.put(text, f"\n{body}\n")


def _entries(view: View, collection: str, index: str, shard: int | None = None) -> str:
    rows = view.catalog.index_entries(collection, shard)
    way = posixpath.relpath(f"/{collection}", posixpath.dirname(f"/{index}")) + "/"
    way, with_category = way.removeprefix("./"), collection == view.layout.pages
    # An index in plain text says nothing of an encrypted page but its name.
    encrypted = view.repo.filters.encrypted([index, *(row[0] for row in rows)])
    unsaid = set() if index in encrypted else encrypted
    # This clone cannot describe an opaque page, so its line stays as another clone wrote it.
    opaque = view.repo.filters.opaque(row[0] for row in rows) - unsaid
    old = clean((view.snapshot.read(index) or b"").decode(errors="replace")) if opaque else ""
    written = listing.described(old)
    lines = []
    for path, name, title, category, status, tags, summary in sorted(rows):
        facts = (
            "" if title == name else title,
            category if with_category else "",
            "" if status == "active" else status,
            tags and "tags: " + tags.replace("\n", ", "),
            summary,
        )
        link = way + path[len(collection) + 1 :]
        line = listing.entry(name, link, () if path in unsaid or path in opaque else facts)
        lines.append(written.get(line, line) if path in opaque else line)
    return listing.body(lines)
