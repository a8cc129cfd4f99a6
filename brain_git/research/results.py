"""What the steps of a run return."""

from dataclasses import dataclass
from typing import NamedTuple

from brain_git.research import cache
from brain_git.research.report import Counts
from brain_git.research.runs import Component, Proposal, Run
from brain_git.store.change import Result


class Standing(NamedTuple):
    """How far a component has come."""

    name: str
    type: str
    version: str
    cache: str
    """`hit`, or why it missed: `new`, `bumped`, `unversioned` or `fresh`."""
    disposition: str
    """The same in words, as `HIT` or `MISS (version 1.0 → 2.0)`."""
    status: str
    """`pending` until it has notes; then `fresh`, `cached`, `partial` or `not_found`."""
    in_cache: bool
    fetched: str | None
    risks: Counts
    gaps: list[str]
    file: str | None

    @classmethod
    def of(cls, run: Run, component: Component) -> "Standing":
        notes = component.notes
        return cls(
            name=component.name,
            type=component.type,
            version=component.version,
            cache=component.cache,
            disposition=component.disposition,
            status=component.status,
            in_cache=cache.is_kept(component),
            fetched=component.fetched,
            risks=Counts.of(risk.severity for risk in (notes.risks if notes else ())),
            gaps=[*notes.gaps] if notes and notes.status != "not_found" else [],
            file=run.file_of(component) if notes else None,
        )


class Progress(NamedTuple):
    run: str
    folder: str
    requirements: str
    finished: bool
    components: list[Standing]
    proposals: list[Proposal]
    """Those that have been neither entered nor removed."""
    amended: bool = False
    """Whether it has changed since its report was written."""


@dataclass(frozen=True, kw_only=True)
class Started(Result):
    run: str
    folder: str
    requirements: str
    why: str
    """Why that file was taken."""
    fresh: bool
    ci: bool
    proposals: list[Proposal]


@dataclass(frozen=True, kw_only=True)
class Entered(Result):
    run: str
    components: list[Standing]
    """Those that the step was about."""


@dataclass(frozen=True, kw_only=True)
class Finished(Result):
    run: str
    folder: str
    status: str
    """`DONE` or `DONE_WITH_CONCERNS`."""
    concerns: list[str]
    verdict: str
    totals: Counts
    passes: bool
    """Whether the gate passes at its default threshold."""
    components: list[Standing]
    corrections: int
    instructions: str
    """The first of `pointers`, which is Claude Code's."""
    pointers: list[str]
    """The instruction files that point the next agent to the report."""
    page: str | None
    """The id of the page of decisions; None where there is no brain."""
