"""What the search and the graph read, as scripts: a page on disk may not fetch JSON."""

import json
import unicodedata

from brain_git.site.documents import Document
from brain_git.site.lists import Group


def scripts(documents: list[Document], groups: dict[str, Group]) -> dict[str, str]:
    place = {document: number for number, document in enumerate(documents)}
    pages = [
        {
            "url": document.url,
            "title": _composed(document.title),
            "group": document.group,
            "tone": groups[document.group].colour,
            "archived": document.row.status == "archived",
            "links": [place[other] for other in document.links],
        }
        for document in documents
    ]
    texts = [
        {
            "id": document.row.id,
            "tags": list(map(_composed, document.row.tag_list)),
            "text": _composed(document.body.text),
        }
        for document in documents
    ]
    return {"data/pages.js": _script("pages", pages), "data/texts.js": _script("texts", texts)}


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _script(name: str, value: object) -> str:
    # Browsers parse a JSON string several times faster than the same data as a literal.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return f"brain.data.{name} = JSON.parse({json.dumps(text, ensure_ascii=False)});\n"
