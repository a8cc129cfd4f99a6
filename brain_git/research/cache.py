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
    """The component with its disposition, and on a hit with the cache's notes."""
    if fresh or component.version == report.UNVERSIONED:
        return replace(component, cache="fresh" if fresh else "unversioned")
    known = [
        kept
        for path in sorted(snapshot.files(FOLDER))
        if path.startswith(f"{FOLDER}/{component.slug}@") and path.endswith(".json")
        if (kept := _read(snapshot, path, change)) and _same_thing(kept, component)
    ]
    for kept in known:
        if kept.version == component.version:
            return replace(
                component, cache="hit", notes=kept.notes, fetched=kept.fetched, reused=True
            )
    if not known:
        return replace(component, cache="new")
    newest = max(reversed(known), key=lambda kept: kept.fetched or "")
    return replace(component, cache="bumped", previous=newest.version)


def store(component: Component, change: Change) -> None:
    if not is_kept(component):
        return
    stem, key = _stem(component), _safe(component.version)
    mark = (
        f"<!-- BRAINBLAST:CACHE slug={component.slug} version={key} fetched={component.fetched} -->"
    )
    change.write(f"{stem}.json", records.render(records.dump(component)), Owner.GENERATED)
    change.write(f"{stem}.md", f"{mark}\n{documents.component(component)}", Owner.GENERATED)


def is_kept(component: Component) -> bool:
    """Cache only verified notes on a known version. Without one, staleness cannot be told."""
    return component.version != report.UNVERSIONED and component.status in ("fresh", "cached")


def files(component: Component) -> list[str]:
    return [f"{_stem(component)}.{suffix}" for suffix in ("json", "md")]


def _stem(component: Component) -> str:
    return f"{FOLDER}/{component.slug}@{_safe(component.version)}"


def _safe(version: str) -> str:
    return re.sub(r"[^a-z0-9._]+", "-", version.lower())


def _same_thing(one: Component, other: Component) -> bool:
    """Packages of one name in two ecosystems, such as `redis`, are different things."""
    return not (one.package and other.package) or one.package.ecosystem == other.package.ecosystem


def _read(snapshot: Snapshot, path: str, change: Change) -> Component | None:
    try:
        data = records.parse(decode(snapshot.read(path) or b""))
        kept = records.load(Component, data, path, lenient=True)
    except BrainError:
        change.notes.append(f"{path} is damaged, so it was passed over")
        return None
    return kept if kept.notes else None
