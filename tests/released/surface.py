"""What the docs say that the program offers, as a set of facts, each a line of text.

A later release keeps its promise if it still yields every line. So what may be loosened is stated
from the caller's side: it "accepts" a value, and "needs at most" the arguments that it needed.

At a release, once the tests pass, write the file anew:

    WRITE_SURFACE=1 python -m pytest tests/released/test_surface.py
"""

import asyncio
import inspect
import json
import os
import re
from operator import attrgetter
from pathlib import Path

import click
import yaml
from mcp import Client, StdioServerParameters

import brain_git
from brain_git.cli.main import program

TOP = Path(__file__).parents[2]
PAGE = TOP / "docs/reference/scripting.md"
NEEDS = " needs at most: "
ANYTHING = "anything"


def broken(released, today):
    """The released facts that no longer hold."""
    needs = dict(fact.split(NEEDS) for fact in today if NEEDS in fact)

    def holds(fact):
        if NEEDS in fact:
            who, names = fact.split(NEEDS)
            return who in needs and set(json.loads(needs[who])) <= set(json.loads(names))
        subject, is_choice, _ = fact.partition(" accepts ")
        return fact in today or (is_choice and f"{subject} accepts {ANYTHING}" in today)

    return sorted(fact for fact in released if not holds(fact))


def _needs(who, names):
    return f"{who}{NEEDS}{json.dumps(sorted(names))}"


# The command line


def commands(command=program, parent=None, name="brain"):
    context = click.Context(command, parent, name, **command.context_settings)
    who, params = context.command_path, command.get_params(context)
    places = [param for param in params if isinstance(param, click.Argument)]
    required = []
    for param in params:
        if param in places:
            spellings = [f"<{places.index(param) + 1}>"]
        else:
            spellings = param.opts + param.secondary_opts
        required += [max(spellings, key=len)] if param.required else []
        for spelling in spellings:
            yield from (f"{who} {spelling} {fact}" for fact in _parameter(param))
    yield _needs(who, required)
    if isinstance(command, click.Group):
        if command.invoke_without_command:
            yield f"{who} runs without a subcommand"
        for child in command.list_commands(context):
            yield from commands(command.get_command(context, child), context, child)


def _parameter(param):
    if getattr(param, "is_flag", False) or getattr(param, "count", False):
        yield "takes no value"
        return
    yield f"takes {max(param.nargs, 1)} value"
    if param.multiple or param.nargs < 0:
        yield "repeats"
    if getattr(param, "_flag_needs_value", False):
        yield "may stand without its value"
    if isinstance(param.type, click.Choice):
        yield from (f"accepts {choice}" for choice in param.type.choices)
    elif isinstance(param.type, click.types.IntParamType | click.types.FloatParamType):
        yield "accepts numbers"
    else:
        yield f"accepts {ANYTHING}"


# JSON


def json_keys():
    """From the JSON reference, which another test holds to the real answer of every command."""
    shared = _table("Shared shapes")
    rows = _table("By command") | {"any failure": "Error"}
    for row, shape in rows.items():
        yield from _shape(f"{row}: $", shape, shared, nullable=False)


def _table(heading):
    section = PAGE.read_text().partition(f"## {heading}\n")[2].partition("\n##")[0]
    return {
        name: yaml.safe_load(shape.replace("?", "/null"))
        for names, shape in re.findall(r"^\| (.+) \| `(.+)` \|$", section, re.M)
        for name in re.findall(r"`(.+?)`", names) or ["any other writer"]
    }


def _shape(path, shape, shared, nullable):
    shape = shared.get(shape, shape) if isinstance(shape, str) else shape
    kind = {list: "list", dict: "object"}.get(type(shape), shape)
    yield f"{path} is {kind}{' or null' if nullable else ''}"
    if isinstance(shape, list):
        yield from _shape(f"{path}[]", shape[0], shared, nullable=False)
    elif isinstance(shape, dict):
        for key, inner in _keys(shape, shared):
            name = key.removesuffix("/null")
            yield from _shape(f"{path}.{name}", inner, shared, nullable=name != key)


def _keys(shape, shared):
    for key, inner in shape.items():
        yield from _keys(shared[key], shared) if key in shared else [(key, inner or "text")]


# MCP


def mcp_tools(folder):
    async def ask():
        args = ["brain", "mcp", "--allow-install"]
        server = StdioServerParameters(command="git", args=args, cwd=folder, env=dict(os.environ))
        async with Client(server) as client:
            return (await client.list_tools()).tools

    for tool in asyncio.run(ask()):
        yield _needs(tool.name, tool.input_schema.get("required", ()))
        if tool.annotations.read_only_hint:
            yield f"{tool.name} only reads"
        for name, schema in tool.input_schema["properties"].items():
            yield from (f"{tool.name} {name} accepts {kind}" for kind in _kinds(schema))
            if "default" in schema:
                yield f"{tool.name} {name} defaults to {json.dumps(schema['default'])}"


def _kinds(schema):
    for option in schema.get("anyOf", [schema]):
        if "enum" in option:
            yield from map(json.dumps, option["enum"])
        elif "items" in option:
            yield from (f"array of {kind}" for kind in _kinds(option["items"]))
        else:
            yield option.get("type", ANYTHING)


# Hooks and the Action


def hooks():
    for hook in yaml.safe_load((TOP / ".pre-commit-hooks.yaml").read_text()):
        yield from (f"{hook['id']} runs at {stage}" for stage in hook["stages"])


def action():
    described = yaml.safe_load((TOP / "action.yml").read_text())
    inputs = described["inputs"]
    yield _needs("the action", [name for name in inputs if inputs[name].get("required")])
    for name, about in inputs.items():
        yield f"input {name} defaults to {json.dumps(about.get('default'))}"
    yield from (f"output {name}" for name in described.get("outputs", ()))


# The library


def library(folder):
    """The exported names, and the parts and methods that the library's page spells out."""
    page = PAGE.read_text().partition("## The Python library\n")[2]
    yield from (f"{name} is exported" for name in brain_git.__all__)
    yield from _signature("Brain", brain_git.Brain)
    brain = brain_git.Brain(folder)
    for path in set(re.findall(r"(?<![\w.])brain\.([\w.]*\w)", page)):
        member = attrgetter(path)(brain)
        if callable(member):
            yield from _signature(f"brain.{path}", member)
        else:
            yield f"brain.{path}"


def _signature(path, function):
    required = []
    for place, param in enumerate(inspect.signature(function).parameters.values(), 1):
        if param.kind in (param.VAR_POSITIONAL, param.VAR_KEYWORD):
            continue
        if param.kind is not param.KEYWORD_ONLY:
            yield f"{path} takes an argument in place {place}"
        yield f"{path} takes {param.name} by keyword"
        if param.default is param.empty:
            required.append(param.name)
    yield _needs(path, required)
