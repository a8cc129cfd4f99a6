"""Pages as data.

`read-page` prints a file without parsing it, so what parses or judges a page is imported late.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from brain_git.formats.categories import MAY_SUPERSEDE
from brain_git.formats.text import digest, fold, some
from brain_git.git import cached_grep
from brain_git.git.snapshot import WorkTree
from brain_git.store.layout import page_id
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.store.rows import Row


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


def info(row: "Row") -> PageInfo:
    return PageInfo(row.id, row.title, row.category, row.status, row.tag_list, row.path)


def list_pages(
    view: View, category: str | None = None, status: str | None = None, tag: str | None = None
) -> list[PageInfo]:
    """The pages that pass every filter given, in order of path."""
    view.require_brain()
    pages = []
    for name, title, kind, state, tag_lines, path in view.catalog.page_list():
        tags = tag_lines.split("\n") if tag_lines else []
        pages.append(PageInfo(name, title, kind, state, tags, path))
    if category:
        pages = [page for page in pages if fold(page.category) == fold(category)]
    if status:
        pages = [page for page in pages if _has_status(page, fold(status))]
    if tag:
        from brain_git.formats import notes

        pages = [page for page in pages if notes.tag_key(tag) in map(fold, page.tags)]
    return pages


def _has_status(page: PageInfo, status: str) -> bool:
    """Whether a page has a status. "superseded by X" counts as "superseded"."""
    return page.status == status or page.status.startswith(f"{status} by ")


def current_pages(view: View) -> dict[str, PageInfo]:
    """The pages that are not retired, by path."""
    pages = list_pages(view)
    retired = view.catalog.retired_paths()
    return {page.path: page for page in pages if page.path not in retired}


def overview(view: View) -> list[tuple[str, str, str, str]]:
    """The id, title, category and status of every page."""
    view.require_brain()
    return view.catalog.page_overview()


def unreadable(view: View) -> list[str]:
    """A line for each file that could be listed only in part."""
    paths = view.catalog.broken_paths()
    if not paths:
        return []
    from brain_git.rules import structure

    findings = structure.check(view, paths)
    return [f"{one.place}: {one.message}" for one in findings if one.check == structure.HEADERS]


def read(view: View, path: str) -> PageContent:
    """The page at a path, with its status and whether it is stale."""
    from brain_git.pages.rewrite import replaceable
    from brain_git.store.describe import facts_of

    page = view.page(path)
    facts = facts_of(view.layout, path, page)
    superseded = _superseded_row(view, path)
    return PageContent(
        id=facts.id,
        title=facts.title,
        category=facts.category,
        status=superseded.status if superseded else facts.standing.status,
        tags=facts.tags,
        path=path,
        blob=digest(page.text.encode()),
        truth=replaceable(view, path, page),
        text=page.text,
        stale=_is_stale(view, path, page.text),
    )


def warnings(view: View, path: str, text: str) -> list[str]:
    """What a page's text does not show: that another record has replaced it, or it is stale."""
    notes = superseded_note(view, path)
    if _is_stale(view, path, text):
        notes.append(stale_warning(page_id(path)))
    return notes


def stale_warning(name: str) -> str:
    """The note that goes with the text of a stale page."""
    return (
        f"{name} is stale: what it says has left the code. "
        f"`git brain stale {name} --diff` shows how"
    )


def superseded_note(view: View, path: str) -> list[str]:
    """A line that says so if another record has replaced the page."""
    row = _superseded_row(view, path)
    return [f"{row.id} is {row.status}"] if row else []


def _superseded_row(view: View, path: str) -> "Row | None":
    """The page's row in the catalog, if another record has replaced the page."""
    if not _could_be_superseded(view, path):
        return None
    for row in view.catalog.at([path]):
        if row.own_status:
            return row
    return None


def _could_be_superseded(view: View, path: str) -> bool:
    """Whether another record may have replaced a page. False spares opening the catalog.

    For a plain page, a search of the disk tells that no file claims to replace any other. It cannot
    see the past or what a sparse checkout hides, and among documents it would read ignored files.
    """
    layout = view.layout
    if layout.collection(path) != layout.pages or layout.documents:
        return True
    if not isinstance(view.snapshot, WorkTree) or view.repo.is_sparse():
        return True
    return cached_grep.is_on_disk(view.repo, MAY_SUPERSEDE, layout.folders)


def _is_stale(view: View, path: str, text: str) -> bool:
    """Whether the page with this text is likely wrong. Most cover no code, which the text shows."""
    if "covers" not in text.lower():
        return False
    from brain_git.formats.page import Page

    if not Page(text).get_list("covers"):
        return False
    from brain_git.code import stale

    return bool(stale.doubted(view, [path]))


def stale_note(view: View, paths: Iterable[str] | None = None) -> list[str]:
    """A line that names the likely wrong among the pages at these paths, or among all."""
    rows = view.catalog.pages_that_may_cover(paths)
    if not rows:
        return []
    from brain_git.code import stale

    names = [drift.id for drift in stale.doubted(view, [row.path for row in rows])]
    if not names:
        return []
    return [f"stale: {some(names, 10)}; `git brain stale` shows why"]
