"""`update`: upstream's changes merged with the user's."""

from collections.abc import Sequence
from contextlib import suppress

from brain_git import progress
from brain_git.errors import BrainError, NotFoundError, RefusedError
from brain_git.findings import Finding
from brain_git.formats import skill
from brain_git.git.trees import Files
from brain_git.skills import merge, upstream
from brain_git.skills.inventory import Inventory
from brain_git.skills.landing import Landing
from brain_git.skills.plan import Plan
from brain_git.skills.registries import package
from brain_git.skills.registries.package import Package

CHOICES = ("refuse", "ours", "theirs", "markers")


def plan_update(plan: Plan, names: Sequence[str], to: str, conflicts: str, *, force: bool) -> None:
    inventory, asked = plan.inventory, []
    for name in names:
        locked = inventory.lock.installed[name]
        if locked.ref and not (to or force):
            plan.notes.append(f"{name} is pinned to {locked.ref}; see `git brain unpin`")
            plan.pinned.append(name)
            plan.unchanged.append(name)
        else:
            asked.append(name)
    held = [name for name in asked if inventory.lock.installed[name].ref and not to]
    found = upstream.news(inventory, plan.hub, [name for name in asked if name not in held], to)
    package.store([new for new in found.values() if isinstance(new, Package)], inventory.view.repo)
    for name in progress.track(asked, "Merging skills", len(asked)):
        with plan.trying(name):
            if isinstance(new := found.get(name), BrainError):
                raise new
            if new is None and force and inventory.drift(name) != []:
                new = upstream.unedited(inventory, plan.hub, name)
            if new is None or _is_there(inventory, name, new, to, force=force):
                plan.unchanged.append(name)
                if inventory.is_missing(name):
                    plan.notes.append(f"the files of {name} are missing: run `git brain install`")
            else:
                plan.add(_landing(plan, name, new, to, "force" if force else conflicts))


def _is_there(inventory: Inventory, name: str, new: Package, to: str, *, force: bool) -> bool:
    locked = inventory.lock.installed[name]
    is_same = new.tree == locked.tree and to in ("", locked.ref)
    return is_same and not (force and inventory.drift(name) != [])


def _landing(plan: Plan, name: str, new: Package, to: str, choice: str) -> Landing:
    inventory = plan.inventory
    was = inventory.lock.installed[name]
    if not was.tree and choice != "force":
        raise BrainError(
            f"{name} was installed by another tool, so your edits cannot be told from upstream's",
            f"`git brain install {name} --adopt` keeps the differences; --force drops them",
        )
    base = _base(plan, name, needed=choice != "force")
    local = inventory.files(name, base)
    if not local and choice != "force":
        _refuse_to_drop_committed(inventory, name, base)
    result = Landing(name, new, "updated", to or was.ref, was=was, base=base, local=local)
    if skill.FILE in base:
        data = inventory.view.repo.objects.read(base[skill.FILE].oid)
        result.old_header = was.completing(skill.parse(data))
    if choice == "force":
        plan.notes += _dropped(inventory, name, base, local)
    elif local and local != base:
        side = choice if choice in ("ours", "theirs") else None
        result.merged, result.conflicts = merge.merge(inventory, name, base, local, new.files, side)
        if result.conflicts and choice != "markers":
            raise _conflict(inventory, result, to)
    return result


def _refuse_to_drop_committed(inventory: Inventory, name: str, base: Files) -> None:
    """A folder that is gone from the disk may still have the user's edits in HEAD."""
    folder = inventory.folder_of(name)
    if any(base.get(path) != e for path, e in inventory.committed.everything_in(folder).items()):
        raise BrainError(
            f"{folder} is missing, and the last commit has your edits to it",
            "`git brain install` puts it back with them; --force drops them",
        )


def _base(plan: Plan, name: str, *, needed: bool) -> Files:
    """Empty if no one has the old version any more. A registry that is merely down is an error."""
    with suppress(NotFoundError if needed else BrainError):
        if plan.inventory.lock.installed[name].tree:
            return upstream.base_files(plan.inventory, plan.hub, name)
    return {}


def _dropped(inventory: Inventory, name: str, base: Files, local: Files) -> list[str]:
    """Even on request, an edit is not destroyed without a way back."""
    if not local or local == base:
        return []
    tree = merge.stored_tree(inventory, name, local)
    return [
        f"your edits to {name} were dropped (`git show {tree[:10]}:FILE` prints what was there)"
    ]


def _conflict(inventory: Inventory, failed: Landing, to: str) -> BrainError:
    folder = inventory.folder_of(failed.name)
    findings = [
        Finding("skill-conflict", "fail", f"{folder}/{path}", None, why, "settle it or take a side")
        for path, why in sorted(failed.conflicts.items())
    ]
    message = f"your edits to {failed.name} conflict with upstream's, so it was not updated"
    if not failed.base:
        message += "; the version that was installed is gone upstream, so every difference counts"
    command = f"git brain update {failed.name}{f' --to {to}' if to else ''}"
    error = RefusedError(findings, message)
    error.hint = (
        f"settle it by hand with `{command} --markers`, or take a side with --ours or --theirs; "
        "--force drops all your edits"
    )
    return error
