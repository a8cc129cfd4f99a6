"""`doctor`'s check of what each agent in use would really load."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec

from brain_git.agents import instructions, settings
from brain_git.agents.in_use import in_use
from brain_git.errors import BrainError, FormatError, needs_extra
from brain_git.findings import Finding
from brain_git.formats.text import some
from brain_git.git.snapshot import WorkTree
from brain_git.skills.agents import configured
from brain_git.skills.inventory import Inventory
from brain_git.store import instruction_files, settings_files
from brain_git.store.agents import AGENTS, CLAUDE_CODE, Agent
from brain_git.store.instruction_files import BLOCK, IMPORT, text_of
from brain_git.store.places import DISABLED
from brain_git.store.user_files import AGENTS_MD, CLAUDE_MD, is_text_link
from brain_git.store.view import View

CHECK = "agents"


def check(view: View) -> list[Finding]:
    """Warn where one agent lacks wiring that another has. Wiring that none has is fine."""
    agents = in_use(view, view.home.top)
    home = view if view.home is view.repo else view.of(WorkTree(view.home))
    found = [
        *_instructions(home, agents),
        *_hidden(home, agents),
        *_hidden_servers(home),
        *_settings(home, agents, settings.has_hooks, "hooks", "install-hooks --agent {}"),
        *_settings(home, agents, settings.has_server, "mcp", "wire --mcp --agent {}"),
        *(_skills(Inventory(view), agents) if home is view else ()),
    ]
    return list(dict.fromkeys(found))


def _warn(path: str | None, message: str, hint: str) -> Finding:
    return Finding(CHECK, "warn", path, None, message, hint)


def _instructions(view: View, agents: list[Agent]) -> Iterator[Finding]:
    loaded = {agent.name: _loaded(view, agent) for agent in agents}
    is_wired = any(BLOCK.is_in(text_of(view, path)) for path in {*loaded.values(), AGENTS_MD})
    for agent in agents if is_wired else ():
        path = loaded[agent.name]
        text, hint = text_of(view, path), f"run `git brain wire --agent {agent.name}`"
        try:
            is_late = instructions.is_out_of_reach(text, agent)
        except FormatError as error:
            yield error.at(path).finding(CHECK, "warn")
            continue
        if is_text_link(view, path):
            message = f"git checked this link out as text, so {agent.title} reads only a file name"
            yield _warn(path, message, "set `core.symlinks` and check it out again, or use a file")
        elif is_late:
            message = f"{agent.title} reads {agent.reads_at_most:,} bytes, and the block lies later"
            yield _warn(path, message, f"{hint}, which moves it to the top")
        elif not BLOCK.is_in(text) and (text or agent is not CLAUDE_CODE or path != AGENTS_MD):
            yield _warn(path, f"{agent.title} reads this file, which has no brain block", hint)


def _loaded(view: View, agent: Agent) -> str:
    """The file that an agent reads. Claude Code falls back on `AGENTS.md`, or imports it."""
    path = instructions.files_of(view, agent)[-1]
    text = text_of(view, path)
    if agent is CLAUDE_CODE and path == CLAUDE_MD and not BLOCK.is_in(text):
        return AGENTS_MD if not text or IMPORT in text else path
    return path


def _hidden(view: View, agents: list[Agent]) -> Iterator[Finding]:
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
    for agent in AGENTS.values():
        try:
            theirs = settings.hidden_servers(view, agent)
        except BrainError:
            continue  # `_settings` names a file that cannot be read.
        if theirs:
            message = f"it holds only the brain's server, and hides {theirs} from {agent.title}"
            yield _warn(agent.project.mcp, message, f"move the servers of {theirs} into it")


def _settings(
    view: View, agents: list[Agent], has: Callable[[View, Agent], bool], part: str, mend: str
) -> Iterator[Finding]:
    paths = {agent.name: path for agent in agents if (path := getattr(agent.project, part))}
    having, lacking = list[Agent](), list[Agent]()
    for agent in (agent for agent in agents if agent.name in paths):
        try:
            (having if has(view, agent) else lacking).append(agent)
        except FormatError as error:
            yield error.finding(CHECK, "warn")
        except BrainError:
            continue  # A link that leads out of the repository is the user's own affair.
    for agent in lacking if having else ():
        what = "hooks" if part == "hooks" else "MCP server"
        message = f"{having[0].title} has the brain's {what}, and {agent.title} has not"
        yield _warn(paths[agent.name], message, f"run `git brain {mend.format(agent.name)}`")
    for agent in having:
        path = paths[agent.name]
        if part == "mcp" and not find_spec("mcp"):
            yield _warn(path, "the MCP server cannot start without the MCP SDK", needs_extra("mcp"))
        elif part == "hooks" and settings.has_outdated_hooks(view, agent):
            message = f"an earlier release wrote these hooks, and they can disturb {agent.title}"
            yield _warn(path, message, f"run `git brain {mend.format(agent.name)}`")
        elif agent.trust_list and settings.is_distrusted(view.repo, agent):
            message = f"{agent.title} ignores this file, since you have not trusted the project"
            yield _warn(path, message, f"start {agent.title} here, and {agent.approval}")
        elif is_text_link(view, path):
            message = f"git checked a link out as text, so {agent.title} does not find this file"
            yield _warn(path, message, "set `core.symlinks` and check it out again")
        elif (
            part == "hooks"
            and agent.hook_file != "script"
            and settings_files.read(view, path).get("disableAllHooks")
        ):
            yield _warn(path, f"{agent.title} runs no hooks", "remove `disableAllHooks`")


def _skills(inventory: Inventory, agents: list[Agent]) -> Iterator[Finding]:
    """The links of the agents in the settings have a check of their own."""
    top, skills = inventory.view.repo.top, inventory.all()
    shown = [skill.name for skill in skills if skill.is_enabled]
    for agent in (agent for agent in agents if agent.name not in configured(inventory)):
        folders = [top / folder for folder in agent.project.skills]
        if not all(any((folder / name).is_dir() for folder in folders) for name in shown):
            message = f"{agent.title} is in use here, and cannot see every skill"
            hint = f"run `git brain wire --agent {agent.name}`"
            yield _warn(agent.project.skills[0], message, hint)
    for agent in (agent for agent in agents if agent.sees_hidden_skills):
        inside = tuple(f"{folder}/{DISABLED}/" for folder in agent.project.skills)
        for skill in (skill for skill in skills if skill.folder.startswith(inside)):
            hint = (
                f"`git brain enable {skill.name}`, then `disable`, moves it beside the skills "
                "folder, as long as git ignores and filters both places alike"
            )
            yield _warn(f"{skill.folder}/", f"{agent.title} still loads this disabled skill", hint)
