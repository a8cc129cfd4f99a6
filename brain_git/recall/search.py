"""Search: rank, spread along links, and describe the best.

Opening the search index on the present: the brain's files, and the skills on hand.
"""

import sqlite3
from dataclasses import dataclass
from typing import TYPE_CHECKING

from brain_git.errors import BrainError, UsageError, suggest
from brain_git.formats import skill
from brain_git.formats.text import fold
from brain_git.recall import passages, query, snippets, spreading, words
from brain_git.recall.index import Document, Index, sections_of
from brain_git.recall.listed import Listed
from brain_git.recall.passages import BREAK
from brain_git.recall.ranking import Match, Ranker, Scope
from brain_git.skills.inventory import Inventory
from brain_git.store.layout import PREFERENCES, page_id
from brain_git.store.rows import Row
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

_POOL = 30


@dataclass(frozen=True)
class Hit(Listed):
    """A page, root page, diary entry or installed skill that a search found."""

    score: float
    """Comparable only within one search."""
    snippet: str
    matched: list[str]
    """The words of the snippet that match, as they are spelled there."""
    where: str
    """`current`, or with history also `timeline` or `archived`."""
    via: str | None
    """If it holds none of the words: the id of the hit that it is linked with."""


def search(index: Index, text: str, limit: int, scope: Scope) -> list[Hit]:
    if limit < 1:
        raise UsageError("the limit is less than 1", "ask for at least one result")
    asked = query.parse(text)
    limit = min(limit, 1_000_000)

    def rank(connection: sqlite3.Connection) -> tuple[Ranker, list[Match]]:
        ranker = Ranker(connection, asked, scope)
        return ranker, sorted(ranker.best(connection, max(_POOL, 2 * limit)), key=_order)

    ranker, direct = index.run(rank)
    lifts = spreading.lifts(index, direct)

    def finish(connection: sqlite3.Connection) -> list[Hit]:
        matches = direct + ranker.score(connection, lifts.keys() - {m.path for m in direct})
        via = {m.path: page_id(lifts[m.path].source) for m in matches if not m.score}
        best = sorted(spreading.lifted(matches, lifts), key=_order)[:limit]
        return [_describe(connection, ranker, scope, match, via.get(match.path)) for match in best]

    return index.run(finish)


def unused_filters(index: Index, scope: Scope) -> list[str]:
    """A line for a category or tag that nothing has, since a typo looks like "nothing is known"."""
    if not (scope.category or scope.tag):
        return []
    sql = "SELECT DISTINCT category, tags FROM documents"
    rows = index.run(lambda connection: connection.execute(sql).fetchall())
    categories = {fold(category) for category, _ in rows}
    tags = {tag for _, own in rows for tag in fold(own).splitlines()}
    filters = (("category", scope.category, categories), ("tag", scope.tag, tags))
    return [
        f"nothing has the {what} {name!r}: {suggest(name, sorted(used), f'leave out --{what}')}"
        for what, name, used in filters
        if name and fold(name) not in used
    ]


def _order(match: Match) -> tuple[float, str]:
    return -match.score, match.path


def _describe(
    connection: sqlite3.Connection, ranker: Ranker, scope: Scope, match: Match, via: str | None
) -> Hit:
    [(document, id, title, category, status, tags)] = connection.execute(
        "SELECT number, id, title, category, status, tags FROM documents WHERE path = ?",
        [match.path],
    )
    passages = [
        (bool(number & 1), *passage)
        for number, terms, text in sections_of(connection, document, "number, terms, text")
        if scope.history or not number & 1
        for passage in zip(terms.split(BREAK), text.split(BREAK), strict=True)
    ]
    # The present is shown unless the past says more.
    past, line, text = max(passages, key=lambda p: (snippets.weight(ranker.terms, p[1]), not p[0]))
    snippet, matched = snippets.make(ranker.terms, line, text)
    where = "archived" if status == "archived" else "timeline" if past else "current"
    about = (id, title, category, status, tags.split("\n") if tags else [], match.path)
    return Hit(*about, round(match.score, 3), snippet, matched, where, via)


if TYPE_CHECKING:
    from brain_git.recall.watching import Watcher


class WarmIndex:
    """An index that is opened again only when a file that it rests on may have changed."""

    def __init__(self, workspace: Workspace) -> None:
        from brain_git.recall.watching import Watcher

        self._workspace = workspace
        self._watcher = Watcher()
        self._index: Index | None = None

    def get(self) -> Index:
        if not (self._watcher.is_quiet() and self._index):
            self._index, old = None, self._workspace
            # The brain may have been made, or redirected, since the process started.
            self._watcher.watch_tree(old.home.top, PREFERENCES)
            workspace = Workspace(old.start, old.options)
            workspace.notes = old.notes
            self._index = open_index(workspace, self._watcher)
        return self._index


def open_index(workspace: Workspace, watcher: "Watcher | None" = None) -> Index:
    """With a watcher, everything is watched before it is read."""
    if watcher:
        # In a linked worktree, HEAD is in the one, and git's config and our cache in the other.
        watcher.watch([workspace.repo.git_dir, workspace.repo.common_dir])
        for folder in workspace.layout.folders:
            watcher.watch_tree(workspace.repo.top, folder)
    view = workspace.view()
    view.require_brain()
    inventory, skills = Inventory(view), []
    try:
        if watcher:
            watcher.watch_tree(view.repo.top, inventory.folder, depth=1)
            # A skill's folder may be a link, which the walk above does not follow.
            watcher.watch(view.repo.top / inventory.folder_of(name) for name in inventory.names)
        skills = [
            _outsider(found.name, f"{found.folder}/{skill.FILE}", found.header.description)
            for found in inventory.all()
            if found.header and not found.disabled and not _is_page(view, found.folder)
        ]
    except BrainError as error:
        workspace.notes.append(f"skills were not searched: {error.message}")
    return Index(view, skills)


def _is_page(view: View, folder: str) -> bool:
    """A skill that is kept among the brain's pages is found as one of them."""
    return view.layout.holds(folder) and view.layout.role(f"{folder}/{skill.FILE}") == "page"


def _outsider(name: str, path: str, description: str) -> Document:
    row = Row(path, "", "asset", name, name, title=name, category="skill", status="active")
    return row, passages.Content(words.composed(name), "", passages.cut(description), [])
