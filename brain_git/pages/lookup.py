"""Finding a page by the id or path that a user gave."""

from brain_git.errors import AmbiguousError, NotFoundError, UsageError, suggest
from brain_git.formats.links import Link, stem
from brain_git.pages.read import PageContent
from brain_git.store.layout import ROOT_PAGES
from brain_git.store.view import View
from brain_git.write.workspace import GLOBAL, Workspace


def find(view: View, name: str, *, to_read: bool = False) -> str:
    """The path of the page with this id, `KIND/ID` or path. To read, a document will do."""
    name = name.strip().removeprefix("[[").removesuffix("]]")
    if name.startswith(GLOBAL) and view.repo.is_global:
        name = name.removeprefix(GLOBAL)
    direct = f"{view.layout.pages}/{name}.md"
    # Without a wiki no name can be ambiguous, and one look at the disk replaces the catalog.
    only_pages = not view.layout.personal and not _has_kinds(view)
    is_plain_id = name.replace("-", "").isalnum()
    is_link = (view.repo.top / direct).is_symlink()
    if only_pages and is_plain_id and not is_link and view.snapshot.exists(direct):
        return direct
    return _search(view, name, to_read)


def _search(view: View, name: str, to_read: bool) -> str:
    view.require_brain()
    by_path = view.catalog.at([name]) if view.layout.role(name) == "document" else []
    named = by_path or view.resolver.resolve("", Link(name, True, 0, 0))
    found = [row for row in named if row.role in ("page", "document")]
    if found and found[0].role == "document" and not to_read:
        raise NotFoundError(
            f"there is no page {name!r}; {found[0].path} is a document, which is only read",
            "edit that file as usual, or make a page with `git brain create-page`",
        )
    if len(found) == 1:
        return found[0].path
    if found:
        wiki = f"{view.layout.wiki}/"
        spelled = [stem(r.path).removeprefix(wiki) if r.collection else r.path for r in found]
        raise AmbiguousError(
            f"several pages are called {name!r}", f"say which: {' or '.join(spelled)}"
        )
    if name.startswith(GLOBAL):
        raise NotFoundError(
            f"{name} is no page of this brain", "--global makes a command work on the global brain"
        )
    if name in ROOT_PAGES and not view.layout.personal:
        raise NotFoundError(f"{name} is a root page", "use `read-root` or `update-root` for it")
    ids = view.catalog.page_ids()
    hint = f"see `git brain {'-g ' * view.repo.is_global}list-pages`"
    raise NotFoundError(f"there is no page {name!r}", suggest(name, ids, hint))


def labelled(asker: Workspace, view: View, page: PageContent) -> PageContent:
    """A page of the global brain must not pass for one of the project's."""
    if view.repo is asker.repo:
        return page
    return page._replace(id=GLOBAL + page.id, path=(view.repo.top / page.path).as_posix())


def find_root(view: View, slug: str) -> str:
    if view.layout.personal:
        raise UsageError("a personal brain has no root pages", "its counterparts are in boot/")
    if slug.lower() not in ROOT_PAGES:
        raise UsageError(f"unknown root page {slug!r}", f"use one of: {', '.join(ROOT_PAGES)}")
    return view.layout.root_page(slug.lower())


def _has_kinds(view: View) -> bool:
    wiki = view.repo.top / view.layout.wiki
    return wiki.is_dir() and any(child.name != "skills" for child in wiki.iterdir())
