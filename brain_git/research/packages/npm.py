"""package.json, and the lock files of npm, Yarn, pnpm and Bun."""

import re
from collections.abc import Iterator

from brain_git.formats import jsonc, yaml_read
from brain_git.research.packages.ecosystem import Declared, Ecosystem, LockedPackage
from brain_git.research.packages.values import exact, items, read_json, string, table, version_of

_GROUPS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_LOCAL = ("workspace:", "file:", "link:", "portal:", "./", "../")
_NAMED = re.compile(r"(@?[^@]+)@?(.*)", re.S)
_YARN_ENTRY = re.compile(r'^([^\s#].*):\n(?: .*\n)*?  version:? "?([^"\s]+)', re.M)
_PNPM_VERSION = re.compile(r"(?:/?(?:@[^/]+/)?[^@/(_\d][^@/(]*[@/])?(\d[^(_]*)")


def _npm_manifest(text: str) -> Iterator[Declared]:
    """The packages that a package.json depends on, without local ones."""
    data = read_json(text)
    for group in _GROUPS:
        for name, value in table(data, group).items():
            spec = version_of(value)
            if spec.startswith(_LOCAL):
                continue
            scope = spec.removeprefix("npm:")
            aliased = _NAMED.fullmatch(scope) if spec != scope else None
            if aliased:
                yield Declared(aliased[1], exact(aliased[2], "=?", 3), scope, alias=name)
            else:
                yield Declared(name, exact(spec, "=?", 3), scope)


def _package_lock(text: str) -> Iterator[LockedPackage]:
    """The packages of a package-lock.json, in any version of that format."""
    data = read_json(text)
    for path, entry in table(data, "packages").items():
        owner, installed, name = path.rpartition("node_modules/")
        if installed:
            yield LockedPackage(name, string(entry, "version") or None, owner.rstrip("/") or ".")
    if "packages" not in data:
        for name, entry in table(data, "dependencies").items():
            # Version 1 writes an alias as `npm:NAME@VERSION`, and a git source as its address.
            yield LockedPackage(name, string(entry, "version").rpartition("@")[2] or None, ".")


def _yarn_lock(text: str) -> Iterator[LockedPackage]:
    """The packages of a yarn.lock. Yarn 1's own syntax and the later YAML have lines alike."""
    for requests, version in _YARN_ENTRY.findall(text):
        locked = None if version == "0.0.0-use.local" else version
        for request in requests.split(","):
            named = _NAMED.fullmatch(request.strip(' "'))
            if named and named[2]:
                yield LockedPackage(named[1], locked, named[2].removeprefix("npm:"))


def _pnpm_lock(text: str) -> Iterator[LockedPackage]:
    """The direct dependencies of each workspace in a pnpm-lock.yaml."""
    # Where there are two documents, the first locks pnpm itself.
    before, _, last = text.rpartition("\n---\n")
    first_line = 1
    if before:
        first_line += f"{before}\n---\n".count("\n")
    data = yaml_read.load_mapping(last, first_line)
    for folder, importer in (table(data, "importers") or {".": data}).items():
        for group in _GROUPS:
            for name, entry in table(importer, group).items():
                # Peers follow a version, as `1.0.0(react@18.2.0)` or `1.0.0_react@18.2.0`.
                resolved = version_of(entry)
                version = _PNPM_VERSION.match(resolved) if ":" not in resolved else None
                if version:
                    yield LockedPackage(name, version[1], folder)
                elif resolved.startswith(_LOCAL):
                    yield LockedPackage(name, None, folder)


def _bun_lock(text: str) -> Iterator[LockedPackage]:
    """The packages of a bun.lock. A key is the name, after those of the packages that own it."""
    data = jsonc.load(text)
    workspaces = table(data, "workspaces").items()
    folders = {string(workspace, "name"): folder for folder, workspace in workspaces if folder}
    for key, entry in table(data, "packages").items():
        *owners, name = re.findall(r"(?:@[^/]+/)?[^/]+", key) or [key]
        resolved = _NAMED.fullmatch(str(entry[0])) if items(entry) else None
        if not resolved:
            continue
        version = None if resolved[2].startswith((*_LOCAL, "root:")) else resolved[2]
        owner = "/".join(owners)
        scope = folders.get(owner, f"node_modules/{owner}") if owner else "."
        yield LockedPackage(name, version, scope)


NPM = Ecosystem(
    "npm",
    {"package.json": _npm_manifest},
    {
        "bun.lock": _bun_lock,
        "pnpm-lock.yaml": _pnpm_lock,
        "yarn.lock": _yarn_lock,
        "npm-shrinkwrap.json": _package_lock,
        "package-lock.json": _package_lock,
    },
)
