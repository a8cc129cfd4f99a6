"""The links in the agents' user folders, through which every repository sees the global skills.

They belong to one machine and are in no commit. Each write makes them match the brain.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats.text import some
from brain_git.skills.inventory import Inventory
from brain_git.store.agents import AGENTS
from brain_git.store.change import Move, Moves

_NAMED = 5
_LAST_TOP = "linked-from"
"""Where the brain was when it last made links, so that it knows them after it was moved."""


class Mismatch(NamedTuple):
    """How the agents' user folders differ from what the global brain needs there."""

    missing: dict[Path, Path]
    """Each link to make, with its target."""
    spare: list[Path]
    """Our links to what is no longer an enabled skill."""
    taken: list[Path]
    """What someone else has put where a link should be."""


def folders(inventory: Inventory, *, every: bool = False) -> list[Path]:
    """One folder for each agent, or `every` one that it reads. Those in the brain need no link."""
    found = {}
    for agent in reversed(AGENTS.values()):
        paths = agent.user.skills if every else agent.user.skills[:1]
        for folder in map(agent.at_home, paths):
            found[folder.resolve()] = folder
    top = inventory.view.repo.top
    return sorted(folder for real, folder in found.items() if not real.is_relative_to(top))


def compare(inventory: Inventory) -> Mismatch:
    """Find the links that are missing, spare or blocked in the agents' user folders."""
    top = inventory.view.repo.top
    found = Mismatch({}, [], [])
    shown = [skill for skill in inventory.all() if skill.is_enabled]
    for folder in folders(inventory):
        wanted = {folder / skill.name: top / skill.folder for skill in shown}
        ours = [item for item in sorted(folder.glob("*")) if _is_ours(inventory, item)]
        found.spare.extend(link for link in ours if link not in wanted)
        for place, target in wanted.items():
            if os.path.realpath(place) == os.path.realpath(target):
                continue
            if place in ours or not os.path.lexists(place):
                found.missing[place] = target
            else:
                found.taken.append(place)
    return found


def follow(inventory: Inventory, moves: Moves) -> list[str]:
    """Add the moves that make the links match the brain as a write leaves it. Returns notes."""
    repo = inventory.view.repo
    missing, spare, taken = compare(inventory)
    blocked = []
    for place in taken:
        if moves.drops(place):
            missing[place] = repo.top / inventory.folder_of(place.name)
        else:
            blocked.append(place)
    spare = [link for link in spare if not moves.fills(link)]
    missing = {link: target for link, target in missing.items() if not moves.fills(link)}
    for link in [*spare, *missing]:
        if _is_ours(inventory, link):
            moves.drop(link)
    for link, target in missing.items():
        moves.after.append(Move("link", str(target), str(link)))
    notes = []
    if missing:
        moves.after.append(Move("record", str(repo.top), str(repo.private_dir / _LAST_TOP)))
        notes.append(f"linked {_listed(list(missing), 'into')}")
    if spare:
        notes.append(f"unlinked {_listed(spare, 'from')}")
    return notes + [f"{problem}; {hint}" for problem, hint in map(in_the_way, blocked)]


def refuse_taken(inventory: Inventory, name: str) -> None:
    """Raise if a user folder has something else of this name, which would hide the new skill."""
    for folder in folders(inventory):
        place = folder / name
        if not os.path.lexists(place) or _is_ours(inventory, place):
            continue
        hint = "pass --adopt to take it over and keep its differences as local edits, or move it"
        if place.is_symlink():
            hint = "move it"
        raise BrainError(f"{shown(place)} is already there, and git brain did not make it", hint)


def in_the_way(place: Path) -> tuple[str, str]:
    """The message and the hint for something that hides a global skill."""
    return (
        f"{shown(place)} hides the global skill {place.name}, and was left alone",
        "move it away, then run `git brain -g install`",
    )


def shown(path: Path) -> str:
    """A path for a message, with `~` for the home folder."""
    home = Path.home()
    if home in path.parents:
        return f"~/{path.relative_to(home).as_posix()}"
    return str(path)


def _is_ours(inventory: Inventory, place: Path) -> bool:
    """Whether a place is a link to this brain's skill, where the brain is or last was."""
    if not place.is_symlink():
        return False
    repo = inventory.view.repo
    tops = [repo.top]
    with suppress(FileNotFoundError):
        tops.append(Path(os.fsdecode((repo.private_dir / _LAST_TOP).read_bytes())))
    # Windows gives a target with this prefix.
    target = Path(str(place.readlink()).removeprefix("\\\\?\\"))
    return any(target == top / inventory.folder / place.name for top in tops)


def _listed(links: list[Path], way: str) -> str:
    """Links for a message, as in `pdf, xlsx into ~/.claude/skills`."""
    names = sorted({link.name for link in links})
    places = dict.fromkeys(shown(link.parent) for link in links)
    return f"{some(names, _NAMED)} {way} {' and '.join(places)}"
