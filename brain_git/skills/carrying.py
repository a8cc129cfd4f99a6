"""Taking an adopted skill from its old folder. What git ignored there stays ignored and unstored.

Such files, and others that are no part of the skill, are moved as they are. An old folder is a path
from the repository's top or, in an agent's user folder, an absolute one.
"""

import os
import posixpath
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from brain_git.errors import BrainError, NotFoundError
from brain_git.git import entries, process
from brain_git.git.repository import Repository
from brain_git.git.trees import Files
from brain_git.skills import ignore_rules
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import Inventory
from brain_git.skills.litter import is_cache
from brain_git.store.change import Change, Owner
from brain_git.store.user_files import add_lines
from brain_git.write.moves import are_alike


def is_outside(place: str) -> bool:
    """Whether an old folder is in an agent's user folder, not in the repository."""
    return Path(place).is_absolute()


def ignored(inventory: Inventory, place: str) -> set[str]:
    """The files and folders in an old folder that git ignores. The empty path is all of it."""
    files = inventory.everything_in(place)
    paths = sorted({*files, *entries.folders_of(files)} - {""})
    repo = inventory.view.repo
    main = plugin.main_file(files)
    if not is_outside(place):
        found = _ignored_below(repo, place, paths)
        if main in found:
            found.add("")
        return found
    found = _ignored_by_itself(repo, Path(place), paths)
    with suppress(NotFoundError):
        dotfiles = Repository(Path(place))
        folder = Path(place).resolve().relative_to(dotfiles.top).as_posix()
        hidden = _ignored_below(dotfiles, folder, paths)
        if main not in hidden:  # Else that repository only keeps out of the agent's folder.
            found |= hidden
    return found


def own_files(inventory: Inventory, place: str, upstream: Files) -> Files:
    """The files of an old folder that make up the skill: not those added there and ignored."""
    hidden = ignored(inventory, place)
    files = inventory.contents(place)
    if "" in hidden:
        return files
    return {path: file for path, file in files.items() if path in upstream or path not in hidden}


def carry(
    inventory: Inventory,
    change: Change,
    name: str,
    place: str,
    taken: Files,
    *,
    is_origin: bool,
    stays: bool = False,
) -> None:
    """Move to the skill's folder all that must not pass through git, and keep it ignored.

    `taken` are the old folder's files that make up the skill. Whether git is to ignore those is
    decided by the one folder that is their origin, and not by its copies. From a folder that
    `stays`, only the ignored ones among them come along.
    """
    top = inventory.view.repo.top
    folder = inventory.folder_of(name)
    present = inventory.everything_in(place)
    hidden = ignored(inventory, place)
    if any(present.get(path) != file for path, file in taken.items()):
        raise BrainError(f"{name} changed while it was being fetched", "run the command again")
    public = set() if is_origin else {*taken, *entries.folders_of(taken)}
    patterns = [] if "" in hidden else _patterns_left_behind(inventory, place, folder)
    keep_ignored(inventory, change, place, folder, hidden - public, patterns)
    own = inventory.everything_in(folder)
    for path in sorted(hidden & taken.keys()):
        if is_origin and path not in own and f"{folder}/{path}" in change.edits:
            del change.edits[f"{folder}/{path}"]
            change.moves.bring(top / place / path, top / folder / path, copy=stays)
        elif not stays:
            change.moves.clear(top / place / path)
    if not stays:
        _bring_the_rest(inventory, change, place, folder, taken)


def _bring_the_rest(
    inventory: Inventory, change: Change, place: str, folder: str, taken: Files
) -> None:
    """Move all else in an old folder to the new one. Raises if something different is there."""
    top = inventory.view.repo.top
    own = inventory.everything_in(folder)
    written = [path.removeprefix(f"{folder}/") for path in change.edits]
    for path in others(top / place, taken, entries.folders_of([*own, *written])):
        item = top / place / path
        target = top / folder / path
        rival = target if path in own else change.moves.brought_to(target)
        if not rival:
            change.edits.pop(f"{folder}/{path}", None)
            change.moves.bring(item, target)
        elif is_cache(path) or are_alike(item, rival):
            change.moves.clear(item)
        else:
            raise BrainError(f"{item} differs from {rival}", "remove one")


def others(folder: Path, files: Collection[str], entered: Collection[str] = ()) -> Iterator[str]:
    """All else in a folder than these files. A folder that has none of them is one item."""
    holding = entries.folders_of(files) | set(entered)
    queue = [""]
    while queue:
        parent = queue.pop(0)
        for item in sorted((folder / parent).iterdir()):
            path = item.relative_to(folder).as_posix()
            if path in holding and item.is_dir() and not item.is_symlink():
                queue.append(path)
            elif path not in files:
                yield path


def keep_ignored(
    inventory: Inventory,
    change: Change,
    place: str,
    folder: str,
    hidden: set[str],
    patterns: Sequence[str] = (),
) -> None:
    """Have git ignore in a skill's new folder the paths and patterns that it did in the old."""
    repo = inventory.view.repo
    parent, name = posixpath.split(folder)
    if "" in hidden:
        for path, edit in change.edits.items():
            if path.startswith(f"{folder}/"):
                change.edits[path] = edit._replace(owner=Owner.LOCAL)
    files = hidden & inventory.everything_in(place).keys()
    exposed = files - _ignored_below(repo, folder, files)
    exposed -= _ignored_by_itself(repo, repo.top / place, exposed)
    rules = [ignore_rules.for_skill(name, line) for line in patterns]
    for path in sorted(exposed):
        outermost = min(hidden & {path, *entries.folders_of([path])}, key=len)
        rules.append(ignore_rules.literal(f"/{name}/{outermost}"))
    if rules:
        file = posixpath.join(parent, ".gitignore")
        view = inventory.view.after(change)
        comment = f"Git ignored this before {name} moved here."
        change.include(add_lines(view, file, comment, list(dict.fromkeys(rules))))
        change.expect(file, inventory.view.snapshot.entry(file))
        change.notes.append(f"what git ignored of {name} stays ignored, by a rule in {file}")


def _patterns_left_behind(inventory: Inventory, place: str, folder: str) -> list[str]:
    """The ignore patterns that cover files in an old folder, now or later, and not in the new."""
    if not is_outside(place):
        return ignore_rules.left_behind(inventory.view.repo, place, folder)
    with suppress(NotFoundError):
        dotfiles = Repository(Path(place))
        inside = Path(place).resolve().relative_to(dotfiles.top).as_posix()
        main = plugin.main_file(inventory.everything_in(place))
        if main and not _ignored_below(dotfiles, inside, [main]):
            return ignore_rules.left_behind(dotfiles, inside, None)
    return []


def _ignored_below(repo: Repository, folder: str, paths: Collection[str]) -> set[str]:
    """Those of the paths inside a folder that git ignores."""
    found = repo.ignored([f"{folder}/{path}" for path in paths])
    return {path.removeprefix(f"{folder}/") for path in found}


def _ignored_by_itself(repo: Repository, folder: Path, paths: Collection[str]) -> set[str]:
    """What a folder's own `.gitignore` files cover, or the user's. Those rules move with it."""
    if not paths:
        return set()
    there = ["-C", os.fspath(folder), f"--git-dir={repo.git_dir}", f"--work-tree={folder}"]
    output = repo.git(
        *(*there, "check-ignore", "--no-index", "-z", "--stdin"),
        stdin=process.listing([f"./{path}" for path in paths]),
        env={"GIT_LITERAL_PATHSPECS": "0"},
        ok=(0, 1),
    )
    return {path.removeprefix("./") for path in process.fields(output)}
