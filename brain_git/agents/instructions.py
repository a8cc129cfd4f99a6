"""The marked block that points an agent at the brain, in the file that it reads first."""

from collections.abc import Sequence
from contextlib import suppress
from string import Template

from brain_git import bundled
from brain_git.agents import generators
from brain_git.errors import FormatError, errors_in
from brain_git.formats.text import clean, some
from brain_git.store import instruction_files, settings_files
from brain_git.store.agents import AGENTS, CLAUDE_CODE, Agent
from brain_git.store.change import Change, Owner
from brain_git.store.instruction_files import BLOCK, IMPORT, POINTER, file_for, text_of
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
    to_wire = [*_usual_agents(before), *agents] if for_all else agents
    tools = generators.in_use(before)
    for tool in tools:
        change.include(_add_to_source(before, tool, layout, root))
    for path, readers in _readers_by_file(before, to_wire).items():
        if any(tool.writes(before, path) for tool in tools):
            continue
        has_imports = CLAUDE_CODE in readers or path in for_claude
        imports = _imports(layout, path) if has_imports else ""
        body = _block_body(layout, root, imports) + _sign_to_claude_md(before, path)
        put_block(before, change, path, BLOCK, body)
        text = view.after(change).text(path) or ""
        for agent in readers:
            if is_out_of_reach(text, agent):
                change.write(path, BLOCK.put_first(text, body), Owner.USER)
                change.include(_raise_limit(view, agent))
    change.include(instruction_files.keep_loaded(view.after(change), agents))
    return change


def _add_to_source(view: View, tool: generators.Generator, layout: Layout, root: str) -> Change:
    """Put the block into a generator's source, from where it outlasts each run."""
    change = Change()
    body = _block_body(layout, root, _imports(layout, path=""))
    put_block(view, change, tool.source, BLOCK, body)
    if text_of(view.after(change), tool.source) != text_of(view, tool.source):
        change.notes.append(f"run `{tool.command}`, which passes {tool.source} on to the agents")
    return change


def _readers_by_file(view: View, agents: Sequence[Agent]) -> dict[str, list[Agent]]:
    """The files of instructions that these agents read, with links followed, and who reads each."""
    readers: dict[str, list[Agent]] = {}
    for agent in agents:
        for name in files_of(view, agent):
            readers.setdefault(real_path(view, name), []).append(agent)
    return readers


def _block_body(layout: Layout, root: str, imports: str) -> str:
    """The text of the block, for a brain that is at `root` as seen from the agent's repository."""
    start = root.removeprefix("./")
    body = Template(bundled.template("wired.md")).substitute(
        root=root,
        imports=imports,
        configs=start + layout.skill_configs.removeprefix(layout.path("")),
        pages=f"{start}{layout.main_folder}/",
    )
    return body.rstrip()


def remove_blocks(view: View) -> Change:
    """Take the block out of every agent's file. A file that holds nothing else goes."""
    change = Change()
    names = _every_file() | {tool.source for tool in generators.in_use(view)}
    paths = {real_path(view, name) for name in names if view.snapshot.exists(name)}
    for path in paths:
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
    if agent.limit_key:
        change.include(_lower_limit(view, agent))
    return change


def files_of(view: View, agent: Agent) -> list[str]:
    """An agent's instructions, and after them any file that this user's copy reads instead."""
    first = file_for(view, agent)
    if agent.override and view.snapshot.exists(agent.override):
        return [first, agent.override]
    if agent.rules_file and first == AGENTS_MD and instruction_files.skips_agents_md(view):
        return [first, agent.rules_file]
    return [first]


def loaded_file(view: View, agent: Agent) -> str:
    """The file that an agent reads. Claude Code falls back on `AGENTS.md`, or imports it."""
    path = files_of(view, agent)[-1]
    text = text_of(view, path)
    if agent is not CLAUDE_CODE or path != CLAUDE_MD or BLOCK.is_in(text):
        return path
    if not text or IMPORT in text:
        return AGENTS_MD
    return path


def block_of(view: View, agent: Agent) -> str:
    """The block that an agent reads. Empty if it reads none."""
    text = text_of(view, loaded_file(view, agent))
    span = BLOCK.span(text)
    return text[slice(*span)] if span else ""


def imported(view: View, agent: Agent) -> list[str]:
    """The brain's files that an agent loads whole, because its block imports them."""
    if agent is not CLAUDE_CODE:
        return []
    with suppress(FormatError):  # A damaged block is doctor's to report.
        words = block_of(view, agent).replace("../", "").split()
        return [path for path in view.layout.imported_files if f"@{path}" in words]
    return []


def is_out_of_reach(text: str, agent: Agent) -> bool:
    """Whether the block ends after the agent has stopped reading."""
    span = BLOCK.span(text)
    if not agent.reads_at_most or not span:
        return False
    _, end = span
    return len(text[:end].encode()) > agent.reads_at_most


def _usual_agents(view: View) -> list[Agent]:
    """The readers of the two usual files. `AGENTS.md` is left out where it would hide a file."""
    is_personal = view.snapshot.exists(CLAUDE_MD) and not view.snapshot.is_tracked(CLAUDE_MD)
    if file_for(view, AGENTS["opencode"]) == CLAUDE_MD and not is_personal:
        return [CLAUDE_CODE]
    return [CLAUDE_CODE, AGENTS["codex"]]


def _every_file() -> set[str]:
    """The name of every file from which some agent may take its instructions."""
    names = set()
    for agent in AGENTS.values():
        names |= {agent.project.instructions, agent.override, agent.rules_file}
    return {name for name in names if name}


def _drop_claude_md(view: View) -> Change:
    """Delete a `CLAUDE.md` of ours that hides the team's files. Its blocks go to `AGENTS.md`."""
    change = Change()
    if not instruction_files.is_replaceable(view):
        return change
    text = view.text(CLAUDE_MD) or ""
    span = POINTER.span(text)
    if span:
        between_marks = clean(text[slice(*span)]).split("\n")[1:-1]
        put_block(view, change, AGENTS_MD, POINTER, "\n".join(between_marks))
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


def _lower_limit(view: View, agent: Agent) -> Change:
    """Take back what `_raise_limit` did. A limit that the user has chosen stays."""

    def lower_it(settings: settings_files.Data) -> None:
        if not (agent.limit_key and agent.reads_at_most):
            return
        if settings.get(agent.limit_key) == agent.reads_at_most + _ROOM_FOR_BLOCKS:
            del settings[agent.limit_key]

    return settings_files.edit(view, agent.project.mcp, lower_it)


def _sign_to_claude_md(view: View, path: str) -> str:
    """A line for agents that read `CLAUDE.md` until our `AGENTS.md` came, and have no setting."""
    if path != AGENTS_MD or not instruction_files.has_only_claude_md(view):
        return ""
    return f"\n- This project's own rules are in `{CLAUDE_MD}`. Read it first, unless you have it."


def _imports(layout: Layout, path: str) -> str:
    """The `@FILE` lines by which Claude Code loads the brain's first files from this path."""
    top = "../" * path.count("/") if path == CLAUDE_CODE.rules_file else ""
    return "\n" + "".join(f"@{top}{file}\n" for file in layout.imported_files)
