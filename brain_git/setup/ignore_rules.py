"""Our lines in `.gitignore`, which outlive `uninit` where a file may depend on them."""

import posixpath

from brain_git.clone.machine_file import HEADING
from brain_git.formats.text import clean
from brain_git.git import clone_state
from brain_git.git.repository import Repository
from brain_git.store.change import Change, Owner
from brain_git.store.view import View

_FILE = ".gitignore"
_PLAIN_HEADING = "Secrets and this machine"


def keep_needed(view: View, removal: Change) -> None:
    """Have a removal leave the rules as the user's own, unless no file can be exposed."""
    if _FILE not in removal.edits:
        return
    before = _text(view)
    after = _text(view.after(removal))
    dropped = _rules(before) - _rules(after)
    if not dropped or not _are_needed(view.repo, dropped):
        return
    removal.write(_FILE, before.replace(HEADING, _PLAIN_HEADING), Owner.USER)
    removal.notes.append(f"{_FILE} keeps {', '.join(sorted(dropped))}, so nothing is exposed")


def _are_needed(repo: Repository, rules: set[str]) -> bool:
    """Whether the rules hide a file in this clone, or have reached clones that we cannot see."""
    if clone_state.was_pushed(repo, _FILE, HEADING):
        return True
    for work_tree in [repo, *map(Repository, clone_state.other_work_trees(repo))]:
        for path in clone_state.ignored_paths(work_tree):
            if posixpath.basename(path) in rules or f"/{path}" in rules:
                return True
    return False


def _text(view: View) -> str:
    return (view.snapshot.read(_FILE) or b"").decode(errors="surrogateescape")


def _rules(text: str) -> set[str]:
    """The lines of an ignore file that are neither blank nor comments."""
    lines = {line.strip() for line in clean(text).splitlines()}
    return {line for line in lines if line and not line.startswith("#")}
