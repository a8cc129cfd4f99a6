"""The marked block that points an agent at the brain, in the file that it reads first."""

from collections.abc import Sequence
from string import Template

from brain_git import bundled
from brain_git.errors import errors_in
from brain_git.formats.markdown import Block
from brain_git.formats.text import BOM, clean, in_style_of
from brain_git.store.agents import AGENTS, Agent
from brain_git.store.change import Change, Owner
from brain_git.store.layout import Layout
from brain_git.store.user_files import AGENTS_MD, CLAUDE_MD, put_block, real_path
from brain_git.store.view import View

BLOCK = Block("<!-- BEGIN brain.md -->", "<!-- END brain.md -->")


def add_blocks(view: View, layout: Layout, root: str, agents: Sequence[Agent]) -> Change:
    """`view` is of the repository that agents work in, and `root` is the brain as seen from it."""
    change = Change()
    readers: dict[str, list[Agent]] = {}
    for agent in agents:
        for name in files_of(view, agent):
            readers.setdefault(real_path(view, name), []).append(agent)
    for path, its_agents in readers.items():
        has_imports = any(agent.project.instructions == CLAUDE_MD for agent in its_agents)
        body = Template(bundled.template("wired.md")).substitute(
            root=root,
            imports=_imports(layout) if has_imports else "",
            configs=root.removeprefix("./") + layout.skill_configs.removeprefix(layout.path("")),
            pages=root.removeprefix("./") + ("wiki/" if layout.personal else "pages/"),
        )
        put_block(view, change, path, BLOCK, body.rstrip())
        text = view.after(change).text(path) or ""
        if any(is_out_of_reach(text, agent) for agent in its_agents):
            block = in_style_of(text, BLOCK.put("", body.rstrip()) + "\n")
            bom = BOM if text.startswith(BOM) else ""
            change.write(path, bom + block + _without_block(text).removeprefix(BOM), Owner.USER)
    return change


def remove_blocks(view: View) -> Change:
    """Take the block out of every agent's file. A file that holds nothing else goes."""
    change = Change()
    names = (name for agent in AGENTS.values() for name in files_of(view, agent))
    for path in {real_path(view, name) for name in names if view.snapshot.exists(name)}:
        text = view.text(path) or ""
        with errors_in(path):
            rest = _without_block(text)
        if rest == text:
            continue
        if clean(rest).strip() in ("", f"@{AGENTS_MD}"):
            change.delete(path, Owner.USER)
        else:
            change.write(path, rest, Owner.USER)
    return change


def files_of(view: View, agent: Agent) -> list[str]:
    """An agent's instructions, and after them any file that it reads in their place."""
    is_overridden = agent.override and view.snapshot.exists(agent.override)
    return list(filter(None, [agent.project.instructions, agent.override if is_overridden else ""]))


def is_out_of_reach(text: str, agent: Agent) -> bool:
    """Whether the block ends after the agent has stopped reading."""
    if not agent.reads_at_most or not (span := BLOCK.span(text)):
        return False
    return len(text[: span[1]].encode()) > agent.reads_at_most


def _without_block(text: str) -> str:
    """Less the blank line that set it apart."""
    if not (span := BLOCK.span(text)):
        return text
    newline = in_style_of(text, "\n")
    before, after = text[: span[0]], text[span[1] :].removeprefix(newline)
    if before.endswith(newline * 2):
        return before.removesuffix(newline) + after
    return before + after.removeprefix(newline)


def _imports(layout: Layout) -> str:
    boot = ("brain", "soul", "user") if layout.personal and not layout.redirected else ()
    return "\n" + "".join(f"@{path}\n" for path in ["BRAIN.md", *(f"boot/{n}.md" for n in boot)])
