"""STUB and BLOAT: pages that hold too little, or too much."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from brain_git.audit.semantic.actions import sections
from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.references import is_embedded
from brain_git.audit.semantic.survey import (
    ARCHIVE,
    CUSTOM_FROM,
    ENRICH,
    REWRITE,
    TEMPLATE_FROM,
    Survey,
    customary,
    is_index,
    is_record,
)
from brain_git.audit.semantic.words import likeness, words_in
from brain_git.formats import notes, yaml_read
from brain_git.formats.text import count
from brain_git.store.rows import Row, home

STUB_BELOW = 20
BLOAT_ABOVE = 3000
NOTE_STUB_BELOW = 8
NOTE_BLOAT_ABOVE = 10_000
"""In a vault, one sentence may be a whole note, and so may an essay."""

_LABEL_FROM = 4
"""An empty note that this many link to serves as a tag: it is opened for its backlinks."""
_FIELD_WORDS = 3
_ABOUT_THE_FILE = re.compile(r"creat|updat|modif|alias|css|publish|date|tag$|uid$", re.IGNORECASE)
_LISTED_LINK = re.compile(r"^[ \t]*(?:[-*+]|\d+\.) +\[(?![ xX]\])", re.M)
_PAPER = re.compile(r"^#+ +(?:abstract|references|bibliography)\s*$", re.IGNORECASE | re.M)
"""A paper is one work, however long."""
_TOPIC_WORDS = 100
_TOPICS_UP_TO = 12
_UNRELATED_BELOW = 0.04
_BOOKKEEPING = {"id", "title", "type", "category", "status", "tags", "covers", "project", "date"}


def stub(survey: Survey) -> Iterator[Issue]:
    found = empty_notes(survey) if survey.rules.allows_any_size else _short_pages(survey)
    # A folder of them is a register, whose notes are there to be linked to.
    register = customary(survey.pages, lambda row: _is_terse(survey, row), at_least=CUSTOM_FROM)
    register |= survey.registered(found)
    backlinks = Counter(target for _, target in survey.links)
    for row in found:
        words, own = survey.measures[row.path].words, survey.own_words(row)
        is_snippet = survey.rules.has_embeds and own and is_embedded(survey.view, row.path)
        is_label = row.path in register or backlinks[row.path] >= _LABEL_FROM
        if not (is_snippet or (survey.rules.allows_any_size and is_label)):
            amount = f"only {count(own, 'word')}" if own else "no text"
            amount += " of its own" if own < words else ""
            why = f"it has {amount}, so whoever opens it learns little"
            yield issue("stub", row.path, why, [ENRICH, survey.removal(row)])


def empty_notes(survey: Survey) -> list[Row]:
    """A vault's notes with nothing of their own: no sentence, link, picture or property."""
    values = Counter(fact for row in survey.pages for fact in _facts(row.fields))
    given = {fact for page in survey.templates for fact in _facts(page.header.fields)}
    # A value is a default if most notes with that property have it, and otherwise a choice.
    keys = Counter(key for row in survey.pages for key in dict(_facts(row.fields)))
    given |= {
        fact
        for fact, holders in values.items()
        if holders >= TEMPLATE_FROM and holders * 2 > keys[fact[0]]
    }
    found = []
    for row in survey.pages:
        if not _is_terse(survey, row):
            continue
        measure, own = survey.measures[row.path], survey.own_lines(row)
        # A short line with a link is a field that someone has filled in.
        fields = (line for line in measure.lines if line.words <= _FIELD_WORDS)
        if measure.has_media or any(line.has_link for line in (*own, *fields)):
            continue
        facts = _facts(row.fields)
        is_card = facts - given or any(value.startswith("[[") for _, value in facts)
        if not (is_card or survey.is_daily(row) or is_index(row) or survey.page(row).entries[1:]):
            found.append(row)
    return found


def _is_terse(survey: Survey, row: Row) -> bool:
    prose = (line.words for line in survey.own_lines(row) if not line.is_heading)
    return sum(prose) < NOTE_STUB_BELOW


def _facts(fields: dict[str, Any]) -> set[tuple[str, str]]:
    keys = (key for key in fields if key not in _BOOKKEEPING and not _ABOUT_THE_FILE.match(key))
    return {(key, value) for key in keys for value in yaml_read.as_list(fields[key]) if value}


def _short_pages(survey: Survey) -> list[Row]:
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


def bloat(survey: Survey) -> Iterator[Issue]:
    for row in survey.pages:
        words = survey.measures[row.path].words
        if words < 3 * _TOPIC_WORDS or (
            survey.rules.allows_any_size and not _is_overgrown(survey, row)
        ):
            continue
        truth = survey.page(row).truth
        if words > BLOAT_ABOVE:
            why = f"an agent must read all its {words:,} words to learn any one thing from it"
        elif truth.count("\n# ") > 1 and (topics := _unrelated_topics(truth)):
            why = f"its {topics} top-level sections have almost no words in common"
        else:
            continue
        parts = len(sections(truth)[1])
        split = Action("split", f"split it into {parts} pages, one for each section")
        promote = Action("promote", "make it a folder, to divide by hand")
        is_file = (
            survey.rules.files_by_kind
            and survey.layout.kind(row.path)
            and home(row.path) == row.path
        )
        actions = [split if parts > 1 else None, promote if is_file else None]
        yield issue("bloat", row.path, why, [*actions, REWRITE, ARCHIVE])


def _is_overgrown(survey: Survey, row: Row) -> bool:
    """Whether a vault's note has too much prose, and headings to split it at."""
    if survey.measures[row.path].words <= NOTE_BLOAT_ABOVE or _is_list_or_log(survey, row):
        return False
    if row.fields.get("source") or row.fields.get("url"):
        return False  # A clipping is kept as its author wrote it.
    page = survey.page(row)
    is_long = len(words_in(notes.visible(page))) > NOTE_BLOAT_ABOVE
    return is_long and bool(sections(page.truth)[1]) and not _PAPER.search(page.truth)


def _is_list_or_log(survey: Survey, row: Row) -> bool:
    """An index is as long as what it lists, and a day has as many subjects as it had."""
    lines = [line for line in survey.measures[row.path].lines if line.words]
    return survey.is_daily(row) or sum(line.has_link for line in lines) * 2 > len(lines)


def _is_hub(survey: Survey, row: Row) -> bool:
    """A list of links is short by nature."""
    return len(_LISTED_LINK.findall(survey.page(row).truth)) > 1


def _words_elsewhere(survey: Survey, row: Row) -> int:
    """A card may keep its facts in the header, and a page its story in the timeline."""
    facts = [
        " ".join([key, *yaml_read.as_list(value)])
        for key, value in row.fields.items()
        if value and key not in _BOOKKEEPING and not key.startswith(("created", "updated"))
    ]
    story = [entry.get("summary") for entry in survey.page(row).entries[1:]]
    return len(words_in("\n".join([*facts, *story])))


def _unrelated_topics(truth: str) -> int:
    """How many sizeable sections under a `#` heading there are, if no two share a vocabulary."""
    texts = [words_in(part.text) for part in sections(truth)[1] if part.level == 1]
    # Short words are the ones that any two texts have in common.
    topics = [
        {word for word in text if len(word) > 4} for text in texts if len(text) >= _TOPIC_WORDS
    ]
    pairs = combinations(topics[:_TOPICS_UP_TO], 2)
    is_apart = all(likeness(*pair) < _UNRELATED_BELOW for pair in pairs)
    return len(topics) if len(topics) > 2 and all(topics) and is_apart else 0
