"""What `init` finds in a repository and reads in place: folders of documents, or a vault."""

import posixpath
import re

from brain_git.errors import BrainError, errors_in
from brain_git.formats import vault, yaml_edit
from brain_git.formats.text import count, some
from brain_git.git.entries import within
from brain_git.store import layout as layouts
from brain_git.store.change import Change
from brain_git.store.layout import MANUAL, Layout, plain_path, read_settings, spelled
from brain_git.store.view import View

Settings = dict[str, object]

_MEMORY = ("memory-bank", "cline_docs", ".claude/memory", ".claude/agent-memory")
"""Agents' memory, which is often not committed."""
_USUAL = re.compile(
    r"(?:docs?|documentation|architecture|design|rfcs?)(?=/)"
    r"|(?:[^/]+/){0,4}?(?:adrs?|decisions|decision-records|memory-bank)(?=/)",
    re.IGNORECASE,
)
_SOMEONE_ELSES = re.compile(
    r"(?:^|/)(?:\.|(?:node_modules|vendor|third_party|tests?|testdata|fixtures|examples?|skills)/)"
)


def vault_folder(view: View, *, asked: bool | None, personal: bool) -> str | None:
    """The folder of the vault that `init` should adopt, if any. "." is the brain's root."""
    layout = view.layout
    if asked is False or (asked is None and "vault" in read_settings(layout, view.snapshot)):
        return None
    if layout.vault:
        return layout.vault.folder or "."
    root = layout.root if layout.redirected else ""
    has_project_brain = not layout.personal and view.is_populated()
    if (view.repo.top / root / vault.SETTINGS).is_dir() and not has_project_brain:
        return root or "."
    if asked or personal:
        nested = [found.parent.name for found in (view.repo.top / root).glob(f"*/{vault.SETTINGS}")]
        if len(nested) == 1:
            return posixpath.join(root, nested[0])
    return root or "." if asked else None


def new_settings(view: View, folder: str | None, *, asked: bool | None) -> Settings:
    """What the team's settings should say, and do not yet. A list of documents is never altered."""
    layout, known = view.layout, read_settings(view.layout, view.snapshot)
    if folder:
        if layout.vault and "vault" in known:
            return {}
        _refuse_namesakes(view)
        return {"vault": folder in (".", layout.root) or folder}
    if asked is False and layout.personal:
        return {"vault": False}
    if layout.personal or view.home is not view.repo or "documents" in known:
        return {}
    found = usual_folders(view)
    return {"documents": found} if found else {}


def _refuse_namesakes(view: View) -> None:
    """Where letter case does not count, writing one of our files would change the user's note."""
    for ours in (MANUAL, "AGENTS.md", "CLAUDE.md", "boot"):
        if (theirs := spelled(view.layout, view.snapshot, ours)) != ours:
            raise BrainError(
                f"git brain needs {ours}, which on macOS and Windows is the vault's {theirs}",
                f"rename or move {theirs} in Obsidian, then run `git brain init` again",
            )


def usual_folders(view: View) -> list[str]:
    """The folders in which projects and their agents commonly keep Markdown."""
    snapshot, found = view.snapshot, set[str]()
    paths = [path for path in snapshot.paths(ignored=False) if not view.layout.holds(path)]
    markdown = [path for path in paths if path.lower().endswith(".md")]
    for path in markdown:
        folder, name = posixpath.split(path)
        if usual := _USUAL.match(path):
            found.add(usual[0])
        elif name == "MEMORY.md" and posixpath.basename(folder) == "memory":
            found.add(folder)
    found.update(
        path.partition(f"/{vault.SETTINGS}/")[0] for path in paths if "/.obsidian/" in path
    )
    found = {folder for folder in found if not _SOMEONE_ELSES.search(f"{folder}/")}
    named = plain_path(
        (snapshot.read(".adr-dir") or b"").decode(errors="replace").strip("\ufeff \r\n")
    )
    found.update(f for f in (*_MEMORY, named) if f and any((view.repo.top / f).rglob("*.md")))
    return sorted(
        folder for folder in found if not any(within(folder, [up]) for up in found - {folder})
    )


def record(view: View, settings: Settings) -> Change:
    """Write settings into the team's file."""
    change, path = Change(), view.layout.settings
    text = view.text(path) or ""
    with errors_in(path):
        for key, value in settings.items():
            text = yaml_edit.put(text, [key], value)
            change.write(path, text)
    return change


def layout_with(view: View, settings: Settings) -> Layout:
    """The layout as it will be once these settings are recorded."""
    if not settings:
        return view.layout
    old = view.layout
    bare = Layout(old.root, personal=old.personal, redirected=old.redirected)
    return layouts.configured(bare, view.after(record(view, settings)).snapshot)


def summary(view: View) -> list[str]:
    """A line on what is read in place, for the end of `init`."""
    layout = view.layout
    if layout.vault:
        notes = count(sum(view.catalog.page_counts().values()), "note")
        return [f"this is a vault: it has {notes}, and each is a page where it is"]
    if not (rows := view.catalog.with_role(["document"]) if layout.documents else []):
        return []
    records = sum(row.category == "decision" for row in rows)
    among = f", {count(records, 'decision record')} among them" if records else ""
    return [
        f"{count(len(rows), 'document')} in {some(layout.documents, 4)} will be read in place"
        f"{among}; `documents` in {layout.settings} lists the folders"
    ]
