"""An Obsidian vault's settings, as its `.obsidian/` folder has them."""

import json
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats.text import fold
from brain_git.formats.yaml_read import as_text

SETTINGS = ".obsidian"
FORMATS = (
    *(".md", ".canvas", ".base", ".pdf"),
    *(".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"),
    *(".3gp", ".flac", ".m4a", ".mkv", ".mov", ".mp3", ".mp4", ".ogg", ".ogv", ".wav", ".webm"),
)
"""The kinds of file that Obsidian opens."""


class Vault(NamedTuple):
    """Paths are from the top of the repository."""

    folder: str = ""
    """Empty if the vault is the whole repository."""
    templates: tuple[str, ...] = ()
    """Folders and files."""
    excluded: tuple[str, ...] = ()
    """Obsidian's "Excluded files", as regular expressions on a path inside the vault."""
    daily_notes: str = ""
    """Their folder, if they have one."""
    strict_line_breaks: bool = False
    """Whether a single line end joins two lines, as in standard Markdown."""
    broken: tuple[str, ...] = ()
    """The settings files that cannot be read in full."""
    unpublished: tuple[str, ...] = ()
    """The folders that Obsidian Publish is told to leave out."""

    def require_readable(self) -> None:
        """Refuse to go on without knowing which files the vault's owner has set apart."""
        if self.broken:
            raise FormatError(
                "it cannot be read, so the vault's templates and excluded files are not known",
                "mend its JSON and its patterns, or save that setting again in Obsidian",
                path=self.broken[0],
            )

    def inside(self, path: str) -> str | None:
        """A path as the vault spells it. None if it is outside."""
        if not self.folder:
            return path
        return path[len(self.folder) + 1 :] if path.startswith(f"{self.folder}/") else None

    def is_template(self, path: str) -> bool:
        return _is_within(path, self.templates)

    def is_private(self, path: str) -> bool:
        """Whether the settings keep a file from being published."""
        return self.is_excluded(path) or _is_within(path, self.unpublished)

    def is_excluded(self, path: str) -> bool:
        inside = self.inside(path)
        if not (self.excluded and inside):
            return False
        inside = _composed(inside)
        return any(re.search(pattern, inside, re.IGNORECASE) for pattern in self.excluded)


def load(folder: str, read: Callable[[str], bytes | None]) -> Vault:
    """The settings of the vault in a folder. Where a file is missing or broken, its defaults."""
    files = _SettingsFiles(folder, read)
    app = files.fields("app")
    daily = files.fields("daily-notes")
    templates = [
        files.place(files.fields("templates").get("folder")),
        files.place(files.fields("plugins/templater-obsidian/data").get("templates_folder")),
    ]
    for plugin in (daily, files.fields("zk-prefixer")):
        template = files.place(plugin.get("template"))
        if template:
            templates.append(template.removesuffix(".md") + ".md")
    patterns = []
    for item in files.texts("app", "userIgnoreFilters"):
        try:
            patterns.append(_pattern(item))
        except re.error:
            files.mark_broken("app")
    unpublished = [files.place(item) for item in files.texts("publish", "excluded")]
    return Vault(
        folder=folder,
        templates=tuple(dict.fromkeys(filter(None, templates))),
        excluded=tuple(filter(None, patterns)),
        daily_notes=files.place(daily.get("folder")),
        strict_line_breaks=app.get("strictLineBreaks") is True,
        broken=tuple(dict.fromkeys(files.broken)),
        unpublished=tuple(filter(None, unpublished)),
    )


class _SettingsFiles:
    """Reads the JSON files of `.obsidian/`, and lists those that are broken."""

    def __init__(self, folder: str, read: Callable[[str], bytes | None]) -> None:
        self._top = f"{folder}/" if folder else ""
        self._read = cache(read)
        self.broken: list[str] = []

    def fields(self, name: str) -> dict[str, Any]:
        """The object in one file. Empty if the file is missing or broken."""
        with suppress(ValueError, RecursionError):
            fields = json.loads(self._read(self._path(name)) or b"{}")
            if isinstance(fields, dict):
                return fields
        self.mark_broken(name)
        return {}

    def texts(self, name: str, key: str) -> list[str]:
        """A setting that must be a list of strings."""
        items = self.fields(name).get(key) or []
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return items
        self.mark_broken(name)
        return []

    def place(self, value: Any) -> str:
        """A path that a setting names, from the top of the repository. Empty if it names none."""
        inside = as_text(value).strip().removeprefix("./").strip("/")
        return self._top + inside if inside else ""

    def mark_broken(self, name: str) -> None:
        self.broken.append(self._path(name))

    def _path(self, name: str) -> str:
        return f"{self._top}{SETTINGS}/{name}.json"


def _pattern(text: str) -> str:
    """One of the "Excluded files" as a regex. It is a path's start, or a regex between slashes."""
    text = _composed(text.strip())
    if not text:
        return ""
    if len(text) < 3 or not text[0] == text[-1] == "/":
        return f"^{re.escape(text)}"
    # JavaScript names a group without the P.
    return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", text[1:-1])).pattern


def _is_within(path: str, tops: tuple[str, ...]) -> bool:
    return any(fold(f"{path}/").startswith(fold(f"{top}/")) for top in tops)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
