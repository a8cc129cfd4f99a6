"""The commits that can answer a question, as search, `why` and the leads all show them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from brain_git.errors import UsageError
from brain_git.formats import message
from brain_git.formats.text import one_line
from brain_git.git import patches, revisions
from brain_git.git.log import Commit
from brain_git.git.repository import Repository
from brain_git.rules.redacted import Redacted
from brain_git.search.commit_tables import StoredCommit

MAX_COMMITS = 50_000
"""How many of a branch's latest commits are read, unless `brain.maxCommits` says otherwise."""

EDGE = "edge"
"""The arrival of a commit at which a shallow clone is cut. It seems to add every file."""

MERGED_WITH = "Merged with: "
"""In a reason, it comes before what the merge says."""

_MOST_PATHS = 10
_LONGEST_SUBJECT = 1000
_LONGEST_REASON = 2000
_LARGEST_COUNT = 2**31 - 1
"""Git takes no larger number of commits."""
_PULL_REQUEST = 10
"""A merge of more commits than this is a release or a catch-up, and says nothing of any one."""
_NOT_CODE = re.compile(
    r"(?:^|/)(?:\.|(?:tests?|spec|__tests__|\w+Test|docs?|vendor|requirements)/|test_|[^./]*$)"
    r"|(?:^|/)(?:LICEN[CS]E|COPYING|NOTICE)[.-]"
    r"|[._-](?:test|spec|lock|min)\.|Tests?\.\w+$"
    r"|\.(?:md|rst|txt|adoc|lock|sum|mod|json|ya?ml|toml|ini|cfg|xml|properties|gradle|png|svg|po)$"
)


@dataclass(frozen=True)
class Quote:
    """Some sentences that explain a commit."""

    source: str
    """`message`, `merge`, `changelog`, `comment`, `docstring`, `test`, `pull request`, `issue`,
    or `undoing` for the commit that took it back."""
    place: str
    """The file, the address, or the undoing commit. Empty for the message and the merge."""
    text: str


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
    """The commit that took it back, with `git revert` or by hand."""
    quotes: list[Quote]
    links: list[str]
    """The addresses of the issues and pull requests that it names."""


def is_source(path: str) -> bool:
    """Whether a file looks like the product's source: not a test, a document or a setting."""
    return not _NOT_CODE.search(path)


def most_commits(repo: Repository) -> int:
    """How many of a branch's latest commits are read, as `brain.maxCommits` has it."""
    setting = repo.config.get("brain.maxcommits", str(MAX_COMMITS)).strip()
    if not setting.isdecimal() or not int(setting):
        raise UsageError(
            f"brain.maxCommits is {setting!r}, which is not a number above 0",
            f"run `git config brain.maxCommits {MAX_COMMITS}`",
        )
    return min(int(setting), _LARGEST_COUNT)


def is_authored(commit: Commit) -> bool:
    """Whether a commit is no merge, no bot's and none of ours, whose pages speak for themselves."""
    return len(commit.parents) < 2 and not commit.operation and not message.is_bot(commit.author)


def arrivals(repo: Repository, graph: dict[str, list[str]]) -> dict[str, str]:
    """For each commit but the merges, the merge of the short branch that it was on, or "".

    `graph` has each commit's parents, and starts with the tip.
    """
    if not graph:
        return {}
    arrived: dict[str, str] = {}
    # A line of first parents is taken oldest first, so what a merge finds unseen is its branch.
    waiting = [(next(iter(graph)), "")]
    while waiting:
        id, merge = waiting.pop()
        line = []
        while id in graph and id not in arrived:
            line.append(id)
            id = graph[id][0] if graph[id] else ""
        if len(line) > _PULL_REQUEST:
            merge = ""
        for id in line:
            arrived[id] = merge
            waiting += [(parent, id) for parent in graph[id][1:]]
    arrived |= dict.fromkeys(revisions.shallow_edges(repo), EDGE)
    return {id: arrived.get(id, "") for id, parents in graph.items() if len(parents) < 2}


def stored(commit: Commit, arrival: str = "", merge: Commit | None = None) -> StoredCommit:
    """A commit as the index keeps it, with what the merge that brought it in says."""
    paths = [] if arrival == EDGE else commit.paths
    merged = message.of_merge(merge.subject, merge.body) if merge else message.MergeMessage()
    return StoredCommit(
        id=commit.id,
        arrival=arrival,
        author=commit.author,
        time=commit.time.isoformat(),
        subject=one_line(commit.subject, _LONGEST_SUBJECT),
        reason=message.said(commit.body),
        merge=merged.text,
        pull=merged.pull,
        branch=merged.branch,
        paths="\n".join(one_line(path.encode(errors="replace").decode()) for path in paths),
        undoes="\n".join(message.undoes(commit.subject, commit.body)),
    )


def with_merges(
    repo: Repository, commits: list[Commit], arrived: dict[str, str]
) -> list[StoredCommit]:
    """The commits, each with what the merge that brought it in says."""
    merge_ids = {arrived.get(commit.id, "") for commit in commits} - {"", EDGE}
    merges = {merge.id: merge for merge in patches.read(repo, sorted(merge_ids), changes=False)}
    kept = []
    for commit in commits:
        arrival = arrived.get(commit.id, "")
        kept.append(stored(commit, arrival, merges.get(arrival)))
    return kept


def reason(commit: StoredCommit) -> str:
    """A commit's reason, and its merge's if that says more. Many teams explain only there."""
    from_merge = _added_by_merge(commit)
    if commit.pull:
        from_merge = f"{from_merge} ({commit.pull})".lstrip()
    if not from_merge:
        return commit.reason
    return f"{commit.reason}\n\n{MERGED_WITH}{from_merge}".strip()


def _added_by_merge(commit: StoredCommit) -> str:
    """What a commit's merge says. Empty unless it has more prose than the reason or the subject."""
    said = commit.merge.removeprefix(commit.subject).strip()
    own_length = max(len(message.prose(commit.reason)), len(commit.subject))
    if len(message.prose(said)) > own_length:
        return said
    return ""


def explanation(commit: StoredCommit) -> str:
    """The prose of a commit's reason, or of its merge's below the title if that is longer."""
    below_title = commit.merge.partition("\n\n")[2]
    return max(map(message.prose, (commit.reason, below_title)), key=len)


def worth(commit: StoredCommit) -> float:
    """How well a commit, with its merge, explains itself: from about 0.1 to 4."""
    return message.worth(commit.subject, explanation(commit))


class Reverts:
    """Which commits were taken back, and have stayed so."""

    def __init__(self, repo: Repository, tip: str, commits: Iterable[StoredCommit]) -> None:
        self._repo = repo
        self._tip = tip
        self._reverts = [commit for commit in commits if commit.undoes]

    def of(self, commit: StoredCommit, seen: tuple[str, ...] = ()) -> str | None:
        """The id of the commit that reverts this one, unless that was reverted in turn."""
        seen = (*seen, commit.id)
        for revert in self._reverts:
            if revert.id in seen or not self._undoes(revert, commit):
                continue
            if not self.of(revert, seen):
                return revert.id
        return None

    def _undoes(self, revert: StoredCommit, commit: StoredCommit) -> bool:
        """Whether a revert names this commit, or the merge that brought it in.

        Where a rebase or a squash has taken the named ids off the branch, the subject decides.
        """
        names = revert.undoes.split("\n")
        ids = tuple(name for name in names if name.isalnum())
        if commit.id.startswith(ids) or commit.arrival.startswith(ids):
            return True
        if message.title(commit.subject) not in names:
            return False
        if datetime.fromisoformat(commit.time) > datetime.fromisoformat(revert.time):
            return False
        return not any(patches.holds(self._repo, self._tip, id) for id in ids)

    def shown(self, commit: StoredCommit, about: Collection[str] = ()) -> PastCommit:
        """A commit as the user sees it. Files with a name in `about` are listed first."""
        text = reason(commit)
        if len(text) > _LONGEST_REASON:
            text = text[:_LONGEST_REASON] + "…"
        paths = commit.paths.splitlines()
        paths.sort(key=lambda path: (path.rpartition("/")[2] not in about, not is_source(path)))
        return PastCommit(
            commit=commit.id,
            time=commit.time,
            author=commit.author,
            subject=commit.subject,
            reason=text,
            paths=paths[:_MOST_PATHS],
            path_count=len(paths),
            reverted_by=self.of(commit),
            quotes=[],
            links=[],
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
        if revisions.lacks_trees(repo):
            lacking = "folders"
            known_by = "messages"
        else:
            lacking = "files"
            known_by = "messages and paths"
        notes.append(
            f"this partial clone lacks old {lacking}, and none was fetched, so commits are known "
            f"mostly by their {known_by}; a whole clone also tells which lines they changed"
        )
    return notes
