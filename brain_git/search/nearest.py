"""The texts that are nearest to a query in meaning. Each text is embedded once, and then cached."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from brain_git import progress
from brain_git.git.repository import Repository
from brain_git.search.model import Model
from brain_git.search.vectors import Vectors

Closest = tuple[float, int]
"""How close a text's best passage is, from 0 for nothing in common to 1, and which it is."""

_TEXTS_PER_BATCH = 16
"""Each batch is stored as it is done, so a build that is stopped goes on from there."""

_Key = tuple[Path, str, str]
_loaded: dict[_Key, "Collection"] = {}


class Collection:
    """The vectors of one kind of text, which a process that runs long keeps in memory."""

    def __init__(self, repo: Repository, model: Model, kind: str) -> None:
        self._model, self._kind = model, kind
        self._stored = Vectors(repo, model.key, kind)
        self._keys: Sequence[str] = []
        self._vectors: dict[str, bytes] = {}

    def mirror(self, keys: Sequence[str], read: Callable[[list[str]], list[list[str]]]) -> None:
        """Hold these texts. `read` gives the passages of those that have no vectors yet."""
        if keys == self._keys:
            return
        vectors = {key: self._vectors.get(key, b"") for key in keys}
        stored = self._stored.read([key for key, data in vectors.items() if not data])
        vectors |= {key: data for key, data in stored.items() if len(data) % self._model.width == 0}
        if missing := [key for key, data in vectors.items() if not data]:
            label = f"Reading {self._kind} for their meaning"
            for n in progress.track(range(len(missing)), label, len(missing)):
                if n % _TEXTS_PER_BATCH == 0:
                    batch = missing[n : n + _TEXTS_PER_BATCH]
                    made = dict(zip(batch, self._embed(read(batch)), strict=True))
                    self._stored.write(made)
                    vectors |= made
            self._stored.prune(vectors)
        in_order = [vectors[key] for key in keys]
        width = self._model.width
        matrix = np.frombuffer(b"".join(in_order), np.int8).reshape(-1, width).astype(np.float32)
        self._matrix = matrix
        self._lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", matrix, matrix)), 1)
        self._sizes = np.array([len(data) // width for data in in_order])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._keys, self._vectors = keys, vectors

    def closest(self, query: str) -> list[Closest]:
        """Of each text, in the order of the keys."""
        cosines = np.einsum("ij,j->i", self._matrix, self._model.query(query)[0]) / self._lengths
        best = np.maximum.reduceat(cosines, self._starts)
        tops = np.flatnonzero(cosines == np.repeat(best, self._sizes))
        places = tops[np.searchsorted(tops, self._starts)] - self._starts
        closeness = (best - self._model.baseline) / (1 - self._model.baseline)
        return list(zip(closeness.tolist(), places.tolist(), strict=True))

    def _embed(self, texts: list[list[str]]) -> list[bytes]:
        """A byte for each number, which changes a cosine by less than a hundredth."""
        rows = self._model.texts([passage for passages in texts for passage in passages])
        scale = 127 / np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-9)
        ends = np.cumsum([len(passages) for passages in texts])[:-1]
        return [part.tobytes() for part in np.split(np.rint(rows * scale).astype(np.int8), ends)]


def collection(repo: Repository, model: Model, kind: str) -> Collection:
    key = repo.common_dir, model.key, kind
    if key not in _loaded:
        _loaded[key] = Collection(repo, model, kind)
    return _loaded[key]
