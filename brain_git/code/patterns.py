"""The patterns of rules, and where they match: code with wildcards, `text:` or `regex:`.

No search runs away. Regular expressions go to RE2, which never backtracks, and a search of one
file gives up after `MAX_SECONDS`.
"""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from brain_git.code import covers
from brain_git.code.pattern_files import SearchedFile, Span, UnsearchableError, span_of
from brain_git.code.pattern_readings import PHP_GLOBAL, WILDCARD, readings
from brain_git.code.syntax import contains, is_comment, start_of
from brain_git.errors import UsageError

if TYPE_CHECKING:
    from ast_grep_py import SgNode

T = TypeVar("T")

MAX_LENGTH = 1000
MAX_LISTS = 5
"""How many `$$$` a pattern may have."""
MAX_SECONDS = 1.0
"""Of processor time, so that a busy machine gives the same answer."""
TOO_SLOW = f"the search takes over {MAX_SECONDS:g} s"
AS_TEXT = "to match it as plain text, start it with `text:`"


class Match(NamedTuple):
    file: SearchedFile
    span: Span
    node: "SgNode | None" = None

    @property
    def is_allowed(self) -> bool:
        return self.file.allows(self.span)

    def is_part_of(self, definition: "SgNode") -> bool:
        """Whether it is within a definition, or is the statement around one."""
        if self.node:
            return contains(definition, self.node) or contains(self.node, definition)
        return self.span.overlaps(span_of(definition))

    def text(self) -> str:
        """Its code, or else its whole lines, without any spaces."""
        text = self.node.text() if self.node else self.file.text_of(self.span)
        return "".join(text.split())

    def wording(self) -> str:
        """Its `text`, but for code also without comments and all that a formatter may change."""
        if not self.node:
            return self.text()
        from brain_git.code.code_tokens import tokens

        return " ".join(tokens(self.file.source, [self.node]))


class Pattern(ABC):
    @abstractmethod
    def reads(self, language: str | None) -> bool:
        """Whether it can match in a file of this language, or in one that has no parser."""

    @abstractmethod
    def _search(self, file: SearchedFile) -> Iterator[Match | None]:
        """Each match, and None for each other step, so that the caller can watch the time."""

    def find(self, file: SearchedFile) -> list[Match]:
        """The matches in a file, in order."""
        matches = [match for match in timed(self._search(file)) if match]
        return sorted(matches, key=lambda match: match.span)

    def find_within(self, file: SearchedFile, anchors: Sequence[str]) -> list[Match]:
        """The matches within some anchors of this file: all, or those in the anchors' symbols."""
        if not anchors:
            return []
        matches = self.find(file)
        if not matches or not all(map(covers.symbol_of, anchors)):
            return matches
        nodes = file.symbol_nodes(anchors)
        return [match for match in matches if any(map(match.is_part_of, nodes))]


def timed(steps: Iterable[T]) -> Iterator[T]:
    """Pass on each step, and raise `UnsearchableError` once they have taken `MAX_SECONDS`.

    The clock starts after the first, which may be a parse with limits of its own.
    """
    deadline = None
    for step in steps:
        now = time.thread_time()
        deadline = deadline or now + MAX_SECONDS
        if now > deadline:
            raise UnsearchableError(TOO_SLOW)
        yield step


@cache
def parse(pattern: str) -> Pattern:
    """Read a pattern. Raises if it is too large, matches everywhere, or is a broken regex."""
    if len(pattern) > MAX_LENGTH:
        raise UsageError(f"a pattern may have at most {MAX_LENGTH:,} characters", "shorten it")
    if re.search("[\0\ud800-\udfff]", pattern):
        raise UsageError("the pattern is not UTF-8 text", "type it again")
    prefixed = re.fullmatch(r"(?is)(text|regex|code):\s*(.*)", pattern)
    form, body = prefixed.groups() if prefixed else ("code", pattern)
    if not body:
        raise UsageError("the pattern is empty", "give code such as 'eval($$$)', or 'text:WORDS'")
    if form.lower() != "code":
        return _Text(body, is_literal=form.lower() == "text")
    if re.fullmatch(r"[^\W\d]\w*", body) or PHP_GLOBAL.fullmatch(body):
        return _Name(body)
    return _Code(body)


class _Text(Pattern):
    """Plain text or a regular expression. It matches in comments and strings too."""

    def __init__(self, text: str, *, is_literal: bool) -> None:
        import re2

        options = re2.Options()
        options.log_errors = False
        expression = re2.escape(text) if is_literal else text
        try:
            self._regex = re2.compile(f"(?m){expression}", options)
        except re2.error as error:
            problem = error.args[0].decode(errors="replace").replace("(?m)", "", 1)
            hint = "use RE2's syntax, which has no look-around and no back-references"
            raise UsageError(f"the regular expression cannot be used: {problem}", hint) from None
        if self._regex.search(""):
            raise UsageError("the regular expression matches empty text", "make it stricter")

    def reads(self, language: str | None) -> bool:
        return True

    def _search(self, file: SearchedFile) -> Iterator[Match | None]:
        for found in self._regex.finditer(file.text):
            start, end = found.span()
            span = Span(file.line_at(start), file.line_at(max(start, end - 1)))
            yield Match(file, span) if file.searches(span) else None


class _Name(Pattern):
    """One name or keyword, wherever code has it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def reads(self, language: str | None) -> bool:
        return language is not None

    def _search(self, file: SearchedFile) -> Iterator[Match | None]:
        if not file.language or self._name not in file.searched_text:
            return
        for node in file.source.mentions(self._name.removeprefix("$")):
            span = span_of(node)
            is_match = file.searches(span) and not _is_prose(node)
            yield Match(file, span, node) if is_match else None


def _is_prose(node: "SgNode") -> bool:
    """Whether a token is the text of a string, a comment or markup. The type `string` is not."""
    is_text = re.search("content|fragment|text|string_literal|regex", node.kind())
    return node.is_named() and bool(is_text or is_comment(node))


class _Code(Pattern):
    """Code with wildcards: `$NAME` for any one piece of it, and `$$$` for any number."""

    def __init__(self, code: str) -> None:
        fixed = WILDCARD.sub(" ", PHP_GLOBAL.sub(r"\1", code))
        if not fixed.strip("; \n"):
            raise UsageError("the pattern has only wildcards", "add the code that it is about")
        if code.count("$$$") > MAX_LISTS:
            raise UsageError(f"a pattern may have `$$$` at most {MAX_LISTS} times", "simplify it")
        self._code = code
        self._words = set(re.findall(r"\w+", fixed)) - {"import"}  # Go says it once for a group.

    def reads(self, language: str | None) -> bool:
        return language is not None and bool(readings(self._code, language))

    def _has_words(self, text: str) -> bool:
        """Whether a text has each word of the pattern. One that does not cannot match."""
        return all(word in text for word in self._words)

    def _search(self, file: SearchedFile) -> Iterator[Match | None]:
        if not file.language or not self._has_words(file.text):
            return
        matched = set()
        for reading in readings(self._code, file.language):
            for span, node in file.nodes(reading.kind):
                place = start_of(node), node.range().end.index
                if place not in matched and self._has_words(node.text()) and reading.matches(node):
                    matched.add(place)
                    yield Match(file, span, node)
                else:
                    yield None
