"""DUPLICATE and MERGE: several files where one would do.

No page is compared with all the others. Pages are put in buckets by a name or a phrase, and only
those that share a small bucket are read side by side.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from itertools import combinations

from brain_git.catalog.entities import home, is_entity
from brain_git.catalog.rows import Row
from brain_git.formats.text import count, slug
from brain_git.semantic import identity, wording
from brain_git.semantic.issues import Action, Issue, issue
from brain_git.semantic.sizes import STUB_BELOW
from brain_git.semantic.survey import Survey, folder_of

SAME_TEXT = 0.7
SAME_TEXT_UNDER_ONE_TITLE = 0.3
SMALL = 300

_TEMPLATE_ABOVE = 8
"""A phrase that more pages than this share comes from a template."""
_SERIES_ABOVE = 3
_SIGNS = {
    "it has the same email address as": identity.emails,
    "it goes by the same name as": identity.names,
}
_SATELLITE = re.compile(r"(.+)-(?:notes?|ideas|misc|extras?|more|details|info|addendum|continued)")

Pair = tuple[Row, Row, str]


def duplicate(survey: Survey) -> Iterator[Issue]:
    """No page is both merged away and merged into, so the findings can be fixed in any order."""
    going, staying = set[str](), set[str]()
    for first, second, why in (*_same_text(survey), *_same_subject(survey)):
        keep, drop = sorted((first, second), key=lambda row: _rank(survey, row, staying))
        if going & {keep.path, drop.path} or drop.path in staying or survey.has_siblings(drop):
            continue
        going.add(drop.path)
        staying.add(keep.path)
        absorb = Action("absorb", f"merge {keep.path} into it", keep.path)
        actions = [_merge_into(keep), None if survey.has_siblings(keep) else absorb]
        why = f"{why} {keep.path}, so an update to one leaves the other wrong"
        yield issue("duplicate", drop.path, why, [*actions, survey.removal(drop)], keep.path)


def merge(survey: Survey) -> Iterator[Issue]:
    pages = {home(row.path).removesuffix(".md"): row for row in survey.pages}
    for row in survey.pages:
        words, folder = survey.measures[row.path].words, folder_of(row)
        if words >= SMALL or home(row.path) != row.path or survey.measures[row.path].has_media:
            continue
        index, satellite = pages.get(folder), _SATELLITE.fullmatch(row.id)
        if index and home(index.path) == folder and len(survey.below[folder]) == 2:
            main, why = index, "it is the only document beside its folder's index"
        elif satellite and (named := pages.get(f"{folder}/{satellite[1]}")):
            main, why = named, f"its name makes it an appendix of {named.id}"
        else:
            continue
        if survey.measures[main.path].words < 3 * SMALL:
            why = f"{why}, and at {count(words, 'word')} it would be easier to find there"
            yield issue("merge", row.path, why, [_merge_into(main), survey.removal(row)], main.path)


def _merge_into(row: Row) -> Action:
    return Action("merge", f"merge it into {row.path}", row.path)


def _rank(survey: Survey, row: Row, staying: set[str]) -> tuple[object, ...]:
    """The page that should stay sorts first."""
    is_untidy = identity.is_copy(row) or row.id != slug(row.id) or not row.collection
    words = survey.measures[row.path].words
    return row.path not in staying, not survey.has_siblings(row), is_untidy, -words, len(row.id)


def _buckets(keyed: Iterable[tuple[Hashable, Row]]) -> Iterable[list[Row]]:
    buckets = defaultdict(list)
    for key, row in keyed:
        buckets[key].append(row)
    return (rows for rows in buckets.values() if len(rows) > 1)


def _same_text(survey: Survey) -> Iterator[Pair]:
    measures = survey.measures
    pages = [row for row in survey.pages if measures[row.path].words >= STUB_BELOW]
    for rows in _buckets(((measures[row.path].digest, row.title), row) for row in pages):
        copies = (row for row in rows[1:] if not identity.are_distinct(rows[0], row))
        yield from ((rows[0], row, "it has the same text as") for row in copies)
    shared = Counter[tuple[Row, Row]]()
    for rows in _buckets((code, row) for row in pages for code in measures[row.path].sketch):
        if len(rows) <= _TEMPLATE_ABOVE:
            shared.update(combinations(rows, 2))
    phrases = cache(lambda row: wording.phrases(wording.body_words(survey.page(row))))
    for (first, second), codes in shared.items():
        size = max(len(measures[row.path].sketch) for row in (first, second))
        needed = SAME_TEXT_UNDER_ONE_TITLE if identity.share_a_title(first, second) else SAME_TEXT
        if codes < size * needed * 0.6 or identity.are_distinct(first, second):
            continue
        if (share := wording.likeness(phrases(first), phrases(second))) >= needed:
            yield first, second, f"it shares {share:.0%} of its wording with"


def _same_subject(survey: Survey) -> Iterator[Pair]:
    entities = [row for row in survey.pages if is_entity(survey.layout, row.path)]
    for why, keys_of in _SIGNS.items():
        for rows in _buckets(
            ((row.collection, key), row) for row in entities for key in keys_of(row)
        ):
            for first, second in combinations(rows, 2) if len(rows) <= _SERIES_ABOVE else ():
                if not identity.are_distinct(first, second):
                    yield first, second, why
