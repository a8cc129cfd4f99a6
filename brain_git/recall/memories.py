"""The notes about a project that agents keep in their own memory, which stays on one machine."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brain_git.formats import frontmatter
from brain_git.formats.text import legible, one_line, slug
from brain_git.git.repository import Repository
from brain_git.pages import similar
from brain_git.rules import secrets
from brain_git.store.agents import AGENTS, CLAUDE_CODE
from brain_git.store.view import View

_INDEX = "MEMORY.md"
_ABOUT_PROJECT = ("project", "reference")
_MAX_BYTES = 100_000
_MOST_NOTES = 200
_TITLE_WIDTH = 120
_PATH = r"[\w-][\w.-]*(?:/[\w.-]*[\w-]|\.\w+)+"


class Memory(NamedTuple):
    """One note, and the page that it would be."""

    path: str
    id: str
    title: str


def unshared(view: View) -> list[Memory]:
    """This repository's notes that are about the project and on no page, the latest first."""
    files = []
    for folder in folders(view.home):
        files += [file for file in folder.glob("*.md") if file.is_file()]
    files.sort(key=os.path.getmtime, reverse=True)
    memories = [to_share(view, file, read(file)) for file in files[:_MOST_NOTES]]
    return [memory for memory in memories if memory]


def folders(repo: Repository) -> Iterator[Path]:
    """Where Claude Code and Gemini CLI keep their notes on a repository. Some may not exist."""
    tops = {repo.top}
    if repo.common_dir.name == ".git":
        tops.add(repo.common_dir.parent)  # Work trees share the memory of the main one.
    for top in sorted(tops):
        name = re.sub(r"[^A-Za-z0-9]", "-", str(top))
        yield CLAUDE_CODE.at_home(".claude/projects") / name / "memory"
    for marker in AGENTS["gemini-cli"].at_home(".gemini/tmp").glob("*/.project_root"):
        if Path(read(marker).strip()) in tops:
            yield marker.parent / "memory"


def read(file: Path) -> str:
    """The start of a file's text. Empty if it cannot be read."""
    with suppress(OSError), file.open("rb") as stream:
        return legible(stream.read(_MAX_BYTES))
    return ""


def to_share(view: View, file: Path, text: str) -> Memory | None:
    """The note with this text, if it is about the project and no page holds it."""
    header = frontmatter.parse(text)
    body = text[header.body_start :].strip()
    if file.name == _INDEX or not body or not _is_about_project(view, header, body):
        return None
    name = slug(file.stem)
    first_line = body.partition("\n")[0].lstrip("# ")
    title = str(header.fields.get("description") or first_line)
    if not name or view.catalog.pages_with_id(name) or similar.closest(view, title, body):
        return None
    return Memory(str(file), name, one_line(secrets.mask(view).text(title), _TITLE_WIDTH))


def _is_about_project(view: View, header: frontmatter.Header, body: str) -> bool:
    """Whether a note is about the project: by its type, or if that is unclear, by naming a file."""
    metadata = header.fields.get("metadata")
    fields = header.fields | metadata if isinstance(metadata, dict) else header.fields
    kind = str(fields.get("type") or "").strip().lower()
    if kind in _ABOUT_PROJECT:
        return True
    if header.error or kind not in ("", "feedback"):
        return False
    return any(os.path.lexists(view.home.top / path) for path in re.findall(_PATH, body))
