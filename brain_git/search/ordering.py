"""What moves a match beyond its own words: links with the best matches, and its name."""

from typing import NamedTuple

from brain_git.formats import links
from brain_git.search.index import SearchIndex
from brain_git.search.ranking import NameFit, RankedFile
from brain_git.store.rows import unpack_links

_SOURCES = 3
_SHARE = 0.4
"""Of a hit's score, what a neighbour gains."""
_SUBJECT_SHARE = 0.4
"""Added to that as far as the question is about that very page."""
_ONE_WAY = 0.8
"""What a link is worth that the other page does not return."""
_FEW = 8
"""Up to this many neighbours each get a whole share. More of them divide it."""
_HUB = 128
"""A page with more links than this, in and out, is a list and says nothing of any neighbour."""
_JUST_BELOW = 0.99


class Lift(NamedTuple):
    amount: float
    source: str
    """The path of the hit that gives it."""


def best_first(matches: list[RankedFile]) -> list[RankedFile]:
    return sorted(matches, key=lambda match: (-match.score, match.path))


def lifts(index: SearchIndex, matches: list[RankedFile]) -> dict[str, Lift]:
    """What each neighbour of the best matches gains, by path. `matches` come best first.

    The answer to a question is often one link away from the page that has its words.
    """
    by_path: dict[str, Lift] = {}
    for match in matches[:_SOURCES]:
        neighbours = _neighbours(index, match.path)
        strength = (match.score / matches[0].score) ** 4
        share = (_SHARE + _SUBJECT_SHARE * match.subject) * strength
        for path, closeness in neighbours.items():
            amount = share * match.score * closeness * min(1, _FEW / len(neighbours))
            lift = Lift(amount, match.path)
            by_path[path] = max(by_path.get(path, lift), lift)
    return by_path


def lifted(matches: list[RankedFile], lifts: dict[str, Lift]) -> list[RankedFile]:
    """The matches with their lifts, which never drown a direct hit.

    A lift closes only part of the gap to the best match, and a page with none of the words stays
    below every page that has them all.
    """
    top = max((match.score for match in matches), default=0)
    ceiling = _JUST_BELOW * min((match.score for match in matches if match.complete), default=top)
    squeeze = 1.0
    for lift in lifts.values():
        squeeze = min(squeeze, ceiling / lift.amount)
    raised = []
    for match in matches:
        gain = 0.0
        if match.path in lifts:
            gain = lifts[match.path].amount * (1 - match.score / top)
        if not match.score:
            gain *= squeeze
        raised.append(match.plus(gain))
    return raised


def named_first(matches: list[RankedFile], named: dict[str, NameFit]) -> list[RankedFile]:
    """The matches, with those whose name is the query raised above the rest."""
    top = max((match.score for match in matches), default=0) or 1
    return [match.plus(top * named.get(match.path, 0)) for match in matches]


def below_the_rest(matches: list[RankedFile], paths: set[str]) -> list[RankedFile]:
    """The matches, with those at these paths scaled down until they come last."""
    last = [match for match in matches if match.path in paths]
    others = [match for match in matches if match.path not in paths]
    if not last or not others:
        return matches
    ceiling = _JUST_BELOW * min(match.score for match in others)
    scale = min(1, ceiling / max(match.score for match in last))
    return others + [match._replace(score=match.score * scale) for match in last]


def _neighbours(index: SearchIndex, path: str) -> dict[str, float]:
    """The files linked with this one, and how closely. A link both ways counts for more."""
    view = index.view
    rows = view.catalog.at([path])
    if not rows:
        return {}
    row = rows[0]
    names = {row.name, row.alias or row.name}
    candidates = [(path, link) for link in set(unpack_links(row.links))]
    for source in view.catalog.at(index.run(lambda tables: tables.linking_to(names, _HUB + 1))):
        for link in set(unpack_links(source.links)):
            if links.name(link.target) in names:
                candidates.append((source.path, link))
    if len(candidates) > _HUB:
        return {}

    view.resolver.prepare(candidates)
    outgoing = set()
    incoming = set()
    for start, link in candidates:
        for end in view.resolver.resolve(start, link):
            if start == path:
                outgoing.add(end.path)
            elif end.path == path:
                incoming.add(start)
    closeness = dict.fromkeys((outgoing | incoming) - {path}, _ONE_WAY)
    return closeness | dict.fromkeys(outgoing & incoming, 1.0)
