"""The team's policy on skills, and the rule that no one adds hidden Unicode to one.

`violations` judges one skill. A plan asks it before anything is written, `check` asks it of every
skill in a view, and `judge` reports what a write or a commit adds to that.
"""

import posixpath
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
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
from brain_git.skills.inventory import Inventory, is_litter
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


def violations(inventory: Inventory, copy: Copy) -> Violations:
    policy, name, locked = inventory.policy, copy.name, copy.locked
    view, found = inventory.view, Violations()
    content = frozenset(copy.files.items()) if policy != NO_POLICY else None

    def add(key: Hashable, path: str | None, message: str, hint: str) -> None:
        """With no path inside the skill, its entry in the lock is at fault."""
        place = view.layout.lock if path is None else posixpath.join(copy.folder, path)
        line = key_line(view.text(place) or "", name) if path is None else None
        found[name, key] = Finding(CHECK, "fail", place, line, one_line(message), hint)

    if source := forbidden_source(inventory, copy):
        allowed = some(policy.sources or ["only the built-in skills"], _SHOWN)
        where = f"`sources` in {view.layout.settings}"
        if locked and locked.tree:
            message = f"{name} comes from {source}, which the policy does not allow"
            hint = f"do without it, or add that to {where}; it allows {allowed}"
            add((source, content), None, message, one_line(hint))
        else:
            message = f"{name} comes from no known source, and the policy lists those allowed"
            hint = (
                f"if the team wrote it, add {source} to {where}; "
                f"if not, remove it or run `git brain install {name} --adopt`"
            )
            add((source, content), plugin.main_file(copy.files) or "", message, one_line(hint))
    if locked and must_be_pinned(inventory, name, locked) and not locked.ref:
        message = f"{name} is not pinned, and the policy requires pins"
        hint = f"`git brain pin {name}` holds it, and `git brain update {name} --to REF` moves it"
        add("pin", None, message, hint)
    if locked and not policy.allow_edits and not locked.tree:
        message = f"the lock does not say which files {name} has, and the policy allows no edits"
        add(("edit", content), None, message, f"run `git brain install {name} --adopt`")
    elif copy.edited and not policy.allow_edits:
        message = f"{name} has local edits, and the policy allows none"
        hint = f"make the change upstream; `git brain update {name} --force` drops it here"
        if copy.folder != inventory.folder_of(name):
            hint = f"remove {copy.folder}, and `git brain install` copies the skill there anew"
        add(("edit", content), copy.edited[0], message, hint)
    running = [] if policy.allow_run else [p for p in autorun.parts(copy.files) if not p.is_off]
    for path, group in groupby(running, lambda part: part.path):
        parts = list(group)
        listed = some([f"{part.kind} {part.detail}" for part in parts], _SHOWN)
        message = f"{name} runs by itself, which the policy does not allow: {listed}"
        hint = (
            "uninstall it; installed without --allow-run, a plugin has its hooks and servers off"
            if parts[0].is_switchable
            else f"do without it, or change `allow_run` in {view.layout.settings}"
        )
        for part in parts:
            add(part, path, message, hint)
    return found


def forbidden_source(inventory: Inventory, copy: Copy) -> str | None:
    """Both a marketplace and the repository that it points to must be allowed.

    A skill whose files the lock does not record comes from its own folder.
    """
    allowed, locked = inventory.policy.sources, copy.locked
    if allowed is None or (locked and _is_builtin(copy.name, locked)):
        return None
    addresses = [f"./{copy.folder}"]
    if locked and locked.tree:
        addresses = [locked.via, locked.url] if locked.via else [locked.url]
    elif copy.files and inventory.contents(inventory.folder_of(copy.name)) == copy.files:
        addresses = [f"./{inventory.folder_of(copy.name)}"]  # Or it is an agent's copy of that.
    for address in addresses:
        if not any(locations.is_below(address, a, inventory.view.repo.top) for a in allowed):
            return without_credentials(address) or "a place that the lock does not name"
    return None


def _is_builtin(name: str, locked: LockEntry) -> bool:
    is_ours = locked.type == BUILTIN.type and locked.path == name and name in builtin.names()
    return is_ours and bool(locked.tree) and not (locked.url or locked.via)


def must_be_pinned(inventory: Inventory, name: str, locked: LockEntry) -> bool:
    return inventory.policy.require_pins and not _is_builtin(name, locked)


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
    """All that breaks the policy."""
    if inventory.policy == NO_POLICY:
        return []
    found = (violations(inventory, copy) for copy in _copies(inventory, with_edits=True))
    return list(dict.fromkeys(finding for each in found for finding in each.values()))


def check_hidden(inventory: Inventory) -> Iterator[Finding]:
    """The hidden Unicode that did not come from upstream with `--allow-hidden`."""
    for copy in _copies(inventory):
        if (found := _hidden(inventory, copy)) and copy.locked:
            # Version 0.1.0 did not record what was accepted, so look at upstream's files too.
            for hidden in trust.hidden_text(inventory.installed_files(copy.name) or {}):
                found.pop((copy.name, hidden.digest), None)
        yield from _first_in_each_file(found.values())


def judge(before: View, after: View, changed: Difference) -> list[Finding]:
    """What a change adds. A stricter policy adds all that it newly forbids."""
    own = (after.layout.lock, after.layout.settings)
    roots = places.agents_skills_folders(after)
    touched = {path: entry for path, entry in changed.items() if within(path, roots)}
    if not touched and changed.keys().isdisjoint(own):
        return []
    new = Inventory(after)
    with suppress(FormatError):
        written = {path: entry for path, entry in touched.items() if entry}
        is_clean = not any(trust.hidden_text(trees.files_in(after.snapshot, "", written)))
        has_links = any(entry.mode == SYMLINK for entry in written.values())
        if new.policy == NO_POLICY and is_clean and not has_links:
            return []
    try:
        found = _everything(new, changed)
    except FormatError as error:
        return [error.finding(CHECK)]
    try:
        old = _everything(Inventory(before), ()) if found else {}
    except BrainError:
        old = {key: each for key, each in found.items() if each.path not in touched}
    added = _first_in_each_file([each for key, each in found.items() if key not in old])
    return added + _rewritten_trees(Inventory(before), new)


def _everything(inventory: Inventory, changed: Collection[str]) -> Violations:
    """Under a policy that cannot be read, each skill is a violation just as it stands."""
    found, broken = Violations(), None
    try:
        _ = inventory.policy
    except FormatError as error:
        found[error.problem] = broken = error.finding(CHECK)
    for copy in _copies(inventory, with_edits=not broken):
        found |= _hidden(inventory, copy, changed)
        if not broken:
            found |= violations(inventory, copy)
            continue
        entry = copy.locked or LockEntry()
        found[copy.name, entry.url, entry.via, entry.tree, frozenset(copy.files.items())] = broken
        found |= {} if entry.ref else {(copy.name, "pin"): broken}
    return found


def _rewritten_trees(before: Inventory, after: Inventory) -> list[Finding]:
    """One commit has one tree, so an entry in which only that changed is covering an edit."""
    found, lock = [], after.view.layout.lock
    with suppress(FormatError):
        for name, entry in () if after.policy.allow_edits else after.lock.installed.items():
            was = before.lock.installed.get(name, entry)
            is_same = entry.commit and entry != was and entry == replace(was, tree=entry.tree)
            if is_same and was.tree:
                message = f"the tree of {name} was changed by hand, and the policy allows no edits"
                line = key_line(after.view.text(lock) or "", name)
                found.append(Finding(CHECK, "fail", lock, line, message, "take that change back"))
    return found


def _hidden(inventory: Inventory, copy: Copy, changed: Collection[str] = ()) -> Violations:
    """A cache inside a skill is read only if it is in git.

    A skill of the team's own may be in Hebrew or Arabic, so an embedding there is only a warning.
    """
    snapshot, files = inventory.view.snapshot, dict(copy.files)
    for path, file in inventory.everything_in(copy.folder).items():
        place = f"{copy.folder}/{path}"
        if is_litter(path) and (place in changed or snapshot.is_tracked(place)):
            files[path] = file
    accepted = as_list(copy.locked.other.get(trust.ACCEPTED)) if copy.locked else []
    return {
        (copy.name, hidden.digest): Finding(
            HIDDEN,
            "warn" if hidden.is_embedding and not copy.locked else "fail",
            f"{copy.folder}/{hidden.path}",
            hidden.line,
            f"{copy.name} holds hidden Unicode: {hidden.character}",
            "it can hide instructions from a reviewer, so remove it",
        )
        for hidden in trust.hidden_text(files)
        if hidden.digest not in accepted
    }


def _first_in_each_file(findings: Collection[Finding]) -> list[Finding]:
    first: dict[Hashable, Finding] = {}
    for finding in findings:
        key = (finding.path, finding.severity) if finding.check == HIDDEN else finding
        first.setdefault(key, finding)
    return list(first.values())


def _copies(inventory: Inventory, *, with_edits: bool = False) -> Iterator[Copy]:
    """The locked skills, and all else that is a skill in any agent's folder."""
    repo, entries = inventory.view.repo, inventory.lock.installed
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
        files, known = inventory.contents(folder), entries.get(name)
        if known and trees.tree_id(files) != known.tree:
            own = inventory.contents(inventory.folder_of(name))
            yield Copy(name, folder, known, files, trees.differing(own, files))
        else:
            yield Copy(name, folder, known, files)


def _other_folders(inventory: Inventory) -> list[tuple[str, str]]:
    """The names and folders of agents' copies, and of skills that were put in or linked by hand."""
    snapshot, roots = inventory.view.snapshot, places.agents_skills_folders(inventory.view)
    mains = tuple(f"/{file.lower()}" for file in plugin.MAIN_FILES)
    found = {}
    for path, entry in snapshot.files(*roots).items():
        root = max((root for root in roots if within(path, [root])), key=len)
        name = path[len(root) + 1 :].partition("/")[0]
        folder = f"{root}/{name}"
        if path == folder and entry.mode == SYMLINK:
            target = (snapshot.read(path) or b"").decode(errors="replace").replace("\\", "/")
            end = posixpath.normpath(posixpath.join(root, target))
            is_inside = "/" in end and not end.startswith(("../", "/")) and end.isprintable()
            if posixpath.dirname(end) not in roots:
                found[end if is_inside else folder] = name
        elif name and (entry.mode == SUBMODULE or path.lower().endswith(mains)):
            found[folder] = name
    locked = set(map(inventory.folder_of, inventory.lock.installed))
    return [(name, folder) for folder, name in sorted(found.items()) if folder not in locked]
