"""ORPHAN: pages that no link, tag or project ties to the rest."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator

from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.measures import asked_for, words_in
from brain_git.audit.semantic.references import on_canvases
from brain_git.audit.semantic.sizes import empty_notes
from brain_git.audit.semantic.survey import BrainSurvey, folder_of, is_index, is_record
from brain_git.formats import diary, yaml_read
from brain_git.formats.text import fold
from brain_git.store import rows
from brain_git.store.layout import page_id
from brain_git.store.rows import Row

_ASK_PAGE = Action("link", "link it from a page of your choice", asks="From which page?")
_TAG = Action("tag", "tag it", asks="Which tags?")
_SLIPS = 0.2
"""Where more of a vault's folder has no link, its notes are found by the folder or by tags."""


def orphan(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the pages that nothing leads to, and offer a page to link each from."""
    if len(survey.pages) < 2:
        return
    lonely = _lonely(survey)
    if not survey.rules.needs_links:
        lonely = _against_custom(survey, lonely)
    mentions = _mentions(survey, lonely)
    indexes = {posixpath.dirname(row.path): row.path for row in survey.pages if is_index(row)}
    for row in lonely:
        why = "nothing links to it, it links to no existing page, and it shares no tag or project"
        origin = mentions.get(row.path)
        folder_index = f"{folder_of(row)}/index.md"
        if origin and survey.rules.needs_links:
            why += f", although the project {page_id(origin)} mentions it"
        elif origin:
            why += f", although {page_id(origin)} mentions it"
        elif not survey.rules.needs_links:
            origin = indexes.get(folder_of(row))
        elif not rows.is_entity(survey.layout, row.path) and folder_index in survey.paths:
            origin = folder_index
        link = Action("link", f"link it from {origin}", origin) if origin else None
        yield issue("orphan", row.path, why, [link, _ASK_PAGE, _TAG, survey.removal(row)])


def _lonely(survey: BrainSurvey) -> list[Row]:
    """The pages that no link, tag, date, project or covered code ties to anything."""
    tag_counts = Counter[str]()
    for row in survey.files:
        tag_counts.update(map(fold, set(row.tag_list)))
    lonely = []
    for row in survey.pages:
        if row.path in survey.linked or rows.is_project(survey.layout, row):
            continue  # A project is where navigation starts.
        if survey.rules.files_by_kind and not row.collection:
            continue  # A file with no kind is MISPLACED.
        if _is_found_by_tag(survey, row, tag_counts) or is_record(row):
            continue
        if diary.project(row.fields) or row.fields.get("covers"):
            continue
        if not (survey.has_siblings(row) or _is_in_a_project(survey, row)):
            lonely.append(row)
    return lonely


def _is_found_by_tag(survey: BrainSurvey, row: Row, tag_counts: Counter[str]) -> bool:
    """Whether a page has a tag that leads to it. One that only repeats its type does not."""
    telling = set(map(fold, row.tag_list)) - {fold(row.category), rows.declared_type(row)}
    # An agent finds a project brain's pages by their tags, in the index that it reads first.
    least_holders = 1 if row.collection == survey.layout.pages else 2
    return any(tag_counts[tag] >= least_holders for tag in telling)


def _against_custom(survey: BrainSurvey, lonely: list[Row]) -> list[Row]:
    """Those of a vault's notes that stand out from linked neighbours, and that nothing shows."""
    if not lonely:
        return []
    sizes = Counter(map(folder_of, survey.pages))
    unlinked = Counter(folder_of(row) for row in survey.pages if row.path not in survey.linked)
    settled = {row.path for row in empty_notes(survey)}  # Each is a STUB.
    settled.update(on_canvases(survey.view), _in_queries(survey), survey.registered(lonely))
    names = {row.name for row in survey.pages}
    standing_out = []
    for row in lonely:
        if row.path in settled or survey.is_daily(row) or is_index(row):
            continue
        if _has_property_naming(row, names) or _links_to_unwritten_note(survey, row):
            continue
        if unlinked[folder_of(row)] <= _SLIPS * sizes[folder_of(row)]:
            standing_out.append(row)
    return standing_out


def _has_property_naming(row: Row, names: set[str]) -> bool:
    """Whether a property names another note without brackets, as in `region: the-island`."""
    values: set[str] = set()
    for key, value in row.fields.items():
        if key != "tags":
            values.update(map(fold, yaml_read.as_list(value)))
    return not names.isdisjoint(values - {row.name})


def _links_to_unwritten_note(survey: BrainSurvey, row: Row) -> bool:
    """Whether a note links to one that does not exist yet, which gives it a place all the same."""
    wiki_links = [link for link in rows.unpack_links(row.links) if link.wiki]
    return not all(survey.view.resolver.resolve(row.path, link) for link in wiki_links)


def _in_queries(survey: BrainSurvey) -> Iterator[str]:
    """The files in the folders that a base, or a query in a note, lists."""
    names: set[str] = set()
    for measure in survey.measures.values():
        names |= measure.queried
    for row in survey.files:
        if row.path.endswith(".base"):
            data = survey.view.snapshot.content(row.path, row.blob)
            names |= asked_for(data.decode(errors="replace"))
    for folder, files in survey.below.items():
        name = survey.layout.from_link_root(folder)
        if name and fold(name) in names:
            yield from (row.path for row in files)


def _is_in_a_project(survey: BrainSurvey, row: Row) -> bool:
    """Whether a page is in a project's folder, where `git brain project` lists it."""
    inside = row.path.removeprefix(f"{row.collection}/").partition("/")[0]
    project = survey.projects.get(fold(inside))
    return project is not None and row.path.startswith(posixpath.dirname(project.path) + "/")


def _mentions(survey: BrainSurvey, lonely: list[Row]) -> dict[str, str]:
    """For each page, the project whose text or diary has its title; in a vault, any note."""
    titles_by_length: dict[int, dict[tuple[str, ...], str]] = defaultdict(dict)
    for row in lonely:
        title = tuple(words_in(row.title))
        if len(title) > 1:  # One word alone turns up by chance.
            titles_by_length[len(title)][title] = row.path
    if not titles_by_length:
        return {}
    mentions: dict[str, str] = {}
    for source, owner in _texts_with_owners(survey):
        if source.broken:
            continue
        words = words_in(survey.page(source).truth)
        for length, paths in titles_by_length.items():
            runs = zip(*(words[start:] for start in range(length)), strict=False)
            for title in paths.keys() & runs:
                if paths[title] != owner.path:
                    mentions.setdefault(paths[title], owner.path)
    return mentions


def _texts_with_owners(survey: BrainSurvey) -> Iterator[tuple[Row, Row]]:
    """Each file in which a mention counts, with the page that it belongs to."""
    pages = survey.projects.values() if survey.rules.needs_links else survey.pages
    for row in pages:
        yield row, row
    for row in survey.files:
        if row.role == "diary":
            project = survey.projects.get(fold(diary.project(row.fields)))
            if project:
                yield row, project
