"""The categories of a project brain's pages, as brain.md has them."""

CATEGORIES = ("project", "concept", "decision", "person", "reference")
