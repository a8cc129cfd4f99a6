"""`update`, which merges upstream's changes with the user's, and `pin`, which holds it off."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from brain_git import progress
from brain_git.errors import BrainError, NotFoundError, RefusedError
from brain_git.findings import Finding
from brain_git.git import merge
from brain_git.git.entries import Entry, within
from brain_git.git.merge import Markers, Merged
from brain_git.git.trees import File, Files
from brain_git.skills import autorun, edits, policy, upstream
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import Inventory
from brain_git.skills.plan import SkillPlan
from brain_git.skills.registries.offers import Offer
from brain_git.skills.step import Step
from brain_git.store.change import Change
from brain_git.store.view import View

CHOICES = ("refuse", "ours", "theirs", "markers")
_SIDES: dict[str, Literal["ours", "theirs"]] = {"ours": "ours", "theirs": "theirs"}
_MARKERS = Markers("local", "upstream")


def plan_update(
    plan: SkillPlan, names: Sequence[str], to: str, conflicts: str, *, force: bool
) -> None:
    inventory, asked = plan.inventory, []
    for name in names:
        locked = inventory.lock.installed[name]
        if locked.ref and not (to or force):
            must_stay = policy.must_be_pinned(inventory, name, locked)
            way = f"update {name} --to REF" if must_stay else "unpin"
            plan.notes.append(f"{name} is pinned to {locked.ref}; see `git brain {way}`")
            plan.pinned.append(name)
            plan.unchanged.append(name)
        else:
            with plan.trying(name):
                policy.refuse_source(inventory, name)
                asked.append(name)
    held = [name for name in asked if inventory.lock.installed[name].ref and not to]
    found = upstream.news(inventory, plan.fetcher, [name for name in asked if name not in held], to)
    for name in progress.track(asked, "Merging skills", len(asked)):
        with plan.trying(name):
            if isinstance(new := found.get(name), BrainError):
                raise new
            if new is None and force and inventory.drift(name) != []:
                new = upstream.unedited(
                    inventory, plan.fetcher, name, inventory.lock.installed[name]
                )
            if new is None or _is_there(inventory, name, new, to, force=force):
                plan.unchanged.append(name)
                if inventory.is_missing(name):
                    plan.notes.append(f"the files of {name} are missing: run `git brain install`")
            else:
                plan.add(_step(plan, name, new, to, "force" if force else conflicts))


def switch_on(plan: SkillPlan, name: str) -> None:
    """Turn on the hooks and servers of an installed plugin, at the version that it has."""
    off = upstream.unedited(plan.inventory, plan.fetcher, name, plan.inventory.lock.installed[name])
    on = replace(off, files=autorun.switched_on(off.files), is_off=False)
    plan.add(_step(plan, name, on, "", "refuse"))


def _is_there(inventory: Inventory, name: str, new: Offer, to: str, *, force: bool) -> bool:
    locked = inventory.lock.installed[name]
    is_same = new.tree == locked.tree and to in ("", locked.ref)
    return is_same and not (force and inventory.drift(name) != [])


def _step(plan: SkillPlan, name: str, new: Offer, to: str, choice: str) -> Step:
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
    result = Step(name, new, "updated", to or was.ref, was=was, base=base, local=local)
    if main := plugin.main_file(base):
        result.old_header = was.completing(plugin.header(main, base[main].read()))
    if choice != "force" and local and local != base:
        result.merged, result.conflicts = _merge(base, local, new.files, _SIDES.get(choice))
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


def _base(plan: SkillPlan, name: str, *, needed: bool) -> Files:
    """Empty if no one has the old version any more. A registry that is merely down is an error."""
    with suppress(NotFoundError if needed else BrainError):
        if plan.inventory.lock.installed[name].tree:
            return upstream.base_files(plan.inventory, plan.fetcher, name)
    return {}


def _conflict(inventory: Inventory, failed: Step, to: str) -> BrainError:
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


def _merge(
    base: Files, local: Files, new: Files, prefer: Literal["ours", "theirs"] | None
) -> tuple[Files, dict[str, str]]:
    """The merged files, and the reason for each conflict. `prefer` settles every conflict."""

    def side(files: Files) -> merge.Side:
        listed = {path: Entry(file.mode, file.digest) for path, file in files.items()}
        return merge.Side(listed, lambda path: files[path].read())

    def merge_file(_path: str, old: bytes, ours: bytes, theirs: bytes) -> Merged:
        is_text = not any(b"\0" in data for data in (old, ours, theirs))
        if is_text and old and b"\r\n" not in old:
            ours = ours.replace(b"\r\n", b"\n")  # Saving with CRLF does not change every line.
        return merge.merge_text(old, ours, theirs, _MARKERS, prefer=prefer)

    merged = merge.merge_files(side(base), side(local), side(new), merge_file=merge_file)
    files = dict(local)
    for path, edit in merged.edits.items():
        if edit is None:
            files.pop(path, None)
        else:
            files[path] = File.of(*edit) if isinstance(edit, merge.Content) else new[path]
    if not prefer or not merged.conflicts:
        return files, merged.conflicts
    winner, unsettled = local if prefer == "ours" else new, list(merged.conflicts)
    files = {path: file for path, file in files.items() if not within(path, unsettled)}
    files |= {path: file for path, file in winner.items() if within(path, unsettled)}
    return files, {}


def pin(view: View, name: str, *, pinned: bool) -> Change:
    inventory = Inventory(view)
    name, locked = inventory.managed(name)
    if not pinned and locked.ref and policy.must_be_pinned(inventory, name, locked):
        hint = f"`git brain update {name} --to REF` moves it"
        raise BrainError(f"{name} stays pinned, since the policy requires pins", hint)
    ref = locked.ref or locked.commit or locked.tree or locked.version or "installed"
    change = edits.new_change("pin" if pinned else "unpin", [name])
    if pinned != bool(locked.ref):
        edits.write_lock(inventory, change, {name: replace(locked, ref=ref if pinned else "")})
    return change
