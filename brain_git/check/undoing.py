"""The `undoing` check: a change takes back an earlier commit, or brings back a reverted one."""

import re
from collections.abc import Iterable

from brain_git.check.diff import ChangedFile, Diff
from brain_git.code import undo_lines
from brain_git.code.undo_lines import LineChanges, Overlap
from brain_git.code.undoing import Ancestry, Undoing
from brain_git.findings import Finding
from brain_git.formats import revert_message
from brain_git.formats.text import one_line
from brain_git.git import diffs, patches, revisions
from brain_git.git.log import Commit
from brain_git.git.repository import Repository

CHECK = "undoing"

_MOST_FINDINGS = 5
_REASON_WIDTH = 400
_MAIN_LINES = ("main", "master", "trunk", "develop", "dev")
_GENERATED = r"(?i)@generated|\bgenerated\b.*\bdo not (?:edit|modify)|\bauto-?generated\b"
_UNDO = (
    r"(?i)\b(?:revert|reappl|re-?land|roll(?:s|ed)? ?back"
    r"|(?:undo(?:es|ing|ne)?|undid|back(?:s|ed)? out)\b)"
)
_REVERTS = r"(?i)this reverts commit \w+[.,]?"
_BUMP = r"(?i)^(?:[\w()]+: )?(?:(?:bump|release)(?: to| version)* )?v?\d+\.\d+[\w.-]*$"
_HEADER_LENGTH = 500
"""A generated file says so within this many characters."""
_SHORTEST_PART = 4
"""A shorter line is a part of too many others."""


def find(diff: Diff) -> list[Finding]:
    """A warning for each commit that the change undoes without saying so."""
    return warnings(diff, unannounced(diff))


def warnings(diff: Diff, found: list[Undoing]) -> list[Finding]:
    """A warning for each of the first few undoings that were found in a change."""
    findings = []
    for undoing in found[:_MOST_FINDINGS]:
        findings.append(_finding(diff, undoing, _written_by_hand(diff, undoing.overlaps)))
    return findings


def unannounced(diff: Diff) -> list[Undoing]:
    """The undoings in a change that no message announces.

    Those of a version bump, of generated files and of the author's own drafts are left out.
    """
    found = []
    for undoing in undoings(diff):
        if _is_bump(undoing.undone) or not _written_by_hand(diff, undoing.overlaps):
            continue
        if not _is_announced(diff, undoing) and not _is_own_draft(diff, undoing.undone):
            found.append(undoing)
    return found


def undoings(diff: Diff) -> list[Undoing]:
    """The commits that a change undoes. Notes say what could not be looked at."""
    edits = [_edit(file) for file in diff.files if undo_lines.kind(file.path) != "other"]
    if not diff.base or not any(edit.size for edit in edits):
        return []
    history = Ancestry(diff.repo, diff.base, diff.history_seconds)
    found = history.undoings(edits)
    diff.notes.extend(_limits(diff, diff.base, history))
    return found


def _edit(file: ChangedFile) -> LineChanges:
    """A changed file as the search for undoings compares it."""
    old = file.old.encode(errors="surrogateescape")
    new = file.new.encode(errors="surrogateescape")
    return LineChanges.between(file.old_path, file.path, old, new)


def _limits(diff: Diff, base: str, history: Ancestry) -> list[str]:
    """A note for each part of the history that was not searched. Starts the index if it is due."""
    repo = diff.repo
    is_indexing = _start_index(repo, base, history)
    unseen = "a change that undoes one of those goes unseen"
    notes = []
    if history.ran_out_of_time:
        note = "there was no time to compare this change with the older commits"
        if is_indexing:
            note += "; they are being indexed for next time"
        notes.append(note)
    if history.index.cut_at:
        notes.append(f"commits beyond `brain.maxCommits` are not indexed, so {unseen}")
    if revisions.is_shallow(repo):
        notes.append(f"this clone lacks the older commits, so {unseen}; {revisions.DEEPEN}")
    if history.lacks_files:
        notes.append(f"this clone lacks the files of some commits and fetched none, so {unseen}")
    return notes


def _start_index(repo: Repository, base: str, history: Ancestry) -> bool:
    """Start the index if the search was slow or its limit was raised. True if it is under way."""
    cut_at = history.index.cut_at
    if not history.wants_index and not cut_at:
        return False
    from brain_git.search.commits import most_commits

    limit = most_commits(repo)
    is_due = history.wants_index or cut_at < limit
    return is_due and history.index.extend_later(base, limit)


def _is_bump(commit: Commit) -> bool:
    """Whether a commit says no more than that it sets a version."""
    return bool(re.search(_BUMP, commit.subject))


def _written_by_hand(diff: Diff, paths: Iterable[str]) -> list[ChangedFile]:
    """The changed files with these paths, without those that are marked as generated."""
    wanted = set(paths) - diffs.generated(diff.repo, list(paths))
    return [file for file in diff.files if file.path in wanted and not _says_generated(file)]


def _says_generated(file: ChangedFile) -> bool:
    """Whether the top of a file says that a program wrote it."""
    text = file.new or file.old
    return bool(re.search(_GENERATED, text[:_HEADER_LENGTH]))


def _is_announced(diff: Diff, undoing: Undoing) -> bool:
    """Whether a message of the change owns up to an undoing.

    It must name the undone commit, or be that of a revert which is pending or touches its files.
    """
    about_undoing = [text for text in diff.messages if re.search(_UNDO, text)]
    if any(undoing.undone.id[:7] in text for text in about_undoing):
        return True
    committed = [commit.message for commit in diff.commits]
    pending = [text for text in diff.messages if text not in committed]
    if any(map(_announces, pending)):
        return True
    reverts = [commit.id for commit in diff.commits if _announces(commit.message)]
    for commit in patches.read(diff.repo, reverts[: patches.AT_ONCE]):
        if not undoing.overlaps.keys().isdisjoint(commit.paths):
            return True
    return False


def _announces(text: str) -> bool:
    """Whether a commit message says that it takes something back."""
    subject = text.partition("\n")[0]
    return revert_message.parse(text).announced or bool(re.search(_UNDO, subject))


def _is_own_draft(diff: Diff, commit: Commit) -> bool:
    """Whether the author of the change wrote a commit too, and no main branch has it yet."""
    repo = diff.repo
    authors = {own.author for own in diff.commits}
    if not diff.tip:
        authors.add(revisions.author_name(repo))
    if commit.author not in authors:
        return False
    names = ["refs/remotes/*/HEAD"]
    for name in _MAIN_LINES:
        names += [f"refs/heads/{name}", f"refs/remotes/*/{name}"]
    main_lines = diffs.tips(repo, names)
    return bool(main_lines) and not any(patches.holds(repo, tip, commit.id) for tip in main_lines)


def _finding(diff: Diff, undoing: Undoing, files: list[ChangedFile]) -> Finding:
    """The warning for an undoing, on the first of its lines in the file that shows it best."""
    file = max(files, key=lambda file: _weight(file, undoing.overlaps[file.path]))
    line = _line(file, undoing.overlaps[file.path])
    short_id = undoing.undone.id[:7]
    part = "part of " if undoing.is_partial else ""
    hint = (
        f"read `git show {short_id}`; if you mean it, "
        f'say "This reverts {part}commit {short_id}" and why in your commit message'
    )
    return Finding(CHECK, "warn", file.path, line, _message(diff, undoing), hint)


def _message(diff: Diff, undoing: Undoing) -> str:
    """Say what a change takes back or brings back, and the reason that the undone commit gave."""
    undone = undoing.undone
    part = "part of " if undoing.is_partial else ""
    by = f"{one_line(undone.author)}, {undone.time.date()}"
    reason = _reason(undone)
    reverted_subject = revert_message.parse(undone.message).stated_subject
    if undoing.original:
        text = f"brings back {_label(undoing.original)}, which {undone.id[:7]} took back ({by})"
        if not reverted_subject:
            reason = f"{undone.subject.rstrip('.')}. {reason}"
    elif reverted_subject:
        text = f'brings back {part}"{reverted_subject}", which {undone.id[:7]} took back ({by})'
    else:
        text = f"takes back {part}{_label(undone)} ({by})"
    if reason:
        text += f": {one_line(_masked(diff, reason), _REASON_WIDTH)}"
    return one_line(_masked(diff, text))


def _weight(file: ChangedFile, overlap: Overlap) -> tuple[bool, bool, int]:
    """How well a file shows an undoing. Old code that returns says more than code that goes."""
    return not file.is_deleted, bool(overlap.old_code), overlap.size


def _masked(diff: Diff, text: str) -> str:
    """Take secrets and redacted text out of a text. Do this before it is cut."""
    from brain_git.rules import secrets
    from brain_git.rules.redacted import Redacted

    if diff.brain.has_brain():
        text = Redacted(diff.brain).hide(text)
    return secrets.mask(diff.brain).text(text)


def _reason(commit: Commit) -> str:
    """What a commit's body says, without paragraphs that only point at an issue or a commit."""
    from brain_git.formats import message

    said = message.said(commit.body)
    preamble, drafts = message.split_squash(said)
    if len(drafts) > 1:
        said = "\n\n".join([preamble, *map(_body_of_draft, drafts)])
    paragraphs = re.sub(_REVERTS, "", said).split("\n\n")
    return " ".join(filter(message.prose, paragraphs)).strip()


def _body_of_draft(draft: str) -> str:
    """The body of a message that was squashed into a commit. Empty if that was a revert."""
    subject, _, body = draft.partition("\n\n")
    return "" if _announces(subject) else body


def _label(commit: Commit) -> str:
    """A commit's short id and quoted subject."""
    return f'{commit.id[:7]} "{commit.subject}"'


def _line(file: ChangedFile, overlap: Overlap) -> int | None:
    """The first changed line in the hunk that shows most of an undoing, old code first."""
    if file.is_deleted or not file.hunks:
        return None
    best = (False, 0)
    number = file.hunks[0].line
    for hunk in file.hunks:
        added = _among(file.path, [line.text for line in hunk.added], overlap.old_code)
        removed = _among(file.path, [line.text for line in hunk.removed], overlap.gone)
        weight = (bool(added), len(added) + len(removed))
        if weight > best:
            best = weight
            number = hunk.added[added[0]].number if added else hunk.line
    return number


def _among(path: str, lines: list[str], wanted: set[bytes]) -> list[int]:
    """The indexes of the lines that are wanted, or else of those that are a part of a wanted one.

    They are compared by their essence: without comments and layout.
    """
    text = "\n".join(line.rstrip("\n") for line in lines).encode(errors="surrogateescape")
    essences = undo_lines.essences(path, text)
    places = [place for place, essence in enumerate(essences) if essence in wanted]
    if places:
        return places
    all_wanted = b"\n".join(wanted)
    for place, essence in enumerate(essences):
        if len(essence) >= _SHORTEST_PART and essence in all_wanted:
            places.append(place)
    return places
