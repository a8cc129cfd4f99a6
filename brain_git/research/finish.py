"""`research finish`: write a run's reports, the pointer for the next agent and the decisions.

That is one commit, or two if the brain has a repository of its own.
"""

from dataclasses import replace
from pathlib import PurePosixPath

from brain_git.errors import BrainError, FormatError
from brain_git.formats import records
from brain_git.formats.markdown import Block
from brain_git.formats.text import clean, decode, slug, some
from brain_git.formats.trailers import Key, Record
from brain_git.git.snapshot import Snapshot
from brain_git.pages import beliefs, create
from brain_git.pages.wiki import kinds
from brain_git.research import cache, documents, gate, report, runs, settled
from brain_git.research.documents import RunSummary
from brain_git.research.notes import Conclusions
from brain_git.research.results import Finished, Standing
from brain_git.research.risks import open_risks, risks_in
from brain_git.research.runs import Run
from brain_git.store import instruction_files
from brain_git.store.change import Change, Owner, Result
from brain_git.store.view import View, committed
from brain_git.write.workspace import Workspace

FINDINGS = Block("<!-- BEGIN git-brain research -->", "<!-- END git-brain research -->")
_KINDS = ("research", "decisions", "decision")
_NAME_LENGTH = 50


def finish(
    workspace: Workspace, conclusions: Conclusions, id: str | None, reinstate: str | None
) -> Finished:
    """Write a run's reports, the agents' pointer and the page of decisions, and sum them up."""
    home = workspace.at_home()
    has_brain = workspace.view().has_brain()
    attempts = []  # A write may run its operation again. The last attempt is the one that landed.

    def operation(view: View) -> Change:
        outcome = RunSummary(runs.load(view.snapshot, id), conclusions)
        _refuse_false_ready(view.snapshot, outcome)
        newer = superseded_by(view.snapshot, outcome.run)
        attempts.append((outcome, newer))
        change = publish(view, outcome)
        if not has_brain:
            change.notes.append(
                "there is no brain to keep the decisions: run `git brain init`, then finish again"
            )
        elif newer:
            change.notes.append(f"the page keeps the decisions of the newer run {newer}")
        elif home is workspace:
            include(change, record_decisions(view, outcome, reinstate))
        return change

    result = home.write(operation)
    outcome, newer = attempts[-1]
    run = outcome.run
    if has_brain and not newer and home is not workspace:
        result = _with_separate_page(result, workspace, outcome, reinstate)
    pointers = instruction_files.pointer_files(home.view())
    return Finished(
        **vars(result),
        run=run.id,
        folder=run.folder,
        status=outcome.status,
        concerns=outcome.concerns,
        verdict=conclusions.verdict,
        totals=outcome.totals,
        passes=_passes_gate(home.view().snapshot, outcome),
        components=[Standing.of(run, each) for each in run.components],
        corrections=len(conclusions.corrections),
        instructions=pointers[0],
        pointers=pointers,
        page=page_for(run) if has_brain else None,
    )


def _with_separate_page(
    result: Result, workspace: Workspace, outcome: RunSummary, reinstate: str | None
) -> Result:
    """Write the page in a brain that has its own repository, and add that write to a result."""
    page = workspace.write(lambda view: record_decisions(view, outcome, reinstate))
    notes = [*result.notes, *page.notes]
    if page.commit:
        notes.append(f"the page is commit {page.commit[:7]} in {workspace.repo.top}")
    return replace(
        result,
        notes=notes,
        findings=[*result.findings, *page.findings],
        diff=result.diff and result.diff + (page.diff or ""),
    )


def _passes_gate(snapshot: Snapshot, outcome: RunSummary) -> bool:
    """Whether a run's report passes the gate at its default level."""
    content = records.render(outcome.report()).encode()
    published = report.read(content, f"{outcome.run.folder}/{report.FILE}")
    settlements = settled.read_all(snapshot)
    return gate.judge(published, "critical", strict=False, settlements=settlements).ok


def _refuse_false_ready(snapshot: Snapshot, outcome: RunSummary) -> None:
    """Raise if the verdict is `ready` while a critical risk is open."""
    risks = open_risks(risks_in(outcome.run), settled.read_all(snapshot))
    critical = [each.risk.title for each in risks if each.risk.severity == "critical"]
    if critical and outcome.conclusions.verdict == "ready":
        raise BrainError(
            f"the verdict cannot be ready beside a critical risk: {some(critical, 3)}",
            "make it caution or blocked; only the user may settle a risk, "
            "with `git brain research accept`",
        )


def publish(view: View, outcome: RunSummary) -> Change:
    """The change that writes a run's reports and notes, and points the agents to them."""
    run = outcome.run
    change = _change(outcome)
    for name in documents.OF_A_RUN:
        change.write(f"{run.folder}/{name}", documents.of_run(name, outcome), Owner.GENERATED)
    change.write(f"{run.folder}/{report.FILE}", records.render(outcome.report()), Owner.GENERATED)
    runs.save(run, change)
    for component in run.components:
        change.write(run.file_of(component), documents.component(component), Owner.GENERATED)
    _include_earlier_steps(view, run, change)
    newest = max([run.id, *report.finished_runs(view.snapshot)])
    if newest == run.id:
        pointer = documents.of_run("pointer.md", outcome).rstrip()
        instruction_files.put_pointer(view, change, pointer)
    else:
        change.notes.append(f"the pointer stays with the newer run {newest}")
    return change


def _include_earlier_steps(view: View, run: Run, change: Change) -> None:
    """Add to a change the files that the earlier steps wrote or deleted, and did not commit."""
    paths = [f"{run.folder}/requirements.md"]
    for component in run.components:
        paths += cache.files(component)
    paths += committed(view).snapshot.files(f"{run.folder}/components")
    for path in paths:
        if path in change.edits:
            continue
        content = view.snapshot.read(path)
        if content is None:
            change.delete(path, Owner.GENERATED)
        else:
            change.write(path, content, Owner.GENERATED)


def page_for(run: Run) -> str:
    """The id of the page with a run's decisions. Runs on one requirements file share it."""
    path = PurePosixPath(run.requirements).with_suffix("")
    name = slug(str(path))[-_NAME_LENGTH:].strip("-")
    return f"research-{name}" if name else "research"


def superseded_by(snapshot: Snapshot, run: Run) -> str | None:
    """The id of the newest later run on the same requirements. The page holds its decisions."""
    later = [id for id in report.finished_runs(snapshot) if id > run.id]
    for id in reversed(later):
        other = runs.read(snapshot, f"{report.RUNS}/{id}")
        if other and page_for(other) == page_for(run):
            return other.id
    return None


def record_decisions(view: View, outcome: RunSummary, reinstate: str | None) -> Change:
    """Make or update the page. What people wrote around the generated block stays."""
    rows = view.catalog.pages_with_id(page_for(outcome.run))
    if rows:
        return _update_page(view, rows[0].path, outcome, reinstate)
    return _create_page(view, outcome, reinstate)


def _create_page(view: View, outcome: RunSummary, reinstate: str | None) -> Change:
    """The change that makes the page of a run's decisions."""
    change = _change(outcome)
    category = _category(view, change)
    page = create.create_page(
        view.after(change),
        id=page_for(outcome.run),
        title=f"Research on {outcome.run.requirements}",
        category=category,
        tags=["research"],
        source=_report_path(outcome.run),
        truth=FINDINGS.put("", _decisions(outcome)),
        reinstate=reinstate,
    )
    include(change, page)
    return change


def _update_page(view: View, path: str, outcome: RunSummary, reinstate: str | None) -> Change:
    """The change that puts a run's decisions into the generated block of an existing page."""
    change = _change(outcome)
    decisions = _decisions(outcome)
    old = view.page(path).truth
    try:
        truth = FINDINGS.put(old, decisions)
    except FormatError as error:
        raise FormatError(error.problem, error.hint, path=path) from None
    if truth.strip() == old.strip():
        in_head = clean(decode(committed(view).snapshot.read(path) or b"", path))
        if decisions not in in_head:
            change.write(path, view.page(path).text)  # `finish --no-commit` wrote it.
        return change
    summary = f"Researched again: {outcome.conclusions.verdict}; {outcome.totals}"
    page = beliefs.update_truth(
        view, path, truth, summary=summary, source=_report_path(outcome.run), reinstate=reinstate
    )
    include(change, page)
    return change


def _decisions(outcome: RunSummary) -> str:
    """The text of the page's generated block."""
    return documents.of_run("page.md", outcome).rstrip()


def _report_path(run: Run) -> str:
    return f"{run.folder}/final-report.md"


def include(change: Change, other: Change) -> None:
    """Take in another change's files, and the trailers that say what it touched."""
    other.record = other.record.without(Key.OPERATION)
    change.include(other)


def _category(view: View, change: Change) -> str:
    """The category for the page. A personal brain that has no fitting kind gains one."""
    if "decision" in view.layout.categories:
        return "decision"
    known = create.kinds(view)
    for kind in _KINDS:
        if kind in known:
            return kind
    description = "What research before coding found, and the decisions that it calls for."
    include(change, kinds.add_kind(view, _KINDS[0], description))
    return _KINDS[0]


def _change(outcome: RunSummary) -> Change:
    """An empty change with the commit message of a finished run."""
    conclusions = outcome.conclusions
    return Change(
        f"research {outcome.run.requirements}: {conclusions.verdict}",
        f"{conclusions.why}\n\nRun {outcome.run.id}. Risks: {outcome.totals}.",
        record=Record("research finish"),
    )
