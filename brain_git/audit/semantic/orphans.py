"""ORPHAN: pages that no link, tag or project ties to the rest."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.references import on_canvases
from brain_git.audit.semantic.sizes import empty_notes
from brain_git.audit.semantic.survey import Survey, folder_of, is_index, is_record
from brain_git.audit.semantic.words import asked_for, words_in
from brain_git.formats import diary, yaml_read
from brain_git.formats.text import fold
from brain_git.store import rows
from brain_git.store.layout import page_id
from brain_git.store.rows import Row

_ASK_PAGE = Action("link", "link it from a page of your choice", asks="From which page?")
_TAG = Action("tag", "tag it", asks="Which tags?")
_SLIPS = 0.2
"""Where more of a vault's folder has no link, its notes are found by the folder or by tags."""


def orphan(survey: Survey) -> Iterator[Issue]:
    lonely = _lonely(survey) if len(survey.pages) > 1 else []
    lonely = _against_custom(survey, lonely) if not survey.rules.needs_links else lonely
    mentions = _mentions(survey, lonely)
    indexes = {posixpath.dirname(row.path): row.path for row in survey.pages if is_index(row)}
    for row in lonely:
        why = "nothing links to it, it links to no existing page, and it shares no tag or project"
        origin, index = mentions.get(row.path), f"{folder_of(row)}/index.md"
        if origin:
            who = (
                page_id(origin)
                if not survey.rules.needs_links
                else f"the project {page_id(origin)}"
            )
            why = f"{why}, although {who} mentions it"
        elif not survey.rules.needs_links:
            origin = indexes.get(folder_of(row))
        elif not rows.is_entity(survey.layout, row.path) and index in survey.paths:
            origin = index
        link = Action("link", f"link it from {origin}", origin) if origin else None
        yield issue("orphan", row.path, why, [link, _ASK_PAGE, _TAG, survey.removal(row)])


def _lonely(survey: Survey) -> list[Row]:
    layout = survey.layout
    tags = Counter(fold(tag) for row in survey.files for tag in set(row.tag_list))
    found = []
    for row in survey.pages:
        # A file with no kind is MISPLACED, and a project is where navigation starts.
        if row.path in survey.linked or not (row.collection or not survey.rules.files_by_kind):
            continue
        if rows.is_project(layout, row):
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


def _against_custom(survey: Survey, lonely: list[Row]) -> list[Row]:
    """Those of a vault's notes that stand out from linked neighbours, and that nothing shows."""
    sizes = Counter(map(folder_of, survey.pages))
    alone = Counter(folder_of(row) for row in survey.pages if row.path not in survey.linked)
    settled = {row.path for row in empty_notes(survey)} if lonely else set()  # Each is a STUB.
    settled.update(on_canvases(survey.view), _in_queries(survey), survey.registered(lonely))
    # A property may name a note without brackets, as in `region: the-island`.
    names = {row.name for row in survey.pages}
    for row in lonely:
        values = (yaml_read.as_list(value) for key, value in row.fields.items() if key != "tags")
        if any(fold(value) in names and fold(value) != row.name for value in chain(*values)):
            settled.add(row.path)
        # A link to a note that is not written yet gives it a place all the same.
        links = (link for link in rows.unpack_links(row.links) if link.wiki)
        if not all(survey.view.resolver.resolve(row.path, link) for link in links):
            settled.add(row.path)
    return [
        row
        for row in lonely
        if alone[folder_of(row)] <= _SLIPS * sizes[folder_of(row)]
        and not (row.path in settled or survey.is_daily(row) or is_index(row))
    ]


def _in_queries(survey: Survey) -> Iterator[str]:
    """The files in the folders that a base, or a query in a note, lists."""
    names = {name for measure in survey.measures.values() for name in measure.queried}
    for row in survey.files:
        if row.path.endswith(".base"):
            data = survey.view.snapshot.content(row.path, row.blob)
            names |= asked_for(data.decode(errors="replace"))
    for folder, files in survey.below.items():
        if fold(survey.layout.from_link_root(folder) or "") in names - {""}:
            yield from (row.path for row in files)


def _is_in_a_project(survey: Survey, row: Row) -> bool:
    """`git brain project` lists the documents in a project's folder."""
    inside = row.path.removeprefix(f"{row.collection}/").partition("/")[0]
    project = survey.projects.get(fold(inside))
    return project is not None and row.path.startswith(posixpath.dirname(project.path) + "/")


def _mentions(survey: Survey, lonely: list[Row]) -> dict[str, str]:
    """For each page, the project whose text or diary has its title; in a vault, any note."""
    titles: dict[int, dict[tuple[str, ...], str]] = defaultdict(dict)
    for row in lonely:
        # One word alone turns up by chance.
        if len(title := tuple(words_in(row.title))) > 1:
            titles[len(title)][title] = row.path
    if not titles:
        return {}
    sources = [
        (row, row)
        for row in (survey.pages if not survey.rules.needs_links else survey.projects.values())
    ]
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
                if wanted[title] != project.path:
                    found.setdefault(wanted[title], project.path)
    return found
