"""What is known of pages without the parser: brain.md's categories, and the words that retire."""

CATEGORIES = ("project", "concept", "decision", "person", "reference")
MAY_SUPERSEDE = "super[-_ ]*[sc]edes|(re[-_ ]*places|obsoletes)[*_: \t]*($|adr|[^a-z*_: \t])"
"""Matches every line by which `decisions` lets a record replace another, and a few more."""
