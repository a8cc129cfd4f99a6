"""Facts about pages that a quick command needs without loading the parser of pages."""

CATEGORIES = ("project", "concept", "decision", "person", "reference")
"""Those of brain.md."""
MAY_SUPERSEDE = "super[-_ ]*[sc]edes|(re[-_ ]*places|obsoletes)[*_: \t]*($|adr|[^a-z*_: \t])"
"""Matches every line by which `decisions` lets a record replace another, and a few more."""
