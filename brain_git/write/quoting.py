"""The mask of a workspace, for the library's methods that quote pages, documents or history."""

from functools import cache
from typing import TYPE_CHECKING

from brain_git.formats.mask import Mask
from brain_git.formats.secret_shapes import Secret
from brain_git.rules import known_secrets
from brain_git.write.workspace import Workspace, current_files

if TYPE_CHECKING:
    from brain_git.rules.secrets import Scanner


def mask(workspace: Workspace) -> Mask:
    """The mask by today's `.env` and allow-list, also where the past is read.

    The past also loses what was redacted. The allow-list is read only once a secret is found.
    """

    @cache
    def scanner() -> "Scanner":
        from brain_git.rules.secrets import Scanner

        return Scanner(workspace.view_of(current_files(workspace.repo)))

    def is_allowed(secret: Secret) -> bool:
        return scanner().allows_anywhere(secret)

    known = known_secrets.mask(workspace.home, workspace.repo, workspace.layout, is_allowed)
    if workspace.options.at is None:
        return known
    from brain_git.rules import redacted

    return redacted.added_to(known, workspace.view_of(current_files(workspace.repo)))
