"""Which agents are meant: those that the user names, or those that there are signs of."""

from collections.abc import Sequence
from pathlib import Path

from brain_git.errors import one_of
from brain_git.formats.yaml_read import as_list
from brain_git.skills.agents import configured
from brain_git.skills.inventory import Inventory
from brain_git.store import agents
from brain_git.store.agents import AGENTS, Agent
from brain_git.store.instruction_files import BLOCK, text_of
from brain_git.store.view import View


def named(names: Sequence[str]) -> list[Agent]:
    """The agents with these names. `all` stands for every one that we know."""
    checked = [one_of("agent", agents.name(name), [*AGENTS, "all"]) for name in as_list(names)]
    if "all" in checked:
        return list(AGENTS.values())
    return [AGENTS[name] for name in dict.fromkeys(checked)]


def in_use(view: View, top: Path) -> list[Agent]:
    """The agents in the brain's settings, and those with files of their own in this work tree."""
    signed = [name for name, agent in AGENTS.items() if _has_any(top, agent.project.signs)]
    names = dict.fromkeys([*configured(Inventory(view)), *signed])
    return [agents.get(name) for name in names]


def at_first_sight(home: View) -> list[Agent]:
    """The agents in the user's home, and Codex if someone else wrote an `AGENTS.md`.

    They count only for a new brain, so that a teammate's machine does not change the wiring.
    """
    present = [agent for agent in AGENTS.values() if _has_any(Path.home(), agent.user.signs)]
    codex = AGENTS["codex"]
    shared = text_of(home, codex.project.instructions or "")
    if shared and not BLOCK.is_in(shared):
        present.append(codex)
    return present


def _has_any(folder: Path, signs: Sequence[str]) -> bool:
    return any((folder / sign).exists() for sign in signs)
