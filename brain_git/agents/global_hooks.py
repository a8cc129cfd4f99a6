"""Which brains answer a hook of the user's own settings, which runs in every repository.

The global brain always does. The project does only where no hook of its own runs, so that nothing
is said twice.
"""

import os
from pathlib import Path

from brain_git.agents.conversation import Conversation
from brain_git.agents.events import HookEvent
from brain_git.git.repository import Repository
from brain_git.search import global_pages
from brain_git.store.agents import AGENTS, CLAUDE_CODE, Agent, Moment
from brain_git.store.view import View
from brain_git.write.workspace import GLOBAL, Workspace


def brains(agent: Agent, moment: Moment, workspace: Workspace, event: HookEvent) -> list[Workspace]:
    """The brains that speak at a moment, for the work tree of a workspace."""
    running = _running(agent, event)
    if running is not agent and _calls_us(
        running, moment, running.at_home(running.user.hooks or "")
    ):
        return []
    speakers = []
    if not _has_project_hook(running, moment, workspace.home):
        speakers.append(workspace)
    own = global_pages.beside(workspace)
    if own:
        speakers.append(own)
    return speakers


def _running(agent: Agent, event: HookEvent) -> Agent:
    """The agent that has sent an event. Some others run Claude Code's hooks too."""
    if agent is CLAUDE_CODE:
        for guest in AGENTS.values():
            if guest.guest_key in event.fields:
                return guest
    return agent


def _has_project_hook(agent: Agent, moment: Moment, repo: Repository) -> bool:
    """Whether the agent runs a hook of ours from the project's settings at this moment.

    One that names the folder in which it was started takes them from there alone.
    """
    folder = Path(os.environ.get(agent.project_variable or "") or repo.top)
    owners = [agent, CLAUDE_CODE] if agent.guest_key else [agent]
    for owner in owners:
        file = folder / (owner.project.hooks or "")
        is_users = file.resolve() == owner.at_home(owner.user.hooks or "").resolve()
        if not is_users and _calls_us(owner, moment, file):
            return not _is_distrusted(repo, agent)
    return False


def _calls_us(agent: Agent, moment: Moment, file: Path) -> bool:
    """Whether a file of an agent's hooks has ours for a moment."""
    if not file.is_file():
        return False
    data = file.read_bytes()
    if agent.hook_file == "script":
        return b"git brain install-hooks" in data
    if moment == "start" and b"git brain context --hook" in data:  # As the first release wrote it.
        return True
    if moment == "edit" and moment not in agent.hooks:
        moment = "file"
    return f"git-brain context --hook --agent {agent.name} --on {moment}".encode() in data


def _is_distrusted(repo: Repository, agent: Agent) -> bool:
    """Whether the agent leaves this project's settings unread."""
    if not agent.trust_list:
        return False
    from brain_git.agents import settings

    return settings.is_distrusted(repo, agent)


def note_start(view: View, briefing: str, conversation: Conversation) -> None:
    """Remember which global pages the project's briefing names, and which it gives whole."""
    for row in view.catalog.with_role(["page"]):
        if f"[[{GLOBAL}{row.id}]]" not in briefing:
            continue
        conversation.named.append(row.path)
        if all(line in briefing for line in view.page_or_blank(row.path).truth.splitlines()):
            conversation.briefed.append(row.path)
