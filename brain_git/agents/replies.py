"""A hook's reply, in the shape that the program which ran the hook reads."""

from typing import Any

from brain_git.agents.events import HookEvent
from brain_git.store.agents import Agent, Hook, Moment


def context(agent: Agent, moment: Moment, event: HookEvent, text: str) -> dict[str, Any]:
    """The object that carries a text to the agent, under the hook's `KEY` or `OUTER.INNER`."""
    hook = _hook(agent, moment, event)
    outer, _, inner = hook.reply.partition(".")
    if inner:
        return {**hook.beside, outer: {"hookEventName": hook.event, inner: text}}
    return _for_editor_too(agent, event, {**hook.beside, outer: text})


def refusal(agent: Agent, moment: Moment, event: HookEvent, reason: str) -> dict[str, Any]:
    """The object that makes the agent leave a tool call undone, and tell its model why."""
    hook = _hook(agent, moment, event)
    form = hook.refusal
    assert form
    fields = {form.verdict: "deny", **dict.fromkeys(form.reasons, reason)}
    if form.within:
        return {form.within: {"hookEventName": hook.event, **fields}}
    return _for_editor_too(agent, event, fields)


def _hook(agent: Agent, moment: Moment, event: HookEvent) -> Hook:
    """The hook whose form of reply the agent that has sent the event reads."""
    sender = event.sender(agent)
    if sender is not agent and moment in sender.guest_hooks:
        return sender.guest_hooks[moment]
    return agent.hooks[moment]


def _for_editor_too(agent: Agent, event: HookEvent, fields: dict[str, Any]) -> dict[str, Any]:
    """Add a copy of the reply under the key that an agent's editor reads.

    An editor may run the same hooks as its agent. It always names the event.
    """
    key = event.sender(agent).editor_key
    if not key or not event.name:
        return fields
    return {**fields, key: {"hookEventName": event.name, **fields}}
