"""What an install leaves out of a plugin: the files that only serve its authors.

A plugin at the top of its repository lies among that project's tests, docs and tooling. And some
agents take every `SKILL.md` that they find for a skill, a test's fixture too.
"""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Any

from brain_git.formats import skill
from brain_git.formats.yaml_read import as_list
from brain_git.git.entries import SYMLINK, within
from brain_git.skills.formats import plugin
from brain_git.skills.registries.files import RegistryFiles

_TESTS = r"_*(?:tests?|specs?|e2e|evals?|(?:test[-_]?)?fixtures?|test[-_]?data)_*"
_FOR_AUTHORS = rf"{_TESTS}|docs?|examples?|benchmarks?|website|\.(?!.*-plugin$).*"
_NOT_A_SKILL = rf"{_TESTS}|examples?|node_modules|\..*"
_PROGRAMS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb")
_CLIMBS = r"PLUGIN_ROOT|\.\./\.\./\.\.|parents\[[3-9]|(?:\.parent){4}"
"""Signs that a skill's script finds the top of its plugin."""
_MAX_TEXT_BYTES = 5_000_000


def unneeded(contents: RegistryFiles, root: str, declares: Mapping[str, Any]) -> list[str]:
    """The registry's folders and files that the plugin in `root` does not need to run."""
    wanted = _declared(contents, root, declares)
    spare = []
    if not root:
        spare = _authors_folders(contents, wanted)
    paths = [path for path in contents.under(root) if _top(path) not in spare]
    wanted += _link_targets(contents, paths)
    return spare + _stray_skills(paths, root, [posixpath.join(root, "skills"), *wanted])


def _declared(contents: RegistryFiles, root: str, declares: Mapping[str, Any]) -> list[str]:
    """The folders in which the manifest, or the marketplace, says that the skills are."""
    listed = as_list(declares.get("skills"))
    manifest = posixpath.join(root, plugin.MANIFEST)
    if manifest in contents.modes and contents.load([manifest]):
        own = plugin.fields(contents.read(manifest)).get("skills")
        if isinstance(own, str | list):
            listed += as_list(own)
    return [posixpath.normpath(posixpath.join(root, path)) for path in listed]


def _authors_folders(contents: RegistryFiles, wanted: Sequence[str]) -> list[str]:
    """The top folders of tests, docs and tooling to which the plugin's parts do not lead."""
    tops = {_top(path) for path in contents.modes if "/" in path}
    for_authors = {top for top in tops if re.fullmatch(_FOR_AUTHORS, top, re.IGNORECASE)}
    parts = {_top(place) for _, place in plugin.PARTS.values()}
    parts.update(map(_top, [plugin.MANIFEST, skill.FILE, "bin", *wanted]))
    if ".mcp.json" in contents.modes:  # A package manager may start a server from any folder.
        parts |= tops - for_authors
    unreached = tops - parts
    unread = [path for path in contents.modes if _top(path) in parts or _is_top_program(path)]
    while unread and unreached & for_authors:
        texts = _texts(contents, unread)
        unread = []
        for folder in sorted(unreached):
            if any(_refers_to(contents, folder, path, text) for path, text in texts.items()):
                unreached.remove(folder)
                paths = contents.under(folder)
                if folder in for_authors:  # Their prose speaks of the whole project.
                    paths = [path for path in paths if path.endswith(_PROGRAMS)]
                unread += paths
    return sorted(unreached & for_authors)


def _top(path: str) -> str:
    return path.partition("/")[0]


def _is_top_program(path: str) -> bool:
    return "/" not in path and path.endswith(_PROGRAMS)


def _texts(contents: RegistryFiles, paths: Sequence[str]) -> dict[str, str]:
    """The text of each file, or the target of each link. Huge files are passed over."""
    sizes = contents.load(paths)
    small = [path for path, size in sizes.items() if size <= _MAX_TEXT_BYTES]
    contents.read_ahead(small)
    return {path: contents.read(path).decode(errors="replace") for path in small}


def _refers_to(contents: RegistryFiles, folder: str, path: str, text: str) -> bool:
    """Whether a file names something in a top folder or, as a program might, the folder itself."""
    if folder not in text:
        return False
    name = re.escape(folder)
    for found in re.findall(rf"(?<![\w.-]){name}/[\w@+./-]*\w", text):
        if contents.has(found):
            return True
    if re.search(rf"""ROOT\}}?"?/{name}(?![\w.-])""", text):
        return True
    for found in re.findall(rf"(?:\.\./)+{name}(?![\w.-])", text):
        if posixpath.normpath(posixpath.join(posixpath.dirname(path), found)) == folder:
            return True
    # In a skill, a bare `docs` is nearly always the folder of the user's project.
    stays_in_skill = _top(path) == "skills" and not re.search(_CLIMBS, text)
    if path.endswith(".md") or stays_in_skill:
        return False
    bare = rf"""(?:["']|\./|^\s*import |^\s*from ){name}(?![\w-])|^{name}$"""
    return bool(re.search(bare, text, re.MULTILINE))


def _link_targets(contents: RegistryFiles, paths: Sequence[str]) -> list[str]:
    """Where the links among the paths lead, but for those in hidden folders."""
    links = [path for path in paths if contents.modes[path] == SYMLINK and path[0] != "."]
    targets = []
    for link in contents.load(links):
        target = os.fsdecode(contents.read(link))
        targets.append(posixpath.normpath(posixpath.join(posixpath.dirname(link), target)))
    return targets


def _stray_skills(paths: Sequence[str], root: str, homes: Sequence[str]) -> list[str]:
    """Each `SKILL.md` among tests, samples or hidden files. `homes` hold the real skills."""
    strays = []
    for path in paths:
        folder, name = posixpath.split(path)
        is_own = path in homes or folder in homes or posixpath.dirname(folder) in homes
        if name != skill.FILE or is_own:
            continue
        above = folder.removeprefix(root).strip("/").split("/")
        if within(folder, homes):
            above = above[2:-1]  # A category of skills, or a skill, may be called `tests`.
        if any(re.fullmatch(_NOT_A_SKILL, part, re.IGNORECASE) for part in above):
            strays.append(path)
    return strays
