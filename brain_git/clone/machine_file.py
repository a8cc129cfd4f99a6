"""Keeping `boot/local.yaml` on its machine, in a personal brain that has had it in git."""

from brain_git.formats.trailers import Record
from brain_git.git import clone_state
from brain_git.git.entries import Entry
from brain_git.store.change import Change, Owner
from brain_git.store.user_files import add_lines
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

HEADING = "git brain: secrets and this machine"
"""The comment above our lines in `.gitignore`."""
_SETTLED = "brain.machinefile"
"""Set once this clone's file is its own. If it is missing after that, the user deleted it."""


def settle(workspace: Workspace) -> list[str]:
    """Take the file out of git, or `recover` it if that was done elsewhere. Returns notes."""
    if workspace.options.dry_run or not workspace.commits or not travels(workspace.view()):
        return recover(workspace)
    done = workspace.write(_untrack)
    workspace.repo.set_config(_SETTLED, "untracked")
    return done.notes


def recover(workspace: Workspace) -> list[str]:
    """Put the file back on disk if a pull has deleted it. Returns notes."""
    if workspace.options.dry_run or not lost(workspace.view()):
        return []
    workspace.write(_restore)
    workspace.repo.set_config(_SETTLED, "untracked")
    return [f"put back this machine's {workspace.layout.machine}, which git had deleted"]


def travels(view: View) -> bool:
    """Whether git tracks the file, and the user has not asked for that in `.gitignore`."""
    path = view.layout.machine
    if not view.layout.rules.has_machine_file or not view.snapshot.is_tracked(path):
        return False
    rules = (view.text(".gitignore") or "").split()
    return f"!/{path}" not in rules and f"!{path}" not in rules


def lost(view: View) -> Entry | None:
    """The file that git deleted here, when it took in the commit that untracked it elsewhere."""
    path = view.layout.machine
    if not view.layout.rules.has_machine_file or _SETTLED in view.repo.config:
        return None
    if view.snapshot.exists(path) or not view.repo.ignored([path]):
        return None
    return clone_state.last_checked_out(view.repo, path)


def _untrack(view: View) -> Change:
    """The change that takes the file out of git, and leaves it on disk."""
    path = view.layout.machine
    change = Change(f"keep {path} on each machine", record=Record("untrack"))
    change.body = "If a pull deletes your copy, `git brain install` puts it back."
    change.include(add_lines(view, ".gitignore", HEADING, [f"/{path}"]))
    view.snapshot.read(path)  # What is on disk stays, so its edits are not in the way.
    change.delete(path, Owner.UNTRACKED)
    change.notes.append(f"git no longer tracks {path}; each machine keeps its own")
    return change


def _restore(view: View) -> Change:
    """The change that writes a lost file back to disk, and not to git."""
    change = Change()
    entry = lost(view)
    if entry:
        change.graft(view.layout.machine, entry, Owner.LOCAL)
    return change
