"""Files that this clone cannot read: encrypted with no key here, or LFS pointers not yet fetched.

Such a file exists, so links to it hold. No rule judges its content, and one warning says so.
"""

from collections.abc import Iterable

from brain_git.findings import Finding
from brain_git.formats.text import count, some
from brain_git.store.view import View

CHECK = "opaque"
_NAME_UP_TO = 3


def check(view: View, paths: Iterable[str]) -> list[Finding]:
    """One warning for all the opaque files among these."""
    found = sorted(view.repo.filters.opaque(paths))
    if not found:
        return []
    message = (
        f"{count(len(found), 'file')} could not be checked, being under a git filter "
        f"that this clone cannot undo: {some(found, _NAME_UP_TO)}"
    )
    hint = "run `git-crypt unlock` or `git lfs pull`, or set up the filter in .gitattributes"
    return [Finding(CHECK, "warn", None, None, message, hint)]


def dismiss(view: View, findings: list[Finding]) -> list[Finding]:
    """Leave out the findings on opaque files, which come from reading ciphertext or a pointer."""
    hidden = view.repo.filters.opaque({finding.path for finding in findings if finding.path})
    return [finding for finding in findings if finding.path not in hidden]
