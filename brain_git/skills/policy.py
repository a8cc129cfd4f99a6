"""The team's policy on skills, and the rule that no one adds hidden Unicode to one.

`violations` judges one skill. A plan asks it before anything is written, `check` asks it of every
skill in a view, and `judge` reports what a write or a commit adds to that.
"""

import posixpath
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from brain_git.errors import BrainError, FormatError
from brain_git.findings import Finding
from brain_git.formats.lock import LockEntry
from brain_git.formats.sources import BUILTIN, without_credentials
from brain_git.formats.text import one_line, some
from brain_git.formats.yaml_read import as_list
from brain_git.formats.yaml_write import key_line
from brain_git.git import trees
from brain_git.git.entries import SUBMODULE, SYMLINK, Difference, within
from brain_git.git.trees import Files
from brain_git.skills import autorun, builtin, trust
from brain_git.skills.formats import plugin
from brain_git.skills.formats.skill_policy import NO_POLICY
from brain_git.skills.inventory import Inventory
from brain_git.skills.litter import is_litter
from brain_git.skills.registries import locations
from brain_git.store import places
from brain_git.store.view import View

CHECK, HIDDEN = "skill-policy", "hidden-unicode"
_SHOWN = 5

Violations = dict[Hashable, Finding]
"""By a key that stays the same when a skill moves, and changes when the fault does."""


class Copy(NamedTuple):
    """A skill in one of the places where an agent may find it."""

    name: str
    folder: str
    locked: LockEntry | None
    files: Files
    edited: Sequence[str] = ()
    """The paths that differ from upstream's."""


class _Fault(NamedTuple):
    """One way in which a skill breaks the policy."""

    key: Hashable
    """Stays the same when the skill moves, and changes when the fault does."""
    path: str | None
    """The file at fault, inside the skill. None for the skill's entry in the lock."""
    message: str
    hint: str


def violations(inventory: Inventory, copy: Copy) -> Violations:
    """Each rule of the policy that one skill breaks."""
    if inventory.policy == NO_POLICY:
        return {}
    faults = [
        *_source_faults(inventory, copy),
        *_pin_faults(inventory, copy),
        *_edit_faults(inventory, copy),
        *_run_faults(inventory, copy),
    ]
    findings: Violations = {}
    for fault in faults:
        if fault.path is None:
            place = inventory.view.layout.lock
            line = key_line(inventory.view.text(place) or "", copy.name)
        else:
            place = posixpath.join(copy.folder, fault.path)
            line = None
        message = one_line(fault.message)
        findings[copy.name, fault.key] = Finding(CHECK, "fail", place, line, message, fault.hint)
    return findings


def _source_faults(inventory: Inventory, copy: Copy) -> Iterator[_Fault]:
    """A fault if the skill comes from a place that `sources` does not list."""
    source = forbidden_source(inventory, copy)
    if not source:
        return
    key = (source, frozenset(copy.files.items()))
    where = f"`sources` in {inventory.view.layout.settings}"
    if copy.locked and copy.locked.tree:
        allowed = some(inventory.policy.sources or ["only the built-in skills"], _SHOWN)
        message = f"{copy.name} comes from {source}, which the policy does not allow"
        hint = f"do without it, or add that to {where}; it allows {allowed}"
        yield _Fault(key, None, message, one_line(hint))
    else:
        message = f"{copy.name} comes from no known source, and the policy lists those allowed"
        hint = (
            f"if the team wrote it, add {source} to {where}; "
            f"if not, remove it or run `git brain install {copy.name} --adopt`"
        )
        yield _Fault(key, plugin.main_file(copy.files) or "", message, one_line(hint))


def _pin_faults(inventory: Inventory, copy: Copy) -> Iterator[_Fault]:
    """A fault if the skill must be pinned and is not."""
    name = copy.name
    if copy.locked and must_be_pinned(inventory, name, copy.locked) and not copy.locked.ref:
        message = f"{name} is not pinned, and the policy requires pins"
        hint = f"`git brain pin {name}` holds it, and `git brain update {name} --to REF` moves it"
        yield _Fault("pin", None, message, hint)


def _edit_faults(inventory: Inventory, copy: Copy) -> Iterator[_Fault]:
    """A fault if edits are forbidden, and the skill has some or the lock cannot tell."""
    if inventory.policy.allow_edits:
        return
    name = copy.name
    key = ("edit", frozenset(copy.files.items()))
    if copy.locked and not copy.locked.tree:
        message = f"the lock does not say which files {name} has, and the policy allows no edits"
        yield _Fault(key, None, message, f"run `git brain install {name} --adopt`")
    elif copy.edited:
        message = f"{name} has local edits, and the policy allows none"
        hint = f"make the change upstream; `git brain update {name} --force` drops it here"
        if copy.folder != inventory.folder_of(name):
            hint = f"remove {copy.folder}, and `git brain install` copies the skill there anew"
        yield _Fault(key, copy.edited[0], message, hint)


def _run_faults(inventory: Inventory, copy: Copy) -> Iterator[_Fault]:
    """A fault for each part that runs by itself, if that is forbidden. A file has one message."""
    if inventory.policy.allow_run:
        return
    running = [part for part in autorun.parts(copy.files) if not part.is_off]
    for path, group in groupby(running, lambda part: part.path):
        parts = list(group)
        listed = some([f"{part.kind} {part.detail}" for part in parts], _SHOWN)
        message = f"{copy.name} runs by itself, which the policy does not allow: {listed}"
        if parts[0].is_switchable:
            hint = (
                "uninstall it; installed without --allow-run, "
                "a plugin has its hooks and servers off"
            )
        else:
            hint = f"do without it, or change `allow_run` in {inventory.view.layout.settings}"
        for part in parts:
            yield _Fault(part, path, message, hint)


def forbidden_source(inventory: Inventory, copy: Copy) -> str | None:
    """The address that a skill comes from, if the policy does not allow it.

    Both a marketplace and the repository that it points to must be allowed.

    A skill whose files the lock does not record comes from its own folder.
    """
    allowed = inventory.policy.sources
    locked = copy.locked
    top = inventory.view.repo.top
    if allowed is None or (locked and _is_builtin(copy.name, locked)):
        return None
    addresses = [f"./{copy.folder}"]
    if locked and locked.tree:
        addresses = [locked.via, locked.url] if locked.via else [locked.url]
    elif copy.files and inventory.contents(inventory.folder_of(copy.name)) == copy.files:
        addresses = [f"./{inventory.folder_of(copy.name)}"]  # Or it is an agent's copy of that.
    for address in addresses:
        if not any(locations.is_below(address, place, top) for place in allowed):
            return without_credentials(address) or "a place that the lock does not name"
    return None


def _is_builtin(name: str, locked: LockEntry) -> bool:
    """Whether an entry is that of a skill that ships with the program."""
    is_ours = locked.type == BUILTIN.type and locked.path == name and name in builtin.names()
    return is_ours and bool(locked.tree) and not (locked.url or locked.via)


def must_be_pinned(inventory: Inventory, name: str, locked: LockEntry) -> bool:
    return inventory.policy.require_pins and not _is_builtin(name, locked)


def is_pinned_by_choice(inventory: Inventory, name: str) -> bool:
    """Whether an installed skill has a pin that the policy does not demand."""
    locked = inventory.lock.installed[name]
    return bool(locked.ref) and not must_be_pinned(inventory, name, locked)


def refuse(inventory: Inventory, copy: Copy) -> None:
    """Raise the first violation of a skill that is about to land."""
    for finding in violations(inventory, copy).values():
        raise BrainError(finding.message, finding.hint)


def refuse_source(inventory: Inventory, name: str) -> None:
    """Raise before a source that is no longer allowed is asked for a locked skill."""
    locked = inventory.lock.installed[name]
    copy = Copy(name, inventory.folder_of(name), locked, {})
    if forbidden_source(inventory, copy) and locked.tree:
        refuse(inventory, copy)


def check(inventory: Inventory) -> list[Finding]:
    """All that breaks the policy, in any of a view's skills."""
    if inventory.policy == NO_POLICY:
        return []
    findings: list[Finding] = []
    for copy in _copies(inventory, with_edits=True):
        findings += violations(inventory, copy).values()
    return list(dict.fromkeys(findings))


def check_hidden(inventory: Inventory) -> Iterator[Finding]:
    """The hidden Unicode that did not come from upstream with `--allow-hidden`."""
    for copy in _copies(inventory):
        found = _hidden(inventory, copy)
        if found and copy.locked:
            # Version 0.1.0 did not record what was accepted, so look at upstream's files too.
            for hidden in trust.hidden_text(inventory.installed_files(copy.name) or {}):
                found.pop((copy.name, hidden.digest), None)
        yield from _first_in_each_file(found.values())


def judge(before: View, after: View, changed: Difference) -> list[Finding]:
    """The violations that a change adds. A stricter policy adds all that it newly forbids."""
    roots = places.agents_skills_folders(after)
    touched = {path: entry for path, entry in changed.items() if within(path, roots)}
    if not touched and changed.keys().isdisjoint([after.layout.lock, after.layout.settings]):
        return []
    inventory = Inventory(after)
    if _is_plainly_allowed(inventory, touched):
        return []
    try:
        new = _everything(inventory, changed)
    except FormatError as error:
        return [error.finding(CHECK)]
    try:
        old = _everything(Inventory(before), ()) if new else {}
    except BrainError:
        old = {key: finding for key, finding in new.items() if finding.path not in touched}
    added = _first_in_each_file([finding for key, finding in new.items() if key not in old])
    return added + _rewritten_trees(Inventory(before), inventory)


def _is_plainly_allowed(inventory: Inventory, touched: Difference) -> bool:
    """Whether there is no policy, and the files that were written have no link or hidden text."""
    written = {path: entry for path, entry in touched.items() if entry}
    if any(entry.mode == SYMLINK for entry in written.values()):
        return False
    try:
        files = trees.files_in(inventory.view.snapshot, "", written)
        return inventory.policy == NO_POLICY and not any(trust.hidden_text(files))
    except FormatError:
        return False


def _everything(inventory: Inventory, changed: Collection[str]) -> Violations:
    """All violations and hidden Unicode in a view's skills.

    Under a policy that cannot be read, each skill is a violation just as it stands.
    """
    found: Violations = {}
    broken = None
    try:
        inventory.require_readable_policy()
    except FormatError as error:
        broken = error.finding(CHECK)
        found[error.problem] = broken
    for copy in _copies(inventory, with_edits=not broken):
        found |= _hidden(inventory, copy, changed)
        if not broken:
            found |= violations(inventory, copy)
            continue
        entry = copy.locked or LockEntry()
        found[copy.name, entry.url, entry.via, entry.tree, frozenset(copy.files.items())] = broken
        if not entry.ref:
            found[copy.name, "pin"] = broken
    return found


def _rewritten_trees(before: Inventory, after: Inventory) -> list[Finding]:
    """Find lock entries whose tree id was edited by hand, if the policy allows no edits.

    One commit has one tree, so an entry in which only the tree changed is covering an edit.
    """
    try:
        if after.policy.allow_edits:
            return []
        old_entries = before.lock.installed
        new_entries = after.lock.installed
    except FormatError:
        return []
    lock = after.view.layout.lock
    findings = []
    for name, entry in new_entries.items():
        was = old_entries.get(name, entry)
        only_tree_changed = entry != was and entry == replace(was, tree=entry.tree)
        if only_tree_changed and was.commit and was.tree:
            message = f"the tree of {name} was changed by hand, and the policy allows no edits"
            line = key_line(after.view.text(lock) or "", name)
            findings.append(Finding(CHECK, "fail", lock, line, message, "take that change back"))
    return findings


def _hidden(inventory: Inventory, copy: Copy, changed: Collection[str] = ()) -> Violations:
    """The hidden Unicode in one skill, less what was accepted at its install.

    A cache inside a skill is read only if it is in git. A skill of the team's own may be in Hebrew
    or Arabic, so an embedding there is only a warning.
    """
    files = dict(copy.files)
    for path, file in inventory.everything_in(copy.folder).items():
        place = f"{copy.folder}/{path}"
        if is_litter(path) and (place in changed or inventory.view.snapshot.is_tracked(place)):
            files[path] = file
    accepted = []
    if copy.locked:
        accepted = as_list(copy.locked.other.get(trust.ACCEPTED))
    findings: Violations = {}
    for hidden in trust.hidden_text(files):
        if hidden.digest in accepted:
            continue
        findings[copy.name, hidden.digest] = Finding(
            HIDDEN,
            "warn" if hidden.is_embedding and not copy.locked else "fail",
            f"{copy.folder}/{hidden.path}",
            hidden.line,
            f"{copy.name} holds hidden Unicode: {hidden.character}",
            "it can hide instructions from a reviewer, so remove it",
        )
    return findings


def _first_in_each_file(findings: Collection[Finding]) -> list[Finding]:
    """The findings without repeats, and of hidden Unicode only each file's first."""
    first: dict[Hashable, Finding] = {}
    for finding in findings:
        key = (finding.path, finding.severity) if finding.check == HIDDEN else finding
        first.setdefault(key, finding)
    return list(first.values())


def _copies(inventory: Inventory, *, with_edits: bool = False) -> Iterator[Copy]:
    """The locked skills, and all else that is a skill in any agent's folder."""
    repo = inventory.view.repo
    entries = inventory.lock.installed
    for name, locked in entries.items():
        folder = inventory.folder_of(name)
        copy = Copy(name, folder, locked, inventory.contents(folder))
        # A clone that lacks a filter's key, or an ignored skill's files, cannot compare them.
        compares = with_edits and copy.files and not inventory.policy.allow_edits
        if compares and not repo.filters.opaque(f"{folder}/{path}" for path in copy.files):
            drift = inventory.drift(name)
            copy = copy._replace(edited=[""] if drift is None else drift)
        yield copy
    for name, folder in _other_folders(inventory):
        files = inventory.contents(folder)
        known = entries.get(name)
        if known and trees.tree_id(files) != known.tree:
            own = inventory.contents(inventory.folder_of(name))
            yield Copy(name, folder, known, files, trees.differing(own, files))
        else:
            yield Copy(name, folder, known, files)


def _other_folders(inventory: Inventory) -> list[tuple[str, str]]:
    """The names and folders of agents' copies, and of skills that were put in or linked by hand."""
    snapshot = inventory.view.snapshot
    roots = places.agents_skills_folders(inventory.view)
    main_files = tuple(f"/{file.lower()}" for file in plugin.MAIN_FILES)
    names = {}
    for path, entry in snapshot.files(*roots).items():
        root = max((root for root in roots if within(path, [root])), key=len)
        name = path[len(root) + 1 :].partition("/")[0]
        folder = f"{root}/{name}"
        if path == folder and entry.mode == SYMLINK:
            end = _end_of_link(inventory.view, path)
            if posixpath.dirname(end) in roots:
                continue  # It leads to a skill that is listed in its own right.
            is_in_repository = "/" in end and not end.startswith(("../", "/")) and end.isprintable()
            if is_in_repository:
                folder = end
            names[folder] = name
        elif name and (entry.mode == SUBMODULE or path.lower().endswith(main_files)):
            names[folder] = name
    locked = set(map(inventory.folder_of, inventory.lock.installed))
    return [(name, folder) for folder, name in sorted(names.items()) if folder not in locked]


def _end_of_link(view: View, path: str) -> str:
    """Where a link leads, from the top of the repository."""
    target = (view.snapshot.read(path) or b"").decode(errors="replace").replace("\\", "/")
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
