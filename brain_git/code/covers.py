"""The source files that a page is about: globs, and the files that they match."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice

from brain_git.errors import UsageError
from brain_git.formats import lists
from brain_git.git.entries import SUBMODULE, Entry, folders_of, list_tree, within
from brain_git.store.view import View

_WILDCARD = re.compile(r"(\*+/?|\?)")
_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_PATHSPECS = 100
CONFIRMATIONS = "state/confirmations"
"""The folder of confirmations, from the brain's root."""
MAX_GLOBS = 1000
MAX_DOUBLE_STARS = 8


def given(view: View, typed: str | Sequence[str]) -> list[str]:
    """The anchors of `--covers`. Agents give full paths, which lose the repository's own."""
    globs, top = lists.globs(typed), view.home.top
    # In a repository at /app that has a folder `app`, /app/x.py starts at the top already.
    if not (top / top.relative_to(top.anchor)).exists():
        start = re.compile(rf"(^|,)\s*{re.escape(top.as_posix())}/")
        globs = [start.sub(r"\1./", glob) for glob in globs]
    return normalise(globs)


def normalise(typed: str | Sequence[str]) -> list[str]:
    """Globs as a page keeps them. Split at commas, and expand `{a,b}` into two globs."""
    globs = _spelled(typed)
    if len(globs) > MAX_GLOBS:
        raise UsageError(f"a page may have at most {MAX_GLOBS:,} globs", "name a folder instead")
    if any(glob.count("**") > MAX_DOUBLE_STARS for glob in globs):
        raise UsageError(f"a glob may have `**` at most {MAX_DOUBLE_STARS} times", "simplify it")
    if outside := next(filter(_leaves, globs), None):
        raise UsageError(f"{outside!r} leaves the repository", "spell paths from its top")
    return list(dict.fromkeys(globs))


def declared(field: Sequence[str]) -> list[str]:
    """The globs in a header, without any typed in by hand that `normalise` would refuse."""
    globs = (glob for glob in _spelled(field) if glob.count("**") <= MAX_DOUBLE_STARS)
    return list(dict.fromkeys(glob for glob in globs if not _leaves(glob)))


def _spelled(typed: str | Sequence[str]) -> list[str]:
    # Joining first mends a list that was split at the comma of `{a,b}`.
    parts = _parted(typed if isinstance(typed, str) else ",".join(typed))
    globs = islice(chain.from_iterable(map(_expanded, filter(None, parts))), MAX_GLOBS + 1)
    return list(filter(None, map(_plain, globs)))


def _plain(anchor: str) -> str:
    glob, name = split(anchor)
    glob = glob.strip().replace("\\", "/").strip("/").removeprefix("./")
    glob = "**" if glob == "." else glob
    return f"{glob}::{name.strip()}" if name.strip() else glob


def split(anchor: str) -> tuple[str, str]:
    """The glob of `PATH::Name`, and the symbol's name, which is empty for whole files.

    Every function here that takes a glob takes such an anchor too, and looks at its files.
    """
    glob, _, name = anchor.partition("::")
    return (anchor, "") if "/" in name.partition("operator")[0] else (glob, name)


def symbol_of(anchor: str) -> str:
    """The `Name` of `PATH::Name`. Empty for an anchor of whole files."""
    return split(anchor)[1]


def glob_of(anchor: str) -> str:
    """An anchor without its `::Name`."""
    return split(anchor)[0]


def _parted(text: str) -> Iterator[str]:
    """Split at the commas that are not inside braces."""
    start = depth = 0
    for mark in re.finditer("[{},]", text):
        depth = max(depth + (mark[0] == "{") - (mark[0] == "}"), 0)
        if mark[0] == "," and not depth:
            yield text[start : mark.start()]
            start = mark.end()
    yield from [text[start:]] if not depth else text[start:].split(",")


def _expanded(glob: str) -> Iterator[str]:
    """Braces with no comma, as in `{{name}}/`, are part of a name."""
    waiting = [glob]
    while waiting:
        if choice := _CHOICE.search(glob := waiting.pop()):
            before, after = glob[: choice.start()], glob[choice.end() :]
            waiting += [before + one.strip() + after for one in reversed(choice[1].split(","))]
        else:
            yield glob


def _leaves(glob: str) -> bool:
    return ".." in split(glob)[0].split("/")


@cache
def _matcher(glob: str) -> Callable[[str], bool]:
    """`*` stays within a folder, `**` crosses folders, and a folder covers all that is in it.

    Brackets and braces are part of a name, so they are escaped.
    """
    glob = split(glob)[0]
    if not _WILDCARD.search(glob):
        return lambda path: within(path, [glob])
    from wcmatch import glob as wcmatch

    pattern = ""
    for number, part in enumerate(_WILDCARD.split(glob)):
        if number % 2 == 0:
            pattern += wcmatch.escape(part, unix=True)
        elif part == "**/":
            pattern += part if pattern[-1:] in ("", "/") else "{,*/**/}"
        else:
            # wcmatch lets `**` cross folders only as a whole name, and not in `src/**.py`.
            pattern += re.sub(r"\*{2,}", "{*,*/**/*}", part)
    flags = wcmatch.GLOBSTAR | wcmatch.DOTGLOB | wcmatch.BRACE | wcmatch.FORCEUNIX
    return wcmatch.compile(pattern + "{,/**}", flags=flags).match


def matches(globs: Sequence[str], path: str) -> bool:
    return any(_matcher(glob)(path) for glob in globs)


def stem(glob: str) -> str:
    """The longest path above or at all that a glob can match."""
    return re.split(r"[*?]", split(glob)[0] + "/")[0].rpartition("/")[0]


def folders(globs: Iterable[str]) -> list[str]:
    """Where git must look for these globs. None at all means everywhere."""
    stems = set(map(stem, globs))
    if len(stems) > _MAX_PATHSPECS:
        stems = {path.partition("/")[0] for path in stems}
    return [] if "" in stems else sorted(stems)


def select(globs: Iterable[str], paths: Sequence[str]) -> list[str]:
    """Those of the sorted paths that match. Each glob is tried only below its stem."""
    found: set[str] = set()
    for glob in globs:
        first = bisect_left(paths, start := stem(glob))
        last = bisect_left(paths, start + "0") if start else len(paths)  # "0" follows "/"
        found.update(filter(_matcher(glob), paths[first:last]))
    return sorted(found)


def covered(view: View, globs: Sequence[str]) -> dict[str, Entry]:
    """The covered files, without ignored ones and without the brain itself."""
    code, places = view.code, folders(globs)
    stored = list_tree(code.repo, code.tree, places)
    edited = code.outline(places, ignored=False)
    paths = [path for path in select(globs, sorted({*stored, *edited})) if is_code(view, path)]
    # Of the uncommitted files, only those that a glob matches are read.
    files = {path: code.entry(path) if path in edited else stored[path] for path in paths}
    return {path: entry for path, entry in files.items() if entry}


def submodules(view: View, globs: Sequence[str]) -> dict[str, Entry]:
    """The submodules that the globs match or lead into, each at the commit that is staged."""
    if not view.code.exists(".gitmodules"):
        return {}
    staged = view.code.staged()
    below = staged.files(*folders(globs))
    found = {path: below[path] for path in select(globs, sorted(below))}
    for folder in filter(None, folders_of(f"{stem(glob)}/" for glob in globs)):
        entry = staged.entry(folder)
        if entry:
            found[folder] = entry
    return {path: entry for path, entry in found.items() if entry.mode == SUBMODULE}


def code_paths(view: View, paths: Iterable[str]) -> list[str]:
    """Those of the paths that are outside the brain, sorted and once each."""
    return sorted({path for path in paths if is_code(view, path)})


def is_code(view: View, path: str) -> bool:
    """Whether a path of the code's repository is outside the brain."""
    if view.home is not view.repo:
        return True
    return not (view.layout.holds(path) or within(path, [view.layout.path(CONFIRMATIONS)]))
