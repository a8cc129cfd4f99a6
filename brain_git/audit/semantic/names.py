"""NAMING: names that are hard to type, or that say nothing."""

import posixpath
import re
from collections.abc import Iterator

from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.survey import ASK_NAME, Survey
from brain_git.formats import diary
from brain_git.formats.text import fold, slug
from brain_git.store.rows import Row, home

_GENERIC = re.compile(
    r"(readme|licen[cs]e|untitled|unnamed|new|temp|tmp|misc|stuff|copy|draft|doc|document|file"
    r"|page|note|(new|untitled)-(note|file|document|page))-?\d*"
)
_CODE = re.compile(r"(?=.*\d)[A-Z\d.-]+")
"""An identifier from elsewhere, like RFC-9110, keeps the spelling that people search for."""
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def naming(survey: Survey) -> Iterator[Issue]:
    """Files come first and folders deepest first, so that no fix moves what a later one names."""
    entries = (row for row in survey.files if row.role == "diary" and not row.broken)
    for row in (*survey.pages, *entries):
        if home(row.path) == row.path and (found := _file(survey, row)):
            yield found
    for folder in sorted(survey.below, key=lambda path: (-path.count("/"), path)):
        name = posixpath.basename(folder)
        has_pages = any(row.role in ("page", "guide") for row in survey.below[folder])
        if folder.startswith(f"{survey.layout.wiki}/") and has_pages and (why := _fault(name)):
            yield issue("naming", folder, why, [_rename(tidy(name)), _rename(slug(name)), ASK_NAME])


def tidy(name: str) -> str:
    return slug(_HUMP.sub("-", name))[:80].rstrip("-")


def _file(survey: Survey, row: Row) -> Issue | None:
    if row.role == "diary":
        return _entry(survey, row)
    by_title = None if _GENERIC.fullmatch(tidy(row.title)) else _rename(tidy(row.title))
    index = f"{posixpath.dirname(row.path)}/index.md"
    if fold(row.id) == "readme" and index not in survey.paths:
        return None  # It is MISPLACED: it should be the index.
    if _GENERIC.fullmatch(slug(row.id)):
        vague = f"{row.id!r} says nothing about what the file holds"
        is_entity = survey.layout.role(index) == "page" and index in survey.paths
        merge = Action("merge", f"merge it into {index}", index) if is_entity else None
        actions = [by_title, merge, ASK_NAME, survey.removal(row)]
        return issue("naming", row.path, vague, actions)
    if why := _fault(row.id):
        # A name that the title spells the same way is one word, like GitHub.
        name = slug(row.id) if row.id in survey.page(row).title.split() else tidy(row.id)
        return issue("naming", row.path, why, [_rename(name), by_title, ASK_NAME])
    return None


def _entry(survey: Survey, row: Row) -> Issue | None:
    day, rest = diary.split_name(row.id)
    if not day and survey.kind_for(fold(survey.page(row).get("type"))):
        return None  # It is MISPLACED: an entity, not an event.
    when = day or diary.born(survey.page(row)) or survey.today
    proper = posixpath.basename(diary.relative_path(when, tidy(rest)))[:-3]
    why = _fault(rest)
    if not row.id.startswith(f"{day}-") and row.id != str(day):
        why = "a diary entry's name starts with its day, like 2026-06-22-"
    return issue("naming", row.path, why, [_rename(proper), ASK_NAME]) if why else None


def _fault(name: str) -> str | None:
    faults = {"capitals": name != name.lower(), "underscores": "_" in name, "spaces": " " in name}
    if not any(faults.values()) or _CODE.fullmatch(name):
        return None
    found = " and ".join(fault for fault, present in faults.items() if present)
    return f"the name has {found}; lower case and hyphens are easier to guess and to link"


def _rename(name: str) -> Action | None:
    return Action("rename", f"rename it to {name}", name) if name else None
