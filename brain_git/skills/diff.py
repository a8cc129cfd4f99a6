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
    """`both` goes from here to upstream. `local` and `upstream` start from what was installed."""
    entries = inventory.lock.installed
    asked = [
        name for name in names if name in entries and (side not in _LOCAL or not entries[name].tree)
    ]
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
            results.append(
                Comparison(
                    name, status, entries[name].version or None, error.message, hint=error.hint
                )
            )
    return results


def _compare(inventory: Inventory, fetcher: Fetcher, name: str, new: News, side: str) -> Comparison:
    if isinstance(new, BrainError):
        raise new
    locked = inventory.lock.installed[name]
    if not new and inventory.is_intact(name):
        return Comparison(name, "up to date", locked.version or None, None)

    try:
        installed = upstream.base_files(inventory, fetcher, name) if locked.tree else None
    except NotFoundError:
        if not new or side != "both":
            raise
        installed = None
    # With no base, the two sides can still be compared, but not told whose a change is.
    base = installed or (new.files if new else {})
    here, there = inventory.files(name, base), new.files if new else base
    old, now = {"both": (here, there), "upstream": (base, there)}.get(side, (base, here))
    folder = ""
    if side == "for-upstream":
        old, now = (_as_upstream_has(name, locked, files) for files in (old, now))
        folder = safe_folder(locked.path)
    files = trees.differing(old, now)
    patches = [
        _patch(
            posixpath.join(folder, path), old.get(path), now.get(path), whole=side == "for-upstream"
        )
        for path in files
    ]
    mine, theirs = trees.differing(base, here), trees.differing(base, there)
    whose = " and ".join(who for who, paths in (("here", mine), ("upstream", theirs)) if paths)
    whose = f"(changed {whose})" if installed else ""
    detail = f"{_summary(files, patches)} {whose}".rstrip() if files else None
    status = "up to date" if not files else "edited" if installed and not theirs else "changed"
    return Comparison(
        name, status, locked.version or None, detail, files, mine, theirs, "".join(patches) or None
    )


def _as_upstream_has(name: str, locked: LockEntry, files: Files) -> Files:
    files = autorun.switched_on(files) if locked.switched_off else files
    return renamed(files, name, locked.original) if locked.original else files


def _patch(path: str, old: File | None, new: File | None, *, whole: bool) -> str:
    """`whole` spells out binary files too."""
    before, after = old.read() if old else None, new.read() if new else None
    text = patch(path, before, after, binary=whole) if before != after else ""
    head, _, rest = (text or f"diff --git a/{path} b/{path}\n").partition("\n")
    if old and new and old.mode != new.mode:
        head += f"\nold mode {old.mode:o}\nnew mode {new.mode:o}"
    if file := new or old:
        # The patch was made from bytes alone, so it takes each file for a plain one.
        rest = re.sub(r"\A((?:new|deleted) file mode|index \S+) 100644", rf"\1 {file.mode:o}", rest)
    return f"{head}\n{rest}"


def _summary(files: list[str], patches: list[str]) -> str:
    hunks = (text.partition("\n@@")[2] for text in patches)
    lines = sum(text.count("\n+") + text.count("\n-") for text in hunks)
    where = files[0] if len(files) == 1 else count(len(files), "file")
    if not lines:
        return f"{where} {'differs' if len(files) == 1 else 'differ'}"
    return f"{count(lines, 'line differs', 'lines differ')} in {where}"
