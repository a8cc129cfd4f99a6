"""The reason behind each commit that is shown, quoted from wherever its author left it.

That is its message, its merge, the remarks that it added to files, and any fetched discussion.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from brain_git.code import undo_lines
from brain_git.formats import message, remarks
from brain_git.formats.remarks import Remark
from brain_git.formats.text import one_line
from brain_git.git import forge, patches
from brain_git.git.additions import Addition, additions
from brain_git.git.blame import Stretch
from brain_git.git.log import Commit
from brain_git.recall import quotes
from brain_git.recall.quotes import Passage
from brain_git.rules.redacted import Redacted
from brain_git.search import commits, discussions
from brain_git.search.commits import PastCommit, Quote
from brain_git.search.discussions import Post
from brain_git.write.quoting import mask
from brain_git.write.workspace import Workspace

Shown = TypeVar("Shown", bound=PastCommit)

_MOST_COMMITS = 20
"""The files of only so many commits are read."""
_MOST_FILES = 20
_FEW_FILES = 4
"""In a larger commit, source files other than those asked about are not read."""
_MOST_REMARKS = 200
_MOST_LINKS = 3
_MOST_ENTRIES = 3
"""A commit that adds more to a changelog than this is a release, or does many things."""
_NEAR = 4
"""A remark within so many lines of some code is about that code."""
_SUBJECT_WIDTH = 120
_FULL_COMMIT_ID = r"\b([0-9a-f]{7})[0-9a-f]{33,57}\b"

# A passage's head start, by where it stands. From 1 up, that alone gets it shown.
_IN_MESSAGE = 1.6
_IN_MERGE = 1.3
_IN_POST = 1.2
_IN_SQUASHED_BODY = 0.75
_IN_SQUASHED_SUBJECT = 0.3
_IN_CHANGELOG = 1.4
_IN_RELEASE_NOTES = 0.1
_IN_CODE = 0.6
"""It is shared among the remarks that one file gained."""

# What is added to that for a remark in code.
_IF_COMMENT = 0.2
_IF_NEAR = 1
_IF_FILE_ASKED = 0.2
_IF_OTHER_SOURCE = -0.5


class Focus(NamedTuple):
    """What was asked."""

    text: str = ""
    """The question, or the lines of code."""
    names: frozenset[str] = frozenset()
    """The names of the files, without their folders."""
    stretches: Mapping[str, Sequence[Stretch]] = MappingProxyType({})
    """Where the lines of code stood in each commit that wrote them, by its id."""


class Reasons:
    """Finds the quotes and links of commits."""

    def __init__(self, workspace: Workspace, redacted: Redacted) -> None:
        self._repo = workspace.home
        self._redacted = redacted
        self._mask = mask(workspace)
        self._forge = forge.of(self._repo)
        self.posts = discussions.kept(self._repo)

    def hide(self, text: str) -> str:
        """A text without secrets and what was redacted. Do this before it is cut."""
        return self._mask.text(self._redacted.hide(text))

    def added_to(self, shown: Sequence[Shown], focus: Focus) -> list[Shown]:
        """The commits, each with its quotes and links."""
        first = shown[:_MOST_COMMITS]
        ids = [commit.commit for commit in first]
        ids += [commit.reverted_by for commit in first if commit.reverted_by]
        whole = {commit.id: commit for commit in patches.read(self._repo, ids)}
        listed = {commit.commit for commit in shown}
        explained = []
        for commit in shown:
            passages = list(_of_message(self.hide(commit.reason)))
            if commit.commit in whole:
                passages += self._of_files(whole[commit.commit], focus)
            passages += map(self._of_post, self.posts.get(commit.commit, []))
            chosen = quotes.choose(passages, commit.subject, focus.text)
            links = self._links(commit, chosen)
            if commit.reverted_by in whole and commit.reverted_by not in listed:
                chosen.insert(0, self._undoing(whole[commit.reverted_by], commit, focus))
            explained.append(replace(commit, quotes=chosen, links=links))
        return explained

    def _undoing(self, undoer: Commit, undone: PastCommit, focus: Focus) -> Quote:
        """The subject of the commit that took another back, and the best of its own reasons."""
        subject = self.hide(undoer.subject)
        body = re.sub(r"This reverts commit \w+\.?", "", message.said(self.hide(undoer.body)))
        passages = [*_of_message(body), *self._of_files(undoer, Focus(names=focus.names))]
        text = f"{undoer.time.date()} {one_line(subject, _SUBJECT_WIDTH)}"
        for quote in quotes.choose(passages, subject, f"{undone.subject} {focus.text}")[:1]:
            text += f" · {quote.text}"
        return Quote("undoing", undoer.id[:7], text)

    def _of_files(self, commit: Commit, focus: Focus) -> Iterator[Passage]:
        """The remarks that a commit added to its files."""
        if not commit.parents and len(commit.changes) > _MOST_FILES:
            return
        stretches = focus.stretches.get(commit.id, [])
        names = focus.names | {_name(stretch.path) for stretch in stretches}
        for addition in additions(self._repo, commit, _paths_to_read(commit, names)):
            added = _added_remarks(addition)
            here = [stretch for stretch in stretches if stretch.path == addition.path]
            place = one_line(addition.path.encode(errors="replace").decode())
            lines = [*addition.text.split("\n"), ""]
            for remark in added[:_MOST_REMARKS]:
                head_start = _head_start(remark, len(added), here)
                if names and remark.source != "changelog":
                    head_start += _file_bonus(addition.path, names)
                code_below = lines[remark.last] if remark.source == "comment" else ""
                yield Passage(remark.source, place, self.hide(remark.text), head_start, code_below)

    def _of_post(self, post: Post) -> Passage:
        """A fetched post as a passage, without its code and its secrets."""
        text = quotes.without_code(self.hide(post.text))
        return Passage(post.source, post.address, text, _IN_POST)

    def _links(self, commit: PastCommit, chosen: list[Quote]) -> list[str]:
        """The addresses of the issues and pull requests that a commit or its changelog names."""
        if not self._forge:
            return []
        texts = [commit.subject, commit.reason]
        texts += [quote.text for quote in chosen if quote.source == "changelog"]
        pointers = self._forge.pointers("\n".join(texts))
        return [self._forge.address(pointer) for pointer in pointers[:_MOST_LINKS]]


def _of_message(reason: str) -> Iterator[Passage]:
    """The passages of a commit's message and of its merge's."""
    reason = re.sub(_FULL_COMMIT_ID, r"\1", reason)
    own, _, merged = reason.partition(commits.MERGED_WITH)
    preamble, drafts = message.split_squash(own)
    yield Passage("message", "", preamble, _IN_MESSAGE)
    for draft in drafts:
        subject, _, body = draft.partition("\n\n")
        yield Passage("message", "", subject, _IN_SQUASHED_SUBJECT)
        yield Passage("message", "", body, _IN_SQUASHED_BODY)
    yield Passage("merge", "", merged, _IN_MERGE)


def _paths_to_read(commit: Commit, names: frozenset[str]) -> list[str]:
    """The files of a commit in which to look for remarks: those asked about, then changelogs."""
    paths = list(filter(_is_worth_reading, commit.paths))
    if names and len(paths) > _FEW_FILES:
        paths = [path for path in paths if _name(path) in names or not commits.is_source(path)]
    paths.sort(key=lambda path: (_name(path) not in names, not remarks.is_changelog(path)))
    return paths[:_MOST_FILES]


def _is_worth_reading(path: str) -> bool:
    """Whether a file is a changelog, or code that is neither generated nor vendored."""
    if remarks.is_changelog(path):
        return True
    return remarks.knows_comments_of(path) and undo_lines.kind(path) != "other"


def _added_remarks(addition: Addition) -> list[Remark]:
    """The remarks of which a commit wrote most, and the paragraphs that it added to the others."""
    added = []
    for remark in remarks.remarks(addition.path, addition.text):
        is_new = [number in addition.lines for number in range(remark.first, remark.last + 1)]
        if sum(is_new) > len(is_new) / 2:
            added.append(remark)
        elif any(is_new):
            added += _added_paragraphs(remark, addition.lines)
    return added


def _added_paragraphs(remark: Remark, added: set[int]) -> Iterator[Remark]:
    """The paragraphs of a remark that are mostly among the added lines."""
    for match in re.finditer(r"(?:.*\S.*\n?)+", remark.text):
        first = remark.first + remark.text.count("\n", 0, match.start())
        numbers = range(first, first + len(match[0].splitlines()))
        if len(added.intersection(numbers)) > len(numbers) / 2:
            yield Remark(remark.source, first, numbers[-1], match[0])


def _head_start(remark: Remark, remark_count: int, stretches: Sequence[Stretch]) -> float:
    """A remark's first score: by its kind, by how few its file gained, and by its nearness."""
    if remark.source == "changelog":
        return _IN_CHANGELOG if remark_count <= _MOST_ENTRIES else _IN_RELEASE_NOTES
    head_start = _IN_CODE / remark_count
    if remark.source == "comment":
        head_start += _IF_COMMENT
    if any(_is_near(remark, stretch) for stretch in stretches):
        head_start += _IF_NEAR
    return head_start


def _is_near(remark: Remark, stretch: Stretch) -> bool:
    end = stretch.first + stretch.length
    return remark.first - _NEAR < end and stretch.first <= remark.last + _NEAR


def _file_bonus(path: str, names: frozenset[str]) -> float:
    """What a remark gains for being in a file that was asked about, or loses in other code."""
    if _name(path) in names:
        return _IF_FILE_ASKED
    if commits.is_source(path):
        return _IF_OTHER_SOURCE
    return 0


def _name(path: str) -> str:
    return path.rpartition("/")[2]
