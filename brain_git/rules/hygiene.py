"""What should never have been committed: conflict markers, and the `.env` file."""

from collections.abc import Collection

from brain_git.findings import Finding, Severity
from brain_git.formats.conflicts import first_line
from brain_git.store.view import View

CONFLICTS = "conflicts"
ENV_FILE = "env-file"

_TEXT = (".md", ".yaml", ".yml", ".json")


def conflicts(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The files that still hold a merge's markers."""
    if paths is None:
        paths = view.catalog.paths()
    findings = []
    for path in paths:
        if not (path.lower().endswith(_TEXT) and view.layout.holds(path)):
            continue
        line = first_line(view.snapshot.read(path) or b"")
        if line:
            hint = "run `git brain resolve`, or keep one side by hand"
            findings.append(Finding(CONFLICTS, "fail", path, line, "conflict markers", hint))
    return findings


def env_file(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The `.env` files in a view of what git tracks."""
    in_brain = view.layout.path(".env")
    # A code repository may commit a `.env` of defaults on purpose; a brain never does.
    severities: dict[str, Severity] = {".env": "warn", in_brain: "fail"}
    findings = []
    for path, severity in severities.items():
        is_asked = paths is None or path in paths
        if is_asked and view.snapshot.exists(path):
            message = "git tracks this file, which is for secrets"
            hint = (
                f"run `git rm --cached {path}`, ignore it, and replace any secret that was pushed"
            )
            findings.append(Finding(ENV_FILE, severity, path, None, message, hint))
    return findings
