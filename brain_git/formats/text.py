"""Plain text as people save and type it."""

import re
import unicodedata
from collections.abc import Sequence

from brain_git.errors import FormatError

BOM = "\ufeff"
_BYTES_SNIFFED = 8000
"""Git looks at so many to tell a binary file from a text."""
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def decode(data: bytes, path: str | None = None) -> str:
    """UTF-8 text with its BOM and line ends intact, so that an edit can keep them."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FormatError("the text is not UTF-8", "save it as UTF-8", line, path) from None


def is_binary(data: bytes) -> bool:
    """Whether git would take these bytes for no text: there is a NUL near their start."""
    return b"\0" in data[:_BYTES_SNIFFED]


def clean(text: str) -> str:
    """The text with no BOM and with LF line ends."""
    return text.removeprefix(BOM).replace("\r\n", "\n")


def legible(data: bytes) -> str:
    """As much of a file as can be read, with LF line ends. It is never to be written back.

    PowerShell's `>` writes UTF-16, which is known by its BOM.
    """
    is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = clean(data.decode("utf-16" if is_wide else "utf-8", "replace"))
    if "\n" in text:
        return text
    return text.replace("\r", "\n")


def in_style_of(original: str, addition: str) -> str:
    """LF text, with the line ends of the file that it is going into."""
    first_line, newline, _ = original.partition("\n")
    if newline and first_line.endswith("\r"):
        return addition.replace("\n", "\r\n")
    return addition


def saved_like(original: str, text: str) -> str:
    """LF text that replaces a whole file, with that file's BOM and line ends."""
    return (BOM if original.startswith(BOM) else "") + in_style_of(original, text)


def with_paragraph(text: str, paragraph: str) -> str:
    """A file's text with an LF paragraph at its end, after a blank line."""
    if not text:
        return paragraph
    gap = "\n" if text.endswith("\n") else "\n\n"
    return text + in_style_of(text, gap + paragraph)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def fold(name: str) -> str:
    """A name as it is compared: without regard to case or Unicode form."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.casefold())


def printable(text: str) -> str:
    """The text with anything that could steer a terminal replaced."""
    if text.isprintable():
        return text
    return re.sub(_CONTROLS, "\ufffd", text.replace("\r\n", "\n"))


def unbroken(text: str) -> str:
    """The text on one printable line, with every space kept, so that a path in it can be copied."""
    return printable(text).replace("\n", " ")


def one_line(text: str, width: int | None = None) -> str:
    """The text on one printable line, cut to `width` if that is given."""
    line = printable(" ".join(text.split()))
    if width is None or len(line) <= width:
        return line
    return line[: width - 1].rstrip() + "…"


def slug(title: str) -> str:
    """Lower-case words joined by hyphens. Latin letters lose their accents; other scripts stay."""
    kept = [" "]
    for char in fold(title).replace("'", "").replace("’", ""):
        base = unicodedata.normalize("NFD", char)[0]
        kind = unicodedata.category(char)
        # An accent belongs to a letter. After an emoji, or as its variant, it is part of no word.
        is_accent = kind in ("Mn", "Mc") and kept[-1] != " " and not "\ufe00" <= char <= "\ufe0f"
        if kind[0] not in "LN" and not is_accent:
            kept.append(" ")
        elif base.isascii():
            kept.append(base)
        else:
            kept.append(char)
    return "-".join("".join(kept).split())


def count(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: `1 page`, `1,200 pages`."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def some(names: Sequence[str], most: int) -> str:
    """The first few names, and how many more there are."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def digest(data: bytes) -> str:
    """A fingerprint that is the same in every repository.

    Brains store these, so it must stay what `git hash-object` prints in a SHA-1 repository.
    """
    import hashlib

    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
