"""From the steps of a plan to one change: the files, the links, the configs and the lock."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from brain_git.errors import BrainError
from brain_git.formats.lock import LockEntry
from brain_git.formats.text import some
from brain_git.formats.trailers import Record
from brain_git.git import trees
from brain_git.git.entries import SYMLINK
from brain_git.skills import (
    agents,
    carrying,
    claude_handover,
    config,
    edits,
    former_places,
    lfs,
    trust,
    unfinished,
)
from brain_git.skills.inventory import Inventory
from brain_git.skills.litter import is_litter
from brain_git.skills.registries import locations
from brain_git.skills.registries.offers import LEFT_OUT
from brain_git.skills.step import Step
from brain_git.store.change import Change, Owner
from brain_git.store.view import View

_OUR_FIELDS = ("requires", LEFT_OUT, trust.ACCEPTED, unfinished.BEFORE)


def change_for(view: View, operation: str, steps: Sequence[Step]) -> Change:
    """The one change that carries out all the steps. Raises if a skill has changed since."""
    inventory = Inventory(view)
    entries = {}
    has_markers = any(step.conflicts for step in steps)
    change = Change(record=Record(operation))
    for step in steps:
        name = step.name
        was = inventory.lock.installed.get(name)
        locked = step.offer.lock_entry(step.pin)
        if was and was != step.was and was.tree == locked.tree:
            continue  # Another process has just done the same.
        if was != step.was or inventory.files(name, step.base) != step.local:
            raise BrainError(f"{name} changed while it was being fetched", "run the command again")
        if was:
            locked = _carried_over(was, locked)
        if has_markers:
            locked = replace(locked, other={**locked.other, unfinished.BEFORE: step.saved})
        entries[name] = locked
        _place(inventory, change, step, locked)
        if step.action == "adopted":
            places = [*step.moved_from, *step.links]
            change.former_places[name] = former_places.survey(inventory, name, places)
        edits.record(change, operation, name, locked)
        change.notes += _remarks(step)
    claude_handover.release(inventory, change, [step for step in steps if step.name in entries])
    if operation == "install":
        change.notes += agents.reach_notes(inventory, list(entries))
    if entries:
        edits.write_lock(inventory, change, entries)
    edits.describe(change, operation, entries)
    return change


def _carried_over(old: LockEntry, new: LockEntry) -> LockEntry:
    """A new lock entry that keeps the old one's `disabled`, and the fields that are not ours."""
    foreign = {key: value for key, value in old.other.items() if key not in _OUR_FIELDS}
    return replace(new, disabled=old.disabled, other={**foreign, **new.other})


def _place(inventory: Inventory, change: Change, step: Step, locked: LockEntry) -> None:
    """Add one skill's files, links and config to the change."""
    _write_files(inventory, change, step)
    if not locked.disabled:
        agents.link(inventory, change, step.name, step.files, vacated=step.moved_from)
    for place in step.moved_from:
        _leave_link(inventory, change, step, place)
    for place in step.links:
        change.moves.drop(Path(place))
    _write_base(inventory, change, step, locked)
    _write_config(inventory.view, change, step)


def _write_files(inventory: Inventory, change: Change, step: Step) -> None:
    """Turn the skill's folder into what the step says."""
    folder = inventory.folder_of(step.name)
    dropped = {path: file for path, file in step.base.items() if path not in step.files}
    old = {**dropped, **step.local}
    new = dict(step.files)
    if step.action == "updated":
        # An uncommitted edit to a file that upstream left alone is still the user's to commit.
        for path in _only_edited_here(step):
            old.pop(path, None)
            new.pop(path, None)
    if step.moved_from and inventory.view.snapshot.exists(folder):
        change.delete(folder, Owner.GENERATED)  # The link to where the skill was.
    edits.put_files(inventory, change, folder, old, new)
    for path, file in new.items():
        if is_litter(path) and file != step.offer.files.get(path):
            # Upstream ships a file such as `.env`, and the user has filled it in.
            change.write(f"{folder}/{path}", file.read(), Owner.LOCAL, file.mode, exact=True)
    if step.drops_edits:
        edits.discard_edits(change, folder)


def _write_base(inventory: Inventory, change: Change, step: Step, locked: LockEntry) -> None:
    """Keep upstream's files for the next merge, if they are edited and their registry is not git.

    Such a registry forgets old versions.
    """
    keeps_base = not locked.commit and step.files != step.offer.files
    may_have_one = step.was and not step.was.commit
    if not keeps_base and not may_have_one:
        return
    base_folder = inventory.base_folder(step.name)
    base = step.offer.files if keeps_base else {}
    if edits.left_plain(inventory, base, inventory.folder_of(step.name), base_folder):
        base = {}  # The cache has it too.
    edits.put_files(inventory, change, base_folder, inventory.everything_in(base_folder), base)


def _write_config(view: View, change: Change, step: Step) -> None:
    """Give a new skill its first config, or set the step's values in the one that is there."""
    path = config.path_of(view, step.name)
    if not view.snapshot.exists(path) and step.action != "updated":
        change.write(path, config.template(step.name, step.offer.header, step.values))
    elif step.values:
        change.write(path, config.edited(view, step.name, step.values))


def _leave_link(inventory: Inventory, change: Change, step: Step, place: str) -> None:
    """Put a link where another tool had the skill, so that the agents that look there go on.

    Where links cannot be used, the old folder stays.
    """
    folder = inventory.folder_of(step.name)
    wants_links = inventory.settings.link != "copy"
    has_links = wants_links and inventory.view.repo.flag("core.symlinks", True)
    stays = not (has_links or carrying.is_outside(place))
    is_origin = place == step.origin
    carrying.carry(
        inventory, change, step.name, place, step.taken, is_origin=is_origin, stays=stays
    )
    if stays:
        return
    if carrying.is_outside(place):
        change.moves.drop(Path(place))  # Every write to the global brain links its skills.
        return
    edits.refuse_plain_copy(inventory, inventory.everything_in(place), place, folder)
    edits.remove_folder(inventory, change, place)
    edits.discard_edits(change, place)
    target = posixpath.relpath(f"/{folder}", f"/{posixpath.dirname(place)}")
    change.write(place, target, mode=SYMLINK)


def _only_edited_here(step: Step) -> set[str]:
    """The paths that the user changed, and that neither upstream nor the merge touches."""
    edited = set(trees.differing(step.base, step.local))
    by_upstream = trees.differing(step.base, step.offer.files)
    by_merge = trees.differing(step.local, step.files)
    return edited.difference(by_upstream, by_merge)


def _remarks(step: Step) -> list[str]:
    """Notes on what is odd about a skill: its header, its name, LFS pointers or a new address."""
    name = step.name
    offer = step.offer
    remarks = []
    error = offer.own_header.error
    if error and offer.main_file in step.incoming:
        remarks.append(f"{name}: {error.at(offer.main_file).message}; what could be read was used")
    remarks += _remarks_on_name(step)
    pointers = lfs.pointers(offer.files, step.incoming)
    if pointers:
        listed = some(pointers, 3)
        remarks.append(f"{name} has only Git LFS pointers, and no content, for {listed}")
    old_url = step.was.url if step.was else ""
    if old_url and not locations.same_place(old_url, offer.home.url):
        remarks.append(f"{name} now comes from {offer.home.url}, not from {old_url}")
    return remarks


def _remarks_on_name(step: Step) -> list[str]:
    """Notes if upstream has renamed a skill, or if a new one's folder and header disagree."""
    old_name = step.old_header.name
    if step.was and step.was.original:
        old_name = step.was.original
    new_name = step.offer.original or step.offer.own_header.name
    if not new_name:
        return []
    remarks = []
    if old_name and old_name != new_name:
        remarks.append(f"upstream has renamed {old_name} to {new_name}")
    folder = posixpath.basename(step.offer.path) or step.name
    has_own_name = not (step.offer.plugin or step.offer.original)
    names_agree = new_name == step.name == folder
    if step.action != "updated" and has_own_name and not names_agree:
        remarks.append(
            f"{step.name}: its folder is {folder!r} upstream, and its header says {new_name!r}"
        )
    return remarks
