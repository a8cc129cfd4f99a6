"""`research add`, `remove` and `record`: the components of a run, and the notes on them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from brain_git.errors import AmbiguousError, BrainError, NotFoundError, UsageError, one_of, suggest
from brain_git.formats import records
from brain_git.formats.records import Url
from brain_git.formats.text import one_line, slug
from brain_git.research import cache, documents, report, runs
from brain_git.research.dependencies import Dependencies, Dependency, distinct
from brain_git.research.notes import Notes
from brain_git.research.report import UNVERSIONED
from brain_git.research.runs import LEVELS, TYPES, Component, Proposal, Run
from brain_git.store.change import Change, Owner
from brain_git.store.view import View

MAX_NAME_BYTES = 150
MAX_VERSION = 80
_MOVING = re.compile(r"latest|current|stable|next|[~^<>=*].*|.*\.[x*]", re.I)
_WITH_VERSION = re.compile(r"(.+?)(?:@|==)(v?\d[\w.+-]*|unversioned)")
S = TypeVar("S", bound=str)


def open_run(view: View, id: str | None, change: Change) -> Run:
    """The run to add to. A finished one must be named, in case `start` was forgotten."""
    run = runs.load(view.snapshot, id)
    if report.is_finished(view.snapshot, run.id):
        if not id:
            hint = f"begin another with `git brain research start`, or amend it with --run {run.id}"
            raise BrainError(f"run {run.id} is finished", hint)
        change.notes.append(f"its report is as it was until `git brain research finish --run {id}`")
    return run


def add(view: View, run: Run, new: Component, change: Change, *, fresh: bool) -> Run:
    """Enter a component, with the notes that this run or the cache already has on it."""
    old = run.get(new.name)
    package = new.package
    if package and package.version not in (None, new.version):
        locked = f"{package.pinned_in} has {package.name} at {package.version}"
        change.notes.append(f"{locked}, not {new.version}")
    if old and old.version != new.version:
        change.notes.append(f"this takes the place of {old.key}")
    if old and old.notes and not old.reused and old.version in (new.version, UNVERSIONED):
        # Keep the notes from this run, even if the version was found only while researching.
        new = replace(
            new,
            notes=old.notes,
            cache=old.cache,
            previous=old.previous,
            fetched=old.fetched,
            closed=old.closed,
        )
    else:
        was_fresh = old is not None and old.cache == "fresh"
        new = cache.consult(view.snapshot, new, change, fresh=fresh or run.fresh or was_fresh)
    return _put(view, run, new, change)


def remove(run: Run, name: str, change: Change) -> Run:
    """Drop a component or a proposal. It is not proposed again."""
    if not any(slug(proposal.name) == slug(name) for proposal in run.left_out):
        gone = run.component(name)
        change.delete(run.file_of(gone), Owner.GENERATED)
        run = replace(run, components=tuple(each for each in run.components if each is not gone))
        name = gone.name
    proposals = (
        replace(each, declined=True) if slug(each.name) == slug(name) else each
        for each in run.proposals
    )
    return replace(run, proposals=tuple(proposals))


def record(view: View, run: Run, name: str, notes: Notes, change: Change) -> Run:
    """Keep new notes on a component, and note which gaps of the earlier ones they close."""
    old = run.component(name)
    earlier_gaps = dict.fromkeys([*old.closed, *(old.notes.gaps if old.notes else ())])
    closed = tuple(area for area in earlier_gaps if area not in notes.gaps)
    today = view.now.date().isoformat()
    new = replace(old, notes=notes, fetched=today, reused=False, closed=closed)
    if cache.is_kept(old) and not cache.is_kept(new):
        for path in cache.files(old):
            change.delete(path, Owner.GENERATED)
    return _put(view, run, new, change)


def _put(view: View, run: Run, component: Component, change: Change) -> Run:
    """Put a component into the run, and bring its file and the cache up to date."""
    if component.notes:
        change.write(run.file_of(component), documents.component(component), Owner.GENERATED)
    elif view.snapshot.exists(run.file_of(component)):
        change.delete(run.file_of(component), Owner.GENERATED)
    if not component.reused:
        cache.store(component, change)
    return run.with_component(component)


@dataclass(frozen=True)
class Details:
    """What `add` was told. The rest comes from an earlier `add`, the proposal or the repository."""

    type: str | None = None
    version: str | None = None
    package: str | None = None
    role: str | None = None
    confidence: str | None = None
    priority: str | None = None
    sources: Sequence[str] = ()

    def check_fits(self, names: Sequence[str], *, proposed: bool) -> None:
        """Raise if no component is named, or if details of one are given for several."""
        if not (names or proposed):
            raise UsageError("no component was named", "give its name, or --proposed")
        if (proposed or len(names) > 1) and (self.version or self.package):
            raise UsageError("a version or a package is for one component", "add it on its own")


@dataclass(frozen=True)
class _Reading:
    sources: tuple[Url, ...]


def describe(run: Run, name: str, given: Details, dependencies: Dependencies) -> Component:
    """Make a component from what `add` was told and what the repository locks."""
    name = _check_name(run, name)
    version = _check_version(given.version)
    old = run.get(name)
    proposal = run.proposal(name)
    earlier = old or proposal
    type = _choice("type", given.type, TYPES)
    if old and not type:
        type = old.type

    keeps_package = old and old.package and not given.type
    if given.package:
        packages = _required(dependencies, given.package)
    elif type not in (None, "SDK") and version and not keeps_package:
        packages = []  # With a version of its own, Stripe the API is not `stripe` the package.
    elif earlier:
        packages = _as_locked_now(dependencies, earlier.package, version)
    else:
        packages = dependencies.named(name)
    package = _one_package(packages, version)
    if not (type or package):
        hint = f"give --type: {', '.join(TYPES)}; or --package, if it has another name there"
        raise UsageError(f"{name!r} is no dependency of this repository, so it needs a type", hint)

    if not version and old and not given.package:
        version = _own_version(old)
    if not version and package:
        version = package.version
    planned = records.load(_Reading, {"sources": [*given.sources]}, "the plan").sources
    defaults = old or _first_guess(run, name, proposal)
    return Component(
        name=name,
        type=type or "SDK",
        version=version or UNVERSIONED,
        role=one_line(given.role or "") or defaults.role,
        confidence=_choice("confidence", given.confidence, LEVELS) or defaults.confidence,
        priority=_choice("priority", given.priority, LEVELS) or defaults.priority,
        cache="new",
        package=package,
        planned=tuple(dict.fromkeys(planned)) or defaults.planned,
    )


def _as_locked_now(
    dependencies: Dependencies, package: Dependency | None, version: str | None
) -> list[Dependency]:
    """Today's entries for a package seen earlier, and any beside them with the wanted version."""
    if not package:
        return []
    packages = dependencies.successors(package)
    if packages and version:
        packages += [each for each in dependencies.beside(packages[0]) if each.version == version]
    return packages


def _own_version(component: Component) -> str | None:
    """The version that a component was given by hand, and not by its package."""
    locked = component.package.version if component.package else None
    if component.version in (locked, UNVERSIONED):
        return None
    return component.version


def _first_guess(run: Run, name: str, proposal: Proposal | None) -> Component:
    """What a new component is taken to be where `add` is not told."""
    guess = Component(name, "SDK", UNVERSIONED, "Not stated", "high", "medium", "new")
    if not proposal:
        return guess
    role = f"Named on line {proposal.line} of {run.requirements}"
    return replace(guess, role=role, confidence=proposal.confidence)


def _required(dependencies: Dependencies, package: str) -> list[Dependency]:
    """The dependencies that `--package` names. It is an error if there are none."""
    packages = dependencies.named(package)
    if packages:
        return packages
    hint = suggest(package, (each.name for each in dependencies.direct), "give --version instead")
    raise NotFoundError(f"no manifest or lock file has the package {package!r}", hint)


def _one_package(packages: list[Dependency], version: str | None) -> Dependency | None:
    """The one package that is meant, preferring this version. Several are an error."""
    at_version = [each for each in packages if version and each.version == version]
    packages = distinct(at_version or packages)
    if not packages:
        return None
    if all(each.is_beside(packages[0]) for each in packages):
        return packages[0]
    listed = ", ".join(
        f"{each.ecosystem}:{each.name} {each.version or UNVERSIONED} ({each.manifest})"
        for each in packages
    )
    hint = "say which with --package ECOSYSTEM:NAME, or with --version"
    raise AmbiguousError(f"the repository has several: {listed}", hint)


def _choice(what: str, value: str | None, allowed: tuple[S, ...]) -> S | None:
    """The allowed value that was typed in any letter case. None if none was typed."""
    by_spelling = {each.lower(): each for each in allowed}
    return by_spelling[one_of(what, value, [*by_spelling])] if value else None


def _check_name(run: Run, name: str) -> str:
    """A component's name on one line. Refused if it has a version, or cannot name a new file."""
    name = one_line(name)
    if not slug(name) or len(name.encode()) > MAX_NAME_BYTES:
        hint = f"use a letter or a digit, and at most {MAX_NAME_BYTES} bytes"
        raise UsageError(f"{one_line(name, 60)!r} cannot be a component's name", hint)
    pinned = _WITH_VERSION.fullmatch(name)
    if pinned:
        hint = f"write {pinned[1]!r}, with --version {pinned[2]} unless that is the locked one"
        raise UsageError(f"{name!r} has a version in its name", hint)
    other = run.get(name)
    if other and other.name != name:
        hint = f"write {other.name!r} if you mean that one, or else add a word to the name"
        raise BrainError(f"{name!r} would have the same file as {other.name!r}", hint)
    return name


def _check_version(version: str | None) -> str | None:
    """A typed version, tidied. A range or a word such as `latest` is refused."""
    version = one_line(version or "")
    if _MOVING.fullmatch(version) or len(version) > MAX_VERSION:
        hint = f"give the number itself, in at most {MAX_VERSION} characters, or {UNVERSIONED}"
        raise UsageError(f"{one_line(version, 60)!r} is not one version", hint)
    return UNVERSIONED if version.lower() == UNVERSIONED else version or None
