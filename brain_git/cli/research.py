"""`research` and its steps. The reader is an agent, so a step prints what to do next."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.errors import BrainError, NotFoundError
from brain_git.formats import records
from brain_git.formats.text import count, one_line
from brain_git.research import gate, report
from brain_git.research.gate import Decision
from brain_git.research.report import FOLDER, UNVERSIONED
from brain_git.research.start import BlockedError
from brain_git.store.change import Result

if TYPE_CHECKING:
    from brain_git.research.results import Entered, Finished, Progress, Standing, Started
    from brain_git.research.runs import Proposal


research = options.Group(
    "research",
    "Research",
    """Research before coding, and gate on its risks.

    An agent reads the web, and these steps keep the books: start, add each component, record
    notes on each cache miss, finish. The git-brain-research skill drives them. Only finish and
    accept commit.
    """,
)
which_run = click.option("--run", metavar="ID", help="This run, not the newest.")
json_file = click.option(
    "--file", type=click.File("rb"), help="Read the JSON here, not from standard input."
)


@options.writer("start")
@click.argument("file", required=False)
@click.option("--fresh", is_flag=True, help="Ignore the cache. Or set BRAINBLAST_FRESH=1.")
@click.option("--ci", is_flag=True, help="Never ask. Or set BRAINBLAST_CI=1.")
def start(brain: Brain, file: str | None, fresh: bool, ci: bool) -> None:
    """Begin a run, and propose an inventory.

    Without FILE it looks here and one folder down for a name that begins with requirements, prd,
    spec, brief, rfc, product, design-doc, overview, scope or functional. Of several, --ci takes
    the first in that order.
    """
    try:
        started = brain.research.start(file, fresh=fresh, ci=ci)
    except BlockedError as error:
        if not (error.choices and options.can_ask()):
            raise
        started = brain.research.start(_choose(error.choices), fresh=fresh)
    _print_started(started)


@options.writer("add")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--proposed", is_flag=True, help="Enter all that `start` proposed.")
@click.option("--type", help="API, SDK, Auth, Database, Infra, Blockchain or Other.")
@click.option("--version", help="By default the locked one, or else unversioned.")
@click.option("--package", metavar="[ECOSYSTEM:]NAME", help="Its package, if that is not NAME.")
@click.option("--role", help="Why it is in scope.")
@click.option("--confidence", help="high (named), medium (implied) or low (inferred).")
@click.option("--priority", help="high, medium (the default) or low.")
@click.option("--source", "sources", metavar="URL", multiple=True, help="A page to plan to read.")
@click.option("--fresh", is_flag=True, help="Ignore the cache for it.")
@which_run
def add(
    brain: Brain,
    names: tuple[str, ...],
    proposed: bool,
    fresh: bool,
    sources: tuple[str, ...],
    **details: str | None,
) -> None:
    """Enter a component, and see if it is cached.

    A HIT brings its notes along. A MISS (new, another version, unversioned or --fresh) needs
    `record`. A dependency of the repository needs only its name; anything else needs --type.
    The run's research-plan.md then says what to read.

    \b
      git brain research add stripe --role "Creates checkout sessions"
      git brain research add "Stripe API" --type API --version 2026-05-27
    """
    _print_added(
        brain.research.add(*names, proposed=proposed, fresh=fresh, sources=sources, **details)
    )


@options.writer("record")
@click.argument("name")
@json_file
@which_run
def record(brain: Brain, name: str, file: BinaryIO | None, run: str | None) -> None:
    """Take a component's notes, and cache them.

    The notes are one JSON object on standard input, and replace any earlier ones. Only facts is
    required, and every fact needs the URL that it was read at.

    \b
      {
        "status": "verified",
        "sources": [{"title": "Reference", "url": "https://…"}],
        "facts": [{"text": "…", "url": "https://…", "topic": "auth"}],
        "assumptions": ["…"],
        "inferences": [{"text": "…", "facts": [1]}],
        "risks": [{"severity": "high", "title": "…", "detail": "…", "url": "https://…"}],
        "answered": [{"question": "…", "answer": "…", "url": "https://…"}],
        "unresolved": [{"question": "…", "matters": "…",
                        "searched": ["https://…/a", "https://…/b"]}],
        "flagged": [{"quote": "…", "url": "https://…"}],
        "none": ["limits"]
      }

    \b
    status    verified (the default), partial, or not_found: no official source, no facts needed
    topic     auth, install, limits or changes; optional, but the coverage review wants each
    facts     in an inference, the facts that it follows from, counted from 1
    severity  critical, high, medium or low; a risk's url is optional
    flagged   fetched text that tries to give instructions, word for word
    none      topics with nothing to find, and "risks" if none is critical or high
    """
    _print_recorded(brain.research.record(name, _read_json(file, "JSON of the notes"), run=run))


@options.writer("remove")
@click.argument("name")
@which_run
def remove(brain: Brain, name: str, run: str | None) -> None:
    """Drop a component, or a proposal."""
    _print_removed(brain.research.remove(name, run=run), name)


@options.reader("status")
@which_run
def status(brain: Brain, run: str | None) -> None:
    """Show the inventory, and what is left to do."""
    _print_progress(brain.research.status(run=run))


@options.writer("finish")
@json_file
@which_run
@options.reinstate
def finish(brain: Brain, file: BinaryIO | None, run: str | None, reinstate: str | None) -> None:
    """Write the reports, and commit the run.

    It also points agents to the report, and keeps the decisions as a page. The conclusions are
    one JSON object on standard input. Only building, verdict and why are required.

    \b
      {
        "building": "…",
        "verdict": "caution",
        "why": "…",
        "topRisk": "…",
        "watchOutFor": "…",
        "mustKnow": ["…"],
        "decisions": [{"title": "…", "detail": "…", "immutable": true}],
        "corrections": [{"kind": "wrong_assumption", "detail": "…"}],
        "sound": ["…"],
        "prevents": ["…"]
      }

    \b
    verdict   ready, caution or blocked; why gives the reason
    topRisk   by default, the first of the worst risks
    kind      missing_constraint, wrong_assumption, underspecified or immutable_choice
    sound     the requirements that the research confirmed
    prevents  the failures that it caught
    """
    conclusions = _read_json(file, "JSON of the conclusions")
    _print_finished(brain.research.finish(conclusions, run=run, reinstate=reinstate))


@options.writer("accept")
@click.argument("risk")
@click.option("--reason", required=True, help="Why the work may go ahead.")
@click.option("--mitigated", is_flag=True, help="It has been dealt with, not just accepted.")
@click.option("--component", metavar="NAME", help="Its component, if several have such a risk.")
def accept(brain: Brain, risk: str, reason: str, mitigated: bool, component: str | None) -> None:
    """Accept a risk, or mark it as mitigated.

    RISK is its title, or a part of that. The gate then shows it and passes, until the component's
    version or the risk's title or severity changes.
    """
    output.result(brain.research.accept(risk, reason, mitigated=mitigated, component=component))


@options.plain("gate")
@click.argument("file", metavar="[REPORT]", required=False)
@click.option(
    "--fail-on", default="critical", metavar="LEVEL", help="critical, high, medium or low."
)
@click.option("--strict", is_flag=True, help="Also fail on undecided checks or an amended run.")
@click.option("--quiet", "-q", is_flag=True, help="Print errors only.")
@click.option("--at", metavar="REV|DATE", help="Judge the repository as it was then.")
def run_gate(file: str | None, fail_on: str, strict: bool, quiet: bool, at: str | None) -> int:
    """Pass or fail on a report's risks.

    Exits 0 to pass; 1 for a blocked verdict, or a risk at LEVEL (by default, critical) or above
    that `research accept` has not settled; 2 if there is no usable report. Without REPORT, the
    newest of each requirements file counts.
    """
    try:
        decision = _decide(file, fail_on, strict, at)
    except BrainError as error:
        output.error(error)
        return 2
    if output.mode.json or not quiet:
        _print_decision(decision)
    return 0 if decision.ok else 1


@options.plain("schema")
def schema() -> None:
    """Print the JSON Schema of report.json."""
    output.document(records.render(report.schema()))


def _decide(file: str | None, fail_on: str, strict: bool, at: str | None) -> gate.Decision:
    """Judge a report: this repository's, or outside any repository the file that is named."""
    try:
        brain = Brain(at=at)
    except NotFoundError:
        if file is None or at:
            raise
        # A pipeline may hand the report to a job that has no checkout.
        return gate.judge(gate.read_file(Path(file)), fail_on, strict=strict)
    return brain.research.gate(file, fail_on=fail_on, strict=strict)


def _read_json(file: BinaryIO | None, what: str) -> str:
    """The text of `--file`, or else of standard input."""
    if file:
        return options.read_json(file, file.name)
    return options.read_stdin(what, options.read_json)


for step in (start, add, record, remove, status, finish, accept, run_gate, schema):
    research.add_command(step)


def _choose(files: Sequence[str]) -> str:
    """Ask the user which of the files holds the requirements."""
    for number, file in enumerate(files, 1):
        output.line(f"  {number}. {file}", err=True)
    question = "Which one holds the requirements?"
    choice: int = click.prompt(question, type=click.IntRange(1, len(files)), err=True)
    return files[choice - 1]


def _print_started(done: "Started") -> None:
    """Print a new run's folder, its proposed components, and the next step."""
    if _printed_whole(done):
        return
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


def _print_added(done: "Entered") -> None:
    """Print the components that were entered."""
    if _printed_whole(done):
        return
    _print_components(done.components)
    if not done.components:
        output.line("no proposal is left to enter")


def _print_recorded(done: "Entered") -> None:
    """Print whether a component's notes were cached, its risks, and any gaps."""
    if _printed_whole(done):
        return
    (component,) = done.components
    name = f"{component.name}@{component.version}"
    output.line(f"recorded {name} ({_cache_state(component)}): {component.risks}")
    if component.gaps:
        output.line(
            Styled(f"gaps: {', '.join(component.gaps)}", "yellow"),
            '. Record it again with them covered, or listed under "none"',
        )


def _print_removed(done: Result, name: str) -> None:
    if not _printed_whole(done):
        output.line(f"removed {name}")


def _print_progress(run: "Progress") -> None:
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


def _print_finished(done: "Finished") -> None:
    """Print the commit of a finished run, and a summary of its report."""
    output.result(done)
    if output.mode.json or done.diff is not None:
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


def _print_decision(decided: Decision) -> None:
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
    if passes:
        return Styled(f"PASS{then}", "green")
    return Styled(f"FAIL{then}", "red")


def _printed_whole(done: Result) -> bool:
    """Print the whole result and return True for JSON or a dry run; else only its remarks."""
    if output.mode.json or done.diff is not None:
        output.result(done)
        return True
    output.remarks(done)
    return False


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
