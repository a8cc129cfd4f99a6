"""Lists as people type them into a flag."""

import re
from collections.abc import Sequence

_BRACKETED = re.compile(r"\[(?!\[[^\[\]]*\]\])(.*)\]", re.S)
_ENCLOSED = re.compile(r"\(([^()]*,[^()]*)\)|\{([^{}]*,[^{}]*)\}")
_ITEM = re.compile(
    r"""\s*+(?:(?:[-*+•]|\d{1,3}[.)])[ \t]+)?
    (?: "([^"]*)" | '([^']*)' | “([^”]*)” | \[\[([^\[\]]*)\]\] | ([^,;，、\n]*) )
    (?: [ \t\r]*+(?:[,;，、\n]|\Z) | [ \t]+(?=["'“]|\[\[) )""",
    re.X,
)
_HASHTAGS = re.compile(r"#[^\s,]+(?:,?\s+#[^\s,]+)+")


def items(typed: str | Sequence[str]) -> list[str]:
    """The items of `a, b`, `["a", "b"]`, `[a, b]`, `#a #b` or one to a line, without repeats."""
    texts = [typed] if isinstance(typed, str) else typed
    found = (" ".join(item.split()) for text in texts for item in _split(text.strip()))
    return list(dict.fromkeys(filter(None, found)))


def _split(text: str) -> list[str]:
    if _HASHTAGS.fullmatch(text):
        return [word[1:].rstrip(",") for word in text.split()]
    if (inside := _BRACKETED.fullmatch(text)) and "]" not in inside[1].partition("[")[0]:
        text = inside[1]
    elif inside := _ENCLOSED.fullmatch(text):
        text = inside[1] or inside[2]
    return ["".join(groups) for groups in _ITEM.findall(text)]


def globs(typed: str | Sequence[str]) -> list[str]:
    """Globs have brackets and commas of their own, so only a list that is plainly one is undone."""
    texts = [typed] if isinstance(typed, str) else typed
    return [glob for text in texts for glob in (items(text) if _is_list(text) else [text])]


def _is_list(text: str) -> bool:
    return bool(
        re.fullmatch(
            r"""\[?\s*["'].*["'],?\s*\]?|\[[^\[\]{]*[,./][^\[\]{]*\]|\[\]|.*\n.*""",
            text.strip(),
            re.S,
        )
    )
