"""Which of a repository's files are the brain's, and which are the user's own work."""

from contextlib import suppress

from brain_git.errors import BrainError
from brain_git.formats import framework
from brain_git.formats.manifest import MANIFEST
from brain_git.git.entries import within
from brain_git.git.log import Commit
from brain_git.skills.agents import SHARED_SKILLS
from brain_git.skills.inventory import DISABLED, Inventory
from brain_git.store import places
from brain_git.store.layout import CLAUDE_SKILLS, MANUAL, PREFERENCES, RESEARCH, WORKFLOW
from brain_git.store.user_files import AGENTS, CLAUDE, real_path
from brain_git.store.view import View

INSTRUCTIONS = (AGENTS, CLAUDE, "GEMINI.md")
WIRING = (
    ".claude/settings.json",
    ".gitattributes",
    WORKFLOW,
    ".gitignore",
    ".mcp.json",
    framework.CONFIG,
    PREFERENCES,
)
"""Files of the user's that some operations edit. They are the brain's in such a commit only."""
_WIRERS = {"doctor", "init", "install-hooks", "research finish", "undo", "uninstall-hooks", "wire"}


class Places:
    def __init__(self, view: View) -> None:
        self._layout = layout = view.layout
        self._skills = [CLAUDE_SKILLS, SHARED_SKILLS]
        self._wiring = {*WIRING, *INSTRUCTIONS}
        # A lock or a link that is broken now must not hide the history that would mend it.
        with suppress(BrainError):
            self._skills.append(Inventory(view).folder)
        for name in INSTRUCTIONS:
            with suppress(BrainError):
                self._wiring.add(real_path(view, name))
        own = [layout.root] if layout.root else places.knowledge(layout)
        self.folders = (
            [] if layout.personal and not layout.root else [*own, *self._skills, MANUAL, RESEARCH]
        )
        """For git's commands. Empty when the whole repository is the brain."""

    def holds(self, path: str) -> bool:
        return within(path, self.folders)

    def own(self, commit: Commit) -> list[str]:
        """The paths of a commit that are the brain's.

        A trailer proves little: code gets into an operation's commit by an amend or a squash.
        """
        wires = not _WIRERS.isdisjoint(commit.values("Brain-Op"))
        return [
            path
            for path in commit.changes
            if self.holds(path)
            or (wires and path in self._wiring)
            or (commit.operation == "registry build" and f"/{path}".endswith(f"/{MANIFEST}"))
        ]

    def skill(self, path: str) -> str | None:
        """The skill whose folder or config a file is in."""
        for folder in self._skills:
            if path.startswith(f"{folder}/"):
                inside = path[len(folder) + 1 :].removeprefix(f"{DISABLED}/")
                return inside.partition("/")[0] if "/" in inside else None
        folder, _, name = path.rpartition("/")
        stem = name.rpartition(".")[0]
        return stem if folder == self._layout.skill_configs and stem != "index" else None
