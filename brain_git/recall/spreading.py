"""A strong hit lifts the pages linked with it: the answer is often next door to what was named."""

import sqlite3
from collections.abc import Collection, Iterator
from typing import NamedTuple

from brain_git.formats import links
from brain_git.recall.index import Index
from brain_git.recall.ranking import Match
from brain_git.store.catalog import IN_LIST, as_list
from brain_git.store.rows import Row, unpack_links

_SOURCES = 3
_SHARE, _SUBJECT_SHARE = 0.4, 0.4
"""Of a hit's score. The second is added as far as the question is about that very page."""
_FEW = 8
"""Up to this many neighbours each get a whole share. More of them divide it."""
_HUB = 128
"""A page with more links than this, in and out, is a list and says nothing of any neighbour."""


class Lift(NamedTuple):
    amount: float
    source: str
    """The path of the hit that gives it."""


def lifts(index: Index, matches: list[Match]) -> dict[str, Lift]:
    """What each neighbour of the best matches gains, by path. `matches` come best first."""
    found: dict[str, Lift] = {}
    for match in matches[:_SOURCES]:
        near = _neighbours(index, match.path)
        strength = (match.score / matches[0].score) ** 4
        share = (_SHARE + _SUBJECT_SHARE * match.subject) * strength
        for path, closeness in near.items():
            amount = share * match.score * closeness * min(1, _FEW / len(near))
            found[path] = max(found.get(path, Lift(0, "")), Lift(amount, match.path))
    return found


def lifted(matches: list[Match], found: dict[str, Lift]) -> Iterator[Match]:
    """The matches with their lifts, which never drown a direct hit.

    A lift closes only part of the gap to the best match, and a page with none of the words stays
    below every page that has them all.
    """
    top = max((match.score for match in matches), default=0)
    ceiling = 0.99 * min((match.score for match in matches if match.complete), default=top)
    squeeze = min([1, *(ceiling / lift.amount for lift in found.values())])
    for match in matches:
        gain = found[match.path].amount * (1 - match.score / top) if match.path in found else 0
        yield match._replace(score=match.score + gain if match.score else gain * squeeze)


def _neighbours(index: Index, path: str) -> dict[str, float]:
    view = index.view
    rows = view.catalog.at([path])
    if not rows:
        return {}
    names = {rows[0].name, rows[0].alias or rows[0].name}
    sources = index.run(lambda connection: _mentioning(connection, names))
    pairs = [(path, link) for link in set(unpack_links(rows[0].links))]
    pairs += [
        (row.path, link)
        for row in sources
        for link in set(unpack_links(row.links))
        if links.name(link.target) in names
    ]
    if len(pairs) > _HUB:
        return {}
    view.resolver.prepare(pairs)
    edges = {
        (start, end.path) for start, link in pairs for end in view.resolver.resolve(start, link)
    }
    out = {end for start, end in edges if start == path != end}
    back = {start for start, end in edges if end == path != start}
    return {near: 1.0 if near in out & back else 0.8 for near in out | back}


def _mentioning(connection: sqlite3.Connection, names: Collection[str]) -> list[Row]:
    found = connection.execute(
        "SELECT files.* FROM mentions JOIN documents ON document = number JOIN files USING (path)"
        f" WHERE mentions.name {IN_LIST} LIMIT ?",
        [as_list(names), _HUB + 1],
    )
    return list(map(Row._make, found))
