"""Finding a page by the id or path that a user gave."""

from typing import TYPE_CHECKING

from brain_git.errors import AmbiguousError, NotFoundError, UsageError, suggest
from brain_git.pages.read import PageContent
from brain_git.store.view import View
from brain_git.write.workspace import GLOBAL, Workspace

if TYPE_CHECKING:
    from brain_git.store.rows import Row


def find(view: View, name: str, *, to_read: bool = False) -> str:
    """The path of the page with this id, `KIND/ID` or path. To read, a document will do."""
    name = name.strip().removeprefix("[[").removesuffix("]]")
    name = name.removeprefix(view.layout.reach.id_prefix)
    return _on_disk(view, name) or _in_catalog(view, name, to_read)


def _on_disk(view: View, name: str) -> str | None:
    """The path of `pages/NAME.md`, if it exists and the name can mean nothing else.

    Without a wiki no name is ambiguous, and one look at the disk replaces the catalog.
    """
    is_plain_id = name.replace("-", "").isalnum()
    if not is_plain_id or not view.layout.categories or _has_kinds(view):
        return None
    path = f"{view.layout.pages}/{name}.md"
    if (view.repo.top / path).is_symlink() or not view.snapshot.exists(path):
        return None
    return path


def _has_kinds(view: View) -> bool:
    """Whether the wiki's folder holds anything but the skills' configs."""
    wiki = view.repo.top / view.layout.wiki
    return wiki.is_dir() and any(child.name != "skills" for child in wiki.iterdir())


def _in_catalog(view: View, name: str, to_read: bool) -> str:
    """The path of the one page or document that a name means. Raises if there is not just one."""
    from brain_git.formats.links import Link

    view.require_brain()
    rows = []
    if view.layout.role(name) == "document":
        rows = view.catalog.at([name])
    if not rows:
        rows = view.resolver.resolve("", Link(name, True, 0, 0))
    rows = [row for row in rows if row.role in ("page", "document")]
    if not rows:
        raise _no_such_page(view, name)
    if rows[0].role == "document" and not to_read:
        raise NotFoundError(
            f"there is no page {name!r}; {rows[0].path} is a document, which is only read",
            "edit that file as usual, or make a page with `git brain create-page`",
        )
    if len(rows) > 1:
        choices = " or ".join(_full_name(view, row) for row in rows)
        raise AmbiguousError(f"several pages are called {name!r}", f"say which: {choices}")
    return rows[0].path


def _full_name(view: View, row: "Row") -> str:
    """A name that tells a page from its namesakes: `KIND/ID`, or else its path."""
    from brain_git.formats.links import stem

    if not row.collection:
        return row.path
    return stem(row.path).removeprefix(f"{view.layout.wiki}/")


def _no_such_page(view: View, name: str) -> NotFoundError:
    """The error for a name that means no page, with a hint at what was meant."""
    if name.startswith(GLOBAL):
        return NotFoundError(
            f"{name} is no page of this brain", "--global makes a command work on the global brain"
        )
    if name in view.layout.root_pages:
        return NotFoundError(f"{name} is a root page", "use `read-root` or `update-root` for it")
    hint = f"see `{view.layout.reach.command} list-pages`"
    return NotFoundError(f"there is no page {name!r}", suggest(name, view.catalog.page_ids(), hint))


def labelled(asker: Workspace, view: View, page: PageContent) -> PageContent:
    """The page, with a `global:` id and a full path unless it is from the asker's own brain."""
    if view.repo is asker.repo:
        return page
    return page._replace(id=GLOBAL + page.id, path=(view.repo.top / page.path).as_posix())


def find_root(view: View, slug: str) -> str:
    """The path of the root page with this slug, which need not exist yet."""
    slugs = view.layout.root_pages
    if not slugs:
        raise UsageError("a personal brain has no root pages", "its counterparts are in boot/")
    if slug.lower() not in slugs:
        raise UsageError(f"unknown root page {slug!r}", f"use one of: {', '.join(slugs)}")
    return view.layout.root_page(slug.lower())
