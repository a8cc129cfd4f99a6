"""`batch`: many operations, each seeing those before it, as one change."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cache
from inspect import Parameter, signature
from typing import Any, NamedTuple

from brain_git import progress
from brain_git.errors import BrainError, FormatError, RefusedError, UsageError, suggest
from brain_git.formats import lists
from brain_git.formats.plain import is_left_out
from brain_git.formats.text import clean, count
from brain_git.pages import beliefs, confirm, create, move, roots
from brain_git.pages.diary import tasks
from brain_git.pages.wiki import entities, kinds
from brain_git.store.chain import Chain
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

MAX_OPERATIONS = 10_000

OPERATIONS: dict[str, Callable[..., Change]] = {
    "create-page": create.create_page,
    "update-truth": beliefs.update_truth,
    "append-timeline": beliefs.append_timeline,
    "archive-page": beliefs.archive_page,
    "set-tags": beliefs.set_tags,
    "confirm": confirm.confirm,
    "rename-page": move.rename_page,
    "update-root": roots.update_root,
    "diary add": tasks.add,
    "diary postpone": tasks.postpone,
    "diary done": tasks.done,
    "diary drop": tasks.drop,
    "wiki add-kind": kinds.add_kind,
    "wiki promote": entities.promote,
}
"""By the name of the command. An operation's parameters are the keys that its line may have."""

_LISTS = ("tags", "covers", "affects", "fields")
_ALSO_CALLED = {"body": ("text", "truth"), "to": ("date",), "name": ("kind",)}
_EXAMPLE = 'write one object a line, like {"op": "set-tags", "id": "queue", "tags": ["jobs"]}'
_LISTED_UP_TO = 50


class Call(NamedTuple):
    line: int
    operation: str
    arguments: dict[str, Any]


def batch(
    workspace: Workspace, operations: str | Iterable[Mapping[str, Any]], message: str | None
) -> Result:
    items = _parse(operations) if isinstance(operations, str) else enumerate(operations, 1)
    steps = [_step(line, item) for line, item in items]
    writers: dict[str, list[int]] = {}
    try:
        return workspace.write(lambda view: _run(view, steps, message, writers))
    except RefusedError as refused:
        # The gate sees the batch as a whole, which is what lets a link point to a later line.
        raise RefusedError(
            [
                replace(found, message=f"{found.message} ({_lines(writers[found.path])})")
                if found.path in writers
                else found
                for found in refused.findings
            ]
        ) from None


def _run(
    view: View, steps: list[Call], message: str | None, writers: dict[str, list[int]]
) -> Change:
    """Run the steps in turn. `writers` is filled with the lines that wrote each path."""
    whole = Change(trailers=[("Brain-Op", "batch")])
    subjects, names = [], Counter[str]()
    writers.clear()
    with closing(Chain(view)) as chain:
        for step in progress.track(steps, "Running the batch", len(steps)):
            try:
                change = OPERATIONS[step.operation](chain.view, **step.arguments)
            except BrainError as error:
                raise _failed(step.line, f"{step.operation}: {error.message}", error.hint) from None
            change.trailers = [pair for pair in change.trailers if pair[0] != "Brain-Op"]
            whole.include(change)
            chain.add(change)
            for path in change.edits:
                writers.setdefault(path, []).append(step.line)
            if change.edits:
                subjects.append(change.subject)
                names[step.operation] += 1
    tally = ", ".join(f"{number:,} {name}" for name, number in names.items())
    whole.subject = message or f"batch of {count(len(subjects), 'operation')}: {tally}"
    rest = [f"and {len(subjects) - _LISTED_UP_TO} more"] if subjects[_LISTED_UP_TO:] else []
    whole.body = "\n".join([f"- {subject}" for subject in subjects[:_LISTED_UP_TO]] + rest)
    return whole


def _parse(text: str) -> Iterable[tuple[int, Any]]:
    if clean(text).lstrip().startswith("["):
        hint = "give one object a line; `jq -c '.[]'` turns an array into that"
        raise _failed(1, "the input is a JSON array", hint)
    for number, line in enumerate(clean(text).split("\n"), 1):
        try:
            if line.strip():
                yield number, json.loads(line, parse_int=str, parse_float=str)
        except json.JSONDecodeError as error:
            problem = f"not valid JSON: {error.msg} (column {error.colno})"
            raise _failed(number, problem, _EXAMPLE) from None
        except RecursionError:
            raise _failed(number, "the JSON nests too deeply", _EXAMPLE) from None


def _step(line: int, item: Any) -> Call:
    if line > MAX_OPERATIONS:
        raise UsageError(f"a batch may have at most {MAX_OPERATIONS:,} lines", "split it")
    if not isinstance(item, Mapping):
        raise _failed(line, "expected a JSON object", _EXAMPLE)
    given = {str(key).lower().replace("-", "_"): value for key, value in item.items()}
    spelled = given.pop("op", None)
    if not isinstance(spelled, str):
        raise _failed(line, 'it has no "op"', _EXAMPLE)
    name = next((name for name in OPERATIONS if _words(name) == _words(spelled)), None)
    if not name:
        hint = suggest(spelled, OPERATIONS, f"use one of: {', '.join(OPERATIONS)}")
        raise _failed(line, f"unknown op {spelled!r}", hint)
    return Call(line, name, _arguments(line, name, given))


def _arguments(line: int, name: str, given: dict[str, Any]) -> dict[str, Any]:
    wanted = _parameters(name)
    for key in wanted.keys() - given.keys():
        if alias := next((a for a in _ALSO_CALLED.get(key, ()) if a in given), None):
            given[key] = given.pop(alias)
    if unknown := sorted(given.keys() - wanted.keys()):
        hint = suggest(unknown[0], wanted, f"use these: {', '.join(wanted)}")
        raise _failed(line, f"{name} takes no {unknown[0]!r}", hint)
    for key, required in wanted.items():
        if required and given.get(key) is None:
            raise _failed(line, f"{name} needs {key!r}", f"its keys are: {', '.join(wanted)}")
    arguments: dict[str, Any] = {}
    for key, item in given.items():
        if wanted[key] or not is_left_out(item):
            arguments[key] = _value(line, name, key, item)
    if "clear_covers" in wanted:
        clear = arguments.pop("clear_covers", False)
        try:
            arguments["covers"] = beliefs.new_covers(arguments.get("covers"), clear=clear)
        except UsageError as error:
            raise _failed(line, error.message, error.hint) from None
    return arguments


@cache
def _parameters(name: str) -> dict[str, bool]:
    """Each of an operation's keys, and whether it is required."""
    _, *parameters = signature(OPERATIONS[name]).parameters.values()
    keys = {parameter.name: parameter.default is Parameter.empty for parameter in parameters}
    if name in ("update-truth", "confirm"):
        keys["clear_covers"] = False
    return keys


def _value(line: int, name: str, key: str, value: Any) -> str | list[str] | bool:
    if key in ("all", "clear_covers"):
        if not isinstance(value, bool):
            raise _failed(line, f"{key!r} must be true or false", "write it with no quotes")
        return value
    is_list = key in _LISTS or (name, key, type(value)) == ("confirm", "id", list)
    texts = value if is_list and isinstance(value, list | tuple) else [value]
    if not all(isinstance(text, str) for text in texts):
        kind = "a list of strings" if is_list else "a string"
        raise _failed(line, f"{key!r} must be {kind}", "put its text in double quotes")
    try:
        "".join(texts).encode()
    except UnicodeEncodeError:
        raise _failed(line, f"{key!r} has half a surrogate pair", "mend its \\u escape") from None
    if not is_list:
        return str(value)
    if isinstance(value, str):
        return lists.globs(value) if key == "covers" else lists.items(value)
    return [item.strip() for item in value if item.strip()]


def _words(name: str) -> list[str]:
    return name.lower().replace("-", " ").replace("_", " ").split()


def _lines(numbers: list[int]) -> str:
    return " or ".join(f"line {number}" for number in numbers[-3:]) + " of the batch"


def _failed(line: int, problem: str, hint: str) -> FormatError:
    return FormatError(problem, f"{hint}. Nothing was changed", line)
