"""From the steps of a plan to one change: the files, the links, the configs and the lock."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from brain_git.errors import BrainError
from brain_git.formats.lock import LockEntry
from brain_git.formats.text import some
from brain_git.git import trees
from brain_git.git.entries import SYMLINK
from brain_git.skills import agents, carrying, config, edits, former_places, trust, unfinished
from brain_git.skills.inventory import Inventory, is_litter
from brain_git.skills.registries import locations
from brain_git.skills.step import Step
from brain_git.store.change import Change, Owner
from brain_git.store.view import View

_LFS = b"version https://git-lfs.github.com/spec/"
_OUR_FIELDS = ("requires", trust.ACCEPTED, unfinished.BEFORE)


def change_for(view: View, operation: str, steps: Sequence[Step]) -> Change:
    """One change for all the skills."""
    inventory, entries = Inventory(view), {}
    change = Change(trailers=[("Brain-Op", operation)])
    for step in steps:
        name, was = step.name, inventory.lock.installed.get(step.name)
        locked = step.offer.lock_entry(step.pin)
        if was and was != step.was and was.tree == locked.tree:
            continue  # Another process has just done the same.
        if was != step.was or inventory.files(name, step.base) != step.local:
            raise BrainError(f"{name} changed while it was being fetched", "run the command again")
        if was:
            foreign = {key: value for key, value in was.other.items() if key not in _OUR_FIELDS}
            locked = replace(locked, disabled=was.disabled, other={**foreign, **locked.other})
        if any(each.conflicts for each in steps):
            locked = replace(locked, other={**locked.other, unfinished.BEFORE: step.saved})
        entries[name] = locked
        _place(inventory, change, step, locked)
        if step.action == "adopted":
            places = [*step.moved_from, *step.links]
            change.former_places[name] = former_places.survey(inventory, name, places)
        edits.record(change, operation, name, locked)
        change.notes += _remarks(step)
    if entries:
        edits.write_lock(inventory, change, entries)
    edits.describe(change, operation, entries)
    return change


def _place(inventory: Inventory, change: Change, step: Step, locked: LockEntry) -> None:
    view, name, files = inventory.view, step.name, step.files
    folder = inventory.folder_of(name)
    # An uncommitted edit to a file that upstream left alone is still the user's to commit.
    left = _only_edited_here(step) if step.action == "updated" else set()
    dropped = {path: file for path, file in step.base.items() if path not in files}
    old = {path: file for path, file in {**dropped, **step.local}.items() if path not in left}
    new = {path: file for path, file in files.items() if path not in left}
    if step.moved_from and view.snapshot.exists(folder):
        change.delete(folder, Owner.GENERATED)  # The link to where the skill was.
    edits.put_files(inventory, change, folder, old, new)
    for path, file in new.items():
        if is_litter(path) and file != step.offer.files.get(path):
            # Upstream ships a file such as `.env`, and the user has filled it in.
            change.write(f"{folder}/{path}", file.read(), Owner.LOCAL, file.mode, exact=True)
    if step.drops_edits:
        edits.discard_edits(change, folder)
    if not locked.disabled:
        agents.link(inventory, change, name, files)
    for place in step.moved_from:
        _leave_link(inventory, change, step, place)
    for place in step.links:
        change.moves.drop(Path(place))
    # A registry that is not git forgets old versions, so keep the base of the next merge.
    keeps_base = not locked.commit and files != step.offer.files
    kept = inventory.base_folder(name)
    base = step.offer.files if keeps_base else {}
    if edits.left_plain(inventory, base, folder, kept):
        base = {}  # The cache has it too.
    edits.put_files(inventory, change, kept, inventory.everything_in(kept), base)
    path = config.path_of(view, name)
    if not view.snapshot.exists(path) and step.action != "updated":
        change.write(path, config.template(name, step.offer.header, step.values))
    elif step.values:
        change.write(path, config.edited(view, name, step.values))


def _leave_link(inventory: Inventory, change: Change, step: Step, place: str) -> None:
    """Put a link where another tool had the skill, so that the agents that look there go on."""
    folder, found = inventory.folder_of(step.name), inventory.everything_in(place)
    change.notes = [note for note in change.notes if not note.startswith(f"{place} ")]
    has_links = inventory.settings.link != "copy" and inventory.view.repo.flag(
        "core.symlinks", True
    )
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
    edits.refuse_plain_copy(inventory, found, place, folder)
    edits.put_files(
        inventory, change, place, {**inventory.committed.everything_in(place), **found}, {}
    )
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
    own, name = step.offer.own_header, step.name
    folder = step.offer.path.rpartition("/")[2] or name
    remarks = []
    main, is_own_name = step.offer.main_file, not (step.offer.plugin or step.offer.original)
    if own.error and main in step.incoming:
        remarks.append(f"{name}: {own.error.at(main).message}; what could be read was used")
    if step.old_header.name and own.name and step.old_header.name != own.name:
        remarks.append(f"upstream has renamed {step.old_header.name} to {own.name}")
    if step.action != "updated" and is_own_name and own.name and not own.name == name == folder:
        remarks.append(
            f"{name}: its folder is {folder!r} upstream, and its header says {own.name!r}"
        )
    pointers = [path for path, file in step.incoming.items() if file.read().startswith(_LFS)]
    if pointers:
        listed = some(sorted(pointers), 3)
        remarks.append(f"{name} has only Git LFS pointers, and no content, for {listed}")
    was, url = step.was and step.was.url, step.offer.home.url
    if was and not locations.same_place(was, url):
        remarks.append(f"{name} now comes from {url}, not from {was}")
    return remarks
