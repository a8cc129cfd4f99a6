"""The tools that read. Each docstring is what the agent is told."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from brain_git.brain import Brain
from brain_git.formats.plain import plain_data
from brain_git.mcp.access import MAX_CHARACTERS
from brain_git.store.layout import ROOT_PAGES

PageId = Annotated[str, Field(description="The page's id, such as queue-choice.")]
Category = Annotated[str | None, Field(description="Only this category or wiki kind.")]
Tag = Annotated[str | None, Field(description="Only pages with this tag.")]
Limit = Annotated[int, Field(ge=1, description="The most items to return.")]
Cap = Annotated[int | None, Field(ge=1, description="The most items to return. By default, all.")]
Offset = Annotated[int, Field(ge=0, description="Where to go on from: an answer's `next_offset`.")]
Day = Annotated[str | None, Field(description="A day, included: 2026-06-22, yesterday or 2w.")]

_PART = MAX_CHARACTERS // 3
"""In Chinese, a character is about a token."""


def search(
    brain: Brain,
    query: Annotated[str, Field(description='Keywords or a question. "Quoted words" must occur.')],
    limit: Limit = 10,
    category: Category = None,
    tag: Tag = None,
    history: Annotated[bool, Field(description="Also timelines and archived pages.")] = False,
) -> object:
    """Find what the brain knows: pages, root pages, diary entries and installed skills, best first.

    Search before you decide something or create a page. A hit whose `where` is `timeline` or
    `archived` is what was once believed. `read_page` gives all but a skill in full.
    """
    return brain.recall.search(query, limit=limit, category=category, tag=tag, history=history)


def context(
    brain: Brain,
    query: Annotated[str, Field(description="The task, to choose pages by.")] = "",
    budget: Annotated[int, Field(ge=1, le=MAX_CHARACTERS, description="In characters.")] = 10_000,
) -> object:
    """What to read first: the project's outline, what is due, and the pages that matter most.

    Without a query, those are the pages about the files that this branch changes, else recent ones.
    """
    return brain.recall.context(query, budget=budget).text


def read_page(
    brain: Brain,
    id: Annotated[
        str, Field(description=f"An id from `search`, or one of: {', '.join(ROOT_PAGES)}.")
    ],
    offset: Offset = 0,
) -> object:
    """Read what a page, root page or diary entry says now. `timeline` tells how a page came to.

    Pass its `blob` to `update_truth` as `expect`. A long truth comes in parts: read them all before
    you rewrite it.
    """
    page = brain.recall.read(id)
    about = {key: value for key, value in plain_data(page).items() if key != "text"}
    more = {"next_offset": offset + _PART} if page.truth[offset + _PART :] else {}
    return about | {"truth": page.truth[offset : offset + _PART]} | more


def list_pages(
    brain: Brain,
    category: Category = None,
    tag: Tag = None,
    status: Annotated[str | None, Field(description="Only active, draft or archived.")] = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> object:
    """List pages with their titles and tags, by path. To find something, prefer `search`."""
    pages = brain.pages.list(category=category, status=status, tag=tag)
    limit = min(limit, 200)
    more = {"next_offset": offset + limit} if pages[offset + limit :] else {}
    return {"total": len(pages), "pages": pages[offset : offset + limit], **more}


def timeline(
    brain: Brain,
    id: Annotated[str | None, Field(description="One page. By default, all.")] = None,
    kind: Annotated[str | None, Field(description="decision, evidence, reversal or note.")] = None,
    since: Day = None,
    until: Day = None,
    limit: Limit = 50,
) -> object:
    """How beliefs changed: the latest timeline entries, oldest first, with commit and author.

    With kind `reversal` it tells what was tried and given up.
    """
    return brain.recall.timeline(id, kind=kind, since=since, until=until, limit=limit)


def links(brain: Brain, id: PageId) -> object:
    """The pages that a page links to, and those that link to it."""
    return brain.recall.links(id)


def why(
    brain: Brain,
    path: Annotated[str, Field(description="A source file or folder, from the repository's top.")],
    limit: Cap = None,
) -> object:
    """The pages that explain a source file, through renames. Ask before you change the file.

    A page with `stale` set was written for an older state of its code.
    """
    return brain.recall.why(path)[:limit]


def stale(brain: Brain, limit: Cap = None) -> object:
    """The pages whose code changed after they were written or confirmed, and by which commits.

    Check each against the code, then call `update_truth` or `confirm`.
    """
    return brain.recall.stale()[:limit]


TOOLS: list[Callable[..., object]] = [
    search,
    context,
    read_page,
    list_pages,
    timeline,
    links,
    why,
    stale,
]
