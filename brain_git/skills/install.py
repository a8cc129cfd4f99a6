"""`install`: from names to a plan."""

from collections.abc import Mapping, Sequence

from brain_git import progress
from brain_git.errors import BrainError, NotFoundError, UsageError, suggest
from brain_git.formats import skill
from brain_git.formats.lock import Locked
from brain_git.formats.sources import Source
from brain_git.formats.text import fold
from brain_git.skills import config
from brain_git.skills.landing import Landing
from brain_git.skills.plan import Plan
from brain_git.skills.registries import locating, search
from brain_git.skills.registries.locating import Spec
from brain_git.skills.registries.offers import Offer
from brain_git.skills.results import Ask


def plan_named(plan: Plan, specs: Sequence[Spec], *, adopt: bool) -> None:
    wanted = []
    for spec in specs:
        name = plan.spelled(spec.name)
        locked = plan.inventory.lock.installed.get(name)
        if locked and locked.tree and not spec.source:
            _keep(plan, name, locked, spec.ref)
            continue
        if locked and not spec.source:
            spec = spec._replace(source=_old_source(plan, locked, name))
        wanted.append((search.find(plan.hub, spec, plan.registries, plan.notes), spec.ref))
    _take(plan, wanted, adopt=adopt)


def plan_all(plan: Plan, source: Source | None, *, adopt: bool) -> None:
    """All that one source offers, or else the configured registries."""
    order = [source] if source else plan.registries[:-1]
    if not order:
        hint = "name one with --from, as in `git brain install --all --from anthropics/skills`"
        raise NotFoundError("no registry is set up", hint)
    if source:
        plan.hub.listing(source)
    offers, problems = search.everything(plan.hub, order)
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
            sure = search.find(plan.hub, Spec(offer.name), order, []) if problems else offer
            wanted.append((sure, ""))
    _take(plan, wanted, adopt=adopt)


def fill_parameters(
    plan: Plan, values: Mapping[str, str], ask: Ask | None
) -> list[tuple[str, dict[str, str]]]:
    """Give the landings their values. Returns those meant for skills that are installed already."""
    view, landings = plan.inventory.view, plan.landings.values()
    headers = {each.name: each.package.header for each in landings}
    given = {each.name: each.values for each in landings}
    for name in plan.unchanged if values else ():
        headers[name], given[name] = plan.inventory.get(name).header or skill.SkillHeader(), {}
    declared = {name: [p.name for p in header.parameters] for name, header in headers.items()}
    named = [each.name for each in landings if not each.needed_by] + plan.unchanged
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
    for each in landings if ask else ():
        header = each.package.header
        known = {**(config.values(view, each.name) if header.parameters else {}), **each.values}
        for parameter in config.missing(header, known):
            if ask and (answer := ask(each.name, parameter)):
                each.values[parameter.name] = answer
    return [(name, given[name]) for name in plan.unchanged if given.get(name)]


def _take(plan: Plan, wanted: Sequence[tuple[Offer, str]], *, adopt: bool) -> None:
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
    plan.hub.prefetch([offer for offer, _ in new.values()])
    for name, (offer, ref) in progress.track(new.items(), "Inspecting skills", len(new)):
        with plan.trying(name):
            landing = Landing(name, plan.hub.package(offer), pin=ref)
            plan.add(_adopted(plan, landing) if adopt else plan.fresh(landing))


def _adopted(plan: Plan, landing: Landing) -> Landing:
    inventory, name = plan.inventory, landing.name
    plan.refuse_odd_folder(name)
    landing.was = inventory.lock.installed.get(name)
    if local := inventory.files(name):
        kept = inventory.files(name, landing.package.files)
        missing = {} if skill.FILE in kept else landing.package.files
        landing.action, landing.local, landing.merged = "adopted", local, {**missing, **kept}
    return landing


def _keep(plan: Plan, name: str, locked: Locked, ref: str) -> None:
    if ref and ref != locked.ref:
        hint = f"run `git brain update {name} --to {ref}`"
        raise BrainError(f"{name} is already installed, from {locked.source}", hint)
    if name not in plan.unchanged:
        plan.unchanged.append(name)


def _old_source(plan: Plan, locked: Locked, name: str) -> Source | None:
    """The source of another tool's entry, unless a registry of ours has the skill."""
    source = locating.origin(locked, plan.inventory.settings)
    if source and not source.name and plan.inventory.settings.registries:
        offered = search.everything(plan.hub, plan.registries)[0]
        return None if any(fold(offer.name) == fold(name) for offer in offered) else source
    return source


def _is_from(plan: Plan, locked: Locked, offer: Offer) -> bool:
    source = locating.origin(locked, plan.inventory.settings)
    return bool(source and locating.same_place(source.url, offer.registry.url))


def _taken(name: str, locked: Locked, offer: Offer) -> BrainError:
    if not locked.tree:
        return BrainError(
            f"{name} was installed from {locked.source or 'somewhere'} by another tool",
            f"pass --adopt to follow {offer.registry.title} and keep what differs as local edits",
        )
    return BrainError(
        f"{name} is already installed from {locked.source}, so {offer.registry.title}'s is not",
        f"run `git brain uninstall {name}` first, or pass --adopt to change its source only",
    )
