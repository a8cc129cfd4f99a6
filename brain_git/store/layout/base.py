"""The questions that every layout answers, with the answers that most kinds share."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import ClassVar

from brain_git.git.entries import within
from brain_git.git.snapshot import Snapshot
from brain_git.store.layout.names import (
    CAPABILITIES_PAGE,
    CLAUDE_SKILLS,
    INSTRUCTIONS,
    MANUAL,
    ROOT_PAGES,
    Role,
    RootPage,
    is_hidden,
    is_markdown,
)
from brain_git.store.layout.rules import ONE_REPOSITORY, Reach, Rules

_PICTURES = (".avif", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")


@dataclass(frozen=True)
class Layout(ABC):
    """Paths are relative to the top of the repository that holds the brain."""

    root: str
    """The brain's folder. Empty if that is the top of the repository."""
    _: KW_ONLY
    redirected: bool = False
    """Whether the preferences file names the root."""
    reach: Reach = ONE_REPOSITORY
    documents: tuple[str, ...] = ()
    """The folders and files that are read in place. "." is the whole repository."""
    named_skills_folder: str = ""
    """The folder for skills that the settings name, if they also name documents or a vault."""
    wiki_name: str = "wiki"
    diary_name: str = "diary"

    rules: ClassVar[Rules]
    label: ClassVar[str]
    """What the user is told that this brain is. To be shown, and never compared."""
    root_pages: ClassVar[Mapping[str, RootPage]]
    """The root pages that this brain should have, by slug."""
    start_title: ClassVar[str]
    """What a report calls the files that an agent reads first."""
    categories: ClassVar[tuple[str, ...]]
    """The categories whose pages go in `pages/`. Any other is a wiki kind."""
    project_category: ClassVar[str]
    """The category of a page that describes a project."""
    example_category: ClassVar[str]
    """The category that the manual's examples use."""
    main_folder: ClassVar[str]
    """The folder that most pages are in, from the root."""
    unlisted_suffixes: ClassVar[tuple[str, ...]] = (".canvas",)
    """How the names end of the assets that may link to pages."""

    # Where things live

    def path(self, relative: str) -> str:
        """A path from the brain's root, as a path from the repository's top."""
        return f"{self.root}/{relative}" if self.root else relative

    @cached_property
    def pages(self) -> str:
        return self.path("pages")

    @cached_property
    def wiki(self) -> str:
        return self.path(self.wiki_name)

    @cached_property
    def diary(self) -> str:
        return self.path(self.diary_name)

    @property
    def boot(self) -> str:
        return self.path("boot")

    @property
    def state(self) -> str:
        return self.path("state")

    @property
    def settings(self) -> str:
        """The team's settings."""
        return self.path("boot/skills.yaml")

    @property
    def machine(self) -> str:
        """One machine's settings."""
        return self.path("boot/local.yaml")

    @property
    def skill_configs(self) -> str:
        return f"{self.wiki}/skills"

    @property
    def lock(self) -> str:
        return f"{self.skill_configs}/index.yaml"

    @property
    def allow_list(self) -> str:
        """The list of what looks like a secret and is none."""
        return self.path(".secrets-allow")

    def root_page(self, slug: str) -> str:
        return self.path(f"{slug}.md")

    @property
    def boot_files(self) -> tuple[str, ...]:
        """The files in `boot/` that this brain must have."""
        return ()

    @property
    def imported_files(self) -> tuple[str, ...]:
        """The files that an agent's instructions import."""
        if self.redirected:
            return (MANUAL,)
        return (MANUAL, *self.boot_files)

    def skills_folder(self, snapshot: Snapshot) -> str:
        """Where skills go unless the settings or the lock say otherwise."""
        return CLAUDE_SKILLS

    @property
    @abstractmethod
    def laid_out(self) -> tuple[str, ...]:
        """The folders and files that git brain has laid out for pages."""

    @property
    def folders(self) -> tuple[str, ...]:
        """The folders and files that hold the brain's pages. Others may lie there: ask `holds`."""
        return self.laid_out

    @property
    def knowledge(self) -> tuple[str, ...]:
        """The paths of all that the brain knows: its `folders`, its state and its allow-list."""
        return (*self.folders, self.state, self.allow_list)

    @property
    def freeform_folders(self) -> tuple[str, ...]:
        """The folders of the pages that people also edit by hand."""
        return (self.wiki,)

    @property
    def names_at_root(self) -> frozenset[str] | None:
        """The names that belong in the root folder. None if it is shared, so that any does."""
        return None

    def index_of(self, collection: str) -> str:
        """The file that lists a collection's pages."""
        if collection == self.pages:
            return self.path("index.md")
        return f"{collection}/index.md"

    def shards_of(self, collection: str) -> str:
        """The folder for the parts of an index that is too long for one file."""
        return self.index_of(collection).removesuffix(".md")

    # Whose a file is

    def holds(self, path: str) -> bool:
        """Whether a file is one of the brain's pages, or is kept with them."""
        return within(path, self.laid_out)

    def is_foreign(self, path: str) -> bool:
        """Whether a file is someone else's even if it lies in the brain's `folders`."""
        return False

    def lists(self, path: str) -> bool:
        """Whether the catalog has a row for a file, so that links can lead to it."""
        return self.holds(path) or self.role(path) != "asset"

    @property
    def reads_in_place(self) -> bool:
        """Whether any files are read that git brain did not lay out."""
        return bool(self.documents)

    def is_read_only(self, path: str) -> bool:
        """Whether a file is a document or a document's picture, which we never change."""
        return bool(self.documents) and self.role(path) in ("document", "picture")

    def is_machinery(self, path: str) -> bool:
        """Whether a file is one that git brain keeps for agents, outside its own folders."""
        if path == MANUAL or path in INSTRUCTIONS:
            return True
        skills = self.named_skills_folder or CLAUDE_SKILLS
        return within(path, (f"{self.state}/log", self.path(CAPABILITIES_PAGE), skills))

    # What a file is

    def role(self, path: str) -> Role:
        """What any file of the repository is for. One that the brain has no use for is an asset."""
        if self._is_laid_out(path):
            return self._role_as_laid_out(path)
        return self._role_in_place(path)

    def is_page(self, path: str) -> bool:
        return self.role(path) == "page"

    def is_index(self, path: str) -> bool:
        """Whether a file is a generated index, or a shard of one."""
        return self.role(path) == "index"

    def is_note(self, path: str) -> bool:
        """Whether a file is a page outside the folders that git brain has laid out."""
        return False

    def is_in_place(self, path: str) -> bool:
        """Whether a file is a note or a document, and so was not written in our format."""
        return self.role(path) == "document" or self.is_note(path)

    def kind(self, path: str) -> str | None:
        """The wiki kind that a file is filed under."""
        if not path.startswith(f"{self.wiki}/"):
            return None
        kind, slash, _ = path.removeprefix(f"{self.wiki}/").partition("/")
        return kind if slash else None

    def collection(self, path: str) -> str | None:
        """The folder whose index lists a page: `pages`, or the page's wiki kind."""
        if self.rules.files_by_kind and path.startswith(f"{self.pages}/"):
            return self.pages
        kind = self.kind(path)
        return f"{self.wiki}/{kind}" if kind else None

    def collection_indexed_by(self, path: str) -> str | None:
        """The collection whose index, or shard of one, is at this path."""
        is_main_index = path == self.index_of(self.pages)
        is_main_shard = posixpath.dirname(path) == self.shards_of(self.pages)
        if is_main_index or is_main_shard:
            return self.pages if self.categories else None
        if self.role(path) in ("guide", "index"):
            return self.collection(path)
        return None

    # What an editor's own settings say

    @property
    def link_root(self) -> str:
        """The folder from which links and canvases spell a whole path."""
        return ""

    def from_link_root(self, path: str) -> str | None:
        """A path as it is spelled from the top of the notes. None if it is not among them."""
        return None

    @property
    def daily_notes(self) -> str:
        """The folder of the daily notes, if they have one."""
        return ""

    @property
    def keeps_line_breaks(self) -> bool:
        """Whether a single line end in a page is shown as a break."""
        return False

    def is_template(self, path: str) -> bool:
        return False

    def is_excluded(self, path: str) -> bool:
        """Whether the editor is told to hide a file."""
        return False

    def is_private(self, path: str) -> bool:
        """Whether the editor's settings keep a file from being published."""
        return False

    def with_excluded_notes(self) -> "Layout":
        """The layout in which the notes that the editor hides are pages too."""
        return self

    @property
    def editor_folders(self) -> tuple[str, ...]:
        """The folders that the team's settings say are an editor's."""
        return ()

    @property
    def unreadable_settings(self) -> tuple[str, ...]:
        """The editor's settings files that cannot be read in full."""
        return ()

    def require_readable_settings(self) -> None:  # noqa: B027 (most kinds have no editor)
        """Refuse to go on without knowing which files the editor's settings set apart."""

    # The brain as a whole

    def is_set_up(self, snapshot: Snapshot) -> bool:
        """Whether `init` has made this brain, which may else hold nothing but skills."""
        return True

    @property
    def implies_global(self) -> bool:
        """Whether working in this repository means the same as `--global`."""
        return False

    def bare(self) -> "Layout":
        """The layout as it is before the team's settings are read."""
        return type(self)(self.root, redirected=self.redirected, reach=self.reach)

    @property
    def key(self) -> tuple[object, ...]:
        """A value that differs whenever two layouts could give a file different roles."""
        return self.label, self.root, self.documents, self.named_skills_folder, self.laid_out

    def _is_laid_out(self, path: str) -> bool:
        """Whether a file is in the folders that git brain has laid out."""
        return within(path, self.laid_out)

    def _pillar(self, name: str) -> str:
        """The name of a file or folder in the root, as git brain spells it."""
        return name

    def _role_as_laid_out(self, path: str) -> Role:
        """The role of a file in the folders that git brain has laid out."""
        first, *rest = path.removeprefix(self.path("")).split("/")
        pillar = self._pillar(first)
        if pillar == "wiki" and len(rest) > 1 and rest[0] == "skills":
            return "config"
        if not is_markdown(path) or "/." in path:
            return "asset"
        if pillar == "wiki":
            return _role_in_wiki(rest)
        if pillar == "diary":
            return "guide" if rest[-1] == "index.md" else "diary"
        if pillar == "boot":
            return "boot"
        if pillar in ("index", "index.md"):
            return "index"
        if pillar == "pages":
            return "page"
        if not rest and pillar[: -len(".md")] in ROOT_PAGES:
            return "root"
        return "asset"

    def _role_in_place(self, path: str) -> Role:
        """The role of a file outside the folders that git brain has laid out."""
        if not self._is_in_documents(path) or self.is_machinery(path):
            return "asset"
        if is_markdown(path):
            return "document"
        if path.lower().endswith(_PICTURES):
            return "picture"
        return "asset"

    def _is_in_documents(self, path: str) -> bool:
        """Whether a file is in a folder that is read in place, and is not hidden inside it."""
        for folder in self.documents:
            if folder == "." and not is_hidden(path):
                return True
            if folder != "." and within(path, [folder]) and not is_hidden(path[len(folder) :]):
                return True
        return False


def _role_in_wiki(parts: list[str]) -> Role:
    """The role of a Markdown file, given the parts of its path below the wiki."""
    if len(parts) > 1 and parts[1] == "index":
        return "index"
    if len(parts) <= 2 and parts[-1] == "index.md":
        return "guide"
    return "page"
