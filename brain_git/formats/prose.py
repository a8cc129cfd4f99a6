"""Someone's sentence as Markdown that reads the same: no link, tag, heading or table cell in it."""

import re

from brain_git.formats.text import one_line

_CODE = re.compile(r"(?<![`\\])(`[^`]++`)(?!`)")
_ACTIVE = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<=--)>|(?<=%)%|#$")
_UNSAFE_AS_CODE = re.compile(r"<!--|\|")
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=-]))")


def inline(text: str) -> str:
    """The text on one line. Code stays code, unless it could end a block or a table's cell."""
    parts = _CODE.split(one_line(text))
    kept = (
        part if number % 2 and not _UNSAFE_AS_CODE.search(part) else _ACTIVE.sub(r"\\\g<0>", part)
        for number, part in enumerate(parts)
    )
    return _OPENS_A_BLOCK.sub(r"\1\\", "".join(kept))


def address(url: str) -> str:
    """A link that shows its address, safe in a table."""
    return f"<{url.replace('|', '%7C').replace('`', '%60')}>"


def fenced(text: str) -> str:
    """A code block that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
