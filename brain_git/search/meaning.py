"""Search by meaning: whether it is on, and how much it adds to the score of the words.

It is off until `git config brain.embeddings` names a model, and then only a search loads it.
"""

import heapq
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Generic, TypeVar

from brain_git.errors import needs_extra
from brain_git.formats.text import one_line
from brain_git.git.repository import Repository

if TYPE_CHECKING:
    from brain_git.search.model import Model
    from brain_git.search.nearest import Closest

Id = TypeVar("Id")

SETTING = "brain.embeddings"

_ALWAYS = 0.03
_UNEXPLAINED = 1.5
"""What meaning is worth: of the score of all the words, and of what the best hit lacks of it."""
_RELATED = 0.2
"""A text with none of the words is shown only if it is this close."""
_MANY = 10
"""With fewer texts, the middle one's closeness does not show what is usual."""


class Near(Generic[Id]):
    """How some texts stand to one query. Without any, it adds nothing to a search."""

    def __init__(self, texts: Mapping[Id, "Closest"] | None = None, count: int = 0) -> None:
        self._texts = texts or {}
        closeness = {id: closest.closeness for id, closest in self._texts.items()}
        self._usual = 0.0
        if len(closeness) >= _MANY:
            from statistics import median

            self._usual = max(median(closeness.values()), 0)
        best = heapq.nlargest(count, closeness, key=closeness.__getitem__)
        self.related = [id for id in best if closeness[id] >= _RELATED and self.gain(id)]
        """Up to `count` of the closest, if they are close enough to show for that alone."""

    def gain(self, id: Id) -> float:
        """By how much a text is closer than is usual, from 0 to 1."""
        if id not in self._texts:
            return 0
        return max(self._texts[id].closeness - self._usual, 0)

    def best_passage(self, id: Id) -> int:
        """The place of a text's closest passage, or 0 if the text was not compared."""
        if id not in self._texts:
            return 0
        return self._texts[id].passage


class Meaning:
    def __init__(self, repo: Repository, model: "Model") -> None:
        self._repo = repo
        self._model = model

    def near(
        self,
        query: str,
        kind: str,
        keys: Mapping[Id, str],
        read: Callable[[list[str]], list[list[str]]],
        count: int,
    ) -> Near[Id]:
        """Compare a query with all texts of a kind.

        A key stands for a text's content. `read` is given the keys that are new, and returns the
        passages of each.
        """
        from brain_git.search.nearest import collection

        if not keys:
            return Near()
        texts = collection(self._repo, self._model, kind)
        texts.mirror(list(keys.values()), read)
        return Near(dict(zip(keys, texts.closest(query), strict=True)), count)


def worth(reach: float, best: float) -> float:
    """What the same meaning adds to a score. It fills the gap that the words have left.

    `reach` is the score of a text with all of the words, and `best` that of the best one found.
    """
    return _ALWAYS * reach + _UNEXPLAINED * max(reach - best, 0)


def configured(repo: Repository, notes: list[str]) -> Meaning | None:
    """Search by meaning, if it is on. If its model cannot be had, a note says why."""
    name = (repo.config.get(SETTING) or "").strip()
    if not name:
        return None
    try:
        from brain_git.search.model import load
    except ImportError:
        hint = needs_extra("embeddings")
        notes.append(f"searched by words alone, since {SETTING} needs an extra; {hint}")
        return None
    try:
        return Meaning(repo, load(name, repo.top))
    except Exception as error:  # noqa: BLE001  The hub, tokenizer and runtime share no kind.
        cause = one_line(str(error), 200) or type(error).__name__
        notes.append(
            f"searched by words alone, since the model {name} cannot be had: {cause}"
            f" (`git config {SETTING}` names it)"
        )
        return None
