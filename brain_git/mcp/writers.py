"""The MCP tools that write, each made from a row of the table of operations."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated, Any

from pydantic import Field

from brain_git.brain import Brain
from brain_git.pages.operations import OperationRow, Tool
from brain_git.parameters import About, CallKey, JsonShape, keys_of, with_lists_cleared

_TYPES: dict[JsonShape, Any] = {
    JsonShape.TEXT: str,
    JsonShape.LIST: list[str],
    JsonShape.TEXT_OR_LIST: str | list[str],
    JsonShape.FLAG: bool,
}


def tool_function(part: str, row: OperationRow[Any], tool: Tool) -> Callable[..., object]:
    """A function like those in `tools.py`, which calls the row's method on that part of a brain."""
    keys = keys_of(row.function)

    def write(brain: Brain, **sent: Any) -> object:
        method = getattr(getattr(brain, part), row.name)
        return method(**_arguments(keys, sent))

    write.__name__ = tool.name
    write.__doc__ = tool.description
    write.__dict__["__signature__"] = _signature(keys)
    return write


def _signature(keys: dict[str, CallKey]) -> Signature:
    """A tool's signature: the brain, then each key that has a description, required ones first."""
    offered = [_parameter(key, key.about) for key in keys.values() if key.about]
    offered.sort(key=lambda parameter: parameter.default is not Parameter.empty)
    return Signature([Parameter("brain", Parameter.POSITIONAL_ONLY), *offered])


def _parameter(key: CallKey, about: About) -> Parameter:
    """A key as the parameter from which the SDK makes its schema."""
    json_type = _TYPES[key.shape]
    default = key.default
    if about.required or key.is_required:
        default = Parameter.empty
    elif default is None or key.shape is JsonShape.LIST:
        json_type = json_type | None
        default = None
    annotation = Annotated[json_type, Field(description=about.text)]  # type: ignore[valid-type]
    return Parameter(key.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _arguments(keys: dict[str, CallKey], sent: dict[str, Any]) -> dict[str, Any]:
    """The method's arguments for what a client sent: nulls are left out, and lists are split."""
    arguments = {}
    for name, value in sent.items():
        if value is None:
            continue
        if keys[name].shape is JsonShape.LIST:
            value = keys[name].split(value)
        arguments[name] = value
    return with_lists_cleared(keys, arguments)
