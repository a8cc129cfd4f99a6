"""`diff`: a skill as it is here, as it was installed, and as upstream has it now."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from brain_git.errors import BrainError, NotFoundError
from brain_git.formats.lock import LockEntry
from brain_git.formats.text import count
from brain_git.git import trees
from brain_git.git.objects import patch
from brain_git.git.trees import File, Files
from brain_git.skills import autorun, upstream
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries.fetcher import Fetcher
from brain_git.skills.registries.offers import renamed, safe_folder
from brain_git.skills.upstream import GoneError, News

_LOCAL = ("local", "for-upstream")


@dataclass(frozen=True)
class Comparison:
    name: str
    status: str
    """`up to date`, `edited` (here only), `changed`, `not in registry` or `failed`."""
    version: str | None
    detail: str | None
    files: list[str] = field(default_factory=list)
    """Where the two sides differ."""
    local: list[str] = field(default_factory=list)
    """The files that were edited here since the install."""
    upstream: list[str] = field(default_factory=list)
    """The files that upstream has changed since."""
    patch: str | None = None
    hint: str | None = None


def compare(
    inventory: Inventory, fetcher: Fetcher, names: Sequence[str], side: str
) -> list[Comparison]:
    """Compare each of these skills with upstream.

    `both` goes from here to upstream. `local` and `upstream` start from what was installed.
    """
    entries = inventory.lock.installed
    asked = [name for name in names if name in entries]
    if side in _LOCAL:
        # Only a skill whose files the lock does not record needs its registry.
        asked = [name for name in asked if not entries[name].tree]
    news = upstream.news(inventory, fetcher, asked)
    results = []
    for name in names:
        if name not in entries:
            results.append(Comparison(name, "not in registry", None, "not installed by git brain"))
            continue
        try:
            results.append(_compare(inventory, fetcher, name, news.get(name), side))
        except BrainError as error:
            status = "not in registry" if isinstance(error, GoneError) else "failed"
            version = entries[name].version or None
            results.append(Comparison(name, status, version, error.message, hint=error.hint))
    return results


def _compare(inventory: Inventory, fetcher: Fetcher, name: str, new: News, side: str) -> Comparison:
    """Compare one skill, given what is new upstream."""
    if isinstance(new, BrainError):
        raise new
    locked = inventory.lock.installed[name]
    version = locked.version or None
    if not new and inventory.is_intact(name):
        return Comparison(name, "up to date", version, None)
    installed: Files = {}
    try:
        if locked.tree:
            installed = upstream.base_files(inventory, fetcher, name)
    except NotFoundError:
        if not new or side != "both":
            raise
    there = new.files if new else installed
    # With no base, the two sides can still be compared, but not told whose a change is.
    base = installed or there
    here = inventory.files(name, base)
    if side == "for-upstream":
        patches = _patches_for_upstream(name, locked, base, here)
    else:
        ends = {"both": (here, there), "upstream": (base, there), "local": (base, here)}
        patches = _patches(*ends[side])
    mine = trees.differing(base, here)
    theirs = trees.differing(base, there)
    if not patches:
        return Comparison(name, "up to date", version, None, [], mine, theirs)
    status = "edited" if installed and not theirs else "changed"
    detail = _summary(patches)
    if installed:
        detail += f" (changed {_where_changed(mine, theirs)})"
    text = "".join(patches.values())
    return Comparison(name, status, version, detail, list(patches), mine, theirs, text)


def _where_changed(mine: Sequence[str], theirs: Sequence[str]) -> str:
    """In words, which side has changed files: here, upstream or both."""
    if mine and theirs:
        return "here and upstream"
    return "here" if mine else "upstream"


def _patches(old: Files, new: Files, folder: str = "", *, binary: bool = False) -> dict[str, str]:
    """A patch for each file that differs, by its path. The patches name it below `folder`."""
    patches = {}
    for path in trees.differing(old, new):
        shown = posixpath.join(folder, path)
        patches[path] = _patch(shown, old.get(path), new.get(path), binary=binary)
    return patches


def _patches_for_upstream(name: str, locked: LockEntry, base: Files, here: Files) -> dict[str, str]:
    """The user's edits to a skill, as patches that apply in upstream's repository."""
    old = _as_upstream_has(name, locked, base)
    new = _as_upstream_has(name, locked, here)
    return _patches(old, new, safe_folder(locked.path), binary=True)


def _as_upstream_has(name: str, locked: LockEntry, files: Files) -> Files:
    """A skill's files with its hooks on and its own name, as they are in its registry."""
    if locked.switched_off:
        files = autorun.switched_on(files)
    if locked.original:
        files = renamed(files, name, locked.original)
    return files


def _patch(path: str, old: File | None, new: File | None, *, binary: bool) -> str:
    """Git's patch for one file, with its modes. `binary` spells out binary files too."""
    before = old.read() if old else None
    after = new.read() if new else None
    text = ""
    if before != after:
        text = patch(path, before, after, binary=binary)
    head, _, rest = (text or f"diff --git a/{path} b/{path}\n").partition("\n")
    if old and new and old.mode != new.mode:
        head += f"\nold mode {old.mode:o}\nnew mode {new.mode:o}"
    file = new or old
    if file:
        # The patch was made from bytes alone, so it takes each file for a plain one.
        rest = re.sub(r"\A((?:new|deleted) file mode|index \S+) 100644", rf"\1 {file.mode:o}", rest)
    return f"{head}\n{rest}"


def _summary(patches: dict[str, str]) -> str:
    """How much differs and where, as in `3 lines differ in SKILL.md`."""
    lines = 0
    for text in patches.values():
        hunks = text.partition("\n@@")[2]
        lines += hunks.count("\n+") + hunks.count("\n-")
    if len(patches) == 1:
        [where] = patches
        verb = "differs"
    else:
        where = count(len(patches), "file")
        verb = "differ"
    if not lines:
        return f"{where} {verb}"
    return f"{count(lines, 'line differs', 'lines differ')} in {where}"
