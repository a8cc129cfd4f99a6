"""`update`, which merges upstream's changes with the user's, and `pin`, which holds it off."""

from collections.abc import Sequence
from dataclasses import replace

from brain_git import progress
from brain_git.errors import BrainError, NotFoundError, RefusedError
from brain_git.findings import Finding
from brain_git.git.entries import folders_of
from brain_git.git.trees import Files
from brain_git.skills import autorun, edits, merging, moved, policy, upstream
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import Inventory
from brain_git.skills.plan import SkillPlan
from brain_git.skills.registries.offers import Offer
from brain_git.skills.step import Step
from brain_git.store.change import Change
from brain_git.store.view import View

CHOICES = ("refuse", "ours", "theirs", "markers")
_SIDES: dict[str, merging.Preference] = {"ours": "ours", "theirs": "theirs"}


def plan_update(
    plan: SkillPlan, names: Sequence[str], to: str, conflicts: str, *, force: bool
) -> None:
    """Add a step for each of these skills that upstream has changed, or that `force` resets."""
    inventory = plan.inventory
    asked = []
    for name in names:
        if inventory.lock.installed[name].ref and not (to or force):
            _pass_over_pinned(plan, name)
            continue
        with plan.trying(name):
            policy.refuse_source(inventory, name)
            asked.append(name)
    # A pinned skill that is forced goes back to its pin, whatever upstream has now.
    movable = [name for name in asked if to or not inventory.lock.installed[name].ref]
    news = upstream.news(inventory, plan.fetcher, movable, to)
    choice = "force" if force else conflicts
    for name in progress.track(asked, "Merging skills", len(asked)):
        with plan.trying(name):
            _plan_one(plan, name, news.get(name), to, choice)


def plan_follow(plan: SkillPlan, name: str, spec: str, conflicts: str, *, force: bool) -> None:
    """Add the step that updates a skill to the offer that the user says it has become."""
    locked = plan.inventory.lock.installed[name]
    if policy.is_pinned_by_choice(plan.inventory, name):
        raise BrainError(f"{name} is pinned to {locked.ref}", f"run `git brain unpin {name}` first")
    new = upstream.successor(plan.inventory, plan.fetcher, name, spec)
    step = _step(plan, name, new, "force" if force else conflicts, follow=spec)
    step.pin = ""  # A policy that requires pins sets the new one.
    plan.add(step)


def _pass_over_pinned(plan: SkillPlan, name: str) -> None:
    """Mark a pinned skill as unchanged, with a note on how to move it."""
    locked = plan.inventory.lock.installed[name]
    way = "unpin" if policy.is_pinned_by_choice(plan.inventory, name) else f"update {name} --to REF"
    plan.notes.append(f"{name} is pinned to {locked.ref}; see `git brain {way}`")
    plan.pinned.append(name)
    plan.unchanged.append(name)


def _plan_one(plan: SkillPlan, name: str, new: upstream.News, to: str, choice: str) -> None:
    """Add the step for one skill, or mark it as unchanged."""
    if isinstance(new, BrainError):
        raise new
    inventory = plan.inventory
    locked = inventory.lock.installed[name]
    drops_edits = choice == "force" and inventory.drift(name) != []
    if new is None and drops_edits:
        new = upstream.unedited(inventory, plan.fetcher, name, locked)
    moves_pin = to not in ("", locked.ref)
    if new and (new.tree != locked.tree or moves_pin or drops_edits):
        plan.add(_step(plan, name, new, choice, to=to))
        return
    plan.unchanged.append(name)
    if inventory.is_missing(name):
        plan.notes.append(f"the files of {name} are missing: run `git brain install`")


def switch_on(plan: SkillPlan, name: str) -> None:
    """Turn on the hooks and servers of an installed plugin, at the version that it has."""
    off = upstream.unedited(plan.inventory, plan.fetcher, name, plan.inventory.lock.installed[name])
    on = replace(off, files=autorun.switched_on(off.files), is_off=False)
    plan.add(_step(plan, name, on, "refuse"))


def _step(
    plan: SkillPlan, name: str, new: Offer, choice: str, *, to: str = "", follow: str = ""
) -> Step:
    """The step that updates a skill to `new`. `choice` is one of `CHOICES`, or `force`.

    `to` and `follow` are what the user gave for those flags.
    """
    keeps_edits = choice != "force"
    inventory = plan.inventory
    was = inventory.lock.installed[name]
    if not was.tree and keeps_edits:
        raise BrainError(
            f"{name} was installed by another tool, so your edits cannot be told from upstream's",
            f"`git brain install {name} --adopt` keeps the differences; --force drops them",
        )
    base = _base(plan, name, needed=keeps_edits)
    local = inventory.files(name, base)
    if not local and keeps_edits:
        _refuse_to_drop_committed(inventory, name, base)
    result = Step(name, new, "updated", to or was.ref, was=was, base=base, local=local)
    main = plugin.main_file(base)
    if main:
        result.old_header = was.completing(plugin.header(main, base[main].read()))
    # Some agents go by the name in the header, and some drop a skill if its folder has another.
    had_its_name = not new.plugin and result.old_header.name == name
    if had_its_name and new.own_header.name not in ("", name):
        result.offer = new.named(name)
    if keeps_edits and local and local != base:
        _merge(plan, result, _SIDES.get(choice))
        if result.conflicts and choice != "markers":
            raise _conflict(inventory, result, to, follow)
    return result


def _refuse_to_drop_committed(inventory: Inventory, name: str, base: Files) -> None:
    """Raise if the last commit has edits to a skill.

    A folder that is gone from the disk may still have the user's edits in HEAD.
    """
    folder = inventory.folder_of(name)
    committed = inventory.committed.everything_in(folder)
    if any(base.get(path) != file for path, file in committed.items()):
        raise BrainError(
            f"{folder} is missing, and the last commit has your edits to it",
            "`git brain install` puts it back with them; --force drops them",
        )


def _base(plan: SkillPlan, name: str, *, needed: bool) -> Files:
    """What upstream had when a skill was installed. Empty if no one has that any more.

    If the files are `needed`, a registry that is merely down is an error.
    """
    if not plan.inventory.lock.installed[name].tree:
        return {}
    try:
        return upstream.base_files(plan.inventory, plan.fetcher, name)
    except NotFoundError:
        return {}
    except BrainError:
        if needed:
            raise
        return {}


def _conflict(inventory: Inventory, failed: Step, to: str, follow: str) -> BrainError:
    """The error for an update with conflicts, which names each file and the ways on."""
    folder = inventory.folder_of(failed.name)
    findings = [
        Finding("skill-conflict", "fail", f"{folder}/{path}", None, why, "settle it or take a side")
        for path, why in sorted(failed.conflicts.items())
    ]
    message = f"your edits to {failed.name} conflict with upstream's, so it was not updated"
    if not failed.base:
        message += "; the version that was installed is gone upstream, so every difference counts"
    command = f"git brain update {failed.name}"
    if to:
        command += f" --to {to}"
    if follow:
        command += f" --follow {follow}"
    error = RefusedError(findings, message)
    error.hint = (
        f"settle it by hand with `{command} --markers`, or take a side with --ours or --theirs; "
        "--force drops all your edits"
    )
    return error


def _merge(plan: SkillPlan, step: Step, prefer: merging.Preference) -> None:
    """Give a step its merged files and its conflicts."""
    moves = _inner_moves(plan, step)
    base = merging.relocated(step.base, moves)
    staying = _ignored(plan, step) if moves else []
    local = merging.relocated(step.local, moves, but=staying)
    outcome = merging.merge_skill(base, local, step.offer.files, prefer)
    step.merged = outcome.files
    step.conflicts = outcome.conflicts
    step.joined = outcome.joined


def _inner_moves(plan: SkillPlan, step: Step) -> dict[str, str]:
    """Where upstream has moved the skills of a plugin that the user edited, by old folder."""
    folders = merging.edited_and_gone(step.base, step.local, step.offer.files)
    if not folders or not step.was:
        return {}
    taken = folders_of([*step.base, *step.local])
    moves = {}
    for old, new in moved.inner_skills(plan.fetcher, step.was, step.offer, folders).items():
        if new not in taken:
            moves[old] = new
            taken.add(new)
    return moves


def _ignored(plan: SkillPlan, step: Step) -> list[str]:
    """The files that the user added to a skill and git ignores. Moved, they might be committed."""
    prefix = plan.inventory.folder_of(step.name) + "/"
    added = [prefix + path for path in step.local if path not in step.base]
    return [path.removeprefix(prefix) for path in plan.inventory.view.repo.ignored(added)]


def pin(view: View, name: str, *, pinned: bool) -> Change:
    """Pin a skill to the version that it has, or unpin it."""
    inventory = Inventory(view)
    name, locked = inventory.managed(name)
    if not pinned and locked.ref and policy.must_be_pinned(inventory, name, locked):
        hint = f"`git brain update {name} --to REF` moves it"
        raise BrainError(f"{name} stays pinned, since the policy requires pins", hint)
    ref = ""
    if pinned:
        ref = locked.commit or locked.tree or locked.version or "installed"
    change = edits.new_change("pin" if pinned else "unpin", [name])
    if pinned != bool(locked.ref):
        edits.write_lock(inventory, change, {name: replace(locked, ref=ref)})
    return change
