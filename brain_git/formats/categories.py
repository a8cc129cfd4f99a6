"""Facts about pages that a quick command needs without loading the parser of pages."""

CATEGORIES = ("project", "concept", "decision", "person", "reference")
"""Those of brain.md."""
RETIRED = ("archived",)
"""The statuses by which a page says that it no longer holds.

The catalog stores the answer, so a new one needs a new number in `store/database.py`.
"""
STATUSES = ("active", "draft", *RETIRED)
MAY_SUPERSEDE = "super[-_ ]*[sc]edes|(re[-_ ]*places|obsoletes)[*_: \t]*($|adr|[^a-z*_: \t])"
"""Matches every line by which `decisions` lets a record replace another, and a few more."""
