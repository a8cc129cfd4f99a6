"""Keeping prettier off the pages. It takes a timeline for a Markdown list, and rewrites it."""

from brain_git.clone.merge_driver import anchored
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
    places = layout.folders
    if "." in places:  # The repository's other files are still prettier's.
        places = (layout.pages, layout.wiki, layout.diary)
    lines = [anchored(place) for place in places]
    return add_lines(view, IGNORE_FILE, "git brain: formatting would damage timelines", lines)


def _is_in_use(view: View) -> bool:
    """Whether the repository has settings for prettier, or names it among its tools."""
    if any(file.name.startswith(_SETTINGS) for file in view.repo.top.iterdir()):
        return True
    return any(b"prettier" in (view.snapshot.read(name) or b"") for name in _MAY_NAME_IT)
