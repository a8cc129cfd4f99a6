"""From a brain to the files of its site."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from brain_git import progress
from brain_git.capabilities.families import FAMILIES
from brain_git.formats.text import count, printable
from brain_git.pages.diary.entries import PENDING
from brain_git.research.report import SEVERITIES
from brain_git.site import lists
from brain_git.site.documents import Document, Library
from brain_git.site.lists import Group
from brain_git.site.panels import Panels
from brain_git.store.layout import ROOT_PAGES, page_id
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

_HERE = Path(__file__).parent
_ORBIT = 14
"""The most neighbours drawn around a page."""
_SCREENS = {
    "Overview": "index.html",
    "Graph": "graph.html",
    "Agenda": "agenda.html",
    "Skills": "skills.html",
    "Health": "health.html",
    "Risks": "risks.html",
    "History": "history.html",
}


class Section(NamedTuple):
    """An item of the navigation, with a count that its tone (`warn` or `fail`) colours."""

    name: str
    url: str
    number: int = 0
    tone: str = ""


def render(workspace: Workspace, view: View, library: Library, shown: Panels) -> dict[str, bytes]:
    """Every file of the site, by its path in it."""
    everything = lists.everything(list(library.documents.values()))
    groups = lists.by_group(everything.documents)
    shared = {
        "name": workspace.home.top.name,
        "at": workspace.options.at,
        "now": view.now,
        "navigation": _navigation(everything, shown),
        "everything": everything,
        "groups": groups,
        "by_path": library.documents,
        "panels": shown,
    }
    texts = _data_scripts(everything.documents, groups)
    texts |= _screens(_environment(shared), everything, groups)
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    static = {f"static/{file.name}": file.read_bytes() for file in (_HERE / "static").iterdir()}
    return files | static | library.pictures


def _screens(
    environment: Environment, everything: Group, groups: dict[str, Group]
) -> Iterator[tuple[str, str]]:
    def screen(url: str, template: str, section: str, **values: Any) -> tuple[str, str]:
        up = "../" * url.count("/")
        html = environment.get_template(template).render(section=section, up=up, **values)
        return url, printable(html)

    documents = everything.documents
    highlights = _highlights(documents)
    for section, url in _SCREENS.items():
        yield screen(url, url, section, **highlights)
    for group in (everything, *groups.values()):
        for number, part in group.screens():
            values = {"group": group, "screen": number, "documents": part}
            yield screen(group.url(number), "list.html", "Pages", **values)
    for document in progress.track(documents, "Laying out pages", len(documents)):
        yield screen(document.url, "page.html", "Pages", document=document, orbit=_orbit(document))


def _navigation(everything: Group, shown: Panels) -> list[Section]:
    agenda, skills, health = shown.agenda.data, shown.skills.data, shown.health.data
    sections = {name: Section(name, url) for name, url in _SCREENS.items()}
    if agenda:
        tone = "fail" if agenda.late else "warn"
        due = len(agenda.late + agenda.today)
        sections["Agenda"] = sections["Agenda"]._replace(number=due, tone=tone)
    if skills:
        sections["Skills"] = sections["Skills"]._replace(number=len(skills.cards))
    if health:
        failures = sum(finding.severity == "fail" for finding in health.findings)
        sections["Health"] = sections["Health"]._replace(number=failures, tone="fail")
    overview, *rest = sections.values()
    return [overview, Section("Pages", everything.url(), len(everything.documents)), *rest]


def _highlights(documents: list[Document]) -> dict[str, Any]:
    dated = [(one.updated, one) for one in documents if one.updated and one.row.role == "page"]
    roots = {one.row.id: one for one in documents if one.row.role == "root"}
    return {
        "recent": [one for _, one in sorted(dated, key=lambda pair: pair[0], reverse=True)[:6]],
        "roots": [roots[slug] for slug in ROOT_PAGES if slug in roots],
        "link_count": sum(len(one.links) for one in documents),
    }


def _orbit(document: Document) -> list[tuple[Document, int, int]]:
    """A page's neighbours, placed around it."""
    near = list(dict.fromkeys(document.backlinks[:_ORBIT] + document.links[:_ORBIT]))[:_ORBIT]
    angles = (math.tau * number / len(near) - 0.5 for number in range(len(near)))
    return [
        (other, round(85 * math.cos(angle)), round(55 * math.sin(angle)))
        for other, angle in zip(near, angles, strict=True)
    ]


def _data_scripts(documents: list[Document], groups: dict[str, Group]) -> dict[str, str]:
    """What the search and the graph read. A page on disk cannot fetch JSON, only scripts."""
    place = {document: number for number, document in enumerate(documents)}
    pages = [
        {
            "url": document.url,
            "title": _composed(document.title),
            "group": document.group,
            "tone": groups[document.group].colour,
            "archived": bool(document.row.retired),
            "status": document.task.state if document.task else document.status,
            "links": [place[other] for other in document.links],
        }
        for document in documents
    ]
    texts = [
        {
            "names": list(map(_composed, _names(document))),
            "tags": list(map(_composed, document.row.tag_list)),
            "text": _composed(" ".join([document.text, *_values(document)]).strip()),
        }
        for document in documents
    ]
    return {"data/pages.js": _script("pages", pages), "data/texts.js": _script("texts", texts)}


def _names(document: Document) -> list[str]:
    """What else a page is called: its id, its file, its first H1 and its aliases."""
    row = document.row
    names = (row.id, page_id(row.path), row.alias, row.heading, *row.alias_list)
    return [name for name in dict.fromkeys(names) if name and name != document.title]


def _values(document: Document) -> list[str]:
    return [value.striptags() for values in document.properties.values() for value in values]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _script(name: str, value: object) -> str:
    # Browsers parse a JSON string several times faster than the same data as a literal.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return f"brain.data.{name} = JSON.parse({json.dumps(text, ensure_ascii=False)});\n"


def _environment(shared: dict[str, Any]) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= shared | {
        "FAMILIES": FAMILIES,
        "PENDING": PENDING,
        "SEVERITIES": SEVERITIES,
    }
    environment.filters |= {
        "day": _day,
        "number": "{:,}".format,
        "counted": count,
        "code_spans": _code_spans,
    }
    return environment


def _day(day: date) -> Markup:
    return Markup(f'<time datetime="{day.isoformat()}">{day.day} {day:%b} {day.year}</time>')


def _code_spans(text: str) -> Markup:
    """A message of ours, with its `commands` set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
