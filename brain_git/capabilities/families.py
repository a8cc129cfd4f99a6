"""Sorting skills into verb families by keyword. No model is asked."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import FormatError, errors_in, suggest
from brain_git.formats import words, yaml_read
from brain_git.formats.text import slug
from brain_git.store.view import View

UNCLASSIFIED = "unclassified"
FAMILIES = {
    "image": "Images and design",
    "email_draft": "Mail, messages and drafts",
    "meeting_action": "Meetings and their actions",
    "browse_web": "Browsing and research",
    "memory_ops": "Memory and notes",
    "code_gen": "Code",
    "schedule": "Calendars and schedules",
    "compute": "Data, documents and machines",
    "audit": "Audits and tests",
    "publish": "Publishing",
    UNCLASSIFIED: "Unclassified",
}
"""Each with its title, in the order in which they are shown."""
OWN_KEYWORDS = "boot/capabilities.yaml"

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|[。！？]")
_DENIAL = re.compile(
    r"\b(?:not|never|don['’]t|rather than|instead of|without|except)\b.*?(?:[.;)!?](?!\w)|$)", re.I
)
"""What a skill is not for, up to the end of its clause."""
_POINTS = {"telling": (8, 6, 2), "loose": (3, 2, 1)}
"""For a keyword in the name, in the first sentence, and later."""
_LATER = 2
"""The place after the first sentence, where a keyword counts only once."""
_ENOUGH = 3
"""The points that a family needs."""
_LEAD = 1.2
"""It also needs this many times the points of the next."""
_ARTICLES = ("a", "an", "the", "your")
_MAX_DESCRIPTION = 10_000


class Rule(NamedTuple):
    family: str
    keyword: str


class Classifier:
    def __init__(self, view: View) -> None:
        path = view.layout.path(OWN_KEYWORDS)
        with errors_in(path):
            self._own = list(_rules(yaml_read.load(view.text(path) or "") or []))
        tables = yaml_read.load(Path(__file__).with_name("keywords.yaml").read_text("utf-8"))
        self._points: dict[Rule, tuple[int, int, int]] = {}
        for kind, points in _POINTS.items():
            self._points |= dict.fromkeys(_rules(tables[kind]), points)
        keywords = [rule.keyword for rule in (*self._own, *self._points)]
        self._analyser = words.Analyser()
        self._analyser.learn(words.split(" ".join(keywords)))
        self._terms = {keyword: self._line(keyword) for keyword in keywords}
        self._longest_first = sorted(self._points, key=lambda rule: -len(rule.keyword))

    def classify(self, name: str, description: str) -> tuple[str, str]:
        """A skill's family, and the keyword that counted most.

        One of the user's keywords settles it. Ours only add up to a case, which may be too weak.
        """
        description = description[:_MAX_DESCRIPTION]
        name = name.rpartition(":")[2]  # A plugin's name says little of each of its skills.
        for text in self._places(name, description):
            for rule in self._own:
                if self._terms[rule.keyword] in text:
                    return rule.family, rule.keyword
        name = name.removeprefix("git-brain-")  # It says whose the skill is, not what it does.
        evidence = self._evidence(self._places(name, _DENIAL.sub(". ", description)))
        totals = Counter(dict.fromkeys(FAMILIES, 0))
        for rule, points in evidence.items():
            totals[rule.family] += points
        (family, best), (_, second) = totals.most_common(2)
        if best < _ENOUGH or best < second * _LEAD:
            return UNCLASSIFIED, ""
        keywords = [rule.keyword for rule, _ in evidence.most_common() if rule.family == family]
        return family, keywords[0]

    def _evidence(self, texts: list[str]) -> Counter[Rule]:
        """Each keyword's points. A phrase uses up its words: `code review` is not also `code`."""
        found = Counter[Rule]()
        for place, text in enumerate(texts):
            for rule in self._longest_first:
                terms = self._terms[rule.keyword]
                if terms not in text:
                    continue
                if place != _LATER or rule not in found:
                    found[rule] += self._points[rule][place]
                text = text.replace(terms, "|")
        return found

    def _places(self, name: str, description: str) -> list[str]:
        """The terms of the name, of the first sentence and of the rest."""
        opening, *rest = _SENTENCE_END.split(description, maxsplit=1)
        return [self._line(text) for text in (name, opening, "".join(rest))]

    def _line(self, text: str) -> str:
        """A text's terms without its articles, so that `draws an image` has `draw image`."""
        kept = [word for word in words.split(words.composed(text)) if word.lower() not in _ARTICLES]
        return words.padded(self._analyser.terms(kept))


def _rules(data: object) -> Iterator[Rule]:
    """Read a table of `FAMILY: [KEYWORD…]` pairs, or a list of such tables."""
    rows = data if isinstance(data, list) else [data]
    for row in rows:
        if not isinstance(row, dict) or any(isinstance(value, dict) for value in row.values()):
            raise FormatError("this is no table of keywords", "write lines like `audit: [fuzz]`")
        for name, keywords in row.items():
            family = slug(name).replace("-", "_")
            if family not in FAMILIES:
                known = f"use one of: {', '.join(FAMILIES)}"
                raise FormatError(f"unknown verb family {name!r}", suggest(name, FAMILIES, known))
            for keyword in yaml_read.as_list(keywords):
                if words.split(keyword):
                    yield Rule(family, keyword)
