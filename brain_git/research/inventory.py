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
    old, package = run.get(new.name), new.package
    if package and package.version not in (None, new.version):
        locked = f"{package.pinned_in} has {package.name} at {package.version}"
        change.notes.append(f"{locked}, not {new.version}")
    if old and old.version != new.version:
        change.notes.append(f"this takes the place of {old.key}")
    if old and old.notes and not old.reused and old.version in (new.version, UNVERSIONED):
        # Keep the notes from this run, even if the version was found only while researching.
        kept = {key: getattr(old, key) for key in ("cache", "previous", "fetched", "closed")}
        new = replace(new, notes=old.notes, **kept)
    else:
        fresh = fresh or run.fresh or bool(old and old.cache == "fresh")
        new = cache.consult(view.snapshot, new, change, fresh=fresh)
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
        if not (names or proposed):
            raise UsageError("no component was named", "give its name, or --proposed")
        if (proposed or names[1:]) and (self.version or self.package):
            raise UsageError("a version or a package is for one component", "add it on its own")


@dataclass(frozen=True)
class _Plan:
    sources: tuple[Url, ...]


def describe(run: Run, name: str, given: Details, dependencies: Dependencies) -> Component:
    """Make a component from what `add` was told and what the repository locks."""
    name, version = _check_name(run, name), _check_version(given.version)
    old = run.get(name)
    proposal = next((each for each in run.proposals if slug(each.name) == slug(name)), None)
    known = old or proposal
    type = _choice("type", given.type, TYPES) or (old.type if old else None)
    if given.package:
        found = _required(dependencies, given.package)
    elif type not in (None, "SDK") and version and (given.type or not (old and old.package)):
        found = []  # With a version of its own, Stripe the API is not `stripe` the package.
    elif known:
        found = dependencies.successors(known.package) if known.package else []
        if found and version:
            found += [each for each in dependencies.beside(found[0]) if each.version == version]
    else:
        found = dependencies.named(name)
    package = _one_package(found, version)
    if not (type or package):
        hint = f"give --type: {', '.join(TYPES)}; or --package, if it has another name there"
        raise UsageError(f"{name!r} is no dependency of this repository, so it needs a type", hint)
    if old and not given.package and old.version != (old.package and old.package.version):
        version = version or (old.version if old.version != UNVERSIONED else None)
    planned = records.load(_Plan, {"sources": [*given.sources]}, "the plan").sources
    return Component(
        name=name,
        type=type or "SDK",
        version=version or (package and package.version) or UNVERSIONED,
        role=one_line(given.role or "") or (old.role if old else _role(run, proposal)),
        confidence=_choice("confidence", given.confidence, LEVELS)
        or (known.confidence if known else "high"),
        priority=_choice("priority", given.priority, LEVELS) or (old.priority if old else "medium"),
        cache="new",
        package=package,
        planned=tuple(dict.fromkeys(planned)) or (old.planned if old else ()),
    )


def _role(run: Run, proposal: Proposal | None) -> str:
    return f"Named on line {proposal.line} of {run.requirements}" if proposal else "Not stated"


def _required(dependencies: Dependencies, package: str) -> list[Dependency]:
    if found := dependencies.named(package):
        return found
    hint = suggest(package, (each.name for each in dependencies.direct), "give --version instead")
    raise NotFoundError(f"no manifest or lock file has the package {package!r}", hint)


def _one_package(found: list[Dependency], version: str | None) -> Dependency | None:
    found = distinct([each for each in found if version and each.version == version] or found)
    if not all(each.is_beside(found[0]) for each in found):
        listed = (
            f"{e.ecosystem}:{e.name} {e.version or UNVERSIONED} ({e.manifest})" for e in found
        )
        hint = "say which with --package ECOSYSTEM:NAME, or with --version"
        raise AmbiguousError(f"the repository has several: {', '.join(listed)}", hint)
    return found[0] if found else None


def _choice(what: str, value: str | None, allowed: tuple[S, ...]) -> S | None:
    by_spelling = {each.lower(): each for each in allowed}
    return by_spelling[one_of(what, value, [*by_spelling])] if value else None


def _check_name(run: Run, name: str) -> str:
    name = one_line(name)
    if not slug(name) or len(name.encode()) > MAX_NAME_BYTES:
        hint = f"use a letter or a digit, and at most {MAX_NAME_BYTES} bytes"
        raise UsageError(f"{one_line(name, 60)!r} cannot be a component's name", hint)
    if pinned := _WITH_VERSION.fullmatch(name):
        hint = f"write {pinned[1]!r}, with --version {pinned[2]} unless that is the locked one"
        raise UsageError(f"{name!r} has a version in its name", hint)
    if (other := run.get(name)) and other.name != name:
        hint = f"write {other.name!r} if you mean that one, or else add a word to the name"
        raise BrainError(f"{name!r} would have the same file as {other.name!r}", hint)
    return name


def _check_version(version: str | None) -> str | None:
    version = one_line(version or "")
    if _MOVING.fullmatch(version) or len(version) > MAX_VERSION:
        hint = f"give the number itself, in at most {MAX_VERSION} characters, or {UNVERSIONED}"
        raise UsageError(f"{one_line(version, 60)!r} is not one version", hint)
    return UNVERSIONED if version.lower() == UNVERSIONED else version or None
