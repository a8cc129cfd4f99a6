"""NAMING: names that are hard to type, or that say nothing."""

import posixpath
import re
from collections.abc import Iterator

from brain_git.audit.semantic.actions import as_note_name
from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.survey import (
    ASK_NAME,
    CUSTOM_FROM,
    Survey,
    customary,
    folder_of,
    is_record,
)
from brain_git.formats import diary
from brain_git.formats.text import fold, slug
from brain_git.pages.create import id_from
from brain_git.store.rows import Row, home

_GENERIC = re.compile(
    r"(readme|licen[cs]e|untitled|unnamed|new|temp|tmp|misc|stuff|copy|draft|doc|document|file"
    r"|page|note|(new|untitled)-(note|file|document|page))-?\d*"
)
_UNNAMED = re.compile(r"(untitled|unnamed|(new|untitled)-(note|file|document))(-\d{1,3})?")
_COPY = re.compile(r"[ _-]+\(?copy(?: \d+)?\)?$", re.IGNORECASE)
_SLIPS = 0.05
"""Above this share of the names, another style is the owner's choice."""
_CODE = re.compile(r"(?=.*\d)[A-Z\d.-]+")
"""An identifier from elsewhere, like RFC-9110, keeps the spelling that people search for."""
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def naming(survey: Survey) -> Iterator[Issue]:
    """Files come first and folders deepest first, so that no fix moves what a later one names."""
    has_style = _has_style(survey)
    own_way = customary(survey.pages, lambda row: bool(_fault(row.id)), at_least=CUSTOM_FROM)
    entries = [row for row in survey.files if row.role == "diary" and not row.broken]
    for row in (*survey.pages, *([] if not survey.rules.needs_slugs else entries)):
        judge = _note if not survey.rules.needs_slugs else _file
        is_styled = has_style and row.path not in own_way
        if home(row.path) == row.path and (found := judge(survey, row, is_styled)):
            yield found
    if not survey.rules.needs_slugs or not has_style:
        return
    for folder in sorted(survey.below, key=lambda path: (-path.count("/"), path)):
        name = posixpath.basename(folder)
        has_pages = any(row.role in ("page", "guide") for row in survey.below[folder])
        if folder.startswith(f"{survey.layout.wiki}/") and has_pages and (why := _fault(name)):
            names = [_rename(tidy(name)), _rename(id_from(name))]
            yield issue("naming", folder, why, [*names, ASK_NAME])


def is_unnamed(row: Row) -> bool:
    """Whether a page still has the name that an editor gave it."""
    return bool(_UNNAMED.fullmatch(slug(row.id)))


def tidy(name: str) -> str:
    return id_from(_HUMP.sub("-", name))


def _has_style(survey: Survey) -> bool:
    """Whether names are meant to be lower case with hyphens. A vault has to show that they are."""
    others = sum(bool(_fault(row.id)) for row in survey.pages)
    if not survey.rules.needs_slugs:
        return len(survey.pages) >= CUSTOM_FROM and others <= _SLIPS * len(survey.pages)
    return others < CUSTOM_FROM or others <= _SLIPS * len(survey.pages)


def _note(survey: Survey, row: Row, is_styled: bool) -> Issue | None:
    """In a vault, `Draft` or `Page` may well be a subject, and a link ignores letter case."""
    title = row.title if row.title != row.id else row.heading
    title = tidy(title) if is_styled else as_note_name(title)[:100]
    is_new = not _UNNAMED.fullmatch(slug(title)) and slug(title) != slug(row.id)
    by_title = _rename(title) if is_new else None
    if _UNNAMED.fullmatch(slug(row.id)):
        vague = f"{row.id!r} says nothing about what the file holds"
        return issue("naming", row.path, vague, [by_title, ASK_NAME, survey.removal(row)])
    original = f"{folder_of(row)}/{_COPY.sub('', row.id)}.md".lstrip("/")
    if original != row.path and original in survey.paths and row.title != row.id and by_title:
        first = survey.view.catalog.at([original])[0]
        if first.title != row.title:
            why = f"it is named as a copy of {first.id}, but has become a note of its own"
            dated = tidy(f"{diary.born(survey.page(row)) or ''} {title}")
            new = _rename(dated) if is_styled and is_record(row) else by_title
            return issue("naming", row.path, why, [new, ASK_NAME], original)
    if is_styled and not survey.is_daily(row) and re.search("[ _]", row.id.strip("_")):
        why = "the vault's other names join their words with hyphens"
        return issue("naming", row.path, why, [_rename(tidy(row.id)), by_title, ASK_NAME])
    return None


def _file(survey: Survey, row: Row, is_styled: bool) -> Issue | None:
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
    if is_styled and (why := _fault(row.id)):
        # A name that the title spells the same way is one word, like GitHub.
        name = id_from(row.id) if row.id in survey.page(row).title.split() else tidy(row.id)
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
