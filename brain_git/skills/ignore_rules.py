"""Rewriting the lines of ignore files, so that they cover a skill's folder after it has moved."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from brain_git.git.repository import Repository

_ANY_FOLDERS = "**"


def literal(path: str) -> str:
    """A line of `.gitignore` that matches this path, whatever characters it has."""
    return re.sub(r"([\\*?\[ ])", r"\\\1", path).replace("\n", "?")


def left_behind(repo: Repository, old: str, new: str | None) -> list[str]:
    """The repository's patterns that reach into the folder `old` and would not reach into `new`.

    Each is rewritten to start inside the folder, as `/*.key` or `!/public.key` do. `new` is None
    for a folder in another repository. Exceptions are kept only after a pattern that they limit.
    """
    lines: list[str] = []
    for base, line in _lines_above(repo, old):
        pattern = line.removeprefix("!")
        inside_old = _inside(pattern, base, old)
        if line.startswith("!"):
            if lines:
                lines += [f"!/{rest}" for rest in inside_old]
            continue
        inside_new = _inside(pattern, base, new) if new else []
        lines += [f"/{rest}" for rest in inside_old if rest not in inside_new]
    return lines


def for_skill(name: str, line: str) -> str:
    """A line that starts inside a skill's folder, as the `.gitignore` above that must have it."""
    return line.replace("/", f"/{literal(name)}/", 1)


def _lines_above(repo: Repository, folder: str) -> Iterator[tuple[PurePosixPath, str]]:
    """Each pattern in the ignore files above a folder, weakest first, and where it starts from."""
    files = [(PurePosixPath(), repo.common_dir / "info/exclude")]
    for parent in reversed(PurePosixPath(folder).parents):
        files.append((parent, repo.top / parent / ".gitignore"))
    for base, file in files:
        if file.is_symlink() or not file.is_file():
            continue
        for line in file.read_text("utf-8-sig", "replace").split("\n"):
            pattern = re.sub(r"(?<!\\) +$", "", line)
            if pattern and not pattern.startswith("#"):
                yield base, pattern


def _inside(pattern: str, base: PurePosixPath, folder: str) -> list[str]:
    """What a pattern of the ignore file in `base` matches inside a folder, as patterns."""
    if not PurePosixPath(folder).is_relative_to(base):
        return []
    parts = pattern.strip("/").split("/")
    if "/" not in pattern.rstrip("/"):
        parts.insert(0, _ANY_FOLDERS)  # Git matches a bare name at any depth.
    ending = "/" if pattern.endswith("/") else ""
    names = PurePosixPath(folder).relative_to(base).parts
    return [rest + ending for rest in _after(parts, names)]


def _after(parts: Sequence[str], names: Sequence[str]) -> list[str]:
    """What can be left of a pattern once its first parts have matched all these folder names."""
    if not parts:
        return []
    if not names:
        return ["/".join(parts)]
    if parts[0] == _ANY_FOLDERS:
        return list(dict.fromkeys(_after(parts[1:], names) + _after(parts, names[1:])))
    if fnmatchcase(names[0], parts[0]):
        return _after(parts[1:], names[1:])
    return []
