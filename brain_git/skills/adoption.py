"""`install --adopt`: taking over skills that were copied in by hand or by another tool."""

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
from brain_git.formats.text import decode, fold, some
from brain_git.git.entries import SYMLINK
from brain_git.git.trees import File, Files, differing, tree_id
from brain_git.skills import carrying, claude_adoption, claude_handover, user_folders
from brain_git.skills.claude_plugins import Installed
from brain_git.skills.formats import npx_lock, plugin
from brain_git.skills.inventory import Inventory
from brain_git.skills.plan import SkillPlan
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.locations import Spec
from brain_git.skills.registries.mirror import FolderVersion
from brain_git.skills.registries.offers import Offer, safe_folder
from brain_git.skills.step import Step
from brain_git.store.agents import SHARED_SKILLS


def plan_everything(plan: SkillPlan, source: Source | None) -> None:
    """Take over what `skills-lock.json` lists, other folders that a registry has, and plugins."""
    inventory = plan.inventory
    entries = _entries(plan)
    names = sorted({*entries, *inventory.names, *plan.outside, *_shared_names(inventory)})
    if not names and not claude_handover.adoptable(inventory):
        problem = (
            f"there is nothing to adopt: no {npx_lock.FILE}, and no skill in {inventory.folder}"
        )
        raise NotFoundError(problem, "`git brain install NAME --from SOURCE` installs a skill")
    claude_adoption.plan_all(plan)
    unknown = []
    for name in names:
        locked = inventory.lock.installed.get(name)
        if locked and locked.tree:
            plan.unchanged.append(name)
            continue
        if not locked and inventory.is_disabled(name):
            continue
        with plan.trying(name):
            recorded = None
            if locked:
                recorded = locations.origin(locked, inventory.settings)
            where = source or known_source(plan, name) or recorded
            offer = _offer(plan, name, where, entries.get(name))
            if offer:
                plan.add(step(plan, name, offer))
            else:
                unknown.append(name)
    if unknown and not inventory.is_user_wide:
        plan.notes.append(f"left alone, since no known source has them: {some(unknown, 20)}")
    if any(planned.name in entries for planned in plan.steps.values()):
        plan.notes.append(_npx_lock_note(inventory))


def _shared_names(inventory: Inventory) -> list[str]:
    """The names of the skills in the folder that several agents share."""
    files = (inventory.view.repo.top / SHARED_SKILLS).glob(f"*/{skill.FILE}")
    return [file.parent.name for file in files]


def _npx_lock_note(inventory: Inventory) -> str:
    """The note that `npx skills` still has the adopted skills in its own lock."""
    lock = user_folders.shown(_global_lock()) if inventory.is_user_wide else npx_lock.FILE
    return (
        f"{lock} was left as it is; `npx skills update` would overwrite your edits, "
        "so delete it once no one runs that"
    )


def known_source(plan: SkillPlan, name: str) -> Source | None:
    """Where another tool got a skill. None if that fails and a registry has the skill."""
    from_claude = _from_claude(plan, name)
    if from_claude:
        return claude_adoption.source(plan, from_claude)
    entry = _entries(plan).get(name)
    if not entry or not entry.source:
        return None
    top = plan.inventory.view.repo.top
    settings = plan.inventory.settings
    source = locations.as_configured(locations.parse_source(entry.source, top, top), settings)
    try:
        source = plan.fetcher.settled(source)
        plan.fetcher.listing(source)
    except BrainError as error:
        offers = search.everything(plan.fetcher, plan.registries).offers
        if not any(offer.name == name for offer in offers):
            raise
        plan.notes.append(f"{name} is matched to a registry instead: {error.message}")
        return None
    return _following(plan, source, entry.ref) if entry.ref else source


def _following(plan: SkillPlan, source: Source, ref: str) -> Source:
    """The source at a ref if that is a branch. Otherwise the source as it is, with a note."""
    if plan.fetcher.is_branch(source._replace(ref=ref)):
        return source._replace(ref=ref, name="")
    plan.notes.append(
        f"what came from {source.title} at {ref} now follows its default branch; "
        "`git brain pin NAME` holds a skill where it is"
    )
    return source


def is_on_disk(plan: SkillPlan, name: str) -> bool:
    """Whether some agent's folder has a skill of this name to adopt."""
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
    """The step that takes over a skill, as of the upstream commit that it is closest to."""
    from_claude = _from_claude(plan, name)
    if from_claude and not pin and not is_alias:
        return claude_adoption.step(plan, from_claude, offer.within or offer)
    inventory = plan.inventory
    if inventory.is_disabled(name) and name not in inventory.lock.installed:
        raise BrainError(f"{name} is disabled", f"run `git brain enable {name}` first")
    home = inventory.folder_of(name)
    copies = _copies(plan, name)
    entry = _entries(plan).get(name)
    links_to_a_copy = copies and copies[0] != home and _links_to(plan, home, copies)
    if not links_to_a_copy:
        plan.refuse_odd_folder(name)
    here = inventory.contents(copies[0]) if copies else {}
    newest = plan.fetcher.fetch(offer)
    offer = _closest(plan, newest, here, entry) if here and not pin else newest
    is_behind = offer.tree != newest.tree
    if is_alias:
        offer = offer.named(name)
    if any(path.endswith(plugin.OFF) for path in here):
        offer = offer.switched_off()
    adoption = Step(name, offer, pin=pin, was=inventory.lock.installed.get(name))
    if not here:
        return adoption
    _keep_files(plan, adoption, copies[0], is_from_npx=entry is not None)
    _note_differences(plan, adoption, is_behind=is_behind)
    _replace_copies(plan, adoption, copies)
    return adoption


def _note_differences(plan: SkillPlan, adoption: Step, *, is_behind: bool) -> None:
    """Tell the user if an adopted copy is of an older commit, or else differs from upstream's."""
    name = adoption.name
    if is_behind:
        plan.notes.append(
            "some of this is older than upstream's: `git brain update` merges the rest"
        )
    elif adoption.merged != adoption.offer.files:
        plan.notes.append(
            f"what differs in {name} now counts as your edits, and no update replaces it; "
            f"if the copy is only old, run `git brain update {name} --force`"
        )


def _from_claude(plan: SkillPlan, name: str) -> Installed | None:
    """The plugin of this name that `claude plugin` has, unless a skills folder has one too."""
    found = claude_handover.adoptable(plan.inventory).get(fold(name))
    if found and not is_on_disk(plan, name):
        return found
    return None


def _keep_files(plan: SkillPlan, adoption: Step, origin: str, *, is_from_npx: bool) -> None:
    """Give the step the files of the folder `origin`, and upstream's that were left out there."""
    inventory = plan.inventory
    upstream = adoption.offer.files
    if origin == inventory.folder_of(adoption.name):
        adoption.local = inventory.files(adoption.name)
        kept = inventory.files(adoption.name, upstream)
    else:
        kept = carrying.own_files(inventory, origin, upstream)
    is_incomplete = not plugin.main_file(kept)
    left_out = {}
    for path, file in upstream.items():
        was_not_copied = is_from_npx and posixpath.basename(path) == npx_lock.NOT_COPIED
        if is_incomplete or was_not_copied:
            left_out[path] = file
    here = inventory.contents(origin)
    adoption.action = "adopted"
    adoption.merged = {**left_out, **kept}
    adoption.origin = origin
    adoption.taken = {path: here[path] for path in kept if path in here}


def _replace_copies(plan: SkillPlan, adoption: Step, copies: list[str]) -> None:
    """Have the step put links in place of the copies that are like its origin. Others stay."""
    inventory = plan.inventory
    alike = []
    for place in copies:
        if place == inventory.folder_of(adoption.name):
            continue
        if inventory.contents(place) == inventory.contents(adoption.origin):
            alike.append(place)
        else:
            plan.notes.append(f"{place} differs from {adoption.origin}, so it was left alone")
    adoption.moved_from = alike
    outside = plan.outside.get(adoption.name, ())
    adoption.links = [str(place) for place in outside if place.is_symlink()]


def _entries(plan: SkillPlan) -> dict[str, npx_lock.NpxSkill]:
    """What `npx skills` has recorded, by the name of each skill's folder."""
    inventory = plan.inventory
    if inventory.is_user_wide:
        here = {*inventory.names, *plan.outside}
        entries = [entry for entry in _global_entries() if entry.folder in here]
    else:
        entries = inventory.parse(npx_lock.FILE, npx_lock.parse)
    return {entry.folder: entry for entry in entries if is_legal_name(entry.folder)}


def _global_lock() -> Path:
    """The file in which `npx skills` records the user's global skills."""
    state = os.environ.get("XDG_STATE_HOME")
    if state:
        return Path(state, "skills", npx_lock.GLOBAL_FILE)
    return Path.home() / ".agents" / npx_lock.GLOBAL_FILE


def _global_entries() -> list[npx_lock.NpxSkill]:
    """What `npx skills` has recorded of the skills that it installed for all projects."""
    file = _global_lock()
    with errors_in(str(file)):
        if file.is_file():
            return npx_lock.parse(decode(file.read_bytes()))
        return []


def _offer(
    plan: SkillPlan, name: str, source: Source | None, entry: npx_lock.NpxSkill | None
) -> Offer | None:
    """The offer to adopt a folder from. None if it has no entry and no registry knows it."""
    if source and entry and entry.path is not None:
        old = Offer(name, SkillHeader(), safe_folder(entry.path), source, source, None)
        offer = search.in_place(plan.fetcher, source, old)
        if offer:
            return offer
        versions = plan.fetcher.versions(source, [old.path])
        if versions:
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
    inventory = plan.inventory
    top = inventory.view.repo.top
    of_agents = [f"{folder.relative_to(top).as_posix()}/{name}" for folder in top.glob(".*/skills")]
    places = dict.fromkeys(
        [inventory.folder_of(name), f"{SHARED_SKILLS}/{name}", *sorted(of_agents)]
    )
    real = [place for place in places if (top / place).resolve() == top / place]
    real += [str(place) for place in plan.outside.get(name, ()) if not place.is_symlink()]
    copies = []
    for place in real:
        is_plain_folder = (top / place).is_dir() and not (top / place / ".git").exists()
        if is_plain_folder and inventory.contents(place):
            copies.append(place)
    return copies


def _links_to(plan: SkillPlan, place: str, folders: list[str]) -> bool:
    """Whether a place is a link to one of the folders, even one checked out as a file."""
    target = (plan.inventory.view.snapshot.read(place) or b"").decode(errors="replace")
    if not target or "\0" in target:
        return False
    top = plan.inventory.view.repo.top
    end = (top / place).parent / target.replace("\\", "/")
    return end.resolve() in [top / folder for folder in folders]


def _closest(plan: SkillPlan, offer: Offer, here: Files, entry: npx_lock.NpxSkill | None) -> Offer:
    """The version that the other tool's digest names, or else the one with fewest other lines.

    Of equally close ones the oldest is taken, so that no change of upstream's is ever missed.
    """
    if offer.files == here:
        return offer
    folders = {offer.path}
    if entry and entry.path:
        folders.add(safe_folder(entry.path))
    versions = []
    with suppress(NotFoundError):
        versions = plan.fetcher.versions(offer.home, sorted(folders))
    versions = [each for each in versions if plugin.main_file(each.files) or offer.declares]

    @cache
    def lines(file: File | None) -> Counter[bytes]:
        return Counter(file.read().splitlines() if file else ())

    def distance(files: Files) -> tuple[bool, int]:
        """A sort key: the version with the entry's digest, then by the lines that differ."""
        other_lines = 0
        for path in differing(files, here):
            theirs = lines(files.get(path))
            ours = lines(here.get(path))
            other_lines += (theirs - ours).total() + (ours - theirs).total()
        return not _has_digest(files, entry), other_lines

    best = min(reversed(versions), key=lambda each: distance(each.files), default=None)
    if not best or best.files == offer.files or distance(offer.files) < distance(best.files):
        return offer
    return _fetch_version(plan, offer, best, entry.ref if entry else "")


def _has_digest(files: Files, entry: npx_lock.NpxSkill | None) -> bool:
    """Whether these are the files whose digest `npx skills` recorded."""
    if entry is None:
        return False
    data = {path: file.read() for path, file in files.items() if file.mode != SYMLINK}
    return entry.digest in (npx_lock.digest(data), tree_id(files))


def _fetch_version(plan: SkillPlan, offer: Offer, version: FolderVersion, ref: str) -> Offer:
    """The offer with a version's files, credited to the commit of `ref` if that has them too."""
    with suppress(BrainError):
        commit = None
        if ref:
            commit = plan.fetcher.tip(offer.home._replace(ref=ref))
        if commit:
            at_ref = plan.fetcher.fetch(_at(plan, offer, version._replace(commit=commit)))
            if at_ref.files == version.files:
                return at_ref
    return plan.fetcher.fetch(_at(plan, offer, version))


def _at(plan: SkillPlan, offer: Offer, version: FolderVersion) -> Offer:
    """The offer as its registry had it in an earlier version. Its files are not fetched."""
    home = offer.home._replace(ref=version.commit)
    there = replace(offer, header=SkillHeader(), path=version.folder, home=home)
    there = replace(there, contents=plan.fetcher.files(home), files={})
    listed = search.in_place(plan.fetcher, home._replace(folder=""), there)
    if listed:
        return replace(listed, name=offer.name, registry=offer.registry)
    return there
