"""What an agent's hooks are told: at a start, on an edit, a file or a prompt, and at a stop.

Each moment has a file of its own, which is loaded only when that moment comes.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from brain_git.agents import events, replies, work_trees
from brain_git.agents.conversation import Conversation, remembered
from brain_git.agents.events import HookEvent
from brain_git.errors import NotFoundError
from brain_git.store.agents import Agent, Moment
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

Brains = Callable[[Workspace, HookEvent], list[Workspace]]
"""Chooses the brains that speak for a work tree."""


class _Call(NamedTuple):
    """One run of a hook."""

    agent: Agent
    moment: Moment
    budget: int | None
    brains: Brains


def answer(
    agent: Agent, moment: Moment, sent: str, budget: int | None = None, brains: Brains | None = None
) -> str:
    """The JSON for a hook to print, given what it was sent. Empty if there is nothing to say."""
    event = events.parse(sent)
    own = work_trees.of_agent(agent, event)
    if moment not in agent.hooks or replies.has_own_hooks(own.home.top, agent, event):
        return ""
    if moment == "stop" and event.reader:
        return ""  # A subagent's edits wait for the end of its parent's turn.
    call = _Call(agent, moment, budget, brains or _own_brain)
    if moment in ("file", "prompt") and event.may_use_a_skill and own in call.brains(own, event):
        from brain_git.agents import skill_runs

        skill_runs.notice(own.view(recover=False), agent, event)
    concerned = list(_concerned(call, own, event))
    reason = _reason_to_refuse(call, event, concerned)
    if reason:
        return json.dumps(replies.refusal(agent, moment, event, reason))
    texts = []
    for workspace, part in concerned:
        view = workspace.view(recover=False)
        with suppress(NotFoundError), _remembered(call, workspace, event) as conversation:
            text = _text(call, workspace, view, part, conversation)
            if text:
                from brain_git.rules import secrets

                if moment == "stop" and workspace.home.top != own.home.top:
                    text += f"\n\nThat is in {workspace.home.top}: run those commands there."
                texts.append(secrets.mask(view).text(text))
    if not texts:
        return ""
    return json.dumps(replies.context(agent, moment, event, "\n\n".join(dict.fromkeys(texts))))


def _own_brain(workspace: Workspace, _event: HookEvent) -> list[Workspace]:
    return [workspace]


def _remembered(
    call: _Call, workspace: Workspace, event: HookEvent
) -> AbstractContextManager[Conversation]:
    """What one brain remembers of the event's conversation, in all work trees of a repository."""
    name = f"{call.agent.name} {event.conversation} {workspace.home.common_dir}"
    return remembered(workspace.repo, name)


def _concerned(
    call: _Call, own: Workspace, event: HookEvent
) -> Iterator[tuple[Workspace, HookEvent]]:
    """Each brain that may have something to say, and the part of the event that is for it."""
    parts = [(own, event)]
    if call.moment in ("edit", "file"):
        parts = work_trees.divide(own, event)
    elif call.moment == "stop":
        parts += [(other, event) for other in _visited(call, own, event)]
    for tree, part in parts:
        if call.moment == "file" and tree.home.common_dir != own.home.common_dir:
            _note_visit(call, own, event, tree.home.top)
        for workspace in call.brains(tree, part):
            yield workspace, part


def _note_visit(call: _Call, own: Workspace, event: HookEvent, top: Path) -> None:
    """Have the end of the turn look into a work tree of another repository."""
    for workspace in call.brains(own, event):
        with _remembered(call, workspace, event) as conversation:
            conversation.work_in(top)


def _visited(call: _Call, own: Workspace, event: HookEvent) -> list[Workspace]:
    """The other work trees in which the agent or its subagents have worked, if they still exist."""
    tops: set[str] = set()
    for workspace in call.brains(own, event):
        with _remembered(call, workspace, event) as conversation:
            tops.update(conversation.work)
    tops.discard(str(own.home.top))
    return list(filter(None, [work_trees.at(Path(top)) for top in sorted(tops)]))


def _reason_to_refuse(
    call: _Call, event: HookEvent, concerned: list[tuple[Workspace, HookEvent]]
) -> str:
    """Why the tool call must not be made, or nothing.

    Every brain is asked before any notes a page as given, since a refusal carries no pages.
    """
    if not (call.agent.hooks[call.moment].refusal and event.may_edit):
        return ""
    from brain_git.agents.on_edit import on_edit

    for workspace, part in concerned:
        view = workspace.view(recover=False)
        with suppress(NotFoundError), _remembered(call, workspace, event) as conversation:
            reason = on_edit(workspace, view, part, conversation)
            if reason:
                return reason
    return ""


def _text(
    call: _Call, workspace: Workspace, view: View, event: HookEvent, conversation: Conversation
) -> str:
    """What one brain has to say at this moment."""
    if call.moment == "edit":
        return ""
    if call.moment == "compact":
        conversation.forget_pages()
        conversation.needs_briefing = True
        return ""
    if call.moment == "file":
        return _file(call, view, event, conversation)
    if call.moment == "stop":
        from brain_git.agents.on_stop import on_stop

        return on_stop(workspace, view, event, conversation)
    if call.moment == "subagent":
        from brain_git.agents.on_subagent import on_subagent

        return on_subagent(view, event, conversation)
    if call.moment == "start":
        return _start(call, workspace, event, conversation)
    return _prompt(call, workspace, view, event, conversation)


def _file(call: _Call, view: View, event: HookEvent, conversation: Conversation) -> str:
    """A warning from before the edit, the pages about the files, and a request to share a note."""
    from brain_git.agents.on_file import on_file

    is_before_tool = bool(call.agent.hooks["file"].refusal)
    texts = [conversation.unsaid, on_file(view, event, conversation, is_before_tool=is_before_tool)]
    conversation.unsaid = ""
    if event.file and event.file.parent.name == "memory":
        from brain_git.agents.lessons import on_note

        texts.append(on_note(view, event, conversation))
    return "\n\n".join(filter(None, texts))


def _start(call: _Call, workspace: Workspace, event: HookEvent, conversation: Conversation) -> str:
    """The briefing."""
    from brain_git.agents.on_start import on_start

    return on_start(workspace, call.agent, event, conversation, call.budget)


def _prompt(
    call: _Call, workspace: Workspace, view: View, event: HookEvent, conversation: Conversation
) -> str:
    """The pages that have changed since the agent had them, and those that fit the prompt."""
    from brain_git.agents import news
    from brain_git.agents.on_prompt import on_prompt

    if event.reader:  # What a subagent hears, its parent has not heard.
        return on_prompt(workspace, event, Conversation())
    conversation.begin_turn()
    briefing = ""
    if conversation.needs_briefing:
        briefing = _start(call, workspace, event, conversation).rstrip()
    rewritten = news.rewritten(view, conversation)
    named_before = len(conversation.named)
    fitting = on_prompt(workspace, event, conversation)
    dead_ends = news.dead_ends_of_named(view, conversation, conversation.named[named_before:])
    return "\n\n".join(filter(None, [briefing, rewritten, fitting, dead_ends]))
