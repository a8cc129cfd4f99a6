"""Suggesting a rule that would keep out a change which a commit took back."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from brain_git.code import anchors, patterns, symbols, syntax, undo_lines
from brain_git.code.pattern_files import SearchedFile, UnsearchableError
from brain_git.errors import UsageError
from brain_git.formats.page_rules import FORBID, REQUIRE, Rule
from brain_git.formats.text import one_line
from brain_git.pages.code_edits import CodeEdit, text_of
from brain_git.store.view import View

_MOST_TRIES = 20
_LINE_LENGTHS = range(12, 160)
"""A shorter line could come back by chance, and a longer one is no rule that a person reads."""
_CALLEE = r"(?<![\w.$])([^\W\d]\w*(?:\.\w+)*)\("


def advice(view: View, revert: str, edits: list[CodeEdit], page: str, globs: Sequence[str]) -> str:
    """A note with the command that gives a page such a rule, or that says that none was found."""
    for rule in _rules(view, edits, globs or ["**"]):
        summary = f"Keep out what {revert[:7]} took back"
        command = ["update-truth", page, f"--{rule.kind}", rule.pattern, "--summary", summary]
        return f"this rule would keep the change out: git brain {shlex.join(command)}"
    return "no rule was found that would keep the change out; `--forbid` takes one of your own"


def _rules(view: View, edits: list[CodeEdit], globs: Sequence[str]) -> Iterator[Rule]:
    """The rules that the code before the revert breaks, and that today's code keeps."""
    for kind in (FORBID, REQUIRE):
        for edit in edits:
            within = anchors.matching(globs, edit.path)
            before = SearchedFile(edit.path, edit.old)
            today = SearchedFile(edit.path, text_of(view.code, edit.path) or "")
            if kind == FORBID:
                having, lacking = before, today
                candidates = _candidates(edit.path, edit.old, edit.removed)
            else:
                having, lacking = today, before
                candidates = _candidates(edit.path, edit.new, edit.added)
            for pattern in candidates:
                if _tells_apart(pattern, having, lacking, within):
                    yield Rule(kind, pattern)


def _candidates(path: str, text: str, numbers: list[int]) -> list[str]:
    """The patterns to try for some lines of a text: their calls, then the lines, long first."""
    lines = text.split("\n")
    essences = undo_lines.essences(path, text.encode(errors="replace"))
    in_strings = _lines_in_long_strings(path, text)
    code = []
    for number in numbers:
        has_code = any(essences[number - 1 : number])  # An essence is empty for a line with none.
        if has_code and number not in in_strings:
            code.append(lines[number - 1].strip())
    callees = dict.fromkeys(re.findall(_CALLEE, "\n".join(code)))
    calls = [f"{callee}($$$)" for callee in callees]
    quotable = [line for line in code if len(line) in _LINE_LENGTHS and one_line(line) == line]
    texts = [f"text:{line}" for line in quotable]
    calls.sort(key=len, reverse=True)
    texts.sort(key=len, reverse=True)
    return calls[:_MOST_TRIES] + texts[:_MOST_TRIES]


def _lines_in_long_strings(path: str, text: str) -> set[int]:
    """The lines of strings and comments that span several, such as docstrings. They are no code."""
    source = symbols.parse(path, text.encode(errors="replace"))
    if not source:
        return set()
    lines: set[int] = set()
    for node in source.root.find_all(regex=r"\n"):
        if "string" in node.kind() or syntax.is_comment(node):
            lines.update(range(node.range().start.line + 1, syntax.last_line(node) + 1))
    return lines


def _tells_apart(
    pattern: str, having: SearchedFile, lacking: SearchedFile, within: Sequence[str]
) -> bool:
    """Whether a pattern matches within some anchors of one version, and nowhere in the other."""
    with suppress(UsageError, UnsearchableError):
        parsed = patterns.parse(pattern)
        if parsed.reads(having.language):
            return bool(parsed.find_within(having, within)) and not parsed.find(lacking)
    return False
