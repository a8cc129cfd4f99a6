"""Temporary files and folders. Most reads need none, so `tempfile` is loaded on first use."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def file() -> IO[bytes]:
    """An open file with no name, which is gone once it is closed."""
    import tempfile

    return tempfile.TemporaryFile()


@contextmanager
def folder() -> Iterator[Path]:
    """An empty folder, which is deleted afterwards."""
    import tempfile

    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@contextmanager
def lines(items: Iterable[str]) -> Iterator[IO[bytes]]:
    """A file with one item a line, as the input of a git whose output is read while it runs."""
    with file() as stream:
        stream.write("".join(f"{item}\n" for item in items).encode())
        stream.seek(0)
        yield stream
