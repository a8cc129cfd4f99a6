"""What an agent's hooks are told: at a start, on an edit, a file or a prompt, and at a stop.

Each moment has a file of its own, which is loaded only when that moment comes.
"""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from brain_git.agents import events, replies, work_trees
from brain_git.agents.conversation import Conversation, remembered
from brain_git.agents.events import HookEvent
from brain_git.agents.work_trees import Share
from brain_git.errors import NotFoundError
from brain_git.store.agents import Agent, Moment
from brain_git.write.workspace import Workspace


def answer(
    agent: Agent, moment: Moment, sent: str, budget: int | None = None, *, is_global: bool = False
) -> str:
    """The JSON for a hook to print, given what it was sent. Empty if there is nothing to say.

    `is_global` says that the hook is in the user's own settings.
    """
    event = events.parse(sent)
    call = _Call(agent, moment, event, budget, is_global)
    if not call.is_to_be_answered():
        return ""
    call.count_skills()
    shares = list(call.shares())
    reason = call.reason_to_refuse(shares)
    if reason:
        return json.dumps(replies.refusal(agent, moment, event, reason))
    texts = dict.fromkeys(filter(None, map(call.text, shares)))
    if not texts:
        return ""
    return json.dumps(replies.context(agent, moment, event, "\n\n".join(texts)))


class _Call:
    """One run of a hook."""

    def __init__(
        self, agent: Agent, moment: Moment, event: HookEvent, budget: int | None, is_global: bool
    ) -> None:
        self._agent = agent
        self._moment = moment
        self._event = event
        self._budget = budget
        self._is_global = is_global
        self._own = work_trees.of_agent(agent, event)

    def is_to_be_answered(self) -> bool:
        """Whether the agent has this moment, and no other run of a hook answers for it."""
        if self._moment not in self._agent.hooks:
            return False
        if self._moment == "stop" and self._event.reader:
            return False  # A subagent's edits wait for the end of its parent's turn.
        sender = self._event.sender(self._agent)
        if sender is self._agent or not sender.project.hooks:
            return True
        # Another agent has run this one's hook. If it has ours among its own, that one answers.
        its_hooks = self._own.home.top / sender.project.hooks
        return not (its_hooks.is_file() and b"git-brain context" in its_hooks.read_bytes())

    def count_skills(self) -> None:
        """Count a run of each skill that the event uses."""
        may_count = self._moment in ("file", "prompt") and self._event.may_use_a_skill
        if may_count and self._own in self._brains(self._own):
            from brain_git.agents import skill_runs

            skill_runs.notice(self._own.view(recover=False), self._agent, self._event)

    def shares(self) -> Iterator[Share]:
        """Each brain that may have something to say, with the part of the event that is for it."""
        by_tree = [Share(self._own, self._event)]
        if self._moment in ("edit", "file"):
            by_tree = work_trees.divide(self._own, self._event)
        elif self._moment == "stop":
            by_tree += [Share(other, self._event) for other in self._visited()]
        for tree, part in by_tree:
            if self._moment == "file" and tree.home.common_dir != self._own.home.common_dir:
                self._note_visit(tree.home.top)
            for workspace in self._brains(tree):
                yield Share(workspace, part)

    def reason_to_refuse(self, shares: list[Share]) -> str:
        """Why the tool call must not be made, or nothing.

        Every brain is asked before any notes a page as given, since a refusal carries no pages.
        """
        can_refuse = bool(self._agent.hooks[self._moment].refusal)
        if not can_refuse or not self._event.may_edit:
            return ""
        from brain_git.agents.on_edit import on_edit

        for workspace, part in shares:
            with suppress(NotFoundError), self._remembered(workspace) as conversation:
                reason = on_edit(workspace, part, conversation)
                if reason:
                    return reason
        return ""

    def text(self, share: Share) -> str:
        """What one brain has to say, without its secrets. Mostly empty."""
        workspace = share.workspace
        text = ""
        with suppress(NotFoundError), self._remembered(workspace) as conversation:
            text = self._run_moment(workspace, share.event, conversation)
        if not text:
            return ""
        from brain_git.rules import secrets

        if self._moment == "stop" and workspace.home.top != self._own.home.top:
            text += f"\n\nThat is in {workspace.home.top}: run those commands there."
        return secrets.mask(workspace.view(recover=False)).text(text)

    def _run_moment(
        self, workspace: Workspace, event: HookEvent, conversation: Conversation
    ) -> str:
        """Load the file of this moment, and return what that has to say."""
        match self._moment:
            case "file":
                from brain_git.agents.on_file import on_file

                return on_file(workspace, self._agent, event, conversation)
            case "prompt":
                from brain_git.agents.on_prompt import on_prompt

                return on_prompt(workspace, self._agent, event, conversation, self._budget)
            case "start":
                from brain_git.agents.on_start import on_start

                return on_start(workspace, self._agent, event, conversation, self._budget)
            case "subagent":
                from brain_git.agents.on_subagent import on_subagent

                return on_subagent(workspace, event, conversation)
            case "stop":
                from brain_git.agents.on_stop import on_stop

                return on_stop(workspace, event, conversation)
            case "compact":
                conversation.forget_pages()
                conversation.needs_briefing = True
        return ""

    def _brains(self, tree: Workspace) -> list[Workspace]:
        """The brains that speak for a work tree."""
        if not self._is_global:
            return [tree]
        from brain_git.agents import global_hooks

        return global_hooks.brains(self._agent, self._moment, tree, self._event)

    def _remembered(self, workspace: Workspace) -> AbstractContextManager[Conversation]:
        """What one brain remembers of this conversation, in all work trees of a repository."""
        name = f"{self._agent.name} {self._event.conversation} {workspace.home.common_dir}"
        return remembered(workspace.repo, name)

    def _note_visit(self, top: Path) -> None:
        """Have the end of the turn look into a work tree of another repository."""
        for workspace in self._brains(self._own):
            with self._remembered(workspace) as conversation:
                conversation.work_in(top)

    def _visited(self) -> list[Workspace]:
        """The other work trees in which the agent or its subagents have worked, if they exist."""
        tops: set[str] = set()
        for workspace in self._brains(self._own):
            with self._remembered(workspace) as conversation:
                tops.update(conversation.work)
        tops.discard(str(self._own.home.top))
        opened = [work_trees.at(Path(top)) for top in sorted(tops)]
        return [workspace for workspace in opened if workspace]
