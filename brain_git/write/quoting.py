"""The mask of a workspace, for the library's methods that quote pages, documents or history."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from brain_git.formats.mask import Mask
from brain_git.git.snapshot import WorkTree
from brain_git.rules import secrets
from brain_git.store.view import View
from brain_git.write.workspace import Part, Workspace

P = ParamSpec("P")
T = TypeVar("T")
Self = TypeVar("Self", bound=Part)


def mask(workspace: Workspace) -> Mask:
    """The mask by today's `.env` and allow-list, also where the past is read."""

    def view() -> View:
        return workspace.view_of(WorkTree(workspace.repo))

    return secrets.mask_for(workspace.home, workspace.repo, workspace.layout, view)


def masked(method: Callable[Concatenate[Self, P], T]) -> Callable[Concatenate[Self, P], T]:
    """Pass a method's answer through the mask."""

    @wraps(method)
    def answer(self: Self, /, *args: P.args, **kwargs: P.kwargs) -> T:
        found = method(self, *args, **kwargs)
        return mask(self._workspace).data(found)

    return answer
