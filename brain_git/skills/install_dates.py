"""When each skill was installed, going by the history of the lock.

We write no date there, since two branches that install one skill would then conflict.
"""

from functools import cached_property

from brain_git.formats.lock import LockEntry
from brain_git.git import log
from brain_git.git.entries import Entry
from brain_git.skills.inventory import Inventory


class InstallDates:
    """The days on which one inventory's skills arrived. The lock's history is read once."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._view = inventory.view

    def of(self, entry: LockEntry) -> str | None:
        """The day that an entry states, or else that of the commit which brought its files.

        An install that is not committed yet counts as today's.
        """
        day = entry.installed_at or self._by_tree.get(entry.tree)
        if day or not entry.tree:
            return day
        is_committed = entry in self._inventory.committed.lock.installed.values()
        return None if is_committed else self._view.now.date().isoformat()

    @cached_property
    def _by_tree(self) -> dict[str, str]:
        """For each tree id that the lock gives no date, the day of the commit that added it."""
        path = self._view.layout.lock
        entries = self._inventory.lock.installed.values()
        undated = {entry.tree for entry in entries if entry.tree and not entry.installed_at}
        if not undated:
            return {}
        days: dict[str, str] = {}
        for commit in log.commits(self._view.repo, paths=[path], merges="skip"):
            old, new = map(self._lock_text, commit.changes[path])
            for tree in undated - days.keys():
                if new.count(tree.encode()) > old.count(tree.encode()):
                    days[tree] = commit.time.date().isoformat()
        return days

    def _lock_text(self, version: Entry | None) -> bytes:
        """The content of one version of the lock. Empty where there was no lock."""
        if not version:
            return b""
        return self._view.snapshot.content(self._view.layout.lock, version.oid)
