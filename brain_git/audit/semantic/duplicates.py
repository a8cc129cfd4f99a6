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
from brain_git.audit.semantic.names import is_unnamed
from brain_git.audit.semantic.sizes import STUB_BELOW
from brain_git.audit.semantic.survey import COPY, Survey, folder_of, is_index, original_name
from brain_git.audit.semantic.words import SKETCH_SIZE, body_words, likeness, phrases
from brain_git.formats import links, yaml_read
from brain_git.formats.text import count, fold, slug
from brain_git.store.rows import Row, home, is_entity, unpack_links

_IDENTIFIER = re.compile(r".+[-_ ]id|url|isbn|doi", re.IGNORECASE)
_MAYBE_COPY = re.compile(r".+-(?:old|new|backup)")
"""`postgres-backup` may be a copy of `postgres`, or a subject of its own."""
_FILLER = re.compile(r"^(?:the|dr)-|-(?:inc|corp|corporation|co|ltd|llc|gmbh|srl)$")
_DIRECTED = {"to", "from", "into", "over", "on", "in", "for", "of", "by", "as", "at", "with"}
"""With one of these, order matters: CSV to JSON is not JSON to CSV."""
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_SIGNS = str.maketrans({"+": " plus ", "#": " sharp "})
_SHARED_MAILBOXES = {"info", "office", "contact", "hello", "support", "sales", "admin", "team"}


def names(row: Row) -> set[str]:
    """A page's id, title and aliases, each in a form that its other spellings share."""
    return set(filter(None, [_file_name(row), *map(_canonical, [row.title, *row.alias_list])]))


def _file_name(row: Row) -> str:
    return _canonical(original_name(row) if COPY.fullmatch(slug(row.id)) else row.id)


def emails(row: Row) -> set[str]:
    """The addresses in its header that belong to one owner."""
    found = map(fold, yaml_read.as_list(row.fields.get("email"))) if "@" in row.header else ()
    return {one for one in found if "@" in one and one.partition("@")[0] not in _SHARED_MAILBOXES}


def is_copy(row: Row) -> bool:
    return bool(COPY.fullmatch(name := slug(row.id)) or _MAYBE_COPY.fullmatch(name))


def share_a_title(survey: Survey, first: Row, second: Row) -> bool:
    """Whether the titles are the same, or nearly. In a vault, `Proton` stands beside `Photon`."""
    from rapidfuzz import fuzz

    if not survey.rules.needs_slugs:
        return bool(names(first) & names(second)) and not (is_index(first) and is_index(second))
    return fuzz.ratio(_canonical(first.title), _canonical(second.title)) >= 85


def are_distinct(first: Row, second: Row) -> bool:
    """Two of a numbered or dated series, or two whom an address or an id tells apart."""
    if _differ_in_identifier(first, second):
        return True
    for pair in ((first.id, second.id), (first.title, second.title)):
        numbers = [re.findall(r"\d+", _THOUSANDS.sub("", name)) for name in pair]
        is_copied = original_name(first) == original_name(second) and first.id != second.id
        if all(numbers) and numbers[0] != numbers[1] and not (is_copied and pair[0] in first.id):
            return True
    if emails(first) and emails(second):
        return not emails(first) & emails(second)
    return first.title == second.title and _is_qualified(first) and _is_qualified(second)


def _differ_in_identifier(first: Row, second: Row) -> bool:
    ours, theirs = first.fields, second.fields
    keys = filter(_IDENTIFIER.fullmatch, ours.keys() & theirs.keys())
    return any(ours[key] and theirs[key] and ours[key] != theirs[key] for key in keys)


def _is_qualified(row: Row) -> bool:
    """Like `mercury-planet` under the title Mercury: its author knew of a namesake."""
    return slug(row.id).startswith(f"{slug(row.title)}-") and not is_copy(row)


def _canonical(name: str) -> str:
    words = _FILLER.sub("", slug(_THOUSANDS.sub("", name).translate(_SIGNS))).split("-")
    is_ordered = len(words) > 3 or any(word.isdigit() or word in _DIRECTED for word in words)
    return " ".join(words if is_ordered else sorted(words))


SAME_TEXT = 0.7
SAME_TEXT_UNDER_ONE_TITLE = 0.3
SMALL = 300

_REPEATED = 0.95
"""A note with this share of its phrases in another has nothing of its own."""
_TEMPLATE_ABOVE = 8
"""A phrase that more pages than this share comes from a template."""
_SERIES_ABOVE = 3
_FORM_LINES = 4
_SIGNS_OVERLAP = {
    "it has the same email address as": emails,
    "it goes by the same name as": names,
}
_SATELLITE = re.compile(r"(.+)-(?:notes?|ideas|misc|extras?|more|details|info|addendum|continued)")

_MERGE_INTO_WHICH = Action("merge", "merge it into a page that you name", asks="Into which page?")
_ABSORB_WHICH = Action("absorb", "merge a page that you name into it", asks="Which page?")

Pair = tuple[Row, Row, str]


def duplicate(survey: Survey) -> Iterator[Issue]:
    """No page is both merged away and merged into, so the findings can be fixed in any order."""
    going, staying = set[str](), set[str]()
    subjects = list(_same_subject(survey))
    namesakes = {frozenset(pair[:2]) for pair in subjects}
    for first, second, why in (*_same_text(survey), *subjects):
        keep, drop = sorted((first, second), key=lambda row: _rank(survey, row, staying))
        if going & {keep.path, drop.path} or drop.path in staying or survey.has_siblings(drop):
            continue
        going.add(drop.path)
        staying.add(keep.path)
        absorb = Action("absorb", f"merge {keep.path} into it", keep.path)
        actions = [_merge_into(keep), None if survey.has_siblings(keep) else absorb]
        if {first, second} not in namesakes and not _are_related(survey, keep, drop):
            actions = [_MERGE_INTO_WHICH, None if survey.has_siblings(keep) else _ABSORB_WHICH]
        why = f"{why} {keep.path}, so an update to one leaves the other wrong"
        yield issue("duplicate", drop.path, why, [*actions, survey.removal(drop)], keep.path)


def _are_related(survey: Survey, keep: Row, drop: Row) -> bool:
    """Whether the names show that two pages have one subject. Shared text may be a stray paste."""
    if is_unnamed(drop):
        return True
    if survey.rules.needs_slugs and share_a_title(survey, keep, drop):
        return True
    kept, dropped = _name_words(survey, keep), _name_words(survey, drop)
    return any(one <= other or other <= one for one in kept for other in dropped)


def _name_words(survey: Survey, row: Row) -> list[set[str]]:
    """The words of each of a page's names. A note's H1 may have come with a paste."""
    title = (
        yaml_read.as_text(row.fields.get("title")) if not survey.rules.needs_slugs else row.title
    )
    found = [_file_name(row), *map(_canonical, [title, *row.alias_list])]
    return [{word.removesuffix("s") for word in name.split()} for name in found if name]


def merge(survey: Survey) -> Iterator[Issue]:
    if survey.rules.allows_any_size:
        return  # Small notes are how a vault is kept.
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
        if survey.measures[main.path].words < 3 * SMALL and not _differ_in_identifier(row, main):
            why = f"{why}, and at {count(words, 'word')} it would be easier to find there"
            yield issue("merge", row.path, why, [_merge_into(main), survey.removal(row)], main.path)


def _merge_into(row: Row) -> Action:
    return Action("merge", f"merge it into {row.path}", row.path)


def _rank(survey: Survey, row: Row, staying: set[str]) -> tuple[object, ...]:
    """The page that should stay sorts first."""
    is_untidy = is_copy(row) or not (
        not survey.rules.needs_slugs or (row.id == slug(row.id) and row.collection)
    )
    words = survey.measures[row.path].words
    return row.path not in staying, not survey.has_siblings(row), is_untidy, -words, len(row.id)


def _buckets(keyed: Iterable[tuple[Hashable, Row]]) -> Iterable[list[Row]]:
    buckets = defaultdict(list)
    for key, row in keyed:
        buckets[key].append(row)
    return (rows for rows in buckets.values() if len(rows) > 1)


def _same_text(survey: Survey) -> Iterator[Pair]:
    measures = survey.measures
    pages = [row for row in survey.pages if survey.own_words(row) >= STUB_BELOW]
    if not survey.rules.files_by_kind:  # A name that many folders have is a fixture of each.
        namesakes = Counter(row.name for row in survey.pages)
        pages = [row for row in pages if namesakes[row.name] <= _SERIES_ABOVE]
    for rows in _buckets(((measures[row.path].digest, row.title), row) for row in pages):
        copies = (row for row in rows[1:] if not are_distinct(rows[0], row))
        yield from ((rows[0], row, "it has the same text as") for row in copies)

    @cache
    def phrases_of(row: Row) -> set[int]:
        return phrases(body_words(survey.page(row), without=survey.boilerplate))

    def sketch_of(row: Row) -> list[int]:
        if survey.own_words(row) * 2 > measures[row.path].words:
            return measures[row.path].sketch
        return sorted(phrases_of(row))[:SKETCH_SIZE]  # The page is mostly its template.

    sketches, shared = {row: sketch_of(row) for row in pages}, Counter[tuple[Row, Row]]()
    for rows in _buckets((code, row) for row in pages for code in sketches[row]):
        if len(rows) <= _TEMPLATE_ABOVE:
            shared.update(combinations(rows, 2))
    for (first, second), codes in shared.items():
        size = min(len(sketches[first]), len(sketches[second]))
        if codes < size * SAME_TEXT_UNDER_ONE_TITLE * 0.6 or are_distinct(first, second):
            continue
        ours, theirs = phrases_of(first), phrases_of(second)
        is_one_title = share_a_title(survey, first, second)
        needed = SAME_TEXT_UNDER_ONE_TITLE if is_one_title else SAME_TEXT
        # A vault's note is often made from its neighbour by changing the words that matter.
        is_repeated = len(ours & theirs) >= _REPEATED * min(len(ours), len(theirs))
        if _are_two_forms(survey, first, second) or (
            survey.rules.has_templates and not (is_one_title or is_repeated)
        ):
            continue
        if (share := likeness(ours, theirs)) >= needed:
            yield first, second, f"it shares {share:.0%} of its wording with"


def _are_two_forms(survey: Survey, first: Row, second: Row) -> bool:
    """One template, filled in under two names. Two products may well have one description."""
    ours, theirs = (
        {line.code for line in survey.measures[row.path].lines if line.words}
        for row in (first, second)
    )
    is_form = len(ours & theirs & survey.boilerplate) >= _FORM_LINES
    return is_form and bool(ours - theirs and theirs - ours) and not names(first) & names(second)


def _same_subject(survey: Survey) -> Iterator[Pair]:
    if not survey.rules.files_by_kind:
        entities = [row for row in survey.pages if not (is_index(row) or survey.is_daily(row))]
    else:
        entities = [row for row in survey.pages if is_entity(survey.layout, row.path)]
    for why, keys_of in _SIGNS_OVERLAP.items():
        for rows in _buckets(
            ((folder_of(row), key), row) for row in entities for key in keys_of(row)
        ):
            for first, second in combinations(rows, 2) if len(rows) <= _SERIES_ABOVE else ():
                if (
                    not survey.rules.needs_slugs
                    and keys_of is names
                    and not _are_namesakes(survey, first, second)
                ):
                    continue
                if not are_distinct(first, second):
                    yield first, second, why


def _are_namesakes(survey: Survey, first: Row, second: Row) -> bool:
    """Whether one note's file has the other's name, and their author has not linked the two.

    An alias of one word is often shared by chance.
    """
    for one, other in ((first, second), (second, first)):
        if other.name in (links.name(link.target) for link in unpack_links(one.links)):
            return False
    ours, theirs = _file_name(first), _file_name(second)
    if ours == theirs:
        return first.title == second.title or not (_has_title(first) and _has_title(second))
    return (" " in ours and ours in names(second)) or (" " in theirs and theirs in names(first))


def _has_title(row: Row) -> bool:
    """Whether a page's title is more than its file's name."""
    return _canonical(row.title) != _canonical(row.id)
