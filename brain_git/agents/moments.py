"""What an agent's hooks are told: at the start, on an edit, a file or a prompt, and at a stop.

Each moment has a file of its own, which is loaded only when that moment comes.
"""

import json
import time
from pathlib import Path
from typing import Any

from brain_git.agents import events
from brain_git.agents.conversation import remembered
from brain_git.agents.events import HookEvent
from brain_git.store.agents import AGENTS, CLAUDE_CODE, Agent, Hook, Moment, Refusal
from brain_git.store.view import View
from brain_git.write.workspace import Options, Workspace


def answer(agent: Agent, moment: Moment, sent: str, budget: int | None = None) -> str:
    """The JSON for a hook to print, given what it was sent. Empty if there is nothing to say."""
    event = events.parse(sent)
    folder = event.folder if event.folder.is_dir() else Path()
    workspace = Workspace(folder, Options())
    view = workspace.view(recover=False)
    if moment not in agent.hooks or _is_guest(view, agent, event):
        return ""
    hook = agent.hooks[moment]
    with remembered(view.repo, f"{agent.name} {event.conversation}") as conversation:
        if hook.refusal and event.may_edit:
            from brain_git.agents.on_edit import on_edit

            reason = on_edit(workspace, view, event, conversation)
            if reason:
                return json.dumps(_refusal(hook, hook.refusal, reason))
        if moment == "edit":
            text = ""
        elif moment == "file":
            from brain_git.agents.on_file import on_file

            truths = on_file(view, event, conversation)
            text = "\n\n".join(filter(None, [conversation.unsaid, truths]))
            conversation.unsaid = ""
        elif moment == "stop":
            from brain_git.agents.on_stop import on_stop

            text = on_stop(workspace, view, event, conversation)
        elif moment == "compact":
            conversation.forget_pages()
            conversation.needs_briefing = True
            text = ""
        elif moment == "start" or conversation.needs_briefing:
            from brain_git.agents.on_start import on_start

            text = on_start(workspace, agent, event, conversation, budget)
        else:
            from brain_git.agents.on_prompt import on_prompt

            text = on_prompt(workspace, event, conversation)
        if moment == "prompt":
            conversation.turn_began = time.time()
    if not text:
        return ""
    from brain_git.rules import secrets

    return json.dumps(_reply(hook, secrets.mask(view).text(text)))


def _reply(hook: Hook, text: str) -> dict[str, Any]:
    """The object that carries a text to the agent, under the hook's `KEY` or `OUTER.INNER`."""
    outer, _, inner = hook.reply.partition(".")
    if inner:
        return {**hook.beside, outer: {"hookEventName": hook.event, inner: text}}
    return {**hook.beside, outer: text}


def _refusal(hook: Hook, form: Refusal, reason: str) -> dict[str, Any]:
    """The object that makes the agent leave a tool call undone, and tell its model why."""
    fields = {form.verdict: "deny", **dict.fromkeys(form.reasons, reason)}
    if form.within:
        return {form.within: {"hookEventName": hook.event, **fields}}
    return fields


def _is_guest(view: View, agent: Agent, event: HookEvent) -> bool:
    """Whether another agent is running Claude Code's hook, and has one of its own as well."""
    if agent is not CLAUDE_CODE:
        return False
    for guest in AGENTS.values():
        if guest.guest_key in event.fields and guest.project.hooks:
            file = view.home.top / guest.project.hooks
            if file.is_file() and b"git-brain context" in file.read_bytes():
                return True
    return False
