"""`Brain.history`."""

from brain_git.workspace import Part


class History(Part):
    """The brain's past and its other clones."""
