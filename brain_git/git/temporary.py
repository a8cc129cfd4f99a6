"""Temporary files and folders. Most reads need none, so `tempfile` is loaded on first use."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def file() -> IO[bytes]:
    """An open file with no name, which is gone once it is closed."""
    import tempfile

    return tempfile.TemporaryFile()


def for_errors() -> IO[bytes]:
    """A file for a program's complaints. Where none can be made they are lost, and reads go on."""
    try:
        return file()
    except OSError:
        return Path(os.devnull).open("w+b")


@contextmanager
def folder(inside: Path | None = None) -> Iterator[Path]:
    """An empty folder, which is deleted afterwards."""
    import tempfile

    with tempfile.TemporaryDirectory(dir=inside) as name:
        yield Path(name)


@contextmanager
def lines(items: Iterable[str]) -> Iterator[IO[bytes]]:
    """A file with one item a line, as the input of a git whose output is read while it runs."""
    with file() as stream:
        stream.write(os.fsencode("".join(f"{item}\n" for item in items)))
        stream.seek(0)
        yield stream
