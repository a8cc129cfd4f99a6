"""The files that a skill's text tells an agent to use."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from brain_git.formats import skill
from brain_git.git.entries import SYMLINK, within
from brain_git.git.trees import Files
from brain_git.skills.formats import plugin

ROOT = "CLAUDE_PLUGIN_ROOT"

_PATH = r"[\w@+./-]*[\w/]"
_REFERENCE = re.compile(
    rf"""\$\{{?(?P<variable>{ROOT}|CLAUDE_SKILL_DIR)\}}?"?/(?P<below>{_PATH})"""
    rf"|\]\((?P<link>[\w%./-]+\.\w+)(?:#[^)]*)?\)"
    rf"|(?<![\w./-])(?P<above>\.\./{_PATH})"
    rf"|`(?:\w+ )?(?:\./)?(?P<usual>(?:scripts|references?|assets)/{_PATH}\.\w+)[ `]"
)
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_EXAMPLE = re.compile(r"e\.g\.|example|such as", re.IGNORECASE)


class Reference(NamedTuple):
    """A path that a skill's text mentions."""

    written: str
    path: str
    """From the skill's folder, or from its plugin's if `is_from_root`."""
    is_from_root: bool
    line: int
    is_sample: bool
    """Whether it stands in a block of code or an example, where a name may be made up."""


class Lack(NamedTuple):
    """A reference that leads to nothing."""

    file: str
    line: int
    wanted: str
    needs_plugin: bool


def in_text(text: str) -> Iterator[Reference]:
    """Each path that a Markdown text mentions."""
    fence = ""
    for number, line in enumerate(text.splitlines(), 1):
        mark = _FENCE.match(line)
        if mark and not fence:
            fence = mark[1]
        elif mark and mark[1].startswith(fence):
            fence = ""
        if "/" not in line and "](" not in line:
            continue
        for match in _REFERENCE.finditer(line):
            path = match["below"] or match["link"] or match["above"] or match["usual"]
            variable = match["variable"]
            written = f"${{{variable}}}/{path}" if variable else path
            is_sample = bool(fence or _EXAMPLE.search(line))
            yield Reference(written, unquote(path), variable == ROOT, number, is_sample)


def need_of_plugin(
    files: Files, folder: str, root: str, name: str, has: Callable[[str], bool]
) -> str | None:
    """The first file, agent or server that a skill uses and only its plugin can give it.

    `folder` is the skill's and `root` that of the plugin `name`, in a registry that `has` some
    paths. The plugin's other skills do not count, since they work side by side without it.
    """
    signs = (ROOT, "../", f"{name}:", "mcp__plugin_")
    for path in sorted(path for path in files if path.endswith(".md")):
        data = files[path].read()
        has_a_sign = any(sign.encode() in data for sign in signs)
        if not has_a_sign and not _may_start_at_top(path, root):
            continue
        text = data.decode(errors="replace")
        need = _file_of_plugin(text, path, folder, root, has)
        need = need or _part_of_plugin(text, root, name, has)
        if need:
            return need
    return None


def _file_of_plugin(
    text: str, path: str, folder: str, root: str, has: Callable[[str], bool]
) -> str | None:
    """The first of a plugin's files, outside its skills, that a text mentions, as it is written.

    The text is that of `path`, in the skill's `folder`. The plugin is in `root`.
    """
    skills_folder = posixpath.dirname(folder) or folder
    here = posixpath.join(folder, posixpath.dirname(path))
    for reference in in_text(text):
        if reference.is_from_root:
            target = posixpath.normpath(posixpath.join(root, reference.path))
            is_needed = _is_file_name(target) or not reference.is_sample
        else:
            target = posixpath.normpath(posixpath.join(here, reference.path))
            if _may_start_at_top(path, root) and "/" in reference.path and not has(target):
                target = posixpath.normpath(reference.path)
            is_outside = within(target, [root or "."]) and not within(target, [skills_folder])
            is_needed = is_outside and _is_file_name(target)
        if is_needed and has(target):
            return reference.written
    return None


def _may_start_at_top(path: str, root: str) -> bool:
    """Whether the paths in a skill's file may be meant from the top of the repository.

    They may in the `SKILL.md` of a plugin whose `root` is that top.
    """
    return path == skill.FILE and not root


def _part_of_plugin(text: str, root: str, name: str, has: Callable[[str], bool]) -> str | None:
    """In words, the first agent or MCP server of the plugin `name` that a text calls."""
    for agent in re.findall(rf"(?<![\w-]){re.escape(name)}:([\w-]+(?::[\w-]+)*)", text):
        stem = posixpath.join(root, "agents", *agent.split(":"))
        if has(f"{stem}.md") or has(f"{stem}.agent.md"):
            return f"the agent {name}:{agent}"
    if f"mcp__plugin_{name}_" in text:
        return "its MCP server"
    return None


def lacking(files: Files, folders: Sequence[Path]) -> Iterator[Lack]:
    """The references that lead to nothing in `files`, nor from any of these folders."""
    is_plugin = plugin.MANIFEST in files
    for path in sorted(files):
        if posixpath.basename(path) != skill.FILE or files[path].mode == SYMLINK:
            continue
        seen = set()
        for found in in_text(files[path].read().decode(errors="replace")):
            start = "" if found.is_from_root else posixpath.dirname(path)
            target = posixpath.normpath(posixpath.join(start, found.path))
            if found.written in seen or not _is_file_name(target) or found.path.startswith("/"):
                continue
            needs_plugin = found.is_from_root and not is_plugin
            # In a plugin, authors also write a path from its root with no variable.
            ways = {target, posixpath.normpath(found.path)}
            exists = any(_exists(way, files, folders) for way in ways)
            if needs_plugin or not (found.is_sample or exists):
                seen.add(found.written)
                yield Lack(path, found.line, found.written, needs_plugin)


def _exists(path: str, files: Files, folders: Sequence[Path]) -> bool:
    return path in files or any(os.path.lexists(folder / path) for folder in folders)


def _is_file_name(path: str) -> bool:
    """Whether a path ends in a name with an extension."""
    return "." in posixpath.basename(path).strip(".")
