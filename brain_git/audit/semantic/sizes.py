"""STUB and BLOAT: pages that hold too little, or too much."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.measures import likeness, words_in
from brain_git.audit.semantic.splitting import sections
from brain_git.audit.semantic.survey import (
    ARCHIVE,
    CUSTOM_FROM,
    ENRICH,
    REWRITE,
    TEMPLATE_FROM,
    BrainSurvey,
    customary,
    is_index,
    is_record,
)
from brain_git.formats import notes, yaml_read
from brain_git.formats.text import count
from brain_git.store.rows import Row, home

STUB_BELOW = 20
BLOAT_ABOVE = 3000
NOTE_STUB_BELOW = 8
NOTE_BLOAT_ABOVE = 10_000
"""In a vault, one sentence may be a whole note, and so may an essay."""

_FIELD_WORDS = 3
_ABOUT_THE_FILE = re.compile(r"creat|updat|modif|alias|css|publish|date|tag$|uid$", re.IGNORECASE)
_LISTED_LINK = re.compile(r"^[ \t]*(?:[-*+]|\d+\.) +\[(?![ xX]\])", re.M)
_PAPER = re.compile(r"^#+ +(?:abstract|references|bibliography)\s*$", re.IGNORECASE | re.M)
"""A paper is one work, however long."""
_TOPIC_WORDS = 100
_TOPICS_FROM = 3
_TOPICS_UP_TO = 12
_SHORT_WORD = 4
_UNRELATED_BELOW = 0.04
_BOOKKEEPING = {"id", "title", "type", "category", "status", "tags", "covers", "project", "date"}


def stub(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the pages with almost no content."""
    if survey.rules.allows_any_size:
        rows = _pointless(survey, empty_notes(survey))
    else:
        rows = _short_pages(survey)
    for row in rows:
        own_words = survey.own_words(row)
        amount = f"only {count(own_words, 'word')}" if own_words else "no text"
        if own_words < survey.measures[row.path].words:
            amount += " of its own"
        why = f"it has {amount}, so whoever opens it learns little"
        yield issue("stub", row.path, why, [ENRICH, survey.removal(row)])


def _pointless(survey: BrainSurvey, empty: list[Row]) -> list[Row]:
    """The empty notes that serve no purpose: nothing links to them, and few others are so."""
    meant = customary(survey.pages, lambda row: _is_terse(survey, row), at_least=CUSTOM_FROM)
    meant |= survey.registered(empty)
    meant |= {target for _, target in survey.links}
    return [row for row in empty if row.path not in meant and not _prose_words(survey, row)]


def empty_notes(survey: BrainSurvey) -> list[Row]:
    """A vault's notes with nothing of their own: no sentence, link, picture or property."""
    defaults = _default_facts(survey)
    empty = []
    for row in survey.pages:
        if not _is_terse(survey, row) or _has_link_or_media(survey, row):
            continue
        facts = _facts(row.fields)
        if facts - defaults or any(value.startswith("[[") for _, value in facts):
            continue
        if survey.is_daily(row) or is_index(row):
            continue
        has_history = len(survey.page(row).entries) > 1
        if not has_history:
            empty.append(row)
    return empty


def _default_facts(survey: BrainSurvey) -> set[tuple[str, str]]:
    """The values that no one chose: a template's, or that of most notes with the property."""
    holders = Counter[tuple[str, str]]()
    holders_of_key = Counter[str]()
    for row in survey.pages:
        facts = _facts(row.fields)
        holders.update(facts)
        holders_of_key.update({key for key, _ in facts})
    defaults = set()
    for (key, value), number in holders.items():
        if number >= TEMPLATE_FROM and number * 2 > holders_of_key[key]:
            defaults.add((key, value))
    for template in survey.templates:
        defaults |= _facts(template.header.fields)
    return defaults


def _has_link_or_media(survey: BrainSurvey, row: Row) -> bool:
    """Whether a note shows more than words, or has a link that its template did not give it."""
    measure = survey.measures[row.path]
    # A short line with a link is a field that someone has filled in.
    fields = [line for line in measure.lines if line.words <= _FIELD_WORDS]
    return measure.has_media or any(line.has_link for line in survey.own_lines(row) + fields)


def _is_terse(survey: BrainSurvey, row: Row) -> bool:
    """Whether a note has hardly any words outside its headings and its template."""
    return _prose_words(survey, row) < NOTE_STUB_BELOW


def _prose_words(survey: BrainSurvey, row: Row) -> int:
    """How many words a note has outside its headings and its template."""
    return sum(line.words for line in survey.own_lines(row) if not line.is_heading)


def _facts(fields: dict[str, Any]) -> set[tuple[str, str]]:
    """Each key and value of a header that tells of the page's subject, and not of its file."""
    facts: set[tuple[str, str]] = set()
    for key, values in fields.items():
        if key not in _BOOKKEEPING and not _ABOUT_THE_FILE.match(key):
            facts.update((key, value) for value in yaml_read.as_list(values) if value)
    return facts


def _short_pages(survey: BrainSurvey) -> list[Row]:
    """The pages with few words, unless they are a log, a hub or a folder's index."""
    found = []
    for row in survey.pages:
        measure = survey.measures[row.path]
        if measure.words >= STUB_BELOW or measure.has_media or survey.has_siblings(row):
            continue
        if (measure.words and is_record(row)) or _is_hub(survey, row):
            continue
        if measure.words + _words_elsewhere(survey, row) < STUB_BELOW:
            found.append(row)
    return found


def bloat(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the pages that are too long, or that hold several subjects."""
    for row in survey.pages:
        why = _why_bloated(survey, row)
        if not why:
            continue
        actions = []
        parts = len(sections(survey.page(row).truth).parts)
        if parts > 1:
            actions.append(Action("split", f"split it into {parts} pages, one for each section"))
        is_wiki_file = survey.layout.kind(row.path) and home(row.path) == row.path
        if survey.rules.files_by_kind and is_wiki_file:
            actions.append(Action("promote", "make it a folder, to divide by hand"))
        yield issue("bloat", row.path, why, [*actions, REWRITE, ARCHIVE])


def _why_bloated(survey: BrainSurvey, row: Row) -> str | None:
    """The reason why a page is too much to read at once, or None if it is not."""
    words = survey.measures[row.path].words
    if words < _TOPICS_FROM * _TOPIC_WORDS:
        return None
    if survey.rules.allows_any_size and not _is_overgrown(survey, row):
        return None
    if words > BLOAT_ABOVE:
        return f"an agent must read all its {words:,} words to learn any one thing from it"
    truth = survey.page(row).truth
    topics = _unrelated_topics(truth) if truth.count("\n# ") > 1 else 0
    if topics:
        return f"its {topics} top-level sections have almost no words in common"
    return None


def _is_overgrown(survey: BrainSurvey, row: Row) -> bool:
    """Whether a vault's note has too much prose, and headings to split it at."""
    if survey.measures[row.path].words <= NOTE_BLOAT_ABOVE or _is_list_or_log(survey, row):
        return False
    if row.fields.get("source") or row.fields.get("url"):
        return False  # A clipping is kept as its author wrote it.
    page = survey.page(row)
    is_long = len(words_in(notes.visible(page))) > NOTE_BLOAT_ABOVE
    return is_long and bool(sections(page.truth).parts) and not _PAPER.search(page.truth)


def _is_list_or_log(survey: BrainSurvey, row: Row) -> bool:
    """Whether a note is a day's log, or mostly links. Either may be of any length."""
    lines = [line for line in survey.measures[row.path].lines if line.words]
    return survey.is_daily(row) or sum(line.has_link for line in lines) * 2 > len(lines)


def _is_hub(survey: BrainSurvey, row: Row) -> bool:
    """Whether a page is a list of links, and so short by nature."""
    return len(_LISTED_LINK.findall(survey.page(row).truth)) > 1


def _words_elsewhere(survey: BrainSurvey, row: Row) -> int:
    """How many words a page has in its header's facts, and in its timeline after the creation."""
    texts = []
    for key, value in row.fields.items():
        if value and key not in _BOOKKEEPING and not key.startswith(("created", "updated")):
            texts.append(" ".join([key, *yaml_read.as_list(value)]))
    texts += [entry.get("summary") for entry in survey.page(row).entries[1:]]
    return len(words_in("\n".join(texts)))


def _unrelated_topics(truth: str) -> int:
    """How many sizeable sections under a `#` heading there are, if no two share a vocabulary."""
    vocabularies = []
    for part in sections(truth).parts:
        words = words_in(part.text)
        if part.level == 1 and len(words) >= _TOPIC_WORDS:
            # Short words are the ones that any two texts have in common.
            vocabularies.append({word for word in words if len(word) > _SHORT_WORD})
    if len(vocabularies) < _TOPICS_FROM or not all(vocabularies):
        return 0
    for first, second in combinations(vocabularies[:_TOPICS_UP_TO], 2):
        if likeness(first, second) >= _UNRELATED_BELOW:
            return 0
    return len(vocabularies)
