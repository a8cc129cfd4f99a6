"""`batch`: many operations, each seeing those before it, as one change."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from brain_git import progress
from brain_git.errors import BrainError, FormatError, RefusedError, UsageError, suggest
from brain_git.findings import Finding
from brain_git.formats import trailers
from brain_git.formats.plain import is_left_out
from brain_git.formats.text import clean, count
from brain_git.pages import operations as table
from brain_git.parameters import CallKey, JsonShape, keys_of, with_lists_cleared
from brain_git.store.chain import Chain
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

MAX_OPERATIONS = 10_000

_ROWS = {row.command: row for _part, row in table.rows()}
_OTHER_SPELLINGS = {
    "body": ("text", "truth"),
    "text": ("body", "truth"),
    "to": ("date",),
    "name": ("kind",),
}
_EXAMPLE = 'write one object a line, like {"op": "set-tags", "id": "queue", "tags": ["jobs"]}'
_LISTED_UP_TO = 50


class Call(NamedTuple):
    """One line of a batch, checked and ready to run."""

    line: int
    operation: str
    arguments: dict[str, Any]


def batch(
    workspace: Workspace,
    operations: str | Iterable[Mapping[str, Any]],
    *,
    message: str | None = None,
) -> Result:
    """Land many operations as one commit, or none of them.

    Each is a mapping like `{"op": "set-tags", "id": "queue", "tags": ["jobs"]}`, or a line of a
    text that has one as JSON. A `FormatError` has the number of the one that failed.
    """
    if isinstance(operations, str):
        calls = [_call(line, item) for line, item in _parse_lines(operations)]
    else:
        calls = [_call(line, item) for line, item in enumerate(operations, 1)]
    run = _Run(calls, message)
    try:
        return workspace.write(lambda view: run.make_change(workspace.with_code_in(view)))
    except RefusedError as refused:
        # The gate sees the batch as a whole, which is what lets a link point to a later line.
        raise RefusedError([run.with_lines(finding) for finding in refused.findings]) from None


class _Run:
    """A batch's calls, and which of them wrote each file."""

    def __init__(self, calls: list[Call], message: str | None) -> None:
        self._calls = calls
        self._message = message
        self._lines_by_path: dict[str, list[int]] = {}

    def make_change(self, view: View) -> Change:
        """Run each call on the result of those before it, and join their changes into one."""
        whole = Change(record=trailers.Record("batch"))
        subjects = []
        tally: Counter[str] = Counter()
        self._lines_by_path = {}
        with closing(Chain(view)) as chain:
            for call in progress.track(self._calls, "Running the batch", len(self._calls)):
                change = _change_of(call, chain.view)
                whole.include(change)
                chain.add(change)
                for path in change.edits:
                    self._lines_by_path.setdefault(path, []).append(call.line)
                if change.edits:
                    subjects.append(change.subject)
                    tally[call.operation] += 1
        whole.subject = self._message or _subject(tally)
        whole.body = _bullets(subjects)
        return whole

    def with_lines(self, finding: Finding) -> Finding:
        """The finding, with the last three lines that wrote its file added to its message."""
        numbers = self._lines_by_path.get(finding.path or "")
        if not numbers:
            return finding
        lines = " or ".join(f"line {number}" for number in numbers[-3:])
        return replace(finding, message=f"{finding.message} ({lines} of the batch)")


def _change_of(call: Call, view: View) -> Change:
    """Run one call. Its change does not name its operation, since the commit is the batch's."""
    try:
        change: Change = _ROWS[call.operation].function(view, **call.arguments)
    except BrainError as error:
        raise _line_error(call.line, f"{call.operation}: {error.message}", error.hint) from None
    change.record = change.record.without(trailers.Key.OPERATION)
    return change


def _subject(tally: Counter[str]) -> str:
    """A commit subject that says how often each operation changed something."""
    counts = ", ".join(f"{number:,} {operation}" for operation, number in tally.items())
    return f"batch of {count(tally.total(), 'operation')}: {counts}"


def _bullets(subjects: list[str]) -> str:
    """A commit body that lists the first subjects, and counts the rest."""
    lines = [f"- {subject}" for subject in subjects[:_LISTED_UP_TO]]
    if len(subjects) > _LISTED_UP_TO:
        lines.append(f"and {len(subjects) - _LISTED_UP_TO} more")
    return "\n".join(lines)


def _parse_lines(text: str) -> Iterator[tuple[int, Any]]:
    """The number and the JSON value of each line that is not blank. Numbers stay text."""
    text = clean(text)
    if text.lstrip().startswith("["):
        hint = "give one object a line; `jq -c '.[]'` turns an array into that"
        raise _line_error(1, "the input is a JSON array", hint)
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            yield number, json.loads(line, parse_int=str, parse_float=str)
        except json.JSONDecodeError as error:
            problem = f"not valid JSON: {error.msg} (column {error.colno})"
            raise _line_error(number, problem, _EXAMPLE) from None
        except RecursionError:
            raise _line_error(number, "the JSON nests too deeply", _EXAMPLE) from None


def _call(line: int, item: Any) -> Call:
    """Check one line's JSON value, and make a call of it."""
    if line > MAX_OPERATIONS:
        raise UsageError(f"a batch may have at most {MAX_OPERATIONS:,} lines", "split it")
    if not isinstance(item, Mapping):
        raise _line_error(line, "expected a JSON object", _EXAMPLE)
    values = {str(key).lower().replace("-", "_"): value for key, value in item.items()}
    try:
        operation = _operation_named(values.pop("op", None))
        return Call(line, operation, _arguments(operation, values))
    except UsageError as error:
        raise _line_error(line, error.message, error.hint) from None


def _operation_named(typed: object) -> str:
    """The operation that an `op` names, in any letter case and with any separator."""
    if not isinstance(typed, str):
        raise UsageError('it has no "op"', _EXAMPLE)
    for operation in _ROWS:
        if _words(operation) == _words(typed):
            return operation
    hint = suggest(typed, _ROWS, f"use one of: {', '.join(_ROWS)}")
    raise UsageError(f"unknown op {typed!r}", hint)


def _words(name: str) -> list[str]:
    return name.lower().replace("-", " ").replace("_", " ").split()


def _arguments(operation: str, values: dict[str, Any]) -> dict[str, Any]:
    """The arguments for an operation's function. Refuses unknown, missing and ill-typed keys."""
    keys = keys_of(_ROWS[operation].function)
    values = _respelled(values, keys)
    names = ", ".join(keys)
    unknown = sorted(values.keys() - keys.keys())
    if unknown:
        hint = suggest(unknown[0], keys, f"use these: {names}")
        raise UsageError(f"{operation} takes no {unknown[0]!r}", hint)
    for key in keys.values():
        if key.is_required and values.get(key.name) is None:
            raise UsageError(f"{operation} needs {key.name!r}", f"its keys are: {names}")
    arguments = {}
    for name, value in values.items():
        if keys[name].is_required or not is_left_out(value):
            arguments[name] = _argument(keys[name], value)
    return with_lists_cleared(keys, arguments)


def _respelled(values: dict[str, Any], keys: dict[str, CallKey]) -> dict[str, Any]:
    """The values, with a key that has another accepted spelling put under its own name."""
    values = dict(values)
    for name in keys:
        for spelling in _OTHER_SPELLINGS.get(name, ()):
            if name not in values and spelling in values:
                values[name] = values.pop(spelling)
    return values


def _argument(key: CallKey, value: Any) -> str | list[str] | bool:
    """A JSON value as its parameter takes it. Refuses a value of the wrong shape."""
    if key.shape is JsonShape.FLAG:
        if not isinstance(value, bool):
            raise UsageError(f"{key.name!r} must be true or false", "write it with no quotes")
        return value
    if key.shape is not JsonShape.TEXT and isinstance(value, list | tuple):
        items = [_checked_text(key, item).strip() for item in value]
        return [item for item in items if item]
    text = _checked_text(key, value)
    return key.split(text) if key.shape is JsonShape.LIST else text


def _checked_text(key: CallKey, value: Any) -> str:
    """The value, provided that it is a string that UTF-8 can encode."""
    if not isinstance(value, str):
        raise UsageError(f"{key.name!r} must be {key.shape.value}", "put its text in double quotes")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise UsageError(f"{key.name!r} has half a surrogate pair", "mend its \\u escape") from None
    return value


def _line_error(line: int, problem: str, hint: str) -> FormatError:
    return FormatError(problem, f"{hint}. Nothing was changed", line)
