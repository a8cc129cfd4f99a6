"""Beliefs tied to code: the pages that cover some files, and those whose code has moved on."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from brain_git.catalog.catalog import IN_LIST, as_list
from brain_git.catalog.rows import Row
from brain_git.formats import timeline, yaml_read
from brain_git.formats.page import Page
from brain_git.pages import covers
from brain_git.pages.reading import info
from brain_git.recall.listed import Listed
from brain_git.view import View


@dataclass(frozen=True)
class Covering(Listed):
    """A page, and those of the files asked about that it covers."""

    files: list[str]


@dataclass(frozen=True)
class Drift(Listed):
    """A page whose covered code is not as it was when the page was last vouched for."""

    covers: list[str]
    since: str
    """When its truth was last written or confirmed."""
    digest: str
    """Of the code as it was then."""


def claims(view: View, pages: Collection[str] | None = None) -> dict[Row, list[str]]:
    """The pages that cover code, each with its globs. An archived page covers nothing."""
    where = """role = 'page' AND status != 'archived' AND instr(header, '"covers"')"""
    if pages is None:
        rows = view.catalog.rows(where)
    else:
        rows = view.catalog.rows(f"path {IN_LIST} AND {where}", as_list(pages))
    return {row: globs for row in rows if (globs := _globs(row))}


def covering(view: View, paths: Iterable[str]) -> list[Covering]:
    """The pages whose `covers` match any of these files."""
    code = sorted({path for path in paths if covers.is_code(view, path)})
    return [
        Covering(*info(row), files)
        for row, globs in claims(view).items()
        if (files := covers.select(globs, code))
    ]


def stale(
    view: View, pages: Collection[str] | None = None, notes: list[str] | None = None
) -> list[Drift]:
    """The stale pages among those at these paths, or among all. It asks no history.

    `notes` gains a line for each page that cannot be judged.
    """
    claimed = claims(view, pages)
    if not claimed:
        return []
    files = covers.covered(view, sorted({glob for globs in claimed.values() for glob in globs}))
    paths, found = sorted(files), []
    for row, globs in claimed.items():
        if entry := last_vouched(view.page(row.path)):
            now = covers.digest({path: files[path] for path in covers.select(globs, paths)})
            if now != (then := entry.get("code").lower()):
                found.append(Drift(*info(row), globs, entry.get("time"), then))
        elif notes is not None:
            notes.append(
                f"{row.id} covers code but was never checked against it: "
                f"if it holds, run `git brain confirm {row.id}`"
            )
    return found


def last_vouched(page: Page) -> timeline.Entry | None:
    """The latest entry that holds a digest of the page's code."""
    entries = reversed(page.entries)
    return next((e for e in entries if "code" in e.text.lower() and e.get("code")), None)


def _globs(row: Row) -> list[str]:
    return covers.declared(yaml_read.as_list(row.fields.get("covers")))
