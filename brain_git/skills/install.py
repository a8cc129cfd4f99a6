"""`install`: new skills by name or all at once, and the locked files that a clone lacks."""

from collections.abc import Mapping, Sequence

from brain_git import progress
from brain_git.errors import BrainError, NotFoundError, UsageError, suggest
from brain_git.formats import skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.sources import Source
from brain_git.formats.text import fold
from brain_git.git.trees import Files
from brain_git.skills import agents, config, edits, upstream
from brain_git.skills.inventory import Inventory
from brain_git.skills.plan import SkillPlan, Step
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.fetcher import Fetcher, each
from brain_git.skills.registries.locations import Spec
from brain_git.skills.registries.offers import Offer
from brain_git.skills.results import Ask, Problem, SkillReport, SkillsResult
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


def plan_named(plan: SkillPlan, specs: Sequence[Spec], *, adopt: bool) -> None:
    wanted = []
    for spec in specs:
        name = plan.spelled(spec.name)
        locked = plan.inventory.lock.installed.get(name)
        if locked and locked.tree and not spec.source:
            _keep(plan, name, locked, spec.ref)
            continue
        if locked and not spec.source:
            spec = spec._replace(source=_old_source(plan, locked, name))
        wanted.append((search.find(plan.fetcher, spec, plan.registries, plan.notes), spec.ref))
    _take(plan, wanted, adopt=adopt)


def plan_all(plan: SkillPlan, source: Source | None, *, adopt: bool) -> None:
    """All that one source offers, or else the configured registries."""
    order = [source] if source else plan.registries[:-1]
    if not order:
        hint = "name one with --from, as in `git brain install --all --from anthropics/skills`"
        raise NotFoundError("no registry is set up", hint)
    if source:
        plan.fetcher.listing(source)
    offers, problems = search.everything(plan.fetcher, order)
    plan.skipped += problems
    if not offers and not problems:
        where = ", ".join(registry.title for registry in order)
        raise NotFoundError(
            f"there is no skill in {where}", f"a skill is a folder with {skill.FILE}"
        )
    first: dict[str, Offer] = {}
    for offer in offers:
        if (winner := first.setdefault(fold(offer.name), offer)) is not offer:
            titles = f"{winner.registry.title}, not {offer.registry.title}"
            plan.notes.append(f"{offer.name} is taken from {titles}")
    wanted = []
    for offer in first.values():
        with plan.trying(offer.name):
            # A registry that failed may have had a skill of this name, and would have won.
            sure = search.find(plan.fetcher, Spec(offer.name), order, []) if problems else offer
            wanted.append((sure, ""))
    _take(plan, wanted, adopt=adopt)


def fill_parameters(
    plan: SkillPlan, values: Mapping[str, str], ask: Ask | None
) -> list[tuple[str, dict[str, str]]]:
    """Give the steps their values. Returns those meant for skills that are installed already."""
    view, steps = plan.inventory.view, plan.steps.values()
    headers = {step.name: step.offer.header for step in steps}
    given = {step.name: step.values for step in steps}
    for name in plan.unchanged if values else ():
        headers[name], given[name] = plan.inventory.get(name).header or skill.SkillHeader(), {}
    declared = {name: [p.name for p in header.parameters] for name, header in headers.items()}
    named = [step.name for step in steps if not step.needed_by] + plan.unchanged
    for key, value in values.items():
        owner, _, rest = key.partition(".")
        owners = [name for name, keys in declared.items() if key in keys]
        if not owners and rest and owner in given:
            owners, key = [owner], rest
        elif not owners and len(named) == 1:
            owners = named
            hint = suggest(key, declared[named[0]], "it was saved all the same")
            plan.notes.append(f"{named[0]} declares no parameter {key!r}; {hint}")
        elif not owners:
            raise UsageError(
                f"none of these skills has a parameter {key!r}", "write SKILL.KEY=VALUE"
            )
        for name in owners:
            given[name][key] = value
    for step in steps if ask else ():
        header = step.offer.header
        known = {**(config.values(view, step.name) if header.parameters else {}), **step.values}
        for parameter in config.missing(header, known):
            if ask and (answer := ask(step.name, parameter)):
                step.values[parameter.name] = answer
    return [(name, given[name]) for name in plan.unchanged if given.get(name)]


def _take(plan: SkillPlan, wanted: Sequence[tuple[Offer, str]], *, adopt: bool) -> None:
    new: dict[str, tuple[Offer, str]] = {}
    for offer, ref in wanted:
        name = plan.spelled(offer.name)
        locked = plan.inventory.lock.installed.get(name)
        with plan.trying(name):
            if locked and locked.tree and _is_from(plan, locked, offer):
                _keep(plan, name, locked, ref)
            elif locked and not adopt:
                raise _taken(name, locked, offer)
            elif (rival := new.setdefault(name, (offer, ref))) != (offer, ref):
                places = f"{rival[0].registry.title} and {offer.registry.title}"
                raise UsageError(f"{name} is asked for twice, from {places}", "choose one")
    plan.fetcher.prefetch([offer for offer, _ in new.values()])
    for name, (offer, ref) in progress.track(new.items(), "Inspecting skills", len(new)):
        with plan.trying(name):
            step = Step(name, plan.fetcher.fetch(offer), pin=ref)
            plan.add(_adopted(plan, step) if adopt else plan.fresh(step))


def _adopted(plan: SkillPlan, step: Step) -> Step:
    inventory, name = plan.inventory, step.name
    plan.refuse_odd_folder(name)
    step.was = inventory.lock.installed.get(name)
    if local := inventory.files(name):
        kept = inventory.files(name, step.offer.files)
        missing = {} if skill.FILE in kept else step.offer.files
        step.action, step.local, step.merged = "adopted", local, {**missing, **kept}
    return step


def _keep(plan: SkillPlan, name: str, locked: LockEntry, ref: str) -> None:
    if ref and ref != locked.ref:
        hint = f"run `git brain update {name} --to {ref}`"
        raise BrainError(f"{name} is already installed, from {locked.source}", hint)
    if name not in plan.unchanged:
        plan.unchanged.append(name)


def _old_source(plan: SkillPlan, locked: LockEntry, name: str) -> Source | None:
    """The source of another tool's entry, unless a registry of ours has the skill."""
    source = locations.origin(locked, plan.inventory.settings)
    if source and not source.name and plan.inventory.settings.registries:
        offered = search.everything(plan.fetcher, plan.registries)[0]
        return None if any(fold(offer.name) == fold(name) for offer in offered) else source
    return source


def _is_from(plan: SkillPlan, locked: LockEntry, offer: Offer) -> bool:
    source = locations.origin(locked, plan.inventory.settings)
    return bool(source and locations.same_place(source.url, offer.registry.url))


def _taken(name: str, locked: LockEntry, offer: Offer) -> BrainError:
    if not locked.tree:
        return BrainError(
            f"{name} was installed from {locked.source or 'somewhere'} by another tool",
            f"pass --adopt to follow {offer.registry.title} and keep what differs as local edits",
        )
    return BrainError(
        f"{name} is already installed from {locked.source}, so {offer.registry.title}'s is not",
        f"run `git brain uninstall {name}` first, or pass --adopt to change its source only",
    )


def restore(
    workspace: Workspace, fetcher: Fetcher, names: Sequence[str] | None = None
) -> SkillsResult:
    inventory = Inventory(view := workspace.view())
    names = sorted(inventory.lock.installed) if names is None else names
    # An entry may be short of files that git ignores, or of all of them.
    suspects = [
        name for name in names if inventory.is_missing(name) or not inventory.is_intact(name)
    ]
    lacking: dict[str, Files] = {}
    skipped = []
    found = each(
        lambda name: _lacking(inventory, fetcher, name, workspace.notes), suspects, "Restoring"
    )
    for name, files in zip(suspects, found, strict=True):
        if isinstance(files, BrainError):
            skipped.append(Problem.of(name, files))
        elif files:
            lacking[name] = files

    def write(view: View) -> Change:
        now, change = Inventory(view), Change(trailers=[("Brain-Op", "install")])
        touched = []
        for name in (name for name in names if name in now.lock.installed):
            before, folder = len(change.edits), now.folder_of(name)
            present = now.everything_in(folder)
            absent = {p: e for p, e in lacking.get(name, {}).items() if p not in present}
            edits.put_files(now, change, folder, {}, absent)
            is_shown = (absent or present) and not now.lock.installed[name].disabled
            if is_shown and agents.missing_links(now, name):
                files = {**now.files(name), **absent}
                agents.link(now, change, name, files)
            touched += [name] if len(change.edits) > before else []
        change.subject = edits.subject("restore", touched)
        change.trailers += [("Brain-Skill", name) for name in touched]
        return change

    done = workspace.write(write) if names else Result()
    entries = inventory.lock.installed
    reports = [
        SkillReport(
            name,
            "restored",
            entries[name].version or None,
            entries[name].source,
            config.path_of(view, name),
        )
        for name in lacking
    ]
    failed = {problem.name for problem in skipped}
    unchanged = [name for name in names if name not in lacking and name not in failed]
    return SkillsResult(**vars(done), skills=reports, unchanged=unchanged, skipped=skipped)


def _lacking(inventory: Inventory, fetcher: Fetcher, name: str, notes: list[str]) -> Files:
    """The files to put back. One that was deleted on purpose, as a local edit, is not."""
    folder, locked = inventory.folder_of(name), inventory.lock.installed[name]
    present = inventory.everything_in(folder)
    if inventory.is_missing(name):
        if skill.FILE in (kept := inventory.committed.everything_in(folder)):
            return kept
        if not locked.tree:
            problem = f"{name} is missing, and the lock does not say which files it had"
            raise NotFoundError(problem, f"run `git brain install {name} --adopt`")
        return upstream.base_files(inventory, fetcher, name)
    try:
        base = upstream.base_files(inventory, fetcher, name)
    except BrainError as error:
        notes.append(f"{name} is here, but could not be compared with the lock: {error.message}")
        return {}
    return {path: e for path, e in inventory.files(name, base).items() if path not in present}
