"""Which of a repository's dependencies the requirements name."""

import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from brain_git.formats.text import line_at, slug
from brain_git.research.dependencies import Dependency, distinct
from brain_git.research.runs import Level, Proposal

_AFFIXES = frozenset(
    {"api", "client", "core", "go", "js", "lib", "node", "php", "py", "python", "rb", "rs"}
    | {"ruby", "rust", "sdk", "ts", "binary", "io", "com", "org"}
)
_LOWER = str.maketrans(string.ascii_uppercase + "\u2010\u2011", string.ascii_lowercase + "--")
"""Unlike `str.lower`, this keeps every offset."""
_LETTER = r"[a-z0-9\u00c0-\u024f\u0300-\u036f]"
"""Latin only: Chinese and Japanese put no space around a name."""
_JOINED_BEFORE = re.compile(rf"{_LETTER}[-_'’]\Z")
_JOINED_AFTER = re.compile(
    rf"[-_](?!(?:[a-z]{{3,}}ed|driven|compatible|specific|{'|'.join(_AFFIXES)})\b){_LETTER}"
)
"""The first half of another word, as in "click-through" and unlike "Stripe-hosted"."""
_NAME_BEFORE = re.compile(r"(?:`|\b(?:use|uses|using|install|import|buil[dt] (?:on|with)) )\Z")
_NAME_AFTER = re.compile(
    r"`|\.js\b|-based\b|[ @]v?\d+\.[\dx]| ?[=>~]=| (?:library|package|framework|crate|gem|sdk)\b"
)
_OPENING = re.compile(r"""(?:\A|[\n.!?|。]|\d\)|\[[ xX]\])[\s#>*_+"'“\[(-]*\Z""")
_LISTED = re.compile(r"[*_]* *(?:$|[|(+/–—]|- |, [A-Z]|(?:for|as) )", re.M)
"""What follows an item in a list of tools, as in "React, Vite" and "Express for the API"."""
_IN_TITLE = re.compile(r"^#+ .*\w \Z", re.M)
_REACH = 80
"""How many characters before a word are looked at."""


def propose(requirements: str, dependencies: Sequence[Dependency]) -> tuple[Proposal, ...]:
    """The dependencies that the requirements name, in the order of their first mention."""
    prose = _Prose(requirements)
    mentions = []
    for package in distinct(dependencies):
        for spelling, words in enumerate(_spellings(package)):
            line = prose.line_naming(words) if words else None
            if line:
                mentions.append(_Naming(line, spelling, package))
                break
    mentions.sort(key=lambda mention: (mention.line, mention.spelling, mention.package.name))
    names = _distinct_names([mention.package for mention in mentions])
    proposals = []
    for name, mention in zip(names, mentions, strict=True):
        confidence: Level = "high" if mention.spelling == 0 else "medium"
        proposals.append(Proposal(name, confidence, mention.line, mention.package))
    return tuple(proposals)


class _Naming(NamedTuple):
    line: int
    spelling: int
    """Which of the package's names was found. 0 is the full one."""
    package: Dependency


class _Prose:
    def __init__(self, text: str) -> None:
        self._text = text
        self._lower = text.translate(_LOWER)
        listed = Path(__file__).with_name("everyday_words.txt").read_text("utf-8")
        self._everyday = set(re.sub("#.*", "", listed).split())

    def line_naming(self, words: list[str]) -> int | None:
        """The first line where these words are a name, and not part of a longer word."""
        first = words[0]
        rest = "".join(f"[-_./ ]@?{word}" for word in words[1:])
        is_everyday = self._everyday.issuperset(words)
        for found in re.finditer(rf"{first}(?<!{_LETTER}{first}){rest}(?!{_LETTER})", self._lower):
            start, end = found.span()
            if self._follows(_JOINED_BEFORE, start) or _JOINED_AFTER.match(self._lower, end):
                continue
            if not is_everyday or self._is_marked(start, end):
                return line_at(self._text, start)
        return None

    def _is_marked(self, start: int, end: int) -> bool:
        """Whether everyday words are written as a name: "with Click", "`click`", "click 8.1"."""
        return bool(
            self._follows(_NAME_BEFORE, start)
            or _NAME_AFTER.match(self._lower, end)
            or re.search("[-_./]", self._text[start:end])
            or (self._text[start].isupper() and not self._needs_capital(start, end))
        )

    def _needs_capital(self, start: int, end: int) -> bool:
        """Whether any word would have a capital here: in a title, or at a sentence's start."""
        opens = self._follows(_OPENING, start) and not _LISTED.match(self._text, end)
        return opens or self._follows(_IN_TITLE, start)

    def _follows(self, pattern: re.Pattern[str], start: int) -> bool:
        return bool(pattern.search(self._lower, max(start - _REACH, 0), start))


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.lower())


def _spellings(package: Dependency) -> Iterator[list[str]]:
    """The full name, then the names that prose has for it: Stripe for `stripe/stripe-php`."""
    if package.name.startswith("@types/"):
        return
    yield _words(package.name)
    parts = re.sub(r"[/.]v\d+$", "", package.name).split("/")
    if package.ecosystem == "go":
        shorter = parts[-1:]
    elif package.ecosystem == "npm" and len(parts) > 1:
        shorter = parts[:1]  # `@vendor/react` is the vendor's, and no mention of React names it.
    elif package.ecosystem == "composer" or len(parts) > 1:
        shorter = [parts[-1], parts[0]]
    else:
        shorter = parts
        yield ["".join(_words(package.name)) + "js"] if package.ecosystem == "npm" else []
    for name in shorter:
        words = [word for word in _words(name) if word not in _AFFIXES]
        if len("".join(words)) > 2:
            yield words


def _distinct_names(packages: list[Dependency]) -> list[str]:
    """Tell packages of one name apart, because each component's name becomes a file name.

    Of the versions that one lock holds for one manifest, the highest needs no more than its name.
    """
    firsts = [each for each in packages if each is next(filter(each.is_beside, packages))]
    names = [package.name for package in firsts]
    for detail in ("ecosystem", "manifest", "version"):
        uses = Counter(map(slug, names))
        names = [
            f"{package.name} ({getattr(package, detail)})" if uses[slug(name)] > 1 else name
            for name, package in zip(names, firsts, strict=True)
        ]
    named = dict(zip(firsts, names, strict=True))
    return [named.get(each, f"{each.name} ({each.version})") for each in packages]
