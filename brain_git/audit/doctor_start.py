"""How many characters of ours each agent is given as a conversation starts."""

from contextlib import suppress

from brain_git.agents import instructions, settings
from brain_git.agents.in_use import in_use
from brain_git.agents.on_start import briefing
from brain_git.audit.examination import StartText
from brain_git.errors import BrainError
from brain_git.git.snapshot import WorkTree
from brain_git.recall.budget import size
from brain_git.store.agents import Agent
from brain_git.store.instruction_files import text_of
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


def start_texts(workspace: Workspace) -> list[StartText]:
    """Measure our instructions and briefing for each agent in use that gets either."""
    view = workspace.view(recover=False)
    home = view if view.home is view.repo else view.of(WorkTree(view.home))
    texts = []
    for agent in in_use(view, view.home.top):
        with suppress(BrainError):  # The checks name a file that cannot be read.
            instructed = _size_of_instructions(home, agent)
            briefed = 0
            if agent.project.hooks and settings.has_hooks(home, agent):
                briefed = size(briefing(workspace, agent).text)
            if instructed or briefed:
                texts.append(StartText(agent.title, instructed, briefed))
    return texts


def _size_of_instructions(view: View, agent: Agent) -> int:
    """The size of our block in an agent's instructions, with the files that it imports."""
    total = size(instructions.block_of(view, agent))
    for path in instructions.imported(view, agent):
        total += size(text_of(view, path))
    return total
