"""`search`: the best matches, each with a snippet that shows why it was found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from brain_git.errors import suggest
from brain_git.formats import words
from brain_git.formats.categories import RETIRED
from brain_git.formats.notes import tag_key
from brain_git.formats.text import fold
from brain_git.rules import secrets
from brain_git.search import meaning, ordering, query, snippets
from brain_git.search.fulltext import FullText, IndexedFile
from brain_git.search.index import BREAK, SearchIndex
from brain_git.search.meaning import Near
from brain_git.search.ranking import RankedFile, Ranker, Scope
from brain_git.store.layout import page_id
from brain_git.store.rows import ListedPage, is_blank_root
from brain_git.store.view import View

_POOL = 30
"""At least this many documents are scored in full."""
_FILTERED_POOL = 2000
"""So many of the nearest in meaning are tried against a category or a tag."""
_FEW = 3
"""With fewer hits than this, commits follow them."""


@dataclass(frozen=True)
class Hit(ListedPage):
    """A page, root page, diary entry or installed skill that a search found."""

    score: float
    """Comparable only within one search."""
    snippet: str
    matched: list[str]
    """The words of the snippet that match, as they are spelled there."""
    where: str
    """`current`, or with history also `timeline` or `archived`."""
    via: str | None
    """If it holds none of the words: the id of the hit that it is linked with."""
    is_global: bool = False
    """It is in the global brain: its id starts with `global:`, and its path is absolute."""


class _Passage(NamedTuple):
    is_past: bool
    terms: str
    text: str


def search(index: SearchIndex, text: str, limit: int, scope: Scope) -> list[Hit]:
    """The best hits for a query. Each word that was taken for a typo adds a note to the index."""
    limit = min(limit, query.MAX_RESULTS)
    run = _Search(index, text, scope, pool=max(_POOL, 2 * limit))
    hits = _with_standing(index.view, index.run(lambda tables: run.hits(tables, limit)))
    index.notes += _corrections(run.ranker, hits)
    return hits


def room_beside(hits: Sequence[Hit], limit: int) -> int:
    """How many commits follow these pages: a few if a search found little, else none."""
    room = min(limit, _FEW)
    direct = [hit for hit in hits if not hit.via]
    return room if len(direct) < room else 0


class _Search:
    """One search: the direct matches, what links and meaning add, and the hits that they make."""

    def __init__(self, index: SearchIndex, text: str, scope: Scope, pool: int) -> None:
        parsed = query.parse(text)
        self._index = index
        self._scope = scope
        self._mask = secrets.mask(index.view)

        def rank(tables: FullText) -> tuple[Ranker, list[RankedFile]]:
            ranker = Ranker(tables, parsed, scope)
            return ranker, ordering.best_first(ranker.best(tables, pool))

        self.ranker, matches = index.run(rank)
        self._direct = [match for match in matches if not _is_blank(index.view, match.path)]
        sources = [match for match in self._direct if match.path not in index.bundled]
        self._lifts = ordering.lifts(index, sources)
        self._near = _near_in_meaning(index, text, _FILTERED_POOL if scope.is_filtered else pool)

    def hits(self, tables: FullText, limit: int) -> list[Hit]:
        """The best of the direct matches, their neighbours, and those found by name or meaning."""
        named = self.ranker.named(tables)
        related = {document.path for document in tables.numbered(self._near.related)}
        indirect = {*self._lifts, *named, *related} - {match.path for match in self._direct}
        matches = self._direct + self.ranker.score(tables, tables.at(indirect))
        wordless = {match.path for match in matches if not match.score}
        only_linked = wordless.intersection(self._lifts).difference(named)
        paths = [match.path for match in matches]
        documents = {document.path: document for document in tables.at(paths)}

        matches = ordering.lifted(matches, self._lifts)
        matches = self._with_meaning(matches, documents)
        matches = ordering.named_first(matches, named)
        matches = ordering.below_the_rest(matches, self._index.bundled)
        hits = []
        for match in ordering.best_first(matches)[:limit]:
            via = None
            if match.path in only_linked:
                via = page_id(self._lifts[match.path].source)
            hits.append(self._hit(tables, documents[match.path], match.score, via))
        return hits

    def _with_meaning(
        self, matches: list[RankedFile], documents: dict[str, IndexedFile]
    ) -> list[RankedFile]:
        """The matches, each with what its nearness in meaning adds."""
        best_score = self._direct[0].score if self._direct else 0
        worth = meaning.worth(self.ranker.reach, best_score)
        raised = []
        for match in matches:
            gain = self._near.gain(documents[match.path].number)
            if match.path in self._lifts:
                # A neighbour keeps its place behind the hit that lifted it, whatever it is about.
                source = documents[self._lifts[match.path].source]
                gain = max(gain, self._near.gain(source.number))
            raised.append(match.plus(worth * gain))
        return raised

    def _hit(self, tables: FullText, document: IndexedFile, score: float, via: str | None) -> Hit:
        """A document as a result, with a snippet of its best passage."""
        passage = self._without_secrets(document, self._best_passage(tables, document))
        snippet = snippets.snippet(self.ranker.terms, passage.terms, passage.text)
        if document.retired:
            where = "archived"
        elif passage.is_past:
            where = "timeline"
        else:
            where = "current"
        return Hit(
            id=document.id,
            title=document.title,
            category=document.category,
            status=document.status,
            tags=document.tags.split("\n") if document.tags else [],
            path=document.path,
            score=round(score, 3),
            snippet=snippet.text,
            matched=snippet.matched,
            where=where,
            via=via,
        )

    def _best_passage(self, tables: FullText, document: IndexedFile) -> _Passage:
        """The passage with most of the query. In a tie the present wins, then the meaning."""
        passages = _passages(tables, document, history=self._scope.history)
        present = [passage for passage in passages if not passage.is_past]
        nearest = present[self._near.best_passage(document.number)]

        def worth(passage: _Passage) -> tuple[float, bool, bool]:
            weight = sum(term.weight for term in self.ranker.terms if term.count(passage.terms))
            return weight, not passage.is_past, passage is nearest

        return max(passages, key=worth)

    def _without_secrets(self, document: IndexedFile, passage: _Passage) -> _Passage:
        """The passage with its secrets masked, since a snippet could show any part of one."""
        whole = secrets.text_of(self._index.view.snapshot, document.path)
        text = self._mask.part(passage.text, whole)
        if text == passage.text:
            return passage
        terms = words.padded(words.Analyser().terms(words.split(text)))
        return _Passage(passage.is_past, terms, text)


def _is_blank(view: View, path: str) -> bool:
    """Whether this is a root page that nobody has written yet, though its title may match."""
    return view.layout.role(path) == "root" and is_blank_root(path, view.page_or_blank(path))


def _near_in_meaning(index: SearchIndex, text: str, count: int) -> Near[int]:
    """How near each document is in meaning, by its number. The tables are free while it embeds."""
    model = meaning.configured(index.view.repo, index.notes)
    if not model:
        return Near()

    def read(digests: list[str]) -> list[list[str]]:
        return index.run(lambda tables: _texts_to_embed(tables, digests))

    return model.near(text, "pages", index.run(FullText.digests), read, count)


def _texts_to_embed(tables: FullText, digests: list[str]) -> list[list[str]]:
    """For each digest, the current passages of its document, each below the title."""
    texts = {}
    for document in tables.with_digests(digests):
        passages = _passages(tables, document, history=False)
        texts[document.digest] = [f"{document.title}\n{passage.text}" for passage in passages]
    return [texts[digest] for digest in digests]


def _passages(tables: FullText, document: IndexedFile, *, history: bool) -> list[_Passage]:
    """A document's stored passages. With `history`, those of its timeline too."""
    passages = []
    for section in tables.sections(document.number, history=history):
        for terms, text in zip(section.terms.split(BREAK), section.text.split(BREAK), strict=True):
            passages.append(_Passage(section.is_past, terms, text))
    return passages


def _corrections(ranker: Ranker, hits: list[Hit]) -> list[str]:
    """A line for each word that was taken for a typo, if a hit shows what it was taken for."""
    if not ranker.stand_ins:
        return []
    shown = []
    for hit in hits:
        shown += words.split(" ".join([*hit.matched, hit.title]))
    spellings: dict[str, str] = {}
    for word, term in zip(shown, words.Analyser().terms(shown), strict=True):
        spellings.setdefault(words.padded([term]), word)
    return [
        f"nothing has {typo!r}, so it was read as {spellings[stand_in.needle]!r}"
        for typo, stand_in in ranker.stand_ins.items()
        if stand_in.needle in spellings
    ]


def _with_standing(view: View, hits: list[Hit]) -> list[Hit]:
    """The hits, with each superseded one's successor named in its status."""
    retired = [hit.path for hit in hits if hit.where == "archived"]
    if not retired:
        return hits
    statuses = {}
    for row in view.catalog.at(retired):
        successor = None if row.status in RETIRED else view.resolver.successor(row)
        statuses[row.path] = f"superseded by {successor.id}" if successor else row.status
    return [replace(hit, status=statuses.get(hit.path, hit.status)) for hit in hits]


def unused_filters(index: SearchIndex, scope: Scope) -> list[str]:
    """A line for a category or tag that nothing has, since a typo looks like "nothing is known"."""
    if not scope.is_filtered:
        return []
    categories = set()
    tags = set()
    for category, its_tags in index.run(FullText.categories_and_tags):
        categories.add(fold(category))
        tags.update(fold(its_tags).splitlines())
    lines = []
    for flag, name, used in (("category", scope.category, categories), ("tag", scope.tag, tags)):
        if name and tag_key(name) not in used:
            hint = suggest(name, sorted(used), f"leave out --{flag}")
            lines.append(f"nothing has the {flag} {name!r}: {hint}")
    return lines
