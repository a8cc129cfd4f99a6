"""The agents, commands and other skills of its registry that a skill calls, and that are absent."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats import skill
from brain_git.formats.sources import Source
from brain_git.formats.text import fold, some
from brain_git.git.entries import within
from brain_git.git.trees import Files
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries import locations
from brain_git.skills.registries.fetcher import Fetcher
from brain_git.skills.registries.files import RegistryFiles
from brain_git.skills.registries.offers import Offer
from brain_git.skills.step import Step

_PARTS_SHOWN = 8
_CALLERS_SHOWN = 3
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
_AGENT_OR_COMMAND = r"(?:^|/)(?P<kind>agent|command)s/(?:[^/]+/)?(?P<name>[\w-]+)(?:\.agent)?\.md$"


class _Callee(NamedTuple):
    """Something of a registry that a skill can call."""

    kind: str
    name: str
    path: str


class _Call(NamedTuple):
    caller: Step
    callee: _Callee


def missing(inventory: Inventory, fetcher: Fetcher, steps: Sequence[Step]) -> list[str]:
    """Notes that name the skills, agents and commands that arriving skills call and will lack."""
    by_registry: dict[RegistryFiles, list[Step]] = {}
    for step in steps:
        brings_new_text = not step.offer.plugin and skill.FILE in step.incoming
        if step.offer.contents and brings_new_text:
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
    caller: Offer,
    steps: Sequence[Step],
) -> list[_Callee]:
    """The skills, agents and commands that the brain will lack even after these steps.

    They are sought in the repository of `caller`, whose files are `contents`.
    """
    coming = {step.name: step.offer for step in steps}
    present_names = set(map(fold, [*inventory.names, *coming]))
    taken = _folders_taken(inventory, coming, caller.home.url)
    found = []
    for offer in _neighbours(fetcher, caller):
        if not offer.plugin and fold(offer.name) not in present_names:
            found.append(_Callee("skill", offer.name, offer.path))
    for path in contents.modes:
        part = re.search(_AGENT_OR_COMMAND, path)
        if part:
            found.append(_Callee(part["kind"], part["name"], path))
    return [callee for callee in found if not within(callee.path, taken)]


def _folders_taken(inventory: Inventory, coming: Mapping[str, Offer], url: str) -> list[str]:
    """The folders of a repository that are installed, or are about to be. Its top is `.`."""
    folders = []
    for name, entry in inventory.lock.installed.items():
        if name not in coming and locations.same_place(entry.url, url):
            folders.append(entry.path)
    for offer in coming.values():
        if locations.same_place(offer.home.url, url):
            folders.append(offer.path or ".")
    return folders


def _neighbours(fetcher: Fetcher, offer: Offer) -> list[Offer]:
    """The offers in an offer's repository. Empty if that cannot be listed."""
    try:
        return fetcher.listing(offer.home).offers
    except BrainError:
        return []


def _notes(inventory: Inventory, absent: Sequence[_Callee], steps: Sequence[Step]) -> Iterator[str]:
    """One note for the missing skills, and one for the missing agents and commands."""
    to_skills = []
    to_parts = []
    for step in steps:
        for callee in _newly_called(absent, step):
            if callee.kind == "skill":
                to_skills.append(_Call(step, callee))
            elif not inventory.view.snapshot.exists(f".claude/{callee.kind}s/{callee.name}.md"):
                to_parts.append(_Call(step, callee))
    registry = steps[0].offer.registry
    if to_skills:
        command = _install_command({call.callee.name for call in to_skills}, registry)
        yield f"skills that are not installed are called by {_callers(to_skills)}: run `{command}`"
    if to_parts:
        yield _parts_note(to_parts, registry)


def _parts_note(calls: Sequence[_Call], registry: Source) -> str:
    """The note that names missing agents and commands, and says how to get them."""
    parts = sorted({f"the {callee.kind} {callee.name}" for _, callee in calls})
    plugins = {caller.offer.within.name for caller, _ in calls if caller.offer.within}
    way = f"copy what you need from {registry.title} into .claude/"
    if plugins:
        way = f"run `{_install_command(plugins, registry, '--plugin')}`"
    return f"missing, and called by {_callers(calls)}: {some(parts, _PARTS_SHOWN)}; {way}"


def _install_command(names: set[str], registry: Source, *flags: str) -> str:
    """The command line that installs these names from a registry."""
    words = ["git brain install", *sorted(names), *flags]
    if not registry.name:
        words += ["--from", registry.label]
    return " ".join(words)


def _newly_called(absent: Sequence[_Callee], step: Step) -> Iterator[_Callee]:
    """Those of the `absent` that a step's skill calls, and that its installed version did not.

    Any skill counts, but only the agents and commands of the caller's own plugin or repository.
    """
    offer = step.offer
    its_plugin = offer.within
    root = its_plugin.path if its_plugin else ""
    own_folders = (posixpath.join(root, "agents/"), posixpath.join(root, "commands/"), ".claude/")
    text = _text(offer.files)
    for callee in absent:
        is_in_reach = callee.kind == "skill" or callee.path.startswith(own_folders)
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


def _callers(calls: Sequence[_Call]) -> str:
    """The names of the first few skills that make these calls."""
    return some(sorted({call.caller.name for call in calls}), _CALLERS_SHOWN)
