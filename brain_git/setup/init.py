"""`init`: one commit that makes or adopts a brain, then this clone's hook and merge driver."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from brain_git.clone import ci_files, hooks, merge_driver
from brain_git.errors import BrainError
from brain_git.setup import manual, personal, scaffold
from brain_git.setup import wire as wiring
from brain_git.skills import builtin, unfinished
from brain_git.store.change import Change, Result
from brain_git.store.layout import Layout
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


@dataclass(frozen=True)
class Wishes:
    personal: bool = False
    wire: bool = True
    agents: Sequence[str] = ()
    replace_manual: bool = False
    github: bool = False
    pre_commit: bool = False
    source: str | None = None
    answers: Mapping[str, str] = field(default_factory=dict)


def init(workspace: Workspace, wishes: Wishes) -> Result:
    wiring.files_for(wishes.agents)
    if wishes.personal and not workspace.layout.personal:
        _become_personal(workspace)
    together = workspace.home is workspace.repo

    def for_agents(view: View) -> Change:
        change = Change("wire agents", trailers=[("Brain-Op", "init")])
        layout, root = workspace.layout, root_from_home(workspace)
        change.include(manual.write(view, layout, root, replace=wishes.replace_manual))
        if wishes.wire:
            change.edits |= wiring.wire(view, layout, root, wishes.agents).edits
        return change

    def everything(view: View) -> Change:
        change = _brain_files(view, wishes)
        if workspace.commits:
            unfinished.hold_back(view, change)
        if together:
            change.include(for_agents(view))
        return change

    done = workspace.write(everything, reindex=True, adopt=True)
    notes = list(done.notes)
    if not together:
        beside = workspace.at_home().write(for_agents)
        notes += beside.notes
        if beside.commit:
            notes.append(f"wired the agents of {workspace.home.top} in {beside.commit[:7]}")
    return replace(done, notes=notes + ready_clone(workspace))


def ready_clone(workspace: Workspace) -> list[str]:
    """Install what git does not clone, and say what there is to say about it."""
    if workspace.options.dry_run:
        return []
    return [*hooks.install(workspace.repo, workspace.layout), *merge_driver.install(workspace.repo)]


def root_from_home(workspace: Workspace) -> str:
    """The brain's folder as an agent working in the user's repository would spell it."""
    root = os.path.relpath(workspace.repo.top / workspace.layout.root, workspace.home.top)
    return root.replace(os.sep, "/") + "/"


def _become_personal(workspace: Workspace) -> None:
    layout = workspace.layout
    if workspace.view().has_brain():
        raise BrainError(
            f"this repository already has a project brain in {layout.root or '.'}/",
            "give a personal brain a repository of its own",
        )
    root = layout.root if layout.redirected else ""
    workspace.layout = Layout(root, personal=True, redirected=layout.redirected)


def _brain_files(view: View, wishes: Wishes) -> Change:
    scaffold.refuse_foreign_folder(view)
    change = Change(_subject(view, wishes))
    change.trailers.append(("Brain-Op", "init"))
    change.include(scaffold.untracked_brain(view))
    if view.layout.personal:
        change.include(personal.scaffold(view, wishes.answers))
    else:
        change.include(scaffold.root_pages(view))
    change.include(scaffold.git_files(view))
    change.include(wiring.record_agents(view.after(change), wishes.agents))
    change.include(builtin.install_change(view.after(change), "git-brain"))
    if wishes.github:
        change.include(ci_files.workflow_change(view, wishes.source))
    if wishes.pre_commit:
        change.include(ci_files.framework_change(view, wishes.source))
    return change


def _subject(view: View, wishes: Wishes) -> str:
    if not view.is_populated():
        return "start the brain"
    if not view.snapshot.exists(view.layout.lock):
        return "adopt the brain"
    asked = {"workflow": wishes.github, "pre-commit hooks": wishes.pre_commit}
    added = " and the ".join(name for name, wanted in asked.items() if wanted)
    return f"add the {added}" if added else "set up the brain"
