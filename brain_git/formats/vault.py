"""An Obsidian vault's settings, as its `.obsidian/` folder has them."""

import json
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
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
    top = f"{folder}/" if folder else ""
    broken: list[str] = []

    def settings(name: str) -> dict[str, Any]:
        path = f"{top}{SETTINGS}/{name}.json"
        with suppress(ValueError, RecursionError):
            if isinstance(found := json.loads(read(path) or b"{}"), dict):
                return found
        broken.append(path)
        return {}

    def listed(name: str, fields: dict[str, Any], key: str) -> list[str]:
        items = fields.get(key) or []
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return items
        broken.append(f"{top}{SETTINGS}/{name}.json")
        return []

    def place(value: Any) -> str:
        name = as_text(value).strip().removeprefix("./").strip("/")
        return name and top + name

    app, daily = settings("app"), settings("daily-notes")
    folders = (
        settings("templates").get("folder"),
        settings("plugins/templater-obsidian/data").get("templates_folder"),
    )
    files = (place(daily.get("template")), place(settings("zk-prefixer").get("template")))
    templates = [
        *map(place, folders),
        *(f"{file.removesuffix('.md')}.md" for file in files if file),
    ]
    patterns = []
    for item in listed("app", app, "userIgnoreFilters"):
        try:
            patterns.append(_pattern(item))
        except re.error:
            broken.append(f"{top}{SETTINGS}/app.json")
    unpublished = map(place, listed("publish", settings("publish"), "excluded"))
    return Vault(
        folder,
        tuple(dict.fromkeys(filter(None, templates))),
        tuple(filter(None, patterns)),
        place(daily.get("folder")),
        app.get("strictLineBreaks") is True,
        tuple(dict.fromkeys(broken)),
        tuple(filter(None, unpublished)),
    )


def _pattern(text: str) -> str:
    """An excluded file is the start of a path, or a regular expression between slashes."""
    text = _composed(text.strip())
    if len(text) < 3 or not text[0] == text[-1] == "/":
        return text and f"^{re.escape(text)}"
    # JavaScript names a group without the P.
    return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", text[1:-1])).pattern


def _is_within(path: str, tops: tuple[str, ...]) -> bool:
    return any(fold(f"{path}/").startswith(fold(f"{top}/")) for top in tops)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
