"""The table of operations on pages, the diary and the wiki.

A row makes a method of `Brain`, an `op` of `batch` and, if it has a `Tool`, a tool of the MCP
server. All three take their parameters from the row's function. Its module is imported on first
use.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Concatenate, NamedTuple

from brain_git.methods import P, Unloaded, Writer
from brain_git.store.view import View
from brain_git.write.workspace import Part, Workspace

if TYPE_CHECKING:
    from brain_git.pages import beliefs, confirm, create, move, roots
    from brain_git.pages.diary import tasks
    from brain_git.pages.wiki import entities, kinds
    from brain_git.store.change import Change, Result
else:
    beliefs = Unloaded("brain_git.pages.beliefs")
    confirm = Unloaded("brain_git.pages.confirm")
    create = Unloaded("brain_git.pages.create")
    move = Unloaded("brain_git.pages.move")
    roots = Unloaded("brain_git.pages.roots")
    tasks = Unloaded("brain_git.pages.diary.tasks")
    entities = Unloaded("brain_git.pages.wiki.entities")
    kinds = Unloaded("brain_git.pages.wiki.kinds")


class Tool(NamedTuple):
    """An operation as the MCP server offers it."""

    name: str
    description: str
    destructive: bool = False
    """It can take away what holds now. Agents ask the user before they call such a tool."""


class OperationRow(Writer[P]):
    """A row: an operation's function, and the name of its command, which is also its `op`.

    `if_alone` is given the view, the change and the keyword arguments, except in a batch. It may
    add notes to the change, or refuse it.
    """

    def __init__(
        self,
        command: str,
        function: Callable[Concatenate[View, P], "Change"],
        tool: Tool | None = None,
        *,
        if_alone: Callable[[View, "Change", dict[str, Any]], None] | None = None,
    ) -> None:
        super().__init__(function)
        self.command = command
        self.tool = tool
        self._if_alone = if_alone

    def run(self, workspace: Workspace, /, *args: Any, **kwargs: Any) -> "Result":
        """Run the row's function on a view of the work tree, and land its change."""

        def make_change(view: View) -> "Change":
            view = workspace.with_code_in(view)
            change: Change = self.function(view, *args, **kwargs)
            if self._if_alone:
                self._if_alone(view, change, kwargs)
            return change

        return workspace.write(make_change)


def _note_similar_pages(view: View, change: "Change", _arguments: dict[str, Any]) -> None:
    """Name the pages that are like a new one. A batch does without, so that it stays quick."""
    from brain_git.pages import similar
    from brain_git.store.rows import page_or_blank, prose

    [written] = change.edits.values()
    page = page_or_blank(written.data or b"")
    change.notes += similar.notes(view, str(page.header.fields["title"]), prose(page))


def _require_brain(view: View, _change: "Change", _arguments: dict[str, Any]) -> None:
    view.require_brain()


class _Rows(Part):
    """The rows that one part of `Brain` inherits."""

    _part: ClassVar[str]
    """That part's name."""


class PageOperations(_Rows):
    _part = "pages"

    create = OperationRow(
        "create-page",
        create.create_page,
        Tool(
            "create_page",
            "Make a page for a decision or a fact that will still matter in months, with its "
            "reasons.\n\nSearch first: if a page on the subject exists, use `update_truth`. "
            "Never write a secret.",
        ),
        if_alone=_note_similar_pages,
    )
    update_truth = OperationRow(
        "update-truth",
        beliefs.update_truth,
        Tool(
            "update_truth",
            "Replace the whole of what a page believes, and record why.\n\n"
            "It is refused unless you have read all of the present truth with `read_page`.",
            destructive=True,
        ),
    )
    append_timeline = OperationRow(
        "append-timeline",
        beliefs.append_timeline,
        Tool(
            "append_timeline", "Record an event on a page without changing what the page believes."
        ),
    )
    archive = OperationRow(
        "archive-page",
        beliefs.archive_page,
        Tool(
            "archive_page",
            "Retire a page. It keeps its timeline, and only a search with `history` finds it.",
            destructive=True,
        ),
    )
    set_tags = OperationRow("set-tags", beliefs.set_tags)
    rename = OperationRow("rename-page", move.rename_page)
    update_root = OperationRow(
        "update-root",
        roots.update_root,
        Tool(
            "update_root",
            "Rewrite one of the six root pages that outline a project. Read all of it first.",
            destructive=True,
        ),
    )


class RecallOperations(_Rows):
    _part = "recall"

    confirm = OperationRow(
        "confirm",
        confirm.confirm,
        Tool(
            "confirm",
            "Record that stale pages still hold. "
            "Call it only after checking each against the code.",
        ),
    )


class DiaryOperations(_Rows):
    _part = "diary"

    add = OperationRow(
        "diary add",
        tasks.add,
        Tool(
            "add_diary_entry",
            "Add a note of today to the diary, or with `due` a task that `context` will bring up.",
        ),
    )
    postpone = OperationRow("diary postpone", tasks.postpone)
    done = OperationRow("diary done", tasks.done)
    drop = OperationRow("diary drop", tasks.drop)


class WikiOperations(_Rows):
    _part = "wiki"

    add_kind = OperationRow("wiki add-kind", kinds.add_kind, if_alone=_require_brain)
    promote = OperationRow("wiki promote", entities.promote)


def rows() -> Iterator[tuple[str, OperationRow[Any]]]:
    """Each row of the table, after the name of the part of `Brain` that has its method."""
    for group in (PageOperations, RecallOperations, DiaryOperations, WikiOperations):
        for row in vars(group).values():
            if isinstance(row, OperationRow):
                yield group._part, row
