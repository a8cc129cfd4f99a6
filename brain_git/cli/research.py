"""`research` and its steps."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from brain_git.brain import Brain
from brain_git.cli import options, output, research_output
from brain_git.errors import BrainError, NotFoundError
from brain_git.formats import records
from brain_git.research import gate, report
from brain_git.research.start import BlockedError

if TYPE_CHECKING:
    pass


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
    research_output.print_started(started)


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
    added = brain.research.add(*names, proposed=proposed, fresh=fresh, sources=sources, **details)
    research_output.print_added(added)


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
    notes = _read_json(file, "JSON of the notes")
    research_output.print_recorded(brain.research.record(name, notes, run=run))


@options.writer("remove")
@click.argument("name")
@which_run
def remove(brain: Brain, name: str, run: str | None) -> None:
    """Drop a component, or a proposal."""
    research_output.print_removed(brain.research.remove(name, run=run), name)


@options.reader("status")
@which_run
def status(brain: Brain, run: str | None) -> None:
    """Show the inventory, and what is left to do."""
    research_output.print_progress(brain.research.status(run=run))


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
    research_output.print_finished(brain.research.finish(conclusions, run=run, reinstate=reinstate))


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
        research_output.print_decision(decision)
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
    output.use_mask_of(brain)
    return brain.research.gate(file, fail_on=fail_on, strict=strict)


def _read_json(file: BinaryIO | None, what: str) -> str:
    """The text of `--file`, or else of standard input."""
    if file:
        return options.read_json(file, file.name)
    return options.read_stdin(what, options.read_json)


def _choose(files: Sequence[str]) -> str:
    """Ask the user which of the files holds the requirements."""
    for number, file in enumerate(files, 1):
        output.line(f"  {number}. {file}", err=True)
    question = "Which one holds the requirements?"
    choice: int = click.prompt(question, type=click.IntRange(1, len(files)), err=True)
    return files[choice - 1]


for step in (start, add, record, remove, status, finish, accept, run_gate, schema):
    research.add_command(step)
