"""Making a library method of a function, with the function's own signature and docstring.

A part of `Brain` lists its methods as rows, such as `undo = action(inverse.undo)`.
"""

from collections.abc import Callable
from functools import cached_property, wraps
from importlib import import_module
from inspect import Parameter, Signature, signature
from types import MethodType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Concatenate,
    Generic,
    NamedTuple,
    ParamSpec,
    TypeVar,
    get_args,
    get_origin,
)

from brain_git.store.view import View
from brain_git.write.workspace import Part, Workspace

if TYPE_CHECKING:
    from brain_git.store.change import Change, Result

P = ParamSpec("P")
T = TypeVar("T")


class _FunctionName(NamedTuple):
    module: str
    name: str


class Unloaded:
    """Stands for a module in a part's rows. The module is imported when a row is first used.

    Import the real one under `TYPE_CHECKING`, so that the methods keep their types.
    """

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> _FunctionName:
        return _FunctionName(self._module, name)


class Method(Generic[P, T]):
    """A method of a part that runs a function. A subclass says what the function is given first."""

    def __init__(self, function: Callable[..., Any] | _FunctionName) -> None:
        self._function = function

    def __set_name__(self, _part: type[Part], name: str) -> None:
        self.name = name

    def __get__(self, part: Part | None, _owner: object = None) -> Callable[P, T]:
        if part is None:
            return self._unbound
        return MethodType(self._unbound, part)

    @cached_property
    def function(self) -> Callable[..., Any]:
        """The function that does the work. Asking for it imports its module."""
        if isinstance(self._function, _FunctionName):
            module = import_module(self._function.module)
            function: Callable[..., Any] = getattr(module, self._function.name)
            return function
        return self._function

    def run(self, workspace: Workspace, /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def return_type(self) -> object:
        return self.function.__annotations__["return"]

    @cached_property
    def _unbound(self) -> Callable[..., T]:
        """The method as a plain function, which `help()` shows with `self` as first parameter."""

        @wraps(self.function)
        def method(part: Part, /, *args: Any, **kwargs: Any) -> Any:
            return self.run(part._workspace, *args, **kwargs)

        _, *declared = signature(self.function).parameters.values()
        parameters = [_without_metadata(parameter) for parameter in declared]
        receiver = Parameter("self", Parameter.POSITIONAL_ONLY)
        shown = Signature([receiver, *parameters], return_annotation=self.return_type())
        method.__dict__["__signature__"] = shown
        method.__annotations__ = {**self.function.__annotations__, "return": self.return_type()}
        method.__name__ = self.name
        return method


def _without_metadata(parameter: Parameter) -> Parameter:
    """The parameter with `Annotated[TYPE, ...]` cut down to its type."""
    if get_origin(parameter.annotation) is not Annotated:
        return parameter
    return parameter.replace(annotation=get_args(parameter.annotation)[0])


class Writer(Method[P, "Result"]):
    """Runs a function from a view to a change, and lands the change."""

    def run(self, workspace: Workspace, /, *args: Any, **kwargs: Any) -> "Result":
        return workspace.write(lambda view: self.function(view, *args, **kwargs))

    def return_type(self) -> object:
        from brain_git.store.change import Result

        return Result


class _Reader(Method[P, T]):
    def run(self, workspace: Workspace, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(workspace.view(), *args, **kwargs)


class _Action(Method[P, T]):
    def run(self, workspace: Workspace, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(workspace, *args, **kwargs)


class _MaskedAction(Method[P, T]):
    def run(self, workspace: Workspace, /, *args: Any, **kwargs: Any) -> Any:
        from brain_git.write import quoting

        answer = self.function(workspace, *args, **kwargs)
        return quoting.mask(workspace).data(answer)


def operation(function: Callable[Concatenate[View, P], "Change"]) -> Method[P, "Result"]:
    """Make a method of a function that takes a view and returns a change. It lands the change."""
    return Writer(function)


def reader(function: Callable[Concatenate[View, P], T]) -> Method[P, T]:
    """Make a method of a function that takes a view and returns an answer."""
    return _Reader(function)


def action(
    function: Callable[Concatenate[Workspace, P], T], *, masked: bool = False
) -> Method[P, T]:
    """Make a method of a function that takes the workspace. `masked` hides its answer's secrets."""
    if masked:
        return _MaskedAction(function)
    return _Action(function)
