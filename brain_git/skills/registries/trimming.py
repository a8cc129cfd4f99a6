"""What an install leaves out of a plugin: the files that only serve its authors.

A plugin at the top of its repository lies among that project's tests, docs and tooling. And some
agents take every `SKILL.md` that they find for a skill, a test's fixture too.
"""

import json
import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from brain_git.formats import skill
from brain_git.formats.yaml_read import as_list
from brain_git.git.entries import SYMLINK, within
from brain_git.skills.formats import plugin
from brain_git.skills.registries.files import RegistryFiles

_TESTS = r"_*(?:tests?|specs?|e2e|evals?|(?:test[-_]?)?fixtures?|test[-_]?data)_*"
_FOR_AUTHORS = rf"{_TESTS}|docs?|examples?|benchmarks?|website|\.(?!.*-plugin$).*"
_NOT_A_SKILL = rf"{_TESTS}|examples?|node_modules|\..*"
_PROGRAMS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".ps1", ".rb")
_ABOUT_THE_PROJECT = r"(?i)(?:readme|change|release|contributing|agents|claude|gemini|package\b).*"
"""Files that speak of the whole repository. A skill that names one means the user's."""
_CLIMBS = (
    r"""PLUGIN_ROOT|\.\.["',/ ]+\.\.["',/ ]+\.\.|parents\[[3-9]|(?:\.parent){4}"""
    r"|(?:dirname\((?:os\.path\.|path\.)?){4}"
)
"""Signs that a skill's script finds the top of its plugin."""
_PATH = r"[\w@+./*-]*[\w*]"
_WAY_TO_THE_TOP = r"^(?:[A-Z_]*/)?(?:\.\.?/)*"
"""How a path from the plugin's top may begin: with a variable, and with `./` or `../`."""
_MAX_TEXT_BYTES = 5_000_000


def unneeded(contents: RegistryFiles, root: str, declares: Mapping[str, Any]) -> list[str]:
    """The registry's folders and files that the plugin in `root` does not need to run.

    `declares` is what the marketplace adds to the plugin's manifest.
    """
    manifests = [declares, _own_manifest(contents, root)]
    skill_places = [posixpath.join(root, "skills"), *_declared(manifests, root, ["skills"])]
    folders = []
    if not root:  # The plugin is its whole repository.
        folders = _unused_authors_folders(contents, manifests)

    kept = [path for path in contents.under(root) if _top(path) not in folders]
    skill_places += _link_targets(contents, kept, skill_places)
    strays = _stray_skills(kept, root, skill_places)
    files = [path for path in strays if not _is_used_by_its_skill(contents, path, strays)]
    return folders + files


def _own_manifest(contents: RegistryFiles, root: str) -> Mapping[str, Any]:
    """What the manifest in a plugin's folder says. Empty if there is none."""
    path = posixpath.join(root, plugin.MANIFEST)
    if path in contents.modes and contents.load([path]):
        return plugin.fields(contents.read(path))
    return {}


def _declared(manifests: Sequence[Mapping[str, Any]], root: str, keys: Sequence[str]) -> list[str]:
    """The places that the manifest, or the marketplace, gives for these kinds of part."""
    listed = []
    for manifest in manifests:
        for key in keys:
            if isinstance(manifest.get(key), str | list):
                listed += as_list(manifest[key])
    return [posixpath.normpath(posixpath.join(root, path)) for path in listed]


def _unused_authors_folders(
    contents: RegistryFiles, manifests: Sequence[Mapping[str, Any]]
) -> list[str]:
    """The top folders of tests, docs and tooling to which the plugin's parts do not refer.

    It reads the parts, then the files that those name, and so on until nothing new is named.
    """
    tops = {_top(path) for path in contents.modes if "/" in path}
    for_authors = {top for top in tops if re.fullmatch(_FOR_AUTHORS, top, re.IGNORECASE)}
    parts = _parts(contents, manifests)
    if _has_server(contents, manifests):
        parts += tops - for_authors  # A package manager may start a server from any folder.

    unreached = tops - set(map(_top, parts))
    unread = {path for path in contents.modes if within(path, parts) or _is_top_program(path)}
    read: set[str] = set()
    marketplace_entry = manifests[0]
    texts = {"": json.dumps(marketplace_entry)}  # It is in no file here, so it has no path.
    while unread and unreached & for_authors:
        texts |= _texts(contents, sorted(unread))
        read |= unread
        reached = _reached_folders(contents, texts, unreached)
        unreached -= reached
        unread = _next_to_read(contents, texts, reached, for_authors) - read
        texts = {}
    return sorted(unreached & for_authors)


def _has_server(contents: RegistryFiles, manifests: Sequence[Mapping[str, Any]]) -> bool:
    """Whether a plugin at the top of its repository has an MCP server."""
    return ".mcp.json" in contents.modes or any(each.get("mcpServers") for each in manifests)


def _next_to_read(
    contents: RegistryFiles, texts: Mapping[str, str], reached: set[str], for_authors: set[str]
) -> set[str]:
    """The files that these texts name, and those of the top folders that they have `reached`."""
    paths = set()
    for path, text in texts.items():
        paths.update(_named_files(contents, path, text, for_authors))
    for folder in reached:
        paths.update(_files_to_follow(contents, folder, is_for_authors=folder in for_authors))
    return paths


def _reached_folders(contents: RegistryFiles, texts: Mapping[str, str], tops: set[str]) -> set[str]:
    """Those of the top folders to which any of these texts refers. The texts are by path."""
    reached = set()
    for folder in tops:
        if any(_refers_to(contents, folder, path, text) for path, text in texts.items()):
            reached.add(folder)
    return reached


def _parts(contents: RegistryFiles, manifests: Sequence[Mapping[str, Any]]) -> list[str]:
    """The files and folders that an agent opens, of a plugin at the top of its repository."""
    parts = [_top(place) for _, place in plugin.PARTS.values()]
    parts += [_top(plugin.MANIFEST), skill.FILE, "bin", "settings.json"]
    declared = _declared(manifests, "", plugin.KEYS)
    if "." in declared:  # Each top folder may be a skill.
        for path in contents.modes:
            folder, _, inside = path.partition("/")
            if inside == skill.FILE:
                parts.append(folder)
    parts += [place for place in declared if place != "."]
    return parts + _link_targets(contents, contents.under(""), parts)


def _top(path: str) -> str:
    return path.partition("/")[0]


def _is_top_program(path: str) -> bool:
    return "/" not in path and path.endswith(_PROGRAMS)


def _files_to_follow(contents: RegistryFiles, folder: str, *, is_for_authors: bool) -> list[str]:
    """The files of a needed folder that are read for references in their turn.

    In a folder for authors those are only programs and links, since docs mention everything.
    """
    paths = contents.under(folder)
    if not is_for_authors:
        return paths
    return [path for path in paths if path.endswith(_PROGRAMS) or contents.modes[path] == SYMLINK]


def _named_files(contents: RegistryFiles, path: str, text: str, tops: set[str]) -> list[str]:
    """The files that the text of the file `path` names, at the top or in these top folders."""
    places = set()
    for word in set(re.findall(r"[\w@+./-]+", text)):
        spelled = word.rstrip(".")
        if "." not in spelled and "/" not in spelled:
            continue
        places.add(posixpath.normpath(posixpath.join(posixpath.dirname(path), spelled)))
        places.add(re.sub(_WAY_TO_THE_TOP, "", spelled))
    named = []
    for place in places & contents.modes.keys():
        is_in_reach = _top(place) in tops or "/" not in place
        if is_in_reach and not re.fullmatch(_ABOUT_THE_PROJECT, place):
            named.append(place)
    return named


def _texts(contents: RegistryFiles, paths: Sequence[str]) -> dict[str, str]:
    """The text of each file, or the target of each link. Huge files are passed over."""
    sizes = contents.load(paths)
    small = [path for path, size in sizes.items() if size <= _MAX_TEXT_BYTES]
    contents.read_ahead(small)
    return {path: contents.read(path).decode(errors="replace") for path in small}


def _refers_to(contents: RegistryFiles, folder: str, path: str, text: str) -> bool:
    """Whether the text of the file `path` refers to a top folder, or to something in it."""
    if folder not in text:
        return False
    if _names_a_path_in(contents, folder, text) or _leads_to(folder, path, text):
        return True
    if path == skill.FILE:  # The top is this skill's own folder.
        return bool(re.search(rf"(?<![\w.-]){re.escape(folder)}/", text))
    # In a skill, a bare `docs` is nearly always the folder of the user's project.
    stays_in_skill = _top(path) == "skills" and not re.search(_CLIMBS, text)
    if path.endswith(".md") or stays_in_skill:
        return False
    return _has_bare_name(folder, text)


def _has_bare_name(folder: str, text: str) -> bool:
    """Whether code has a folder's name: in quotes, after a variable, imported, or as a line."""
    name = re.escape(folder)
    after_variable = r"(?:\$\w+|[})])/"
    bare = rf"""(?:["'`]|["'.]/|{after_variable}|^\s*import |^\s*from ){name}(?![\w-])|^{name}$"""
    return bool(re.search(bare, text, re.MULTILINE))


def _names_a_path_in(contents: RegistryFiles, folder: str, text: str) -> bool:
    """Whether a text has a path or a glob that fits something in a top folder."""
    for found in re.findall(rf"(?<![\w.-]){re.escape(folder)}/{_PATH}", text):
        if contents.has(found):
            return True
        if "*" in found and any(fnmatchcase(each, found) for each in contents.under(folder)):
            return True
    return False


def _leads_to(folder: str, path: str, text: str) -> bool:
    """Whether a file spells the way to a top folder, from the plugin's root or with `../`."""
    name = re.escape(folder)
    if re.search(rf"""ROOT(?::-[^}}]*)?\}}?\\?"?/{name}(?![\w.-])""", text):
        return True
    for found in re.findall(rf"(?:\.\./)+{name}(?![\w.-])", text):
        if posixpath.normpath(posixpath.join(posixpath.dirname(path), found)) == folder:
            return True
    return False


def _link_targets(contents: RegistryFiles, paths: Sequence[str], start: Sequence[str]) -> list[str]:
    """Where the links at or below `start` lead, and where the links in those places lead."""
    links = {path for path in paths if contents.modes[path] == SYMLINK}
    targets: list[str] = []
    while True:
        reached = sorted(link for link in links if within(link, [*start, *targets]))
        if not reached:
            return [target for target in targets if target != "."]
        links.difference_update(reached)
        for link in contents.load(reached):
            target = os.fsdecode(contents.read(link))
            targets.append(posixpath.normpath(posixpath.join(posixpath.dirname(link), target)))


def _stray_skills(paths: Sequence[str], root: str, skill_places: Sequence[str]) -> list[str]:
    """Each `SKILL.md` among tests, samples or hidden files, which is none of the real skills."""
    strays = []
    for path in paths:
        folder, name = posixpath.split(path)
        if name != skill.FILE:
            continue
        parent = posixpath.dirname(folder) or "."
        is_real_skill = any(place in skill_places for place in (path, folder, parent))
        if is_real_skill:
            continue
        folder_names = folder.removeprefix(root).strip("/").split("/")
        if within(folder, skill_places):
            # In `skills/CATEGORY/…/SKILL`, the category or the skill may be called `tests`.
            folder_names = folder_names[2:-1]
        if any(re.fullmatch(_NOT_A_SKILL, each, re.IGNORECASE) for each in folder_names):
            strays.append(path)
    return strays


def _is_used_by_its_skill(contents: RegistryFiles, path: str, strays: Sequence[str]) -> bool:
    """Whether a stray `SKILL.md` lies inside a real skill whose text names the stray's folder."""
    sample = posixpath.dirname(path)
    folder = sample
    while folder:
        folder = posixpath.dirname(folder)
        outer = posixpath.join(folder, skill.FILE)
        if outer in contents.modes and outer not in strays:
            text = _texts(contents, [outer]).get(outer, "")
            return sample.removeprefix(folder).lstrip("/") in text
    return False
