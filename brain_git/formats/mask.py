"""The mask that all text passes on its way out: it shows each secret as `[HIDDEN]`."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from brain_git.formats import secret_shapes
from brain_git.formats.secret_shapes import Secret

T = TypeVar("T")

HIDDEN = "[HIDDEN]"
"""What output shows in place of a secret."""

_SHORTEST_FRAGMENT = 4
_CUT = r"(?: \[?)?…"
"""The marks with which a text that was cut short ends."""


class Mask:
    """Hides well-known tokens, the values that it is given, and what a cut has left of either.

    Args:
        known: The secret values of `.env`, with their keys.
        allows: Whether the user has said that this one is no secret.
    """

    def __init__(
        self,
        known: Mapping[str, str] | None = None,
        allows: Callable[[Secret], bool] = lambda _: False,
    ) -> None:
        self._known = known or {}
        self._allows = allows

    @property
    def values(self) -> list[str]:
        """The secret values that it was given."""
        return sorted(self._known)

    def text(self, text: str) -> str:
        """Mask a text. Do so before cutting, wrapping or escaping it."""
        pieces = []
        end = 0
        for secret in self.secrets(text):
            pieces += [text[end : secret.start], HIDDEN]
            end = secret.start + len(secret.text)
        return "".join(pieces) + text[end:]

    def part(self, text: str, whole: str) -> str:
        """Mask a part of a longer text, such as a passage that starts in the middle of a key."""
        found = [secret.text for secret in self.secrets(whole)]
        text = hide(text, found)
        for secret in found:
            text = _without_ends(text, secret)
        return self.text(text)

    def data(self, value: T) -> T:
        """A copy of plain or typed data, with every string in it masked."""
        return cast(T, self._data(value))

    def json(self, data: object, indent: int | None = None) -> str:
        """Plain data as JSON. Strings are masked one by one, so that the JSON stays valid."""
        text = json.dumps(data, ensure_ascii=False, indent=indent)
        if not secret_shapes.may_hold(text, self._known):
            return text
        return json.dumps(self.data(data), ensure_ascii=False, indent=indent)

    def secrets(self, text: str) -> list[Secret]:
        """What the mask would hide in a text, in order."""
        if not secret_shapes.may_hold(text, self._known):
            return []
        found = secret_shapes.in_text(text, self._known, cut=True)
        return [secret for secret in found if not self._allows(secret)]

    def _data(self, value: Any) -> Any:
        """Mask each string in a value, and rebuild the containers around them."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {self._data(key): self._data(item) for key, item in value.items()}
        if hasattr(value, "_make"):
            return value._make(map(self._data, value))
        if isinstance(value, list | tuple):
            return type(value)(map(self._data, value))
        if is_dataclass(value) and not isinstance(value, type):
            names = [field.name for field in fields(value) if field.init]
            return replace(value, **{name: self._data(getattr(value, name)) for name in names})
        return value


def _without_ends(text: str, secret: str) -> str:
    """Hide what a text starts or ends with, if it was cut out of the middle of this secret."""
    lengths = range(min(len(secret), len(text)), _SHORTEST_FRAGMENT - 1, -1)
    for length in lengths:
        if text.startswith(secret[-length:]):
            text = HIDDEN + text[length:]
            break
    for length in lengths:
        if text.endswith(secret[:length]):
            return text[:-length] + HIDDEN
    return text


def hide(text: str, secrets: Iterable[str]) -> str:
    """Replace each line of each secret, and any start of one that ends in an ellipsis."""
    lines: set[str] = set()
    for secret in secrets:
        lines.update(line.strip() for line in secret.splitlines())
    lines.discard("")
    if not lines:
        return text
    longest_first = sorted(lines, key=len, reverse=True)
    text = re.sub("|".join(map(re.escape, longest_first)), HIDDEN, text)
    pieces = []
    start = 0
    for cut in re.finditer(_CUT, text):
        pieces += [_without_cut(text[start : cut.start()], lines), cut[0]]
        start = cut.end()
    return "".join(pieces) + text[start:]


def _without_cut(text: str, secrets: set[str]) -> str:
    """Hide the start of a secret at the end of a text that was cut short, in any letter case."""
    lowered = tuple(secret.lower() for secret in secrets)
    earliest = max(len(text) - max(map(len, secrets)), 0)
    for start in range(earliest, len(text) - _SHORTEST_FRAGMENT + 1):
        end = text[start:].lower()
        if any(secret.startswith(end) for secret in lowered):
            return text[:start] + HIDDEN
    return text
