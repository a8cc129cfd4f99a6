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
    global_part: GlobalSection | None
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
    if view.is_visiting:
        _note_global_pages(workspace, agent, conversation, budget)
        news.note_briefing(view, conversation)
        return ""
    text, pages = briefing(workspace, agent, budget)
    for path, page in pages.items():
        # A page that was cut shorter than a file event would cut it still has more to give.
        if (page.text + GAP)[:FILE_BUDGET] in text:
            conversation.briefed.append(path)
    news.note_briefing(view, conversation)
    return text


def _note_global_pages(
    workspace: Workspace, agent: Agent, conversation: Conversation, budget: int | None
) -> None:
    """Note for the global brain which of its pages the project's own briefing gives."""
    project = Workspace(workspace.start, workspace.options)
    global_part = _compose(project, agent, budget).global_part
    if global_part:
        conversation.named += global_part.names
        conversation.briefed += global_part.uncut


def briefing(workspace: Workspace, agent: Agent, budget: int | None = None) -> Composed:
    """The text for an agent's start, and the pages that are in it."""
    return _compose(workspace, agent, budget).composed


def _compose(workspace: Workspace, agent: Agent, budget: int | None) -> _Start:
    """Make the briefing: an outline, or all of `context` if there is a budget or boot files."""
    view = workspace.view(recover=False)
    if view.has_brain() and not view.layout.boot_files and not budget:
        global_part = global_section(workspace, "", start.BUDGET, quoted=True)
        return _Start(start.outline(view, workspace.start, global_part), global_part)
    return _full_context(workspace, agent, budget or BUDGET)


def _full_context(workspace: Workspace, agent: Agent, room: int) -> _Start:
    """What `context` gives, less the files that the agent imports, within its limit in bytes."""
    view = workspace.view(recover=False)
    known = instructions.imported(view, agent)
    while True:
        global_part = global_section(workspace, "", room, quoted=True)
        made = brief(workspace, view, None, room, global_part, quoted=True, known=known)
        composed = made.composed
        byte_count = len(composed.text.encode())
        if not agent.takes_at_most or byte_count <= agent.takes_at_most:
            return _Start(composed, global_part)
        fitting_characters = size(composed.text) * agent.takes_at_most // byte_count
        room = fitting_characters - _MARGIN
