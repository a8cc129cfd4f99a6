"""What an agent is told at its start: the briefing."""

from brain_git.agents.conversation import Conversation, forget_old
from brain_git.agents.events import HookEvent
from brain_git.agents.truths import FILE_BUDGET
from brain_git.recall.budget import GAP, size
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
    """The briefing, shortened until it is within the bytes that the agent takes."""
    forget_old(workspace.repo)
    conversation.needs_briefing = False
    if not event.is_resumed:
        conversation.forget_pages()
    view = workspace.view(recover=False)
    room = budget or BUDGET
    while True:
        beside = global_section(workspace, "", room, quoted=True)
        briefing, pages = brief(
            view, None, room, [], start=workspace.start, quoted=True, beside=beside
        )
        byte_count = len(briefing.text.encode())
        if not agent.takes_at_most or byte_count <= agent.takes_at_most:
            break
        room = size(briefing.text) * agent.takes_at_most // byte_count - _MARGIN
    for path, page in pages.items():
        # A page that was cut shorter than a file event would cut it still has more to give.
        if (page.text + GAP)[:FILE_BUDGET] in briefing.text:
            conversation.briefed.append(path)
    return briefing.text
