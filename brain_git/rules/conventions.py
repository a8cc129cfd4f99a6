"""The conventions for a brain's files. Breaking most of them is only a warning."""

import posixpath
from collections.abc import Collection, Iterator

from brain_git.findings import Finding
from brain_git.formats import diary, yaml_read
from brain_git.formats.text import fold
from brain_git.formats.yaml_write import key_line
from brain_git.git.entries import within
from brain_git.rules import structure
from brain_git.store.layout import AUTHORED, plain_path, read_settings
from brain_git.store.rows import Row, project_names
from brain_git.store.view import View

BOOT = "boot"
FOLDERS = "folder-index"
PROJECTS = "diary-project"
DOTTED = "dotted-files"
IN_PLACE = "documents"

_INDEXES = ("index.md", "index.yaml")
_DATES = ("date", "created", "created_at")
_TYPES = ("type", "category")


def boot_files(view: View) -> Iterator[Finding]:
    """Report the missing files that an agent starts from: `boot/`, or the root pages."""
    layout = view.layout
    for path in layout.boot_files:
        if not view.snapshot.exists(path):
            hint = "restore it from git's history, or run `git brain init --personal`"
            yield Finding(BOOT, "fail", path, None, "this boot file is missing", hint)
    slugs = layout.root_pages
    missing = [slug for slug in slugs if not view.snapshot.exists(layout.root_page(slug))]
    if not missing:
        return
    if len(missing) < len(slugs) or view.catalog.has_files_in(layout.pages):
        message = f"root pages are missing: {', '.join(missing)}"
        hint = "`git brain init` adds them and changes no page"
        yield Finding(BOOT, "warn", layout.root_page(missing[0]), None, message, hint)


def headers(view: View) -> Iterator[Finding]:
    """Warn of wiki and diary files that lack a date or a type, or have a generic name."""
    if not view.layout.rules.needs_headers:
        return
    for row in view.catalog.with_role(["page", "diary"]):
        if row.collection == view.layout.pages:
            continue
        if row.name in ("readme", "license"):
            hint = "name it after what it holds; a folder's own page is index.md"
            yield Finding(structure.HEADERS, "warn", row.path, None, "a generic file name", hint)
        missing = _missing_fields(row)
        if missing:
            message = f"the header has no {' and no '.join(missing)}"
            hint = f"add {' and '.join(f'`{name}:`' for name in missing)} to it"
            yield Finding(structure.HEADERS, "warn", row.path, 1, message, hint)


def _missing_fields(row: Row) -> list[str]:
    """Which of `date` and `type` a readable header lacks, under all their names."""
    if row.broken:
        return []
    missing = []
    if not any(map(row.fields.get, _DATES)):
        missing.append("date")
    # The diary's folder says what an entry is.
    if row.role != "diary" and not any(map(row.fields.get, _TYPES)):
        missing.append("type")
    return missing


def count_documents(view: View) -> int:
    return len(view.catalog.with_role(AUTHORED))


def folder_indexes(view: View) -> Iterator[Finding]:
    """Warn of each wiki folder that has no index."""
    for folder in unindexed_folders(view):
        if view.layout.collection(f"{folder}/") == folder:
            hint = "`git brain doctor --fix` adds one"
        else:
            hint = "add one that says what is in it"
        yield Finding(FOLDERS, "warn", f"{folder}/", None, "no index.md or index.yaml", hint)


def unindexed_folders(view: View) -> list[str]:
    """The wiki's kinds, and the folders of pages inside them, that have no index."""
    if not view.layout.rules.needs_indexes:
        return []
    wiki = view.layout.wiki
    folders = set()
    indexed = set()
    for row in view.catalog.under(wiki):
        folder, name = posixpath.split(row.path)
        if name in _INDEXES:
            indexed.add(folder)
        kind = view.layout.kind(row.path)
        if kind and not kind.startswith("."):
            folders.add(f"{wiki}/{kind}")
        if kind and row.role == "page":
            folders.add(folder)
    return sorted(folders - indexed)


def diary_projects(view: View) -> Iterator[Finding]:
    """Warn of diary entries that name no project, or one that has no page."""
    entries = view.catalog.with_role(["diary"]) if view.layout.rules.needs_headers else []
    for row in entries:
        if not row.broken and not diary.project(row.fields):
            hint = "add `project:` to its header"
            yield Finding(PROJECTS, "warn", row.path, 1, "the entry names no project", hint)
    yield from lost_projects(view)


def lost_projects(view: View, _paths: Collection[str] | None = None) -> list[Finding]:
    """One warning for each project that diary entries name and no page answers to."""
    first_entries: dict[str, str] = {}
    for row in view.catalog.with_role(["diary"]):
        name = diary.project(row.fields)
        if name:
            first_entries.setdefault(fold(name), row.path)
    if not first_entries:
        return []
    known: set[str] = set()
    for row in view.catalog.with_role(["page"]):
        known.update(project_names(row))
    findings = []
    for name, path in first_entries.items():
        if name not in known:
            message = f"the diary names the project {name}, which has no page"
            hint = f"if it was renamed, add `aliases: [{name}]` to its header"
            findings.append(Finding(PROJECTS, "warn", path, 1, message, hint))
    return findings


def documents(view: View) -> Iterator[Finding]:
    """Warn of a vault's unreadable settings, and of listed folders that give no documents."""
    for file in view.layout.unreadable_settings:
        message = "it cannot be read, so its templates and excluded files are taken for notes"
        yield Finding(IN_PLACE, "warn", file, None, message, "mend it, or save it from Obsidian")
    path = view.layout.settings
    listed = yaml_read.as_list(read_settings(view.layout, view.snapshot).get("documents"))
    if not listed:
        return
    found = [row.path for row in view.catalog.with_role(["document"])]
    for typed in listed:
        folder = plain_path(typed)
        if not folder:
            problem = "is outside the repository"
        elif not any(within(document, [folder]) for document in found):
            problem = "has no Markdown to read"
        else:
            continue
        line = key_line(view.text(path) or "", "documents")
        hint = "give each folder's path from the top of the repository"
        yield Finding(IN_PLACE, "warn", path, line, f"documents: {typed} {problem}", hint)


def dotted_files(view: View) -> Iterator[Finding]:
    """Warn of each index whose name begins with a dot."""
    for path, plain in dotted(view).items():
        if view.snapshot.exists(plain):
            hint = f"move what it says into {plain}, and delete it"
        else:
            hint = f"`git brain doctor --fix` renames it to {posixpath.basename(plain)}"
        yield Finding(DOTTED, "warn", path, None, "an index with a dot in front is hidden", hint)


def dotted(view: View) -> dict[str, str]:
    """Each hidden index, with the path that it should have."""
    found = {}
    for row in view.catalog.with_path_part("/.index."):
        folder, name = posixpath.split(row.path)
        plain_name = name.removeprefix(".")
        if name != plain_name and plain_name in _INDEXES:
            found[row.path] = f"{folder}/{plain_name}"
    return found
