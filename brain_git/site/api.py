"""`Brain.site`."""

from brain_git.workspace import Part


class Site(Part):
    """A static site of the whole brain."""
