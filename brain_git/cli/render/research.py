"""What the steps of research print. Each ends with what to do next: the reader is an agent."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from brain_git.cli import output
from brain_git.cli.output import Styled
from brain_git.formats.text import count
from brain_git.research.gate import Decision
from brain_git.research.report import FOLDER, UNVERSIONED
from brain_git.store.change import Result

if TYPE_CHECKING:
    from brain_git.research.results import Entered, Finished, Progress, Standing, Started
    from brain_git.research.run import Proposal


def choose(files: Sequence[str]) -> str:
    for number, file in enumerate(files, 1):
        output.line(f"  {number}. {file}", err=True)
    question = "Which one holds the requirements?"
    choice: int = click.prompt(question, type=click.IntRange(1, len(files)), err=True)
    return files[choice - 1]


def started(done: "Started") -> None:
    if _said_all(done):
        return
    output.table(
        [
            ("Run:", done.folder + (" (the cache is ignored)" if done.fresh else "")),
            ("Requirements:", f"{done.requirements} ({done.why})"),
        ]
    )
    output.line()
    if done.proposals:
        _proposals("Dependencies that the requirements name:", done.proposals)
        _next("add --proposed", "then add each service, API and protocol that is no package")
    else:
        output.line("The requirements name none of the repository's dependencies.")
        _next("add NAME --type TYPE", "for each external component")


def added(done: "Entered") -> None:
    if _said_all(done):
        return
    output.table((*_key(each), _state(each)) for each in done.components)
    if not done.components:
        output.line("no proposal is left to enter")


def recorded(done: "Entered") -> None:
    if _said_all(done):
        return
    (component,) = done.components
    kept = "cached" if component.in_cache else f"not cached: it is {_unkept(component)}"
    output.line(f"recorded {component.name}@{component.version} ({kept}): {component.risks}")
    if component.gaps:
        output.line(
            Styled(f"gaps: {', '.join(component.gaps)}", "yellow"),
            '. Record it again with them covered, or listed under "none"',
        )


def removed(done: Result, name: str) -> None:
    if not _said_all(done):
        output.line(f"removed {name}")


def progress(run: "Progress") -> None:
    if output.mode.json:
        output.json(run)
        return
    output.line(f"{run.folder}: {run.requirements}, {'finished' if run.finished else 'open'}")
    output.table((*_key(each), _state(each)) for each in run.components)
    if run.proposals:
        _proposals("Proposed and not entered:", run.proposals)
    if pending := [each.name for each in run.components if each.status == "pending"]:
        _next(f"record {shlex.quote(pending[0])}")
    elif not run.finished:
        _next("finish" if run.components else "add NAME")


def finished(done: "Finished") -> None:
    output.result(done)
    if output.mode.json or done.diff is not None:
        return
    reused = sum(each.status == "cached" for each in done.components)
    fresh = len(done.components) - reused
    gate = "PASS" if done.passes else "FAIL"
    output.table(
        [
            ("Status:", Styled(done.status, "yellow" if done.concerns else "green")),
            *(("", concern) for concern in done.concerns),
            ("Components:", f"{fresh} researched, {reused} from {FOLDER}/cache"),
            ("Risks:", str(done.totals)),
            ("Verdict:", f"{done.verdict}, with {count(done.corrections, 'correction')}"),
            ("Gate:", Styled(f"{gate} at critical", "green" if done.passes else "red")),
            ("Report:", f"{done.folder}/final-report.md, and report.json beside it"),
            ("Pointer:", f"{done.instructions} (delete its BRAINBLAST:REPORT block to opt out)"),
            *([("Page:", done.page)] if done.page else []),
        ]
    )


def decision(decided: Decision) -> None:
    if output.mode.json:
        output.json(decided)
        return
    output.findings(decided.findings)
    output.line(
        "research gate: ",
        Styled("PASS", "green") if decided.ok else Styled("FAIL", "red"),
        f" at {decided.fail_on} (verdict {decided.verdict}; {decided.totals}): {decided.report}",
    )


def _said_all(done: Result) -> bool:
    """Print JSON or a dry run whole; otherwise only the remarks, since no commit is made yet."""
    if output.mode.json or done.diff is not None:
        output.result(done)
        return True
    output.remarks(done)
    return False


def _proposals(title: str, proposals: Sequence["Proposal"]) -> None:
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


def _key(component: "Standing") -> tuple[str, Styled]:
    colour = "green" if component.cache == "hit" else "yellow"
    return f"{component.name}@{component.version}", Styled(component.disposition, colour)


def _state(component: "Standing") -> str:
    if component.status == "pending":
        return "needs research"
    state = f"fetched {component.fetched}" if component.status == "cached" else "recorded"
    return state + (f"; gaps: {', '.join(component.gaps)}" if component.gaps else "")


def _unkept(component: "Standing") -> str:
    return UNVERSIONED if component.version == UNVERSIONED else "not verified"


def _next(step: str, then: str = "") -> None:
    output.line(Styled(f"next: `git brain research {step}`{then and ', '}{then}", "dim"))
