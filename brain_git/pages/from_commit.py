"""`create-page --from`: the title, reason and anchors that a commit gives a new page."""

import re
from collections.abc import Sequence

from brain_git.code import symbols, touched
from brain_git.errors import NotFoundError, UsageError
from brain_git.formats import links, message, revert_message
from brain_git.formats.markdown import literal_spans
from brain_git.git import log, revisions
from brain_git.git.log import Commit
from brain_git.pages import revert_rule
from brain_git.pages.code_edits import CodeEdit, edits_of, text_of
from brain_git.store.view import View

_MOST_ANCHORS = 10
_TYPE = r"(?i)^(?:fix|feat|perf|refactor|chore|build|ci|docs|test|style)(?:\((.*?)\))?!?: +"
_MISREAD_IN_ANCHOR = r"[*?,\\]|::"
"""A path with one of these would not be taken literally as an anchor."""


class SourceCommit:
    """A commit as the source of a page."""

    def __init__(self, view: View, revision: str) -> None:
        repo = view.home
        commit = repo.resolve(revision.strip())
        if not commit:
            raise revisions.unknown(repo, revision, "a commit", "HEAD, or a commit's id")
        if commit in revisions.shallow_edges(repo):
            raise NotFoundError(f"this clone lacks the parent of {commit[:7]}", revisions.DEEPEN)
        [self._commit] = log.commits(repo, commit, limit=1, merges="as one change")
        if self._commit.operation:
            raise UsageError(
                f"{self._commit.label} changes the brain itself",
                "name a commit to the code; `git log --oneline` lists them",
            )
        self._view = view
        self._subject, self._body = _wording(view, self._commit)
        self._edits = edits_of(view, self._commit)
        self.source = f"commit {commit}"
        self.is_revert = message.is_revert(self._subject, self._body)

    @property
    def title(self) -> str:
        """The subject without its type and its pull request's number."""
        reverted = revert_message.parse(self._subject).stated_subject
        if reverted:
            original = revert_message.parse(reverted).stated_subject
            if original:
                return f"Brought back: {_as_title(original)}"
            return f"Taken back: {_as_title(reverted)}"
        return _as_title(self._subject)

    @property
    def reason(self) -> str:
        """What the message says beyond its subject. Empty if it only points elsewhere."""
        said = message.said(self._body)
        if not re.search(r"\w", message.prose(said)):
            return ""
        return _without_page_links(said)

    def anchors(self) -> list[str]:
        """The symbols that the commit touched and that are still there; else its files."""
        files = []
        narrow = []
        for edit in self._edits:
            today = text_of(self._view.code, edit.path)
            if today is None or re.search(_MISREAD_IN_ANCHOR, edit.path):
                continue
            files.append(edit.path)
            names = _touched_names(edit, today)
            narrow += [f"{edit.path}::{name}" for name in names] or [edit.path]
        if len(narrow) <= _MOST_ANCHORS:
            return narrow
        return files if len(files) <= _MOST_ANCHORS else []

    def advice(self, page: str, globs: Sequence[str]) -> str:
        """For a revert, a note on the rule that would keep the change out of these anchors."""
        return revert_rule.advice(self._view, self._commit.id, self._edits, page, globs)


def _wording(view: View, commit: Commit) -> tuple[str, str]:
    """A commit's subject and body. A merge that lacks either gets that of its branch's tip."""
    if not commit.is_merge:
        return commit.subject, commit.body
    text = message.of_merge(commit.subject, commit.body).text
    subject, _, body = text.partition("\n")
    last = log.read(view.home, commit.parents[1])
    return subject or last.subject, body.strip() or last.body


def _as_title(subject: str) -> str:
    """A subject without its number, and with `fix(etag): ` as `etag: `."""
    text = revert_message.without_pull_number(subject.strip())
    typed = re.match(_TYPE, text)
    if not typed:
        return text
    rest = text[typed.end() :]
    return f"{typed[1]}: {rest}" if typed[1] else rest


def _without_page_links(text: str) -> str:
    """Escape whatever a page would read as a link, such as a shell's `[[ -f x ]]`."""
    if not links.find(text):
        return text
    literal = literal_spans(text)

    def escaped(match: re.Match[str]) -> str:
        if any(start <= match.start() < end for start, end in literal):
            return match[0]
        return match[0].replace("[", "\\[").replace("(", "\\(")

    return re.sub(r"\[\[|\]\((?!https?:)", escaped, text)


def _touched_names(edit: CodeEdit, today: str) -> list[str]:
    """The definitions that an edit changed, of those that the file has today."""
    changed = touched.definitions(edit.path, edit.old, _not_blank(edit.old, edit.removed))
    changed += touched.definitions(edit.path, edit.new, _not_blank(edit.new, edit.added))
    present = symbols.names(edit.path, today.encode(errors="replace"))
    return list(dict.fromkeys(one.name for one in changed if one.name in present))


def _not_blank(text: str, numbers: list[int]) -> list[int]:
    """The line numbers without those of the text's blank lines."""
    lines = text.split("\n")
    return [number for number in numbers if lines[number - 1].strip()]
