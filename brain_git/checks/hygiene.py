"""What should never have been committed: conflict markers, and the `.env` file."""

import re
from collections.abc import Collection

from brain_git.findings import Finding
from brain_git.formats.text import line_at
from brain_git.view import View

CONFLICTS, ENV_FILE = "conflicts", "env-file"

_MARKER = re.compile(r"^\ufeff?(?:(<{7}|>{7})(?: .*)?| {0,3}(`{3,}|~{3,})(.*))\r?$", re.M)
_TEXT = (".md", ".yaml", ".yml", ".json")


def conflicts(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The files that still hold a merge's markers."""
    if paths is None:
        paths = [path for (path,) in view.catalog.query("SELECT path FROM files ORDER BY path")]
    findings = []
    for path in paths:
        if not (path.lower().endswith(_TEXT) and view.layout.holds(path)):
            continue
        data = view.snapshot.read(path) or b""
        if b"<<<<<<<" in data and (line := _first_conflict(data.decode(errors="replace"))):
            hint = "run `git brain resolve`, or keep one side by hand"
            findings.append(Finding(CONFLICTS, "fail", path, line, "conflict markers", hint))
    return findings


def _first_conflict(text: str) -> int | None:
    """A page about git may show markers in a code fence."""
    fence, opened = "", None
    for match in _MARKER.finditer(text):
        if match[2] and not opened:
            closes = fence and match[2].startswith(fence) and not match[3].strip()
            fence = "" if closes else fence or match[2]
        elif match[1] == "<" * 7 and not fence:
            opened = opened or line_at(text, match.start())
        elif match[1] == ">" * 7 and opened:
            return opened
    return None


def env_file(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The `.env` files in a view of what git tracks."""
    places = dict.fromkeys([".env", view.layout.path(".env")])
    # A code repository may commit a `.env` of defaults on purpose; a brain never does.
    return [
        Finding(
            ENV_FILE,
            "fail" if path == view.layout.path(".env") else "warn",
            path,
            None,
            "git tracks this file, which is for secrets",
            f"run `git rm --cached {path}`, ignore it, and replace any secret that was pushed",
        )
        for path in places
        if (paths is None or path in paths) and view.snapshot.exists(path)
    ]
