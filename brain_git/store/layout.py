"""Where things live in a brain. Only this module knows how the two kinds differ."""

import json
import posixpath
import re
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from brain_git.errors import BrainError, FormatError, NotFoundError
from brain_git.formats import vault, yaml_read
from brain_git.formats.text import clean, decode
from brain_git.formats.vault import FORMATS, Vault
from brain_git.git.entries import within
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot, WorkTree

PREFERENCES = ".mindmux/preferences.json"
CLAUDE_SKILLS = ".claude/skills"
MANUAL = "BRAIN.md"
INSTRUCTIONS = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "GEMINI.md")
RESEARCH = ".agent-research"
WORKFLOW = ".github/workflows/brain.yml"
UPDATES_WORKFLOW = ".github/workflows/brain-updates.yml"
CAPABILITIES_PAGE = "state/docs/brain-capabilities.md"
"""From the brain's root, where the paths above are from the repository's top."""

Role = Literal[
    "page", "root", "diary", "boot", "guide", "config", "index", "asset", "document", "picture"
]
"""A guide is the `index.md` of the wiki, a wiki kind or a diary folder. An index is generated.

A document and its pictures are in a folder that is read in place. They are not the brain's.
"""

AUTHORED: tuple[Role, ...] = ("page", "root", "diary", "boot", "guide")
"""The roles of the brain's own files that are Markdown which someone wrote."""

READABLE: tuple[Role, ...] = (*AUTHORED, "document")
"""Those, and the documents that are read in place."""

_PICTURES = (".avif", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")
_DIARY_ENTRY = re.compile(r"/\d{4}/\d{4}-\d\d-\d\d-[^/]+")
_HIDDEN = re.compile(r"(?:^|/)(?:\.|node_modules/)")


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

    def __init__(
        self,
        root: str,
        *,
        personal: bool,
        redirected: bool = False,
        documents: tuple[str, ...] = (),
        vault: Vault | None = None,
        skills: str = "",
        wiki: str = "wiki",
        diary: str = "diary",
    ) -> None:
        self.root = root
        self.personal = personal
        self.redirected = redirected
        self.documents = documents
        """The folders and files that are read in place. "." is the whole repository."""
        self.vault = vault
        """In a vault, every note is a page where it is."""
        self._skills = skills
        self._prefix = f"{root}/" if root else ""
        self.pages = self.path("pages")
        self.wiki = self.path(wiki)
        self.diary = self.path(diary)
        self.boot = self.path("boot")
        self.state = self.path("state")
        self.settings = self.path("boot/skills.yaml")
        self.machine = self.path("boot/local.yaml")
        self.skill_configs = f"{self.wiki}/skills"
        self.lock = f"{self.wiki}/skills/index.yaml"

    @property
    def key(self) -> tuple[object, ...]:
        """All that the roles of files depend on."""
        return self.root, self.personal, self.documents, self.vault, self._skills, self._own

    def path(self, relative: str) -> str:
        return self._prefix + relative

    def root_page(self, slug: str) -> str:
        return self.path(f"{slug}.md")

    def skills_folder(self, snapshot: Snapshot) -> str:
        """Where skills go unless the settings or the lock say otherwise."""
        own = self.path("skills")
        if self.vault:  # It may have notes in a folder of that name.
            return own if self._skills == own else CLAUDE_SKILLS
        exists = (snapshot.repo.top / own).is_dir() or snapshot.exists(f"{own}/.gitkeep")
        return own if self.personal and exists else CLAUDE_SKILLS

    @cached_property
    def folders(self) -> tuple[str, ...]:
        """The folders and files that hold the brain's knowledge. In a vault, ask `holds` too."""
        if not self.vault:
            return self._own
        return (*self._own, self.vault.folder) if self.vault.folder else (".",)

    @cached_property
    def _own(self) -> tuple[str, ...]:
        """The folders and files that git brain has laid out."""
        pillars = (self.boot, self.wiki, self.diary)
        if self.personal:
            return pillars
        if self.root:
            return (self.root,)
        return (*pillars, "pages", "index", "index.md", *map(self.root_page, ROOT_PAGES))

    def holds(self, path: str) -> bool:
        """Whether a file is the brain's. In a vault, so is all that Obsidian opens."""
        if within(path, self._own):
            return True
        if not self._is_in_vault(path):
            return False
        return path.lower().endswith(FORMATS)

    def lists(self, path: str) -> bool:
        """Whether the catalog has a row for a file, so that links can lead to it."""
        return within(path, self._own) or self._is_in_vault(path) or self.role(path) != "asset"

    def is_note(self, path: str) -> bool:
        """Whether a file is a vault's page outside the folders that git brain has laid out."""
        return bool(self.vault) and not self._is_own(path) and self.role(path) == "page"

    def is_in_place(self, path: str) -> bool:
        """Whether a file is a note or a document, and so was not written in our format."""
        return self.role(path) == "document" or self.is_note(path)

    def _is_own(self, path: str) -> bool:
        """A vault may have templates in our folders, and a diary of its own beside our entries."""
        if not (self.vault and within(path, self._own)):
            return within(path, self._own)
        is_shared = self.diary != self.path("diary") or within(self.vault.daily_notes, [self.diary])
        if within(path, [self.diary]) and (is_shared or self.vault.is_excluded(path)):
            return bool(_DIARY_ENTRY.fullmatch(path, len(self.diary)))
        return not self.vault.is_template(path)

    def _is_in_vault(self, path: str) -> bool:
        inside = self.vault.inside(path) if self.vault else None
        if inside is None or _HIDDEN.search(inside) or self._is_in_documents(path):
            return False
        return not self._is_machinery(path)

    def _is_in_documents(self, path: str) -> bool:
        return any(
            not _HIDDEN.search(path if top == "." else path[len(top) :])
            for top in self.documents
            if top == "." or within(path, [top])
        )

    def _is_machinery(self, path: str) -> bool:
        """Whether a file is one that git brain keeps for agents, outside its own folders."""
        kept = (f"{self.state}/log", self.path(CAPABILITIES_PAGE), self._skills or CLAUDE_SKILLS)
        return path in (MANUAL, *INSTRUCTIONS) or within(path, kept)

    def _role_in_place(self, path: str) -> Role:
        is_markdown = path[-3:].lower() == ".md"
        if self._is_in_documents(path) and not self._is_machinery(path):
            is_picture = path.lower().endswith(_PICTURES)
            return "document" if is_markdown else "picture" if is_picture else "asset"
        if not (self.vault and is_markdown and self._is_in_vault(path)):
            return "asset"
        return "asset" if self.vault.is_template(path) or self.vault.is_excluded(path) else "page"

    def role(self, path: str) -> Role:
        """What a file is for. A vault's templates and excluded notes are assets."""
        if (self.vault or self.documents) and not self._is_own(path):
            return self._role_in_place(path)
        first, *rest = path.removeprefix(self._prefix).split("/")
        first = first.lower() if self.vault else first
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
        if path.startswith(self.pages + "/") and not self.vault:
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
    if target is None and _is_personal(files):
        return home, configured(Layout("", personal=True), files)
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
    return repo, configured(layout, files if repo is home else WorkTree(repo))


def _is_personal(files: Snapshot) -> bool:
    """Settings that were put at the top by mistake do not hide a project's brain."""
    top, project = Layout("", personal=True), Layout("brain", personal=False)
    if files.exists("boot/brain.md"):
        return True
    return files.exists(top.settings) and (files.exists(top.lock) or not files.exists(project.lock))


def configured(bare: Layout, files: Snapshot) -> Layout:
    """A layout with the documents and the vault that the team's settings name."""
    if not (settings := read_settings(bare, files)):
        return bare
    listed = map(plain_path, yaml_read.as_list(settings.get("documents")))
    documents = tuple(dict.fromkeys(filter(None, listed)))
    skills = plain_path(yaml_read.as_setting(settings.get("skills_dir")))
    asked, found = settings.get("vault"), None
    if bare.personal and yaml_read.as_bool(asked):
        named = plain_path(yaml_read.as_setting(asked))
        is_switch = named.lower() in ("", ".", "true", "yes", "on", "1")
        found = vault.load(bare.root if is_switch else named, files.read)
        own = files.repo.top / bare.path("skills")
        if not skills and ((own / ".gitkeep").exists() or any(own.glob("*/SKILL.md"))):
            skills = bare.path("skills")
    return Layout(
        bare.root,
        personal=bare.personal,
        redirected=bare.redirected,
        documents=documents,
        vault=found,
        skills=skills,
        wiki=spelled(bare, files, "wiki") if found else "wiki",
        diary=spelled(bare, files, "diary") if found else "diary",
    )


def spelled(layout: Layout, files: Snapshot, name: str) -> str:
    """A name as the brain's root already has it. On macOS, `Wiki/` and `wiki/` are one folder."""
    names = sorted(child.name for child in (files.repo.top / layout.root).glob("*"))
    return name if name in names else next((n for n in names if n.lower() == name.lower()), name)


def read_settings(layout: Layout, files: Snapshot) -> dict[str, Any]:
    """The team's settings, if they may name documents or a vault. `doctor` reports broken ones."""
    text = (files.read(layout.settings) or b"").decode(errors="replace")
    if not re.search("documents|vault", text, re.IGNORECASE):
        return {}
    try:
        settings = yaml_read.load_mapping(text)
    except FormatError:
        settings = yaml_read.salvage(text)
    return {key.lower(): value for key, value in settings.items()}


def plain_path(typed: str) -> str:
    """A setting's path as git spells it. Empty if it leads out of the repository or into `.git`."""
    path = posixpath.normpath(typed.replace("\\", "/")) if typed.isprintable() and typed else ""
    return "" if path.startswith(("/", "~")) or {"..", ".git"} & set(path.split("/")) else path


def _redirect(home: Repository, files: Snapshot) -> Path | None:
    """A broken preferences file is an error: ignoring it would start a second brain."""
    data = files.read(PREFERENCES)
    if not data or not (text := clean(decode(data, PREFERENCES))).strip():
        return None
    hint = 'mend it; it should look like {"brainRoot": "docs/brain"}'
    try:
        preferences = json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg}", hint, error.lineno, PREFERENCES) from None
    root = preferences.get("brainRoot") or "" if isinstance(preferences, dict) else None
    if not isinstance(root, str):
        raise FormatError("brainRoot is not a path", hint, path=PREFERENCES)
    return home.top / Path(root.strip()).expanduser() if root.strip() else None
