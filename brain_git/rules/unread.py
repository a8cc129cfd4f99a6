"""The files that are read in place, and that no search can find for their name or their bytes."""

from collections.abc import Iterator

from brain_git.errors import FormatError
from brain_git.store.layout import READABLE
from brain_git.store.view import View


def in_place(view: View) -> Iterator[str]:
    """A line for each note or document that cannot be read. No check fails on those."""
    layout = view.layout
    if not layout.reads_in_place:
        return
    for path in view.snapshot.paths(*layout.folders, *layout.documents, ignored=False):
        name = path.encode(errors="surrogateescape").decode(errors="replace")
        if name != path and layout.lists(path) and layout.role(path) in READABLE:
            yield f"{name}: not read, since its name is not UTF-8; rename it"
    yield from _broken_documents(view)


def _broken_documents(view: View) -> Iterator[str]:
    """Why each broken document cannot be read. The catalog does not say, so it is read again."""
    for row in view.catalog.with_role(["document"]):
        if not row.broken:
            continue
        try:
            view.page(row.path)
        except FormatError as error:
            yield f"{error.message}; {error.hint}"
