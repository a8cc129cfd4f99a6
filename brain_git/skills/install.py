"""`install`: new skills, by name or all at once."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from brain_git import progress
from brain_git.errors import BrainError, NotFoundError, UsageError, suggest
from brain_git.formats import skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import is_legal_name
from brain_git.formats.sources import Source
from brain_git.formats.text import fold, some
from brain_git.skills import adoption, update, upstream
from brain_git.skills.plan import NewValues, SkillPlan
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.fetcher import Fetcher
from brain_git.skills.registries.locations import Spec
from brain_git.skills.registries.offers import Offer, safe_folder
from brain_git.skills.results import Ask
from brain_git.skills.step import Step


class _Wanted(NamedTuple):
    """An offer that is to be installed."""

    offer: Offer
    ref: str = ""
    """What to pin it to."""


def plan_named(plan: SkillPlan, specs: Sequence[Spec], *, adopt: bool, alias: str = "") -> None:
    """Add the skills that the user has named to the plan."""
    if alias and (len(specs) != 1 or not is_legal_name(alias)):
        raise UsageError("--as takes one new name, for one skill", "use letters, digits and `-`")
    wanted = []
    for spec in specs:
        name = plan.spelled(alias or spec.name)
        locked = plan.inventory.lock.installed.get(name)
        is_bare_name = not (spec.source or spec.group or spec.whole or alias)
        if locked and locked.tree and is_bare_name:
            _keep(plan, name, locked, spec.ref)
        else:
            wanted.append(_Wanted(_find(plan, name, spec, adopt=adopt), spec.ref))
    _take(plan, wanted, adopt=adopt, alias=alias)
    _note_parts_left_out(plan)


def _find(plan: SkillPlan, name: str, spec: Spec, *, adopt: bool) -> Offer:
    """The offer that a spec means. With no source, it is sought where another tool got it."""
    locked = plan.inventory.lock.installed.get(name)
    if not spec.source:
        if locked and not locked.tree:
            spec = spec._replace(source=_old_source(plan, locked, name))
        elif adopt and not locked:
            spec = spec._replace(source=adoption.known_source(plan, name))
    try:
        offer = search.find(plan.fetcher, spec, plan.registries, plan.notes)
    except NotFoundError as error:
        if plan.inventory.settings.registry(spec.ref):  # Claude Code's PLUGIN@MARKETPLACE.
            error.hint = f"to name a registry, run `git brain install {spec.ref}/{spec.name}`"
        raise
    plan.notes += upstream.other_name_notes(plan.inventory, offer)
    if adopt and offer.plugin and not spec.whole:
        return adoption.as_on_disk(plan, offer)
    return offer


def _note_parts_left_out(plan: SkillPlan) -> None:
    """Say once what else the plugins have whose skills are installed alone."""
    plugins = set()
    kinds: list[str] = []
    for step in plan.steps.values():
        whole = step.offer.within
        if step.action != "installed" or not whole or whole.path == step.offer.path:
            continue
        left_out = [kind for kind in whole.kinds if kind != "skills"]
        if left_out:
            plugins.add(whole.name)
            kinds += left_out
    if plugins:
        names = sorted(plugins)
        plan.notes.append(
            f"the {', '.join(dict.fromkeys(kinds))} of {some(names, 5)} were left out: "
            f"`git brain install {names[0]}` takes a whole plugin"
        )


def parse_specs(
    plan: SkillPlan, texts: Sequence[str], source: Source | None, *, whole: bool
) -> list[Spec]:
    """The skills that the user has named. A source with no name means its only skill."""
    if source and not texts:
        specs = [only_offer(plan.fetcher, source)]
    else:
        specs = [locations.parse_spec(text, plan.inventory.settings, source) for text in texts]
    return [spec._replace(whole=spec.whole or whole) for spec in specs]


def only_offer(fetcher: Fetcher, source: Source) -> Spec:
    """The one skill at an address that was given with no name. Raises if there are more."""
    listed = fetcher.listing(source).offers
    in_folder = [offer for offer in listed if source.folder and offer.path == source.folder]
    offers = [in_folder[0]] if in_folder else search.everything(fetcher, [source]).offers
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
    entries = plan.inventory.lock.installed
    switched_off = [name for name in plan.unchanged if entries[name].switched_off]
    for name in switched_off:
        plan.unchanged.remove(name)
        with plan.trying(name):
            update.switch_on(plan, name)


def plan_all(plan: SkillPlan, source: Source | None, *, adopt: bool, whole: bool) -> None:
    """Add all the skills of one source to the plan, or else those of the configured registries.

    `whole` takes plugins in place of their skills.
    """
    order = [source] if source else list(plan.inventory.settings.registries)
    if not order:
        hint = "name one with --from, as in `git brain install --all --from anthropics/skills`"
        raise NotFoundError("no registry is set up", hint)
    if source:
        plan.fetcher.listing(source)  # Raises if the one source cannot be read.
    listed = search.everything(plan.fetcher, order)
    plan.skipped += listed.problems + listed.unopened
    offers = _skills_or_plugins(listed.offers, whole=whole)
    if not offers and not plan.skipped:
        where = ", ".join(registry.title for registry in order)
        raise NotFoundError(
            f"there is no skill in {where}", f"a skill is a folder with {skill.FILE}"
        )
    wanted = []
    for offer in _first_of_each_name(offers, plan.notes):
        with plan.trying(offer.name):
            if listed.problems:  # A registry that failed may have had a skill of this name.
                search.find(plan.fetcher, Spec(offer.name), order, [])
            wanted.append(_Wanted(offer))
    _take(plan, wanted, adopt=adopt)


def _skills_or_plugins(offers: Sequence[Offer], *, whole: bool) -> list[Offer]:
    """The skills among the offers. With `whole`, or if there is none, each plugin once instead."""
    skills = [offer for offer in offers if not offer.plugin]
    if skills and not whole:
        return skills
    plugins = [offer for offer in offers if offer.plugin and offer.contents]
    owners = [offer.within or offer for offer in skills]
    by_place = {(offer.name, offer.path): offer for offer in plugins + owners}
    return list(by_place.values())


def _first_of_each_name(offers: Sequence[Offer], notes: list[str]) -> list[Offer]:
    """The first offer of each name. Those that are passed over get a note."""
    first: dict[str, Offer] = {}
    for offer in offers:
        winner = first.setdefault(fold(offer.name), offer)
        if winner.registry != offer.registry:
            titles = f"{winner.registry.title}, not {offer.registry.title}"
            notes.append(f"{offer.name} is taken from {titles}")
        elif winner is not offer:
            notes += search.namesakes_notes(winner, [offer])
    return list(first.values())


def fill_parameters(plan: SkillPlan, values: Mapping[str, str], ask: Ask | None) -> list[NewValues]:
    """Give the steps their values. Returns those meant for skills that are installed already."""
    by_skill = _values_by_skill(plan, values) if values else {}
    for step in plan.steps.values():
        step.values.update(by_skill.get(step.name, {}))
        if ask:
            _ask_for_missing(plan, step, ask)
    return [NewValues(name, by_skill[name]) for name in plan.unchanged if by_skill.get(name)]


def _values_by_skill(plan: SkillPlan, values: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Sort `KEY=VALUE` and `SKILL.KEY=VALUE` by the skills that they are meant for."""
    headers = {step.name: step.offer.header for step in plan.steps.values()}
    for name in plan.unchanged:
        headers[name] = plan.inventory.get(name).header or skill.SkillHeader()
    declared = {}
    for name, header in headers.items():
        declared[name] = [parameter.name for parameter in header.parameters]
    asked_for = [step.name for step in plan.steps.values() if not step.needed_by] + plan.unchanged
    by_skill: dict[str, dict[str, str]] = {name: {} for name in headers}
    for key, value in values.items():
        prefix, _, short_key = key.partition(".")
        owners = [name for name, keys in declared.items() if key in keys]
        if owners:
            for name in owners:
                by_skill[name][key] = value
        elif short_key and prefix in by_skill:
            by_skill[prefix][short_key] = value
        elif len(asked_for) == 1:
            name = asked_for[0]
            by_skill[name][key] = value
            hint = suggest(key, declared[name], "it was saved all the same")
            plan.notes.append(f"{name} declares no parameter {key!r}; {hint}")
        else:
            raise UsageError(
                f"none of these skills has a parameter {key!r}", "write SKILL.KEY=VALUE"
            )
    return by_skill


def _ask_for_missing(plan: SkillPlan, step: Step, ask: Ask) -> None:
    """Ask for each required parameter that has no value yet, and keep the answers in the step."""
    for parameter in step.missing_parameters(plan.inventory.view):
        answer = ask(step.name, parameter)
        if answer:
            step.values[parameter.name] = answer


def _take(plan: SkillPlan, wanted: Sequence[_Wanted], *, adopt: bool, alias: str = "") -> None:
    """Fetch the offers that are not installed yet, and add a step for each."""
    lacking = []
    for each in wanted:
        if not _keep_if_installed(plan, each, alias):
            lacking.append(each)
    fetched = _fetch(plan, lacking, adopt=adopt, alias=alias)
    for name, (offer, ref) in _by_new_name(plan, fetched, adopt=adopt, alias=alias).items():
        with plan.trying(name):
            if adopt:
                step = adoption.step(plan, name, offer, pin=ref, is_alias=bool(alias))
            else:
                step = Step(name, offer.named(name) if alias else offer, pin=ref)
                plan.refuse_occupied(step)
            plan.add(step)


def _fetch(plan: SkillPlan, wanted: Sequence[_Wanted], *, adopt: bool, alias: str) -> list[_Wanted]:
    """The offers with their files. A new skill that needs its plugin is replaced by that."""
    plan.fetcher.prefetch([each.offer for each in wanted])
    fetched = []
    for offer, ref in progress.track(wanted, "Inspecting skills", len(wanted)):
        with plan.trying(offer.name):
            if adopt and adoption.is_on_disk(plan, alias or offer.name):
                fetched.append(_Wanted(plan.fetcher.fetch(offer), ref))
            else:
                fetched.append(_Wanted(plan.usable(offer), ref))
    return fetched


def _by_new_name(
    plan: SkillPlan, fetched: Sequence[_Wanted], *, adopt: bool, alias: str
) -> dict[str, _Wanted]:
    """The offers by the names that they will have. A name that is taken is refused.

    A skill is left out if its whole plugin comes too.
    """
    plugins = {(offer.home.url, offer.plugin) for offer, _ in fetched if offer.plugin}
    by_name: dict[str, _Wanted] = {}
    for each in fetched:
        offer = each.offer
        if offer.within and (offer.home.url, offer.within.plugin) in plugins:
            continue
        if offer.plugin and _keep_if_installed(plan, each, alias):
            continue
        name = plan.spelled(alias or offer.name)
        locked = plan.inventory.lock.installed.get(name)
        with plan.trying(name):
            if locked and not adopt:
                raise _name_taken(name, locked, offer)
            first = by_name.setdefault(name, each)
            if first != each:
                places = f"{first.offer.registry.title} and {offer.registry.title}"
                hint = "choose one, and install the other with --as NAME"
                raise UsageError(f"{name} is asked for twice, from {places}", hint)
    return by_name


def _keep_if_installed(plan: SkillPlan, wanted: _Wanted, alias: str) -> bool:
    """Mark an offer as unchanged if it is installed, alone or in its plugin. Returns whether."""
    candidates = [wanted.offer]
    if wanted.offer.within and not alias:
        candidates.append(wanted.offer.within)
    for offer in candidates:
        name = plan.spelled(alias or offer.name)
        locked = plan.inventory.lock.installed.get(name)
        if locked and locked.tree and _is_from(plan, locked, offer):
            with plan.trying(name):
                _keep(plan, name, locked, wanted.ref)
            return True
    return False


def _keep(plan: SkillPlan, name: str, locked: LockEntry, ref: str) -> None:
    """Mark an installed skill as unchanged. Raises if it was asked for at another ref."""
    if ref and ref != locked.ref:
        hint = f"run `git brain update {name} --to {ref}`"
        raise BrainError(f"{name} is already installed, from {locked.source}", hint)
    if name not in plan.unchanged:
        plan.unchanged.append(name)


def _old_source(plan: SkillPlan, locked: LockEntry, name: str) -> Source | None:
    """The source of another tool's entry, unless a registry of ours has the skill."""
    source = locations.origin(locked, plan.inventory.settings)
    if source and not source.name and plan.inventory.settings.registries:
        offers = search.everything(plan.fetcher, plan.registries).offers
        if any(fold(offer.name) == fold(name) for offer in offers):
            return None
    return source


def _is_from(plan: SkillPlan, locked: LockEntry, offer: Offer) -> bool:
    """Whether an entry of the lock was installed from this offer."""
    source = locations.origin(locked, plan.inventory.settings)
    if not source or not locations.same_place(source.url, offer.registry.url):
        return False
    if offer.plugin or locked.plugin:
        return fold(locked.plugin) == fold(offer.plugin)
    path = safe_folder(locked.path)
    if path == offer.path and locations.same_place(locked.url, offer.home.url):
        return True
    # Another path means another skill only while the registry still has ours.
    has_ours = offer.contents and posixpath.join(path, skill.FILE) in offer.contents.modes
    return not (has_ours or locked.via or locked.original)


def _name_taken(name: str, locked: LockEntry, offer: Offer) -> BrainError:
    """The error for an offer whose name an installed skill has."""
    if not locked.tree:
        return BrainError(
            f"{name} was installed from {locked.source or 'somewhere'} by another tool",
            f"pass --adopt to follow {offer.registry.title} and keep what differs as local edits",
        )
    other = f"{offer.registry.title}'s"
    if offer.plugin:
        other += " plugin"
    elif offer.group:
        other += f" {offer.spec}"
    return BrainError(
        f"{name} is already installed from {locked.source}, so {other} is not",
        f"run `git brain uninstall {name}` first, keep both with --as NAME, "
        "or pass --adopt to change its source only",
    )
