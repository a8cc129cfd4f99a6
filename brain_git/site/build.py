"""From a brain to the files of its site."""

import math
import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from brain_git import progress
from brain_git.capabilities.families import FAMILIES
from brain_git.formats.text import count, printable
from brain_git.pages.diary.entries import PENDING
from brain_git.research.report import SEVERITIES
from brain_git.site import lists, review, scripts
from brain_git.site.documents import Document, Library
from brain_git.site.lists import PageGroup
from brain_git.site.panels import Panels
from brain_git.store.layout import ROOT_PAGES
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

_HERE = Path(__file__).parent
_ORBIT = 14
"""The most neighbours drawn around a page."""
_SCREENS = {
    "Overview": "index.html",
    "Review": "review.html",
    "Graph": "graph.html",
    "Agenda": "agenda.html",
    "Skills": "skills.html",
    "Health": "health.html",
    "Risks": "risks.html",
    "History": "history.html",
}


class MenuItem(NamedTuple):
    """An item of the navigation, with a count that its tone (`warn` or `fail`) colours."""

    name: str
    url: str
    number: int = 0
    tone: str = ""


def render(workspace: Workspace, view: View, library: Library, shown: Panels) -> dict[str, bytes]:
    """Every file of the site, by its path in it."""
    everything = lists.everything(list(library.documents.values()))
    groups = lists.tree(everything)
    shared = {
        "name": workspace.home.top.name,
        "at": workspace.options.at,
        "now": view.now,
        "navigation": _navigation(everything, shown),
        "everything": everything,
        "groups": groups,
        "by_path": library.documents,
        "panels": shown,
        "likely_wrong": shown.likely_wrong,
    }
    texts = scripts.data_scripts(everything.documents, groups)
    texts |= _screens(_environment(shared), everything, groups)
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    static = {f"static/{file.name}": file.read_bytes() for file in (_HERE / "static").iterdir()}
    return files | static | library.pictures


def _screens(
    environment: Environment, everything: PageGroup, groups: dict[tuple[str, ...], PageGroup]
) -> Iterator[tuple[str, str]]:
    """The address and the HTML of each panel, each part of a list, and each page."""

    @cache
    def frame(section: str, up: str) -> Markup:
        return Markup(environment.get_template("frame.html").render(section=section, up=up))

    def screen(url: str, template: str, section: str, **values: Any) -> tuple[str, str]:
        up = "../" * url.count("/")
        values["frame"] = frame(section, up)
        html = environment.get_template(template).render(section=section, up=up, **values)
        return url, printable(html)

    documents = everything.documents
    highlights = _highlights(documents)
    for section, url in _SCREENS.items():
        yield screen(url, url, section, **highlights)
    for group in (everything, *groups.values()):
        initials = group.initials()
        for number, part in group.screens():
            values = {"group": group, "screen": number, "documents": part, "initials": initials}
            yield screen(group.url(number), "list.html", "Pages", **values)
    for document in progress.track(documents, "Laying out pages", len(documents)):
        yield screen(document.url, "page.html", "Pages", document=document, orbit=_orbit(document))


def _navigation(everything: PageGroup, shown: Panels) -> list[MenuItem]:
    """The items of the menu, with their counts of pages, due tasks, skills and failures."""
    sections = {name: MenuItem(name, url) for name, url in _SCREENS.items()}
    sections["Review"] = sections["Review"]._replace(number=len(shown.likely_wrong), tone="warn")
    agenda = shown.agenda.data
    if agenda:
        tone = "fail" if agenda.late else "warn"
        due = len(agenda.late + agenda.today)
        sections["Agenda"] = sections["Agenda"]._replace(number=due, tone=tone)
    if shown.skills.data:
        sections["Skills"] = sections["Skills"]._replace(number=len(shown.skills.data.cards))
    if shown.health.data:
        failures = sum(finding.severity == "fail" for finding in shown.health.data.findings)
        sections["Health"] = sections["Health"]._replace(number=failures, tone="fail")
    overview, *rest = sections.values()
    return [overview, MenuItem("Pages", everything.url(), len(everything.documents)), *rest]


def _highlights(documents: list[Document]) -> dict[str, Any]:
    """What the overview shows: reversals, the latest and the root pages, and a count of links."""
    updated = {one: one.updated for one in documents if one.updated and one.row.role == "page"}
    latest_first = sorted(updated, key=lambda document: updated[document], reverse=True)
    roots = {one.row.id: one for one in documents if one.row.role == "root"}
    return {
        "overturned": review.overturned(documents),
        "recent": latest_first[:6],
        "roots": [roots[slug] for slug in ROOT_PAGES if slug in roots],
        "link_count": sum(len(one.links) for one in documents),
    }


def _orbit(document: Document) -> list[tuple[Document, int, int]]:
    """A page's neighbours, each with its x and y on an ellipse around the page."""
    neighbours = list(dict.fromkeys(document.backlinks[:_ORBIT] + document.links[:_ORBIT]))[:_ORBIT]
    placed = []
    for number, neighbour in enumerate(neighbours):
        angle = math.tau * number / len(neighbours) - 0.5
        placed.append((neighbour, round(85 * math.cos(angle)), round(55 * math.sin(angle))))
    return placed


def _environment(shared: dict[str, Any]) -> Environment:
    """Jinja, with our templates and filters, and the values that every screen shares."""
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
    """A day as a `<time>` element."""
    return Markup(f'<time datetime="{day.isoformat()}">{day.day} {day:%b} {day.year}</time>')


def _code_spans(text: str) -> Markup:
    """A message of ours, with its `commands` set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
