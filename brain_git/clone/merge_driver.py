"""The merge driver's two halves: attributes, which are committed, and this clone's setting."""

import re

from brain_git.git.repository import Repository
from brain_git.store.layout import CAPABILITIES_PAGE, Layout

CONFLICT_STATUS = 3
"""How `merge-driver` reports a conflict that it has marked. A crash exits 1, so 1 would not do."""

# Git takes any failure of a driver for a conflict and leaves our side in the file, unmarked.
# So whatever is not an answer from git-brain falls through to git's own text merge.
_COMMAND = (
    "command -v git-brain >/dev/null && git-brain merge-driver -- %O %A %B %L %P; "
    f"case $? in 0) exit 0;; {CONFLICT_STATUS}) exit 1;; esac; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)
_SETTINGS = {"merge.brain.driver": _COMMAND, "merge.brain.name": "git brain"}


def is_installed(repo: Repository) -> bool:
    return repo.config.get("merge.brain.driver") == _COMMAND


def install(repo: Repository) -> list[str]:
    """Set the driver up in this clone. Returns a note if anything changed."""
    if is_installed(repo):
        return []
    for key, value in _SETTINGS.items():
        repo.set_config(key, value)
    return ["installed the merge driver"]


def uninstall(repo: Repository) -> list[str]:
    """Take the driver out of this clone, after which git merges the brain as text."""
    if not _SETTINGS.keys() & repo.config.keys():
        return []
    # The name goes first: git refuses to merge when a driver has a name and no command.
    for key in reversed(_SETTINGS):
        repo.set_config(key, None)
    return ["removed the merge driver"]


def attributes(layout: Layout) -> list[str]:
    """The lines for the `.gitattributes` at the repository's top."""
    patterns = [_markdown_in(place) for place in layout.folders]
    patterns.append(anchored(layout.lock))
    patterns.append(f"{anchored(layout.state)}/log/*")
    if not layout.holds(layout.state):
        patterns.append(anchored(layout.path(CAPABILITIES_PAGE)))
    return [f"{_quoted(pattern)} merge=brain" for pattern in patterns]


def _markdown_in(place: str) -> str:
    """The pattern for one Markdown file, or for all those in a folder."""
    if place == ".":
        return "**/*.md"
    if place.endswith(".md"):
        return anchored(place)
    return f"{anchored(place)}/**/*.md"


def anchored(path: str) -> str:
    """The pattern that matches just this path from the top, in an attributes or ignore file."""
    return "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path)


def _quoted(pattern: str) -> str:
    """A pattern in the quotes that git needs if it has white space."""
    if not re.search(r"\s", pattern):
        return pattern
    return '"' + re.sub(r'["\\]', r"\\\g<0>", pattern).replace("\n", "\\n") + '"'
