"""The mask of a workspace, for the library's methods that quote pages, documents or history."""

from collections.abc import Callable
from functools import cache, wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from brain_git.formats.mask import Mask
from brain_git.formats.secret_shapes import Secret
from brain_git.git.snapshot import WorkTree
from brain_git.rules import known_secrets
from brain_git.write.workspace import Part, Workspace

if TYPE_CHECKING:
    from brain_git.rules.secrets import Scanner

P = ParamSpec("P")
T = TypeVar("T")
Self = TypeVar("Self", bound=Part)


def mask(workspace: Workspace) -> Mask:
    """The mask by today's `.env` and allow-list, also where the past is read.

    The allow-list is read only once a secret is found.
    """

    @cache
    def scanner() -> "Scanner":
        from brain_git.rules.secrets import Scanner

        return Scanner(workspace.view_of(WorkTree(workspace.repo)))

    def is_allowed(secret: Secret) -> bool:
        return scanner().allows_anywhere(secret)

    return known_secrets.mask(workspace.home, workspace.repo, workspace.layout, is_allowed)


def masked(method: Callable[Concatenate[Self, P], T]) -> Callable[Concatenate[Self, P], T]:
    """Pass a method's answer through the mask."""

    @wraps(method)
    def answer(self: Self, /, *args: P.args, **kwargs: P.kwargs) -> T:
        found = method(self, *args, **kwargs)
        return mask(self._workspace).data(found)

    return answer
