"""DUPLICATE and MERGE: several files where one would do.

No page is compared with all the others. Pages are put in buckets by a name or a phrase, and only
those that share a small bucket are read side by side.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from itertools import combinations

from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.sizes import STUB_BELOW
from brain_git.audit.semantic.survey import Survey, body_words, folder_of, likeness, phrases
from brain_git.formats import yaml_read
from brain_git.formats.text import count, fold, slug
from brain_git.store.rows import Row, home, is_entity

_COPY = re.compile(r"(.+)-(?:copy(?:-\d)?|bak|duplicate)")
_MAYBE_COPY = re.compile(r".+-(?:old|new|backup)")
"""`postgres-backup` may be a copy of `postgres`, or a subject of its own."""
_FILLER = re.compile(r"^(?:the|dr)-|-(?:inc|corp|corporation|co|ltd|llc|gmbh|srl)$")
_DIRECTED = {"to", "from", "into", "over", "on", "in", "for", "of", "by", "as", "at", "with"}
"""With one of these, order matters: CSV to JSON is not JSON to CSV."""
_SIGNS = str.maketrans({"+": " plus ", "#": " sharp "})
_SHARED_MAILBOXES = {"info", "office", "contact", "hello", "support", "sales", "admin", "team"}


def names(row: Row) -> set[str]:
    """A page's id, title and aliases, each in a form that its other spellings share."""
    copy = _COPY.fullmatch(slug(row.id))
    known = [row.title, copy[1] if copy else row.id, *yaml_read.as_list(row.fields.get("aliases"))]
    return set(filter(None, map(_canonical, known)))


def emails(row: Row) -> set[str]:
    """The addresses in its header that belong to one owner."""
    found = map(fold, yaml_read.as_list(row.fields.get("email"))) if "@" in row.header else ()
    return {one for one in found if "@" in one and one.partition("@")[0] not in _SHARED_MAILBOXES}


def is_copy(row: Row) -> bool:
    return bool(_COPY.fullmatch(row.id) or _MAYBE_COPY.fullmatch(row.id))


def share_a_title(first: Row, second: Row) -> bool:
    """Whether the titles are the same, or nearly."""
    from rapidfuzz import fuzz

    return fuzz.ratio(_canonical(first.title), _canonical(second.title)) >= 85


def are_distinct(first: Row, second: Row) -> bool:
    """Two of a numbered or dated series, or two whom an address or their ids tell apart."""
    for pair in ((first.id, second.id), (first.title, second.title)):
        numbers = [re.findall(r"\d+", name) for name in pair]
        if all(numbers) and numbers[0] != numbers[1]:
            return True
    if emails(first) and emails(second):
        return not emails(first) & emails(second)
    return first.title == second.title and _is_qualified(first) and _is_qualified(second)


def _is_qualified(row: Row) -> bool:
    """Like `mercury-planet` under the title Mercury: its author knew of a namesake."""
    return slug(row.id).startswith(f"{slug(row.title)}-") and not is_copy(row)


def _canonical(name: str) -> str:
    words = _FILLER.sub("", slug(name.translate(_SIGNS))).split("-")
    is_ordered = len(words) > 3 or any(word.isdigit() or word in _DIRECTED for word in words)
    return " ".join(words if is_ordered else sorted(words))


SAME_TEXT = 0.7
SAME_TEXT_UNDER_ONE_TITLE = 0.3
SMALL = 300

_TEMPLATE_ABOVE = 8
"""A phrase that more pages than this share comes from a template."""
_SERIES_ABOVE = 3
_SIGNS_OVERLAP = {
    "it has the same email address as": emails,
    "it goes by the same name as": names,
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
    is_untidy = is_copy(row) or row.id != slug(row.id) or not row.collection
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
        copies = (row for row in rows[1:] if not are_distinct(rows[0], row))
        yield from ((rows[0], row, "it has the same text as") for row in copies)
    shared = Counter[tuple[Row, Row]]()
    for rows in _buckets((code, row) for row in pages for code in measures[row.path].sketch):
        if len(rows) <= _TEMPLATE_ABOVE:
            shared.update(combinations(rows, 2))
    phrases_of = cache(lambda row: phrases(body_words(survey.page(row))))
    for (first, second), codes in shared.items():
        size = max(len(measures[row.path].sketch) for row in (first, second))
        needed = SAME_TEXT_UNDER_ONE_TITLE if share_a_title(first, second) else SAME_TEXT
        if codes < size * needed * 0.6 or are_distinct(first, second):
            continue
        if (share := likeness(phrases_of(first), phrases_of(second))) >= needed:
            yield first, second, f"it shares {share:.0%} of its wording with"


def _same_subject(survey: Survey) -> Iterator[Pair]:
    entities = [row for row in survey.pages if is_entity(survey.layout, row.path)]
    for why, keys_of in _SIGNS_OVERLAP.items():
        for rows in _buckets(
            ((row.collection, key), row) for row in entities for key in keys_of(row)
        ):
            for first, second in combinations(rows, 2) if len(rows) <= _SERIES_ABOVE else ():
                if not are_distinct(first, second):
                    yield first, second, why
