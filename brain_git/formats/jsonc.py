"""JSON with comments and trailing commas, edited so that all else in the text stays as it is."""

import json
import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple, NoReturn

from brain_git.errors import FormatError
from brain_git.formats.text import in_style_of

MAX_CHARACTERS = 50_000_000
MAX_DEPTH = 100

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
    """Read the data of a text, within the limits. A text with no value is an empty object."""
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
        level = _children(level)
    if level:
        raise FormatError(_TOO_DEEP, "flatten it")
    return data


def _children(values: Iterable[Any]) -> list[Any]:
    """All that these objects and arrays hold, one level down."""
    children: list[Any] = []
    for value in values:
        if isinstance(value, dict):
            children += value.values()
        elif isinstance(value, list):
            children += value
    return children


def _refuse(constant: str) -> NoReturn:
    """Refuse `NaN` and `Infinity`, which Python reads and JSON does not have."""
    raise FormatError(f"not valid JSON: it has {constant}", "write a number in its place")


def has_comments(text: str) -> bool:
    return any(found[0][0] == "/" for found in _COMMENT.finditer(text))


def edited(text: str, data: Any) -> str:
    """The text changed to hold `data`, one member or element at a time."""
    if not _strict(text).strip():
        gap = "\n" if has_comments(text) and not text.endswith("\n") else ""
        return text + in_style_of(text, gap + json.dumps(data, indent=2, ensure_ascii=False) + "\n")
    old = load(text)
    while old != data:
        strict = _strict(text)
        start = len(strict) - len(strict.lstrip())
        text = _step(text, start, old, data)
        old = load(text)
    return text


def without(text: str, keys: Sequence[str], value: Any) -> str:
    """The text without the member at these keys. Of an array, only the elements in `value` go."""
    data = load(text)
    holder = _holder(data, keys)
    present = holder.get(keys[-1])
    rest = []
    if isinstance(present, list) and isinstance(value, list):
        rest = [element for element in present if element not in value]
    if rest:
        holder[keys[-1]] = rest
    else:
        holder.pop(keys[-1], None)
    return edited(text, data)


def including(text: str, keys: Sequence[str], value: Any) -> str:
    """The text with a member set at these keys, or its array extended. Any other value stays."""
    data = load(text)
    present = _holder(data, keys).setdefault(keys[-1], value)
    if isinstance(present, list) and isinstance(value, list):
        present += [element for element in value if element not in present]
    return edited(text, data)


def _holder(data: Any, keys: Sequence[str]) -> dict[str, Any]:
    """The object that has the last of the keys. Those on the way are made if they are missing."""
    for key in keys[:-1]:
        if isinstance(data, dict):
            data = data.setdefault(key, {})
    if not isinstance(data, dict):
        raise FormatError(f"there is no object to hold {keys[-1]}", "mend it")
    return data


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Put spaces over all that matches outside strings, so that offsets and lines hold."""
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _strict(text: str) -> str:
    """The text as strict JSON: its comments and trailing commas become spaces."""
    return _blank(_LAST_COMMA, _blank(_COMMENT, text))


def _step(text: str, at: int, old: Any, new: Any) -> str:
    """Mend the first difference in the value that starts at this offset."""
    if isinstance(old, dict) and isinstance(new, dict):
        return _step_in_object(text, at, old, new)
    if isinstance(old, list) and isinstance(new, list):
        return _step_in_array(text, at, old, new)
    _, end = _value_at(_strict(text), at)
    return text[:at] + _spelled(text, new, _margin(text, at)) + text[end:]


def _step_in_object(text: str, at: int, old: dict[str, Any], new: dict[str, Any]) -> str:
    """Remove, change or add the first member that differs."""
    items, close = _items(text, at)
    for item in items:
        if item.key not in new:
            return _remove(text, items, item, at)
    key = next(key for key in new if key not in old or old[key] != new[key])
    if key not in old:
        return _append(text, items, at, close, f"{json.dumps(key)}: ", new[key])
    by_key = {item.key: item for item in items}
    return _step(text, by_key[key].value_start, old[key], new[key])


def _step_in_array(text: str, at: int, old: list[Any], new: list[Any]) -> str:
    """Remove, change or add the first element that differs."""
    items, close = _items(text, at)
    old_texts = [json.dumps(value, sort_keys=True) for value in old]
    new_texts = [json.dumps(value, sort_keys=True) for value in new]
    steps = SequenceMatcher(None, old_texts, new_texts, autojunk=False).get_opcodes()
    _, first, last, new_first, new_last = next(step for step in steps if step[0] != "equal")
    if first == len(old):
        return _append(text, items, at, close, "", new[new_first])
    if last - first > new_last - new_first:
        return _remove(text, items, items[first], at)
    return _step(text, items[first].start, old[first], new[new_first])


def _items(text: str, at: int) -> tuple[list[_Item], int]:
    """What an object or an array holds, and where its closing bracket is."""
    strict = _strict(text)
    items: list[_Item] = []
    start = _past_separators(strict, at + 1)
    while strict[start] not in "]}":
        if strict[at] == "{":
            key, key_end = _value_at(strict, start)
            value_start = _past_separators(strict, key_end)
        else:
            key = len(items)
            value_start = start
        _, end = _value_at(strict, value_start)
        items.append(_Item(key, start, value_start, end))
        start = _past_separators(strict, end)
    return items, start


def _past_separators(text: str, at: int) -> int:
    """The first offset from `at` on that is no space, comma or colon."""
    separators = _BETWEEN.match(text, at)
    return separators.end() if separators else at


def _append(text: str, items: list[_Item], at: int, close: int, label: str, value: Any) -> str:
    """Add an item after the last one and its comments, in the manner of the others."""
    on_one_line = "\n" not in text[at:close]
    if items and on_one_line:
        addition = " " + label + json.dumps(value, ensure_ascii=False)
    else:
        margin = _margin(text, items[-1].start) if items else _margin(text, at) + _indent(text)
        addition = in_style_of(text, f"\n{margin}{label}") + _spelled(text, value, margin)
        if on_one_line:
            addition += in_style_of(text, "\n" + _margin(text, at))
    end = len(text[:close].rstrip())
    if not items:
        return text[:end] + addition + text[end:]
    if _comma_after(text, items[-1]) is not None:
        return f"{text[:end]}{addition},{text[end:]}"
    last_end = items[-1].end
    return f"{text[:last_end]},{text[last_end:end]}{addition}{text[end:]}"


def _remove(text: str, items: list[_Item], item: _Item, at: int) -> str:
    """Take an item out with one comma. The comments around it stay."""
    before = text[: item.start]
    after = text[item.end :]
    own_comma = _comma_after(text, item)
    if own_comma is not None:
        after = text[item.end : own_comma] + text[own_comma + 1 :]
    elif len(items) > 1:
        earlier_comma = _comma_after(text, items[-2])
        if earlier_comma is not None:
            before = before[:earlier_comma] + before[earlier_comma + 1 :]
    has_comment = before[at + 1 :].strip() or after.lstrip()[0] == "/"
    if len(items) == 1 and not has_comment:
        return before[: at + 1] + after.lstrip()
    if re.match(r"[ \t]*\r?\n", after):  # It ended its line.
        return before.rstrip(" \t").removesuffix("\n").removesuffix("\r") + after
    if after.lstrip()[0] in "]}":
        return before.rstrip(" \t") + after
    return before + after.lstrip(" \t")


def _comma_after(text: str, item: _Item) -> int | None:
    """The offset of the comma that follows an item, if one does."""
    rest = _blank(_COMMENT, text)[item.end :].lstrip()
    return len(text) - len(rest) if rest.startswith(",") else None


def _margin(text: str, at: int) -> str:
    """The indentation of the line that holds an offset."""
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent(text: str) -> str:
    """The text's own step of indentation, or two spaces."""
    first = re.search(r'^[ \t]+(?=")', text, re.M)
    return first[0] if first else "  "


def _spelled(text: str, value: Any, margin: str) -> str:
    """A value as JSON, indented like the text, to stand on a line with this margin."""
    lines = json.dumps(value, indent=_indent(text), ensure_ascii=False)
    return in_style_of(text, lines.replace("\n", "\n" + margin))
