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


class Keyword(NamedTuple):
    """A word or phrase that speaks for a family."""

    family: str
    text: str


class Classifier:
    """Gives a skill its family, by the user's keywords and then by the built-in ones."""

    def __init__(self, view: View) -> None:
        path = view.layout.path(OWN_KEYWORDS)
        with errors_in(path):
            self._own = list(_keywords(yaml_read.load(view.text(path) or "") or []))
        tables = yaml_read.load(Path(__file__).with_name("keywords.yaml").read_text("utf-8"))
        self._points: dict[Keyword, tuple[int, int, int]] = {}
        for kind, points in _POINTS.items():
            self._points |= dict.fromkeys(_keywords(tables[kind]), points)
        texts = [keyword.text for keyword in (*self._own, *self._points)]
        self._analyser = words.Analyser()
        self._analyser.learn(words.split(" ".join(texts)))
        self._terms = {text: self._terms_of(text) for text in texts}
        self._longest_first = sorted(self._points, key=lambda keyword: -len(keyword.text))

    def classify(self, name: str, description: str) -> tuple[str, str]:
        """A skill's family, and the keyword that counted most.

        One of the user's keywords settles it. The built-in ones give points, which may not suffice.
        """
        description = description[:_MAX_DESCRIPTION]
        name = name.rpartition(":")[2]  # A plugin's name says little of each of its skills.
        for text in self._places(name, description):
            for keyword in self._own:
                if self._terms[keyword.text] in text:
                    return keyword.family, keyword.text
        name = name.removeprefix("git-brain-")  # It says whose the skill is, not what it does.
        affirmed = _DENIAL.sub(". ", description)
        return _winner(self._evidence(self._places(name, affirmed)))

    def _evidence(self, texts: list[str]) -> Counter[Keyword]:
        """Each keyword's points in the three texts of `_places`.

        A phrase uses up its words: `code review` is not also `code`.
        """
        found = Counter[Keyword]()
        for place, text in enumerate(texts):
            for keyword in self._longest_first:
                terms = self._terms[keyword.text]
                if terms not in text:
                    continue
                if place != _LATER or keyword not in found:
                    found[keyword] += self._points[keyword][place]
                text = text.replace(terms, "|")
        return found

    def _places(self, name: str, description: str) -> list[str]:
        """The terms of the name, of the first sentence and of the rest."""
        opening, *rest = _SENTENCE_END.split(description, maxsplit=1)
        return [self._terms_of(text) for text in (name, opening, "".join(rest))]

    def _terms_of(self, text: str) -> str:
        """A text's terms without its articles, so that `draws an image` has `draw image`."""
        kept = [word for word in words.split(words.composed(text)) if word.lower() not in _ARTICLES]
        return words.padded(self._analyser.terms(kept))


def _winner(evidence: Counter[Keyword]) -> tuple[str, str]:
    """The family that clearly has the most points, and its best keyword. Else unclassified."""
    totals = Counter(dict.fromkeys(FAMILIES, 0))
    for keyword, points in evidence.items():
        totals[keyword.family] += points
    (family, best), (_, second) = totals.most_common(2)
    if best < _ENOUGH or best < second * _LEAD:
        return UNCLASSIFIED, ""
    keywords = [keyword.text for keyword, _ in evidence.most_common() if keyword.family == family]
    return family, keywords[0]


def _keywords(data: object) -> Iterator[Keyword]:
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
                    yield Keyword(family, keyword)
