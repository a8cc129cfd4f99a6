"""Where things live in a brain, what each file is, and which rules hold there.

A layout never changes, and comes in kinds: a project's, a personal one, and a vault's. Other code
asks it a question and never which kind it is.

| To add | Edit |
|---|---|
| A rule that holds in some kinds | `rules.py`, and the code that obeys it |
| A question about a path | `base.py` for the usual answer, and the kind that answers otherwise |
"""

from brain_git.store.layout.base import Layout
from brain_git.store.layout.discovery import (
    bare_layout,
    configured,
    locate,
    plain_path,
    read_settings,
    spelled,
)
from brain_git.store.layout.names import (
    AUTHORED,
    CAPABILITIES_PAGE,
    CLAUDE_SKILLS,
    INSTRUCTIONS,
    MANUAL,
    PREFERENCES,
    READABLE,
    RESEARCH,
    ROOT_PAGES,
    UPDATES_WORKFLOW,
    WORKFLOW,
    Role,
    page_id,
)
from brain_git.store.layout.personal import PersonalLayout
from brain_git.store.layout.project import ProjectLayout

__all__ = [
    "AUTHORED",
    "CAPABILITIES_PAGE",
    "CLAUDE_SKILLS",
    "INSTRUCTIONS",
    "MANUAL",
    "PREFERENCES",
    "READABLE",
    "RESEARCH",
    "ROOT_PAGES",
    "UPDATES_WORKFLOW",
    "WORKFLOW",
    "Layout",
    "PersonalLayout",
    "ProjectLayout",
    "Role",
    "bare_layout",
    "configured",
    "locate",
    "page_id",
    "plain_path",
    "read_settings",
    "spelled",
]
