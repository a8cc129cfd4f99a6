"""What the program offers, as a set of facts, each a line of text.

A later release keeps its promise if it still yields every line. So what may be loosened is stated
from the caller's side: it "accepts" a value, and "needs at most" the arguments that it needed.

At a release, once the tests pass, write the file anew:

    WRITE_SURFACE=1 python -m pytest tests/released/test_surface.py
"""

import ast
import asyncio
import dataclasses
import enum
import inspect
import json
import os
import re
import sys
import typing
from functools import cache, cached_property
from pathlib import Path

import click
import yaml
from mcp import Client, StdioServerParameters

import brain_git
from brain_git.cli.main import program

TOP = Path(__file__).parents[2]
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
            # The name tells two positionals apart when they change places.
            yield f"{who} {spellings[0]} is {param.name}"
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
    page = (TOP / "docs/reference/json.md").read_text()
    section = page.partition(f"## {heading}\n")[2].partition("\n## ")[0]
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
    for name in brain_git.__all__:
        kind = getattr(brain_git, name)
        yield f"{name} is exported"
        if not inspect.isclass(kind):
            continue
        for base in kind.__mro__[1:]:
            if base is Exception or _is_exported(base):
                yield f"{name} is a {base.__name__}"
        if issubclass(kind, Exception):
            yield from (f"{name}.{field}" for field in _error_fields(kind))
        elif name != "Brain":
            yield from _fields(name, kind, ())
    yield from _signature("Brain", brain_git.Brain)
    yield from _part("brain", brain_git.Brain(folder))


def _error_fields(kind):
    parameters = inspect.signature(kind).parameters.values()
    return _public(vars(kind(*(["x"] * sum(p.default is p.empty for p in parameters)))))


def _part(path, part):
    for name in _public(dir(part)):
        member = getattr(part, name)
        if callable(member):
            yield from _signature(f"{path}.{name}", member)
            returned = _resolved(inspect.signature(member).return_annotation, member.__module__)
            yield from _value(f"{path}.{name}()", returned, ())
        else:
            yield f"{path}.{name}"
            yield from _part(f"{path}.{name}", member) if path == "brain" else ()


def _signature(path, function):
    required = []
    for place, param in enumerate(inspect.signature(function).parameters.values(), 1):
        if param.kind is param.VAR_POSITIONAL:
            yield f"{path} takes any number of arguments from place {place}"
        elif param.kind is param.VAR_KEYWORD:
            yield f"{path} takes any keyword"
        else:
            if param.kind is not param.KEYWORD_ONLY:
                yield f"{path} takes {param.name} in place {place}"
            if param.kind is not param.POSITIONAL_ONLY:
                yield f"{path} takes {param.name} by keyword"
            if param.default is param.empty:
                required.append(param.name)
            else:
                yield f"{path} defaults {param.name} to {_default(param.default)}"
    yield _needs(path, required)


def _default(value):
    """Without the name of a private class or function."""
    plain = value is None or isinstance(value, str | int | float | tuple | list | dict)
    return repr(value) if plain else "a value of its own"


def _value(path, annotation, within):
    """All that can be read from a value. A class of the program is named only if exported."""
    origin, args = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return
    if origin is tuple and ... not in args:
        for place, inner in enumerate(args):
            yield f"{path}[{place}]"
            yield from _value(f"{path}[{place}]", inner, within)
    elif inspect.isclass(origin) and _is_ours(origin):
        yield from _value(path, origin, within)
    elif origin:
        inner_path = f"{path}[]" if hasattr(origin, "__iter__") else path
        for inner in args:
            yield from _value(inner_path, inner, within)
    elif inspect.isclass(annotation) and _is_ours(annotation) and annotation not in within:
        yield from _fields(path, annotation, (*within, annotation))


def _fields(path, kind, within):
    """What an exported class has is listed once, under its name."""
    exported = [base for base in kind.__mro__ if within and _is_exported(base)]
    yield from (f"{path} is a {base.__name__}" for base in exported)
    if issubclass(kind, enum.Enum):
        yield from (f"{path} may be {member.value!r}" for member in kind)
        return
    inherited = {name for base in exported for name in _members(base)}
    for name, annotation in _members(kind).items():
        if name not in inherited:
            yield f"{path}.{name}"
            yield from _value(f"{path}.{name}", annotation, (*within, kind))


def _members(kind):
    found = {}
    for base in filter(_is_ours, reversed(kind.__mro__)):
        annotations = dict(inspect.get_annotations(base))
        for name, member in vars(base).items():
            if isinstance(member, property | cached_property):
                getter = member.fget if isinstance(member, property) else member.func
                annotations[name] = inspect.get_annotations(getter).get("return")
        for name in _public(annotations):
            if annotations[name] is not dataclasses.KW_ONLY:
                found[name] = _resolved(annotations[name], base.__module__)
    return found


def _resolved(annotation, module):
    holder = type("Holder", (), {"__annotations__": {"it": annotation}})
    return typing.get_type_hints(holder, _names_in(module), {})["it"]


@cache
def _names_in(name):
    """A module's names, with those that it imports for the type checker alone."""
    module = sys.modules[name]
    names = dict(vars(module))
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test):
            exec(compile(ast.Module(node.body, []), name, "exec"), names)
    return names


def _public(names):
    return [name for name in names if not name.startswith("_")]


def _is_ours(kind):
    return kind.__module__.partition(".")[0] == "brain_git"


def _is_exported(kind):
    return any(getattr(brain_git, name) is kind for name in brain_git.__all__)
