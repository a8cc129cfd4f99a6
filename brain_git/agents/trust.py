"""Whether the user lets an agent load a project's settings."""

from brain_git.git.repository import Repository
from brain_git.store.agents import Agent


def is_distrusted(repo: Repository, agent: Agent) -> bool:
    """Whether this user has the agent, and has not let it load this project's settings."""
    if not agent.trust_list:
        return False
    import tomlkit  # Late, since hooks ask this and only one agent has such a list.

    try:
        trust_list = tomlkit.parse(agent.at_home(agent.trust_list).read_bytes())
    except (OSError, ValueError):
        return False
    projects = trust_list.get("projects", {})
    for folder in (repo.top, repo.common_dir.parent):
        if projects.get(str(folder), {}).get("trust_level") == "trusted":
            return False
    return True
