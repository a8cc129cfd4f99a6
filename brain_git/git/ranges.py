"""Ranges of commits: choosing one, reading it, and fetching what a checkout lacks of it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain_git.errors import GitError, NotFoundError
from brain_git.formats.trailers import operation_pattern
from brain_git.git import log, revisions
from brain_git.git.repository import Repository


class Range(NamedTuple):
    name: str
    """As the user is told."""
    head: str
    excluded: tuple[str, ...] = ()
    """Commits that are left out, with their ancestors."""
    unpushed: bool = False

    def commits(self, repo: Repository) -> Iterator[log.Commit]:
        """The range's commits, parents before children, without their changes."""
        return self._log(repo)

    def steps(self, repo: Repository, paths: Sequence[str]) -> list[log.Commit]:
        """The commits that touch these paths, with changes. A merge comes once for each parent."""
        return list(self._log(repo, "--diff-merges=separate", paths=paths, changes=True))

    def touches(self, repo: Repository, paths: Sequence[str]) -> bool:
        """Whether any commit of the range changes these paths."""
        return bool(list(self._log(repo, "--max-count=1", paths=paths)))

    def mentioning(self, repo: Repository, word: str) -> Iterator[log.Commit]:
        """The commits whose message has a word, in any letter case."""
        return self._log(repo, "-i", "--fixed-strings", f"--grep={word}")

    def _log(
        self, repo: Repository, *options: str, paths: Sequence[str] = (), changes: bool = False
    ) -> Iterator[log.Commit]:
        """Run `git log` on the range, oldest first, with more of git's options."""
        pushed = ["--not", "--remotes", "--not"] if self.unpushed else []
        return log.commits(
            repo,
            self.head,
            *(f"^{commit}" for commit in self.excluded),
            paths=paths,
            options=["--topo-order", "--reverse", "--full-history", *pushed, *options],
            changes=changes,
        )


def parse(repo: Repository, text: str) -> Range:
    """Read a range as typed. `A..B` and `A...B` are what B has and A lacks; `A` is `A..HEAD`."""
    base, *rest = re.split(r"\.{2,3}", text.strip(), maxsplit=1)
    if not rest and _commit(repo, base) == repo.head().commit:
        return since_init(repo)  # HEAD..HEAD would be empty, and always pass.
    return between(repo, base or "HEAD", "".join(rest) or "HEAD")


def between(repo: Repository, base: str, head: str) -> Range:
    """The commits that `head` has and `base` lacks."""
    name = f"{_abbreviated(base)}..{_abbreviated(head)}"
    return Range(name, _commit(repo, head), (_commit(repo, base),))


def _abbreviated(revision: str) -> str:
    """A full commit id cut to seven digits. Any other revision stays as it is."""
    return revision[:7] if re.fullmatch(r"[0-9a-f]{40,64}", revision) else revision


def since_init(repo: Repository, head: str = "HEAD") -> Range:
    """The commits after the first `init`. Earlier ones were made under other rules."""
    whole = Range("all history", _commit(repo, head))
    pattern = operation_pattern("init", quoted=True)
    inits = list(whole._log(repo, "-E", f"--grep={pattern}"))
    if not inits:
        return whole
    return Range("everything since init", whole.head, (inits[0].id,))


def unpushed(repo: Repository) -> Range:
    """What no remote is known to have. With no remote, that is everything since `init`."""
    everything = since_init(repo)
    if not repo.line("for-each-ref", "--count=1", "refs/remotes"):
        return everything
    return everything._replace(name="what is unpushed", unpushed=True)


def default(repo: Repository, folders: tuple[str, ...]) -> Range:
    """What is unpushed, if any of it touches these folders; else everything since `init`."""
    recent = unpushed(repo)
    if not recent.unpushed or recent.touches(repo, folders):
        return recent
    return since_init(repo)


def fetch(repo: Repository, *wanted: str, deepen: bool = False) -> str | None:
    """Fetch commits or refspecs from `origin`, with all history if `deepen`. Returns any error."""
    options = ["--quiet", "--no-tags", "--no-recurse-submodules"]
    if deepen:
        options.append("--unshallow")
    try:
        repo.git("fetch", *options, "origin", *wanted, env={"GIT_TERMINAL_PROMPT": "0"})
    except GitError as error:
        return error.message
    return None


def _commit(repo: Repository, revision: str) -> str:
    """The id of the commit that a revision names. Raises if it names none."""
    commit = repo.resolve(revision)
    if commit:
        return commit
    if revisions.shallow_edges(repo):
        hint = "this clone is shallow; `git fetch --unshallow` may bring it"
    else:
        hint = "name a commit, or a range such as origin/main..HEAD"
    raise NotFoundError(f"{revision!r} is not a commit", hint)
