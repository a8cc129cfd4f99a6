"""`Brain.skills`."""

from brain_git.workspace import Part


class Skills(Part):
    """Skills: registries, the lock, and the operations of a package manager."""
