"""`install`: new skills, by name or all at once."""

import posixpath
from collections.abc import Mapping, Sequence

from brain_git import progress
from brain_git.errors import BrainError, NotFoundError, UsageError, suggest
from brain_git.formats import skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import is_legal_name
from brain_git.formats.sources import Source
from brain_git.formats.text import fold, some
from brain_git.skills import adoption, config, update
from brain_git.skills.plan import SkillPlan
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.fetcher import Fetcher
from brain_git.skills.registries.locations import Spec
from brain_git.skills.registries.offers import Offer, safe_folder
from brain_git.skills.results import Ask
from brain_git.skills.step import Step


def plan_named(plan: SkillPlan, specs: Sequence[Spec], *, adopt: bool, alias: str = "") -> None:
    if alias and (len(specs) != 1 or not is_legal_name(alias)):
        raise UsageError("--as takes one new name, for one skill", "use letters, digits and `-`")
    wanted = []
    for spec in specs:
        name = plan.spelled(alias or spec.name)
        locked = plan.inventory.lock.installed.get(name)
        if locked and locked.tree and not (spec.source or spec.group or spec.whole or alias):
            _keep(plan, name, locked, spec.ref)
            continue
        if locked and not locked.tree and not spec.source:
            spec = spec._replace(source=_old_source(plan, locked, name))
        if adopt and not spec.source and not locked:
            spec = spec._replace(source=adoption.known_source(plan, name))
        try:
            offer = search.find(plan.fetcher, spec, plan.registries, plan.notes)
        except NotFoundError as error:
            if plan.inventory.settings.registry(spec.ref):  # Claude Code's PLUGIN@MARKETPLACE.
                error.hint = f"to name a registry, run `git brain install {spec.ref}/{spec.name}`"
            raise
        if adopt and offer.plugin and not spec.whole:
            offer = adoption.as_on_disk(plan, offer)
        wanted.append((offer, spec.ref))
    _take(plan, wanted, adopt=adopt, alias=alias)
    for offer in (step.offer for step in plan.steps.values() if step.action == "installed"):
        rest = [kind for kind in offer.within.kinds if kind != "skills"] if offer.within else []
        if offer.within and rest and offer.within.path != offer.path:
            plan.notes.append(
                f"{offer.name} is a skill of the plugin {offer.within.name}, whose "
                f"{', '.join(rest)} were left out: `git brain install {offer.within.name}` has them"
            )


def only_offer(fetcher: Fetcher, source: Source) -> Spec:
    """What an address means when no name comes with it."""
    listed = fetcher.listing(source).offers
    there = [offer for offer in listed if source.folder and offer.path == source.folder]
    offers = there[:1] or search.everything(fetcher, [source]).offers
    if len(offers) != 1:
        raise UsageError(
            f"name the skills to install, or ask for --all; {source.title} has "
            f"{some(sorted({offer.name for offer in offers}), 10) or 'none'}",
            "run `git brain install NAME --from SOURCE`; `git brain list --from SOURCE` "
            "describes each",
        )
    return Spec(offers[0].name, source, group=offers[0].group, whole=bool(offers[0].plugin))


def switch_on(plan: SkillPlan) -> None:
    """Turn on the hooks and servers of the plugins that were asked for and are installed."""
    for name in [n for n in plan.unchanged if plan.inventory.lock.installed[n].switched_off]:
        plan.unchanged.remove(name)
        with plan.trying(name):
            update.switch_on(plan, name)


def plan_all(plan: SkillPlan, source: Source | None, *, adopt: bool, whole: bool) -> None:
    """All the skills of one source, or else of the configured registries. `whole` takes plugins."""
    order = [source] if source else plan.registries[:-1]
    if not order:
        hint = "name one with --from, as in `git brain install --all --from anthropics/skills`"
        raise NotFoundError("no registry is set up", hint)
    if source:
        plan.fetcher.listing(source)
    offers, problems, unopened = search.everything(plan.fetcher, order)
    plan.skipped += problems + unopened
    plugins = [offer for offer in offers if offer.plugin and offer.contents]
    offers = [offer for offer in offers if not offer.plugin]
    if whole or not offers:
        offers = list(
            {(o.name, o.path): o for o in plugins + [o.within or o for o in offers]}.values()
        )
    if not offers and not plan.skipped:
        where = ", ".join(registry.title for registry in order)
        raise NotFoundError(
            f"there is no skill in {where}", f"a skill is a folder with {skill.FILE}"
        )
    first: dict[str, Offer] = {}
    for offer in offers:
        winner = first.setdefault(fold(offer.name), offer)
        if winner.registry != offer.registry:
            titles = f"{winner.registry.title}, not {offer.registry.title}"
            plan.notes.append(f"{offer.name} is taken from {titles}")
        elif winner is not offer and (note := search.namesakes_note(winner, [offer])):
            plan.notes.append(note)
    wanted = []
    for offer in first.values():
        with plan.trying(offer.name):
            if problems:  # A registry that failed may have had a skill of this name.
                search.find(plan.fetcher, Spec(offer.name), order, [])
            wanted.append((offer, ""))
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


def _take(
    plan: SkillPlan, wanted: Sequence[tuple[Offer, str]], *, adopt: bool, alias: str = ""
) -> None:
    asked = [(offer, ref) for offer, ref in wanted if not _is_kept(plan, offer, ref, alias)]
    plan.fetcher.prefetch([offer for offer, _ in asked])
    fetched = []
    for offer, ref in progress.track(asked, "Inspecting skills", len(asked)):
        with plan.trying(offer.name):
            is_here = adopt and adoption.is_on_disk(plan, alias or offer.name)
            fetched.append((plan.fetcher.fetch(offer) if is_here else plan.usable(offer), ref))
    plugins = {(offer.home.url, offer.plugin) for offer, _ in fetched if offer.plugin}
    new: dict[str, tuple[Offer, str]] = {}
    for offer, ref in fetched:
        if offer.within and (offer.home.url, offer.within.plugin) in plugins:
            continue
        if offer.plugin and _is_kept(plan, offer, ref, alias):
            continue
        name = plan.spelled(alias or offer.name)
        locked = plan.inventory.lock.installed.get(name)
        with plan.trying(name):
            if locked and not adopt:
                raise _taken(name, locked, offer)
            if (rival := new.setdefault(name, (offer, ref))) != (offer, ref):
                places = f"{rival[0].registry.title} and {offer.registry.title}"
                hint = "choose one, and install the other with --as NAME"
                raise UsageError(f"{name} is asked for twice, from {places}", hint)
    for name, (offer, ref) in new.items():
        with plan.trying(name):
            if adopt:
                plan.add(adoption.step(plan, name, offer, pin=ref, is_alias=bool(alias)))
            else:
                plan.add(plan.fresh(Step(name, offer.named(name) if alias else offer, pin=ref)))


def _is_kept(plan: SkillPlan, offer: Offer, ref: str, alias: str) -> bool:
    """Whether it is installed already, by itself or in its plugin."""
    for one in (offer, offer.within) if offer.within and not alias else (offer,):
        name = plan.spelled(alias or one.name)
        locked = plan.inventory.lock.installed.get(name)
        if locked and locked.tree and _is_from(plan, locked, one):
            with plan.trying(name):
                _keep(plan, name, locked, ref)
            return True
    return False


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
    if not source or not locations.same_place(source.url, offer.registry.url):
        return False
    if offer.plugin or locked.plugin:
        return fold(locked.plugin) == fold(offer.plugin)
    # Another path means another skill only while the registry still has ours.
    path = safe_folder(locked.path)
    is_elsewhere = path != offer.path or not locations.same_place(locked.url, offer.home.url)
    has_ours = offer.contents and posixpath.join(path, skill.FILE) in offer.contents.modes
    return not (is_elsewhere and (has_ours or locked.via or locked.original))


def _taken(name: str, locked: LockEntry, offer: Offer) -> BrainError:
    if not locked.tree:
        return BrainError(
            f"{name} was installed from {locked.source or 'somewhere'} by another tool",
            f"pass --adopt to follow {offer.registry.title} and keep what differs as local edits",
        )
    which = " plugin" if offer.plugin else f" {offer.spec}" if offer.group else ""
    other = f"{offer.registry.title}'s{which}"
    return BrainError(
        f"{name} is already installed from {locked.source}, so {other} is not",
        f"run `git brain uninstall {name}` first, keep both with --as NAME, "
        "or pass --adopt to change its source only",
    )
