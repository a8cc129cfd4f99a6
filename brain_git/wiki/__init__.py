"""Kinds of entities, and entities that outgrow a file."""
