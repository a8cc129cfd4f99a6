"""A static site of the whole brain."""
