"""JSON with comments and trailing commas, edited so that all else in the text stays as it is."""

import json
import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import Any, NamedTuple, NoReturn

from brain_git.errors import FormatError
from brain_git.formats.text import in_style_of

MAX_CHARACTERS, MAX_DEPTH = 50_000_000, 100

_TOO_DEEP = f"the JSON is nested too deeply: over {MAX_DEPTH} levels"
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/|\A\ufeff", re.S)
_LAST_COMMA = re.compile(rf"({_STRING})|(?<=[^\s\[{{,])\s*+,(?=\s*+[\]}}])")
_BETWEEN = re.compile(r"[\s,:]*")
_value_at = json.JSONDecoder().raw_decode


class _Item(NamedTuple):
    """A member of an object, or an element of an array."""

    key: str | int
    start: int
    value_start: int
    end: int


def load(text: str) -> Any:
    """The data. A text with no value is an empty object."""
    if len(text) > MAX_CHARACTERS:
        raise FormatError(f"it is over the limit of {MAX_CHARACTERS:,} characters", "shorten it")
    try:
        data = json.loads(_strict(text).rstrip() or "{}", parse_constant=_refuse)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg}", "mend it", error.lineno) from None
    except RecursionError:
        raise FormatError(_TOO_DEEP, "flatten it") from None
    level = [data]
    for _ in range(MAX_DEPTH):
        level = [inner for outer in level for inner in _inside(outer)]
    if level:
        raise FormatError(_TOO_DEEP, "flatten it")
    return data


def _inside(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _refuse(constant: str) -> NoReturn:
    """Python reads `NaN` and `Infinity`, which JSON does not have."""
    raise FormatError(f"not valid JSON: it has {constant}", "write a number in its place")


def has_comments(text: str) -> bool:
    return any(found[0][0] == "/" for found in _COMMENT.finditer(text))


def edited(text: str, data: Any) -> str:
    """The text changed to hold `data`, one member or element at a time."""
    if not _strict(text).strip():
        gap = "\n" if has_comments(text) and not text.endswith("\n") else ""
        return text + in_style_of(text, gap + json.dumps(data, indent=2, ensure_ascii=False) + "\n")
    while (old := load(text)) != data:
        strict = _strict(text)
        text = _step(text, len(strict) - len(strict.lstrip()), old, data)
    return text


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces for all that matches outside strings, so that offsets and line numbers hold."""
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _strict(text: str) -> str:
    return _blank(_LAST_COMMA, _blank(_COMMENT, text))


def _step(text: str, at: int, old: Any, new: Any) -> str:
    """Mend the first difference in the value that starts at this offset."""
    if type(old) is not type(new) or not isinstance(old, dict | list):
        end = _value_at(_strict(text), at)[1]
        return text[:at] + _spelled(text, new, _margin(text, at)) + text[end:]
    items, close = _items(text, at)
    if isinstance(old, dict):
        by_key = {item.key: item for item in items}
        if gone := [item for item in items if item.key not in new]:
            return _remove(text, items, gone[0], at)
        key = next(key for key in new if key not in old or old[key] != new[key])
        if key in old:
            return _step(text, by_key[key].value_start, old[key], new[key])
        return _append(text, items, at, close, f"{json.dumps(key)}: ", new[key])
    ours, theirs = ([json.dumps(value, sort_keys=True) for value in side] for side in (old, new))
    steps = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    _, first, last, new_first, new_last = next(step for step in steps if step[0] != "equal")
    if first == len(old):
        return _append(text, items, at, close, "", new[new_first])
    if last - first > new_last - new_first:
        return _remove(text, items, items[first], at)
    return _step(text, items[first].start, old[first], new[new_first])


def _items(text: str, at: int) -> tuple[list[_Item], int]:
    """What an object or an array holds, and where its closing bracket is."""
    strict, items, end = _strict(text), list[_Item](), at + 1

    def skip(offset: int) -> int:
        return found.end() if (found := _BETWEEN.match(strict, offset)) else offset

    while strict[start := skip(end)] not in "]}":
        key, value_start = len(items), start
        if strict[at] == "{":
            key, after = _value_at(strict, start)
            value_start = skip(after)
        end = _value_at(strict, value_start)[1]
        items.append(_Item(key, start, value_start, end))
    return items, start


def _append(text: str, items: list[_Item], at: int, close: int, label: str, value: Any) -> str:
    """Add an item after the last one and its comments, in the manner of the others."""
    end = len(text[:close].rstrip())
    on_one_line = "\n" not in text[at:close]
    if items and on_one_line:
        addition = " " + label + json.dumps(value, ensure_ascii=False)
    else:
        margin = _margin(text, items[-1].start) if items else _margin(text, at) + _indent(text)
        addition = in_style_of(text, f"\n{margin}{label}") + _spelled(text, value, margin)
        addition += in_style_of(text, "\n" + _margin(text, at)) if on_one_line else ""
    if not items or _comma_after(text, items[-1]) is not None:
        return text[:end] + addition + ("," if items else "") + text[end:]
    return f"{text[: items[-1].end]},{text[items[-1].end : end]}{addition}{text[end:]}"


def _remove(text: str, items: list[_Item], item: _Item, at: int) -> str:
    """Take an item out with one comma. The comments around it stay."""
    before, after = text[: item.start], text[item.end :]
    if (comma := _comma_after(text, item)) is not None:
        after = text[item.end : comma] + text[comma + 1 :]
    elif items[1:] and (comma := _comma_after(text, items[-2])) is not None:
        before = before[:comma] + before[comma + 1 :]
    if len(items) == 1 and not (before[at + 1 :].strip() or after.lstrip()[0] == "/"):
        return before[: at + 1] + after.lstrip()
    if re.match(r"[ \t]*\r?\n", after):
        return before.rstrip(" \t").removesuffix("\n").removesuffix("\r") + after
    if after.lstrip()[0] in "]}":
        return before.rstrip(" \t") + after
    return before + after.lstrip(" \t")


def _comma_after(text: str, item: _Item) -> int | None:
    rest = _blank(_COMMENT, text)[item.end :].lstrip()
    return len(text) - len(rest) if rest.startswith(",") else None


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent(text: str) -> str:
    return found[0] if (found := re.search(r'^[ \t]+(?=")', text, re.M)) else "  "


def _spelled(text: str, value: Any, margin: str) -> str:
    lines = json.dumps(value, indent=_indent(text), ensure_ascii=False)
    return in_style_of(text, lines.replace("\n", "\n" + margin))
