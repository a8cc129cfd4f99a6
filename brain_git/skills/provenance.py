"""Whether the lock tells the truth. A policy goes by the lock, and anyone can edit that."""

from contextlib import suppress
from dataclasses import replace

from brain_git.errors import BrainError, FormatError, NotFoundError
from brain_git.findings import Finding, Severity
from brain_git.formats.lock import LockEntry
from brain_git.formats.yaml_write import key_line
from brain_git.git.entries import within
from brain_git.skills import policy, trust
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries import search
from brain_git.skills.registries.fetcher import Fetcher, each
from brain_git.store.view import View


def check(before: View, after: View) -> list[Finding]:
    """Ask the source of each new or changed entry whether it has the files that the lock says."""
    inventory = Inventory(after)
    lock = after.layout.lock
    try:
        entries = _changed(Inventory(before), inventory)
    except FormatError:
        return []  # `doctor` names a file that cannot be read.
    if not entries:
        return []
    names = list(entries)
    fetcher = Fetcher(after.repo)
    found = []
    answers = each(lambda name: search.as_locked(fetcher, name, entries[name]), names, "Confirming")
    for name, error in zip(names, answers, strict=True):
        if not isinstance(error, BrainError):
            continue
        severity: Severity = "warn"
        message = f"the lock's entry for {name} could not be confirmed: {error.message}"
        hint = "give this job access to the source, or compare the skill with it yourself"
        # Only a commit is sure to stay as it was.
        if isinstance(error, NotFoundError) and (entries[name].commit or not entries[name].type):
            severity = "fail"
            message = f"{entries[name].url} does not have {name} as the lock records it"
            hint = f"if the lock was edited by hand, uninstall {name} and install it again"
        line = key_line(after.text(lock) or "", name)
        found.append(Finding(policy.CHECK, severity, lock, line, message, hint))
    return found


def has_hidden_text_of_source(view: View, path: str) -> bool:
    """Whether all the hidden Unicode in a locked skill's file is in its source too."""
    inventory = Inventory(view)
    with suppress(BrainError):
        for name, entry in inventory.lock.installed.items():
            copy = policy.Copy(name, inventory.folder_of(name), entry, {})
            if within(path, [copy.folder]) and not policy.forbidden_source(inventory, copy):
                theirs = search.as_locked(Fetcher(view.repo), name, entry).files
                known = {hidden.digest for hidden in trust.hidden_text(theirs)}
                ours = trust.hidden_text(inventory.everything_in(copy.folder))
                in_file = [hidden for hidden in ours if f"{copy.folder}/{hidden.path}" == path]
                return all(hidden.digest in known for hidden in in_file)
    return False


def _changed(before: Inventory, after: Inventory) -> dict[str, LockEntry]:
    """The new or changed entries that the policy has to rely on, but for forbidden sources."""
    if after.policy.sources is None and after.policy.allow_edits:
        return {}
    try:
        old = before.lock.installed
    except FormatError:
        old = {}
    changed = {}
    for name, entry in after.lock.installed.items():
        was = replace(old.get(name, LockEntry()), ref=entry.ref, disabled=entry.disabled)
        if not entry.tree or entry == was:
            continue
        if not policy.forbidden_source(after, policy.Copy(name, "", entry, {})):
            changed[name] = entry
    return changed
