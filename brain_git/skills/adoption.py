"""`install --adopt`: taking over skills that were copied in by hand or by `npx skills`."""

import os
import posixpath
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from brain_git.errors import BrainError, NotFoundError, errors_in
from brain_git.formats import skill
from brain_git.formats.skill import SkillHeader, is_legal_name
from brain_git.formats.sources import Source
from brain_git.formats.text import decode, some
from brain_git.git.entries import SYMLINK
from brain_git.git.trees import File, Files, tree_id
from brain_git.skills import carrying, user_folders
from brain_git.skills.formats import npx_lock, plugin
from brain_git.skills.plan import SkillPlan
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.locations import Spec
from brain_git.skills.registries.mirror import Version
from brain_git.skills.registries.offers import Offer, safe_folder
from brain_git.skills.step import Step
from brain_git.store.agents import SHARED_SKILLS


def plan_everything(plan: SkillPlan, source: Source | None) -> None:
    """Take over what `skills-lock.json` lists, and the other folders that a registry has."""
    inventory, entries = plan.inventory, _entries(plan)
    shared = (inventory.view.repo.top / SHARED_SKILLS).glob(f"*/{skill.FILE}")
    names = sorted(
        {*entries, *inventory.names, *plan.outside, *(file.parent.name for file in shared)}
    )
    if not names:
        problem = (
            f"there is nothing to adopt: no {npx_lock.FILE}, and no skill in {inventory.folder}"
        )
        raise NotFoundError(problem, "`git brain install NAME --from SOURCE` installs a skill")
    unknown = []
    for name in names:
        locked = inventory.lock.installed.get(name)
        if locked and locked.tree:
            plan.unchanged.append(name)
            continue
        with plan.trying(name):
            old = locations.origin(locked, inventory.settings) if locked else None
            offer = _offer(plan, name, source or known_source(plan, name) or old, entries.get(name))
            if offer:
                plan.add(step(plan, name, offer))
            else:
                unknown.append(name)
    is_global = inventory.view.repo.is_global
    if unknown and not is_global:
        plan.notes.append(f"left alone, since no known source has them: {some(unknown, 20)}")
    if entries.keys() & {each.name for each in plan.steps.values()}:
        lock = user_folders.shown(_global_lock()) if is_global else npx_lock.FILE
        plan.notes.append(
            f"{lock} was left as it is; `npx skills update` would overwrite your "
            "edits, so delete it once no one runs that"
        )


def known_source(plan: SkillPlan, name: str) -> Source | None:
    """Where `npx skills` got a skill. None if that fails and a registry has the skill."""
    if not (entry := _entries(plan).get(name)) or not entry.source:
        return None
    top, settings = plan.inventory.view.repo.top, plan.inventory.settings
    source = locations.as_configured(locations.parse_source(entry.source, top, top), settings)
    try:
        source = plan.fetcher.settled(source)
        plan.fetcher.listing(source)
    except BrainError as error:
        if not any(o.name == name for o in search.everything(plan.fetcher, plan.registries).offers):
            raise
        plan.notes.append(f"{name} is matched to a registry instead: {error.message}")
        return None
    if entry.ref and plan.fetcher.is_branch(source._replace(ref=entry.ref)):
        return source._replace(ref=entry.ref, name="")
    if entry.ref:
        plan.notes.append(
            f"what came from {source.title} at {entry.ref} now follows its default branch; "
            "`git brain pin NAME` holds a skill where it is"
        )
    return source


def is_on_disk(plan: SkillPlan, name: str) -> bool:
    return bool(_copies(plan, plan.spelled(name)))


def as_on_disk(plan: SkillPlan, offer: Offer) -> Offer:
    """The skill of a plugin's name, if the folder to be adopted is that skill alone."""
    copies = _copies(plan, plan.spelled(offer.name))
    if not copies or plugin.MANIFEST in plan.inventory.contents(copies[0]):
        return offer
    spec = Spec(offer.name, group=offer.name)
    return search.lookup(plan.fetcher, offer.registry, spec, []) or offer


def step(
    plan: SkillPlan, name: str, offer: Offer, *, pin: str = "", is_alias: bool = False
) -> Step:
    """Take over a skill as of the upstream commit that it is closest to."""
    inventory, home = plan.inventory, plan.inventory.folder_of(name)
    copies, entry = _copies(plan, name), _entries(plan).get(name)
    if not copies or copies[0] == home or not _links_to(plan, home, copies):
        plan.refuse_odd_folder(name)
    here = inventory.contents(copies[0]) if copies else {}
    newest = plan.fetcher.fetch(offer)
    offer = _closest(plan, newest, here, entry) if here and not pin else newest
    is_behind = offer.tree != newest.tree
    offer = offer.named(name) if is_alias else offer
    if any(path.endswith(plugin.OFF) for path in here):
        offer = offer.switched_off()
    result = Step(name, offer, pin=pin, was=inventory.lock.installed.get(name))
    if not here:
        return result
    if copies[0] == home:
        result.local, kept = inventory.files(name), inventory.files(name, offer.files)
    else:
        kept = carrying.own_files(inventory, copies[0], offer.files)
    left_out = {
        path: file
        for path, file in offer.files.items()
        if not plugin.main_file(kept) or (entry and posixpath.basename(path) == npx_lock.NOT_COPIED)
    }
    result.action, result.merged = "adopted", {**left_out, **kept}
    if result.merged != offer.files and not is_behind:
        plan.notes.append(
            f"what differs in {name} now counts as your edits, and no update replaces it; "
            f"if the copy is only old, run `git brain update {name} --force`"
        )
    elif is_behind:
        plan.notes.append(
            "some of this is older than upstream's: `git brain update` merges the rest"
        )
    result.moved_from = [c for c in copies if c != home and inventory.contents(c) == here]
    result.origin, result.taken = copies[0], {path: here[path] for path in kept if path in here}
    result.links = [str(place) for place in plan.outside.get(name, ()) if place.is_symlink()]
    for other in (c for c in copies if c != home and c not in result.moved_from):
        plan.notes.append(f"{other} differs from {copies[0]}, so it was left alone")
    return result


def _entries(plan: SkillPlan) -> dict[str, npx_lock.Entry]:
    inventory = plan.inventory
    if inventory.view.repo.is_global:
        here = {*inventory.names, *plan.outside}
        entries = [entry for entry in _global_entries() if entry.folder in here]
    else:
        entries = inventory.parse(npx_lock.FILE, npx_lock.parse)
    return {entry.folder: entry for entry in entries if is_legal_name(entry.folder)}


def _global_lock() -> Path:
    state = os.environ.get("XDG_STATE_HOME")
    return (Path(state, "skills") if state else Path.home() / ".agents") / npx_lock.GLOBAL_FILE


def _global_entries() -> list[npx_lock.Entry]:
    file = _global_lock()
    with errors_in(str(file)):
        return npx_lock.parse(decode(file.read_bytes())) if file.is_file() else []


def _offer(
    plan: SkillPlan, name: str, source: Source | None, entry: npx_lock.Entry | None
) -> Offer | None:
    if source and entry and entry.path is not None:
        old = Offer(name, SkillHeader(), safe_folder(entry.path), source, source, None)
        if offer := search.in_place(plan.fetcher, source, old):
            return offer
        if versions := plan.fetcher.versions(source, [old.path]):
            return _at(plan, old, versions[0])  # Upstream has moved or withdrawn it since.
    try:
        offer = search.find(plan.fetcher, Spec(name, source), plan.registries, plan.notes)
    except NotFoundError:
        if entry:
            raise
        return None
    return as_on_disk(plan, offer) if offer.plugin else offer


def _copies(plan: SkillPlan, name: str) -> list[str]:
    """The real folders that hold a skill for any agent: ours first, then the shared one."""
    inventory, top = plan.inventory, plan.inventory.view.repo.top
    found = [inventory.folder_of(name), f"{SHARED_SKILLS}/{name}"]
    found += sorted(
        f"{folder.relative_to(top).as_posix()}/{name}" for folder in top.glob(".*/skills")
    )
    real = [place for place in dict.fromkeys(found) if (top / place).resolve() == top / place]
    real += [str(place) for place in plan.outside.get(name, ()) if not place.is_symlink()]
    return [
        p
        for p in real
        if (top / p).is_dir() and not (top / p / ".git").exists() and inventory.contents(p)
    ]


def _links_to(plan: SkillPlan, place: str, folders: list[str]) -> bool:
    """Also where git has checked the link out as a file."""
    target = (plan.inventory.view.snapshot.read(place) or b"").decode(errors="replace")
    top = plan.inventory.view.repo.top
    end = (top / place).parent / target.replace("\\", "/")
    return bool(target) and "\0" not in target and end.resolve() in [top / f for f in folders]


def _closest(plan: SkillPlan, offer: Offer, here: Files, entry: npx_lock.Entry | None) -> Offer:
    """The version that the other tool's digest names, or else the one with fewest other lines.

    Of equally close ones the oldest is taken, so that no change of upstream's is ever missed.
    """
    if offer.files == here:
        return offer
    folders = {offer.path, *([safe_folder(entry.path)] if entry and entry.path else [])}
    versions = []
    with suppress(NotFoundError):
        versions = plan.fetcher.versions(offer.home, sorted(folders))
    versions = [each for each in versions if plugin.main_file(each.files) or offer.declares]

    @cache
    def lines(file: File | None) -> Counter[bytes]:
        return Counter(file.read().splitlines() if file else ())

    def distance(files: Files) -> tuple[bool, int]:
        data = {path: file.read() for path, file in files.items() if file.mode != SYMLINK}
        is_named = entry is not None and entry.digest in (npx_lock.digest(data), tree_id(files))
        pairs = ((lines(files.get(path)), lines(here.get(path))) for path in {*files, *here})
        return not is_named, sum((a - b).total() + (b - a).total() for a, b in pairs if a is not b)

    best = min(reversed(versions), key=lambda each: distance(each.files), default=None)
    if not best or best.files == offer.files or distance(offer.files) < distance(best.files):
        return offer
    # Many commits have these files. The one that was asked for tells their version best.
    with suppress(BrainError):
        asked = entry and entry.ref and plan.fetcher.tip(offer.home._replace(ref=entry.ref))
        if asked:
            found = plan.fetcher.fetch(_at(plan, offer, best._replace(commit=asked)))
            if found.files == best.files:
                return found
    return plan.fetcher.fetch(_at(plan, offer, best))


def _at(plan: SkillPlan, offer: Offer, version: Version) -> Offer:
    home = offer.home._replace(ref=version.commit)
    there = replace(offer, header=SkillHeader(), path=version.folder, home=home)
    there = replace(there, contents=plan.fetcher.files(home), files={})
    listed = search.in_place(plan.fetcher, home._replace(folder=""), there)
    return replace(listed, name=offer.name, registry=offer.registry) if listed else there
