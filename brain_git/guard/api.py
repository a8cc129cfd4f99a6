"""`Brain.guard`."""

from brain_git.workspace import Part


class Guard(Part):
    """Keeping history honest: verifying it, and mending it after a hand edit."""
