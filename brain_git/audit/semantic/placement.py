"""ROGUE and MISPLACED: what is not where a reader would look for it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from brain_git.audit.semantic.editing import is_draft
from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.survey import (
    ASK_NAME,
    DELETE,
    OF_A_REPOSITORY,
    BrainSurvey,
    customary,
    folder_of,
    is_index,
)
from brain_git.errors import FormatError
from brain_git.formats import diary, plugs
from brain_git.formats.page import Page
from brain_git.formats.text import count, fold, slug
from brain_git.git.entries import within
from brain_git.git.folders import visible_files
from brain_git.pages.create import id_from
from brain_git.pages.diary.tasks import path_for
from brain_git.skills.inventory import Inventory
from brain_git.store.layout import page_id
from brain_git.store.rows import Row, declared_type, home, is_entity

_EVENTS = ("diary", "log", "journal", "event", "meeting")
_OF_ANY_FILE = ("note", "page", "doc", "document", "reference")
"""Types that name a form and not a subject, and so are at home in every kind."""
_OF_A_PERSON = {"email", "phone", "birthday", "role"}
_YEAR = re.compile(r"\d{4}")
_CATCH_ALL = "notes"
_ASK_KIND = Action("move", "move it to a kind of your choice", asks="Which kind?")
_ASK_FOLDER = Action("move", "move it to a folder of your choice", asks="Which folder?")
_HOME_FROM = 5
_NEARLY_ALL = 0.8


def rogue(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the files and folders at the brain's top that are no part of its structure."""
    layout = survey.layout
    for path, files in _strays(survey).items():
        name = posixpath.basename(path)
        store = Action("move", "move it to storage/", layout.path(f"storage/{name}"))
        if files == [path]:
            if not name.lower().endswith(".md"):
                why = "this file is in none of the brain's folders, so no session will read it"
                yield issue("rogue", path, why, [store, DELETE])
            continue
        why = (
            f"this folder ({count(len(files), 'file')}) is not one of the brain's, and no skill or"
            " plug accounts for it, so search and links cannot see into it"
        )
        kind = id_from(name) or _CATCH_ALL
        adopt = Action("move", f"make it the wiki kind {kind}", f"{layout.wiki}/{kind}")
        notes = sum(file.lower().endswith(".md") for file in files)
        if notes * 2 >= len(files):
            moves = [adopt, store]
        elif notes:
            moves = [store, adopt]
        else:
            moves = [store]
        yield issue("rogue", path, why, [*moves, DELETE])


def misplaced(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the pages, notes and diary entries that belong in another folder."""
    if not survey.rules.files_by_kind:
        yield from _in_vault(survey)
        return
    yield from _outside(survey)
    entries = [row for row in survey.files if row.role == "diary" and not row.broken]
    series = customary([*survey.pages, *entries], _is_dated, at_least=3)
    typed = customary(survey.pages, declared_type, at_least=2)
    verdicts = [_in_wiki(survey, row, series, typed) for row in survey.pages]
    verdicts += [_in_diary(survey, row, series) for row in entries]
    yield from filter(None, verdicts)


def _in_vault(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the notes that lie apart from the other daily notes, or from those of their type."""
    series = customary(survey.pages, _is_dated, at_least=3)
    typed = customary(survey.pages, declared_type, at_least=2)
    homes = _homes_of_types(survey.pages)
    days_in = Counter(folder_of(row) for row in survey.pages if _is_a_day(row))
    for row in survey.pages:
        declared = declared_type(row)
        is_lone_day = _is_a_day(row) and row.path not in series and days_in[folder_of(row)] < 3
        if survey.layout.daily_notes and is_lone_day:
            folder = survey.layout.daily_notes
            why = f"it is named like a daily note, and those are kept in {folder}"
        elif homes.get(declared) and row.path not in typed and not is_index(row):
            folder = homes[declared]
            why = f"its header describes it as {declared!r}, and such notes are kept in {folder}"
        else:
            continue
        target = f"{folder}/{posixpath.basename(row.path)}"
        if not within(row.path, [folder]) and target not in survey.paths:
            move = Action("move", f"move it to {target}", target)
            yield issue("misplaced", row.path, why, [move, _ASK_FOLDER])


def _homes_of_types(rows: list[Row]) -> dict[str, str]:
    """The folder of each type that has one: it holds nearly all such notes, and little else."""
    of_type = Counter(map(declared_type, rows))
    in_folder = Counter(map(folder_of, rows))
    of_type_in_folder = Counter((declared_type(row), folder_of(row)) for row in rows)
    homes = {}
    for (declared, folder), notes in of_type_in_folder.items():
        needed = max(_HOME_FROM, _NEARLY_ALL * of_type[declared], _NEARLY_ALL * in_folder[folder])
        if declared and declared not in _OF_ANY_FILE and notes >= needed:
            homes[declared] = folder
    return homes


def _is_a_day(row: Row) -> bool:
    """Whether a page's whole name is a day."""
    day, rest = diary.split_name(row.id)
    return bool(day) and not rest


def _is_dated(row: Row) -> bool:
    """Whether a page's name starts with a day."""
    return diary.split_name(row.id)[0] is not None


def _strays(survey: BrainSurvey) -> dict[str, list[str]]:
    """Each unknown child of the brain's root, with its files."""
    view, layout = survey.view, survey.layout
    known = layout.names_at_root
    if known is None:
        return {}  # The brain shares its folder with the notes, or with the code.
    names = [child.name for child in (view.repo.top / layout.root).iterdir()]
    names = [name for name in names if name not in known]
    names = [name for name in names if not OF_A_REPOSITORY.fullmatch(fold(name))]
    attached = _attached(survey) if names else set()
    paths = sorted(layout.path(name) for name in names if fold(name) not in attached)
    listed = {path: visible_files(view.repo, path) for path in paths}
    return {path: files for path, files in listed.items() if files}


def _attached(survey: BrainSurvey) -> set[str]:
    """The names of the plugs and the skills, each of which may keep a folder of its own."""
    names: list[str] = []
    with suppress(FormatError):  # `doctor` reports a file that cannot be read.
        inventory = Inventory(survey.view)
        names += [plug.name for plug in plugs.attached(inventory.machine.fields)]
        names += [*inventory.names, inventory.folder.removeprefix(survey.layout.path(""))]
    return {fold(name.partition("/")[0]) for name in names}


def _outside(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the notes at the top of the brain, and the pages that ended up in storage."""
    for stray, files in _strays(survey).items():
        if files != [stray]:
            continue  # A whole folder is ROGUE.
        for path, page in survey.outside(stray).items():
            why = "a note at the top of the brain is outside search, links and indexes"
            yield issue("misplaced", path, why, [*_homes(survey, path, page), DELETE])
    for path, page in survey.outside(survey.layout.path("storage")).items():
        declared = _declared(page)
        is_ours = survey.kind_for(declared) or declared in (*_EVENTS, *_OF_ANY_FILE)
        if is_ours or _project_of(survey, path, page):
            why = "this reads as a page of the brain, and storage/ is outside search and links"
            yield issue("misplaced", path, why, [*_homes(survey, path, page), DELETE])


def _in_wiki(survey: BrainSurvey, row: Row, series: set[str], typed: set[str]) -> Issue | None:
    """Judge where a page of the wiki lies.

    `series` and `typed` are the pages whose dated name, or whose type, is their folder's custom.
    """
    if row.collection == survey.layout.pages:
        return None
    if not row.collection:
        why = "a file at the top of wiki/ has no kind, so no index lists it"
        homes = _homes(survey, row.path, survey.page(row))
        return issue("misplaced", row.path, why, [*homes, survey.removal(row)])
    index = f"{posixpath.dirname(row.path)}/index.md"
    if fold(row.id) == "readme" and index not in survey.paths:
        why = "a folder is entered through its index.md, and this one has only a README"
        move = Action("move", "make it the folder's index.md", index)
        return issue("misplaced", row.path, why, [move, ASK_NAME])
    if is_entity(survey.layout, row.path):
        return _in_kind(survey, row, in_series=row.path in series, is_usual_type=row.path in typed)
    return None


def _in_kind(
    survey: BrainSurvey, row: Row, *, in_series: bool, is_usual_type: bool
) -> Issue | None:
    """Judge whether an entity belongs under another kind, or in the diary."""
    kind = survey.layout.kind(row.path)
    declared = declared_type(row)
    if not declared and kind == "projects" and len(_OF_A_PERSON & row.fields.keys()) > 1:
        declared = "person"
    proper = survey.kind_for(declared)
    if proper:
        # `family` may well hold nothing but pages of the type person; `projects` may not.
        is_custom = is_usual_type and kind != "projects"
        if proper == kind or declared in _OF_ANY_FILE or is_custom:
            return None
        why = f"its header describes it as {declared!r}, but it is filed under {kind}"
        return issue("misplaced", row.path, why, [_to_kind(survey, row.path, proper), _ASK_KIND])
    day, _ = diary.split_name(row.id)
    is_folder = home(row.path) != row.path
    if not day or in_series or is_folder or survey.page(row).timeline_marker:
        return None
    why = f"it is named for a day, like an event, among the entities of {kind}"
    return issue("misplaced", row.path, why, [_to_diary(survey, row.path, day), _ASK_KIND])


def _in_diary(survey: BrainSurvey, row: Row, series: set[str]) -> Issue | None:
    """Judge whether a file of the diary belongs in the wiki, or under another year."""
    day, _ = diary.split_name(row.id)
    if not day:
        declared = declared_type(row)
        kind = survey.kind_for(declared)
        if not kind or declared in _EVENTS:
            return None
        why = f"it has no date and its header describes it as {declared!r}: an entity, not an event"
        return issue("misplaced", row.path, why, [_to_kind(survey, row.path, kind), _ASK_KIND])
    folder = row.path.removeprefix(f"{survey.layout.diary}/").partition("/")[0]
    # Older brains keep all their entries in one folder, or in one for each month.
    follows_custom = row.path in series and not _YEAR.fullmatch(folder)
    if folder == str(day.year) or follows_custom:
        return None
    why = f"an entry of {day.year} is looked for in that year's folder"
    return issue("misplaced", row.path, why, [_to_diary(survey, row.path, day), DELETE])


def _homes(survey: BrainSurvey, path: str, page: Page) -> list[Action]:
    """Where a file with no proper place might go, likeliest first."""
    declared = _declared(page)
    day, _ = diary.split_name(page_id(path))
    if not day and declared in _EVENTS:
        day = diary.born(page)
    project = _project_of(survey, path, page)
    kind = survey.kind_for(declared)
    homes = []
    if day:
        homes.append(_to_diary(survey, path, day))
    # A merge would commit the text of a file that its owner has kept out of git.
    elif project and not is_draft(survey.view, path):
        homes.append(Action("merge", f"merge it into {project}", project))
    if kind:
        homes.append(_to_kind(survey, path, kind))
    if not homes:
        homes.append(_to_kind(survey, path, _CATCH_ALL))
    return [*homes, _ASK_KIND]


def _declared(page: Page) -> str:
    """What a page's header says that it is, folded."""
    return fold(page.get("type") or page.get("category"))


def _project_of(survey: BrainSurvey, path: str, page: Page) -> str | None:
    """The page of the project that a file names, in its header or as one of its folders."""
    folders = path.split("/")[:-1]
    for name in (diary.project(page.header.fields), *folders):
        project = survey.projects.get(fold(name))
        if project:
            return project.path
    return None


def _to_kind(survey: BrainSurvey, path: str, kind: str) -> Action:
    """The action that moves a file into a wiki kind."""
    target = f"{survey.layout.wiki}/{kind}/{id_from(page_id(path)) or 'note'}.md"
    return Action("move", f"move it to {target}", target)


def _to_diary(survey: BrainSurvey, path: str, day: date) -> Action:
    """The action that moves a file into the diary, under this day."""
    name = slug(diary.split_name(page_id(path))[1])
    target = path_for(survey.view, day, name)
    return Action("move", f"move it to {target}", target)
