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
from brain_git.formats.timeline import TimelineEntry
from brain_git.formats.trailers import Key, quoted_value
from brain_git.git.log import Commit
from brain_git.git.ranges import Range
from brain_git.git.repository import Repository
from brain_git.rules import append_only, commit_breaches
from brain_git.rules.append_only import Breach, Pages
from brain_git.store.view import View, around


@dataclass(eq=False)
class Debt:
    """A breach of the history rule, with the commits that made it."""

    breach: Breach
    commits: list[Commit]
    """The ones at fault, oldest first."""
    latest: Page
    """The page as it was last seen, by which it can be found again after a move."""
    override: str | None = None
    """The reason that a `Brain-Override` trailer gives for letting it stand."""


def outstanding(head: View, span: Range, commits: Sequence[Commit]) -> list[Debt]:
    """The debts that these commits of a range made, and that still stand at its head."""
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
    """Collects debts from commits that are entered oldest first."""

    def __init__(self, view: View) -> None:
        self.debts: list[Debt] = []
        self._view = view
        self._rewordings: dict[str, str] = {}
        """Entries that a breach put in place of others, with the fingerprints of those. Removing
        one is no breach, until it is accepted as a correction."""
        self._announced: set[str] = set()
        """Pages whose last change was an entry written by hand, with the truth still to come."""

    def enter(self, commit: Commit) -> None:
        """Charge a commit's breaches, and bring the earlier debts up to date with it."""
        old_files = {path: step.old for path, step in commit.changes.items()}
        new_files = {path: step.new for path, step in commit.changes.items()}
        old = append_only.pages_of(self._view, old_files)
        new = append_only.pages_of(self._view, new_files)
        for breach in self._breaches(commit, old, new):
            self._charge(breach, commit)
        self._follow(commit, old, new)
        self._announced -= old.keys()
        if not commit.operation:
            self._announced.update(self._announcements(old, new))

    def _breaches(self, commit: Commit, old: Pages, new: Pages) -> list[Breach]:
        """A commit's own breaches: not those that it merged in, or that a revert explains."""
        written = [path for path, step in commit.changes.items() if step.new]
        breaches = append_only.provable(self._view, append_only.compare(old, new), written)
        if breaches and commit.is_merge:
            breaches = list(append_only.own_to_merge(self._view, breaches, commit.parents))
        if breaches and commit.first_parent:
            before, after = around(self._view, commit)
            breaches = commit_breaches.unreverted(
                before, after, breaches, commit.message, commit.first_parent
            )
        return [one for one in breaches if not commit_breaches.archived_in_squash(one, commit.body)]

    def _follow(self, commit: Commit, old: Pages, new: Pages) -> None:
        """Move each debt with its page, and end it if that is deleted after being archived."""
        concerned = [debt for debt in self.debts if debt.breach.path in old]
        if not concerned:
            return
        moves = append_only.moves(old, new)
        for debt in concerned:
            path = moves.get(debt.breach.path, debt.breach.path)
            if path in new:
                debt.breach = replace(debt.breach, path=path)
                debt.latest = new[path]
            elif old[path].is_archived and commit not in debt.commits:
                self.debts.remove(debt)

    def _charge(self, breach: Breach, commit: Commit) -> None:
        """Add a debt for the part of a breach that earlier commits do not account for."""
        if self._rewordings:
            accepted = corrections.recorded(breach.before.entries)
            pending = {new for new, old in self._rewordings.items() if old not in accepted}
            breach = append_only.without(breach, pending)
        for old, new in breach.rewordings.items():
            self._rewordings[essence(new)] = corrections.fingerprint(old)
        if breach.unexplained:
            is_announced = breach.old_path in self._announced
            if is_announced or self._join_earlier(breach, commit):
                breach = replace(breach, unexplained=False)
        if breach:
            self.debts.append(Debt(breach, [commit], breach.after or breach.before))

    def _join_earlier(self, breach: Breach, commit: Commit) -> bool:
        """Add a second hand edit to the debt of the first, and return whether it was one.

        One revert can then mend both.
        """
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
        """The pages without a debt that gained an entry and kept their truth."""
        indebted = {debt.breach.path for debt in self.debts}
        for path in (old.keys() & new.keys()) - indebted:
            if old[path].truth == new[path].truth and essences(old[path]) < essences(new[path]):
                yield path


def _still_owed(head: View, debts: list[Debt]) -> Iterator[Debt]:
    """Each debt as it stands at the head, wherever its page has moved."""
    pages = append_only.pages_at(head, {debt.breach.path for debt in debts})
    sought: list[TimelineEntry] = []
    for debt in debts:
        sought += debt.breach.lost
    for debt in debts:
        if debt.breach.path not in pages:
            sought += debt.latest.entries
    holders = append_only.holders(head, sought)
    pages |= append_only.pages_at(head, set(holders.values()) - pages.keys())
    accounted_for = set(holders)
    for debt in debts:
        path = debt.breach.path
        if path not in pages:
            path = _new_path(debt, holders)
        breach = append_only.without(_against(debt.breach, path, pages.get(path)), accounted_for)
        accounted_for.update(map(essence, breach.lost))
        if breach:
            yield replace(debt, breach=breach)


def _new_path(debt: Debt, holders: dict[str, str]) -> str:
    """The page that now holds one of the entries of a debt's page, or else the old path."""
    for entry in debt.latest.entries:
        if essence(entry) in holders:
            return holders[essence(entry)]
    return debt.breach.path


def _against(breach: Breach, path: str, page: Page | None) -> Breach:
    """What is left of a breach, given its page as that is now."""
    if page and breach.after and not breach.lost and only_appends(breach.after, page):
        return replace(breach, unexplained=False)  # Mended the usual way, which is quick to see.
    known = tally(breach.before)
    unexplained = False
    if breach.unexplained:
        unexplained = append_only.owes(breach.before, page, known | tally(breach.after))
    lost = append_only.missing(breach.lost, page, known)
    return replace(breach, path=path, after=page, lost=lost, unexplained=unexplained)


def _override(repo: Repository, debt: Debt, reasons: dict[str, str]) -> str | None:
    """The reason of an override on the last commit at fault or after it."""
    for commit, reason in reasons.items():
        if repo.is_ancestor(debt.commits[-1].id, commit):
            return reason
    return None
