"""`Brain.capabilities`."""

from brain_git.workspace import Part


class Capabilities(Part):
    """What the installed skills can do, and how well they have done it."""
