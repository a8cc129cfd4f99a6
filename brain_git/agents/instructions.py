"""The marked block that points an agent at the brain, in the file that it reads first."""

from collections.abc import Sequence
from string import Template

from brain_git import bundled
from brain_git.errors import errors_in
from brain_git.formats.text import clean, some
from brain_git.store import instruction_files, settings_files
from brain_git.store.agents import AGENTS, CLAUDE_CODE, Agent
from brain_git.store.change import Change, Owner
from brain_git.store.instruction_files import BLOCK, IMPORT, POINTER, file_for
from brain_git.store.layout import Layout
from brain_git.store.user_files import AGENTS_MD, CLAUDE_MD, put_block, real_path
from brain_git.store.view import View

_ROOM_FOR_BLOCKS = 4096


def add_blocks(
    view: View, layout: Layout, root: str, agents: Sequence[Agent], *, for_all: bool
) -> Change:
    """Give these agents the block, and hide nothing from any agent.

    `view` is of the repository that agents work in, and `root` is the brain as seen from it. With
    `for_all`, the two files that nearly every agent reads get it too.
    """
    change = Change()
    if for_all or CLAUDE_CODE in agents:
        change.include(_drop_claude_md(view))
    before = view.after(change)
    for_claude = files_of(before, CLAUDE_CODE)
    readers: dict[str, list[Agent]] = {}
    for agent in [*(_usual(before) if for_all else []), *agents]:
        for name in files_of(before, agent):
            readers.setdefault(real_path(before, name), []).append(agent)
    for path, its_agents in readers.items():
        has_imports = CLAUDE_CODE in its_agents or path in for_claude
        body = Template(bundled.template("wired.md")).substitute(
            root=root,
            imports=_imports(layout, path) if has_imports else "",
            configs=root.removeprefix("./") + layout.skill_configs.removeprefix(layout.path("")),
            pages=root.removeprefix("./") + ("wiki/" if layout.personal else "pages/"),
        )
        body = body.rstrip() + _sign_to_claude_md(before, path)
        put_block(before, change, path, BLOCK, body)
        text = view.after(change).text(path) or ""
        for agent in its_agents:
            if is_out_of_reach(text, agent):
                change.write(path, BLOCK.put_first(text, body), Owner.USER)
                change.include(_raise_limit(view, agent))
    change.include(instruction_files.keep_loaded(view.after(change), agents))
    return change


def remove_blocks(view: View) -> Change:
    """Take the block out of every agent's file. A file that holds nothing else goes."""
    change = Change()
    names = {name for agent in AGENTS.values() for name in _every_file_of(agent)}
    for path in {real_path(view, name) for name in names if view.snapshot.exists(name)}:
        text = view.text(path) or ""
        with errors_in(path):
            rest = BLOCK.without(text)
        if rest == text:
            continue
        if clean(rest).strip() in ("", IMPORT):
            change.delete(path, Owner.USER)
        else:
            change.write(path, rest, Owner.USER)
    return change


def restore_settings(view: View, agent: Agent) -> Change:
    """With the blocks gone, keep only the settings that the agent needs to load what it did."""
    change = instruction_files.unlist(view, agent)
    if agent.listing_key:
        change.include(instruction_files.keep_loaded(view.after(change), []))

    def lower_limit(settings: settings_files.Data) -> None:
        if settings.get(agent.limit_key or "") == (agent.reads_at_most or 0) + _ROOM_FOR_BLOCKS:
            del settings[agent.limit_key or ""]

    if agent.limit_key:
        change.include(settings_files.edit(view, agent.project.mcp, lower_limit))
    return change


def files_of(view: View, agent: Agent) -> list[str]:
    """An agent's instructions, and after them any file that this user's copy reads instead."""
    first = file_for(view, agent)
    if agent.override and view.snapshot.exists(agent.override):
        return [first, agent.override]
    if agent.rules_file and first == AGENTS_MD and instruction_files.skips_agents_md(view):
        return [first, agent.rules_file]
    return [first]


def is_out_of_reach(text: str, agent: Agent) -> bool:
    """Whether the block ends after the agent has stopped reading."""
    span = BLOCK.span(text)
    if not agent.reads_at_most or not span:
        return False
    return len(text[: span[1]].encode()) > agent.reads_at_most


def _usual(view: View) -> list[Agent]:
    """The readers of the two usual files. `AGENTS.md` is left out where it would hide a file."""
    is_personal = view.snapshot.exists(CLAUDE_MD) and not view.snapshot.is_tracked(CLAUDE_MD)
    if file_for(view, AGENTS["opencode"]) == CLAUDE_MD and not is_personal:
        return [CLAUDE_CODE]
    return [CLAUDE_CODE, AGENTS["codex"]]


def _every_file_of(agent: Agent) -> list[str]:
    names = [agent.project.instructions, agent.override, agent.rules_file]
    return [name for name in names if name]


def _drop_claude_md(view: View) -> Change:
    """Delete a `CLAUDE.md` of ours that hides the team's files. Its blocks go to `AGENTS.md`."""
    change = Change()
    if not instruction_files.is_replaceable(view):
        return change
    text = view.text(CLAUDE_MD) or ""
    span = POINTER.span(text)
    if span:
        lines = clean(text[slice(*span)]).split("\n")
        put_block(view, change, AGENTS_MD, POINTER, "\n".join(lines[1:-1]))
    change.expect(CLAUDE_MD, view.snapshot.entry(CLAUDE_MD))
    change.delete(CLAUDE_MD, Owner.USER)
    hidden = some(instruction_files.hidden(view, CLAUDE_CODE, is_in_use=True), 3)
    change.notes.append(f"removed {CLAUDE_MD}, which had only our text and hid {hidden}")
    return change


def _raise_limit(view: View, agent: Agent) -> Change:
    """Let an agent read further, since a block at the top pushes the team's text down."""

    def raise_it(settings: settings_files.Data) -> None:
        if agent.limit_key and agent.reads_at_most:
            settings.setdefault(agent.limit_key, agent.reads_at_most + _ROOM_FOR_BLOCKS)

    return settings_files.edit(view, agent.project.mcp, raise_it)


def _sign_to_claude_md(view: View, path: str) -> str:
    """A line for agents that read `CLAUDE.md` until our `AGENTS.md` came, and have no setting."""
    if path != AGENTS_MD or not instruction_files.has_only_claude_md(view):
        return ""
    return f"\n- This project's own rules are in `{CLAUDE_MD}`. Read it first, unless you have it."


def _imports(layout: Layout, path: str) -> str:
    boot = ("brain", "soul", "user") if layout.personal and not layout.redirected else ()
    files = ["BRAIN.md", *(f"boot/{name}.md" for name in boot)]
    top = "../" * path.count("/") if path == CLAUDE_CODE.rules_file else ""
    return "\n" + "".join(f"@{top}{file}\n" for file in files)
