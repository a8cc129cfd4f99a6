"""Which brains answer a hook of the user's own settings, which runs in every repository.

The global brain always does. The project does only where no hook of its own runs, so that nothing
is said twice.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from brain_git.agents.events import HookEvent
from brain_git.agents.trust import is_distrusted
from brain_git.git.repository import Repository
from brain_git.search import global_pages
from brain_git.store.agents import AGENTS, CLAUDE_CODE, Agent, Moment
from brain_git.write.workspace import Workspace


def brains(agent: Agent, moment: Moment, workspace: Workspace, event: HookEvent) -> list[Workspace]:
    """The brains that speak at a moment, for the work tree of a workspace."""
    sender = event.sender(agent)
    if sender is not agent and _calls_us(sender, moment, _users_hooks(sender)):
        return []  # It has run another agent's hook, and its own will answer.
    speakers = []
    if not _has_project_hook(sender, moment, workspace.home):
        speakers.append(workspace)
    global_brain = global_pages.beside(workspace)
    if global_brain:
        speakers.append(global_brain)
    return speakers


def installed() -> list[Agent]:
    """The agents that have our hooks in the user's own settings."""
    return [agent for agent in AGENTS.values() if _calls_us(agent, "start", _users_hooks(agent))]


def without_a_brain(names: Sequence[str]) -> str:
    """A sentence on what the hooks of these agents do in a repository that has no brain."""
    return (
        f"your global hooks for {', '.join(names)} need no brain here: they bring your own pages "
        "and rules, and warn of an edit that undoes a commit"
    )


def _has_project_hook(agent: Agent, moment: Moment, repo: Repository) -> bool:
    """Whether the agent runs a hook of ours from the project's settings at this moment.

    An agent that tells its hooks where it was started reads the settings of that folder alone.
    """
    folder = Path(os.environ.get(agent.project_variable or "") or repo.top)
    runs_claude_codes_hooks = bool(agent.guest_key)
    owners = [agent, CLAUDE_CODE] if runs_claude_codes_hooks else [agent]
    for owner in owners:
        file = folder / (owner.project.hooks or "")
        is_users = file.resolve() == _users_hooks(owner).resolve()
        if not is_users and _calls_us(owner, moment, file):
            return not is_distrusted(repo, agent)
    return False


def _users_hooks(agent: Agent) -> Path:
    """The file that has an agent's hooks for every project."""
    return agent.at_home(agent.user.hooks or "")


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
        moment = "file"  # Such an agent's edits are judged by its hook for files.
    return agent.hook_call(moment).encode() in data
