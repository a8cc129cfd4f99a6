"""`why --leads`: where a repository's history has something to put on a page."""

import posixpath
import re
import shlex
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from brain_git.code import covers
from brain_git.code.stale import claims
from brain_git.git import patches
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.recall import undone
from brain_git.recall.asking import check_limit, code_commit
from brain_git.recall.memories import Memory, unshared
from brain_git.recall.reasons import Focus, Reasons
from brain_git.rules.redacted import Redacted
from brain_git.search import commits
from brain_git.search.commit_tables import StoredCommit
from brain_git.search.commits import PastCommit, Reverts, is_source
from brain_git.search.fts import batches
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

LATEST = 2000
"""How many commits are read. Older reasons are less likely to hold still."""

_EXPLAINED_FROM = 60
"""Characters of prose after the subject."""
_SWEEP = 30
"""A commit that changes more files than this does not count as a change of each."""
_PLAIN_WORDS = re.compile(r"(?:\S+[:.] )?((?:[^\W\d]|\b[ -]){3,60}?)\.?(?: \(.*\))?")
"""A short title of words alone, without its prefix, such as `fix:`, or a last bracket."""


class BusyFile(NamedTuple):
    path: str
    commit_count: int


@dataclass(frozen=True)
class Leads:
    """What the latest commits have to teach, the most promising first."""

    commit_count: int
    """How many were read, without merges and those of bots."""
    explained_count: int
    """How many of those give a reason."""
    revert_count: int
    reverts: list[PastCommit]
    explained: list[PastCommit]
    uncovered: list[BusyFile]
    """The most changed source files that no page covers."""
    questions: list[str]
    """Commands that already have an answer here."""
    memories: list[Memory]
    """Notes about the project in an agent's own memory, on this machine, that no page holds."""


def leads(workspace: Workspace, *, limit: int = 10) -> Leads:
    """Reverts, the best explained commits, and the busiest code and agents' notes with no page."""
    check_limit(limit)
    view = workspace.view()
    tip = code_commit(workspace)
    memories = unshared(view)[:limit]
    if not tip:
        return Leads(0, 0, 0, [], [], [], [], memories)
    workspace.notes += commits.lacks(view.home)
    whole, latest = _latest(view.home, tip)
    reverts = Reverts(view.home, tip, latest)
    best = sorted(latest, key=commits.worth, reverse=True)
    explained = [commit for commit in best if _is_explained(commit)]
    undoing = [commit for commit in best if _is_revert(commit)]
    standing = [commit for commit in explained if not (_is_revert(commit) or reverts.of(commit))]
    standing.sort(key=_changes_source, reverse=True)

    # Some will prove to have been undone by hand, so twice as many are tried as are shown.
    likeliest = [reverts.shown(commit) for commit in standing[: 2 * limit]]
    likeliest = undone.marked(view.home, tip, likeliest, workspace.notes)
    taken_back = {commit.commit for commit in likeliest if commit.reverted_by}
    standing = [commit for commit in standing if commit.id not in taken_back]
    uncovered = _uncovered(view, whole)
    questions = _questions(view, uncovered, standing or best)

    redacted = Redacted(view)
    reasons = Reasons(workspace, redacted)

    def shown(chosen: list[PastCommit]) -> list[PastCommit]:
        return reasons.added_to(commits.without(redacted, chosen[:limit]), Focus())

    tried = [reverts.shown(commit) for commit in undoing[:limit]]
    tried += [commit for commit in likeliest if commit.reverted_by]
    return Leads(
        commit_count=len(latest),
        explained_count=len(explained),
        revert_count=len(undoing),
        reverts=shown(tried),
        explained=shown([commit for commit in likeliest if not commit.reverted_by]),
        uncovered=uncovered[:limit],
        questions=[text for text in questions if redacted.hide(text) == text],
        memories=memories,
    )


def _latest(repo: Repository, tip: str) -> tuple[list[Commit], list[StoredCommit]]:
    """The latest commits that people wrote: those whose changes are known, and all as stored."""
    arrived = commits.arrivals(repo, patches.graph(repo, tip, commits.most_commits(repo)))
    whole = []
    stored = []
    for ids in batches(list(arrived)[:LATEST], patches.AT_ONCE):
        authored = list(filter(commits.is_authored, patches.read(repo, ids)))
        whole += [commit for commit in authored if arrived[commit.id] != commits.EDGE]
        stored += commits.with_merges(repo, authored, arrived)
    return whole, stored


def _is_explained(commit: StoredCommit) -> bool:
    return len(commits.explanation(commit)) >= _EXPLAINED_FROM


def _is_revert(commit: StoredCommit) -> bool:
    return bool(commit.undoes) or commit.subject.lower().startswith("revert ")


def _changes_source(commit: StoredCommit) -> bool:
    return any(is_source(path) for path in commit.paths.split("\n"))


def _questions(view: View, files: list[BusyFile], best: list[StoredCommit]) -> list[str]:
    """Up to three commands to try: about the most changed file, a commit, and a document."""
    commands = []
    if files:
        commands.append(["why", files[0].path])
    subject = _first_plain_title([commit.subject for commit in best])
    if subject:
        commands.append(["search", "--commits", subject])
    documents = [row for row in view.catalog.with_role(["document"]) if not row.retired]
    documents.sort(key=lambda row: row.category != "decision")
    title = _first_plain_title([row.title for row in documents])
    if title:
        commands.append(["search", title])
    return [shlex.join(["git", "brain", *command]) for command in commands]


def _first_plain_title(titles: list[str]) -> str | None:
    """The first title that is short and has words alone, in lower case and without its prefix."""
    for title in titles:
        plain = _PLAIN_WORDS.fullmatch(title)
        if plain:
            return plain[1].lower()
    return None


def _uncovered(view: View, latest: list[Commit]) -> list[BusyFile]:
    """The source files that these commits changed and no page covers, the most changed first."""
    counts = _change_counts(latest)
    present = sorted(counts.keys() & view.code.paths(ignored=False))
    code = [path for path in present if covers.is_code(view, path) and is_source(path)]
    covered = set(covers.select(chain.from_iterable(claims(view).values()), code))
    files = [BusyFile(path, counts[path]) for path in code if path not in covered]
    return sorted(files, key=lambda file: (-file.commit_count, file.path))


def _change_counts(latest: list[Commit]) -> Counter[str]:
    """How many of these commits, which come newest first, changed each file under today's name."""
    counts = Counter[str]()
    name_today: dict[str, str] = {}
    for commit in latest:
        steps = commit.changes.items()
        added = {posixpath.basename(path): path for path, step in steps if not step.old}
        for path, step in steps:
            moved_to = added.get(posixpath.basename(path))
            if moved_to and not step.new:
                name_today[path] = name_today.get(moved_to, moved_to)
        if len(commit.changes) <= _SWEEP:
            counts.update({name_today.get(path, path) for path in commit.changes})
    return counts
