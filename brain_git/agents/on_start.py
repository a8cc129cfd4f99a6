"""What an agent is told at its start: the briefing."""

from collections.abc import Collection

from brain_git.agents import instructions, news
from brain_git.agents.conversation import Conversation, forget_old
from brain_git.agents.events import HookEvent
from brain_git.agents.truths import FILE_BUDGET
from brain_git.recall import start
from brain_git.recall.budget import GAP, Piece, size
from brain_git.recall.context import BUDGET, brief, global_section
from brain_git.store.agents import Agent
from brain_git.write.workspace import Workspace

_MARGIN = 300
"""Taken off the room of a briefing that was too long, so that the next try is likely to fit."""


def on_start(
    workspace: Workspace,
    agent: Agent,
    event: HookEvent,
    conversation: Conversation,
    budget: int | None,
) -> str:
    """The briefing. A conversation that is resumed still has its own, and gets none."""
    forget_old(workspace.repo)
    if event.is_resumed and not conversation.needs_briefing:
        return ""
    conversation.needs_briefing = False
    conversation.forget_pages()
    view = workspace.view(recover=False)
    if view.is_visiting:  # The project's briefing has the global pages.
        from brain_git.agents import global_hooks

        told, _ = briefing(Workspace(workspace.start, workspace.options), agent, budget)
        global_hooks.note_start(view, told, conversation)
        news.note_briefing(view, conversation)
        return ""
    text, pages = briefing(workspace, agent, budget)
    for path, page in pages.items():
        # A page that was cut shorter than a file event would cut it still has more to give.
        if (page.text + GAP)[:FILE_BUDGET] in text:
            conversation.briefed.append(path)
    news.note_briefing(view, conversation)
    return text


def briefing(
    workspace: Workspace, agent: Agent, budget: int | None = None
) -> tuple[str, dict[str, Piece]]:
    """The text for an agent's start, and by its path each page of it as it was before any cut.

    It is an outline. With a `budget`, or where boot files must be read, it is what `context` gives.
    """
    view = workspace.view(recover=False)
    if view.has_brain() and not view.layout.boot_files and not budget:
        beside = global_section(workspace, "", start.BUDGET, quoted=True)
        return start.outline(view, workspace.start, beside)
    return _whole(workspace, agent, budget or BUDGET, instructions.imported(view, agent))


def _whole(
    workspace: Workspace, agent: Agent, room: int, known: Collection[str]
) -> tuple[str, dict[str, Piece]]:
    """`context` without the `known` files, shortened to the bytes that the agent takes."""
    view = workspace.view(recover=False)
    while True:
        beside = global_section(workspace, "", room, quoted=True)
        made, pages = brief(
            view, None, room, [], start=workspace.start, quoted=True, beside=beside, known=known
        )
        byte_count = len(made.text.encode())
        if not agent.takes_at_most or byte_count <= agent.takes_at_most:
            return made.text, pages
        room = size(made.text) * agent.takes_at_most // byte_count - _MARGIN
