"""The source files that a page is about: globs, and the files that they match."""

import os
import posixpath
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
SHOW = "show:"
"""Before an anchor for whose files a page is shown, though it does not depend on them."""
_REPOSITORY = r"(?s)(show:)?repo:([^:]+):(.+)"
"""An anchor that names its repository: `repo:NAME:ANCHOR`, after any `show:`."""
MAX_GLOBS = 1000
MAX_DOUBLE_STARS = 8


def given(view: View, typed: str | Sequence[str], old: Sequence[str] = ()) -> list[str]:
    """Turn the anchors typed for `--covers` into those that replace a page's `old` ones.

    In a brain outside the code's repository, each gets that repository's name, and the old anchors
    of other repositories are kept.
    """
    anchors = _typed(view, typed)
    if view.home is view.repo:
        return anchors
    elsewhere = [anchor for anchor in old if repository_of(anchor) and not here(view, [anchor])]
    return list(dict.fromkeys([*elsewhere, *_with_repository(view, anchors, old)]))


def _with_repository(view: View, anchors: list[str], old: Sequence[str]) -> list[str]:
    """The anchors, each naming a repository. They use the name that `old` has for this one."""
    if all(map(repository_of, anchors)):
        return anchors
    from brain_git.code import repositories

    names = [repository_of(one) for one in old if repository_of(one) and here(view, [one])]
    name = names[0] if names else repositories.name_of(view.home)
    named = []
    for anchor in anchors:
        if repository_of(anchor):
            named.append(anchor)
        elif is_only_shown(anchor):
            named.append(f"{SHOW}repo:{name}:{anchor.removeprefix(SHOW)}")
        else:
            named.append(f"repo:{name}:{anchor}")
    return named


def repository_of(anchor: str) -> str:
    """The name that an anchor gives its repository. Most give none."""
    named = "repo:" in anchor and re.fullmatch(_REPOSITORY, anchor)
    return named[2] if named else ""


def without_repository(anchor: str) -> str:
    """An anchor without its `repo:NAME:`."""
    return re.sub(_REPOSITORY, r"\1\3", anchor) if repository_of(anchor) else anchor


def here(view: View, anchors: Iterable[str]) -> list[str]:
    """Those of a page's anchors that are for the code at hand, without their repository's name.

    One that names none is for every repository that shares the brain, unless that is global.
    """
    kept = []
    for anchor in anchors:
        name = repository_of(anchor)
        if name:
            from brain_git.code import repositories

            if repositories.is_called(view.home, repositories.RepositoryName.parse(name)):
                kept.append(without_repository(anchor))
        elif not view.is_visiting:
            kept.append(anchor)
    return list(dict.fromkeys(kept))


def _typed(view: View, typed: str | Sequence[str]) -> list[str]:
    """The typed anchors as paths from the repository's top, though typed absolute or relative."""
    globs = lists.globs(typed)
    top = view.home.top
    # In a repository at /app that has a folder `app`, /app/x.py starts at the top already.
    if not (top / top.relative_to(top.anchor)).exists():
        start = re.compile(rf"(^|,)\s*{re.escape(top.as_posix())}/")
        globs = [start.sub(r"\1./", glob) for glob in globs]
    spelled = _spelled(globs)
    return normalise([_from_top(view, anchor) for anchor in spelled])


def _from_top(view: View, anchor: str) -> str:
    """Respell an anchor from the repository's top, if it exists only from the user's folder."""
    top = view.home.top
    here = view.home.opened_from
    place = stem(anchor)
    if not place or here == top or not here.is_relative_to(top):
        return anchor
    is_from_top = not _leaves(anchor) and os.path.lexists(top / place)
    if is_from_top or not os.path.lexists(here / place):
        return anchor
    glob, name = split(anchor)
    folder = here.relative_to(top).as_posix()
    return respelled(anchor, posixpath.normpath(f"{folder}/{glob}"), name)


def normalise(typed: str | Sequence[str]) -> list[str]:
    """Globs as a page keeps them. Split at commas, and expand `{a,b}` into two globs."""
    globs = _spelled(typed)
    if len(globs) > MAX_GLOBS:
        raise UsageError(f"a page may have at most {MAX_GLOBS:,} globs", "name a folder instead")
    if any(glob.count("**") > MAX_DOUBLE_STARS for glob in globs):
        raise UsageError(f"a glob may have `**` at most {MAX_DOUBLE_STARS} times", "simplify it")
    for glob in globs:
        if _leaves(glob):
            raise UsageError(f"{glob!r} leaves the repository", "spell paths from its top")
    return list(dict.fromkeys(globs))


def declared(field: Sequence[str]) -> list[str]:
    """The globs in a header, without any typed in by hand that `normalise` would refuse."""
    globs = []
    for glob in _spelled(field):
        if glob.count("**") <= MAX_DOUBLE_STARS and not _leaves(glob):
            globs.append(glob)
    return list(dict.fromkeys(globs))


def _spelled(typed: str | Sequence[str]) -> list[str]:
    """Split, expand and tidy what was typed. Gives at most one glob more than a page may have."""
    # Joining first mends a list that was split at the comma of `{a,b}`.
    text = typed if isinstance(typed, str) else ",".join(typed)
    parts = filter(None, _parted(text))
    expanded = chain.from_iterable(map(_expanded, parts))
    globs = map(_plain, islice(expanded, MAX_GLOBS + 1))
    return [glob for glob in globs if glob]


def _plain(anchor: str) -> str:
    """An anchor with forward slashes, and without spaces, `/` or `./` around it."""
    glob, name = split(anchor)
    glob = glob.strip().replace("\\", "/").strip("/").removeprefix("./")
    if glob == ".":
        glob = "**"
    return respelled(anchor, glob, name.strip())


def respelled(anchor: str, glob: str, name: str) -> str:
    """An anchor of the same kind as this one, for another glob and symbol."""
    if glob and is_only_shown(anchor):
        glob = SHOW + glob
    return f"{glob}::{name}" if name else glob


def is_only_shown(anchor: str) -> bool:
    """Whether a page is shown for an anchor's files without depending on them."""
    return anchor.strip().partition("::")[0].startswith(SHOW)


def depended_on(anchors: Iterable[str]) -> list[str]:
    """Those of the anchors whose code can make a page stale."""
    return [anchor for anchor in anchors if not is_only_shown(anchor)]


def split(anchor: str) -> tuple[str, str]:
    """The glob of `PATH::Name`, and the symbol's name, which is empty for whole files.

    Every function here that takes a glob takes such an anchor too, and looks at its files.
    """
    if is_only_shown(anchor):
        anchor = anchor.strip().removeprefix(SHOW)
    glob, _, name = anchor.partition("::")
    if "/" in name.partition("operator")[0]:
        return anchor, ""  # The `::` is part of a folder's name.
    return glob, name


def symbol_of(anchor: str) -> str:
    """The `Name` of `PATH::Name`. Empty for an anchor of whole files."""
    return split(anchor)[1]


def glob_of(anchor: str) -> str:
    """An anchor without its `::Name`."""
    return split(anchor)[0]


def _parted(text: str) -> Iterator[str]:
    """Split at the commas that are not inside braces. A brace that never closes does not count."""
    start = 0
    depth = 0
    for mark in re.finditer("[{},]", text):
        if mark[0] == "{":
            depth += 1
        elif mark[0] == "}":
            depth = max(depth - 1, 0)
        elif depth == 0:
            yield text[start : mark.start()]
            start = mark.end()
    if depth:
        yield from text[start:].split(",")
    else:
        yield text[start:]


def _expanded(glob: str) -> Iterator[str]:
    """Each glob that the `{a,b}` in one stand for. Braces with no comma are part of a name."""
    waiting = [glob]
    while waiting:
        glob = waiting.pop()
        choice = _CHOICE.search(glob)
        if not choice:
            yield glob
            continue
        for option in reversed(choice[1].split(",")):
            waiting.append(glob[: choice.start()] + option.strip() + glob[choice.end() :])


def _leaves(glob: str) -> bool:
    """Whether a glob has a `..`, which could lead out of the repository."""
    return ".." in glob_of(glob).split("/")


@cache
def _matcher(anchor: str) -> Callable[[str], bool]:
    """A function that tells whether a path matches an anchor's glob.

    `*` stays within a folder, `**` crosses folders, and a folder covers all that is in it.
    Brackets and braces are part of a name, so they are escaped.
    """
    glob = glob_of(anchor)
    if glob == "**":
        return lambda path: True
    if not _WILDCARD.search(glob):
        return lambda path: within(path, [glob])
    from wcmatch import glob as wcmatch

    pattern = ""
    for part in _WILDCARD.split(glob):
        starts_a_name = not pattern or pattern.endswith("/")
        if not _WILDCARD.fullmatch(part):
            pattern += wcmatch.escape(part, unix=True)
        elif part == "**/" and starts_a_name:
            pattern += part
        elif part == "**/":
            pattern += "{,*/**/}"
        else:
            # wcmatch lets `**` cross folders only as a whole name, and not in `src/**.py`.
            pattern += re.sub(r"\*{2,}", "{*,*/**/*}", part)
    flags = wcmatch.GLOBSTAR | wcmatch.DOTGLOB | wcmatch.BRACE | wcmatch.FORCEUNIX
    return wcmatch.compile(pattern + "{,/**}", flags=flags).match


def matches(globs: Sequence[str], path: str) -> bool:
    """Whether any of the globs matches a path."""
    return any(_matcher(glob)(path) for glob in globs)


def stem(glob: str) -> str:
    """The part of a glob before the name with its first wildcard: `src` for `src/*.py`."""
    before_wildcard = re.split(r"[*?]", glob_of(glob) + "/")[0]
    return before_wildcard.rpartition("/")[0]


def folders(globs: Iterable[str]) -> list[str]:
    """Where git must look for these globs. None at all means everywhere."""
    stems = set(map(stem, globs))
    if len(stems) > _MAX_PATHSPECS:
        stems = {path.partition("/")[0] for path in stems}
    return [] if "" in stems else sorted(stems)


def select(globs: Iterable[str], paths: Sequence[str]) -> list[str]:
    """Those of the sorted paths that match. Each glob is tried only below its stem."""
    selected: set[str] = set()
    for glob in globs:
        start = stem(glob)
        candidates = paths
        if start:
            end = start + "0"  # "0" follows "/"
            candidates = paths[bisect_left(paths, start) : bisect_left(paths, end)]
        selected.update(filter(_matcher(glob), candidates))
    return sorted(selected)


def covered(view: View, globs: Sequence[str]) -> dict[str, Entry]:
    """The covered files, without ignored ones and without the brain itself."""
    code = view.code
    places = folders(globs)
    committed = list_tree(code.repo, code.tree, places)
    edited = code.outline(places, ignored=False)
    files = {}
    for path in code_paths(view, select(globs, sorted({*committed, *edited}))):
        # Of the uncommitted files, only those that a glob matches are read.
        entry = code.entry(path) if path in edited else committed[path]
        if entry:
            files[path] = entry
    return files


def submodules(view: View, globs: Sequence[str]) -> dict[str, Entry]:
    """The submodules that the globs match or lead into, each at the commit that is staged."""
    if not view.code.exists(".gitmodules"):
        return {}
    staged = view.code.staged()
    below = staged.files(*folders(globs))
    entries = {path: below[path] for path in select(globs, sorted(below))}
    above = folders_of(f"{stem(glob)}/" for glob in globs)
    for folder in filter(None, above):
        entry = staged.entry(folder)
        if entry:
            entries[folder] = entry
    return {path: entry for path, entry in entries.items() if entry.mode == SUBMODULE}


def code_paths(view: View, paths: Iterable[str]) -> list[str]:
    """Those of the paths that are outside the brain, sorted and once each."""
    return sorted({path for path in paths if is_code(view, path)})


def is_code(view: View, path: str) -> bool:
    """Whether a path of the code's repository is outside the brain."""
    if view.home is not view.repo:
        return True
    return not (view.layout.holds(path) or within(path, [view.layout.path(CONFIRMATIONS)]))
