"""Keeping prettier off the pages. It takes a timeline for a Markdown list, and rewrites it."""

import re

from brain_git.store.change import Change
from brain_git.store.user_files import add_lines
from brain_git.store.view import View

IGNORE_FILE = ".prettierignore"

_SETTINGS = (".prettierrc", "prettier.config.", IGNORE_FILE)
_MAY_NAME_IT = ("package.json", "package.yaml", ".pre-commit-config.yaml", "lefthook.yml")


def ignore_pages(view: View) -> Change:
    """List the brain in `.prettierignore`, if the repository uses prettier."""
    layout = view.layout
    if not _is_in_use(view):
        return Change()
    whole = "." in layout.folders
    places = (layout.pages, layout.wiki, layout.diary) if whole else layout.folders
    lines = ["/" + re.sub(r"[\\*?\[]", r"\\\g<0>", place) for place in places]
    return add_lines(view, IGNORE_FILE, "git brain: formatting would damage timelines", lines)


def _is_in_use(view: View) -> bool:
    if any(file.name.startswith(_SETTINGS) for file in view.repo.top.iterdir()):
        return True
    return any(b"prettier" in (view.snapshot.read(name) or b"") for name in _MAY_NAME_IT)
