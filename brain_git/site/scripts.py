"""What the search and the graph read. A page on disk cannot fetch JSON, only scripts."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from brain_git.formats import words
from brain_git.site.documents import Document
from brain_git.site.lists import PageGroup
from brain_git.store.layout import page_id

_CHINESE = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff1f\U00020000-\U0003ffff"
_WRAP = re.compile(f" (?<=[{_CHINESE}] )(?=[{_CHINESE}])")
"""What a line end leaves inside a Chinese or Japanese sentence."""


def data_scripts(
    documents: list[Document], groups: Mapping[tuple[str, ...], PageGroup]
) -> dict[str, str]:
    """The files of `data/`, by their path in the site."""
    number_of = {document: number for number, document in enumerate(documents)}
    pages = []
    texts = []
    for document in documents:
        page = {
            "url": document.url,
            "title": words.composed(document.title),
            "group": document.group,
            "tone": groups[document.folder].colour,
            "archived": bool(document.row.retired),
            "state": document.state,
            "status": document.task.state if document.task else document.status,
            "links": [number_of[other] for other in document.links],
        }
        pages.append(page)
        texts.append(_searched(document))
    vocabulary = {"stop": words.stop_words(), "forms": _forms(_prose(documents, texts))}
    return {
        "data/pages.js": _script("pages", pages),
        "data/texts.js": _script("texts", texts),
        "data/words.js": _script("words", vocabulary),
    }


def _searched(document: Document) -> dict[str, Any]:
    """All that a search looks through for one document, beside its title."""
    claims = []
    for event in document.events:
        if event.is_overturning:
            claims.append([_tidy(event.reverses.striptags()), _tidy(event.summary.striptags())])
    return {
        "names": list(map(words.composed, _names(document))),
        "tags": list(map(words.composed, document.row.tag_list)),
        "text": _tidy(" ".join([document.text, *_values(document)]).strip()),
        "covers": document.covers,
        "overturned": claims,
    }


def _tidy(text: str) -> str:
    """The text with whole letters, and with no space between two Chinese characters."""
    return text if text.isascii() else _WRAP.sub("", words.composed(text))


def _names(document: Document) -> list[str]:
    """What else a page is called: its id, its file, its first H1 and its aliases."""
    row = document.row
    names = (row.id, page_id(row.path), row.alias, row.heading, *row.alias_list)
    return [name for name in dict.fromkeys(names) if name and name != document.title]


def _values(document: Document) -> list[str]:
    """The values of a document's properties, as plain text."""
    texts = []
    for values in document.properties.values():
        texts += [value.striptags() for value in values]
    return texts


def _prose(documents: list[Document], texts: list[dict[str, Any]]) -> Iterable[str]:
    """Each text in which a word may be searched for."""
    for document, text in zip(documents, texts, strict=True):
        yield " ".join([document.title, *text["names"], *text["tags"], text["text"]])
        yield from map(" ".join, text["overturned"])


def _forms(texts: Iterable[str]) -> dict[str, str]:
    """The words in Latin letters that these texts have, by the term that `search` makes of them."""
    chunks = set()
    for text in texts:
        chunks.update(text.lower().split())
    spelled = {words.plain(word) for word in words.split(" ".join(chunks))}
    spelled.update(words.irregular_forms())
    vocabulary = sorted(word for word in spelled if word.isascii() and word.isalpha())
    by_term = defaultdict(list)
    for word, term in zip(vocabulary, words.Analyser().terms(vocabulary), strict=True):
        by_term[term].append(word)
    return {term: " ".join(forms) for term, forms in by_term.items()}


def _script(name: str, value: object) -> str:
    """A script that sets `brain.data.NAME` to a value."""
    # Browsers parse a JSON string several times faster than the same data as a literal.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return f"brain.data.{name} = JSON.parse({json.dumps(text, ensure_ascii=False)});\n"
