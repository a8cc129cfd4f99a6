"""`doctor`'s check of what each agent in use would really load."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from brain_git.agents import generators, instructions, servers, settings, trust
from brain_git.agents.in_use import in_use
from brain_git.errors import BrainError, FormatError, needs_extra
from brain_git.findings import Finding
from brain_git.formats.text import some
from brain_git.git.snapshot import WorkTree
from brain_git.skills.agents import configured
from brain_git.skills.inventory import Inventory
from brain_git.store import instruction_files, settings_files
from brain_git.store.agents import AGENTS, CLAUDE_CODE, Agent
from brain_git.store.instruction_files import BLOCK, text_of
from brain_git.store.places import DISABLED
from brain_git.store.user_files import AGENTS_MD, is_text_link
from brain_git.store.view import View

CHECK = "agents"


class _Wiring(NamedTuple):
    """One thing that an agent's settings can have of ours."""

    title: str
    command: str
    """The command that adds it, up to the agent's name."""
    file: Callable[[Agent], str | None]
    is_present: Callable[[View, Agent], bool]

    def hint(self, agent: Agent) -> str:
        return f"run `git brain {self.command} {agent.name}`"


_HOOKS = _Wiring(
    "hooks", "install-hooks --agent", lambda agent: agent.project.hooks, settings.has_hooks
)
_SERVER = _Wiring(
    "MCP server", "wire --mcp --agent", lambda agent: agent.project.mcp, servers.has_server
)


def check(view: View) -> list[Finding]:
    """Warn where one agent lacks wiring that another has. Wiring that none has is fine."""
    agents = in_use(view, view.home.top)
    is_redirected = view.home is not view.repo
    home = view.of(WorkTree(view.home)) if is_redirected else view
    findings = [
        *_unread_blocks(home, agents),
        *_hidden_instructions(home, agents),
        *_hidden_servers(home),
        *_uneven_wiring(home, agents, _HOOKS),
        *_uneven_wiring(home, agents, _SERVER),
    ]
    if not is_redirected:
        inventory = Inventory(view)
        findings += _unseen_skills(inventory, agents)
        findings += _loaded_disabled_skills(inventory, agents)
    return list(dict.fromkeys(findings))


def _warn(path: str | None, message: str, hint: str) -> Finding:
    return Finding(CHECK, "warn", path, None, message, hint)


def _unread_blocks(view: View, agents: list[Agent]) -> Iterator[Finding]:
    """Warn of each agent that would not read the brain block, if any file has one."""
    loaded = {agent.name: instructions.loaded_file(view, agent) for agent in agents}
    tools = generators.in_use(view)
    paths = {*loaded.values(), AGENTS_MD, *(tool.source for tool in tools)}
    if not any(BLOCK.is_in(text_of(view, path)) for path in paths):
        return
    for tool in tools:
        if not BLOCK.is_in(text_of(view, tool.source)):
            message = f"it has no brain block, so `{tool.command}` will leave the agents with none"
            yield _warn(tool.source, message, "run `git brain wire`")
    for agent in agents:
        warning = _unread_block(view, agent, loaded[agent.name], tools)
        if warning:
            yield warning


def _unread_block(
    view: View, agent: Agent, path: str, tools: list[generators.Generator]
) -> Finding | None:
    """Why an agent that loads the file at `path` would not read the block, if it would not."""
    text = text_of(view, path)
    hint = f"run `git brain wire --agent {agent.name}`"
    try:
        is_late = instructions.is_out_of_reach(text, agent)
    except FormatError as error:
        return error.at(path).finding(CHECK, "warn")
    if is_text_link(view, path):
        message = f"git checked this link out as text, so {agent.title} reads only a file name"
        return _warn(path, message, "set `core.symlinks` and check it out again, or use a file")
    if is_late:
        message = f"{agent.title} reads {agent.reads_at_most:,} bytes, and the block lies later"
        return _warn(path, message, f"{hint}, which moves it to the top")
    has_no_file = agent is CLAUDE_CODE and path == AGENTS_MD and not text and not tools
    if BLOCK.is_in(text) or has_no_file:
        return None
    for tool in tools:
        if tool.writes(view, path):
            hint = f"run `{tool.command}`, with {agent.title} among its agents"
    return _warn(path, f"{agent.title} reads this file, which has no brain block", hint)


def _hidden_instructions(view: View, agents: list[Agent]) -> Iterator[Finding]:
    """Name the team's instructions that a file of ours keeps an agent from loading."""
    for agent in (CLAUDE_CODE, AGENTS["opencode"]):
        try:
            paths = instruction_files.hidden(view, agent, is_in_use=agent in agents)
        except FormatError as error:
            yield error.finding(CHECK, "warn")
            continue
        if not paths:
            continue
        hint = "run `git brain wire`"
        if agent is CLAUDE_CODE and not instruction_files.is_replaceable(view):
            hint = f"move your text from it to {AGENTS_MD} and {hint}, or add a line @{paths[0]}"
        message = f"git brain made this file, and it hides {some(paths, 3)} from {agent.title}"
        yield _warn(agent.project.instructions, message, hint)


def _hidden_servers(view: View) -> Iterator[Finding]:
    """Warn of each file of MCP servers that a file with only ours keeps an agent from reading."""
    for agent in AGENTS.values():
        try:
            theirs = servers.hidden_servers(view, agent)
        except BrainError:
            continue  # `_uneven_wiring` names a file that cannot be read.
        if theirs:
            message = f"it holds only the brain's server, and hides {theirs} from {agent.title}"
            yield _warn(agent.project.mcp, message, f"move the servers of {theirs} into it")


def _uneven_wiring(view: View, agents: list[Agent], wiring: _Wiring) -> Iterator[Finding]:
    """If any agent has this wiring, warn of those that lack it and those where it must fail."""
    having = []
    lacking = []
    for agent in filter(wiring.file, agents):
        try:
            is_present = wiring.is_present(view, agent)
        except FormatError as error:
            yield error.finding(CHECK, "warn")
            continue
        except BrainError:
            continue  # A link that leads out of the repository is the user's own affair.
        if is_present:
            having.append(agent)
        else:
            lacking.append(agent)
    if not having:
        return
    for agent in lacking:
        message = f"{having[0].title} has the brain's {wiring.title}, and {agent.title} has not"
        yield _warn(wiring.file(agent), message, wiring.hint(agent))
    for agent in having:
        obstacle = _obstacle(view, agent, wiring)
        if obstacle:
            yield obstacle


def _obstacle(view: View, agent: Agent, wiring: _Wiring) -> Finding | None:
    """The first reason why wiring that an agent has would not work, if there is one."""
    path = wiring.file(agent) or ""
    if wiring is _SERVER and not find_spec("mcp"):
        return _warn(path, "the MCP server cannot start without the MCP SDK", needs_extra("mcp"))
    if wiring is _HOOKS and settings.has_outdated_hooks(view, agent):
        message = f"an earlier release wrote these hooks; {agent.title} needs today's"
        return _warn(path, message, wiring.hint(agent))
    if trust.is_distrusted(view.repo, agent):
        message = f"{agent.title} ignores this file, since you have not trusted the project"
        return _warn(path, message, f"start {agent.title} here, and {agent.approval}")
    if is_text_link(view, path):
        message = f"git checked a link out as text, so {agent.title} does not find this file"
        return _warn(path, message, "set `core.symlinks` and check it out again")
    has_hook_settings = wiring is _HOOKS and agent.hook_file != "script"
    if has_hook_settings and settings_files.read(view, path).get("disableAllHooks"):
        return _warn(path, f"{agent.title} runs no hooks", "remove `disableAllHooks`")
    return None


def _unseen_skills(inventory: Inventory, agents: list[Agent]) -> Iterator[Finding]:
    """Warn of each agent that is in use, is not in the settings, and cannot see every skill.

    The links of the agents in the settings have a check of their own.
    """
    top = inventory.view.repo.top
    enabled = [skill.name for skill in inventory.all() if skill.is_enabled]
    for agent in agents:
        if agent.name in configured(inventory):
            continue
        if not all(_sees(top, agent, name) for name in enabled):
            message = f"{agent.title} is in use here, and cannot see every skill"
            hint = f"run `git brain wire --agent {agent.name}`"
            yield _warn(agent.project.skills[0], message, hint)


def _sees(top: Path, agent: Agent, skill_name: str) -> bool:
    """Whether one of an agent's skill folders has this skill."""
    return any((top / folder / skill_name).is_dir() for folder in agent.project.skills)


def _loaded_disabled_skills(inventory: Inventory, agents: list[Agent]) -> Iterator[Finding]:
    """Warn of each disabled skill in a hidden folder that an agent loads all the same."""
    for agent in agents:
        if not agent.sees_hidden_skills:
            continue
        hidden_folders = tuple(f"{folder}/{DISABLED}/" for folder in agent.project.skills)
        for skill in inventory.all():
            if skill.folder.startswith(hidden_folders):
                message = f"{agent.title} still loads this disabled skill"
                hint = (
                    f"`git brain enable {skill.name}`, then `disable`, moves it beside the skills "
                    "folder, as long as git ignores and filters both places alike"
                )
                yield _warn(f"{skill.folder}/", message, hint)
