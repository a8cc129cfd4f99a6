"""A run's state. It is all in `run.json`, and every other file of the run is made from that."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from brain_git.errors import NotFoundError, suggest
from brain_git.formats import records
from brain_git.formats.records import Url
from brain_git.formats.text import decode, slug
from brain_git.git.entries import unportable
from brain_git.git.snapshot import Snapshot
from brain_git.research import report
from brain_git.research.dependencies import Dependencies, Dependency
from brain_git.research.notes import Notes
from brain_git.store.change import Change, Owner

Type = Literal["API", "SDK", "Auth", "Database", "Infra", "Blockchain", "Other"]
Level = Literal["high", "medium", "low"]
Disposition = Literal["hit", "new", "bumped", "unversioned", "fresh"]
TYPES: tuple[Type, ...] = get_args(Type)
LEVELS: tuple[Level, ...] = get_args(Level)
NOT_COPIED = "Git ignores the requirements file, so its text is not kept here.\n"
"""What a run has in place of its copy of the requirements."""


@dataclass(frozen=True)
class Proposal:
    """A dependency that the requirements name."""

    name: str
    confidence: Level
    line: int
    package: Dependency
    declined: bool = False
    """Whether `remove` was given it."""


@dataclass(frozen=True)
class Component:
    name: str
    type: Type
    version: str
    role: str
    confidence: Level
    priority: Level
    cache: Disposition
    previous: str | None = None
    """The version in the cache, if this one is bumped."""
    package: Dependency | None = None
    notes: Notes | None = None
    fetched: str | None = None
    reused: bool = False
    """Whether its notes are the cache's."""
    closed: tuple[str, ...] = ()
    """The gaps that earlier notes had and these do not."""
    planned: tuple[Url, ...] = ()
    """The pages that were to be read."""

    @property
    def uncited(self) -> list[Url]:
        """The planned pages that its notes, once it has any, make no use of."""
        if not self.notes:
            return []
        cited = [source.url for source in self.notes.all_sources]
        return [url for url in self.planned if url not in cited]

    @property
    def slug(self) -> str:
        return slug(self.name)

    @property
    def file_name(self) -> str:
        """The name of its file. One that Windows cannot check out, as `aux.md`, gets a suffix."""
        return f"{self.slug}-component.md" if unportable(self.slug) else f"{self.slug}.md"

    @property
    def key(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def disposition(self) -> str:
        """What the cache said of it, in the words that the steps print."""
        reasons = {"bumped": f"version {self.previous} → {self.version}", "fresh": "--fresh"}
        return "HIT" if self.cache == "hit" else f"MISS ({reasons.get(self.cache, self.cache)})"

    @property
    def status(self) -> str:
        """Its status as `report.json` has it, or `pending` until there are notes."""
        if not self.notes:
            return "pending"
        if self.notes.status != "verified":
            return self.notes.status
        return "cached" if self.reused else "fresh"


@dataclass(frozen=True)
class Run:
    id: str
    date: str
    requirements: str
    fresh: bool = False
    ci: bool = False
    proposals: tuple[Proposal, ...] = ()
    components: tuple[Component, ...] = ()

    @property
    def folder(self) -> str:
        return f"{report.RUNS}/{self.id}"

    @property
    def left_out(self) -> list[Proposal]:
        """The proposals that no component stands for."""
        packages = [component.package for component in self.components]
        names = {component.slug for component in self.components}
        return [
            p for p in self.proposals if p.package not in packages and slug(p.name) not in names
        ]

    @property
    def undecided(self) -> list[Proposal]:
        """The proposals that have been neither entered nor removed."""
        return [proposal for proposal in self.left_out if not proposal.declined]

    def overlooked(self, component: Component, dependencies: Dependencies) -> list[Dependency]:
        """Other locked versions of a component's package, neither entered nor declined."""
        seen = [each.package for each in self.components]
        seen += [each.package for each in self.proposals if each.declined]
        others = dependencies.beside(component.package) if component.package else []
        return [each for each in others if each not in seen]

    def file_of(self, component: Component) -> str:
        return f"{self.folder}/components/{component.file_name}"

    def get(self, name: str) -> Component | None:
        """The component with this name, however it is capitalised or punctuated."""
        for component in self.components:
            if component.slug == slug(name):
                return component
        return None

    def proposal(self, name: str) -> Proposal | None:
        """The proposal with this name, however it is capitalised or punctuated."""
        for proposal in self.proposals:
            if slug(proposal.name) == slug(name):
                return proposal
        return None

    def component(self, name: str) -> Component:
        """The component with this name or `name@version`. It is an error if there is none."""
        by_key = {each.key: each for each in self.components}
        component = by_key.get(name) or self.get(name)
        if not component:
            names = [each.name for each in self.components]
            hint = suggest(name, names, "enter it with `git brain research add` first")
            raise NotFoundError(f"run {self.id} has no component {name!r}", hint)
        return component

    def with_component(self, new: Component) -> "Run":
        by_slug = {each.slug: each for each in (*self.components, new)}
        return replace(self, components=tuple(by_slug.values()))


def read(snapshot: Snapshot, folder: str) -> Run | None:
    """The run in a folder. None if it has no `run.json`, as another program's run has not."""
    path = f"{folder}/run.json"
    content = snapshot.read(path)
    if content is None:
        return None
    data = records.parse(decode(content, path), path)
    data["id"] = folder.rpartition("/")[2]  # So a copy of a run is a run of its own.
    return records.load(Run, data, path, path=path, lenient=True)


def load(snapshot: Snapshot, id: str | None) -> Run:
    """The run with this id, or the newest."""
    ids = [i for i in report.runs(snapshot) if snapshot.exists(f"{report.RUNS}/{i}/run.json")]
    chosen = id.rstrip("/").rpartition("/")[2] if id else max(ids, default="")
    run = read(snapshot, f"{report.RUNS}/{chosen}") if chosen in ids else None
    if run:
        return run
    begin = "begin one with `git brain research start`"
    if id:
        raise NotFoundError(f"there is no run {id!r}", suggest(chosen, ids, begin))
    raise NotFoundError("there is no research run", begin)


def save(run: Run, change: Change) -> None:
    """Write `run.json`. It is a generated file, so uncommitted changes to it draw no note."""
    change.write(f"{run.folder}/run.json", records.render(records.dump(run)), Owner.GENERATED)
