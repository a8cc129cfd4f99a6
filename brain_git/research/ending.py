"""Landing a finished run: one commit, or two if the brain has a repository of its own."""

from dataclasses import replace

from brain_git.formats import records
from brain_git.research import finishing, gate, report
from brain_git.research import run as runs
from brain_git.research.notes import Conclusions
from brain_git.research.outcome import Outcome
from brain_git.research.results import Finished, Standing
from brain_git.store import user_files
from brain_git.store.change import Change
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


def finish(
    workspace: Workspace, conclusions: Conclusions, id: str | None, reinstate: str | None
) -> Finished:
    home, has_brain = workspace.at_home(), workspace.view().has_brain()
    attempts = []

    def operation(view: View) -> Change:
        outcome = Outcome(runs.load(view.snapshot, id), conclusions)
        newer = finishing.superseded_by(view.snapshot, outcome.run)
        attempts.append((outcome, newer))
        change = finishing.publish(view, outcome)
        if not has_brain:
            change.notes.append(
                "there is no brain to keep the decisions: run `git brain init`, then finish again"
            )
        elif newer:
            change.notes.append(f"the page keeps the decisions of the newer run {newer}")
        elif home is workspace:
            finishing.include(change, finishing.record_decisions(view, outcome, reinstate))
        return change

    result = home.write(operation)
    outcome, newer = attempts[-1]
    run = outcome.run
    if has_brain and not newer and home is not workspace:
        page = workspace.write(lambda view: finishing.record_decisions(view, outcome, reinstate))
        result = replace(
            result,
            notes=[*result.notes, *page.notes],
            findings=[*result.findings, *page.findings],
            diff=result.diff and result.diff + (page.diff or ""),
        )
        if page.commit:
            result.notes.append(f"the page is commit {page.commit[:7]} in {workspace.repo.top}")
    published = report.read(
        records.render(outcome.report()).encode(), f"{run.folder}/{report.FILE}"
    )
    return Finished(
        **vars(result),
        run=run.id,
        folder=run.folder,
        status=outcome.status,
        concerns=outcome.concerns,
        verdict=conclusions.verdict,
        totals=outcome.totals,
        passes=gate.judge(published, "critical", strict=False).ok,
        components=[Standing.of(run, each) for each in run.components],
        corrections=len(conclusions.corrections),
        instructions=user_files.real_path(home.view(), user_files.CLAUDE),
        page=finishing.page_for(run) if has_brain else None,
    )
