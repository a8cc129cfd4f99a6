"""Dated entries, and the projects that they belong to."""
