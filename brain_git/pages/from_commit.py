"""What a commit gives a new page: a title, a reason, anchors, and for a revert a rule."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from brain_git.code import anchors, covers, patterns, symbols, touched, undo_lines
from brain_git.code.pattern_files import File, UnsearchableError
from brain_git.errors import NotFoundError, UsageError
from brain_git.formats import links, message, revert_message
from brain_git.formats.markdown import literal_spans
from brain_git.formats.page_rules import FORBID, REQUIRE
from brain_git.formats.text import clean, one_line
from brain_git.git import log, revisions, text_diff
from brain_git.git.entries import EXECUTABLE, FILE
from brain_git.git.log import Commit
from brain_git.git.snapshot import Snapshot
from brain_git.store.view import View

_MOST_FILES = 100
_MOST_ANCHORS = 10
_MOST_TRIES = 20
_MAX_BYTES = 1_000_000
_LINE_LENGTHS = range(12, 160)
"""A shorter line could come back by chance, and a longer one is no rule that a person reads."""
_TYPE = r"(?i)^(?:fix|feat|perf|refactor|chore|build|ci|docs|test|style)(?:\((.*?)\))?!?: +"
_CALLEE = r"(?<![\w.$])([^\W\d]\w*(?:\.\w+)*)\("


class Edit(NamedTuple):
    """One file of a commit."""

    path: str
    old: str
    new: str
    removed: list[int]
    added: list[int]
    """The numbers of lines, from 1."""


class Origin:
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
        self._edits = _edits(view, self._commit)
        self.source = f"commit {commit}"
        self.is_revert = message.is_revert(self._subject, self._body)

    @property
    def title(self) -> str:
        """The subject without its type and its pull request's number."""
        reverted = revert_message.parse(self._subject).stated_subject
        if reverted:
            original = revert_message.parse(reverted).stated_subject
            if original:
                return f"Brought back: {_bare(original)}"
            return f"Taken back: {_bare(reverted)}"
        return _bare(self._subject)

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
            today = self._today(edit.path)
            if today is None or re.search(r"[*?,\\]|::", edit.path):
                continue
            files.append(edit.path)
            names = _touched_names(edit, today)
            narrow += [f"{edit.path}::{name}" for name in names] or [edit.path]
        if len(narrow) <= _MOST_ANCHORS:
            return narrow
        return files if len(files) <= _MOST_ANCHORS else []

    def advice(self, page: str, globs: Sequence[str]) -> str:
        """For a revert, the command that gives a page with these anchors a rule against it."""
        for kind, pattern in self._rules(globs or ["**"]):
            summary = f"Keep out what {self._commit.id[:7]} took back"
            command = shlex.join(["update-truth", page, f"--{kind}", pattern, "--summary", summary])
            return f"this rule would keep the change out: git brain {command}"
        return "no rule was found that would keep the change out; `--forbid` takes one of your own"

    def _rules(self, globs: Sequence[str]) -> Iterator[tuple[str, str]]:
        """The rules that the code before the commit breaks, and that today's code keeps."""
        for kind in (FORBID, REQUIRE):
            for edit in self._edits:
                within = anchors.matching(globs, edit.path)
                before = File(edit.path, edit.old)
                today = File(edit.path, self._today(edit.path) or "")
                if kind == FORBID:
                    having, lacking = before, today
                    candidates = _candidates(edit.path, edit.old, edit.removed)
                else:
                    having, lacking = today, before
                    candidates = _candidates(edit.path, edit.new, edit.added)
                for pattern in candidates:
                    if _tells_apart(pattern, having, lacking, within):
                        yield kind, pattern

    def _today(self, path: str) -> str | None:
        return _text(self._view.code, path)


def _wording(view: View, commit: Commit) -> tuple[str, str]:
    """A commit's subject and body. A merge gives its own text, or else its branch's last one."""
    if not commit.is_merge:
        return commit.subject, commit.body
    text = message.without_origin(message.of_merge(commit.subject, commit.body))
    subject, _, body = text.partition("\n")
    last = log.read(view.home, commit.parents[1])
    return subject or last.subject, body.strip() or last.body


def _bare(subject: str) -> str:
    """A subject without its number, and with `fix(etag): ` as `etag: `."""
    text = revert_message.without_pull_number(subject.strip())
    typed = re.match(_TYPE, text)
    if not typed:
        return text
    rest = text[typed.end() :]
    return f"{typed[1]}: {rest}" if typed[1] else rest


def _without_page_links(text: str) -> str:
    """The text with a backslash in what would be read as a link, such as a shell's `[[ -f x ]]`."""
    if not links.find(text):
        return text
    literal = literal_spans(text)

    def escaped(match: re.Match[str]) -> str:
        if any(start <= match.start() < end for start, end in literal):
            return match[0]
        return match[0].replace("[", "\\[").replace("(", "\\(")

    return re.sub(r"\[\[|\]\((?!https?:)", escaped, text)


def _edits(view: View, commit: Commit) -> list[Edit]:
    """The commit's edits to source code; failing those, to settings, or to any other file."""
    paths = [path for path in commit.paths if covers.is_code(view, path)]
    for kind in ("source", "setting"):
        of_kind = [path for path in paths if undo_lines.kind(path) == kind]
        if of_kind:
            paths = of_kind
            break
    if len(paths) > _MOST_FILES:
        return []
    before = Snapshot(view.home, revisions.tree_of(view.home, commit.first_parent))
    after = Snapshot(view.home, commit.tree)
    old = {path: _text(before, path) or "" for path in paths}
    new = {path: _text(after, path) or "" for path in paths}
    edits = []
    for pair in text_diff.compare(old, new):
        path = pair.new or pair.old or ""
        edit = Edit(path, old[path], new[path], [], [])
        for replaced in pair.replaced:
            edit.removed.extend(replaced.old)
            edit.added.extend(replaced.new)
        edits.append(edit)
    return edits


def _text(snapshot: Snapshot, path: str) -> str | None:
    """A file's text. None if it is missing, binary, too large, or no ordinary file."""
    entry = snapshot.entry(path)
    if not entry or entry.mode not in (FILE, EXECUTABLE):
        return None
    data = snapshot.read(path) or b""
    if len(data) > _MAX_BYTES or b"\0" in data:
        return None
    return clean(data.decode(errors="replace"))


def _touched_names(edit: Edit, today: str) -> list[str]:
    """The definitions that an edit changed, of those that the file has today."""
    changed = touched.definitions(edit.path, edit.old, _with_code(edit.old, edit.removed))
    changed += touched.definitions(edit.path, edit.new, _with_code(edit.new, edit.added))
    present = touched.names(edit.path, today)
    return list(dict.fromkeys(one.name for one in changed if one.name in present))


def _with_code(text: str, numbers: list[int]) -> list[int]:
    """Those of these lines that are not blank."""
    lines = text.split("\n")
    return [number for number in numbers if lines[number - 1].strip()]


def _candidates(path: str, text: str, numbers: list[int]) -> list[str]:
    """Patterns for some lines of a text: their calls, then the lines. Long ones come first."""
    lines = text.split("\n")
    essences = undo_lines.essences(path, text.encode(errors="replace"))
    in_strings = _lines_in_long_strings(path, text)
    code = []
    for number in numbers:
        if any(essences[number - 1 : number]) and number not in in_strings:
            code.append(lines[number - 1].strip())
    callees = dict.fromkeys(re.findall(_CALLEE, "\n".join(code)))
    calls = [f"{callee}($$$)" for callee in callees]
    quotable = [line for line in code if len(line) in _LINE_LENGTHS and one_line(line) == line]
    texts = [f"text:{line}" for line in quotable]
    calls.sort(key=len, reverse=True)
    texts.sort(key=len, reverse=True)
    return calls[:_MOST_TRIES] + texts[:_MOST_TRIES]


def _lines_in_long_strings(path: str, text: str) -> set[int]:
    """The lines of strings and comments that span several, such as docstrings. They are no code."""
    source = symbols.parse(path, text.encode(errors="replace"))
    if not source:
        return set()
    lines: set[int] = set()
    for node in source.root.find_all(regex=r"\n"):
        if "string" in node.kind() or symbols.is_comment(node):
            lines.update(range(node.range().start.line + 1, symbols.last_line(node) + 1))
    return lines


def _tells_apart(pattern: str, having: File, lacking: File, within: Sequence[str]) -> bool:
    """Whether a pattern matches within some anchors of one version, and nowhere in the other."""
    with suppress(UsageError, UnsearchableError):
        parsed = patterns.parse(pattern)
        if parsed.reads(having.language):
            return bool(parsed.find_within(having, within)) and not parsed.find(lacking)
    return False
