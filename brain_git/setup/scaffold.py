"""The brain's own files: made where they are missing, adopted where they are not."""

import posixpath

from brain_git.clone import merge_driver
from brain_git.errors import BrainError
from brain_git.git.entries import within
from brain_git.git.snapshot import Snapshot
from brain_git.knowledge.pages.roots import new_root
from brain_git.store.change import Change
from brain_git.store.layout import PREFERENCES, ROOT_PAGES, Layout
from brain_git.store.user_files import add_lines
from brain_git.store.view import View

_PROMPTS = {
    "background": "why the project exists, who it is for, and what it will not do",
    "architecture": "the main parts, and how they depend on each other",
    "flow": "what happens, step by step, in the few paths that matter most",
    "mindmap": "the features, grouped as users think of them",
    "stack": "the languages, services and libraries, and why each was chosen",
    "roadmap": "what is done, what is next, and what is put off",
}


def root_pages(view: View) -> Change:
    """A brain that already has pages is left with the root pages that it has."""
    change = Change()
    if not view.is_populated():
        for slug in ROOT_PAGES:
            hint = f"<!-- To be written with `git brain update-root {slug}`: {_PROMPTS[slug]}. -->"
            change.write(view.layout.root_page(slug), new_root(view, slug, hint))
    return change


def refuse_foreign_folder(view: View) -> None:
    """`brain/` may be the user's own, such as a Python package."""
    layout = view.layout
    if layout.personal or layout.redirected or view.is_populated():
        return
    roles = view.catalog.visible_roles()
    ours = (layout.boot, layout.state, layout.wiki)
    if roles and all(role == "asset" and not within(path, ours) for path, role in roles.items()):
        raise BrainError(
            f"{layout.root}/ is in use, and holds no brain",
            f'put {{"brainRoot": "docs/brain"}} in {PREFERENCES} to keep the brain elsewhere',
        )


def untracked_brain(view: View) -> Change:
    """The untracked files of a brain of which git has no page yet, as they are."""
    change, layout = Change(), view.layout
    committed = Snapshot(view.repo, view.snapshot.tree)
    if not view.is_populated() or view.of(committed).is_populated():
        return change
    for path, entry in view.snapshot.overlay(layout.folders, ignored=False).items():
        private = posixpath.basename(path).startswith(".env") or path in _local_files(layout)
        if entry and not private and not committed.exists(path):
            change.write(path, view.snapshot.read(path) or b"", mode=entry.mode)
    return change


def git_files(view: View) -> Change:
    """`.gitattributes` for the merge driver, and `.gitignore` for what must stay on one machine."""
    layout = view.layout
    change = add_lines(view, ".gitattributes", "git brain", merge_driver.attributes(layout))
    private = [".env", *(f"/{path}" for path in _local_files(layout))]
    change.include(add_lines(view, ".gitignore", "git brain: secrets and this machine", private))
    return change


def _local_files(layout: Layout) -> list[str]:
    return [] if layout.personal else [layout.machine]
