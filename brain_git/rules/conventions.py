"""The conventions for a brain's files. Breaking most of them is only a warning."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator

from brain_git.findings import Finding
from brain_git.formats import diary, yaml_read
from brain_git.formats.text import fold
from brain_git.formats.yaml_write import key_line
from brain_git.git.entries import within
from brain_git.rules import structure
from brain_git.store.layout import AUTHORED, ROOT_PAGES, plain_path, read_settings
from brain_git.store.rows import Row, project_names
from brain_git.store.view import View

BOOT, FOLDERS, PROJECTS, DOTTED = "boot", "folder-index", "diary-project", "dotted-files"

IN_PLACE = "documents"

_BOOT_FILES = ("brain.md", "soul.md", "user.md")
_INDEXES = ("index.md", "index.yaml")
_DATES, _TYPES = ("date", "created", "created_at"), ("type", "category")


def boot_files(view: View) -> Iterator[Finding]:
    """A personal brain starts from `boot/`; a project brain, from its root pages."""
    layout, exists = view.layout, view.snapshot.exists
    if layout.personal:
        for path in (f"{layout.boot}/{name}" for name in _BOOT_FILES):
            if not exists(path):
                hint = "restore it from git's history, or run `git brain init --personal`"
                yield Finding(BOOT, "fail", path, None, "this boot file is missing", hint)
        return
    missing = [slug for slug in ROOT_PAGES if not exists(layout.root_page(slug))]
    if missing and (len(missing) < len(ROOT_PAGES) or view.catalog.has_files_in(layout.pages)):
        message = f"root pages are missing: {', '.join(missing)}"
        hint = "`git brain init` adds them and changes no page"
        yield Finding(BOOT, "warn", layout.root_page(missing[0]), None, message, hint)


def headers(view: View) -> Iterator[Finding]:
    """In the wiki and the diary, a file has a date, a type and a name that says what it holds."""
    for row in () if view.layout.vault else view.catalog.with_role(["page", "diary"]):
        if row.collection == view.layout.pages:
            continue
        if row.name in ("readme", "license"):
            hint = "name it after what it holds; a folder's own page is index.md"
            yield Finding(structure.HEADERS, "warn", row.path, None, "a generic file name", hint)
        if missing := _missing_fields(row):
            message = f"the header has no {' and no '.join(missing)}"
            hint = f"add {' and '.join(f'`{name}:`' for name in missing)} to it"
            yield Finding(structure.HEADERS, "warn", row.path, 1, message, hint)


def _missing_fields(row: Row) -> list[str]:
    # The diary's folder says what an entry is.
    wanted = [_DATES] if row.role == "diary" else [_DATES, _TYPES]
    return (
        [] if row.broken else [names[0] for names in wanted if not any(map(row.fields.get, names))]
    )


def count_documents(view: View) -> int:
    return len(view.catalog.with_role(AUTHORED))


def folder_indexes(view: View) -> Iterator[Finding]:
    for folder in unindexed_folders(view):
        own = view.layout.collection(f"{folder}/") == folder
        hint = "`git brain doctor --fix` adds one" if own else "add one that says what is in it"
        yield Finding(FOLDERS, "warn", f"{folder}/", None, "no index.md or index.yaml", hint)


def unindexed_folders(view: View) -> list[str]:
    """Every wiki kind needs an index, and so does a folder of pages inside one."""
    if view.layout.vault:
        return []
    wiki, folders = view.layout.wiki, set()
    rows = view.catalog.under(wiki)
    for row in rows:
        if (kind := view.layout.kind(row.path)) and not kind.startswith("."):
            folders.add(f"{wiki}/{kind}")
        if kind and row.role == "page":
            folders.add(posixpath.dirname(row.path))
    indexed = {
        posixpath.dirname(row.path) for row in rows if posixpath.basename(row.path) in _INDEXES
    }
    return sorted(folders - indexed)


def diary_projects(view: View) -> Iterator[Finding]:
    for row in () if view.layout.vault else view.catalog.with_role(["diary"]):
        if not row.broken and not diary.project(row.fields):
            hint = "add `project:` to its header"
            yield Finding(PROJECTS, "warn", row.path, 1, "the entry names no project", hint)
    yield from lost_projects(view)


def lost_projects(view: View, _paths: Collection[str] | None = None) -> list[Finding]:
    """One warning for each project that entries name and no page answers to."""
    entries = defaultdict(list)
    for row in view.catalog.with_role(["diary"]):
        if name := diary.project(row.fields):
            entries[fold(name)].append(row.path)
    pages = view.catalog.with_role(["page"]) if entries else []
    known = {name for row in pages for name in project_names(row)}
    return [
        Finding(
            PROJECTS,
            "warn",
            paths[0],
            1,
            f"the diary names the project {name}, which has no page",
            f"if it was renamed, add `aliases: [{name}]` to its header",
        )
        for name, paths in entries.items()
        if name not in known
    ]


def documents(view: View) -> Iterator[Finding]:
    """Each folder that the settings list should be in the repository, and have documents."""
    for file in view.layout.vault.broken if view.layout.vault else ():
        message = "it cannot be read, so its templates and excluded files are taken for notes"
        yield Finding(IN_PLACE, "warn", file, None, message, "mend it, or save it from Obsidian")
    path = view.layout.settings
    listed = yaml_read.as_list(read_settings(view.layout, view.snapshot).get("documents"))
    found = [row.path for row in view.catalog.with_role(["document"])] if listed else []
    for typed in listed:
        if not (folder := plain_path(typed)):
            problem = "is outside the repository"
        elif not any(within(document, [folder]) for document in found):
            problem = "has no Markdown to read"
        else:
            continue
        line = key_line(view.text(path) or "", "documents")
        hint = "give each folder's path from the top of the repository"
        yield Finding(IN_PLACE, "warn", path, line, f"documents: {typed} {problem}", hint)


def dotted_files(view: View) -> Iterator[Finding]:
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
        if name[1:] in _INDEXES:
            found[row.path] = f"{folder}/{name[1:]}"
    return found
