"""Every link in current text must lead somewhere. The past, in timelines, may be wrong.

In a vault, people link to notes that they have yet to write, so there it is only a warning.
"""

import re
from collections.abc import Collection
from functools import cache

from brain_git.errors import suggest
from brain_git.findings import Finding, Severity
from brain_git.formats.links import Link, name
from brain_git.formats.page import Page
from brain_git.formats.text import fold
from brain_git.store.rows import as_read, links_in, unpack_links
from brain_git.store.view import View

CHECK = "links"
_SUGGEST_UP_TO = 20
_TYPO_FROM = 88
"""How alike two names must be, in percent, for one to be a slip for the other."""


def check(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The bad links in these files, or in all."""
    findings = []
    severity: Severity = "warn" if view.layout.rules.allows_dangling_links else "fail"
    known = cache(view.catalog.ids)
    for path in _suspects(view, paths):
        page = as_read(view.layout, path, view.page_or_blank(path))
        line = 1
        counted_to = 0
        for link in links_in(page):
            line += page.text.count("\n", counted_to, link.start)
            counted_to = link.start
            if _means_root_page(view, path, link):
                hint = "name a root page in words; links are for pages"
                findings.append(Finding(CHECK, "warn", path, line, f"{link} is a root page", hint))
            elif _is_broken(view, path, link) and not _is_project_field(page, link):
                hint = "create that page, or correct the link"
                if link.wiki and len(findings) < _SUGGEST_UP_TO:
                    hint = _suggestion(view, link, known(), hint)
                findings.append(Finding(CHECK, severity, path, line, broken(link), hint))
    return findings


def _suggestion(view: View, link: Link, known: list[str], otherwise: str) -> str:
    """The hint for a broken link. Where it may be to an unwritten note, only a typo is mended."""
    if not view.layout.rules.allows_dangling_links:
        return suggest(link.target, known, otherwise)
    from rapidfuzz import fuzz, process

    typed = link.target.rpartition("/")[2]
    near = process.extract(typed, known, scorer=fuzz.ratio, processor=fold, score_cutoff=_TYPO_FROM)
    close = [other for other, _, _ in near if _serials(other) == _serials(typed)]
    return suggest(typed, close, otherwise)


def _serials(title: str) -> list[str]:
    """The numbers and lone letters of a name. They tell `Week 2` from `Week 3`, and are no typo."""
    return re.findall(r"\d+|\b(?:[a-z]|[ivx]+)\b", fold(title))


def broken(link: Link) -> str:
    """The message of the finding for a link that leads nowhere."""
    return f"broken link {link}"


def _is_project_field(page: Page, link: Link) -> bool:
    """Whether a link is the `project:` of a diary entry's header, which needs no page."""
    from brain_git.formats import diary

    project = diary.project(page.header.fields)
    return link.start < page.header.body_start and name(link.target) == name(project)


def _suspects(view: View, paths: Collection[str] | None) -> list[str]:
    """The files in which something that looks like a link is bad. Only these need parsing."""
    doubtful = view.catalog.doubtful_links() if paths is None else view.catalog.links(paths)
    candidates = []
    for path, packed in doubtful:
        candidates += [(path, link) for link in unpack_links(packed)]
    view.resolver.prepare(candidates)
    suspects = set()
    for path, link in candidates:
        if _means_root_page(view, path, link) or _is_broken(view, path, link):
            suspects.add(path)
    return sorted(suspects)


def _means_root_page(view: View, source: str, link: Link) -> bool:
    """Whether a wiki link leads to a root page and to nothing else."""
    targets = view.resolver.resolve(source, link) if link.wiki else []
    return bool(targets) and all(row.role == "root" for row in targets)


def _is_broken(view: View, source: str, link: Link) -> bool:
    """Whether a link in the file `source` points into the brain, and finds nothing there."""
    if view.resolver.resolve(source, link):
        return False
    if link.wiki:
        return True
    places = view.resolver.places(source, link)
    if view.layout.rules.links_as_obsidian:
        is_there = any(_has_file_or_folder(view, place) for place in places)
        return not is_there and view.layout.holds(places[0])
    # `/blog/about.html` is some web site's address; `/people/editor.md` starts at the wiki.
    from_wiki = link.target.startswith("/") and link.target.endswith(".md")
    meant = places[1] if from_wiki else places[0]
    if not view.layout.holds(meant) or any(map(view.catalog.has_files_in, places)):
        return False
    # Agents often spell a source file from the repository's top.
    from_top = link.target.lstrip("/")
    return _climbs(from_top) or not view.snapshot.exists(from_top)


def _has_file_or_folder(view: View, path: str) -> bool:
    """Whether the brain has a file or a folder at a path inside the repository."""
    if _climbs(path):
        return False
    return view.catalog.has_files_in(path) or view.snapshot.exists(path)


def _climbs(path: str) -> bool:
    """Whether a path has a `..` in it, and so may lead out of the repository."""
    return ".." in path.split("/")
