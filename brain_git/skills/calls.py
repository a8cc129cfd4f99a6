"""The agents, commands and other skills of its registry that a skill calls, and that are absent."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats import skill
from brain_git.formats.text import fold, some
from brain_git.git.trees import Files
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries import locations
from brain_git.skills.registries.fetcher import Fetcher
from brain_git.skills.registries.files import RegistryFiles
from brain_git.skills.registries.offers import Offer
from brain_git.skills.step import Step

_SHOWN = 8
_NAME = r"[a-z0-9][\w-]*"
_MARKED = rf"[`*\"']+({_NAME})[`*\"']+"
# `/NAME`, `$NAME`, `PLUGIN:NAME`, `../NAME/`, `Skill(NAME)`, and a name beside "skill" or "agent".
_CALLS = (
    rf"(?<![^\s`*(\"'])[/$]({_NAME})(?![\w/-]|\.\w)",
    rf"(?<![\w/.-]){_NAME}(?::{_NAME})*:({_NAME})",
    rf"\.\./({_NAME})/",
    rf"(?:[Ss]kill|[Aa]gent|Task|subagent_type)[(:= ]+{_MARKED}",
    rf"(?:Skill\(|Task[( ]|subagent_type[:= ]+)({_NAME})",
    rf"{_MARKED} (?:skill|(?:sub-?)?agent)",
    r"(?<![\w-])([a-z0-9]+(?:-[a-z0-9]+)+) (?:skill|(?:sub-?)?agent)",
)
_PART = r"(?:^|/)(?P<kind>agent|command)s/(?:[^/]+/)?(?P<name>[\w-]+)(?:\.agent)?\.md$"


class _Callee(NamedTuple):
    """Something of a registry that a skill can call."""

    kind: str
    name: str
    path: str


def missing(inventory: Inventory, fetcher: Fetcher, steps: Sequence[Step]) -> list[str]:
    """Notes that name what these skills newly call, and the brain will not have."""
    by_registry: dict[RegistryFiles, list[Step]] = {}
    for step in steps:
        if step.offer.contents and not step.offer.plugin and skill.FILE in step.incoming:
            by_registry.setdefault(step.offer.contents, []).append(step)
    notes: list[str] = []
    for contents, callers in by_registry.items():
        absent = _absent(inventory, fetcher, contents, callers[0].offer, steps)
        if absent:
            notes += _notes(inventory, absent, callers)
    return notes


def _absent(
    inventory: Inventory,
    fetcher: Fetcher,
    contents: RegistryFiles,
    sample: Offer,
    steps: Sequence[Step],
) -> list[_Callee]:
    """All that can be called in the repository of `sample`, less what is here or is coming."""
    entries = inventory.lock.installed
    places = {name: (entry.url, entry.path) for name, entry in entries.items()}
    places |= {step.name: (step.offer.home.url, step.offer.path or ".") for step in steps}
    here = {path for url, path in places.values() if locations.same_place(url, sample.home.url)}
    names = {*map(fold, inventory.names), *map(fold, places)}
    found = []
    for offer in _neighbours(fetcher, sample):
        if not offer.plugin and fold(offer.name) not in names:
            found.append(_Callee("skill", offer.name, offer.path))
    for path in contents.modes:
        part = re.search(_PART, path)
        if part:
            found.append(_Callee(part["kind"], part["name"], path))
    return [callee for callee in found if here.isdisjoint(_places_of(callee.path))]


def _neighbours(fetcher: Fetcher, offer: Offer) -> list[Offer]:
    """The offers in an offer's repository. Empty if that cannot be listed."""
    try:
        return fetcher.listing(offer.home).offers
    except BrainError:
        return []


def _places_of(path: str) -> Iterator[str]:
    """A path and each folder above it, as the lock would spell them."""
    while path:
        yield path
        path = posixpath.dirname(path)
    yield "."


def _notes(inventory: Inventory, absent: Sequence[_Callee], steps: Sequence[Step]) -> Iterator[str]:
    """One note for the missing skills, and one for the missing agents and commands."""
    skills: dict[str, list[Step]] = {}
    parts: dict[str, list[Step]] = {}
    for step in steps:
        for callee in _newly_called(absent, step):
            if callee.kind == "skill":
                skills.setdefault(callee.name, []).append(step)
            elif not inventory.view.snapshot.exists(f".claude/{callee.kind}s/{callee.name}.md"):
                parts.setdefault(f"the {callee.kind} {callee.name}", []).append(step)
    registry = steps[0].offer.registry
    source = "" if registry.name else f" --from {registry.label}"
    if skills:
        command = f"git brain install {' '.join(sorted(skills))}{source}"
        yield f"skills that are not installed are called by {_callers(skills)}: run `{command}`"
    if parts:
        owners: set[str] = set()
        for callers in parts.values():
            owners.update(step.offer.within.name for step in callers if step.offer.within)
        way = f"copy what you need from {registry.title} into .claude/"
        if owners:
            way = f"run `git brain install {' '.join(sorted(owners))} --plugin{source}`"
        yield f"missing, and called by {_callers(parts)}: {some(sorted(parts), _SHOWN)}; {way}"


def _newly_called(absent: Sequence[_Callee], step: Step) -> Iterator[_Callee]:
    """What a skill calls that its installed version did not.

    It can mean any skill, and the agents and commands of its own plugin or repository.
    """
    offer = step.offer
    root = offer.within.path if offer.within else ""
    reach = (posixpath.join(root, "agents/"), posixpath.join(root, "commands/"), ".claude/")
    text = _text(offer.files)
    for callee in absent:
        is_in_reach = callee.kind == "skill" or callee.path.startswith(reach)
        if not is_in_reach or callee.name == offer.own_header.name:
            continue
        if _calls(text, callee.name) and not _calls(_text(step.base), callee.name):
            yield callee


def _text(files: Files) -> str:
    """A skill's `SKILL.md`, or nothing if it has none."""
    if skill.FILE not in files:
        return ""
    return files[skill.FILE].read().decode(errors="replace")


def _calls(text: str, name: str) -> bool:
    """Whether a text uses a name in one of the ways in which skills and agents are called."""
    if name not in text:
        return False
    lines = "\n".join(line for line in text.splitlines() if name in line)
    return any(name in re.findall(pattern, lines) for pattern in _CALLS)


def _callers(by_callee: dict[str, list[Step]]) -> str:
    """The names of the first few skills that make these calls."""
    names: set[str] = set()
    for steps in by_callee.values():
        names.update(step.name for step in steps)
    return some(sorted(names), 3)
