"""Headers and sections: can each file be read as what it claims to be?"""

from collections.abc import Collection, Iterator
from dataclasses import replace

from brain_git import progress
from brain_git.errors import FormatError
from brain_git.findings import Finding
from brain_git.formats import decisions
from brain_git.formats.categories import CATEGORIES, STATUSES
from brain_git.formats.links import stem
from brain_git.formats.page import TIMELINE_MARKER, TRUTH_MARKER, Page
from brain_git.formats.text import fold, line_at
from brain_git.store.layout import AUTHORED
from brain_git.store.rows import Row
from brain_git.store.view import View

HEADERS = "frontmatter"
SECTIONS = "sections"


def check(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The faults in the headers and sections of these files, or of all that people write."""
    rows = view.catalog.with_role(AUTHORED) if paths is None else view.catalog.at(paths)
    rows = [row for row in rows if row.role in AUTHORED]
    findings = list(_twins(view, rows))
    if view.layout.rules.forgives_plain_notes:
        rows = [row for row in rows if row.broken or has_truth(view, row.path)]
    for row in progress.track(rows, "Checking pages", len(rows)):
        try:
            page = view.page(row.path)
        except FormatError as error:
            findings.append(error.finding(HEADERS))
            continue
        if page.header.error:
            findings.append(page.header.error.at(row.path).finding(HEADERS))
        elif row.collection == view.layout.pages:
            findings += _header(row, page)
        if row.role == "page":
            findings += _sections(row, page, required=row.collection == view.layout.pages)
    return forgive_notes(view, findings)


def has_truth(view: View, path: str) -> bool:
    """Whether a file is a page with a compiled truth, as opposed to a plain note."""
    if view.layout.role(path) != "page":
        return False
    data = view.snapshot.read(path) or b""
    if b"compiled_truth" not in data.lower():
        return False
    return bool(view.page_or_blank(path).truth_marker)


def forgive_notes(view: View, findings: list[Finding]) -> list[Finding]:
    """The findings, with those on a vault's plain notes lowered to warnings."""
    if not view.layout.rules.forgives_plain_notes:
        return findings
    judged = []
    for finding in findings:
        if has_truth(view, finding.path or ""):
            judged.append(finding)
        else:
            judged.append(replace(finding, severity="warn"))
    return judged


def _twins(view: View, rows: list[Row]) -> Iterator[Finding]:
    """Report pages whose paths differ only in case: not every system can check out both."""
    pages = [row for row in rows if row.role == "page"]
    first: dict[str, str] = {}
    asked = {row.path for row in pages}
    for row in view.catalog.named({row.name for row in pages}):
        key = fold(row.path) if view.layout.rules.links_as_obsidian else stem(row.path)
        twin = first.setdefault(key, row.path)
        if row.role == "page" and twin != row.path and asked & {twin, row.path}:
            message = f"two files are the page {row.id}"
            yield Finding(HEADERS, "fail", row.path, None, message, f"merge it with {twin}")


def _header(row: Row, page: Page) -> Iterator[Finding]:
    """Warn of a missing title, a wrong id, and an unknown category or status."""

    def warn(message: str, hint: str) -> Finding:
        return Finding(HEADERS, "warn", row.path, 1, message, hint)

    if not page.title:
        yield warn("the page has no title", "add `title:` to its header")
    if row.alias and row.alias == fold(page.get("id")):
        yield warn("the id is not the file's name", f"set `id: {row.id}`, or rename the page")
    if not page.get("type") and row.category not in CATEGORIES:
        problem = f"unknown category {row.category!r}" if row.category else "no category"
        yield warn(problem, f"set `category:` to one of: {', '.join(CATEGORIES)}")
    if row.status not in STATUSES and not (row.retired or decisions.is_record(row.path, page)):
        yield warn(f"unknown status {row.status!r}", f"use one of: {', '.join(STATUSES)}")


def _sections(row: Row, page: Page, *, required: bool) -> Iterator[Finding]:
    """Report a truth without a timeline and, if they are `required`, a page with neither."""
    if page.truth_marker and not page.timeline_marker:
        line = line_at(page.text, page.truth_marker[0])
        hint = f"restore the `{TIMELINE_MARKER}` section from git's history"
        yield Finding(SECTIONS, "fail", row.path, line, "the truth has no timeline", hint)
    elif required and not page.truth_marker and not page.timeline_marker:
        hint = f"`git brain update-truth --id {row.id}` gives it `{TRUTH_MARKER}` and a timeline"
        yield Finding(SECTIONS, "warn", row.path, 1, "the page has no sections", hint)
