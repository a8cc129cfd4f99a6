"""NAMING: names that are hard to type, or that say nothing."""

import posixpath
import re
from collections.abc import Iterator

from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.splitting import as_note_name
from brain_git.audit.semantic.survey import (
    ASK_NAME,
    CUSTOM_FROM,
    BrainSurvey,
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


def naming(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the names that break the conventions.

    Files come first and folders deepest first, so that no fix moves what a later one names.
    """
    has_style = _has_style(survey)
    own_way = customary(survey.pages, lambda row: bool(_fault(row.id)), at_least=CUSTOM_FROM)
    rows = list(survey.pages)
    if survey.rules.needs_slugs:
        rows += [row for row in survey.files if row.role == "diary" and not row.broken]
    for row in rows:
        if home(row.path) != row.path:
            continue  # The index of a folder goes by the folder's name.
        is_styled = has_style and row.path not in own_way
        if not survey.rules.needs_slugs:
            finding = _judge_note(survey, row, is_styled)
        elif row.role == "diary":
            finding = _judge_entry(survey, row)
        else:
            finding = _judge_page(survey, row, is_styled)
        if finding:
            yield finding
    if survey.rules.needs_slugs and has_style:
        yield from _judge_folders(survey)


def _judge_folders(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the wiki's folders of pages whose names break the style, deepest first."""
    for folder in sorted(survey.below, key=lambda path: (-path.count("/"), path)):
        name = posixpath.basename(folder)
        why = _fault(name)
        has_pages = any(row.role in ("page", "guide") for row in survey.below[folder])
        if why and has_pages and folder.startswith(f"{survey.layout.wiki}/"):
            actions = [_rename(tidy(name)), _rename(id_from(name)), ASK_NAME]
            yield issue("naming", folder, why, actions)


def is_unnamed(row: Row) -> bool:
    """Whether a page still has the name that an editor gave it."""
    return bool(_UNNAMED.fullmatch(slug(row.id)))


def tidy(name: str) -> str:
    """A name in lower case with hyphens: `big-plan` for `BigPlan`."""
    return id_from(_HUMP.sub("-", name))


def _has_style(survey: BrainSurvey) -> bool:
    """Whether names are meant to be lower case with hyphens. A vault has to show that they are."""
    exceptions = sum(bool(_fault(row.id)) for row in survey.pages)
    are_slips = exceptions <= _SLIPS * len(survey.pages)
    if survey.rules.needs_slugs:
        return are_slips or exceptions < CUSTOM_FROM
    return are_slips and len(survey.pages) >= CUSTOM_FROM


def _judge_note(survey: BrainSurvey, row: Row, is_styled: bool) -> Issue | None:
    """Judge the name of a vault's note, where `Draft` may be a subject and capitals do no harm."""
    title = row.title if row.title != row.id else row.heading
    name = tidy(title) if is_styled else as_note_name(title)[:100]
    is_better = not _UNNAMED.fullmatch(slug(name)) and slug(name) != slug(row.id)
    by_title = _rename(name) if is_better else None
    if is_unnamed(row):
        why = f"{row.id!r} says nothing about what the file holds"
        return issue("naming", row.path, why, [by_title, ASK_NAME, survey.removal(row)])
    original = _outgrown_original(survey, row)
    if original and by_title:
        why = f"it is named as a copy of {original.id}, but has become a note of its own"
        if is_styled and is_record(row):
            by_title = _rename(tidy(f"{diary.born(survey.page(row)) or ''} {name}"))
        return issue("naming", row.path, why, [by_title, ASK_NAME], original.path)
    if is_styled and not survey.is_daily(row) and re.search("[ _]", row.id.strip("_")):
        why = "the vault's other names join their words with hyphens"
        return issue("naming", row.path, why, [_rename(tidy(row.id)), by_title, ASK_NAME])
    return None


def _outgrown_original(survey: BrainSurvey, row: Row) -> Row | None:
    """The note that this one is named as a copy of, if this one now has a title of its own."""
    path = f"{folder_of(row)}/{_COPY.sub('', row.id)}.md".lstrip("/")
    if path == row.path or path not in survey.paths or row.title == row.id:
        return None
    original = survey.view.catalog.at([path])[0]
    return original if original.title != row.title else None


def _judge_page(survey: BrainSurvey, row: Row, is_styled: bool) -> Issue | None:
    """Judge a page's name, which must say something, and if `is_styled` follow the style."""
    index = f"{posixpath.dirname(row.path)}/index.md"
    if fold(row.id) == "readme" and index not in survey.paths:
        return None  # It is MISPLACED: it should be the index.
    by_title = None if _GENERIC.fullmatch(tidy(row.title)) else _rename(tidy(row.title))
    if _GENERIC.fullmatch(slug(row.id)):
        actions = [by_title]
        if survey.layout.is_page(index) and index in survey.paths:
            actions.append(Action("merge", f"merge it into {index}", index))
        vague = f"{row.id!r} says nothing about what the file holds"
        return issue("naming", row.path, vague, [*actions, ASK_NAME, survey.removal(row)])
    why = _fault(row.id)
    if not (is_styled and why):
        return None
    # A name that the title spells the same way is one word, like GitHub.
    is_one_word = row.id in survey.page(row).title.split()
    name = id_from(row.id) if is_one_word else tidy(row.id)
    return issue("naming", row.path, why, [_rename(name), by_title, ASK_NAME])


def _judge_entry(survey: BrainSurvey, row: Row) -> Issue | None:
    """Judge a diary entry's name, which is its day and then a slug."""
    day, rest = diary.split_name(row.id)
    if not day and survey.kind_for(fold(survey.page(row).get("type"))):
        return None  # It is MISPLACED: an entity, not an event.
    why = _fault(rest)
    if not row.id.startswith(f"{day}-") and row.id != str(day):
        why = "a diary entry's name starts with its day, like 2026-06-22-"
    if not why:
        return None
    when = day or diary.born(survey.page(row)) or survey.today
    proper = posixpath.basename(diary.relative_path(when, tidy(rest))).removesuffix(".md")
    return issue("naming", row.path, why, [_rename(proper), ASK_NAME])


def _fault(name: str) -> str | None:
    """A sentence on how a name breaks the style, or None if it does not."""
    faults = {"capitals": name != name.lower(), "underscores": "_" in name, "spaces": " " in name}
    if not any(faults.values()) or _CODE.fullmatch(name):
        return None
    listed = " and ".join(fault for fault, present in faults.items() if present)
    return f"the name has {listed}; lower case and hyphens are easier to guess and to link"


def _rename(name: str) -> Action | None:
    """The action that gives this name, or None if it is empty."""
    return Action("rename", f"rename it to {name}", name) if name else None
