"""The commits that can answer a question, as search, `why` and the leads all show them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from brain_git.errors import UsageError
from brain_git.formats.text import one_line
from brain_git.git import patches, revisions
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.rules.redacted import Redacted
from brain_git.search import message
from brain_git.search.commit_tables import StoredCommit

MAX_COMMITS = 50_000
"""How many of a branch's latest commits are read, unless `brain.maxCommits` says otherwise."""

EDGE = "edge"
"""The arrival of a commit at which a shallow clone is cut. It seems to add every file."""

_MOST_PATHS = 10
_LONGEST_REASON = 2000
_PULL_REQUEST = 10
"""A merge of more commits than this is a release or a catch-up, and says nothing of any one."""
_NOT_CODE = re.compile(
    r"(?:^|/)(?:\.|(?:tests?|spec|__tests__|\w+Test|docs?|vendor|requirements)/|test_|[^./]*$)"
    r"|(?:^|/)(?:LICEN[CS]E|COPYING|NOTICE)[.-]"
    r"|[._-](?:test|spec|lock|min)\.|Tests?\.\w+$"
    r"|\.(?:md|rst|txt|adoc|lock|sum|mod|json|ya?ml|toml|ini|cfg|xml|properties|gradle|png|svg|po)$"
)


@dataclass(frozen=True)
class PastCommit:
    """A commit of the repository's own history."""

    commit: str
    time: str
    author: str
    subject: str
    reason: str
    """Its message after the subject, without boilerplate, and what its merge adds."""
    paths: list[str]
    """The first few files that it changed, source code first."""
    path_count: int
    reverted_by: str | None


def is_source(path: str) -> bool:
    """Whether a file looks like the product's source: not a test, a document or a setting."""
    return not _NOT_CODE.search(path)


def most_commits(repo: Repository) -> int:
    setting = repo.config.get("brain.maxcommits", str(MAX_COMMITS)).strip()
    if not setting.isdecimal() or not int(setting):
        raise UsageError(
            f"brain.maxCommits is {setting!r}, which is not a number above 0",
            f"run `git config brain.maxCommits {MAX_COMMITS}`",
        )
    return min(int(setting), 2**31 - 1)


def is_authored(commit: Commit) -> bool:
    """Not a merge, not a bot's, and not one of ours, whose pages speak for themselves."""
    return len(commit.parents) < 2 and not commit.operation and not message.is_bot(commit.author)


def arrivals(repo: Repository, graph: dict[str, list[str]]) -> dict[str, str]:
    """For each commit but the merges, the merge of the short branch that it was on, if any."""
    found: dict[str, str] = {}
    # A line of first parents is taken oldest first, so what a merge finds unseen is its branch.
    waiting = [(id, "") for id in list(graph)[:1]]
    while waiting:
        id, merge = waiting.pop()
        line = []
        while id in graph and id not in found:
            line.append(id)
            id = graph[id][0] if graph[id] else ""
        found |= dict.fromkeys(line, merge if len(line) <= _PULL_REQUEST else "")
        waiting += [(parent, id) for id in line for parent in graph[id][1:]]
    found |= dict.fromkeys(revisions.shallow_edges(repo), EDGE)
    return {id: found.get(id, "") for id, parents in graph.items() if len(parents) < 2}


def stored(commit: Commit, arrival: str = "", merge: Commit | None = None) -> StoredCommit:
    paths = [] if arrival == EDGE else commit.paths
    return StoredCommit(
        commit.id,
        arrival,
        commit.author,
        commit.time.isoformat(),
        one_line(commit.subject, 1000),
        message.said(commit.body),
        message.of_merge(merge.subject, merge.body) if merge else "",
        "\n".join(one_line(path.encode(errors="replace").decode()) for path in paths),
        "\n".join(message.undoes(commit.subject, commit.body)),
    )


def with_merges(
    repo: Repository, commits: list[Commit], arrived: dict[str, str]
) -> list[StoredCommit]:
    """The commits, each with what the merge that brought it in says."""
    own = [arrived.get(commit.id, "") for commit in commits]
    merges = patches.read(repo, sorted(set(own) - {"", EDGE}), changes=False)
    by_id = {merge.id: merge for merge in merges}
    return [stored(c, arrival, by_id.get(arrival)) for c, arrival in zip(commits, own, strict=True)]


def reason(commit: StoredCommit) -> str:
    """Its own, and what its merge adds. Many teams explain only in the pull request."""
    merged = message.without_origin(commit.merge).removeprefix(commit.subject).strip()
    if len(message.prose(merged)) > max(len(message.prose(commit.reason)), len(commit.subject)):
        return f"{commit.reason}\n\nMerged with: {merged}".strip()
    return commit.reason


def explanation(commit: StoredCommit) -> str:
    """The part of its reason that is more than a title."""
    below_title = message.without_origin(commit.merge).partition("\n\n")[2]
    return max(map(message.prose, (commit.reason, below_title)), key=len)


class Reverts:
    """Which commits were taken back, and have stayed so."""

    def __init__(self, repo: Repository, tip: str, commits: Iterable[StoredCommit]) -> None:
        self._repo, self._tip = repo, tip
        self.all = [commit for commit in commits if commit.undoes]

    def of(self, commit: StoredCommit, seen: tuple[str, ...] = ()) -> str | None:
        """The id of the revert. One that was reverted in turn does not count."""
        seen = (*seen, commit.id)
        found = (each for each in self.all if each.id not in seen and self._undoes(each, commit))
        return next((revert.id for revert in found if not self.of(revert, seen)), None)

    def _undoes(self, revert: StoredCommit, commit: StoredCommit) -> bool:
        """By id. Where a rebase or a squash has taken that id off the branch, by subject."""
        names = revert.undoes.split("\n")
        ids = [name for name in names if name.isalnum()]
        if commit.id.startswith(tuple(ids)) or commit.arrival.startswith(tuple(ids)):
            return True
        return (
            message.title(commit.subject) in names
            and datetime.fromisoformat(commit.time) <= datetime.fromisoformat(revert.time)
            and not any(patches.holds(self._repo, self._tip, id) for id in ids)
        )

    def shown(self, commit: StoredCommit, about: Collection[str] = ()) -> PastCommit:
        """Files with a name in `about` are listed first."""
        text, paths = reason(commit), commit.paths.splitlines()
        paths.sort(key=lambda path: (path.rpartition("/")[2] not in about, not is_source(path)))
        return PastCommit(
            commit.id,
            commit.time,
            commit.author,
            commit.subject,
            text[:_LONGEST_REASON] + ("…" if text[_LONGEST_REASON:] else ""),
            paths[:_MOST_PATHS],
            len(paths),
            self.of(commit),
        )


def without(redacted: Redacted, commits: list[PastCommit]) -> list[PastCommit]:
    """The commits, with what was redacted taken out of their messages."""
    return [
        replace(commit, subject=redacted.hide(commit.subject), reason=redacted.hide(commit.reason))
        for commit in commits
    ]


def lacks(repo: Repository) -> list[str]:
    """A note for each thing that this clone cannot tell."""
    notes = []
    if revisions.is_shallow(repo):
        notes.append(f"this shallow clone lacks the older commits; {revisions.DEEPEN}")
    if revisions.clone_filter(repo):
        lacking = "folders" if revisions.lacks_trees(repo) else "files"
        notes.append(
            f"this partial clone lacks old {lacking}, and none was fetched, so commits are known "
            f"mostly by their messages{'' if lacking == 'folders' else ' and paths'}; "
            "a whole clone also tells which lines they changed"
        )
    return notes
