"""What people write beside code: changelog entries, comments, docstrings and the names of tests."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_CHANGELOG = (
    r"(?i)(?:^|/)(?:(?:change(?:s|log)|history|news|release[-_ ]?notes|releases)"
    r"(?:\.(?:md|rst|txt|adoc))?$|(?:\.changesets?|changelog\.d|news(?:fragments)?)/[^/]+$)"
)
_TEST = r"(?:^|/)(?:(?:tests?|spec|__tests__)/|test_)|[._-](?:test|spec)\.[^/]*$|Tests?\.\w+$"
_SLASHES = r"//+!?"
_MARKS = {
    "#+:?": "py pyi rb sh bash zsh pl pm r ex exs jl nix tf ps1 yml yaml toml cmake mk",
    _SLASHES: "c h cc cpp cxx hpp m mm cs java kt kts scala groovy gradle go rs swift dart php "
    "js jsx mjs cjs ts tsx mts cts vue svelte css scss zig proto",
    "--+": "sql lua hs elm",
    ";+": "el clj lisp",
}
"""For each mark that starts a comment, the endings of the files that use it."""
_BLOCK_COMMENT = r"(?ms)(?:^|(?<=[;{),] ))[ \t]*/\*+(.*?)\*/"
_DOCSTRING = r'(?s)r?("""|\'\'\')(.*?)\1'
_LOOK_BACK = 200
"""How many characters before a string's line are searched for the code that precedes it."""
_TEST_NAME = r"""(?x)
    \b(?:it|test|specify)[ (]\s*(?P<quote>['"`])(?P<title>.+?)(?P=quote)\s*(?:,|do\b)
  | \b(?:def|fn|func|fun|void)[ ][Tt]est_?(?P<name>\w+)
"""
_ITEM = r"\s*[-*+o] +"
_UNDERLINE = r"\s*(?:#+ .*|[-=~^]{3,})\s*"
_FOR_TOOLS = (
    r"(?i)\s*(?:eslint|@ts-|prettier-|biome-|noqa|type:|pylint|pyright|pragma|fmt:|nolint|!/|spdx-"
    r"|(?:istanbul|c8|v8) ignore|-\*-)"
)
_LICENCE = r"(?i)\bcopyright\b|\blicensed (?:under|as)\b"


class Remark(NamedTuple):
    source: str
    """`changelog`, `comment`, `docstring` or `test`."""
    first: int
    last: int
    """Its lines in the file, counted from 1."""
    text: str


def is_changelog(path: str) -> bool:
    return bool(re.search(_CHANGELOG, path))


def knows_comments_of(path: str) -> bool:
    return bool(_mark(path))


def remarks(path: str, text: str) -> list[Remark]:
    """The remarks in a file. All those in a file of tests are of the source `test`."""
    if is_changelog(path):
        return list(_entries(text))
    mark = _mark(path)
    found = list(_line_comments(text, mark))
    if mark == _SLASHES:
        found += _block_comments(text)
    if path.endswith((".py", ".pyi")):
        found += _docstrings(text)
    found = [remark for remark in found if not re.search(_LICENCE, remark.text)]
    if re.search(_TEST, path):
        return [*_test_names(text), *(remark._replace(source="test") for remark in found)]
    return found


def _mark(path: str) -> str:
    """The pattern for the start of a comment in a file, or "" if its language is not known."""
    ending = path.rpartition(".")[2].lower()
    for mark, endings in _MARKS.items():
        if ending in endings.split():
            return mark
    return ""


def _entries(text: str) -> Iterator[Remark]:
    """Each list item and paragraph of a changelog."""
    lines: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        item = re.match(_ITEM, line)
        is_break = not line.strip() or re.fullmatch(_UNDERLINE, line)
        if lines and (item or is_break):
            yield Remark("changelog", number - len(lines), number - 1, "\n".join(lines))
            lines = []
        if item:
            lines.append(line[item.end() :])
        elif not is_break:
            lines.append(line)


def _line_comments(text: str, mark: str) -> Iterator[Remark]:
    """Each run of comment lines, and each comment after code, but for those that steer a tool."""
    comment = re.compile(rf"(?:^|\s){mark}(?: |$)(.*)")
    whole_lines = {}
    for number, line in enumerate(text.split("\n"), 1):
        match = comment.search(line)
        if not match or re.match(_FOR_TOOLS, match[1]):
            continue
        code = line[: match.start()].strip()
        if not code:
            whole_lines[number] = match[1]
        elif not _ends_in_a_string(code):
            yield Remark("comment", number, number, match[1])
    for numbers in _runs(whole_lines):
        said = "\n".join(whole_lines[number] for number in numbers)
        yield Remark("comment", numbers[0], numbers[-1], said)


def _ends_in_a_string(code: str) -> bool:
    """Whether the start of a line leaves a quote open."""
    return any(code.count(quote) % 2 for quote in "\"'")


def _runs(numbers: Iterable[int]) -> list[list[int]]:
    """Split rising numbers into runs in which each is one more than the last."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return runs


def _block_comments(text: str) -> Iterator[Remark]:
    """Each `/* */` comment that does not steer a tool. One with `/**` is a docstring."""
    for match in re.finditer(_BLOCK_COMMENT, text):
        if not re.match(_FOR_TOOLS, match[1]):
            source = "docstring" if match[0].lstrip().startswith("/**") else "comment"
            yield _at(match, source, re.sub(r"(?m)^[ \t]*\*+ ?", "", match[1]))


def _docstrings(text: str) -> Iterator[Remark]:
    """The triple-quoted strings that are statements, and so not data."""
    for match in re.finditer(_DOCSTRING, text):
        line_start = text.rfind("\n", 0, match.start()) + 1
        before = text[max(line_start - _LOOK_BACK, 0) : line_start].rstrip()
        is_argument = before.endswith(("(", ",", "[", "\\"))
        starts_its_line = not text[line_start : match.start()].strip()
        if starts_its_line and not is_argument:
            yield _at(match, "docstring", match[2])


def _test_names(text: str) -> Iterator[Remark]:
    """The name or title of each test, as words."""
    for match in re.finditer(_TEST_NAME, text):
        name = match["title"] or re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", match["name"])
        yield _at(match, "test", name)


def _at(match: re.Match[str], source: str, text: str) -> Remark:
    """Make a remark of a text, placed on the lines that a match spans."""
    first = match.string.count("\n", 0, match.start()) + 1
    return Remark(source, first, first + match[0].count("\n"), text)
