"""Pages as data."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from brain_git.formats.page import Page
from brain_git.formats.text import digest, fold, some
from brain_git.pages.rewrite import replaceable
from brain_git.rules import structure
from brain_git.store.rows import Row, facts_of
from brain_git.store.view import View


class PageInfo(NamedTuple):
    """A page in a list."""

    id: str
    title: str
    category: str
    status: str
    tags: list[str]
    path: str


class PageContent(NamedTuple):
    """A page or root page, whole."""

    id: str
    title: str
    category: str
    status: str
    tags: list[str]
    path: str
    blob: str
    """Give it to `update_truth` as `expect` to be sure of replacing the text that you read."""
    truth: str
    text: str
    stale: bool = False
    """Whether the code that it covers has changed since it was written or confirmed."""


def info(row: Row) -> PageInfo:
    return PageInfo(row.id, row.title, row.category, row.status, row.tag_list, row.path)


def list_pages(
    view: View, category: str | None = None, status: str | None = None, tag: str | None = None
) -> list[PageInfo]:
    view.require_brain()
    rows = view.catalog.page_list()
    pages = [
        PageInfo(name, title, kind, state, tags.split("\n") if tags else [], path)
        for name, title, kind, state, tags, path in rows
    ]
    if category:
        pages = [page for page in pages if fold(page.category) == fold(category)]
    if status:
        pages = [page for page in pages if f"{page.status} by ".startswith(f"{fold(status)} by ")]
    if tag:
        pages = [page for page in pages if fold(tag) in map(fold, page.tags)]
    return pages


def current_pages(view: View) -> dict[str, PageInfo]:
    """The pages that are not retired, by path."""
    pages = list_pages(view)
    retired = view.catalog.retired_paths()
    return {page.path: page for page in pages if page.path not in retired}


def overview(view: View) -> list[tuple[str, str, str, str]]:
    view.require_brain()
    return view.catalog.page_overview()


def unreadable(view: View) -> list[str]:
    """A line for each file that could be listed only in part."""
    if not (paths := view.catalog.broken_paths()):
        return []
    found = structure.check(view, paths)
    return [f"{f.place}: {f.message}" for f in found if f.check == structure.HEADERS]


def read(view: View, path: str) -> PageContent:
    page = view.page(path)
    facts = facts_of(view.layout, path, page)
    rows = view.catalog.at([path])
    return PageContent(
        id=facts.id,
        title=facts.title,
        category=facts.category,
        status=rows[0].status if rows else facts.standing.status,
        tags=facts.tags,
        path=path,
        blob=digest(page.text.encode()),
        truth=replaceable(view, path, page),
        text=page.text,
        stale=bool(stale_among(view, {path: page})),
    )


def superseded_note(view: View, path: str) -> list[str]:
    """A line that says so if another record has replaced the page, whose text does not show it."""
    return [f"{row.id} is {row.status}" for row in view.catalog.at([path]) if row.own_status]


def stale_among(view: View, pages: Mapping[str, Page]) -> list[str]:
    """The paths of the stale ones among these pages."""
    covering = {
        path: page
        for path, page in pages.items()
        if page.get_list("covers")
        and view.layout.role(path) == "page"
        and not view.catalog.is_retired(path)
    }
    if not covering:
        return []
    # Imported late, since most pages cover no code.
    from brain_git.code.confirmations import judge

    return [path for path, verdict in judge(view, covering)[1].items() if verdict.is_stale]


def stale_note(view: View, paths: Iterable[str] | None = None) -> list[str]:
    """A line that names the stale ones among the pages of a list, or among all."""
    rows = view.catalog.pages_that_may_cover(paths)
    found = stale_among(view, {row.path: view.page_or_blank(row.path) for row in rows})
    names = [row.id for row in rows if row.path in found]
    return [f"stale: {some(names, 10)}; `git brain stale` shows why"] if names else []
