"""The header fields whose values the program reads: a page's status and its dates."""

from brain_git.errors import one_of
from brain_git.formats import dates
from brain_git.formats.page import STATUSES
from brain_git.rules import kinds
from brain_git.store.view import View

UNDER_WAY = ("active", "open", "in-progress", "in progress", "ongoing", "wip", "todo", "pending")
OVER = ("archived", "done", "completed", "closed", "finished", "cancelled", "dropped")
TOUCHED = ("updated", "updated_at", "modified", "date", "created", "created_at")
"""The fields that say when a page was last worked on, the most telling first."""


def checked(view: View, path: str, key: str, value: str) -> str:
    """A typed value as the header should have it."""
    if key == "status":
        return _status(view, path, value)
    if key not in (*TOUCHED, "due") or (":" in value and dates.parse_time(value)):
        return value
    return dates.parse_day(value, view.now.date(), past=key != "due").isoformat()


def _status(view: View, path: str, value: str) -> str:
    """A wiki kind may have statuses of its own: those in use, or any if it declares the field."""
    collection = view.layout.collection(path)
    if not collection or collection == view.layout.pages:
        return one_of("status", value, STATUSES)
    guides = view.catalog.at([view.layout.index_of(collection)])
    if any("status" in kinds.fields(guide) for guide in guides):
        return value
    used = view.catalog.statuses_in(collection)
    return one_of("status", value, list(dict.fromkeys([*STATUSES, *used, *UNDER_WAY, *OVER])))
