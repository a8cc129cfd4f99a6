"""Adopting a plugin from `claude plugin`. Claude Code's cache is only read."""

import posixpath
from contextlib import suppress

from brain_git.errors import BrainError, NotFoundError
from brain_git.formats.sources import Source
from brain_git.git.entries import within
from brain_git.git.trees import Files
from brain_git.skills import carrying
from brain_git.skills.claude_handover import adoptable, rival_note
from brain_git.skills.claude_plugins import ClaudePlugins, Installed
from brain_git.skills.formats import manifest, plugin
from brain_git.skills.inventory import Inventory
from brain_git.skills.litter import is_litter
from brain_git.skills.plan import SkillPlan
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.locations import Spec
from brain_git.skills.registries.offers import Offer
from brain_git.skills.step import Step
from brain_git.skills.user_folders import shown

_MARKERS = (".orphaned_at", ".in_use")
"""Claude Code keeps these in a plugin's folder."""


def plan_all(plan: SkillPlan) -> None:
    """Add a step for each adoptable plugin that is enabled, and whose name is free."""
    claude = ClaudePlugins.of(plan.inventory)
    for found in adoptable(plan.inventory).values():
        if not claude.is_enabled(found):
            plan.notes.append(f"{found.id} is disabled in Claude Code, so it was left alone")
        elif _is_taken(plan, found.name):
            plan.notes.append(rival_note(found))
        else:
            with plan.trying(found.name):
                spec = Spec(found.name, source(plan, found), whole=True)
                offer = search.find(plan.fetcher, spec, [], plan.notes)
                plan.add(step(plan, found, offer))


def _is_taken(plan: SkillPlan, name: str) -> bool:
    """Whether the brain, or a folder that is to be adopted, has a skill of this name."""
    return bool(plan.inventory.spelled(name)) or name in plan.outside


def source(plan: SkillPlan, found: Installed) -> Source:
    """The marketplace from which Claude Code got a plugin."""
    known = ClaudePlugins.of(plan.inventory).marketplace(found)
    address = known.get("repo") or known.get("url") or known.get("path")
    if not address:
        raise NotFoundError(
            f"Claude Code does not say where the marketplace {found.marketplace} is",
            f"run `git brain install {found.name} --adopt --from SOURCE`",
        )
    top = plan.inventory.view.repo.top
    parsed = locations.parse_source(str(address).removesuffix(manifest.MARKETPLACE), top, top)
    settled = plan.fetcher.settled(locations.as_configured(parsed, plan.inventory.settings))
    if known.get("ref"):
        return settled._replace(ref=str(known["ref"]), name="")
    return settled


def step(plan: SkillPlan, found: Installed, offer: Offer) -> Step:
    """The step that installs a plugin as Claude Code has it: at that commit, with any edits."""
    offer = _at_installed_commit(plan, found, offer)
    adoption = Step(found.name, plan.fetcher.fetch(offer), action="adopted")
    plan.refuse_occupied(adoption)
    cached_files = _files(plan.inventory, found, adoption.offer)
    if not cached_files:
        return adoption
    # Claude Code reads a marketplace that is a folder in place, so its copy may be older.
    is_read_in_place = "path" in ClaudePlugins.of(plan.inventory).marketplace(found)
    if not is_read_in_place:
        adoption.merged = {**adoption.offer.files, **cached_files}
    # With an origin, the hooks that ran there need no new consent. A local plugin's do: they ran
    # for one person, and now would for the team.
    if found.scope != "local":
        adoption.origin = str(found.folder)
        adoption.taken = cached_files
    _note_left_behind(plan, found)
    return adoption


def _at_installed_commit(plan: SkillPlan, found: Installed, offer: Offer) -> Offer:
    """The offer at the commit that Claude Code installed, if upstream still has that."""
    commit = found.record.get("gitCommitSha")
    if commit and offer.commit not in ("", commit):
        with suppress(BrainError):  # Upstream may have rewritten its history.
            offer = search.at(plan.fetcher, offer, str(commit))
            plan.notes.append(
                "Claude Code's versions are kept: `git brain update` takes the newest"
            )
    return offer


def _note_left_behind(plan: SkillPlan, found: Installed) -> None:
    """Name the caches and the `.env` in Claude Code's copy of a plugin, which are not adopted."""
    left = sorted(item.name for item in found.folder.iterdir() if is_litter(item.name))
    if left:
        plan.notes.append(
            f"{found.name} may need what stays in {shown(found.folder)}: {', '.join(left)}"
        )


def _files(inventory: Inventory, found: Installed, offer: Offer) -> Files:
    """The files of Claude Code's copy that an install would bring, and those added to them."""
    if not found.folder.is_dir():
        return {}
    skipped = [*_MARKERS, ".git"]
    if offer.declares:  # An install completes the manifest from the marketplace's entry.
        skipped.append(plugin.MANIFEST)
    files = {}
    for path, file in carrying.own_files(inventory, str(found.folder), offer.files).items():
        if not within(path, skipped) and not _is_left_out(offer, path):
            files[path] = file
    return files


def _is_left_out(offer: Offer, path: str) -> bool:
    """Whether the registry has a file of a plugin, but an install would not bring it."""
    in_registry = offer.contents
    if not in_registry or path in offer.files:
        return False
    return in_registry.has(posixpath.join(offer.path, path))
