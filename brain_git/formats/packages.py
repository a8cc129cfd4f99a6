"""What package managers' manifests declare, and what their lock files resolve it to."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import records, yaml_read

Tree = dict[str, Any]


class Declared(NamedTuple):
    """A dependency in a manifest."""

    name: str
    exact: str | None = None
    """The version, if the manifest allows only one."""
    scope: str | None = None
    """Picks among the several versions that a lock may hold. See `LockedPackage.scope`."""
    alias: str | None = None
    """The name that it is installed under, if that is another."""


class LockedPackage(NamedTuple):
    """A package in a lock file."""

    name: str
    version: str | None
    """None for a package that is part of the repository."""
    scope: str = ""
    """What asked for this version: a workspace's folder, a range (Yarn) or a crate (Cargo)."""


class Ecosystem(NamedTuple):
    name: str
    manifests: Mapping[str, Callable[[str], Iterable[Declared]]]
    """Readers by glob, matched against the end of a path."""
    locks: Mapping[str, Callable[[str], Iterable[LockedPackage]]]
    """Readers by file name, the most trusted first."""
    normal: Callable[[str], str] = str.lower
    """A package's name as it is compared."""


def _json(text: str) -> Tree:
    """People repeat the key "//" for comments, which package managers allow."""
    return records.parse(text, repeats=True)


def _toml(text: str) -> Tree:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"not valid TOML: {error}", "mend it, or generate it again") from None


def _table(value: object, *keys: str) -> Tree:
    """The mapping under some keys; empty if anything else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _string(value: object, key: str) -> str:
    """A mapping's text under a key; empty if anything else is there."""
    found = _table(value).get(key)
    return found if isinstance(found, str) else ""


def _version_of(spec: object) -> str:
    """The constraint in `"1.2"` or `{version = "1.2"}`."""
    return spec if isinstance(spec, str) else _string(spec, "version")


def _exact(spec: str, prefix: str, parts: int = 1) -> str | None:
    """The version in a constraint that is `prefix` (a regex) and a version of so many parts."""
    number = rf"\d+(?:[.!]\d+){{{parts - 1},}}+(?!\.[xX])[\w.+-]*+"
    match = re.fullmatch(rf"{prefix}\s*v?({number})", spec.strip())
    return match[1] if match else None


# package.json, and the lock files of npm, Yarn and pnpm.

_GROUPS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_LOCAL = ("workspace:", "file:", "link:", "portal:", "./", "../")
_NAMED = re.compile(r"(@?[^@]+)@?(.*)", re.S)
_YARN_ENTRY = re.compile(r'^([^\s#].*):\n(?: .*\n)*?  version:? "?([^"\s]+)', re.M)
_PNPM_VERSION = re.compile(r"(?:/?(?:@[^/]+/)?[^@/(_\d][^@/(]*[@/])?(\d[^(_]*)")


def _npm_manifest(text: str) -> Iterator[Declared]:
    data = _json(text)
    for group in _GROUPS:
        for name, value in _table(data, group).items():
            if (spec := _version_of(value)).startswith(_LOCAL):
                continue
            scope = spec.removeprefix("npm:")
            if spec != scope and (real := _NAMED.fullmatch(scope)):
                yield Declared(real[1], _exact(real[2], "=?", 3), scope, alias=name)
            else:
                yield Declared(name, _exact(spec, "=?", 3), scope)


def _package_lock(text: str) -> Iterator[LockedPackage]:
    data = _json(text)
    for path, entry in _table(data, "packages").items():
        owner, installed, name = path.rpartition("node_modules/")
        if installed:
            yield LockedPackage(name, _string(entry, "version") or None, owner.rstrip("/") or ".")
    if "packages" not in data:
        for name, entry in _table(data, "dependencies").items():
            # Version 1 writes an alias as `npm:NAME@VERSION`, and a git source as its address.
            yield LockedPackage(name, _string(entry, "version").rpartition("@")[2] or None, ".")


def _yarn_lock(text: str) -> Iterator[LockedPackage]:
    """Yarn 1 has a syntax of its own and later ones write YAML, but their lines are alike."""
    for requests, version in _YARN_ENTRY.findall(text):
        for request in requests.split(","):
            if (named := _NAMED.fullmatch(request.strip(' "'))) and named[2]:
                local = version == "0.0.0-use.local"
                yield LockedPackage(
                    named[1], None if local else version, named[2].removeprefix("npm:")
                )


def _pnpm_lock(text: str) -> Iterator[LockedPackage]:
    # Where there are two documents, the first locks pnpm itself.
    before, _, last = text.rpartition("\n---\n")
    data = yaml_read.load_mapping(last, before.count("\n") + (3 if before else 1))
    for folder, importer in (_table(data, "importers") or {".": data}).items():
        for group in _GROUPS:
            for name, entry in _table(importer, group).items():
                # Peers follow a version, as `1.0.0(react@18.2.0)` or `1.0.0_react@18.2.0`.
                resolved = _version_of(entry)
                version = _PNPM_VERSION.match(resolved) if ":" not in resolved else None
                if version or resolved.startswith(_LOCAL):
                    yield LockedPackage(name, version[1] if version else None, folder)


_NPM = Ecosystem(
    "npm",
    {"package.json": _npm_manifest},
    {
        "pnpm-lock.yaml": _pnpm_lock,
        "yarn.lock": _yarn_lock,
        "npm-shrinkwrap.json": _package_lock,
        "package-lock.json": _package_lock,
    },
)


# pip's files, pyproject.toml and Pipfile, and the lock files of uv, Poetry, PDM and Pipenv.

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
    """In a file that is partly prose, only the lines that pin a version count."""
    sound = is_pip_file(text)
    return (found for found in _requirements(_lines(text)) if sound or found.exact)


def _pip_pins(text: str) -> Iterator[LockedPackage]:
    return (LockedPackage(found.name, found.exact) for found in _pip_file(text) if found.exact)


def _pyproject(text: str) -> Iterator[Declared]:
    data = _toml(text)
    project, poetry = _table(data, "project"), _table(data, "tool", "poetry")
    for group in (
        project.get("dependencies"),
        *_table(project, "optional-dependencies").values(),
        *_table(data, "dependency-groups").values(),
        *_table(data, "tool", "pdm", "dev-dependencies").values(),
        _table(data, "tool", "uv").get("dev-dependencies"),
    ):
        found = _requirements(line for line in _items(group) if isinstance(line, str))
        # A project names itself to combine its own extras.
        yield from (
            each for each in found if _normal(each.name) != _normal(_string(project, "name"))
        )
    for group in (poetry, *_table(poetry, "group").values()):
        yield from _specs(_table(group, "dependencies") | _table(group, "dev-dependencies"))


def _pipfile(text: str) -> Iterator[Declared]:
    data = _toml(text)
    for category in data:
        if category not in ("source", "requires", "scripts", "pipenv"):
            yield from _specs(_table(data, category))


def _toml_lock(text: str) -> Iterator[LockedPackage]:
    data = _toml(text)
    for package in _items(data.get("package") or data.get("packages")):
        source = _table(package, "source")
        local = {"editable", "virtual", "directory"} & {*source, _string(source, "type")}
        yield LockedPackage(
            _string(package, "name"), None if local else _version_of(package) or None
        )


def _pipfile_lock(text: str) -> Iterator[LockedPackage]:
    for category in _json(text).values():
        for name, entry in _table(category).items():
            if version := _exact(_string(entry, "version"), "===?"):
                yield LockedPackage(name, version)


def _lines(text: str) -> list[str]:
    lines = (_COMMENT.sub("", line) for line in text.split("\n"))
    joined = re.sub(r"\\[ \t]*\n", " ", "\n".join(lines))
    return [line.strip() for line in joined.split("\n") if line.strip()]


def _requirements(lines: Iterable[str]) -> Iterator[Declared]:
    for line in lines:
        if (match := _REQUIREMENT.fullmatch(line.strip())) and not _OPTION_OR_PLACE.fullmatch(line):
            yield Declared(match[1], _exact(match[3] or "", "===?"))


def _specs(specs: Tree) -> Iterator[Declared]:
    for name, spec in specs.items():
        if name != "python" and "path" not in _table(spec):
            yield Declared(name, _exact(_version_of(spec), "=*"))


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


_PYTHON = Ecosystem(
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


# Cargo.toml and Cargo.lock.


def _cargo_manifest(text: str) -> Iterator[Declared]:
    data = _toml(text)
    crate = _string(_table(data, "package"), "name") or None
    for section in (data, _table(data, "workspace"), *_table(data, "target").values()):
        for group in ("dependencies", "dev-dependencies", "build-dependencies"):
            for name, spec in _table(section, group).items():
                # An inherited one is declared, under its true name, by the workspace's manifest.
                if not {"path", "workspace"} & _table(spec).keys():
                    pinned = _exact(_version_of(spec), "=", 3)
                    yield Declared(_string(spec, "package") or name, pinned, crate)


def _cargo_lock(text: str) -> Iterator[LockedPackage]:
    for package in _items(_toml(text).get("package")):
        name, local = _string(package, "name"), not _string(package, "source")
        yield LockedPackage(name, None if local else _version_of(package))
        for dependency in _items(_table(package).get("dependencies")) if local else ():
            # Cargo adds the version to a name when the lock holds more than one.
            if len(words := str(dependency).split()) > 1:
                yield LockedPackage(words[0], words[1], name)


_CARGO = Ecosystem(
    "cargo",
    {"Cargo.toml": _cargo_manifest},
    {"Cargo.lock": _cargo_lock},
    lambda name: name.lower().replace("_", "-"),
)


# go.mod, which is its own lock: go.sum also lists versions that the build does not use.


def _go_manifest(text: str) -> Iterator[Declared]:
    for name, version, direct in _modules(text):
        if direct and version:
            yield Declared(name, version)


def _go_lock(text: str) -> Iterator[LockedPackage]:
    return (LockedPackage(name, version) for name, version, _ in _modules(text))


def _modules(text: str) -> Iterator[tuple[str, str | None, bool]]:
    """Each required module, its version once replaced (None by a folder), and if it is direct."""
    directives = list(_directives(text))
    replaced: dict[tuple[str, ...], list[str]] = {
        tuple(words[: words.index("=>")]): words[words.index("=>") + 1 :]
        for verb, words, _ in directives
        if verb == "replace" and "=>" in words
    }
    for verb, words, comment in directives:
        if verb == "require" and len(words) == 2:
            target = replaced.get(tuple(words)) or replaced.get((words[0],)) or words
            yield words[0], target[1] if target[1:] else None, not comment.startswith("indirect")


def _directives(text: str) -> Iterator[tuple[str, list[str], str]]:
    block = ""
    for line in text.split("\n"):
        code, _, comment = line.partition("//")
        words = code.replace('"', "").replace("(", " ( ").split()
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
        elif words:
            yield block or words[0], words if block else words[1:], comment.strip()


_GO = Ecosystem("go", {"go.mod": _go_manifest}, {"go.mod": _go_lock})


# Gemfile, gemspecs and Gemfile.lock. Ruby is never run, so only literal names are seen.

_GEM = re.compile(
    r"""^[ \t]*+(?:gem|\w++\.add_(?:runtime_|development_)?dependency)[ \t(]*+["']([\w.-]++)["']"""
    r"""(?:,\s*+["']([^"'\n]*+)["'])?([^#\n]*+)""",
    re.M,
)
# A platform may follow the version, as in `nokogiri (1.16.0-x86_64-linux)`.
_SPEC = re.compile(r" {4}([\w.-]+) \(([^)-]+)")


def _ruby_manifest(text: str) -> Iterator[Declared]:
    for name, spec, rest in _GEM.findall(text):
        if not re.search(r"\bpath:|:path\b", rest):
            yield Declared(name, _exact(spec, "=?"))


def _ruby_lock(text: str) -> Iterator[LockedPackage]:
    section = ""
    for line in text.split("\n"):
        if line[:1].isalpha():
            section = line.strip()
        elif spec := _SPEC.match(line):
            yield LockedPackage(spec[1], None if section == "PATH" else spec[2])


_RUBY = Ecosystem(
    "ruby",
    {"Gemfile": _ruby_manifest, "gems.rb": _ruby_manifest, "*.gemspec": _ruby_manifest},
    {"Gemfile.lock": _ruby_lock, "gems.locked": _ruby_lock},
)


# composer.json and composer.lock.


def _composer_manifest(text: str) -> Iterator[Declared]:
    data = _json(text)
    for name, spec in (_table(data, "require") | _table(data, "require-dev")).items():
        # A name with no vendor is PHP itself, or one of its extensions.
        if "/" in name:
            yield Declared(name, _exact(_version_of(spec), "=*"))


def _composer_lock(text: str) -> Iterator[LockedPackage]:
    data = _json(text)
    for package in (*_items(data.get("packages")), *_items(data.get("packages-dev"))):
        version = _version_of(package).removeprefix("v")
        commit = _string(_table(package, "source"), "reference")
        if commit and (version.startswith("dev-") or version.endswith("-dev")):
            version += f"#{commit[:12]}"  # A branch keeps its name as it moves.
        local = _string(_table(package, "dist"), "type") == "path"
        yield LockedPackage(_string(package, "name"), None if local else version)


_COMPOSER = Ecosystem(
    "composer", {"composer.json": _composer_manifest}, {"composer.lock": _composer_lock}
)


ECOSYSTEMS = {each.name: each for each in (_NPM, _PYTHON, _CARGO, _GO, _RUBY, _COMPOSER)}
