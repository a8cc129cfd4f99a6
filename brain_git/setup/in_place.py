"""What `init` finds in a repository and reads in place: folders of documents, or a vault."""

import posixpath
import re

from brain_git.errors import BrainError, errors_in
from brain_git.formats import vault, yaml_edit
from brain_git.formats.text import count, some
from brain_git.git.entries import within
from brain_git.store.change import Change
from brain_git.store.layout import MANUAL, Layout, configured, plain_path, read_settings, spelled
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
    if asked is False:
        return None
    if asked is None and "vault" in read_settings(layout, view.snapshot):
        return None
    if layout.editor_folders:
        return layout.editor_folders[0] or "."
    root = layout.root if layout.redirected else ""
    is_taken = not layout.rules.may_be_vault and view.is_populated()
    if (view.repo.top / root / vault.SETTINGS).is_dir() and not is_taken:
        return root or "."
    if asked or personal:
        nested = list((view.repo.top / root).glob(f"*/{vault.SETTINGS}"))
        if len(nested) == 1:
            return posixpath.join(root, nested[0].parent.name)
    if asked:
        return root or "."
    return None


def new_settings(view: View, folder: str | None, *, asked: bool | None) -> Settings:
    """What the team's settings should say, and do not yet. A list of documents is never altered.

    `folder` is the vault to adopt, and `asked` is the user's choice of whether to have one.
    """
    layout = view.layout
    known = read_settings(layout, view.snapshot)
    if folder:
        if layout.editor_folders and "vault" in known:
            return {}
        _refuse_namesakes(view)
        return {"vault": True if folder in (".", layout.root) else folder}
    if asked is False and layout.rules.may_be_vault:
        return {"vault": False}
    if layout.rules.owns_whole_root or view.home is not view.repo or "documents" in known:
        return {}
    documents = usual_folders(view)
    return {"documents": documents} if documents else {}


def _refuse_namesakes(view: View) -> None:
    """Refuse a vault with a file whose name differs from one of ours only in letter case."""
    for ours in (MANUAL, "AGENTS.md", "CLAUDE.md", "boot"):
        theirs = spelled(view.layout, view.snapshot, ours)
        if theirs != ours:
            raise BrainError(
                f"git brain needs {ours}, which on macOS and Windows is the vault's {theirs}",
                f"rename or move {theirs} in Obsidian, then run `git brain init` again",
            )


def usual_folders(view: View) -> list[str]:
    """The outermost of the folders in which projects and their agents commonly keep Markdown."""
    folders = _named_folders(view)
    for path in view.snapshot.paths(ignored=False):
        folder = None if view.layout.holds(path) else _usual_folder_of(path)
        if folder and not _SOMEONE_ELSES.search(f"{folder}/"):
            folders.add(folder)
    outermost = []
    for folder in sorted(folders):
        if not any(within(folder, [other]) for other in folders - {folder}):
            outermost.append(folder)
    return outermost


def _usual_folder_of(path: str) -> str | None:
    """The folder of documents that a file is a sign of, if it is one."""
    if f"/{vault.SETTINGS}/" in path:
        return path.partition(f"/{vault.SETTINGS}/")[0]
    if not path.lower().endswith(".md"):
        return None
    usual = _USUAL.match(path)
    if usual:
        return usual[0]
    folder, name = posixpath.split(path)
    if name == "MEMORY.md" and posixpath.basename(folder) == "memory":
        return folder
    return None


def _named_folders(view: View) -> set[str]:
    """The folders with Markdown that count even if git ignores them: memory, and `.adr-dir`'s."""
    adr_dir = (view.snapshot.read(".adr-dir") or b"").decode(errors="replace")
    folders = set()
    for folder in (*_MEMORY, plain_path(adr_dir.strip("\ufeff \r\n"))):
        if folder and any((view.repo.top / folder).rglob("*.md")):
            folders.add(folder)
    return folders


def record(view: View, settings: Settings) -> Change:
    """Write settings into the team's file."""
    change = Change()
    path = view.layout.settings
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
    recorded = view.after(record(view, settings))
    return configured(view.layout.bare(), recorded.snapshot)


def summary(view: View) -> list[str]:
    """A line on what is read in place, for the end of `init`."""
    layout = view.layout
    if layout.editor_folders:
        notes = count(sum(view.catalog.page_counts().values()), "note")
        return [f"this is a vault: it has {notes}, and each is a page where it is"]
    rows = view.catalog.with_role(["document"])
    if not rows:
        return []
    records = sum(row.category == "decision" for row in rows)
    among = f", {count(records, 'decision record')} among them" if records else ""
    return [
        f"{count(len(rows), 'document')} in {some(layout.documents, 4)} will be read in place"
        f"{among}; `documents` in {layout.settings} lists the folders"
    ]
