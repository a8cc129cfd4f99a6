"""Checkboxes in Markdown. One in code or in a comment is an example, not a task."""

import re

from brain_git.formats import frontmatter, links

_BOX = re.compile(r"^\ufeff?[ \t>]*+(?:(?:[-*+]|\d+[.)])[ \t]++)++\[([ xX])\](?![(\[:])", re.M)
_MAY_HIDE = re.compile(r"```|~~~|<|^(?:    |\t)", re.M)
_LITERAL = ("fence", "code_block")
_COMMENT = re.compile(r"^[ \t]*<!--.*?(?:-->|\Z)", re.S | re.M)


def unticked(text: str) -> list[int]:
    """Where the blank of each unticked box is."""
    return [at for at in boxes(text) if text[at] == " "] if "[ ]" in text else []


def boxes(text: str) -> list[int]:
    """Where the mark or the blank of each box is."""
    start = frontmatter.parse(text).body_start
    body = text[start:]
    found = [box.start(1) for box in _BOX.finditer(body)]
    if found and _MAY_HIDE.search(body):
        hidden = literal_spans(body)
        found = [at for at in found if not any(begin <= at < end for begin, end in hidden)]
    return [start + at for at in found]


def tick(text: str) -> str:
    """The text with every box ticked."""
    marked = list(text)
    for at in unticked(text):
        marked[at] = "x"
    return "".join(marked)


def literal_spans(body: str) -> list[tuple[int, int]]:
    """Where the code blocks and the comments are."""
    starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", body)), len(body)]
    spans = []
    for token in links.parser(inline=False).parse(body):
        if token.map and token.type in (*_LITERAL, "html_block"):
            begin, end = starts[token.map[0]], starts[token.map[1]]
            if token.type in _LITERAL:
                spans.append((begin, end))
            else:
                spans += [comment.span() for comment in _COMMENT.finditer(body, begin, end)]
    return spans
