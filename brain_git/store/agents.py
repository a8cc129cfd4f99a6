"""The coding agents: where each looks, and how its hooks speak. Nothing else tells them apart."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from brain_git.store.layout import CLAUDE_SKILLS

Moment = Literal["start", "subagent", "compact", "edit", "file", "prompt", "stop"]
"""`compact` is for an agent that does not start again after it has shortened a conversation, and
`edit` for one whose `file` hook runs after the tool, when it is too late to refuse."""
PluginPart = Literal["skills", "commands", "agents", "hooks", "mcp"]


class Paths(NamedTuple):
    """From a repository's top, or from the user's home. In a tuple, the first is ours to write."""

    skills: tuple[str, ...]
    instructions: str | None
    mcp: str | None
    hooks: str | None
    signs: tuple[str, ...]
    """Files and folders that show that the agent is in use."""


class Refusal(NamedTuple):
    """The keys of the reply by which a hook refuses a tool call."""

    verdict: str
    """The one that is set to `deny`."""
    reasons: tuple[str, ...]
    within: str = ""
    """The key of the object that holds them, unless they are at the top."""


class Hook(NamedTuple):
    event: str
    reply: str = ""
    """The keys, joined by dots, under which the agent takes a text for its model."""
    matcher: str | None = None
    beside: Mapping[str, object] = {}
    """What else the reply must hold."""
    refusal: Refusal | None = None
    """How to refuse, for a hook that runs before an edit."""


class SkillLoading(NamedTuple):
    """How an agent finds skills, and which it takes of several with one name."""

    depth: Literal["top", "first", "all"] = "first"
    """Below a skill's folder it looks nowhere, as far as the first `SKILL.md`, or everywhere."""
    order: tuple[str, ...] = ()
    """The project's folders in the order in which they win, if `Paths` has another."""
    user_wins: bool = False
    keeps_namesakes: bool = False
    has_plugins: bool = False
    """It loads a plugin as a whole, and has those of `claude plugin` too."""
    prefixes_plugins: bool = False
    """It names a plugin's skills `PLUGIN:SKILL`."""
    lists_descriptions: bool = True
    """Otherwise its model gets the path of each skill's file."""


class Permissions(NamedTuple):
    """Where an agent keeps the commands that it may run without asking."""

    path: str
    """From a repository's top, or from the user's home."""
    form: Literal["list", "rules", "policy"]
    """A list in its JSON settings; or a whole file of ours, in Starlark or in TOML."""
    keys: tuple[str, str] = ("", "")
    """Those of the list."""
    item: str = ""
    """An item of the list, with `{}` for the start of a command."""
    is_users_alone: bool = False
    """The agent does not read it from a project."""


class Agent(NamedTuple):
    name: str
    """As in the `agents` setting."""
    title: str
    project: Paths
    user: Paths
    hooks: Mapping[Moment, Hook] = {}
    hook_file: Literal["grouped", "flat", "script"] = "grouped"
    """An event lists groups of commands, or commands; or the whole file is a program of ours."""
    ticks_per_second: int = 1
    """The unit of a hook's `timeout`."""
    permissions: Permissions | None = None
    mcp_key: str = "mcpServers"
    mcp_entry: Mapping[str, object] = {"command": "git", "args": ["brain", "mcp"]}
    plugin_parts: tuple[PluginPart, ...] = ("skills",)
    """What it loads of a plugin that lies in its skills folder."""
    reads_at_most: int | None = None
    """Bytes of its instructions."""
    takes_at_most: int | None = None
    """Bytes of a hook's text. It drops the middle of a longer one."""
    override: str | None = None
    """A file that it reads in place of its instructions."""
    fallbacks: tuple[str, ...] = ()
    """The names that it reads, in any folder, only while it finds no earlier one of its files."""
    also_looks_in: str | None = None
    """A subfolder whose instructions count as those of the folder above it."""
    rules_file: str | None = None
    """A file of ours that it reads beside any other, and that hides none."""
    mcp_fallback: str | None = None
    """A file of servers that it reads only while its usual one is missing."""
    listing_key: str | None = None
    """The list, in the same file as its MCP servers, of further names to read."""
    limit_key: str | None = None
    """The setting, in that file too, that takes the place of `reads_at_most`."""
    loading: SkillLoading = SkillLoading()
    sees_hidden_skills: bool = False
    """It looks for skills in hidden folders too."""
    guest_key: str | None = None
    """It runs Claude Code's hooks too, and this key in the event gives it away."""
    guest_hooks: Mapping[Moment, Hook] = {}
    """The shapes that it reads from those hooks, where they are not Claude Code's."""
    editor_key: str | None = None
    """Its editor runs the same hooks, names the event, and reads a reply only under this key."""
    project_variable: str | None = None
    """It tells a hook the folder in which it was started."""
    approval: str | None = None
    """What each user must do before it loads a project's hooks and servers."""
    trust_list: str | None = None
    """The user's TOML file whose `projects` table has the `trust_level` of each."""
    home_variable: str | None = None
    """It may name another place for the agent's own folder in the user's home."""

    def hook_call(self, moment: Moment) -> str:
        """The command by which its settings call us at a moment."""
        return f"git-brain context --hook --agent {self.name} --on {moment}"

    def at_home(self, path: str) -> Path:
        """Where one of the `user` paths is on this machine."""
        folder, _, rest = path.partition("/")
        if self.home_variable and folder in self.user.signs:
            moved = os.environ.get(self.home_variable)
            if moved:
                return Path(moved).expanduser().absolute() / rest
        return Path.home() / path


SHARED_SKILLS = ".agents/skills"
"""Where agents other than Claude Code look for skills."""
_CONTEXT = "hookSpecificOutput.additionalContext"
_GO_ON = {"decision": "block"}
"""What is blocked is the end of the turn: the agent gets one more message."""
_DENY = Refusal("permissionDecision", ("permissionDecisionReason",))
_TO_SCRIPT = Refusal("decision", ("text",))
_BLOCKED_STOP = Hook("Stop", "reason", beside=_GO_ON)
_BEFORE_TOOL = Hook("PreToolUse", _CONTEXT, refusal=_DENY._replace(within="hookSpecificOutput"))

CLAUDE_CODE = Agent(
    "claude-code",
    "Claude Code",
    Paths((CLAUDE_SKILLS,), "CLAUDE.md", ".mcp.json", ".claude/settings.json", (".claude",)),
    Paths(
        (CLAUDE_SKILLS,), ".claude/CLAUDE.md", ".claude.json", ".claude/settings.json", (".claude",)
    ),
    {
        "start": Hook("SessionStart", _CONTEXT),
        "file": _BEFORE_TOOL._replace(
            matcher="Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|Skill"
        ),
        "prompt": Hook("UserPromptSubmit", _CONTEXT),
        "stop": Hook("Stop", _CONTEXT),
        "subagent": Hook("SubagentStart", _CONTEXT),
    },
    permissions=Permissions(
        ".claude/settings.json", "list", ("permissions", "allow"), "Bash({} *)"
    ),
    project_variable="CLAUDE_PROJECT_DIR",
    plugin_parts=("skills", "commands", "agents", "hooks", "mcp"),
    loading=SkillLoading("top", user_wins=True, has_plugins=True),
    home_variable="CLAUDE_CONFIG_DIR",
    fallbacks=("AGENTS.md",),
    also_looks_in=".claude",
    rules_file=".claude/rules/git-brain.md",
)
_CODEX = Agent(
    "codex",
    "Codex",
    Paths(
        (SHARED_SKILLS, ".codex/skills"),
        "AGENTS.md",
        ".codex/config.toml",
        ".codex/hooks.json",
        (".codex", "AGENTS.override.md"),
    ),
    Paths(
        (SHARED_SKILLS, ".codex/skills"),
        ".codex/AGENTS.md",
        ".codex/config.toml",
        ".codex/hooks.json",
        (".codex",),
    ),
    {
        "start": CLAUDE_CODE.hooks["start"],
        "file": _BEFORE_TOOL._replace(matcher="Bash|apply_patch"),
        "prompt": CLAUDE_CODE.hooks["prompt"],
        "stop": _BLOCKED_STOP,
    },
    loading=SkillLoading(
        "all", keeps_namesakes=True, prefixes_plugins=True, lists_descriptions=False
    ),
    permissions=Permissions(".codex/rules/git-brain.rules", "rules"),
    mcp_key="mcp_servers",
    reads_at_most=32 * 1024,
    limit_key="project_doc_max_bytes",
    takes_at_most=10_000,
    override="AGENTS.override.md",
    approval="trust the project, and approve the hooks with /hooks",
    trust_list=".codex/config.toml",
    home_variable="CODEX_HOME",
)
_CURSOR_SKILLS = (SHARED_SKILLS, ".cursor/skills", CLAUDE_SKILLS, ".codex/skills")
_CURSOR = Agent(
    "cursor",
    "Cursor",
    Paths(
        _CURSOR_SKILLS,
        "AGENTS.md",
        ".cursor/mcp.json",
        ".cursor/hooks.json",
        (".cursor", ".cursorrules"),
    ),
    Paths(_CURSOR_SKILLS, None, ".cursor/mcp.json", ".cursor/hooks.json", (".cursor",)),
    {
        "start": Hook("sessionStart", "additional_context"),
        "compact": Hook("preCompact"),
        "edit": Hook(
            "preToolUse",
            matcher="Write",
            refusal=Refusal("permission", ("agent_message", "user_message")),
        ),
        "file": Hook("postToolUse", "additional_context", "Read|Write|Delete|Shell"),
        "prompt": Hook("beforeSubmitPrompt", "additional_context", beside={"continue": True}),
        "stop": Hook("stop", "followup_message"),
    },
    hook_file="flat",
    loading=SkillLoading(keeps_namesakes=True),
    guest_key="cursor_version",
    guest_hooks={"stop": _BLOCKED_STOP},
)
_COPILOT = Agent(
    "copilot",
    "Copilot",
    Paths(
        (SHARED_SKILLS, ".github/skills", CLAUDE_SKILLS),
        "AGENTS.md",
        ".mcp.json",
        ".github/hooks/git-brain.json",
        (
            ".github/copilot-instructions.md",
            ".github/instructions",
            ".github/hooks",
            ".github/skills",
        ),
    ),
    Paths(
        (SHARED_SKILLS, ".copilot/skills"),
        ".copilot/copilot-instructions.md",
        ".copilot/mcp-config.json",
        ".copilot/hooks/git-brain.json",
        (".copilot",),
    ),
    {
        "start": Hook("sessionStart", "additionalContext"),
        "compact": Hook("preCompact"),
        "edit": Hook("preToolUse", matcher="create|edit|apply_patch", refusal=_DENY),
        "file": Hook(
            "postToolUse", "additionalContext", "view|create|edit|apply_patch|bash|powershell|skill"
        ),
        "prompt": Hook("userPromptSubmitted", "additionalContext"),
        "stop": Hook("agentStop", "reason", beside=_GO_ON),
        "subagent": Hook("subagentStart", "additionalContext"),
    },
    hook_file="flat",
    loading=SkillLoading(order=(".github/skills", SHARED_SKILLS, CLAUDE_SKILLS)),
    guest_key="timestamp",
    guest_hooks={
        "start": Hook("SessionStart", "additionalContext"),
        "file": Hook("PreToolUse", "additionalContext", refusal=_DENY),
        "prompt": Hook("UserPromptSubmit", "additionalContext"),
        "stop": _BLOCKED_STOP,
        "subagent": Hook("SubagentStart", "additionalContext"),
    },
    editor_key="hookSpecificOutput",
    mcp_fallback=".github/mcp.json",
    approval="trust the folder",
)
_GEMINI_SETTINGS = ".gemini/settings.json"
_GEMINI_SKILLS = (SHARED_SKILLS, ".gemini/skills")
_GEMINI = Agent(
    "gemini-cli",
    "Gemini CLI",
    Paths(
        _GEMINI_SKILLS, "GEMINI.md", _GEMINI_SETTINGS, _GEMINI_SETTINGS, (".gemini", "GEMINI.md")
    ),
    Paths(_GEMINI_SKILLS, ".gemini/GEMINI.md", _GEMINI_SETTINGS, _GEMINI_SETTINGS, (".gemini",)),
    {
        "start": Hook("SessionStart", _CONTEXT),
        # Its `auto` trigger fires before every request, whether or not anything is compacted.
        "compact": Hook("PreCompress", matcher="manual"),
        "edit": Hook(
            "BeforeTool", matcher="write_file|replace", refusal=Refusal("decision", ("reason",))
        ),
        "file": Hook(
            "AfterTool", _CONTEXT, "read_file|write_file|replace|run_shell_command|activate_skill"
        ),
        "prompt": Hook("BeforeAgent", _CONTEXT),
        "stop": Hook("AfterAgent", "reason", beside=_GO_ON),
    },
    loading=SkillLoading("top"),
    ticks_per_second=1000,
    # Its list `tools.allowed` will not do: one command there makes it deny all the others.
    permissions=Permissions(".gemini/policies/git-brain.toml", "policy", is_users_alone=True),
    project_variable="GEMINI_PROJECT_DIR",
    approval="trust the folder",
)
_OPENCODE = Agent(
    "opencode",
    "OpenCode",
    Paths(
        (SHARED_SKILLS, ".opencode/skills", CLAUDE_SKILLS),
        "AGENTS.md",
        "opencode.json",
        ".opencode/plugins/git-brain.js",
        (".opencode", "opencode.json", "opencode.jsonc"),
    ),
    Paths(
        (SHARED_SKILLS, ".config/opencode/skills", CLAUDE_SKILLS),
        ".config/opencode/AGENTS.md",
        ".config/opencode/opencode.json",
        ".config/opencode/plugins/git-brain.js",
        (".config/opencode",),
    ),
    {
        "start": Hook("experimental.chat.system.transform", "text"),
        "edit": Hook("tool.execute.before", refusal=_TO_SCRIPT),
        "file": Hook("tool.execute.after", "text"),
        "prompt": Hook("chat.message", "text"),
        "stop": Hook("session.idle", "text"),
    },
    hook_file="script",
    fallbacks=("CLAUDE.md", "CONTEXT.md"),
    listing_key="instructions",
    loading=SkillLoading("all", order=(".opencode/skills", SHARED_SKILLS, CLAUDE_SKILLS)),
    sees_hidden_skills=True,
    mcp_key="mcp",
    mcp_entry={"type": "local", "command": ["git", "brain", "mcp"]},
)
_PI = Agent(
    "pi",
    "Pi",
    Paths((SHARED_SKILLS,), "AGENTS.md", None, ".pi/extensions/git-brain.js", (".pi",)),
    Paths((SHARED_SKILLS,), None, None, ".pi/agent/extensions/git-brain.js", (".pi",)),
    {
        "start": Hook("before_agent_start", "text"),
        "edit": Hook("tool_call", refusal=_TO_SCRIPT),
        "file": Hook("tool_result", "text"),
        "prompt": Hook("before_agent_start", "text"),
        "stop": Hook("agent_end", "text"),
    },
    hook_file="script",
    fallbacks=("CLAUDE.md",),
)
_UNKNOWN = Agent(
    "",
    "",
    Paths((SHARED_SKILLS,), "AGENTS.md", None, None, ()),
    Paths((SHARED_SKILLS,), None, None, None, ()),
)

AGENTS = {
    agent.name: agent for agent in (CLAUDE_CODE, _CODEX, _COPILOT, _CURSOR, _GEMINI, _OPENCODE, _PI)
}
_ALIASES = {"claude": "claude-code", "gemini": "gemini-cli", "github-copilot": "copilot"}


def name(spelled: str) -> str:
    """An agent's name as the table has it. One that is not there is only tidied."""
    plain = "-".join(spelled.lower().replace("_", " ").split())
    return _ALIASES.get(plain, plain)


def get(spelled: str) -> Agent:
    """The agent of this name. An unknown one is taken to read `AGENTS.md` and the shared skills."""
    agent_name = name(spelled)
    if agent_name in AGENTS:
        return AGENTS[agent_name]
    return _UNKNOWN._replace(name=agent_name, title=spelled)
