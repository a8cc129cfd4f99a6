"""Notes kept across runs, by `name@version`: as JSON for the program and Markdown for people."""

import re
from dataclasses import replace

from brain_git.errors import BrainError
from brain_git.formats import records
from brain_git.formats.text import decode
from brain_git.git.snapshot import Snapshot
from brain_git.research import documents, report
from brain_git.research.runs import Component
from brain_git.store.change import Change, Owner

FOLDER = f"{report.FOLDER}/cache"


def consult(snapshot: Snapshot, component: Component, change: Change, *, fresh: bool) -> Component:
    """Look a component up in the cache, and mark it with the outcome. A hit also gets the notes."""
    if fresh:
        return replace(component, cache="fresh")
    if component.version == report.UNVERSIONED:
        return replace(component, cache="unversioned")
    versions = _cached_versions(snapshot, component, change)
    for kept in versions:
        if kept.version == component.version:
            return replace(
                component, cache="hit", notes=kept.notes, fetched=kept.fetched, reused=True
            )
    if not versions:
        return replace(component, cache="new")
    newest = max(reversed(versions), key=lambda kept: kept.fetched or "")
    return replace(component, cache="bumped", previous=newest.version)


def _cached_versions(snapshot: Snapshot, component: Component, change: Change) -> list[Component]:
    """Every version of a component that the cache has notes on."""
    versions = []
    for path in sorted(snapshot.files(FOLDER)):
        if path.startswith(f"{FOLDER}/{component.slug}@") and path.endswith(".json"):
            kept = _read(snapshot, path, change)
            if kept and _same_thing(kept, component):
                versions.append(kept)
    return versions


def store(component: Component, change: Change) -> None:
    """Write a component's notes into the cache, if they are of the kind that it keeps."""
    if not is_kept(component):
        return
    stem = _stem(component)
    key = _safe(component.version)
    mark = (
        f"<!-- BRAINBLAST:CACHE slug={component.slug} version={key} fetched={component.fetched} -->"
    )
    change.write(f"{stem}.json", records.render(records.dump(component)), Owner.GENERATED)
    change.write(f"{stem}.md", f"{mark}\n{documents.component(component)}", Owner.GENERATED)


def is_kept(component: Component) -> bool:
    """Whether the cache keeps a component: only verified notes on a known version."""
    return component.version != report.UNVERSIONED and component.status in ("fresh", "cached")


def files(component: Component) -> list[str]:
    """The paths of a component's two files in the cache."""
    return [f"{_stem(component)}.{suffix}" for suffix in ("json", "md")]


def _stem(component: Component) -> str:
    return f"{FOLDER}/{component.slug}@{_safe(component.version)}"


def _safe(version: str) -> str:
    return re.sub(r"[^a-z0-9._]+", "-", version.lower())


def _same_thing(one: Component, other: Component) -> bool:
    """Whether two components of one name are the same. `redis` is not, in two ecosystems."""
    if one.package and other.package:
        return one.package.ecosystem == other.package.ecosystem
    return True


def _read(snapshot: Snapshot, path: str, change: Change) -> Component | None:
    """One cached component. None if it has no notes, or is damaged, which a note then says."""
    try:
        data = records.parse(decode(snapshot.read(path) or b""))
        kept = records.load(Component, data, path, lenient=True)
    except BrainError:
        change.notes.append(f"{path} is damaged, so it was passed over")
        return None
    return kept if kept.notes else None
