"""The words of a truth that code can bear out, and the words of the code."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from brain_git.code import symbol_reach, symbols, token_scan
from brain_git.formats import words
from brain_git.formats.text import clean

_WORD = re.compile(r"\d+(?:\.\d+)+|\w+")
_NUMBER = re.compile(r"\d[\d_.]*")
_QUOTED = re.compile(r"`+([^`]+)`")
_NOT_PROSE = re.compile(r"\[\[[^\]]*\]\]|\w+://\S+|^\s*\d+[.)] ", re.M)
_ITEM = r"""(?:'[\w-]++'|"[\w-]++"|\b[A-Z0-9_]++\b)"""
_LIST = re.compile(rf"{_ITEM}(?:\s*[,|]\s*{_ITEM})+")
_IN_WORDS = "two three four five six seven eight nine ten eleven twelve"
_NUMERALS = {word: str(number) for number, word in enumerate(_IN_WORDS.split(), 2)}
_NUMERALS |= {"twice": "2", "thrice": "3"}
_SHORTEST_PLAIN_WORD = 3
_GRAMMAR = """
    async await break case catch class const continue def elif else except export finally fn func
    function import let new pass raise return self static throw try type var void yield
"""
_KEYWORDS = frozenset(_GRAMMAR.split())
"""These come and go with any rewrite, and in a truth they are plain English."""


class Said(NamedTuple):
    """The words of a truth."""

    exact: set[str]
    """Numbers, and names that are quoted or spelled as code. Code must have these as they are."""
    plain: set[str]
    """The other words, in lower case. Code may have these in any form, or within a name."""

    def among(self, spelled: Iterable[str]) -> set[str]:
        """Those of some code's words that the truth has."""
        return {word for word in spelled if word in self.exact or word.lower() in self.plain}


def said(truth: str) -> Said:
    """Sort a truth's words into exact and plain ones, without stop words and keywords."""
    text = _NOT_PROSE.sub(" ", truth)
    exact = set(in_text(" ".join(_QUOTED.findall(text))))
    plain = set()
    topical = set(words.keywords(text))
    for word in in_text(text):
        lower = word.lower()
        if lower in _NUMERALS:
            exact.add(_NUMERALS[lower])
        has_inner_capital = word[1:] != lower[1:]
        if is_number(word) or "_" in word or has_inner_capital:
            exact.add(word)
        elif lower in topical and lower not in _KEYWORDS and len(word) >= _SHORTEST_PLAIN_WORD:
            plain.add(lower)
    return Said(exact, plain)


def is_number(word: str) -> bool:
    """Whether a word is a number or a version."""
    return bool(_NUMBER.fullmatch(word))


def in_text(text: str) -> list[str]:
    """The names and numbers in a text. `1,000` and `1_000` are `1000`."""
    return _WORD.findall(re.sub(r"(?<=\d)[,_](?=\d{3}\b)", "", text))


def lines_of(path: str, data: bytes, name: str = "") -> list[str]:
    """The lines of a file without their indents, or only those that are watched for a symbol."""
    if not name:
        return [line.strip() for line in clean(data.decode(errors="replace")).split("\n")]
    source = symbols.parse(path, data)
    if not source:
        return []
    lines = source.text.split("\n")
    return [lines[number].strip() for number in symbol_reach.lines(source, name)]


def in_code(path: str, data: bytes, name: str = "") -> Counter[str]:
    """The words of a file or a symbol, without comments where its language has a parser."""
    source = symbols.parse(path, data)
    # Of a Vue file, the parser sees only the scripts.
    if not source or not (name or symbols.language_of(path, data)):
        return Counter(in_text("\n".join(lines_of(path, data, name))))
    nodes = [source.root]
    if name:
        around = symbol_reach.reach(source, name)
        nodes = [node for symbol in source.named(name) for node in symbol.nodes]
        for part in (*around.parts, *around.in_functions):
            nodes += part.nodes
    return Counter(in_text(" ".join(token_scan.bare_texts(source, nodes))))


def replaced_numbers(old_lines: set[str], new_lines: set[str]) -> set[str]:
    """The numbers that gave way to others, in lines that are otherwise as they were."""
    by_shape = {_NUMBER.sub("0", line): line for line in sorted(new_lines - old_lines)}
    replaced: set[str] = set()
    for line in old_lines - new_lines:
        successor = by_shape.get(_NUMBER.sub("0", line))
        if successor:
            replaced.update(set(in_text(line)) - set(in_text(successor)))
    return set(filter(is_number, replaced))


def changed_lists(said: Said, old_lines: list[str], new_lines: list[str]) -> list[str]:
    """The lists of constants that a truth spells out in full, and that gave way to others."""
    old_lists = _lists(old_lines)
    new_lists = _lists(new_lines)
    arrivals = new_lists.keys() - old_lists.keys()
    changed = []
    for old in old_lists.keys() - new_lists.keys():
        is_spelled_out = old <= said.exact
        # A new list that shares two items with it is taken for the same list, edited.
        if is_spelled_out and any(len(old & new) > 1 for new in arrivals):
            changed.append(old_lists[old])
    return sorted(changed)


def _lists(lines: list[str]) -> dict[frozenset[str], str]:
    """Each list of short strings, numbers or names in capitals, by the words in it."""
    lists = {}
    for spelled in _LIST.findall(" ".join(lines)):
        items = in_text(spelled)
        lists[frozenset(items)] = ", ".join(items)
    return lists


def stems(spelled: Iterable[str]) -> set[str]:
    """The stems of some words, and of the parts of each compound name."""
    parts = words.split(" ".join(spelled))
    analyser = words.Analyser()
    terms = set(analyser.terms(parts))
    for part in parts:
        terms.update(analyser.parts(part))
    return terms
