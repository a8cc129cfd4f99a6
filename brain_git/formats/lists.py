"""Lists as people type them into a flag."""

import re
from collections.abc import Sequence

_BRACKETED = r"(?s)\[(?!\[[^\[\]]*\]\])(.*)\]"
_ENCLOSED = r"\(([^()]*,[^()]*)\)|\{([^{}]*,[^{}]*)\}"
_ITEM = r"""(?x)\s*+(?:(?:[-*+•]|\d{1,3}[.)])[ \t]+)?
    (?: "([^"]*)" | '([^']*)' | “([^”]*)” | \[\[([^\[\]]*)\]\] | ([^,;，、\n]*) )
    (?: [ \t\r]*+(?:[,;，、\n]|\Z) | [ \t]+(?=["'“]|\[\[) )"""
_HASHTAGS = r"#[^\s,]+(?:,?\s+#[^\s,]+)+"


def items(typed: str | Sequence[str]) -> list[str]:
    """The items of `a, b`, `["a", "b"]`, `[a, b]`, `#a #b` or one to a line, without repeats."""
    texts = [typed] if isinstance(typed, str) else typed
    found = []
    for text in texts:
        found += [" ".join(item.split()) for item in _split(text.strip())]
    return list(dict.fromkeys(filter(None, found)))


def _split(text: str) -> list[str]:
    """The items of one typed list, without the brackets and quotes around them."""
    if re.fullmatch(_HASHTAGS, text):
        return [word[1:].rstrip(",") for word in text.split()]
    bracketed = re.fullmatch(_BRACKETED, text)
    enclosed = re.fullmatch(_ENCLOSED, text)
    if bracketed and "]" not in bracketed[1].partition("[")[0]:
        text = bracketed[1]
    elif enclosed:
        text = enclosed[1] or enclosed[2]
    return ["".join(groups) for groups in re.findall(_ITEM, text)]


def globs(typed: str | Sequence[str]) -> list[str]:
    """The globs that were typed. Only a plain list is split, since a glob has commas of its own."""
    texts = [typed] if isinstance(typed, str) else typed
    found = []
    for text in texts:
        if _is_list(text):
            found += items(text)
        else:
            found.append(text)
    return found


def _is_list(text: str) -> bool:
    """Whether a text is plainly a list: of quoted items, of paths in brackets, or of lines."""
    return bool(
        re.fullmatch(
            r"""\[?\s*["'].*["'],?\s*\]?|\[[^\[\]{]*[,./][^\[\]{]*\]|\[\]|.*\n.*""",
            text.strip(),
            re.S,
        )
    )
