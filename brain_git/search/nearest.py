"""The texts that are nearest to a query in meaning. Each text is embedded once, and then cached."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brain_git import progress
from brain_git.git.repository import Repository
from brain_git.search.fts import batches
from brain_git.search.model import Model
from brain_git.search.vectors import Vectors

_TEXTS_PER_BATCH = 16
"""Each batch is stored as it is done, so a build that is stopped goes on from there."""

_Key = tuple[Path, str, str]
_loaded: dict[_Key, "Collection"] = {}


class Closest(NamedTuple):
    """The passage of a text that is nearest to a query."""

    closeness: float
    """From 0 for nothing in common to 1."""
    passage: int


class Collection:
    """The vectors of one kind of text, which a process that runs long keeps in memory."""

    def __init__(self, repo: Repository, model: Model, kind: str) -> None:
        self._model = model
        self._kind = kind
        self._stored = Vectors(repo, model.key, kind)
        self._keys: Sequence[str] = []
        self._vectors: dict[str, bytes] = {}

    def mirror(self, keys: Sequence[str], read: Callable[[list[str]], list[list[str]]]) -> None:
        """Hold these texts. `read` gives the passages of those that have no vectors yet."""
        if keys == self._keys:
            return
        vectors = self._gather(keys, read)
        in_order = [vectors[key] for key in keys]
        width = self._model.width
        matrix = np.frombuffer(b"".join(in_order), np.int8).reshape(-1, width).astype(np.float32)
        self._matrix = matrix
        self._lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", matrix, matrix)), 1)
        self._sizes = np.array([len(data) // width for data in in_order])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._keys = keys
        self._vectors = vectors

    def _gather(
        self, keys: Sequence[str], read: Callable[[list[str]], list[list[str]]]
    ) -> dict[str, bytes]:
        """The vectors of these texts: from memory, else from the store, else newly made."""
        vectors = {key: self._vectors[key] for key in keys if key in self._vectors}
        for key, data in self._stored.read(set(keys) - vectors.keys()).items():
            if data and len(data) % self._model.width == 0:
                vectors[key] = data
        missing = [key for key in dict.fromkeys(keys) if key not in vectors]
        if not missing:
            return vectors
        tracked = progress.track(missing, f"Reading {self._kind} for their meaning", len(missing))
        for batch in batches(tracked, _TEXTS_PER_BATCH):
            made = dict(zip(batch, self._embed(read(batch)), strict=True))
            self._stored.write(made)
            vectors |= made
        self._stored.prune(vectors)
        return vectors

    def closest(self, query: str) -> list[Closest]:
        """The passage of each text that is nearest to a query, in the order of the keys."""
        cosines = np.einsum("ij,j->i", self._matrix, self._model.query(query)[0]) / self._lengths
        # The matrix has a row for each passage, and each text's rows follow each other.
        best = np.maximum.reduceat(cosines, self._starts)
        tops = np.flatnonzero(cosines == np.repeat(best, self._sizes))
        places = tops[np.searchsorted(tops, self._starts)] - self._starts
        closeness = (best - self._model.baseline) / (1 - self._model.baseline)
        return list(map(Closest, closeness.tolist(), places.tolist()))

    def _embed(self, texts: list[list[str]]) -> list[bytes]:
        """The vectors of each text's passages, with one byte for each number.

        That changes a cosine by less than a hundredth.
        """
        rows = self._model.texts(list(chain.from_iterable(texts)))
        scale = 127 / np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-9)
        ends = np.cumsum([len(passages) for passages in texts])[:-1]
        return [part.tobytes() for part in np.split(np.rint(rows * scale).astype(np.int8), ends)]


def collection(repo: Repository, model: Model, kind: str) -> Collection:
    """The process's one collection for this repository, model and kind of text."""
    key = repo.common_dir, model.key, kind
    if key not in _loaded:
        _loaded[key] = Collection(repo, model, kind)
    return _loaded[key]
