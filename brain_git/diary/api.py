"""`Brain.diary`."""

from brain_git.workspace import Part


class Diary(Part):
    """Dated entries: what happened, and what to look at next."""
