"""A personal brain: `boot/`, a wiki and a diary, with the root to itself."""

from functools import cached_property
from types import MappingProxyType

from brain_git.git.snapshot import Snapshot
from brain_git.store.layout.base import Layout
from brain_git.store.layout.names import CLAUDE_SKILLS, PILLARS, PLUGS
from brain_git.store.layout.rules import EVERY_REPOSITORY, PERSONAL


class PersonalLayout(Layout):
    rules = PERSONAL
    label = "personal"
    root_pages = MappingProxyType({})
    start_title = "Boot files"
    categories = ()
    project_category = "projects"
    example_category = "projects"
    main_folder = "wiki"

    @cached_property
    def laid_out(self) -> tuple[str, ...]:
        return (self.boot, self.wiki, self.diary)

    @property
    def boot_files(self) -> tuple[str, ...]:
        return tuple(f"{self.boot}/{name}" for name in ("brain.md", "soul.md", "user.md"))

    @property
    def names_at_root(self) -> frozenset[str] | None:
        return frozenset((*PILLARS, *PLUGS))

    def skills_folder(self, snapshot: Snapshot) -> str:
        """The brain's `skills/` if it has one, else the folder that Claude Code reads."""
        folder = self.path("skills")
        if (snapshot.repo.top / folder).is_dir() or snapshot.exists(f"{folder}/.gitkeep"):
            return folder
        return CLAUDE_SKILLS

    @property
    def implies_global(self) -> bool:
        return self.reach == EVERY_REPOSITORY and not self.redirected
