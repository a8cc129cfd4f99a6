"""`Brain.wiki`."""

from brain_git.workspace import Part


class Wiki(Part):
    """Kinds of entities, and entities that outgrow a file."""
