"""Reading and writing parts of Markdown: escapes, generated blocks, footnotes and checkboxes."""

import re
from typing import NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import frontmatter, links
from brain_git.formats.text import BOM, fold, in_style_of, line_at, one_line, with_paragraph

_CODE = r"(?<![`\\])(`[^`]++`)(?!`)"
_ACTIVE = r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<=--)>|(?<=%)%|#$"
_UNSAFE_AS_CODE = r"<!--|\|"
_OPENS_A_BLOCK = r"^(\d+(?=[.)](?: |$))|(?=[#>+=-]))"

DEFINITION = re.compile(r"^\[([^\[\]\n]++)\]:[ \t].*", re.M)

_CODE_SPAN = r"(?P<code>(?<!`)(?P<ticks>`++)(?s:.+?)(?<!`)(?P=ticks)(?!`))"
_USE = (
    rf"{_CODE_SPAN}|\[\[.*?\]\]"
    r"|\[(?P<first>[^\[\]\n]++)\](?:\[(?!\^)(?P<second>[^\[\]\n]*+)\])?(?!\()"
)

_BOX = r"(?m)^\ufeff?[ \t>]*+(?:(?:[-*+]|\d+[.)])[ \t]++)++\[([ xX])\](?![(\[:])"
_MAY_HIDE = r"(?m)```|~~~|<|^(?:    |\t)"
_MAY_BE_CODE = r"(?m)```|~~~|^\ufeff?[ \t]++<!--"
_LITERAL = ("fence", "code_block")
_COMMENT = re.compile(r"^[ \t]*<!--.*?(?:-->|\Z)", re.S | re.M)


# Escaping text that comes from elsewhere


def inline(text: str) -> str:
    """The text on one line, escaped so that it holds no link, tag, heading or table cell.

    A code span is kept, unless it could end a generated block or a table's cell.
    """
    escaped = []
    for number, part in enumerate(re.split(_CODE, one_line(text))):
        is_code = number % 2 == 1
        if is_code and not re.search(_UNSAFE_AS_CODE, part):
            escaped.append(part)
        else:
            escaped.append(re.sub(_ACTIVE, r"\\\g<0>", part))
    return re.sub(_OPENS_A_BLOCK, r"\1\\", "".join(escaped))


def address(url: str) -> str:
    """A link that shows its address, safe in a table."""
    return f"<{url.replace('|', '%7C').replace('`', '%60')}>"


def fenced(text: str, language: str = "text") -> str:
    """A code block that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


# Generated blocks


class Block(NamedTuple):
    """A generated block between two markers, in a file that is otherwise the user's."""

    begin: str
    end: str

    def span(self, text: str) -> tuple[int, int] | None:
        """Where the block is, markers included.

        A marker counts only at the start of a line. One in a code block is an example.
        """
        starts = _marker_offsets(text, self.begin)
        stops = _marker_offsets(text, self.end)
        if not starts and not stops:
            return None
        if len(starts) != 1 or len(stops) != 1 or stops < starts:
            raise FormatError(
                "the markers of a generated block are not one pair",
                f"leave one {self.begin} followed by one {self.end}, or remove them all",
                line_at(text, max(starts + stops)),
            )
        return starts[0], stops[0] + len(self.end)

    def is_in(self, text: str) -> bool:
        """Whether the text has the block, or at least its first marker."""
        return bool(_marker_offsets(text, self.begin))

    def before(self, text: str) -> str:
        """The text up to the block, or all of it if there is none."""
        return text[: min(_marker_offsets(text, self.begin), default=len(text))]

    def without(self, text: str) -> str:
        """The text less the block and the blank line that set it apart."""
        span = self.span(text)
        if not span:
            return text
        newline = in_style_of(text, "\n")
        before = text[: span[0]]
        after = text[span[1] :].removeprefix(newline)
        if before.endswith(newline * 2):
            return before.removesuffix(newline) + after
        return before + after.removeprefix(newline)

    def put_first(self, text: str, body: str) -> str:
        """The text with the block at its top, below any header."""
        rest = self.without(text)
        start = frontmatter.parse(rest).body_start
        block = in_style_of(text, f"{self.begin}\n{body}\n{self.end}\n\n")
        return rest[:start] + block + rest[start:]

    def put(self, text: str, body: str) -> str:
        """The text with `body` in the block, which is appended if there was none."""
        block = f"{self.begin}\n{body}\n{self.end}"
        span = self.span(text)
        if span:
            return text[: span[0]] + in_style_of(text, block) + text[span[1] :]
        appended = with_paragraph(text, f"{block}\n")
        if self.is_in(appended):
            return appended
        return self.put_first(text, body)  # The text ends in a code block that is never closed.


def _marker_offsets(text: str, marker: str) -> list[int]:
    """Where a marker starts a line, outside code blocks."""
    lines = re.finditer(rf"(?m)^\ufeff?[ \t]*({re.escape(marker)})", text)
    offsets = [line.start(1) for line in lines]
    if not offsets or not re.search(_MAY_BE_CODE, text):
        return offsets
    return _outside(offsets, literal_spans(text.replace(BOM, " "), comments=False))


def _outside(offsets: list[int], spans: list[tuple[int, int]]) -> list[int]:
    """The offsets that lie in none of the spans."""
    return [at for at in offsets if not any(begin <= at < end for begin, end in spans)]


# Footnotes and reference links


def needed(part: str, whole: str) -> list[str]:
    """The definitions that a part of a text uses and does not hold."""
    uses = fold(part)
    found = DEFINITION.finditer(whole)
    return [line[0] for line in found if f"[{fold(line[1])}]" in uses and line[0] not in part]


def relabelled(text: str, beside: str) -> str:
    """Rename the labels in `text` that `beside` defines differently.

    Of two definitions of `[^1]` on one page, a renderer shows only the first.
    """
    new_labels = _new_labels(_definitions(text), _definitions(beside))
    if not new_labels:
        return text

    def replace(use: re.Match[str]) -> str:
        label = new_labels.get(fold(use["second"] or use["first"] or ""))
        if not label:
            return use[0]
        if label.startswith("^") or DEFINITION.match(text, use.start()):
            return f"[{label}]"
        return f"[{use['first']}][{label}]"

    return re.sub(_USE, replace, text)


def _new_labels(ours: dict[str, str], theirs: dict[str, str]) -> dict[str, str]:
    """An unused name, such as `^1-2`, for each label that the two sides define differently."""
    taken = ours.keys() | theirs.keys()
    new_labels = {}
    for label in sorted(ours.keys() & theirs.keys()):
        if ours[label] == theirs[label]:
            continue
        number = 2
        while f"{label}-{number}" in taken:
            number += 1
        new_labels[label] = f"{label}-{number}"
        taken.add(new_labels[label])
    return new_labels


def _definitions(text: str) -> dict[str, str]:
    """What each footnote or reference label of a text is defined as."""
    return {fold(line[1]): line[0].partition("]:")[2].strip() for line in DEFINITION.finditer(text)}


# Checkboxes. One in code or in a comment is an example, and does not count.


def unticked(text: str) -> list[int]:
    """Where the blank of each unticked box is."""
    if "[ ]" not in text:
        return []
    return [at for at in boxes(text) if text[at] == " "]


def boxes(text: str) -> list[int]:
    """Where the mark or the blank of each box is."""
    start = frontmatter.parse(text).body_start
    body = text[start:]
    offsets = [box.start(1) for box in re.finditer(_BOX, body)]
    if offsets and re.search(_MAY_HIDE, body):
        offsets = _outside(offsets, literal_spans(body))
    return [start + at for at in offsets]


def tick(text: str) -> str:
    """The text with every box ticked."""
    marked = list(text)
    for at in unticked(text):
        marked[at] = "x"
    return "".join(marked)


def literal_spans(body: str, *, comments: bool = True) -> list[tuple[int, int]]:
    """Where the code blocks are, and with `comments` those too."""
    starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", body)), len(body)]
    spans = []
    for token in links.parser(inline=False).parse(body):
        if token.map and token.type in (*_LITERAL, "html_block"):
            begin = starts[token.map[0]]
            end = starts[token.map[1]]
            if token.type in _LITERAL:
                spans.append((begin, end))
            elif comments:
                spans += [comment.span() for comment in _COMMENT.finditer(body, begin, end)]
    return spans
