"""An operation's parameters, as `batch` and MCP take them in JSON.

Both read them from the operation's signature. What a type cannot say stands beside it, in
`Annotated[TYPE, About(...)]`.
"""

import inspect
from collections.abc import Callable, Sequence
from enum import Enum
from functools import cache
from types import UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

from brain_git.errors import UsageError
from brain_git.formats import lists, page_rules


class About(NamedTuple):
    """What an agent is told of a parameter. MCP offers only the parameters that have this."""

    text: str
    required: bool = False
    """An agent must give it, although the function has a default."""
    split: Callable[[str | Sequence[str]], list[str]] = lists.items
    """For a list: reads its items out of text."""
    clear: str | None = None
    """For a list: adds the flag `clear_NAME` with this text. An empty list counts as left out."""


PageId = Annotated[str, About("The page's id, such as queue-choice.")]
Truth = Annotated[
    str | None, About("All that holds now, in Markdown. Link pages as [[id]].", required=True)
]
Source = Annotated[str | None, About("Where this comes from: a review, a commit, a URL.")]
Reverses = Annotated[
    str | None, About("A claim that is given up, as it was worded. It cannot return.")
]
Reinstate = Annotated[str | None, About("Why a reversed claim is brought back.")]
ENTRY_KIND = About("decision, evidence, reversal or note.")

_COVERS = About(
    "The code that the page is about: globs, or PATH::Name for one symbol."
    " With show:GLOB the page is shown for those files, and never goes stale by them.",
    split=lists.globs,
)
Covers = Annotated[Sequence[str], _COVERS]
NewCovers = Annotated[
    Sequence[str] | None, _COVERS._replace(clear="Remove all of the page's `covers`.")
]
Forbid = Annotated[
    Sequence[str],
    About(
        "Adds rules: code that no change may bring into `covers`, such as shlex.quote($$$). $NAME"
        " is any one piece of code, $$$ any number. For other files, text:WORDS or regex:PATTERN.",
        split=page_rules.typed,
    ),
]
Require = Annotated[
    Sequence[str],
    About("Adds rules: code that `covers` has now and must keep.", split=page_rules.typed),
]
DropRule = Annotated[
    Sequence[str],
    About("The patterns of rules to remove. Others are kept.", split=page_rules.typed),
]


class JsonShape(Enum):
    """What a JSON value must be. Each value is how a message says it."""

    TEXT = "a string"
    LIST = "a list of strings"
    TEXT_OR_LIST = "a string or a list of strings"
    FLAG = "true or false"


class CallKey(NamedTuple):
    """One key of a JSON call to an operation."""

    name: str
    shape: JsonShape
    default: Any
    """`inspect.Parameter.empty` if there is none."""
    about: About | None
    clears: str | None = None
    """For a `clear_NAME` flag, the list that it empties."""

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty

    def split(self, typed: str | Sequence[str]) -> list[str]:
        """The items of a list that was typed as text."""
        if self.about:
            return self.about.split(typed)
        return lists.items(typed)


@cache
def keys_of(function: Callable[..., object]) -> dict[str, CallKey]:
    """An operation's keys by name: its parameters after the view, and their `clear_` flags."""
    keys = {}
    _view, *parameters = inspect.signature(function, eval_str=True).parameters.values()
    for parameter in parameters:
        annotation = parameter.annotation
        about = None
        if get_origin(annotation) is Annotated:
            annotation, about = get_args(annotation)
        keys[parameter.name] = CallKey(parameter.name, _shape(annotation), parameter.default, about)
        if about and about.clear:
            flag = f"clear_{parameter.name}"
            keys[flag] = CallKey(
                flag, JsonShape.FLAG, False, About(about.clear), clears=parameter.name
            )
    return keys


def _shape(annotation: Any) -> JsonShape:
    """The shape of JSON that suits a parameter's type."""
    choices = [annotation]
    if get_origin(annotation) in (Union, UnionType):
        choices = list(get_args(annotation))
    if bool in choices:
        return JsonShape.FLAG
    if Sequence[str] in choices:
        return JsonShape.TEXT_OR_LIST if str in choices else JsonShape.LIST
    if str in choices:
        return JsonShape.TEXT
    raise TypeError(f"a JSON call cannot give {annotation}")


def with_lists_cleared(keys: dict[str, CallKey], arguments: dict[str, Any]) -> dict[str, Any]:
    """The function's arguments for a JSON call: a `clear_NAME` flag becomes an empty list.

    Without the flag, such a list that has no items is left out, and the page keeps what it has.
    """
    arguments = dict(arguments)
    for flag in keys.values():
        if not flag.clears:
            continue
        clear = arguments.pop(flag.name, False)
        has_items = bool(lists.items(arguments.get(flag.clears) or ()))
        if clear and has_items:
            raise UsageError(f"{flag.clears} and {flag.name} exclude each other", "give one")
        if clear:
            arguments[flag.clears] = []
        elif not has_items:
            arguments.pop(flag.clears, None)
    return arguments
