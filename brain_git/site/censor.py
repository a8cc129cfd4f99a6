"""Findings, commits and file names as a site may show them.

Health, History and Review are made from all of the repository, so each of their texts passes here.
"""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from brain_git.audit import doctor_vanished
from brain_git.audit.doctor import examine
from brain_git.audit.examination import Examination
from brain_git.findings import Finding
from brain_git.formats import vault
from brain_git.formats.text import slug
from brain_git.git import log
from brain_git.git.folders import tracked_but_ignored
from brain_git.history.log import LoggedCommit
from brain_git.rules.redacted import Redacted
from brain_git.site.sharing import Sharing, is_marked
from brain_git.store.layout import page_id
from brain_git.store.view import at_each

_LEFT_OUT = "this is about something that the site leaves out"


class _Said(NamedTuple):
    """A commit's subject, and the files that it may be about."""

    id: str
    subject: str
    paths: list[str]


class Censor:
    """Hides from findings and commits whatever tells of the files that `sharing` leaves out."""

    def __init__(self, sharing: Sharing) -> None:
        self.sharing = sharing
        self._whole = sharing.whole

    def health(self) -> Examination:
        """The checks of the files. A site says nothing of this machine's hooks and keys.

        Nor does it look for vanished names, since such a finding may name any file or commit.
        """
        found = examine(self._whole, machine=False, skip=[doctor_vanished.CHECK])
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
        redacted = Redacted(self._whole)
        said = []
        for commit_id in sorted(commits):
            for commit in log.commits(self._whole.repo, commit_id, limit=1, merges="as one change"):
                said.append(_Said(commit.id, redacted.hide(commit.subject), commit.paths))
        touched = sorted({path for commit in said for path in commit.paths})
        unnamed = set(touched).difference(self.nameable(touched))
        subjects: dict[str, str] = {}
        # Judge each alone. Together, one commit of code and a private note would hide others.
        for one in said:
            subjects |= self._censored_subjects([one], unnamed)
        return subjects

    def nameable(self, paths: Sequence[str]) -> list[str]:
        """Those of the code's files that the site may name. The same rules hold as for pages."""
        repo = self._whole.repo
        hidden = self.sharing.left_out.intersection(paths)
        if paths and not self.sharing.included.encrypted:
            hidden.update(repo.filters.encrypted(paths))
        if paths and not self.sharing.included.ignored:
            hidden.update(self._tracked_but_ignored.intersection(paths))
        if not self.sharing.included.private:
            hidden.update(filter(self.sharing.is_excluded, paths))
            hidden.update(path for path in paths if is_marked(self._whole.snapshot, path))
        return [path for path in paths if path not in hidden]

    @cached_property
    def _tracked_but_ignored(self) -> set[str]:
        """The files anywhere in the repository that are committed though git ignores them."""
        return set(tracked_but_ignored(self._whole.repo, self._whole.snapshot.tree, []))

    def unless_telling(self, subject: str) -> str:
        """A commit's subject without comments, or a stand-in if it names what is left out."""
        public = self.sharing.without_comments(subject, "")
        return f"({_LEFT_OUT})" if self._names_left_out(public) else public

    def _censored_subjects(self, commits: list[_Said], unnamed: set[str]) -> dict[str, str]:
        """The subject to show for each commit, by its id. `unnamed` has further files to hide."""
        present = set(self.sharing.paths)
        hidden = self.sharing.left_out | unnamed
        subjects = {}
        for commit in commits:
            deleted = set(commit.paths) - present
            if hidden.intersection(commit.paths) or self._were_private(commit.id, deleted):
                hidden |= deleted  # One of them may be an earlier name of the file.
                subjects[commit.id] = f"({_LEFT_OUT})"
            else:
                subjects[commit.id] = self.unless_telling(commit.subject)
        return subjects

    def _were_private(self, commit: str, deleted: set[str]) -> bool:
        """Whether one of a commit's files that are gone by now was private at that commit."""
        if self.sharing.included.private or not deleted:
            return False
        if any(map(self.sharing.is_excluded, deleted)):
            return True
        for view in at_each(self._whole, [commit, f"{commit}^"]):
            if any(is_marked(view.snapshot, path) for path in deleted):
                return True
        return False

    def _censored(self, finding: Finding) -> Finding:
        """The finding without whatever it quotes or names of what the site leaves out."""
        blank = replace(finding, message=_LEFT_OUT, hint="run `git brain doctor`")
        path = finding.path or ""
        is_excluded = not self.sharing.included.private and self.sharing.is_excluded(path)
        if path in self.sharing.left_out or is_excluded:
            return replace(blank, path=None, line=None)
        is_in_comment = finding.line in self.sharing.commented.get(path, ())
        if is_in_comment or self._names_left_out(finding.message):
            return blank
        if self._names_left_out(finding.hint):
            return replace(finding, hint=blank.hint)
        return finding

    def _names_left_out(self, text: str) -> bool:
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
        shown = {_name(path) for path in self.sharing.paths if path not in self.sharing.left_out}
        worth_naming = (
            path for path in self.sharing.left_out if path.lower().endswith(vault.FORMATS)
        )
        names = defaultdict(set)
        for name in set(map(_name, worth_naming)) - shown - {""}:
            names[name.count("-") + 1].add(name)
        return names


def _name(path: str) -> str:
    """The slug by which a text may mention a file."""
    is_markdown = path.lower().endswith(".md")
    return slug(page_id(path) if is_markdown else posixpath.basename(path))
