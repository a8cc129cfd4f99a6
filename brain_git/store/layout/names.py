"""The names of files, and the roles that files have, in every kind of brain."""

from typing import Literal, NamedTuple

PREFERENCES = ".mindmux/preferences.json"
CLAUDE_SKILLS = ".claude/skills"
MANUAL = "BRAIN.md"
INSTRUCTIONS = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "GEMINI.md")
RESEARCH = ".agent-research"
WORKFLOW = ".github/workflows/brain.yml"
UPDATES_WORKFLOW = ".github/workflows/brain-updates.yml"
CAPABILITIES_PAGE = "state/docs/brain-capabilities.md"
"""From the brain's root, where the paths above are from the repository's top."""

PILLARS = ("boot", "wiki", "diary", "skills")
PLUGS = ("todo", "inbox", "public", "storage", "artifact", "state")
"""The pillars and the plugs are the folders that any brain's root may have."""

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


def page_id(path: str) -> str:
    """A page's id: its file's name, or its folder's if it has grown into one."""
    folder, _, name = path.rpartition("/")
    if folder and name == "index.md":
        return folder.rpartition("/")[2]
    return name[: -len(".md")]


def is_markdown(path: str) -> bool:
    return path.lower().endswith(".md")


def is_hidden(path: str) -> bool:
    """Whether a path has a part that starts with a dot, or leads through `node_modules`."""
    return "/." in f"/{path}" or "/node_modules/" in f"/{path}"
