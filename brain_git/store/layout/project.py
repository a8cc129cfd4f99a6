"""A project's brain: root pages and `pages/`, in a folder beside the code."""

from functools import cached_property

from brain_git.formats.categories import CATEGORIES
from brain_git.git.snapshot import Snapshot
from brain_git.store.layout.base import Layout
from brain_git.store.layout.names import MANUAL, PILLARS, PLUGS, ROOT_PAGES
from brain_git.store.layout.rules import PROJECT

USUAL_ROOT = "brain"

_OWN_NAMES = ("pages", "index", "index.md", *(f"{slug}.md" for slug in ROOT_PAGES))


class ProjectLayout(Layout):
    rules = PROJECT
    label = "project"
    root_pages = ROOT_PAGES
    start_title = "Root pages"
    categories = CATEGORIES
    project_category = "project"
    example_category = "decision"
    main_folder = "pages"

    @cached_property
    def laid_out(self) -> tuple[str, ...]:
        """The whole root, unless the brain shares that with the code."""
        if self.root:
            return (self.root,)
        return (self.boot, self.wiki, self.diary, *_OWN_NAMES)

    @property
    def names_at_root(self) -> frozenset[str] | None:
        if not self.root:
            return None
        return frozenset((*PILLARS, *PLUGS, *_OWN_NAMES))

    def is_set_up(self, snapshot: Snapshot) -> bool:
        """Whether the manual or a root page is there, which only `init` makes."""
        made_by_init = [MANUAL, *map(self.root_page, ROOT_PAGES)]
        return any(snapshot.exists(path) for path in made_by_init)
