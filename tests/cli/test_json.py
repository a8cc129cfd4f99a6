"""The JSON reference against the program: each answer fits the page, which has nothing to spare."""

import re
from pathlib import Path

import click
import pytest
import yaml

from brain_git.cli.main import program
from docs.generate import walk
from tests.cli import tour

PAGE = Path(__file__).parents[2] / "docs/reference/scripting.md"
ANY_WRITER = "Any writer that is not listed"
TYPES = {"text": str, "number": int | float, "bool": bool, "object": dict, "any": object}
NULLABLE = "/null"


def table(heading):
    """Each name in a table's first column, with its shape. The notation is YAML but for `?`."""
    section = PAGE.read_text().partition(f"## {heading}\n")[2].partition("\n##")[0]
    return {
        name: yaml.safe_load(shape.replace("?", NULLABLE))
        for names, shape in re.findall(r"^\| (.+) \| `(.+)` \|$", section, re.M)
        for name in re.findall(r"`(.+?)`", names) or [names]
    }


SHARED, BY_COMMAND = table("Shared shapes"), table("By command")
TOP = click.Context(program, info_name="", **program.context_settings)
COMMANDS = {
    context.command_path.strip(): command for command, context in list(walk(program, TOP))[1:]
}


def keys_of(shape):
    found = {}
    for key, inner in shape.items():
        found |= keys_of(SHARED[key]) if key in SHARED else {key: inner or "text"}
    return found


def every_key(shape):
    """Each key at any depth, with its shape."""
    if isinstance(shape, list):
        yield from every_key(shape[0])
    elif isinstance(shape, dict):
        for key, inner in keys_of(shape).items():
            yield key.removesuffix(NULLABLE), inner
            yield from every_key(inner)


def assert_fits(value, shape, where, seen):
    """`seen` gains the keys of each object."""
    shape = SHARED.get(shape, shape) if isinstance(shape, str) else shape
    if isinstance(shape, str):
        assert isinstance(value, TYPES[shape]), where
    elif isinstance(shape, list):
        assert isinstance(value, list), where
        for item in value:
            assert_fits(item, shape[0], where, seen)
    else:
        keys = keys_of(shape)
        assert set(value) == {key.removesuffix(NULLABLE) for key in keys}, where
        for key, item in value.items():
            if item is not None or key in keys:
                inner = keys.get(key) or keys[key + NULLABLE]
                assert_fits(item, inner, f"{where}: {key}", seen)
        seen.add(frozenset(value))


def command_of(words):
    return next(name for name in (" ".join(words[:2]), words[0]) if name in COMMANDS)


def row_of(words):
    """The row that says most about a command line."""
    command = command_of(words)
    given = [word for word in words[len(command.split()) :] if not word.startswith("-")]
    rows = [
        row
        for row in BY_COMMAND
        if row != ANY_WRITER
        and command_of(row.split()) == command
        and set(re.findall(r"--[\w-]+", row)) <= set(words)
        and len(re.findall(r"[A-Z]+", row)) <= len(given)
    ]
    return max(rows, key=len, default=ANY_WRITER)


def test_a_key_has_one_type():
    types = {}
    for shape in (*SHARED.values(), *BY_COMMAND.values()):
        for key, inner in every_key(shape):
            inner = SHARED.get(inner, inner) if isinstance(inner, str) else inner
            kind = TYPES[inner] if isinstance(inner, str) else type(inner)
            assert types.setdefault(key, kind) == kind, key


@pytest.mark.slow
def test_every_answer_is_as_the_page_says(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    commands, rows, seen = set(), set(), set()
    for words, status, data in tour.answers(tmp_path) + tour.answers_of_this_machine(tmp_path):
        where = " ".join(words)
        if "ok" in data:
            assert data["ok"] == (status == 0), where
        if "error" in data:
            assert_fits(data, "Error", where, seen)
            continue
        commands.add(command_of(words))
        rows.add(row := row_of(words))
        assert_fits(data, BY_COMMAND[row], where, seen)
    assert commands == COMMANDS.keys() - {"mcp"}
    assert rows == BY_COMMAND.keys()
    shapes = [*SHARED.values(), *BY_COMMAND.values()]
    shapes += [inner for shape in shapes for _, inner in every_key(shape)]
    documented = set()
    for shape in (shape[0] if isinstance(shape, list) else shape for shape in shapes):
        if isinstance(shape, dict):
            documented.add(frozenset(key.removesuffix(NULLABLE) for key in keys_of(shape)))
    never_given = sorted(" ".join(sorted(keys)) for keys in documented - seen)
    assert not never_given, "\n".join(never_given)
