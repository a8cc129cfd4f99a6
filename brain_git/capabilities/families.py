"""Sorting skills into verb families by keyword. No model is asked."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import FormatError, suggest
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
_UNSPACED = re.compile(r"([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff])")


class Rule(NamedTuple):
    family: str
    keyword: str
    forms: tuple[str, str]


class Classifier:
    def __init__(self, view: View) -> None:
        path = view.layout.path(OWN_KEYWORDS)
        try:
            self._own = list(_rules(yaml_read.load(view.text(path) or "") or []))
        except FormatError as error:
            raise error.at(path) from None
        shipped = yaml_read.load(Path(__file__).with_name("keywords.yaml").read_text("utf-8"))
        self._telling, self._loose = (
            list(_rules(shipped["telling"])),
            list(_rules(shipped["loose"])),
        )

    def classify(self, name: str, description: str) -> tuple[str, str]:
        """A skill's family, and the keyword that decided it.

        The user's table outranks ours. The name and the opening sentence are asked before the rest,
        which tends to list examples and what the skill is not for.
        """
        opening = _SENTENCE_END.split(description, maxsplit=1)[0]
        for table, texts in (
            (self._own, (name, opening, description)),
            (self._telling, (name, opening)),
            (self._loose, (name, opening)),
            (self._telling + self._loose, (description,)),
        ):
            for words in (f"-{_words(text)}-" for text in texts):
                for rule in table:
                    if any(form in words for form in rule.forms):
                        return rule.family, rule.keyword
        return UNCLASSIFIED, ""


def _words(text: str) -> str:
    """In a script that has no spaces, each character counts as a word."""
    return slug(_UNSPACED.sub(r" \1 ", re.sub(r"['’]", " ", text)))


def _forms(words: str) -> tuple[str, str]:
    """A keyword and its plural, between the hyphens that mark whole words."""
    if re.search(r"[^aeiou]y$", words):
        return f"-{words}-", f"-{words[:-1]}ies-"
    return f"-{words}-", f"-{words}{'es' if words.endswith(('s', 'x', 'ch', 'sh')) else 's'}-"


def _rules(data: object) -> Iterator[Rule]:
    """A table is `FAMILY: [KEYWORD…]` pairs, or a list of them if a family is to come twice."""
    for row in data if isinstance(data, list) else [data]:
        if not isinstance(row, dict) or any(isinstance(value, dict) for value in row.values()):
            raise FormatError("this is no table of keywords", "write lines like `audit: [fuzz]`")
        for name, keywords in row.items():
            if (family := slug(name).replace("-", "_")) not in FAMILIES:
                known = f"use one of: {', '.join(FAMILIES)}"
                raise FormatError(f"unknown verb family {name!r}", suggest(name, FAMILIES, known))
            for keyword in yaml_read.as_list(keywords):
                if words := _words(keyword):
                    yield Rule(family, keyword, _forms(words))
