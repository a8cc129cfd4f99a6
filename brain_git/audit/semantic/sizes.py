"""STUB and BLOAT: pages that hold too little, or too much."""

import re
from collections.abc import Iterator
from itertools import combinations

from brain_git.audit.semantic.actions import sections
from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.survey import (
    ARCHIVE,
    ENRICH,
    REWRITE,
    Survey,
    is_record,
    likeness,
    words_in,
)
from brain_git.formats import yaml_read
from brain_git.formats.text import count
from brain_git.store.rows import Row, home

STUB_BELOW = 20
BLOAT_ABOVE = 3000

_LISTED_LINK = re.compile(r"^[ \t]*(?:[-*+]|\d+\.) +\[(?![ xX]\])", re.M)
_TOPIC_WORDS = 100
_TOPICS_UP_TO = 12
_UNRELATED_BELOW = 0.04
_BOOKKEEPING = {"id", "title", "type", "category", "status", "tags", "covers", "project", "date"}


def stub(survey: Survey) -> Iterator[Issue]:
    for row in survey.pages:
        measure = survey.measures[row.path]
        if measure.words >= STUB_BELOW or measure.has_media or survey.has_siblings(row):
            continue
        if (measure.words and is_record(row)) or _is_hub(survey, row):
            continue
        if measure.words + _words_elsewhere(survey, row) < STUB_BELOW:
            amount = f"only {count(measure.words, 'word')}" if measure.words else "no text"
            why = f"it has {amount}, so whoever opens it learns little"
            yield issue("stub", row.path, why, [ENRICH, survey.removal(row)])


def bloat(survey: Survey) -> Iterator[Issue]:
    for row in survey.pages:
        words = survey.measures[row.path].words
        if words < 3 * _TOPIC_WORDS:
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
        is_file = survey.layout.kind(row.path) and home(row.path) == row.path
        actions = [split if parts > 1 else None, promote if is_file else None]
        yield issue("bloat", row.path, why, [*actions, REWRITE, ARCHIVE])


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
