"""What an agent is told at its start: the briefing."""

from typing import NamedTuple

from brain_git.agents import instructions, news
from brain_git.agents.conversation import Conversation, forget_old
from brain_git.agents.events import HookEvent
from brain_git.agents.truths import FILE_BUDGET
from brain_git.recall import start
from brain_git.recall.briefing import BUDGET, Composed
from brain_git.recall.budget import GAP, size
from brain_git.recall.context import brief
from brain_git.recall.global_section import GlobalSection, global_section
from brain_git.store.agents import Agent
from brain_git.write.workspace import Workspace

_MARGIN = 300
"""Taken off the room of a briefing that was too long, so that the next try is likely to fit."""


class _Start(NamedTuple):
    composed: Composed
    beside: GlobalSection | None
    """The global brain's section, which the text holds too."""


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
    if view.is_visiting:  # The project's briefing has the global pages, so they are only noted.
        beside = _compose(Workspace(workspace.start, workspace.options), agent, budget).beside
        if beside:
            conversation.named += beside.names
            conversation.briefed += beside.uncut
        news.note_briefing(view, conversation)
        return ""
    text, pages = briefing(workspace, agent, budget)
    for path, page in pages.items():
        # A page that was cut shorter than a file event would cut it still has more to give.
        if (page.text + GAP)[:FILE_BUDGET] in text:
            conversation.briefed.append(path)
    news.note_briefing(view, conversation)
    return text


def briefing(workspace: Workspace, agent: Agent, budget: int | None = None) -> Composed:
    """The text for an agent's start, and the pages that are in it."""
    return _compose(workspace, agent, budget).composed


def _compose(workspace: Workspace, agent: Agent, budget: int | None) -> _Start:
    """An outline; or what `context` gives, if there is a budget or boot files must be read."""
    view = workspace.view(recover=False)
    if view.has_brain() and not view.layout.boot_files and not budget:
        beside = global_section(workspace, "", start.BUDGET, quoted=True)
        return _Start(start.outline(view, workspace.start, beside), beside)
    return _whole(workspace, agent, budget or BUDGET)


def _whole(workspace: Workspace, agent: Agent, room: int) -> _Start:
    """`context` without the files that the agent imports, cut to the bytes that it takes."""
    view = workspace.view(recover=False)
    known = instructions.imported(view, agent)
    while True:
        beside = global_section(workspace, "", room, quoted=True)
        composed = brief(workspace, view, None, room, beside, quoted=True, known=known).composed
        byte_count = len(composed.text.encode())
        if not agent.takes_at_most or byte_count <= agent.takes_at_most:
            return _Start(composed, beside)
        room = size(composed.text) * agent.takes_at_most // byte_count - _MARGIN
