"""GOING"""

from collections.abc import Iterator, Sequence

from brain_git.git.repository import Repository


def blobs(repo: Repository, oids: Sequence[str]) -> Iterator[bytes]:
    return repo.objects.read_all(oids)
