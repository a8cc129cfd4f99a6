"""What a site may show. It may be published, so every screen is made from a view without the rest.

Only Health, History and Review know of the files that are left out, and `Sharing` censors those.
"""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from brain_git.audit import doctor_vanished
from brain_git.audit.doctor import examine
from brain_git.audit.examination import Examination
from brain_git.capabilities.usable import OWN_SKILLS
from brain_git.errors import BrainError
from brain_git.findings import Finding
from brain_git.formats import privacy, redaction, skill, vault
from brain_git.formats.page import Page, Span
from brain_git.formats.text import count, slug, some
from brain_git.formats.vault import Vault
from brain_git.git import log
from brain_git.git.entries import within
from brain_git.git.folders import tracked_but_ignored
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.history.log import LoggedCommit
from brain_git.research import report
from brain_git.rules import secrets
from brain_git.rules.redacted import Redacted
from brain_git.site import comments
from brain_git.site.hiding import Without, redacted_since
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change
from brain_git.store.layout import AUTHORED, CLAUDE_SKILLS, READABLE, page_id
from brain_git.store.view import View, at_each

_LEFT_OUT = "this is about something that the site leaves out"


class Included(NamedTuple):
    """What the user has asked to see as well."""

    ignored: bool = False
    encrypted: bool = False
    private: bool = False


class _Said(NamedTuple):
    """A commit's subject, and the files that it may be about."""

    id: str
    subject: str
    paths: list[str]


class Sharing:
    """One repository's files, sorted into what the site shows and what it leaves out."""

    def __init__(self, view: View, included: Included) -> None:
        self._included = included
        self._redacted = redacted_since(view)
        self.mask = secrets.mask(view)
        self.notes: list[str] = []
        """How much was left out, and which flag includes it."""
        self._left_out: set[str] = set()
        self._commented: dict[str, set[int]] = {}
        """The numbers of the lines that have a comment, by path."""
        if included.private:
            view = view.with_layout(view.layout.with_excluded_notes())
        if not included.ignored:
            view = self._without_untracked_ignored(view)
        self.whole = view
        """What the checks read. Without every page, the index and links would seem broken."""
        self._paths = view.snapshot.paths(*_folders(view))
        self._vaults = _vaults(view, self._paths)
        if not included.ignored:
            self._leave_out_ignored()
        if not included.encrypted:
            encrypted = view.repo.filters.encrypted(self._paths)
            self._leave_out(encrypted, "encrypted in git", "--encrypted")
        if not included.private:
            self._leave_out(self._private(), "private or excluded", "--private")
            self._leave_out(self._named_after_comments(), "named after a comment", "--private")
        self._leave_out_secret_names()
        cuts = self._cuts()
        self._cut = set(cuts.edits)
        self.shown = view.after(cuts)
        """What every screen is made from."""

    def health(self) -> Examination:
        """The checks of the files. A site says nothing of this machine's hooks and keys.

        Nor does it look for vanished names, since such a finding may name any file or commit.
        """
        found = examine(self.whole, machine=False, skip=[doctor_vanished.CHECK])
        return replace(found, findings=list(map(self._censored, found.findings)))

    def history(self, records: list[LoggedCommit]) -> list[LoggedCommit]:
        """The commits, newest first, without the subjects that may tell of what is left out."""
        said = [_Said(record.commit, record.subject, record.paths) for record in records]
        subjects = self._censored_subjects(said, set())
        censored = []
        for record in records:
            subject = subjects[record.commit]
            censored.append(record._replace(subject=subject, summary=subject))
        return censored

    def subjects(self, commits: Collection[str]) -> dict[str, str]:
        """The subject of each of these commits, censored as in `history`."""
        if not commits:
            return {}
        redacted = Redacted(self.whole)
        said = []
        for commit_id in sorted(commits):
            for commit in log.commits(self.whole.repo, commit_id, limit=1, merges="as one change"):
                said.append(_Said(commit.id, redacted.hide(commit.subject), commit.paths))
        touched = sorted({path for commit in said for path in commit.paths})
        unnamed = set(touched).difference(self.nameable(touched))
        subjects: dict[str, str] = {}
        for one in said:  # Singly, or code that once changed beside a private note stays hidden.
            subjects |= self._censored_subjects([one], unnamed)
        return subjects

    def shows(self, path: str) -> bool:
        """Whether a file of the brain is in the site."""
        return path not in self._left_out

    def is_cut(self, path: str) -> bool:
        """Whether a page is shown without some of its text."""
        return path in self._cut

    def public(self, text: str, path: str) -> str:
        """Words about the page at a path, without their comments and secrets."""
        return self.mask.text(comments.without(text, self._comments(text, path)))

    def nameable(self, paths: Sequence[str]) -> list[str]:
        """Those of the code's files that the site may name. The same rules hold as for pages."""
        repo = self.whole.repo
        hidden = self._left_out.intersection(paths)
        if paths and not self._included.encrypted:
            hidden.update(repo.filters.encrypted(paths))
        if paths and not self._included.ignored:
            hidden.update(self._tracked_but_ignored.intersection(paths))
        if not self._included.private:
            hidden.update(filter(self._is_excluded, paths))
            hidden.update(path for path in paths if _is_marked(self.whole.snapshot, path))
        return [path for path in paths if path not in hidden]

    @cached_property
    def _tracked_but_ignored(self) -> set[str]:
        return set(tracked_but_ignored(self.whole.repo, self.whole.snapshot.tree, []))

    def unless_telling(self, subject: str) -> str:
        """A commit's subject without comments, or a stand-in if it names what is left out."""
        public = comments.without(subject, self._comments(subject, ""))
        return f"({_LEFT_OUT})" if self._names_one(public) else public

    def _censored_subjects(self, commits: list[_Said], unnamed: set[str]) -> dict[str, str]:
        """The subject to show for each commit. `unnamed` has files to hide beside the brain's."""
        present = set(self._paths)
        hidden = self._left_out | unnamed
        subjects = {}
        for commit in commits:
            deleted = set(commit.paths) - present
            if hidden.intersection(commit.paths) or self._were_private(commit.id, deleted):
                hidden |= deleted  # One of them may be an earlier name of the file.
                subjects[commit.id] = f"({_LEFT_OUT})"
            else:
                subjects[commit.id] = self.unless_telling(commit.subject)
        return subjects

    def _named_after_comments(self) -> set[str]:
        """The pages whose file name has a word that their title has only inside a comment."""
        paths = set()
        for path, data in self._texts.items():
            if b"%%" not in data:
                continue
            title = Page(data.decode(errors="replace")).title
            public_title = comments.without(title, self._comments(title, path))
            if (_words(title) - _words(public_title)) & _words(page_id(path)):
                paths.add(path)
        return paths

    def _leave_out(self, paths: Collection[str], why: str, flag: str) -> None:
        """Keep these files out of the site, with a note on the flag that includes them."""
        new = sorted(set(paths) - self._left_out)
        self._left_out.update(new)
        if new:
            self.notes.append(f"{why}, so not shown without {flag}: {some(new, 1)}")

    def _leave_out_secret_names(self) -> None:
        """Leave out the files with a secret in their name, which would become an address."""
        named = [path for path in self._paths if self.mask.text(path) != path]
        self._left_out.update(named)
        if named:
            self.notes.append(f"not shown for a secret in its name: {count(len(named), 'file')}")

    def _without_untracked_ignored(self, view: View) -> View:
        """The view without the files that git ignores and does not track."""
        work = view.snapshot
        if not isinstance(work, WorkTree):
            return view
        work.differing(_folders(view))  # This fills `work.ignored`.
        self._left_out |= _outside_installed_skills(view, work.ignored)
        return view.of(Without(work, set(self._left_out))) if self._left_out else view

    def _leave_out_ignored(self) -> None:
        """Leave out the ignored files that are tracked too, and name those worth reading."""
        view = self.whole
        tracked = tracked_but_ignored(view.repo, view.snapshot.tree, _folders(view))
        self._left_out |= _outside_installed_skills(view, set(tracked).intersection(self._paths))
        missed = sorted(path for path in self._left_out if _is_worth_reading(view, path))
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
        found = set(filter(self._is_excluded, self._paths))
        found.update(path for path, data in self._texts.items() if privacy.is_private(data))
        if not isinstance(self.whole.snapshot, WorkTree):  # The past obeys today's marks too.
            today = WorkTree(self.whole.repo)
            found.update(path for path in self._texts if _is_marked(today, path))
        return found

    def _is_excluded(self, path: str) -> bool:
        """Whether a vault's settings keep a file from being published."""
        return any(settings.is_private(path) for settings in self._vaults)

    def _were_private(self, commit: str, deleted: set[str]) -> bool:
        """Whether one of a commit's files that are gone by now was private at that commit."""
        if self._included.private or not deleted:
            return False
        if any(map(self._is_excluded, deleted)):
            return True
        for view in at_each(self.whole, [commit, f"{commit}^"]):
            if any(_is_marked(view.snapshot, path) for path in deleted):
                return True
        return False

    def _cuts(self) -> Change:
        """Delete the files that are left out, and the comments and secrets of the others."""
        change = Change()
        for path in self._left_out.intersection(self._paths):
            change.delete(path)
        obsidian_comments = 0
        for path in self._texts.keys() - self._left_out:
            text = self._texts[path].decode(errors="surrogateescape")
            spans = self._comments(text, path)
            self._commented[path] = comments.lines(text, spans)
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
        if self._included.private:
            return [span for span in found if not text.startswith("%%", span[0])]
        return found

    def _censored(self, finding: Finding) -> Finding:
        """The finding without whatever it quotes or names of what the site leaves out."""
        blank = replace(finding, message=_LEFT_OUT, hint="run `git brain doctor`")
        path = finding.path or ""
        is_excluded = not self._included.private and self._is_excluded(path)
        if path in self._left_out or is_excluded:
            return replace(blank, path=None, line=None)
        if finding.line in self._commented.get(path, ()) or self._names_one(finding.message):
            return blank
        if self._names_one(finding.hint):
            return replace(finding, hint=blank.hint)
        return finding

    def _names_one(self, text: str) -> bool:
        """Whether a text has the name of a file that is left out, as whole words."""
        words = slug(text).split("-")
        for length, names in self._names.items():
            for start in range(len(words)):
                if "-".join(words[start : start + length]) in names:
                    return True
        return False

    @cached_property
    def _names(self) -> dict[int, set[str]]:
        """The names that only left-out files have, by their number of words."""
        shown = {_name(path) for path in self._paths if path not in self._left_out}
        worth_naming = (path for path in self._left_out if path.lower().endswith(vault.FORMATS))
        names = defaultdict(set)
        for name in set(map(_name, worth_naming)) - shown - {""}:
            names[name.count("-") + 1].add(name)
        return names


def _name(path: str) -> str:
    """The slug by which a text may mention a file."""
    is_markdown = path.lower().endswith(".md")
    return slug(page_id(path) if is_markdown else posixpath.basename(path))


def _words(text: str) -> set[str]:
    return set(slug(text).split("-")) - {""}


def _is_marked(snapshot: Snapshot, path: str) -> bool:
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
