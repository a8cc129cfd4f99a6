"""Blanking out what hides definitions from a parser. Every other character keeps its place."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Span = tuple[int, int]

_EXPORT_MACRO = (
    r"\b(?:class|struct)\s+([A-Z][A-Z0-9_]+(?:\([^()\n]*\))?)\s+(?!final\b)\w+(?:\s+final)?\s*[:{]"
)
_SCRIPT_START = r"""(?im)^[ \t]*<script\b((?:[^<>"']|"[^"\n]*"|'[^'\n]*')*+)>"""


def without_macros(text: str, language: str, root: "SgNode") -> str:
    """A file without the macro of `class API Name`, or the frame of each Rust `cfg_if!`."""
    if language == "cpp":
        return _blanked(text, [macro.span(1) for macro in re.finditer(_EXPORT_MACRO, text)])
    if language != "rust":
        return text
    frames = []
    for call in root.find_all(kind="macro_invocation"):
        macro = call.field("macro")
        if macro and macro.text().endswith("cfg_if"):
            frames += _frame(call)
    return _blanked(text, frames)


def _frame(call: "SgNode") -> list[Span]:
    """All of a `cfg_if!` but its items and its `#[cfg]`, which then stand as attributes."""
    *frame, body = call.children()
    for part in body.children():
        if part.text() in ("{", "}", "(", ")", "if", "else"):
            frame.append(part)
        elif part.text().startswith("{"):
            frame += [part.children()[0], part.children()[-1]]
    return [(node.range().start.index, node.range().end.index) for node in frame]


def scripts(component: str) -> tuple[str, str]:
    """A Vue file with nothing but its scripts, and their language."""
    markup = []
    position = 0
    language = "typescript"
    for tag in re.finditer(_SCRIPT_START, component):
        end = component.find("</script", tag.end())
        if tag.start() < position or end < 0:
            continue
        markup.append((position, tag.end()))
        position = end
        if re.search(r"lang=.?[jt]sx", tag[1]):
            language = "tsx"
    markup.append((position, len(component)))
    return _blanked(component, markup), language


def _blanked(text: str, spans: Iterable[Span]) -> str:
    """A text with spaces in these spans, but for its line ends."""
    parts = []
    position = 0
    for start, end in sorted(spans):
        parts += [text[position:start], re.sub(".", " ", text[start:end])]
        position = end
    return "".join(parts) + text[position:]
