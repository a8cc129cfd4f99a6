"""An entity is a page in its own right: a file in a collection, or a folder with an `index.md`."""

import posixpath

from brain_git.catalog.rows import Row
from brain_git.formats import yaml_read
from brain_git.layout import Layout


def home(path: str) -> str:
    """What moves when a page does: its file, or the folder that it is the index of."""
    return path.removesuffix("/index.md")


def is_entity(layout: Layout, path: str) -> bool:
    """Whether a page is more than one of the documents in another's folder."""
    return posixpath.dirname(home(path)) == layout.collection(path)


def declared_type(row: Row) -> str:
    """What a page's header says that it is, which may not be the kind that it is filed under."""
    fields = row.fields
    return yaml_read.as_text(fields.get("type") or fields.get("category")).strip().lower()


def is_project(layout: Layout, row: Row) -> bool:
    """An entity of the kind `projects`, or any whose header calls it a project."""
    if row.role != "page" or not is_entity(layout, row.path):
        return False
    return row.category.lower() in ("project", "projects") or declared_type(row) == "project"
