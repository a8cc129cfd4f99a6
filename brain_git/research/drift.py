"""Warnings of what has changed in the repository since a report was written."""

from collections.abc import Iterator

from brain_git.findings import Finding
from brain_git.formats.text import clean
from brain_git.git.snapshot import Snapshot
from brain_git.research import report, runs
from brain_git.research.dependencies import Dependencies, Dependency
from brain_git.research.report import Published
from brain_git.research.runs import Run

CHECK = "research"
_AGAIN = "research again with `git brain research start`; what has not moved is cached"


def drift(snapshot: Snapshot, published: Published, run: Run | None) -> list[Finding]:
    """Warn of versions and requirements that have changed since the report was written."""
    dependencies = Dependencies(snapshot)
    if run:
        warnings = [*_package_warnings(run, dependencies), *_requirements_warnings(snapshot, run)]
    else:
        warnings = list(_warnings_by_name(published, dependencies))
    return [*dependencies.unreadable, *warnings]


def _package_warnings(run: Run, dependencies: Dependencies) -> Iterator[Finding]:
    """Warn of each researched package that is gone, or is now locked at another version."""
    unreadable = {finding.path for finding in dependencies.unreadable}
    for component in run.components:
        then = component.package
        if not then or then.manifest in unreadable or then.pinned_in in unreadable:
            continue
        now = dependencies.successors(then)
        if not now:
            message = f"{then.name} was researched, but is no longer a dependency"
            yield Finding(CHECK, "warn", then.manifest, None, message, _AGAIN)
        yield from _version_warnings(component.version, now, locked_then=then.version)
        for other in run.overlooked(component, dependencies):
            message = f"{other.name} is also locked at {other.version}, which was not researched"
            yield Finding(CHECK, "warn", other.pinned_in, None, message, _AGAIN)


def _warnings_by_name(published: Published, dependencies: Dependencies) -> Iterator[Finding]:
    """Compare versions by name, for another program's report, which names no packages."""
    for component in published.report.components:
        if component.type == "SDK" and component.version != report.UNVERSIONED:
            name = component.name.partition(" (")[0]
            yield from _version_warnings(component.version, dependencies.named(name))


def _version_warnings(
    researched: str, now: list[Dependency], locked_then: str | None = None
) -> Iterator[Finding]:
    """Warn if no locked version is the researched one.

    The version that was locked at the time passes too, since research may be on an upgrade.
    """
    pinned = {each.version.removeprefix("v"): each for each in now if each.version}
    accepted = {researched.removeprefix("v"), (locked_then or "").removeprefix("v")}
    if pinned and accepted.isdisjoint(pinned):
        first = next(iter(pinned.values()))
        message = f"{first.name} is locked at {first.version}, but the research is on {researched}"
        yield Finding(CHECK, "warn", first.pinned_in, None, message, _AGAIN)


def _requirements_warnings(snapshot: Snapshot, run: Run) -> Iterator[Finding]:
    """Warn if the requirements file no longer has the words of the run's copy."""
    then = _words_in(snapshot, f"{run.folder}/requirements.md")
    now = _words_in(snapshot, run.requirements)
    if not then or not now or then == runs.NOT_COPIED.split():
        return
    if then != now:
        message = "the requirements have changed since the research"
        yield Finding(CHECK, "warn", run.requirements, None, message, _AGAIN)


def _words_in(snapshot: Snapshot, path: str) -> list[str]:
    data = snapshot.read(path) or b""
    return clean(data.decode(errors="replace")).split()
