"""Noticing that an agent uses a skill, so that `capabilities` can count the run."""

from contextlib import suppress

from brain_git.agents.events import HookEvent, text_of
from brain_git.capabilities import usage
from brain_git.errors import BrainError
from brain_git.store.agents import CLAUDE_CODE, Agent
from brain_git.store.view import View


def notice(view: View, agent: Agent, event: HookEvent) -> None:
    """Count the skills that an event uses. A count that fails never costs the agent its answer.

    Claude Code runs a skill only through its tool, so when it reads one, it is working on it.
    """
    called = ""
    read = []
    if event.calls_a_skill:
        called = text_of(event.arguments, "skill", "name")
    elif agent is not CLAUDE_CODE:
        read = [touch.file for touch in event.touches() if not touch.is_edit]
    with suppress(BrainError, OSError):
        usage.count(view, event.conversation, prompt=event.prompt, called=called, read=read)
