"""Debts: the breaches that a range of commits made and has not mended.

Comparing only its two ends would miss an entry that came and went within the range. So each commit
is judged, and each breach is then held against the range's head.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from brain_git import progress
from brain_git.formats import corrections
from brain_git.formats.page import Page
from brain_git.formats.sameness import essence, essences, only_appends, tally
from brain_git.formats.trailers import Key, quoted_value
from brain_git.git.log import Commit
from brain_git.git.ranges import Range
from brain_git.git.repository import Repository
from brain_git.rules import append_only
from brain_git.rules.append_only import Breach, Pages
from brain_git.store.view import View, around


@dataclass(eq=False)
class Debt:
    breach: Breach
    commits: list[Commit]
    """The ones at fault, oldest first."""
    latest: Page
    """The page as it was last seen, by which it can be found again after a move."""
    override: str | None = None
    """The reason that a `Brain-Override` trailer gives for letting it stand."""


def outstanding(head: View, span: Range, commits: Sequence[Commit]) -> list[Debt]:
    ledger = _Ledger(head)
    for commit in progress.track(commits, "Checking commits", len(commits)):
        ledger.enter(commit)
    debts = list(_still_owed(head, ledger.debts))
    if not debts:
        return []
    reasons = overrides(head.repo, span)
    return [replace(debt, override=_override(head.repo, debt, reasons)) for debt in debts]


def overrides(repo: Repository, span: Range) -> dict[str, str]:
    """The reason that each commit with an override trailer gives, by the commit's id."""
    reasons = {}
    for commit in span.mentioning(repo, Key.OVERRIDE):
        reason = quoted_value(commit.body, Key.OVERRIDE)
        if reason:
            reasons[commit.id] = reason
    return reasons


class _Ledger:
    def __init__(self, view: View) -> None:
        self.debts: list[Debt] = []
        self._view = view
        self._rewordings: dict[str, str] = {}
        """Entries that a breach put in place of others, with the fingerprints of those. Removing
        one is no breach, until it is accepted as a correction."""
        self._announced: set[str] = set()
        """Pages whose last change was an entry written by hand, with the truth still to come."""

    def enter(self, commit: Commit) -> None:
        old = append_only.pages_of(self._view, {p: step.old for p, step in commit.changes.items()})
        new = append_only.pages_of(self._view, {p: step.new for p, step in commit.changes.items()})
        written = (path for path, step in commit.changes.items() if step.new)
        found = append_only.provable(self._view, append_only.compare(old, new), written)
        if found and commit.parents[1:]:
            found = list(append_only.own_to_merge(self._view, found, commit.parents))
        if found and commit.parents:
            message, parent = f"{commit.subject}\n{commit.body}", commit.parents[0]
            found = append_only.unreverted(*around(self._view, commit), found, message, parent)
        for breach in found:
            if not append_only.archived_in_squash(breach, commit.body):
                self._charge(breach, commit)
        self._follow(commit, old, new)
        self._announced -= old.keys()
        if not commit.operation:
            self._announced.update(self._announcements(old, new))

    def _follow(self, commit: Commit, old: Pages, new: Pages) -> None:
        """A debt moves with its page, and ends when that is deleted after being archived."""
        concerned = [debt for debt in self.debts if debt.breach.path in old]
        moves = append_only.moves(old, new) if concerned else {}
        for debt in concerned:
            path = moves.get(debt.breach.path, debt.breach.path)
            if path in new:
                debt.breach, debt.latest = replace(debt.breach, path=path), new[path]
            elif old[path].status == "archived" and commit not in debt.commits:
                self.debts.remove(debt)

    def _charge(self, breach: Breach, commit: Commit) -> None:
        accepted = corrections.recorded(breach.before.entries) if self._rewordings else set()
        pending = {new for new, old in self._rewordings.items() if old not in accepted}
        breach = append_only.without(breach, pending)
        for old, new in breach.rewordings.items():
            self._rewordings[essence(new)] = corrections.fingerprint(old)
        if breach.unexplained and (
            breach.old_path in self._announced or self._continues(breach, commit)
        ):
            breach = replace(breach, unexplained=False)
        if breach:
            self.debts.append(Debt(breach, [commit], breach.after or breach.before))

    def _continues(self, breach: Breach, commit: Commit) -> bool:
        """Add a second hand edit to the debt of the first, so that one revert can mend both."""
        for debt in reversed(self.debts):
            earlier = debt.breach
            if earlier.path == breach.old_path and earlier.unexplained and earlier.after:
                if earlier.after.text != breach.before.text:
                    return False
                debt.commits.append(commit)
                debt.breach = replace(earlier, after=breach.after)
                return True
        return False

    def _announcements(self, old: Pages, new: Pages) -> Iterator[str]:
        indebted = {debt.breach.path for debt in self.debts}
        for path in (old.keys() & new.keys()) - indebted:
            if old[path].truth == new[path].truth and essences(old[path]) < essences(new[path]):
                yield path


def _still_owed(head: View, debts: list[Debt]) -> Iterator[Debt]:
    """Each debt as it stands at the head, wherever its page has moved."""
    wanted = [entry for debt in debts for entry in debt.breach.lost]
    here = append_only.pages_at(head, {debt.breach.path for debt in debts})
    moved = [debt.latest for debt in debts if debt.breach.path not in here]
    where = append_only.holders(
        head, [*wanted, *(entry for page in moved for entry in page.entries)]
    )
    here |= append_only.pages_at(head, set(where.values()) - here.keys())
    reported = set(where)
    for debt in debts:
        was = debt.breach
        path = was.path
        if path not in here:
            path = next(filter(None, map(where.get, map(essence, debt.latest.entries))), path)
        now = append_only.without(_against(was, path, here.get(path)), reported)
        reported |= set(map(essence, now.lost))
        if now:
            yield replace(debt, breach=now)


def _against(breach: Breach, path: str, page: Page | None) -> Breach:
    if page and breach.after and not breach.lost and only_appends(breach.after, page):
        return replace(breach, unexplained=False)  # Mended the usual way, which is quick to see.
    known = tally(breach.before)
    owing = breach.unexplained and append_only.owes(
        breach.before, page, known | tally(breach.after)
    )
    lost = append_only.missing(breach.lost, page, known)
    return replace(breach, path=path, after=page, lost=lost, unexplained=owing)


def _override(repo: Repository, debt: Debt, reasons: dict[str, str]) -> str | None:
    """The reason of an override on the last commit at fault or after it."""
    last = debt.commits[-1].id
    return next((why for commit, why in reasons.items() if repo.is_ancestor(last, commit)), None)
