"""What has moved since a report was written. None of it fails the gate."""

import posixpath
from collections.abc import Iterator

from brain_git.errors import BrainError
from brain_git.findings import Finding
from brain_git.formats.text import clean
from brain_git.git.snapshot import Snapshot
from brain_git.research import report
from brain_git.research import run as runs
from brain_git.research.dependencies import Dependencies, Dependency
from brain_git.research.gate import CHECK
from brain_git.research.report import Published
from brain_git.research.run import Run

_AGAIN = "research again with `git brain research start`; what has not moved is cached"


def since(snapshot: Snapshot, published: Published) -> list[Finding]:
    folder = posixpath.dirname(published.path)
    try:
        run = runs.read(snapshot, folder) if posixpath.dirname(folder) == report.RUNS else None
    except BrainError as error:
        message = f"versions were not compared: {error.message}"
        return [Finding(CHECK, "warn", published.path, None, message, error.hint)]
    dependencies = Dependencies(snapshot)
    if run:
        moved = [*_packages(run, dependencies), *_requirements(snapshot, run)]
    else:
        moved = list(_by_name(published, dependencies))
    return [*dependencies.unreadable, *moved]


def unfinished(snapshot: Snapshot) -> list[Finding]:
    """A run that came to no report leaves an older one to be judged."""
    hint = "end it with `git brain research finish`, or delete its folder"
    return [
        Finding(CHECK, "warn", f"{report.RUNS}/{id}", None, "the newest run has no report", hint)
        for id in report.runs(snapshot)[-1:]
        if not report.is_finished(snapshot, id)
    ]


def _packages(run: Run, dependencies: Dependencies) -> Iterator[Finding]:
    unreadable = {finding.path for finding in dependencies.unreadable}
    for component in run.components:
        if not (then := component.package) or unreadable & {then.manifest, then.pinned_in}:
            continue
        if not (now := dependencies.successors(then)):
            message = f"{then.name} was researched, but is no longer a dependency"
            yield Finding(CHECK, "warn", then.manifest, None, message, _AGAIN)
        yield from _moved(component.version, now, also=then.version)


def _by_name(published: Published, dependencies: Dependencies) -> Iterator[Finding]:
    """Another program's report does not say which package a component is."""
    for component in published.report.components:
        if component.type == "SDK" and component.version != report.UNVERSIONED:
            name = component.name.partition(" (")[0]
            yield from _moved(component.version, dependencies.named(name))


def _moved(researched: str, now: list[Dependency], also: str | None = None) -> Iterator[Finding]:
    """`also` is what was locked at the time, when the research was on an upgrade from it."""
    pinned = {each.version.removeprefix("v"): each for each in now if each.version}
    if pinned and not pinned.keys() & {
        researched.removeprefix("v"),
        (also or "").removeprefix("v"),
    }:
        first = next(iter(pinned.values()))
        message = f"{first.name} is locked at {first.version}, but the research is on {researched}"
        yield Finding(CHECK, "warn", first.pinned_in, None, message, _AGAIN)


def _requirements(snapshot: Snapshot, run: Run) -> Iterator[Finding]:
    paths = (f"{run.folder}/requirements.md", run.requirements)
    then, now = (clean((snapshot.read(p) or b"").decode(errors="replace")).split() for p in paths)
    if then and now and then != now:
        message = "the requirements have changed since the research"
        yield Finding(CHECK, "warn", run.requirements, None, message, _AGAIN)
