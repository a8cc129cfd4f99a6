"""What a piece of work has learned and no page says: it takes something back, or fixes it again."""

import re
import shlex
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from brain_git.check import changes, undoing
from brain_git.check.diff import ChangedFile, Diff
from brain_git.check.files import TooLargeError
from brain_git.code import covers, stale, symbol_names, touched, undo_lines
from brain_git.code.touched import Touched
from brain_git.code.undoing import Undoing
from brain_git.formats import message, revert_message
from brain_git.formats.page import Page
from brain_git.formats.text import some
from brain_git.git import patches, revisions
from brain_git.git.log import Commit
from brain_git.rules.redacted import Redacted
from brain_git.store.rows import prose
from brain_git.write.workspace import Workspace

_MOST_COMMITS = 50
_MOST_FUNCTIONS = 8
"""A fix that changes more functions than this is about no one of them."""
_LATELY = timedelta(days=90)

Kind = Literal["revert", "undoing", "refix"]


class Lesson(NamedTuple):
    """A sign that some work has learned something."""

    kind: Kind
    """A `revert` is a commit that says so, and a `refix` fixes a function again."""
    about: str
    """The id of the commit that is taken back, or the function as an anchor."""
    commit: str | None
    """The commit that shows it. None if that is not one commit, or not committed yet."""
    anchors: list[str]
    """The code that a page about it would cover."""
    message: str

    @property
    def hint(self) -> str:
        """The command that would write it down."""
        words = ["git", "brain", "create-page"]
        if self.commit:
            words += ["--from", self.commit[:12]]
        else:
            words += ["--category", "decision", "--title", "TITLE"]
            for anchor in self.anchors[:_MOST_FUNCTIONS]:
                words += ["--covers", anchor]
        if self.kind == "undoing":
            words += ["--source", f"undoes {self.about[:12]}"]
        return shlex.join([*words, "--truth", "WHY"])


def find(
    workspace: Workspace, work: Diff, *, is_fix: bool = False, undone: list[Undoing] | None = None
) -> list[Lesson]:
    """The lessons of some work that no page holds. `is_fix` says so of work with no message.

    `undone` are its unannounced undoings, if a check has searched for them already.
    """
    if undone is None:
        undone = undoing.unannounced(work)
    commits = [commit for commit in work.commits if not (commit.is_merge or commit.operation)]
    lessons = []
    for commit in commits[-_MOST_COMMITS:]:
        lessons += _of_commit(workspace, work, commit)
    lessons += _pending_reverts(work)
    lessons += _undoings(undone)
    if is_fix:
        lessons += _refixes(work, work, None)
    first_of_each: dict[str, Lesson] = {}
    for lesson in lessons:
        first_of_each.setdefault(lesson.about, lesson)
    unwritten = [lesson for lesson in first_of_each.values() if not _is_written(work, lesson)]
    if not unwritten or not work.brain.has_brain():
        return unwritten
    hide = Redacted(work.brain).hide
    return [lesson._replace(message=hide(lesson.message)) for lesson in unwritten]


def _of_commit(workspace: Workspace, work: Diff, commit: Commit) -> list[Lesson]:
    """The lessons of a commit that calls itself a revert or a fix."""
    is_revert = message.is_revert(commit.subject, commit.body)
    if not commit.parents or not (is_revert or message.is_fix(commit.subject, commit.body)):
        return []
    try:
        diff = changes.between(workspace, commit.first_parent, commit.id)
    except TooLargeError:
        return []
    if not is_revert:
        return list(_refixes(work, diff, commit))
    paths = [file.path for file in diff.files if _is_product(file.path)]
    if not paths:
        return []
    stated = revert_message.parse(commit.message).stated_ids
    about = stated[0] if stated else commit.id
    text = f'{commit.id[:7]} takes something back: "{commit.subject}"'
    return [Lesson("revert", about, commit.id, paths, text)]


def _pending_reverts(work: Diff) -> Iterator[Lesson]:
    """A lesson for what `git revert --no-commit` has taken back."""
    paths = [file.path for file in work.files if _is_product(file.path)]
    if not paths:
        return
    not_committed = work.messages[len(work.commits) :]
    for prepared in not_committed:
        for reverted in revert_message.parse(prepared).stated_ids:
            yield Lesson("undoing", reverted, None, paths, f"this work reverts {reverted[:7]}")


def _undoings(undone: list[Undoing]) -> Iterator[Lesson]:
    """A lesson for each commit that the work undoes without saying so."""
    for found in undone:
        paths = sorted(filter(_is_product, found.overlaps))
        if paths:
            part = "part of " if found.is_partial else ""
            text = f'this work undoes {part}{found.undone.id[:7]} "{found.undone.subject}"'
            yield Lesson("undoing", found.undone.id, None, paths, text)


def _is_product(path: str) -> bool:
    """Whether a file is source code or a setting, and not a test or prose."""
    return undo_lines.kind(path) in ("source", "setting")


def _refixes(work: Diff, fix: Diff, commit: Commit | None) -> Iterator[Lesson]:
    """A lesson for each function that a fix changes, if it was fixed not long before this work."""
    functions = []
    for file in fix.files:
        functions += [(file, function) for function in _changed_functions(file)]
    if not fix.base or len(functions) > _MOST_FUNCTIONS:
        return
    if revisions.clone_filter(fix.repo):  # To follow lines, a partial clone would fetch files.
        return
    now = commit.time if commit else fix.repo.now()
    for file, function in functions:
        earlier = _earlier_fixes(work, fix.base, file, function, now)
        if earlier:
            anchor = f"{file.path}::{function.name}"
            labels = [f'{one.id[:7]} "{one.subject}"' for one in earlier]
            text = f"{anchor} is fixed again, after {some(labels, 2)}"
            yield Lesson("refix", anchor, commit.id if commit else None, [anchor], text)


def _changed_functions(file: ChangedFile) -> list[Touched]:
    """The functions of a source file that a change alters and keeps, as they were before."""
    if file.is_new or file.is_deleted or undo_lines.kind(file.path) != "source":
        return []
    before = touched.definitions(file.path, file.old, _old_lines_changed(file))
    new_lines = [line.number for line in file.added] + [hunk.line for hunk in file.hunks]
    kept = {one.name for one in touched.definitions(file.path, file.new, new_lines)}
    return [one for one in before if one.is_function and one.name in kept]


def _old_lines_changed(file: ChangedFile) -> list[int]:
    """The numbers of the old lines at which code changes, as opposed to comments or blank lines.

    For a hunk that only adds, that is the line before it.
    """
    numbers = []
    growth = 0
    for hunk in file.hunks:
        text = "\n".join(line.text.rstrip("\n") for line in hunk.removed + hunk.added)
        has_code = any(undo_lines.essences(file.path, text.encode(errors="replace")))
        if has_code and hunk.removed:
            numbers += [line.number for line in hunk.removed]
        elif has_code:
            numbers.append(hunk.line - growth - 1)
        growth += len(hunk.added) - len(hunk.removed)
    return numbers


def _earlier_fixes(
    work: Diff, base: str, file: ChangedFile, function: Touched, now: datetime
) -> list[Commit]:
    """The recent fixes to a function, newest first. The work's own commits are one attempt."""
    own = {commit.id for commit in work.commits}
    path = file.old_path or file.path
    span = (function.first, function.last)
    fixes = []
    for commit in patches.of_lines(work.repo, base, path, span, now - _LATELY):
        if commit.id not in own and message.is_fix(commit.subject, commit.body):
            fixes.append(commit)
    return fixes


def _is_written(work: Diff, lesson: Lesson) -> bool:
    """Whether a lesson is written down: a page names it, or this work rewrote one on its code."""
    brain = work.brain
    paths = [covers.glob_of(anchor) for anchor in lesson.anchors]
    for row, anchors in stale.claims(brain).items():
        if not covers.select(anchors, paths):
            continue
        page = brain.page_or_blank(row.path)
        is_rewritten = page.truth != work.brain_before.page_or_blank(row.path).truth
        if is_rewritten and prose(page).strip():
            return True
        if _names_lesson(page, anchors, lesson):
            return True
    return _is_in_new_page(work, lesson)


def _names_lesson(page: Page, anchors: Sequence[str], lesson: Lesson) -> bool:
    """Whether a page has a truth, and names the lesson's commit or its function."""
    if not prose(page).strip():
        return False
    text = page.text
    if lesson.commit and lesson.commit[:7] in text:
        return True
    if lesson.kind != "refix":
        return lesson.about[:7] in text
    name = symbol_names.last_name(covers.symbol_of(lesson.about))
    if any(symbol_names.last_name(covers.symbol_of(anchor)) == name for anchor in anchors):
        return True
    return bool(re.search(rf"`[\w.]*\b{re.escape(name)}\b", text))


def _is_in_new_page(work: Diff, lesson: Lesson) -> bool:
    """Whether a page that the work added or changed names the lesson, whatever it covers."""
    for path, blob in work.brain.catalog.page_blobs():
        before = work.brain_before.snapshot.entry(path)
        if before and before.oid == blob:
            continue
        if _names_lesson(work.brain.page_or_blank(path), [], lesson):
            return True
    return False
