"""The links of the whole brain, resolved."""

from collections.abc import Iterator

from brain_git.catalog.catalog import Catalog
from brain_git.catalog.resolver import Resolver
from brain_git.catalog.rows import unpack_links


def edges(catalog: Catalog, resolver: Resolver) -> Iterator[tuple[str, str]]:
    """Each link between two files as a pair of paths. One quoted in code counts too."""
    sources = catalog.query("SELECT path, links FROM files WHERE links != ''")
    pairs = [
        (path, link) for path, packed in sources for link in dict.fromkeys(unpack_links(packed))
    ]
    resolver.prepare(pairs)
    for source, link in pairs:
        yield from (
            (source, row.path) for row in resolver.resolve(source, link) if row.path != source
        )
