"""Making a page."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from brain_git.code.covers import given
from brain_git.errors import BrainError, NotFoundError, UsageError, one_of, suggest
from brain_git.formats import timeline, yaml_write
from brain_git.formats.categories import STATUSES
from brain_git.formats.page import Page
from brain_git.formats.page_rules import Rule, as_fields
from brain_git.formats.text import fold, slug
from brain_git.formats.timeline import TimelineEntry
from brain_git.git.entries import unportable
from brain_git.pages import beliefs, edit, page_rules, rewrite
from brain_git.parameters import (
    About,
    Covers,
    Forbid,
    Reinstate,
    Require,
    Source,
    Truth,
)
from brain_git.store.change import Change
from brain_git.store.layout import ROOT_PAGES
from brain_git.store.view import View

PLACEHOLDER = "<!-- Nothing is believed yet. `git brain update-truth` writes it. -->"
MAX_ID_BYTES = 200


def create_page(
    view: View,
    *,
    title: Annotated[
        str, About("What the page is about, or what was decided.", required=True)
    ] = "",
    category: Annotated[
        str, About("project, concept, decision, person, reference or a wiki kind.", required=True)
    ] = "",
    id: Annotated[str | None, About("Lower-case words and hyphens.")] = None,
    tags: Annotated[Sequence[str], About("A few words to filter by.")] = (),
    status: Annotated[str, About("active, or draft if unsure.")] = "active",
    source: Source = None,
    truth: Truth = None,
    covers: Covers = (),
    forbid: Forbid = (),
    require: Require = (),
    reinstate: Reinstate = None,
    from_commit: str | None = None,
) -> Change:
    """Make a page. Its id comes from the title unless one is given.

    `from_commit` names a commit that gives the title, truth, anchors and source that are left out.
    """
    view.require_brain()
    commit = None
    if from_commit is not None:
        from brain_git.pages.from_commit import SourceCommit

        commit = SourceCommit(view, from_commit)
        title = title or commit.title
        category = category or view.layout.example_category
        truth = truth or commit.reason
        if not truth:
            raise UsageError("the commit's message gives no reason", "give it with --truth")
        covers = covers or commit.anchors()
        source = source or commit.source
    if not category:
        raise UsageError("the page has no category", "give --category, such as decision")
    title = edit.title(title)
    name = check_id(id_from(title) if id is None else id)
    folder, category = folder_for(view, category.strip())
    path = free_path(view, folder, name)
    truth, header, carried = rewrite.take_apart(truth or "", Page(""))
    globs = given(view, covers or header.get("covers", ()))
    rules = page_rules.wanted([], header, forbid, require)
    now = timeline.stamp(view.now)
    standard_fields: dict[str, yaml_write.Value] = {
        "id": name,
        "title": title,
        "category": category,
        "status": one_of("status", status, STATUSES),
        "tags": beliefs.clean_tags(tags or header.get("tags", ())),
        "covers": globs,
        **as_fields(rules),
        "created": now,
        "updated": now,
    }

    change = edit.change_for("create-page", path, f"create {name}", title, source or "")
    change.notes += page_rules.tried(view, rules, globs)
    if not truth.strip():
        truth = PLACEHOLDER
        change.notes.append(f"{name} has no truth yet: `git brain update-truth {name}` writes it")
    if commit and commit.is_revert and not rules:
        change.notes.append(commit.advice(name, globs))
    entry = _first_entry(view, name, title, source, rules, beliefs.vouching(view, globs, change))
    page = Page.new(_header(standard_fields, header), truth, entry)
    entries = [*carried, *beliefs.reinstatements(view, "", truth, reinstate)]
    change.write(path, page.with_entries(entries).text)
    return change


def _first_entry(
    view: View,
    name: str,
    title: str,
    source: str | None,
    rules: Sequence[Rule],
    digests: Mapping[str, yaml_write.Value],
) -> TimelineEntry:
    """The entry that opens a new page's timeline. `digests` are those of the covered code."""
    return TimelineEntry.new(
        view.now,
        "decision",
        f"Created this page: {title}",
        source=source or "git brain create-page",
        affects=[name],
        rules=page_rules.difference([], rules),
        **digests,
    )


def _header(
    standard: Mapping[str, yaml_write.Value], carried: Mapping[str, yaml_write.Value]
) -> dict[str, yaml_write.Value]:
    """A new page's fields that are not empty: the standard ones, then others from a given page."""
    fields = dict(standard)
    for key, value in carried.items():
        fields.setdefault(key, value)
    return {key: value for key, value in fields.items() if value}


def id_from(title: str) -> str:
    """The id for a title. Windows cannot check out `aux.md` and the like, so those get a suffix."""
    name = edit.slug_of(title)
    return f"{name}-page" if unportable(name) else name


def check_id(name: str) -> str:
    """The name, if it can be a page's id. Raises otherwise."""
    if len(name.encode()) > MAX_ID_BYTES:
        raise UsageError(f"a page id may have at most {MAX_ID_BYTES} bytes", "give a shorter --id")
    if not name or name != slug(name):
        example = id_from(name) or "queue-choice"
        raise UsageError(
            f"{name!r} cannot be a page id",
            f"give --id as lower-case words joined by hyphens, like {example}",
        )
    return name


def free_path(view: View, folder: str, name: str) -> str:
    """Where a page of this name would go, provided that nothing has the name yet."""
    if name == "index" or (folder == view.layout.pages and name in ROOT_PAGES):
        raise UsageError(f"the id {name!r} is reserved", "choose another with --id")
    for path in (f"{folder}/{name}.md", f"{folder}/{name}/index.md"):
        if view.snapshot.exists(path):
            raise BrainError(
                f"{path} already exists",
                f"change it with `git brain update-truth --id {name}`, or choose another id",
            )
    return f"{folder}/{name}.md"


def kinds(view: View) -> list[str]:
    """The wiki's kinds: its folders, except `skills`, which holds the skills' configs."""
    paths = view.catalog.paths_under(view.layout.wiki, ["guide", "asset"])
    paths += view.catalog.first_page_of_each_collection()
    names = {view.layout.kind(path) for path in paths}
    return sorted(name for name in names if name)


def folder_for(view: View, category: str) -> tuple[str, str]:
    """The folder for a category, and the category as it is spelled there."""
    layout = view.layout
    if category.lower() in layout.categories:
        return layout.pages, category.lower()
    may_be_kind = category == slug(category) and category != "skills"
    if may_be_kind and view.snapshot.exists(f"{layout.wiki}/{category}/index.md"):
        return f"{layout.wiki}/{category}", category
    wiki_kinds = kinds(view)
    for kind in wiki_kinds:
        if fold(kind) == fold(category):
            return f"{layout.wiki}/{kind}", kind
    known = [*layout.categories, *wiki_kinds]
    hint = "make it with `git brain wiki add-kind`"
    if known:
        hint = f"use one of: {', '.join(known)}; or {hint}"
    raise NotFoundError(f"unknown category {category!r}", suggest(category, known, hint))
