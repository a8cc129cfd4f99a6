"""`Brain.research`."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from brain_git.formats.yaml_read import as_bool
from brain_git.research import accept, documents, finish, gate, inventory, runs, start
from brain_git.research.dependencies import Dependencies
from brain_git.research.gate import Decision
from brain_git.research.notes import read_conclusions, read_notes
from brain_git.research.report import Published, is_finished, latest
from brain_git.research.results import Entered, Finished, Progress, Standing, Started
from brain_git.research.runs import Run
from brain_git.research.settled import State
from brain_git.store.change import Change, Owner, Result
from brain_git.store.view import View
from brain_git.write.workspace import Part, Workspace

Json = str | Mapping[str, Any]
"""A JSON object, as text or as data."""


class Research(Part):
    """The deterministic steps of research before coding, and its gate.

    The steps before `finish` write files and commit nothing. Each works on the newest run, unless
    `run` gives the id of another.
    """

    def start(
        self, file: str | os.PathLike[str] | None = None, *, fresh: bool = False, ci: bool = False
    ) -> Started:
        """Begin a run on a requirements file, and propose the dependencies that it names.

        Args:
            file: By default it is looked for. With none or several, this raises.
            fresh: Ignore the cache for the whole run.
            ci: Of several files, take the first by precedence.
        """
        fresh = _switched_on("FRESH", fresh)
        ci = _switched_on("CI", ci)
        home = self._uncommitted()
        found = start.find_requirements(
            home.view(), home.start, Path(file) if file else None, ci=ci
        )
        begun = []

        def operation(view: View) -> Change:
            begun.append(start.start(view, found, fresh=fresh, ci=ci))
            return begun[-1][0]

        result = home.write(operation)
        _, run, warnings = begun[-1]
        return Started(
            **vars(replace(result, findings=warnings)),
            run=run.id,
            folder=run.folder,
            requirements=found.path,
            why=found.why,
            fresh=fresh,
            ci=ci,
            proposals=list(run.proposals),
        )

    def add(
        self,
        *names: str,
        proposed: bool = False,
        type: str | None = None,
        version: str | None = None,
        package: str | None = None,
        role: str | None = None,
        confidence: str | None = None,
        priority: str | None = None,
        sources: Sequence[str] = (),
        fresh: bool = False,
        run: str | None = None,
    ) -> Entered:
        """Enter components, or change them, and tell whether the cache has each.

        Args:
            proposed: Also enter every proposal that has been neither entered nor removed.
            package: The dependency that pins the version, as `NAME` or `ECOSYSTEM:NAME`.
            sources: The addresses of the pages to read, for the plan.
        """
        details = inventory.Details(type, version, package, role, confidence, priority, sources)
        details.check_fits(names, proposed=proposed)
        fresh = _switched_on("FRESH", fresh)

        def step(view: View, state: Run, change: Change) -> tuple[Run, list[str]]:
            wanted = [*names, *(each.name for each in state.undecided if proposed)]
            dependencies = Dependencies(view.snapshot)
            change.notes += [f"{each.place}: {each.message}" for each in dependencies.unreadable]
            for name in wanted:
                new = inventory.describe(state, name, details, dependencies)
                state = inventory.add(view, state, new, change, fresh=fresh)
            change.notes += [
                f"{other.pinned_in} also has {other.name} at {other.version}: to research it, add "
                f'"{other.name} ({other.version})" --package {other.ecosystem}:{other.name} '
                f"--version {other.version}"
                for name in wanted
                for other in state.overlooked(state.component(name), dependencies)
            ]
            return state, wanted

        return self._step("add", run, step)

    def remove(self, name: str, *, run: str | None = None) -> Entered:
        """Drop a component or a proposal. What is cached of it stays."""
        return self._step(
            "remove", run, lambda _, state, change: (inventory.remove(state, name, change), [])
        )

    def record(self, name: str, notes: Json, *, run: str | None = None) -> Entered:
        """Keep the notes on a component, in place of any earlier ones, and cache them."""
        read = read_notes(notes)

        def step(view: View, state: Run, change: Change) -> tuple[Run, list[str]]:
            return inventory.record(view, state, name, read, change), [name]

        return self._step("record", run, step)

    def finish(
        self, conclusions: Json, *, run: str | None = None, reinstate: str | None = None
    ) -> Finished:
        """Write the reports, the agents' pointer and the page of decisions, as one commit."""
        return finish.finish(self._workspace, read_conclusions(conclusions), run, reinstate)

    def accept(
        self, risk: str, reason: str, *, mitigated: bool = False, component: str | None = None
    ) -> Result:
        """Commit that a risk is accepted, or mitigated, and why. The gate then lets it pass.

        Args:
            risk: Its title, or a part of that which no other has.
            component: Its component, if several have such a risk.
        """
        state: State = "mitigated" if mitigated else "accepted"
        home = self._workspace.at_home()
        return home.write(lambda view: accept.accept(view, risk, reason, state, component))

    def status(self, *, run: str | None = None) -> Progress:
        """A run's inventory, and what is left to do."""
        snapshot = self._workspace.at_home().view().snapshot
        state = runs.load(snapshot, run)
        components = [Standing.of(state, each) for each in state.components]
        finished = is_finished(snapshot, state.id)
        amended = finished and gate.is_out_of_date(snapshot, state)
        return Progress(
            state.id,
            state.folder,
            state.requirements,
            finished,
            components,
            state.undecided,
            amended,
        )

    def latest(self) -> Published | None:
        """The newest report, or None. One that is damaged or miscounted raises."""
        return latest(self._workspace.at_home().view().snapshot)

    def gate(
        self,
        report: str | os.PathLike[str] | None = None,
        *,
        fail_on: str = "critical",
        strict: bool = False,
    ) -> Decision:
        """Judge a report, by default the newest of each requirements file. With none, it raises."""
        gate.threshold(fail_on)
        home = self._workspace.at_home()
        snapshot = home.view().snapshot
        if not report:
            return gate.judge_newest(snapshot, fail_on, strict=strict)
        named = gate.read_named(snapshot, home.start / report)
        return gate.judge_in(snapshot, named, fail_on, strict=strict)

    def _uncommitted(self) -> Workspace:
        home = self._workspace.at_home()
        return home.with_options(home.options._replace(commit=False))

    def _step(
        self,
        verb: str,
        run: str | None,
        step: Callable[[View, Run, Change], tuple[Run, list[str]]],
    ) -> Entered:
        """Change an open run under the brain's lock, so that several agents can share it."""
        attempts = []

        def operation(view: View) -> Change:
            change = Change(f"research {verb}")
            attempts.append(step(view, inventory.open_run(view, run, change), change))
            state, _ = attempts[-1]
            runs.save(state, change)
            for name in documents.BEFOREHAND:
                text = documents.beforehand(name, state)
                change.write(f"{state.folder}/{name}", text, Owner.GENERATED)
            return change

        result = self._uncommitted().write(operation)
        state, names = attempts[-1]
        components = [Standing.of(state, state.component(name)) for name in names]
        return Entered(**vars(result), run=state.id, components=components)


def _switched_on(name: str, flag: bool) -> bool:
    """Whether a flag was given, or its variable is set in the environment."""
    return flag or as_bool(os.environ.get(f"BRAINBLAST_{name}", ""))
