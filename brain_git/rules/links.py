"""Every link in current text must lead somewhere. The past, in timelines, may be wrong.

In a vault, people link to notes that they have yet to write, so there it is only a warning.
"""

from collections.abc import Collection
from functools import cache

from brain_git.errors import suggest
from brain_git.findings import Finding, Severity
from brain_git.formats import diary
from brain_git.formats.links import Link, name
from brain_git.formats.page import Page
from brain_git.store.rows import as_read, links_in, unpack_links
from brain_git.store.view import View

CHECK = "links"
_SUGGEST_UP_TO = 20


def check(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The bad links in these files, or in all."""
    findings = []
    severity: Severity = "warn" if view.layout.vault else "fail"
    known = cache(view.catalog.ids)
    for path in _suspects(view, paths):
        page, line, counted = as_read(view.layout, path, view.page_or_blank(path)), 1, 0
        for link in links_in(page):
            line, counted = line + page.text.count("\n", counted, link.start), link.start
            if _means_root_page(view, path, link):
                hint = "name a root page in words; links are for pages"
                findings.append(Finding(CHECK, "warn", path, line, f"{link} is a root page", hint))
            elif _is_broken(view, path, link) and not _is_project_field(page, link):
                hint = "create that page, or correct the link"
                if link.wiki and len(findings) < _SUGGEST_UP_TO:
                    hint = suggest(link.target, known(), hint)
                findings.append(Finding(CHECK, severity, path, line, broken(link), hint))
    return findings


def broken(link: Link) -> str:
    return f"broken link {link}"


def _is_project_field(page: Page, link: Link) -> bool:
    """A project that diary entries name needs no page."""
    project = diary.project(page.header.fields)
    return link.start < page.header.body_start and name(link.target) == name(project)


def _suspects(view: View, paths: Collection[str] | None) -> list[str]:
    """The files with a candidate that does not resolve. Only these need the Markdown parser."""
    doubtful = view.catalog.doubtful_links() if paths is None else view.catalog.links(paths)
    pairs = [(path, link) for path, packed in doubtful for link in unpack_links(packed)]
    view.resolver.prepare(pairs)
    return sorted(
        {
            path
            for path, link in pairs
            if _means_root_page(view, path, link) or _is_broken(view, path, link)
        }
    )


def _means_root_page(view: View, source: str, link: Link) -> bool:
    targets = view.resolver.resolve(source, link) if link.wiki else []
    return bool(targets) and all(row.role == "root" for row in targets)


def _is_broken(view: View, source: str, link: Link) -> bool:
    if view.resolver.resolve(source, link):
        return False
    if link.wiki:
        return True
    places = view.resolver.places(source, link)
    if view.layout.vault:
        is_there = any(
            view.catalog.has_files_in(at) or view.snapshot.exists(at)
            for at in places
            if ".." not in at.split("/")
        )
        return not is_there and view.layout.holds(places[0])
    # `/blog/about.html` is some web site's address; `/people/editor.md` starts at the wiki.
    from_wiki = link.target.startswith("/") and link.target.endswith(".md")
    in_brain = view.layout.holds(places[1 if from_wiki else 0])
    from_top = link.target.lstrip("/")
    return (
        in_brain
        and not any(map(view.catalog.has_files_in, places))
        # Agents often spell a source file from the repository's top.
        and (".." in from_top.split("/") or not view.snapshot.exists(from_top))
    )
