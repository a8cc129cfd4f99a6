"""What a site may show. It may be published, so every screen is made from a view without the rest.

Only Health, History and Review know of the files that are left out, and `censor.py` hides them.
"""

import posixpath
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from brain_git.capabilities.usable import OWN_SKILLS
from brain_git.errors import BrainError
from brain_git.formats import privacy, redaction, skill, vault
from brain_git.formats.page import Page, Span
from brain_git.formats.text import count, slug, some
from brain_git.formats.vault import Vault
from brain_git.git.entries import within
from brain_git.git.folders import tracked_but_ignored
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.research import report
from brain_git.rules import secrets
from brain_git.site import comments
from brain_git.site.hiding import Without, redacted_since
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change
from brain_git.store.layout import AUTHORED, CLAUDE_SKILLS, READABLE, page_id
from brain_git.store.view import View


class Included(NamedTuple):
    """What the user has asked to see as well."""

    ignored: bool = False
    encrypted: bool = False
    private: bool = False


class Sharing:
    """One repository's files, sorted into what the site shows and what it leaves out."""

    def __init__(self, view: View, included: Included) -> None:
        self.included = included
        self._redacted = redacted_since(view)
        self.mask = secrets.mask(view)
        self.notes: list[str] = []
        """How much was left out, and which flag includes it."""
        self.left_out: set[str] = set()
        self.commented: dict[str, set[int]] = {}
        """The numbers of the lines that have a comment, by path."""
        if included.private:
            view = view.with_layout(view.layout.with_excluded_notes())
        if not included.ignored:
            view = self._without_untracked_ignored(view)
        self.whole = view
        """What the checks read. Without every page, the index and links would seem broken."""
        self.paths = view.snapshot.paths(*_folders(view))
        """Every file in the folders from which the site may show something."""
        self._vaults = _vaults(view, self.paths)
        if not included.ignored:
            self._leave_out_ignored()
        if not included.encrypted:
            encrypted = view.repo.filters.encrypted(self.paths)
            self._leave_out(encrypted, "encrypted in git", "--encrypted")
        if not included.private:
            self._leave_out(self._private(), "private or excluded", "--private")
            self._leave_out(self._named_after_comments(), "named after a comment", "--private")
        self._leave_out_secret_names()
        cuts = self._cuts()
        self._cut = set(cuts.edits)
        self.shown = view.after(cuts)
        """What every screen is made from."""

    def shows(self, path: str) -> bool:
        """Whether a file of the brain is in the site."""
        return path not in self.left_out

    def is_cut(self, path: str) -> bool:
        """Whether a page is shown without some of its text."""
        return path in self._cut

    def public(self, text: str, path: str) -> str:
        """Words about the page at a path, without their comments and secrets."""
        return self.mask.text(self.without_comments(text, path))

    def without_comments(self, text: str, path: str) -> str:
        """A text without its comments, read as if it stood in the file at a path."""
        return comments.without(text, self._comments(text, path))

    def _named_after_comments(self) -> set[str]:
        """The pages whose file name has a word that their title has only inside a comment."""
        paths = set()
        for path, data in self._texts.items():
            if b"%%" not in data:
                continue
            title = Page(data.decode(errors="replace")).title
            public_title = self.without_comments(title, path)
            commented_words = _words(title) - _words(public_title)
            if commented_words & _words(page_id(path)):
                paths.add(path)
        return paths

    def _leave_out(self, paths: Collection[str], why: str, flag: str) -> None:
        """Keep these files out of the site, with a note on the flag that includes them."""
        new = sorted(set(paths) - self.left_out)
        self.left_out.update(new)
        if new:
            self.notes.append(f"{why}, so not shown without {flag}: {some(new, 1)}")

    def _leave_out_secret_names(self) -> None:
        """Leave out the files with a secret in their name, which would become an address."""
        named = [path for path in self.paths if self.mask.text(path) != path]
        self.left_out.update(named)
        if named:
            self.notes.append(f"not shown for a secret in its name: {count(len(named), 'file')}")

    def _without_untracked_ignored(self, view: View) -> View:
        """The view without the files that git ignores and does not track."""
        work = view.snapshot
        if not isinstance(work, WorkTree):
            return view
        work.differing(_folders(view))  # This fills `work.ignored`.
        self.left_out |= _outside_installed_skills(view, work.ignored)
        return view.of(Without(work, set(self.left_out))) if self.left_out else view

    def _leave_out_ignored(self) -> None:
        """Leave out the ignored files that are tracked too, and name those worth reading."""
        view = self.whole
        tracked = tracked_but_ignored(view.repo, view.snapshot.tree, _folders(view))
        self.left_out |= _outside_installed_skills(view, set(tracked).intersection(self.paths))
        missed = sorted(path for path in self.left_out if _is_worth_reading(view, path))
        if missed:
            self.notes.append(f"ignored by git, so not shown without --ignored: {some(missed, 1)}")

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        """What each page and document says."""
        files = [(row.path, row.blob) for row in self.whole.catalog.with_role(READABLE)]
        contents = self.whole.snapshot.contents(files)
        return {path: data for (path, _), data in zip(files, contents, strict=True)}

    def _private(self) -> set[str]:
        """The files that a vault's settings or their own header keep from being published."""
        for settings in self._vaults:
            settings.require_readable()
        found = set(filter(self.is_excluded, self.paths))
        found.update(path for path, data in self._texts.items() if privacy.is_private(data))
        if not isinstance(self.whole.snapshot, WorkTree):  # The past obeys today's marks too.
            today = WorkTree(self.whole.repo)
            found.update(path for path in self._texts if is_marked(today, path))
        return found

    def is_excluded(self, path: str) -> bool:
        """Whether a vault's settings keep a file from being published."""
        return any(settings.is_private(path) for settings in self._vaults)

    def _cuts(self) -> Change:
        """Delete the files that are left out, and the comments and secrets of the others."""
        change = Change()
        for path in self.left_out.intersection(self.paths):
            change.delete(path)
        obsidian_comments = 0
        for path in self._texts.keys() - self.left_out:
            text = self._texts[path].decode(errors="surrogateescape")
            spans = self._comments(text, path)
            self.commented[path] = comments.lines(text, spans)
            obsidian_comments += sum(text.startswith("%%", start) for start, _ in spans)
            public = self._without_secrets(comments.without(text, spans))
            if public != text:
                change.write(path, public)
        if obsidian_comments:
            amount = count(obsidian_comments, "%% comment")
            self.notes.append(f"not shown without --private: {amount}")
        return change

    def _without_secrets(self, text: str) -> str:
        """Mask a page. Redacted text goes first, in the way that keeps a header readable."""
        if self._redacted:
            text = redaction.in_page(Page(text), self._redacted).text
        return self.mask.text(text)

    def _comments(self, text: str, path: str) -> list[Span]:
        """The comments to cut. `--private` keeps Obsidian's, which then show as text."""
        in_obsidian = any(settings.inside(path) is not None for settings in self._vaults)
        found = comments.spans(text, in_obsidian=in_obsidian)
        if self.included.private:
            return [span for span in found if not text.startswith("%%", span[0])]
        return found


def _words(text: str) -> set[str]:
    return set(slug(text).split("-")) - {""}


def is_marked(snapshot: Snapshot, path: str) -> bool:
    """Whether a file's header says that it is private."""
    return path.lower().endswith(".md") and privacy.is_private(snapshot.read(path) or b"")


def _vaults(view: View, paths: list[str]) -> list[Vault]:
    """The settings of each folder above these files that Obsidian has opened, then and now."""
    folders = {""}
    for parent in set(map(posixpath.dirname, paths)):
        folders.add(parent)
        folders.update(map(str, PurePosixPath(parent).parents))
    folders.discard(".")
    today = WorkTree(view.repo)
    vaults = []
    for folder in sorted(folders):
        settings = posixpath.join(folder, vault.SETTINGS)
        if folder in view.layout.editor_folders or (view.repo.top / settings).is_dir():
            vaults.append(vault.load(folder, today.read))
        if view.snapshot.exists(f"{settings}/app.json"):
            vaults.append(vault.load(folder, view.snapshot.read))
    return list(dict.fromkeys(vaults))


def _outside_installed_skills(view: View, paths: set[str]) -> set[str]:
    """Those of the paths that are in no installed skill, which the lock gives to every clone."""
    if not paths:
        return set()
    folders = _installed_skills(view)
    if not folders:
        return set(paths)
    return {path for path in paths if not within(path, folders)}


def _is_worth_reading(view: View, path: str) -> bool:
    """Whether a reader might miss a file in the site."""
    layout = view.layout
    return (
        layout.role(path) in (*AUTHORED, "document")
        or (within(path, [layout.path(OWN_SKILLS)]) and path.endswith(".md"))
        or path.endswith((f"/{skill.FILE}", f"/{report.FILE}"))
    )


def _folders(view: View) -> list[str]:
    """Every folder from which the site may show something."""
    layout = view.layout
    skills = [layout.path("skills"), CLAUDE_SKILLS]
    with suppress(BrainError):  # Then the site shows no skill, and says why.
        skills.append(Inventory(view).folder)
    return [*layout.folders, *layout.documents, layout.state, report.FOLDER, *skills]


def _installed_skills(view: View) -> list[str]:
    """The folders of the skills in the lock; none if it cannot be read."""
    inventory = Inventory(view)
    with suppress(BrainError):
        return [inventory.folder_of(name) for name in inventory.lock.installed]
    return []
