"""What the actions share as they edit files."""

from brain_git.audit.semantic.issues import OPERATION
from brain_git.formats.page import Page
from brain_git.pages import edit
from brain_git.store.change import Change, Owner
from brain_git.store.rows import as_read
from brain_git.store.view import View

BY = f"git brain {OPERATION}"
"""The source of each timeline entry that an action writes."""


def open_note(view: View, path: str) -> Page:
    """A page to be edited. In a plain note, all of the text counts as its truth."""
    return as_read(view.layout, path, edit.open_page(view, path))


def is_draft(view: View, path: str) -> bool:
    """Whether a file is not in git."""
    return not view.snapshot.is_tracked(path)


def leave_untracked(change: Change, *paths: str) -> None:
    """Have a change write these files without committing them."""
    for path in paths:
        change.edits[path] = change.edits[path]._replace(owner=Owner.LOCAL)
