"""The checks on what this clone alone has: its set-up, and work that it has not pushed."""

from collections.abc import Iterator
from dataclasses import replace

from brain_git.audit import verify
from brain_git.audit.doctor_skills import REQUIRES
from brain_git.clone import hooks, machine_file, managers, merge_driver, use
from brain_git.findings import Finding
from brain_git.git import index, ranges
from brain_git.git.snapshot import Staged
from brain_git.rules import append_only, commit_breaches, gate
from brain_git.store.view import View, committed
from brain_git.write import transaction
from brain_git.write.workspace import Workspace

TRANSACTION = "transaction"
HOOKS = "hooks"
DRIVER = "merge-driver"


def interrupted(view: View) -> Iterator[Finding]:
    """Report a write that was cut short and is not finished yet."""
    if transaction.is_interrupted(view.repo):
        place = managers.shown(view.repo, view.repo.pending_dir)
        hint = "`git brain doctor --fix` finishes it"
        yield Finding(TRANSACTION, "fail", place, None, "a write was cut short", hint)


def hand_edits(view: View) -> list[Finding]:
    """Warn of the edits, on disk or staged, that the commit hook would stop.

    The staged files count too, since a commit that lost a race can leave an undone write there.
    """
    if index.unmerged(view.repo):
        return []  # Until a conflict is settled, there is no commit to judge.
    head = committed(view)
    parents = gate.pending_parents(view.repo)
    staged = view.of(Staged(view.repo, view.snapshot.tree))
    findings = []
    for after in (view, staged):
        changed = after.snapshot.outline(view.layout.folders)
        findings += commit_breaches.judge(head, after, changed, parents)
    return [replace(finding, severity="warn") for finding in dict.fromkeys(findings)]


def unpushed(workspace: Workspace) -> list[Finding]:
    """What `verify` would fail. The brain itself still works, so here it is a warning."""
    if not workspace.repo.head().commit:
        return []
    found = verify.verify_range(workspace, ranges.unpushed(workspace.repo)).findings
    return [
        replace(finding, severity="warn")
        for finding in found
        if finding.check == append_only.CHECK and finding.severity == "fail"
    ]


def missing_hook(view: View) -> Iterator[Finding]:
    """Warn if this clone needs the commit hook and git would not run it."""
    if not needs_tools(view):
        return
    problem = hooks.problem(view.repo, view.layout)
    if problem:
        message, hint = problem
        place = managers.shown(view.repo, hooks.location(view.repo))
        yield Finding(HOOKS, "warn", place, None, message, hint)


def missing_driver(view: View) -> Iterator[Finding]:
    """Warn if this clone needs the merge driver and lacks it."""
    if needs_tools(view) and not merge_driver.is_installed(view.repo):
        place = managers.shown(view.repo, view.repo.common_dir / "config")
        message = "the merge driver is not installed, so git merges pages as plain text"
        yield Finding(DRIVER, "warn", place, None, message, "run `git brain install-hooks --git`")


def shared_machine_file(view: View) -> Iterator[Finding]:
    """Warn if this machine's own settings are in git, or were lost on leaving it."""
    path = view.layout.machine
    hint = "`git brain doctor --fix` mends it"
    if machine_file.travels(view):
        yield Finding(REQUIRES, "warn", path, None, "git carries it to other machines", hint)
    elif machine_file.lost(view):
        yield Finding(REQUIRES, "warn", path, None, "git deleted it when it was untracked", hint)


def needs_tools(view: View) -> bool:
    """Whether there are pages to guard and to merge, and git brain has not been taken out."""
    return view.catalog.has_role_besides(["config", "asset"]) and not use.is_taken_out(view)
