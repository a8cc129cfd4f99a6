"""Reading many blobs at once."""

import tempfile
from collections.abc import Iterator, Sequence

from brain_git.git import process
from brain_git.git.repository import Repository


def blobs(repo: Repository, oids: Sequence[str]) -> Iterator[bytes]:
    """The stored blobs in order. Git inflates them on another core while the caller parses."""
    args = ["cat-file", "--batch=%(objectsize)", "--buffer"]
    with tempfile.TemporaryFile() as request:
        request.write("".join(f"{oid}\n" for oid in oids).encode())
        request.seek(0)
        with process.start(args, repo.top, stdin=request) as child:
            assert child.stdout and child.stderr
            for _ in oids:
                size = child.stdout.readline()
                if not size.strip().isdigit():
                    child.kill()
                    raise process.failure(args, size + child.stderr.read())
                yield child.stdout.read(int(size) + 1)[:-1]
