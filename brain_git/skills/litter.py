"""The files that running a skill leaves in its folder: caches, and the user's `.env`."""

import posixpath

CACHES = frozenset({"__pycache__", "node_modules", ".DS_Store", ".venv", ".pytest_cache"})


def is_cache(path: str) -> bool:
    """Whether a file is one that tools make, and make again when it is gone."""
    return not CACHES.isdisjoint(path.split("/"))


def is_litter(path: str) -> bool:
    """Whether a file on disk must never be taken for a part of a skill."""
    return is_cache(path) or posixpath.basename(path) == ".env"
