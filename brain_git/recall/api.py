"""`Brain.recall`."""

from brain_git.workspace import Part


class Recall(Part):
    """Getting knowledge back out of a brain."""
