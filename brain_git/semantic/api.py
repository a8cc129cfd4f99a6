"""`Brain.semantic`."""

from brain_git.workspace import Part


class Semantic(Part):
    """Content that is out of place, thin, stale or repeated, found without a model."""
