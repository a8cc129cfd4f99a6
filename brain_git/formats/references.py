"""Footnotes and reference links, whose definitions stand far from where they are used."""

import re
from itertools import count

from brain_git.formats.text import fold

DEFINITION = re.compile(r"^\[([^\[\]\n]++)\]:[ \t].*", re.M)

_CODE = r"(?P<code>(?<!`)(?P<ticks>`++)(?s:.+?)(?<!`)(?P=ticks)(?!`))"
_USE = re.compile(
    rf"{_CODE}|\[\[.*?\]\]|\[(?P<first>[^\[\]\n]++)\](?:\[(?!\^)(?P<second>[^\[\]\n]*+)\])?(?!\()"
)


def needed(part: str, whole: str) -> list[str]:
    """The definitions that a part of a text uses and does not hold."""
    uses = fold(part)
    found = DEFINITION.finditer(whole)
    return [line[0] for line in found if f"[{fold(line[1])}]" in uses and line[0] not in part]


def relabelled(text: str, beside: str) -> str:
    """The text with a new label for each one that the text beside it defines otherwise.

    Of two definitions of `[^1]` on one page, a renderer shows only the first.
    """
    own, theirs = _definitions(text), _definitions(beside)
    taken, new = own.keys() | theirs.keys(), {}
    for label in sorted(label for label in own if theirs.get(label, own[label]) != own[label]):
        new[label] = next(name for n in count(2) if (name := f"{label}-{n}") not in taken)
        taken.add(new[label])

    def replace(use: re.Match[str]) -> str:
        if not (label := new.get(fold(use["second"] or use["first"] or ""))):
            return use[0]
        shows_label = label.startswith("^") or DEFINITION.match(text, use.start())
        return f"[{label}]" if shows_label else f"[{use['first']}][{label}]"

    return _USE.sub(replace, text) if new else text


def _definitions(text: str) -> dict[str, str]:
    return {fold(line[1]): line[0].partition("]:")[2].strip() for line in DEFINITION.finditer(text)}
