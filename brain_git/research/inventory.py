"""Entering components in a run, and recording what was learned of them."""

from dataclasses import replace

from brain_git.errors import BrainError
from brain_git.formats.text import slug
from brain_git.research import cache, documents, report
from brain_git.research import run as runs
from brain_git.research.notes import Notes
from brain_git.research.report import UNVERSIONED
from brain_git.research.run import Component, Run
from brain_git.store.change import Change, Owner
from brain_git.store.view import View


def open_run(view: View, id: str | None, change: Change) -> Run:
    """The run to add to. A finished one must be named, lest a forgotten `start` rewrite it."""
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
        # Notes from this run stand, also when it is the research that turned up the version.
        kept = {key: getattr(old, key) for key in ("cache", "previous", "fetched", "closed")}
        new = replace(new, notes=old.notes, **kept)
    else:
        fresh = fresh or run.fresh or bool(old and old.cache == "fresh")
        new = cache.consult(view.snapshot, new, change, fresh=fresh)
    return _put(view, run, new, change)


def remove(run: Run, name: str, change: Change) -> Run:
    """Drop a component, or a proposal that is a coincidence. Neither is proposed again."""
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
