"""What the steps of `research` print. The reader is an agent, so each says what to do next."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain_git.cli import output
from brain_git.cli.output import Styled
from brain_git.formats.text import count, one_line
from brain_git.research.gate import Decision
from brain_git.research.report import FOLDER, UNVERSIONED
from brain_git.store.change import Result

if TYPE_CHECKING:
    from brain_git.research.results import Entered, Finished, Progress, Standing, Started
    from brain_git.research.runs import Proposal


def print_started(done: "Started") -> None:
    """Print a new run's folder, its proposed components, and the next step."""
    if _is_json_or_dry_run(done):
        output.result(done)
        return
    output.remarks(done)
    folder = done.folder
    if done.fresh:
        folder += " (the cache is ignored)"
    output.table([("Run:", folder), ("Requirements:", f"{done.requirements} ({done.why})")])
    output.line()
    if done.proposals:
        _print_proposals("Dependencies that the requirements name:", done.proposals)
        _print_next("add --proposed", "then add each service, API and protocol that is no package")
    else:
        output.line("The requirements name none of the repository's dependencies.")
        _print_next("add NAME --type TYPE", "for each external component")


def print_added(done: "Entered") -> None:
    """Print the components that were entered."""
    if _is_json_or_dry_run(done):
        output.result(done)
        return
    output.remarks(done)
    _print_components(done.components)
    if not done.components:
        output.line("no proposal is left to enter")


def print_recorded(done: "Entered") -> None:
    """Print whether a component's notes were cached, its risks, and any gaps."""
    if _is_json_or_dry_run(done):
        output.result(done)
        return
    output.remarks(done)
    (component,) = done.components
    name = f"{component.name}@{component.version}"
    output.line(f"recorded {name} ({_cache_state(component)}): {component.risks}")
    if component.gaps:
        output.line(
            Styled(f"gaps: {', '.join(component.gaps)}", "yellow"),
            '. Record it again with them covered, or listed under "none"',
        )


def print_removed(done: Result, name: str) -> None:
    """Print that a component was taken out of the run."""
    if _is_json_or_dry_run(done):
        output.result(done)
        return
    output.remarks(done)
    output.line(f"removed {name}")


def print_progress(run: "Progress") -> None:
    """Print a run's state, its components, and the next step."""
    if output.mode.json:
        output.json(run)
        return
    output.line(f"{run.folder}: {run.requirements}, {_run_state(run)}")
    _print_components(run.components)
    if run.proposals:
        _print_proposals("Proposed and not entered:", run.proposals)
    step = _next_step(run)
    if step:
        _print_next(step)


def _run_state(run: "Progress") -> str:
    """In words, whether a run is open, finished, or amended since its report."""
    if run.amended:
        return "amended since its report"
    return "finished" if run.finished else "open"


def _next_step(run: "Progress") -> str | None:
    """The subcommand to run next, with its arguments. None if the run is complete."""
    run_flag = f" --run {run.run}" if run.finished else ""
    for component in run.components:
        if component.status == "pending":
            return f"record {shlex.quote(component.name)}{run_flag}"
    if run.amended:
        return f"finish{run_flag}"
    if run.finished:
        return None
    return "finish" if run.components else "add NAME"


def print_finished(done: "Finished") -> None:
    """Print the commit of a finished run, and a summary of its report."""
    output.result(done)
    if _is_json_or_dry_run(done):
        return
    reused = sum(component.status == "cached" for component in done.components)
    fresh = len(done.components) - reused
    status = Styled(done.status, "yellow" if done.concerns else "green")
    rows: list[tuple[str, str | Styled]] = [("Status:", status)]
    rows += [("", concern) for concern in done.concerns]
    rows += [
        ("Components:", f"{fresh} researched, {reused} from {FOLDER}/cache"),
        ("Risks:", str(done.totals)),
        ("Verdict:", f"{done.verdict}, with {count(done.corrections, 'correction')}"),
        ("Gate:", _pass_or_fail(done.passes, " at critical")),
        ("Report:", f"{done.folder}/final-report.md, and report.json beside it"),
        ("Pointer:", f"{', '.join(done.pointers)} (delete the BRAINBLAST:REPORT block to opt out)"),
    ]
    if done.page:
        rows.append(("Page:", done.page))
    output.table(rows)


def print_decision(decided: Decision) -> None:
    """Print the gate's findings, and whether it passes."""
    if output.mode.json:
        output.json(decided)
        return
    output.findings(decided.findings)
    for each in decided.settled:
        risk = one_line(f"{each.severity} risk in {each.component}: {each.title}")
        output.line(Styled(f"{each.state}: ", "cyan"), risk)
        output.line(Styled(one_line(f"  on {each.date}: {each.reason}"), "dim"))
    output.line(
        "research gate: ",
        _pass_or_fail(decided.ok),
        f" at {decided.fail_on} (verdict {decided.verdict}; {decided.totals}): {decided.report}",
    )


def _pass_or_fail(passes: bool, then: str = "") -> Styled:
    """A green `PASS` or a red `FAIL`, followed by `then`."""
    if passes:
        return Styled(f"PASS{then}", "green")
    return Styled(f"FAIL{then}", "red")


def _is_json_or_dry_run(done: Result) -> bool:
    return output.mode.json or done.diff is not None


def _print_proposals(title: str, proposals: Sequence["Proposal"]) -> None:
    """Print a table of proposed components under a title."""
    output.line(title)
    rows = [
        (
            each.name,
            each.package.version or UNVERSIONED,
            each.package.pinned_in or each.package.manifest,
            str(each.line),
            each.confidence,
        )
        for each in proposals
    ]
    header = [Styled(text, "dim") for text in ("NAME", "VERSION", "FROM", "LINE", "CONFIDENCE")]
    output.table([header, *rows])


def _print_components(components: Sequence["Standing"]) -> None:
    """Print a table of components: what the cache said of each, and how far its research is."""
    rows = []
    for component in components:
        colour = "green" if component.cache == "hit" else "yellow"
        name = f"{component.name}@{component.version}"
        rows.append((name, Styled(component.disposition, colour), _research_state(component)))
    output.table(rows)


def _research_state(component: "Standing") -> str:
    """Whether a component's notes are missing, from the cache or new, and their gaps."""
    if component.status == "pending":
        return "needs research"
    state = f"fetched {component.fetched}" if component.status == "cached" else "recorded"
    if component.gaps:
        state += f"; gaps: {', '.join(component.gaps)}"
    return state


def _cache_state(component: "Standing") -> str:
    """Whether a component's notes went into the cache, and if not, why."""
    if component.in_cache:
        return "cached"
    if component.version == UNVERSIONED:
        return f"not cached: it is {UNVERSIONED}"
    return "not cached: it is not verified"


def _print_next(step: str, then: str = "") -> None:
    """Tell the agent which subcommand comes next, and what follows it."""
    text = f"next: `git brain research {step}`"
    if then:
        text += f", {then}"
    output.line(Styled(text, "dim"))
