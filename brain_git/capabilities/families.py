"""Sorting skills into verb families by keyword. No model is asked."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import FormatError, errors_in, suggest
from brain_git.formats import yaml_read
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
_POINTS = {"telling": (8, 6, 3), "loose": (3, 2, 1)}
"""For a keyword in the name, in the first sentence, and later."""
_LATER = 2
"""The place after the first sentence, where a keyword counts only once."""
_ENOUGH = 6
"""The points that a family needs."""
_LEAD = 1.5
"""It also needs this many times the points of the next."""
_MAX_DESCRIPTION = 10_000
_UNSPACED = re.compile(r"([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff])")


class Rule(NamedTuple):
    family: str
    keyword: str
    forms: tuple[str, str]


class Classifier:
    def __init__(self, view: View) -> None:
        path = view.layout.path(OWN_KEYWORDS)
        with errors_in(path):
            self._own = list(_rules(yaml_read.load(view.text(path) or "") or []))
        tables = yaml_read.load(Path(__file__).with_name("keywords.yaml").read_text("utf-8"))
        shipped = []
        for kind, points in _POINTS.items():
            shipped += [(rule, points) for rule in _rules(tables[kind])]
        self._shipped = sorted(shipped, key=lambda pair: -len(pair[0].keyword))

    def classify(self, name: str, description: str) -> tuple[str, str]:
        """A skill's family, and the keyword that counted most.

        One of the user's keywords settles it. Ours only add up to a case, which may be too weak.
        """
        description = description[:_MAX_DESCRIPTION]
        for text in _places(name, description):
            for rule in self._own:
                if any(form in text for form in rule.forms):
                    return rule.family, rule.keyword
        name = name.removeprefix("git-brain-")  # It says whose the skill is, not what it does.
        evidence = self._evidence(_places(name, _DENIAL.sub(". ", description)))
        totals = Counter(dict.fromkeys(FAMILIES, 0))
        for rule, points in evidence.items():
            totals[rule.family] += points
        (family, best), (_, second) = totals.most_common(2)
        if best < max(_ENOUGH, second * _LEAD):
            return UNCLASSIFIED, ""
        keywords = [rule.keyword for rule, _ in evidence.most_common() if rule.family == family]
        return family, keywords[0]

    def _evidence(self, texts: list[str]) -> Counter[Rule]:
        """Each keyword's points. A phrase uses up its words: `code review` is not also `code`."""
        found = Counter[Rule]()
        for place, text in enumerate(texts):
            for rule, points in self._shipped:
                if any(form in text for form in rule.forms):
                    found[rule] += 0 if place == _LATER and rule in found else points[place]
                    text = re.sub("|".join(rule.forms), "--", text)
        return found


def _places(name: str, description: str) -> list[str]:
    """The words of the name, of the first sentence and of the rest."""
    opening, *rest = _SENTENCE_END.split(description, maxsplit=1)
    return [f"-{_words(text)}-" for text in (name, opening, "".join(rest))]


def _words(text: str) -> str:
    """A text's words joined by hyphens. In a script with no spaces, each character is one."""
    return slug(_UNSPACED.sub(r" \1 ", re.sub(r"['’]", " ", text)))


def _forms(words: str) -> tuple[str, str]:
    """A keyword and its plural, between the hyphens that mark whole words."""
    if re.search(r"[^aeiou]y$", words):
        return f"-{words}-", f"-{words[:-1]}ies-"
    return f"-{words}-", f"-{words}{'es' if words.endswith(('s', 'x', 'ch', 'sh')) else 's'}-"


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
                words = _words(keyword)
                if words:
                    yield Rule(family, keyword, _forms(words))
