"""pip's files, pyproject.toml and Pipfile, and the lock files of uv, Poetry, PDM and Pipenv."""

import re
from collections.abc import Iterable, Iterator

from brain_git.research.packages.ecosystem import Declared, Ecosystem, LockedPackage
from brain_git.research.packages.values import (
    Tree,
    exact,
    items,
    read_json,
    read_toml,
    string,
    table,
    version_of,
)

_CLAUSE = r"(?:===?|[<>]=?|~=|!=)\s*+[\w.*+!-]++"
_REQUIREMENT = re.compile(
    r"([A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?)\s*+(?:\[[\w\s,.-]*+\])?\s*+"
    rf"(?:@\s*+(\S++)|\(?({_CLAUSE}(?:\s*+,\s*+{_CLAUSE})*+),?\)?)?\s*+(?:;.*+|--hash.*+)?"
)
_OPTION_OR_PLACE = re.compile(r"--?[a-z].*|(?:[a-z+]+://|\.|/)\S*(?:\s*;.*)?|\S+\.(?:whl|zip|gz)")
_COMMENT = re.compile(r"(?:^|\s)#.*")


def is_pip_file(text: str) -> bool:
    """Whether pip could install from it, which tells it from prose of the same file name."""
    lines = _lines(text)
    return all(_REQUIREMENT.fullmatch(line) or _OPTION_OR_PLACE.fullmatch(line) for line in lines)


def _pip_file(text: str) -> Iterator[Declared]:
    """The packages of a pip file. If it is partly prose, only lines with a pin count."""
    sound = is_pip_file(text)
    return (found for found in _requirements(_lines(text)) if sound or found.exact)


def _pip_pins(text: str) -> Iterator[LockedPackage]:
    """The pinned packages of a pip file, which serves as its own lock."""
    return (LockedPackage(found.name, found.exact) for found in _pip_file(text) if found.exact)


def _pyproject(text: str) -> Iterator[Declared]:
    """The packages that a pyproject.toml depends on, in any group of any tool."""
    data = read_toml(text)
    project = table(data, "project")
    poetry = table(data, "tool", "poetry")
    groups = (
        project.get("dependencies"),
        *table(project, "optional-dependencies").values(),
        *table(data, "dependency-groups").values(),
        *table(data, "tool", "pdm", "dev-dependencies").values(),
        table(data, "tool", "uv").get("dev-dependencies"),
    )
    own_name = _normal(string(project, "name"))  # A project names itself to combine its extras.
    for group in groups:
        lines = [line for line in items(group) if isinstance(line, str)]
        for found in _requirements(lines):
            if _normal(found.name) != own_name:
                yield found
    for group in (poetry, *table(poetry, "group").values()):
        yield from _specs(table(group, "dependencies") | table(group, "dev-dependencies"))


def _pipfile(text: str) -> Iterator[Declared]:
    """The packages of a Pipfile, in any category."""
    data = read_toml(text)
    for category in data:
        if category not in ("source", "requires", "scripts", "pipenv"):
            yield from _specs(table(data, category))


def _toml_lock(text: str) -> Iterator[LockedPackage]:
    """The packages in a lock of uv, Poetry or PDM, or in a pylock.toml."""
    data = read_toml(text)
    for package in items(data.get("package") or data.get("packages")):
        source = table(package, "source")
        version = version_of(package) or None
        if {"editable", "virtual", "directory"} & {*source, string(source, "type")}:
            version = None
        yield LockedPackage(string(package, "name"), version)


def _pipfile_lock(text: str) -> Iterator[LockedPackage]:
    """The pinned packages of a Pipfile.lock."""
    for category in read_json(text).values():
        for name, entry in table(category).items():
            version = exact(string(entry, "version"), "===?")
            if version:
                yield LockedPackage(name, version)


def _lines(text: str) -> list[str]:
    """A pip file's lines without comments and blanks, and with continued lines joined."""
    lines = (_COMMENT.sub("", line) for line in text.split("\n"))
    joined = re.sub(r"\\[ \t]*\n", " ", "\n".join(lines))
    return [line.strip() for line in joined.split("\n") if line.strip()]


def _requirements(lines: Iterable[str]) -> Iterator[Declared]:
    """The lines that name a package, and not an option, a path or an address."""
    for line in lines:
        requirement = _REQUIREMENT.fullmatch(line.strip())
        if requirement and not _OPTION_OR_PLACE.fullmatch(line):
            yield Declared(requirement[1], exact(requirement[3] or "", "===?"))


def _specs(specs: Tree) -> Iterator[Declared]:
    """The packages of a Poetry or Pipfile table, without Python itself and local folders."""
    for name, spec in specs.items():
        if name != "python" and "path" not in table(spec):
            yield Declared(name, exact(version_of(spec), "=*"))


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


PYTHON = Ecosystem(
    "python",
    {
        "pyproject.toml": _pyproject,
        "Pipfile": _pipfile,
        "*requirements*.txt": _pip_file,
        "*requirements*.in": _pip_file,
        "requirements/*.txt": _pip_file,
        "requirements/*.in": _pip_file,
    },
    {
        "uv.lock": _toml_lock,
        "poetry.lock": _toml_lock,
        "pdm.lock": _toml_lock,
        "pylock.toml": _toml_lock,
        "Pipfile.lock": _pipfile_lock,
        "requirements.txt": _pip_pins,
    },
    _normal,
)
