"""Where things live in a brain. Only this module knows how the two kinds differ."""

import posixpath
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from brain_git.errors import BrainError, FormatError, NotFoundError
from brain_git.formats.text import clean, decode
from brain_git.git.entries import within
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot, WorkTree

PREFERENCES = ".mindmux/preferences.json"
CLAUDE_SKILLS = ".claude/skills"
MANUAL = "BRAIN.md"
RESEARCH = ".agent-research"
WORKFLOW = ".github/workflows/brain.yml"
CAPABILITIES_PAGE = "state/docs/brain-capabilities.md"
"""From the brain's root, where the paths above are from the repository's top."""

Role = Literal["page", "root", "diary", "boot", "guide", "config", "index", "asset"]
"""A guide is the `index.md` of the wiki, a wiki kind or a diary folder. An index is generated."""

DOCUMENTS: tuple[Role, ...] = ("page", "root", "diary", "boot", "guide")
"""The roles whose files are Markdown that someone wrote."""


class RootPage(NamedTuple):
    title: str
    role: str


ROOT_PAGES = {
    "background": RootPage("Project background", "project background"),
    "architecture": RootPage("System architecture", "system architecture"),
    "flow": RootPage("Key flows", "key flows"),
    "mindmap": RootPage("Feature mindmap", "feature mindmap"),
    "stack": RootPage("Tech stack", "tech-stack choices"),
    "roadmap": RootPage("Roadmap", "milestones"),
}


class Layout:
    """Paths are relative to the top of the repository that holds the brain."""

    def __init__(self, root: str, *, personal: bool, redirected: bool = False) -> None:
        self.root = root
        self.personal = personal
        self.redirected = redirected
        self._prefix = f"{root}/" if root else ""
        self.pages = self.path("pages")
        self.wiki = self.path("wiki")
        self.diary = self.path("diary")
        self.boot = self.path("boot")
        self.state = self.path("state")
        self.settings = self.path("boot/skills.yaml")
        self.machine = self.path("boot/local.yaml")
        self.skill_configs = self.path("wiki/skills")
        self.lock = self.path("wiki/skills/index.yaml")

    def path(self, relative: str) -> str:
        return self._prefix + relative

    def root_page(self, slug: str) -> str:
        return self.path(f"{slug}.md")

    def skills_folder(self, snapshot: Snapshot) -> str:
        """Where skills go unless the settings or the lock say otherwise."""
        own = self.path("skills")
        exists = (snapshot.repo.top / own).is_dir() or snapshot.exists(f"{own}/.gitkeep")
        return own if self.personal and exists else CLAUDE_SKILLS

    @cached_property
    def folders(self) -> tuple[str, ...]:
        """The folders and files that hold the brain's knowledge."""
        pillars = (self.boot, self.wiki, self.diary)
        if self.personal:
            return pillars
        if self.root:
            return (self.root,)
        return (*pillars, "pages", "index", "index.md", *map(self.root_page, ROOT_PAGES))

    def holds(self, path: str) -> bool:
        return within(path, self.folders)

    def role(self, path: str) -> Role:
        """What one of the brain's files is for."""
        first, *rest = path.removeprefix(self._prefix).split("/")
        if first == "wiki" and rest[1:] and rest[0] == "skills":
            return "config"
        if path[-3:].lower() != ".md" or "/." in path:
            return "asset"
        if first == "wiki":
            if rest[1:2] == ["index"]:
                return "index"
            return "guide" if len(rest) <= 2 and rest[-1] == "index.md" else "page"
        if first == "diary":
            return "guide" if rest[-1] == "index.md" else "diary"
        if first == "boot":
            return "boot"
        if first in ("index", "index.md"):
            return "index"
        if first == "pages":
            return "page"
        return "root" if not rest and first[:-3] in ROOT_PAGES else "asset"

    def kind(self, path: str) -> str | None:
        """The wiki kind that a file is filed under."""
        if not path.startswith(self.wiki + "/"):
            return None
        kind, slash, _ = path[len(self.wiki) + 1 :].partition("/")
        return kind if slash else None

    def collection(self, path: str) -> str | None:
        """The folder whose index lists a page: `pages`, or the page's wiki kind."""
        if path.startswith(self.pages + "/"):
            return self.pages
        kind = self.kind(path)
        return f"{self.wiki}/{kind}" if kind else None

    def index_of(self, collection: str) -> str:
        return self.path("index.md") if collection == self.pages else f"{collection}/index.md"

    def shards_of(self, collection: str) -> str:
        return self.index_of(collection).removesuffix(".md")

    def collection_indexed_by(self, path: str) -> str | None:
        """The collection whose index, or shard of one, is at this path."""
        if path == self.index_of(self.pages) or posixpath.dirname(path) == self.path("index"):
            return None if self.personal else self.pages
        return self.collection(path) if self.role(path) in ("guide", "index") else None


def page_id(path: str) -> str:
    """A page's id is its file's name, or its folder's if it has grown into one."""
    folder, _, name = path.rpartition("/")
    return folder.rpartition("/")[2] if name == "index.md" and folder else name[:-3]


def locate(home: Repository, files: Snapshot | None = None) -> tuple[Repository, Layout]:
    """The brain that serves a repository, and the repository that holds it.

    Its signs are looked for in `files`, by default the work tree.
    """
    files = files or WorkTree(home)
    target = _redirect(home, files)
    if target is None and (files.exists("boot/brain.md") or files.exists("boot/skills.yaml")):
        return home, Layout("", personal=True)
    folder = (target or home.top / "brain").resolve()
    nearest = next(parent for parent in (folder, *folder.parents) if parent.exists())
    if not nearest.is_dir():
        raise BrainError(
            f"{nearest} is in the way: the brain's folder should be there",
            f'move it, or name another folder as "brainRoot" in {PREFERENCES}',
        )
    inside = next((up for up in (nearest, *nearest.parents) if (up / ".git").exists()), None)
    try:
        repo = home if inside == home.top else Repository(nearest)
    except NotFoundError:
        raise NotFoundError(
            f"the brain at {folder} is not in a git repository",
            f"run `git init {folder}`, or correct brainRoot in {PREFERENCES}",
        ) from None
    root = folder.relative_to(repo.top).as_posix()
    personal = (folder / "boot/brain.md").is_file() and not (folder / "pages").is_dir()
    layout = Layout("" if root == "." else root, personal=personal, redirected=target is not None)
    return repo, layout


def _redirect(home: Repository, files: Snapshot) -> Path | None:
    """A broken preferences file is an error: ignoring it would start a second brain."""
    data = files.read(PREFERENCES)
    if not data or not (text := clean(decode(data, PREFERENCES))).strip():
        return None
    import json

    hint = 'mend it; it should look like {"brainRoot": "docs/brain"}'
    try:
        preferences = json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg}", hint, error.lineno, PREFERENCES) from None
    root = preferences.get("brainRoot") or "" if isinstance(preferences, dict) else None
    if not isinstance(root, str):
        raise FormatError("brainRoot is not a path", hint, path=PREFERENCES)
    return home.top / Path(root.strip()).expanduser() if root.strip() else None
