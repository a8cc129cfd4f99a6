"""`Brain.research`."""

from brain_git.workspace import Part


class Research(Part):
    """The deterministic steps of research before coding, and its gate."""
