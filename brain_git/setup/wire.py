"""Pointing coding agents at the brain: a marked block in their instructions, and BRAIN.md."""

from collections.abc import Sequence
from string import Template

from brain_git import bundled
from brain_git.errors import one_of
from brain_git.formats import yaml_edit
from brain_git.formats.markdown import Block
from brain_git.formats.yaml_read import as_list
from brain_git.skills import agents as skill_agents
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change, Owner
from brain_git.store.layout import MANUAL, Layout
from brain_git.store.user_files import AGENTS, CLAUDE, put_block, real_path
from brain_git.store.view import View

BLOCK = Block("<!-- BEGIN brain.md -->", "<!-- END brain.md -->")
INSTRUCTION_FILES = {
    "claude-code": CLAUDE,
    "codex": AGENTS,
    "copilot": AGENTS,
    "cursor": AGENTS,
    "gemini": "GEMINI.md",
    "opencode": AGENTS,
    "pi": AGENTS,
}


def files_for(agents: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(INSTRUCTION_FILES[name] for name in _names(agents or ["all"])))


def wire_agents(view: View, layout: Layout, root: str, agents: Sequence[str]) -> Change:
    """`view` is of the repository that agents work in, and `root` is the brain as seen from it."""
    change = Change("wire agents", trailers=[("Brain-Op", "wire")])
    wanted = files_for(agents)
    claude = real_path(view, CLAUDE) if CLAUDE in wanted else None
    for path in dict.fromkeys(real_path(view, name) for name in wanted):
        body = Template(bundled.template("wired.md")).substitute(
            root=root,
            imports=_imports(layout) if path == claude else "",
            configs=root.removeprefix("./") + "wiki/skills",
        )
        put_block(view, change, path, BLOCK, body.rstrip())
    return change


def record_agents(view: View, agents: Sequence[str]) -> Change:
    """Add agents that were asked for by name to the team's settings, so that skills reach them."""
    change, inventory = Change(), Inventory(view)
    asked = _names(agents)
    known = skill_agents.configured(inventory)
    if new := [name for name in dict.fromkeys(map(skill_agents.name, asked)) if name not in known]:
        path = view.layout.settings
        change.write(path, yaml_edit.put(view.text(path) or "", ["agents"], [*known, *new]))
    return change


def manual_is_outdated(view: View) -> bool:
    """Whether the manual tells agents to run brain.md's program, which makes no commits."""
    return "brain.mjs" in (view.text(MANUAL) or "")


def write_manual(view: View, layout: Layout, root: str, *, replace: bool) -> Change:
    """Write BRAIN.md, which teaches an agent the commands, if it is missing or `replace`."""
    change = Change()
    outdated = manual_is_outdated(view)
    if outdated and not replace:
        change.notes.append(
            f"{MANUAL} tells agents to run brain.md's Node program; "
            "`git brain init --replace-manual` replaces it"
        )
    elif replace or not view.snapshot.exists(MANUAL):
        kind = "personal" if layout.personal else "project"
        text = Template(bundled.template(MANUAL)).substitute(
            root=root,
            category="projects" if layout.personal else "decision",
            kind=bundled.template(f"BRAIN-{kind}.md").rstrip(),
        )
        change.write(MANUAL, text, Owner.BRAIN)
    return change


def _names(agents: Sequence[str]) -> list[str]:
    """Check the names. `all` means Claude Code and Codex, whose files nearly all agents read."""
    names = [one_of("agent", agent, [*INSTRUCTION_FILES, "all"]) for agent in as_list(agents)]
    return [
        one for name in names for one in (["claude-code", "codex"] if name == "all" else [name])
    ]


def _imports(layout: Layout) -> str:
    boot = ("brain", "soul", "user") if layout.personal and not layout.redirected else ()
    return "\n" + "".join(f"@{path}\n" for path in ["BRAIN.md", *(f"boot/{n}.md" for n in boot)])
