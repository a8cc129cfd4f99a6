"""DUPLICATE and MERGE: several files where one would do.

No page is compared with all the others. Pages are put in buckets by a name or a phrase, and only
those that share a small bucket are read side by side.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.measures import SKETCH_SIZE, body_words, likeness, phrases
from brain_git.audit.semantic.names import is_unnamed
from brain_git.audit.semantic.sizes import STUB_BELOW
from brain_git.audit.semantic.survey import COPY, BrainSurvey, folder_of, is_index, original_name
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
_SAME_TITLE_PERCENT = 85
_MOST_UNORDERED_WORDS = 3
_SHARED_MAILBOXES = {"info", "office", "contact", "hello", "support", "sales", "admin", "team"}


def names(row: Row) -> set[str]:
    """A page's id, title and aliases, each in a form that its other spellings share."""
    spellings = {_file_name(row), _canonical(row.title), *map(_canonical, row.alias_list)}
    return spellings - {""}


def _file_name(row: Row) -> str:
    """The canonical form of a page's file name, without any sign that it is a copy."""
    if COPY.fullmatch(slug(row.id)):
        return _canonical(original_name(row))
    return _canonical(row.id)


def emails(row: Row) -> set[str]:
    """The addresses in a page's header that belong to one owner."""
    if "@" not in row.header:
        return set()
    personal = set()
    for address in map(fold, yaml_read.as_list(row.fields.get("email"))):
        mailbox, at, _ = address.partition("@")
        if at and mailbox not in _SHARED_MAILBOXES:
            personal.add(address)
    return personal


def is_copy(row: Row) -> bool:
    """Whether a page's name ends like that of a copy or a backup."""
    name = slug(row.id)
    return bool(COPY.fullmatch(name) or _MAYBE_COPY.fullmatch(name))


def share_a_title(survey: BrainSurvey, first: Row, second: Row) -> bool:
    """Whether the titles are the same, or nearly. In a vault, `Proton` stands beside `Photon`."""
    from rapidfuzz import fuzz

    if survey.rules.needs_slugs:
        return fuzz.ratio(_canonical(first.title), _canonical(second.title)) >= _SAME_TITLE_PERCENT
    are_indexes = is_index(first) and is_index(second)
    return not are_indexes and not names(first).isdisjoint(names(second))


def are_distinct(first: Row, second: Row) -> bool:
    """Whether two pages are of a numbered series, or an address or an id tells them apart."""
    if _differ_in_identifier(first, second):
        return True
    # The number in `plan-copy-2` does not count, nor in a title that only repeats such a name.
    is_copied = original_name(first) == original_name(second) and first.id != second.id
    for ours, theirs in ((first.id, second.id), (first.title, second.title)):
        if _differ_in_numbers(ours, theirs) and not (is_copied and ours in first.id):
            return True
    if emails(first) and emails(second):
        return emails(first).isdisjoint(emails(second))
    return first.title == second.title and _is_qualified(first) and _is_qualified(second)


def _differ_in_numbers(first: str, second: str) -> bool:
    """Whether both names have numbers in them, and not the same ones."""
    ours = re.findall(r"\d+", _THOUSANDS.sub("", first))
    theirs = re.findall(r"\d+", _THOUSANDS.sub("", second))
    return bool(ours and theirs) and ours != theirs


def _differ_in_identifier(first: Row, second: Row) -> bool:
    """Whether both headers have a field such as `isbn` or `url`, with different values."""
    ours, theirs = first.fields, second.fields
    keys = filter(_IDENTIFIER.fullmatch, ours.keys() & theirs.keys())
    return any(ours[key] and theirs[key] and ours[key] != theirs[key] for key in keys)


def _is_qualified(row: Row) -> bool:
    """Whether a name is the title and more, like `mercury-planet`, to avoid a namesake."""
    return slug(row.id).startswith(f"{slug(row.title)}-") and not is_copy(row)


def _canonical(name: str) -> str:
    """A name's words without filler, and sorted unless their order matters."""
    plain = slug(_THOUSANDS.sub("", name).translate(_SIGNS))
    words = _FILLER.sub("", plain).split("-")
    is_long = len(words) > _MOST_UNORDERED_WORDS
    is_ordered = is_long or any(word.isdigit() or word in _DIRECTED for word in words)
    return " ".join(words if is_ordered else sorted(words))


SAME_TEXT = 0.7
SAME_TEXT_UNDER_ONE_TITLE = 0.3
SMALL = 300

_REPEATED = 0.95
"""A note with this share of its phrases in another has nothing of its own."""
_TEMPLATE_ABOVE = 8
"""A phrase that more pages than this share comes from a template."""
_LARGE_MAIN_PAGE = 3 * SMALL
"""A page with this many words is given no appendix."""
_SKETCH_SLACK = 0.6
"""A sketch is only a sample, so this part of the share that the texts need is enough for it."""
_SERIES_ABOVE = 3
_FORM_LINES = 4
_SATELLITE = re.compile(r"(.+)-(?:notes?|ideas|misc|extras?|more|details|info|addendum|continued)")

_MERGE_INTO_WHICH = Action("merge", "merge it into a page that you name", asks="Into which page?")
_ABSORB_WHICH = Action("absorb", "merge a page that you name into it", asks="Which page?")


class PagePair(NamedTuple):
    """Two pages that may belong in one."""

    first: Row
    second: Row
    why: str
    """The words with which a finding's message starts."""


def duplicate(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the pages that have another's text or subject.

    No page is both merged away and merged into, so the findings can be fixed in any order.
    """
    going: set[str] = set()
    staying: set[str] = set()
    same_subject = list(_same_subject(survey))
    namesakes = {frozenset((pair.first, pair.second)) for pair in same_subject}
    for first, second, why in (*_same_text(survey), *same_subject):
        keep, drop = sorted((first, second), key=lambda row: _rank(survey, row, staying))
        if going & {keep.path, drop.path} or drop.path in staying or survey.has_siblings(drop):
            continue
        going.add(drop.path)
        staying.add(keep.path)
        is_sure = {first, second} in namesakes or _are_related(survey, keep, drop)
        actions = [*_merges(survey, keep, is_sure=is_sure), survey.removal(drop)]
        why = f"{why} {keep.path}, so an update to one leaves the other wrong"
        yield issue("duplicate", drop.path, why, actions, keep.path)


def _merges(survey: BrainSurvey, keep: Row, *, is_sure: bool) -> list[Action]:
    """The ways to merge a duplicate and `keep`. Unless it is sure, the user must name the page."""
    if is_sure:
        actions = [_merge_into(keep), Action("absorb", f"merge {keep.path} into it", keep.path)]
    else:
        actions = [_MERGE_INTO_WHICH, _ABSORB_WHICH]
    if survey.has_siblings(keep):
        actions.pop()  # The index of a folder cannot be merged away.
    return actions


def _are_related(survey: BrainSurvey, keep: Row, drop: Row) -> bool:
    """Whether the names show that two pages have one subject. Shared text may be a stray paste."""
    if is_unnamed(drop):
        return True
    if survey.rules.needs_slugs and share_a_title(survey, keep, drop):
        return True
    pairs = product(_name_words(survey, keep), _name_words(survey, drop))
    return any(ours <= theirs or theirs <= ours for ours, theirs in pairs)


def _name_words(survey: BrainSurvey, row: Row) -> list[set[str]]:
    """The words of each of a page's names, without a plural's `s`."""
    title = row.title
    if not survey.rules.needs_slugs:  # A note's H1 may have come with a paste.
        title = yaml_read.as_text(row.fields.get("title"))
    word_sets = []
    for name in (_file_name(row), _canonical(title), *map(_canonical, row.alias_list)):
        if name:
            word_sets.append({word.removesuffix("s") for word in name.split()})
    return word_sets


def merge(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the small pages that would be easier to find inside a neighbour."""
    if survey.rules.allows_any_size:
        return
    by_stem = {home(row.path).removesuffix(".md"): row for row in survey.pages}
    for row in survey.pages:
        measure = survey.measures[row.path]
        if measure.words >= SMALL or measure.has_media or home(row.path) != row.path:
            continue
        pair = _with_main_page(survey, row, by_stem)
        if not pair:
            continue
        main = pair.second
        has_room = survey.measures[main.path].words < _LARGE_MAIN_PAGE
        if has_room and not _differ_in_identifier(row, main):
            size = count(measure.words, "word")
            why = f"{pair.why}, and at {size} it would be easier to find there"
            yield issue("merge", row.path, why, [_merge_into(main), survey.removal(row)], main.path)


def _with_main_page(survey: BrainSurvey, row: Row, by_stem: dict[str, Row]) -> PagePair | None:
    """A page paired with the one that it is an appendix of. `by_stem` has paths without `.md`."""
    folder = folder_of(row)
    index = by_stem.get(folder)
    if index and home(index.path) == folder and len(survey.below[folder]) == 2:
        return PagePair(row, index, "it is the only document beside its folder's index")
    satellite = _SATELLITE.fullmatch(row.id)
    main = by_stem.get(f"{folder}/{satellite[1]}") if satellite else None
    if main:
        return PagePair(row, main, f"its name makes it an appendix of {main.id}")
    return None


def _merge_into(row: Row) -> Action:
    return Action("merge", f"merge it into {row.path}", row.path)


def _rank(survey: BrainSurvey, row: Row, staying: set[str]) -> tuple[object, ...]:
    """The key by which, of two duplicates, the page that should stay sorts first."""
    is_well_filed = row.id == slug(row.id) and row.collection
    is_untidy = is_copy(row) or (survey.rules.needs_slugs and not is_well_filed)
    words = survey.measures[row.path].words
    return row.path not in staying, not survey.has_siblings(row), is_untidy, -words, len(row.id)


def _buckets(rows: list[Row], keys_of: Callable[[Row], Iterable[Hashable]]) -> list[list[Row]]:
    """The groups of two or more pages that have a key in common."""
    buckets = defaultdict(list)
    for row in rows:
        for key in keys_of(row):
            buckets[key].append(row)
    return [bucket for bucket in buckets.values() if len(bucket) > 1]


def _same_text(survey: BrainSurvey) -> Iterator[PagePair]:
    """The pairs of pages with the same words, and then those with most phrases in common."""
    pages = [row for row in survey.pages if survey.own_words(row) >= STUB_BELOW]
    if not survey.rules.files_by_kind:  # A name that many folders have is a fixture of each.
        namesakes = Counter(row.name for row in survey.pages)
        pages = [row for row in pages if namesakes[row.name] <= _SERIES_ABOVE]
    buckets = _buckets(pages, lambda row: [(survey.measures[row.path].digest, row.title)])
    for original, *copies in buckets:
        for copy in copies:
            if not are_distinct(original, copy):
                yield PagePair(original, copy, "it has the same text as")
    yield from _similar_text(survey, pages)


def _similar_text(survey: BrainSurvey, pages: list[Row]) -> Iterator[PagePair]:
    """The pairs of these pages that share much of their wording, apart from any template."""

    @cache
    def phrases_of(row: Row) -> set[int]:
        return phrases(body_words(survey.page(row), without=survey.boilerplate))

    sketches = {}
    for row in pages:
        measure = survey.measures[row.path]
        if survey.own_words(row) * 2 > measure.words:
            sketches[row] = measure.sketch
        else:  # The page is mostly its template.
            sketches[row] = sorted(phrases_of(row))[:SKETCH_SIZE]
    for first, second in _overlapping(sketches):
        if are_distinct(first, second) or _are_two_forms(survey, first, second):
            continue
        ours = phrases_of(first)
        theirs = phrases_of(second)
        is_one_title = share_a_title(survey, first, second)
        # A vault's note is often made from its neighbour by changing the words that matter.
        is_repeated = len(ours & theirs) >= _REPEATED * min(len(ours), len(theirs))
        if survey.rules.has_templates and not (is_one_title or is_repeated):
            continue
        share = likeness(ours, theirs)
        needed = SAME_TEXT_UNDER_ONE_TITLE if is_one_title else SAME_TEXT
        if share >= needed:
            yield PagePair(first, second, f"it shares {share:.0%} of its wording with")


def _overlapping(sketches: dict[Row, list[int]]) -> Iterator[tuple[Row, Row]]:
    """The pairs of pages whose sketches share enough for their texts to be worth comparing."""
    shared = Counter[tuple[Row, Row]]()
    for rows in _buckets(list(sketches), lambda row: sketches[row]):
        if len(rows) <= _TEMPLATE_ABOVE:
            shared.update(combinations(rows, 2))
    for (first, second), hashes in shared.items():
        size = min(len(sketches[first]), len(sketches[second]))
        if hashes >= size * SAME_TEXT_UNDER_ONE_TITLE * _SKETCH_SLACK:
            yield first, second


def _are_two_forms(survey: BrainSurvey, first: Row, second: Row) -> bool:
    """Whether two pages are one template, filled in differently under two names."""
    ours = {line.code for line in survey.measures[first.path].lines if line.words}
    theirs = {line.code for line in survey.measures[second.path].lines if line.words}
    is_form = len(ours & theirs & survey.boilerplate) >= _FORM_LINES
    each_has_its_own = bool(ours - theirs and theirs - ours)
    return is_form and each_has_its_own and names(first).isdisjoint(names(second))


def _same_subject(survey: BrainSurvey) -> Iterator[PagePair]:
    """The pairs of entities in one folder that have the same email address, or the same name."""
    if survey.rules.files_by_kind:
        entities = [row for row in survey.pages if is_entity(survey.layout, row.path)]
    else:
        entities = [row for row in survey.pages if not (is_index(row) or survey.is_daily(row))]
    for first, second in _neighbours_sharing(entities, emails):
        yield PagePair(first, second, "it has the same email address as")
    for first, second in _neighbours_sharing(entities, names):
        if _are_two_clippings(first, second):
            continue
        if survey.rules.needs_slugs or _are_namesakes(first, second):
            yield PagePair(first, second, "it goes by the same name as")


def _are_two_clippings(first: Row, second: Row) -> bool:
    """Whether two pages were copied from different web pages, which may well have one title."""
    sources = {yaml_read.as_text(row.fields.get("source")) for row in (first, second)}
    return len(sources) == 2 and all("://" in source for source in sources)


def _neighbours_sharing(
    rows: list[Row], keys_of: Callable[[Row], set[str]]
) -> Iterator[tuple[Row, Row]]:
    """The pairs in one folder that share a key, unless many do or something tells them apart."""
    for bucket in _buckets(rows, lambda row: [(folder_of(row), key) for key in keys_of(row)]):
        if len(bucket) > _SERIES_ABOVE:
            continue
        for first, second in combinations(bucket, 2):
            if not are_distinct(first, second):
                yield first, second


def _are_namesakes(first: Row, second: Row) -> bool:
    """Whether one note's file has the other's name, and their author has not linked the two.

    Files of one name are no namesakes if each has a title of its own, and those differ.
    """
    if _links_to(first, second) or _links_to(second, first):
        return False
    ours = _file_name(first)
    theirs = _file_name(second)
    if ours == theirs:
        both_have_titles = _has_title(first) and _has_title(second)
        return first.title == second.title or not both_have_titles
    return _is_alias_of(ours, second) or _is_alias_of(theirs, first)


def _is_alias_of(name: str, row: Row) -> bool:
    """Whether a note goes by a name of several words. One word is often shared by chance."""
    return " " in name and name in names(row)


def _links_to(source: Row, target: Row) -> bool:
    return any(links.name(link.target) == target.name for link in unpack_links(source.links))


def _has_title(row: Row) -> bool:
    """Whether a page's title is more than its file's name."""
    return _canonical(row.title) != _canonical(row.id)
