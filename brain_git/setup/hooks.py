"""`install-hooks` and `uninstall-hooks`: the agents' hooks, the team's, and this clone's."""

from collections.abc import Sequence
from dataclasses import replace

from brain_git.clone import hooks, managers, merge_driver
from brain_git.formats.trailers import Record
from brain_git.setup import init, wire
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Operation, Workspace


def install(
    workspace: Workspace, *, git: bool, agents: Sequence[str] | None, allow: bool = False
) -> Result:
    """Add the agents' hooks, unless `agents` is None, and with `git` the team's and the clone's."""
    done = Result() if agents is None else wire.add_hooks(workspace, agents, allow=allow)
    if not git:
        return done
    joined = _write(workspace, managers.join, "join the team's hooks", "install-hooks")
    return together(done, joined, init.ready_clone(workspace))


def uninstall(workspace: Workspace, *, git: bool, agents: Sequence[str] | None) -> Result:
    """Take out what `install` adds for the same arguments."""
    done = Result() if agents is None else wire.remove_hooks(workspace, agents)
    if not git:
        return done
    left = _write(workspace, managers.leave, "leave the team's hooks", "uninstall-hooks")
    return together(done, left, clear_clone(workspace))


def clear_clone(workspace: Workspace) -> list[str]:
    """Remove this clone's hook and merge driver. Returns notes."""
    if workspace.options.dry_run:
        return []
    return [*hooks.uninstall(workspace.repo), *merge_driver.uninstall(workspace.repo)]


def together(first: Result, second: Result, notes: list[str]) -> Result:
    """Two writes as one result, which names the later commit."""
    if first.commit and second.commit:
        notes = [f"also committed {first.commit[:7]} ({first.subject})", *notes]
    diffs = [done.diff for done in (first, second) if done.diff is not None]
    is_second_later = second.commit or (second.paths and not first.commit)
    return replace(
        second if is_second_later else first,
        paths=sorted({*first.paths, *second.paths}),
        notes=first.notes + second.notes + notes,
        diff="".join(diffs) if diffs else None,
    )


def _write(workspace: Workspace, edit: Operation, subject: str, name: str) -> Result:
    """Commit an edit to the team's hooks. If it is empty no write starts, so a merge is no bar."""

    def operation(view: View) -> Change:
        change = Change(subject, record=Record(name))
        change.include(edit(view))
        return change

    planned = edit(workspace.view())
    return workspace.write(operation) if planned.edits else Result(notes=planned.notes)
