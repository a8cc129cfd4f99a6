"""`resolve`: do afterwards what the merge driver would have done, and let git finish."""

from dataclasses import dataclass, field, replace
from typing import Literal

from brain_git.clone import driver
from brain_git.errors import UsageError, one_of
from brain_git.findings import Finding
from brain_git.git import transaction, unmerged
from brain_git.git.change import Change
from brain_git.git.draft import Draft
from brain_git.git.repository import Repository
from brain_git.git.result import Result
from brain_git.history.settling import Settlement
from brain_git.view import View
from brain_git.workspace import Workspace

Side = Literal["ours", "theirs"]


@dataclass(frozen=True)
class Resolution(Result):
    resolved: list[str] = field(default_factory=list)
    conflicts: dict[str, str] = field(default_factory=dict)
    """What a person must still decide: the reason, by path."""
    finished: str | None = None
    """The git operation that this brought to its end, or in a dry run would let go on."""


def resolve(workspace: Workspace, prefer: Side | None) -> Resolution:
    """A rebase may stop at commit after commit; each is seen to, until one needs a person."""
    if workspace.options.at is not None:
        raise UsageError("the past cannot be written to", "leave out `at`")
    repo, total = workspace.repo, Resolution()
    side = prefer and one_of("side", prefer, ("ours", "theirs"))
    while True:
        operation = _awaited(repo)
        step = _settle(workspace, side)
        total = replace(
            step,
            paths=sorted({*total.paths, *step.paths}),
            resolved=sorted({*total.resolved, *step.resolved}),
            notes=list(dict.fromkeys(total.notes + step.notes)),
        )
        # A rebase with no conflict has stopped because the user asked it to.
        ready = operation and not step.conflicts and (step.resolved or operation != "rebase")
        if not (operation and ready and workspace.commits):
            break
        if workspace.options.dry_run:
            total = replace(total, finished=operation)
            break
        unmerged.carry_on(repo, operation, verify=workspace.options.verify)
        if not unmerged.files(repo):
            finished = None if _awaited(repo) else operation
            total = replace(total, commit=repo.head().commit, finished=finished)
            break
    if total.resolved and not driver.is_installed(repo):
        total.notes.append("`git brain install` sets up the merge driver, which avoids this")
    return total


def _awaited(repo: Repository) -> str | None:
    """The operation that a resolution lets go on. A bisect waits for something else."""
    operation = repo.in_progress()
    return None if operation == "bisect" else operation


def _settle(workspace: Workspace, side: str | None) -> Resolution:
    repo, settlements = workspace.repo, []
    merging = bool(repo.in_progress() or unmerged.files(repo))

    def operation(view: View) -> Change:
        settlements.append(settlement := Settlement(view, side))
        if merging:
            settlement.reindex()
        return settlement.change

    def plan(draft: Draft) -> list[Finding]:
        draft.begin(operation(workspace.view_of(draft.work)))
        return []

    if not merging:  # The markers were committed, so mending them is a write like any other.
        done = workspace.write(operation)
    elif workspace.options.dry_run:
        done = transaction.preview(repo, plan, commit=False)
    else:
        done = transaction.execute(repo, plan, commit=False)
        unmerged.mark_resolved(repo, settlements[-1].to_stage)
    last = settlements[-1]
    return Resolution(**vars(done), resolved=last.resolved, conflicts=last.conflicts)
