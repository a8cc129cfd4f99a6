"""ORPHAN: pages that no link, tag or project ties to the rest."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator

from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.survey import Survey, folder_of, is_record, words_in
from brain_git.formats import diary
from brain_git.formats.text import fold
from brain_git.store import rows
from brain_git.store.layout import page_id
from brain_git.store.resolver import edges
from brain_git.store.rows import Row

_ASK_PAGE = Action("link", "link it from a page of your choice", asks="From which page?")
_TAG = Action("tag", "tag it", asks="Which tags?")


def orphan(survey: Survey) -> Iterator[Issue]:
    lonely = _lonely(survey) if len(survey.pages) > 1 else []
    mentions = _mentions(survey, lonely)
    for row in lonely:
        why = "nothing links to it, it links to nothing, and it shares no tag or project"
        origin, index = mentions.get(row.path), f"{folder_of(row)}/index.md"
        if origin:
            why = f"{why}, although the project {page_id(origin)} mentions it"
        elif not rows.is_entity(survey.layout, row.path) and index in survey.paths:
            origin = index
        link = Action("link", f"link it from {origin}", origin) if origin else None
        yield issue("orphan", row.path, why, [link, _ASK_PAGE, _TAG, survey.removal(row)])


def _lonely(survey: Survey) -> list[Row]:
    view, layout = survey.view, survey.layout
    documents = {row.path for row in survey.files if row.role != "asset"}
    linked = {
        path for pair in edges(view.catalog, view.resolver) if pair[1] in documents for path in pair
    }
    tags = Counter(fold(tag) for row in survey.files for tag in set(row.tag_list))
    found = []
    for row in survey.pages:
        # A file with no kind is MISPLACED, and a project is where navigation starts.
        if row.path in linked or not row.collection or rows.is_project(layout, row):
            continue
        obvious = {fold(row.category), rows.declared_type(row)}
        # An agent finds a project brain's pages by their tags, in the index that it reads first.
        sharers = 1 if row.collection == layout.pages else 2
        is_tagged = any(tags[tag] >= sharers for tag in set(map(fold, row.tag_list)) - obvious)
        is_tied = (
            is_tagged or is_record(row) or diary.project(row.fields) or row.fields.get("covers")
        )
        if not (is_tied or survey.has_siblings(row) or _is_in_a_project(survey, row)):
            found.append(row)
    return found


def _is_in_a_project(survey: Survey, row: Row) -> bool:
    """`git brain project` lists the documents in a project's folder."""
    inside = row.path.removeprefix(f"{row.collection}/").partition("/")[0]
    project = survey.projects.get(fold(inside))
    return project is not None and row.path.startswith(posixpath.dirname(project.path) + "/")


def _mentions(survey: Survey, lonely: list[Row]) -> dict[str, str]:
    """For each page, the project whose text or diary has its title. One pass serves all pages."""
    titles: dict[int, dict[tuple[str, ...], str]] = defaultdict(dict)
    for row in lonely:
        # One word alone turns up by chance.
        if len(title := tuple(words_in(row.title))) > 1:
            titles[len(title)][title] = row.path
    if not titles:
        return {}
    sources = [(row, row) for row in survey.projects.values()]
    for row in survey.files:
        if row.role == "diary" and (
            project := survey.projects.get(fold(diary.project(row.fields)))
        ):
            sources.append((row, project))
    found: dict[str, str] = {}
    for source, project in sources:
        words = [] if source.broken else words_in(survey.page(source).truth)
        for length, wanted in titles.items():
            runs = zip(*(words[start:] for start in range(length)), strict=False)
            for title in wanted.keys() & runs:
                found.setdefault(wanted[title], project.path)
    return found
