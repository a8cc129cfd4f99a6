"""`Brain.setup`."""

from brain_git.workspace import Part


class Setup(Part):
    """Making a brain, wiring agents to it, and installing its hooks."""
