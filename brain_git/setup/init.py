"""`init`: one commit that makes or adopts a brain, then this clone's hook and merge driver."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from brain_git.agents import in_use
from brain_git.clone import ci_files, hooks, machine_file, managers, merge_driver
from brain_git.errors import BrainError
from brain_git.git.entries import within
from brain_git.git.snapshot import Snapshot
from brain_git.pages.roots import new_root
from brain_git.setup import in_place, manual, personal, prettier, wire
from brain_git.skills import builtin, unfinished
from brain_git.store.agents import Agent
from brain_git.store.change import Change, Result
from brain_git.store.layout import PREFERENCES, ROOT_PAGES, UPDATES_WORKFLOW, Layout
from brain_git.store.user_files import add_lines
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

_PROMPTS = {
    "background": "why the project exists, who it is for, and what it will not do",
    "architecture": "the main parts, and how they depend on each other",
    "flow": "what happens, step by step, in the few paths that matter most",
    "mindmap": "the features, grouped as users think of them",
    "stack": "the languages, services and libraries, and why each was chosen",
    "roadmap": "what is done, what is next, and what is put off",
}


@dataclass(frozen=True)
class InitOptions:
    """The arguments of `Setup.init`, which explains them."""

    personal: bool = False
    wire: bool = True
    agents: Sequence[str] = ()
    replace_manual: bool = False
    github: bool = False
    pre_commit: bool = False
    source: str | None = None
    answers: Mapping[str, str] = field(default_factory=dict)
    vault: bool | None = None
    updates: bool = False


def init(workspace: Workspace, options: InitOptions) -> Result:
    named = in_use.named(options.agents)  # Refuse an unknown agent before anything is written.
    vault = in_place.vault_folder(workspace.view(), asked=options.vault, personal=options.personal)
    if (options.personal or vault) and not workspace.layout.personal:
        _become_personal(workspace, is_vault=bool(vault))
    settings = in_place.new_settings(workspace.view(), vault, asked=options.vault)
    workspace.layout = in_place.layout_with(workspace.view(), settings)
    together = workspace.home is workspace.repo
    agents = named or (_detect(workspace) if options.wire else [])

    def for_agents(view: View) -> Change:
        change = Change("wire agents", trailers=[("Brain-Op", "init")])
        layout, root = workspace.layout, wire.root_from_home(workspace)
        change.include(manual.write_manual(view, layout, root, replace=options.replace_manual))
        if options.wire:
            change.include(wire.add_blocks(workspace, view, agents, by_name=bool(named)))
        return change

    def everything(view: View) -> Change:
        change = _brain_files(view, options, agents)
        change.include(in_place.record(view.after(change), settings))
        if workspace.commits:
            unfinished.hold_back(view, change)
        if together:
            change.include(for_agents(view))
        return change

    settled = machine_file.settle(workspace)
    done = workspace.write(everything, reindex=True, adopt=True)
    notes = settled + done.notes + (in_place.summary(workspace.view()) if settings else [])
    if done.paths and agents[1:] and not named:
        notes.append(f"wired {', '.join(agent.title for agent in agents)}; --agent chooses others")
    if not together:
        beside = workspace.at_home().write(for_agents)
        notes += beside.notes
        if beside.commit:
            notes.append(f"wired the agents of {workspace.home.top} in {beside.commit[:7]}")
    return replace(done, notes=notes + ready_clone(workspace))


def ready_clone(workspace: Workspace) -> list[str]:
    """Install the hook and the merge driver, which git does not clone. Returns notes."""
    if workspace.options.dry_run:
        return []
    workspace.require_repository()
    return [
        *hooks.install(workspace.repo, workspace.layout),
        *merge_driver.install(workspace.repo),
        *machine_file.recover(workspace),
    ]


def _detect(workspace: Workspace) -> list[Agent]:
    view = workspace.view()
    found = in_use.in_use(view, workspace.home.top)
    if not view.snapshot.exists(view.layout.lock):
        found += in_use.at_first_sight(workspace.at_home().view())
    return list({agent.name: agent for agent in found}.values())


def _become_personal(workspace: Workspace, *, is_vault: bool) -> None:
    layout, view = workspace.layout, workspace.view()
    if view.is_populated() if is_vault else view.has_brain():  # A vault may have a `brain/`.
        raise BrainError(
            f"this repository already has a project brain in {layout.root or '.'}/",
            "give a personal brain a repository of its own",
        )
    root = layout.root if layout.redirected else ""
    workspace.layout = Layout(root, personal=True, redirected=layout.redirected)


def _brain_files(view: View, options: InitOptions, agents: Sequence[Agent]) -> Change:
    _refuse_foreign_folder(view)
    change = Change(_subject(view, options))
    change.trailers.append(("Brain-Op", "init"))
    change.include(_untracked_brain(view))
    if view.layout.personal:
        change.include(personal.scaffold(view, options.answers))
    else:
        change.include(_root_pages(view))
    change.include(git_files(view))
    change.include(prettier.ignore_pages(view))
    change.include(wire.share_skills(view.after(change), agents))
    change.include(builtin.install_change(view.after(change), "git-brain"))
    if not (view.layout.personal or view.is_populated()):
        change.include(builtin.install_change(view.after(change), builtin.BOOTSTRAP))
    change.include(managers.join(view))
    if options.github:
        change.include(ci_files.workflow_change(view, options.source))
    if options.updates:
        change.include(ci_files.workflow_change(view, options.source, UPDATES_WORKFLOW))
    if options.pre_commit:
        change.include(ci_files.framework_change(view, options.source))
    return change


def _root_pages(view: View) -> Change:
    """Make the six root pages, unless the brain already holds knowledge."""
    change = Change()
    if not view.is_populated():
        for slug in ROOT_PAGES:
            hint = f"<!-- To be written with `git brain update-root {slug}`: {_PROMPTS[slug]}. -->"
            change.write(view.layout.root_page(slug), new_root(view, slug, hint))
    return change


def _refuse_foreign_folder(view: View) -> None:
    """Refuse a `brain/` folder that holds something else, such as a Python package."""
    layout = view.layout
    if layout.personal or layout.redirected or view.is_populated():
        return
    roles = view.catalog.visible_roles()
    ours = (layout.boot, layout.state, layout.wiki)
    if roles and all(role == "asset" and not within(path, ours) for path, role in roles.items()):
        raise BrainError(
            f"{layout.root}/ is in use, and holds no brain",
            f'put {{"brainRoot": "docs/brain"}} in {PREFERENCES} to keep the brain elsewhere',
        )


def _untracked_brain(view: View) -> Change:
    """If no page is committed yet, take in the brain's untracked files as they are."""
    change, layout = Change(), view.layout
    committed = Snapshot(view.repo, view.snapshot.tree)
    if not view.is_populated() or view.of(committed).is_populated():
        return change
    if layout.vault:
        layout.vault.require_readable()
    for path, entry in view.snapshot.overlay(layout.folders, ignored=False).items():
        if (
            entry
            and layout.holds(path)
            and not _is_private(layout, path)
            and not committed.exists(path)
        ):
            change.write(path, view.snapshot.read(path) or b"", mode=entry.mode)
    return change


def git_files(view: View) -> Change:
    """`.gitattributes` for the merge driver, and `.gitignore` for what must stay on one machine."""
    layout = view.layout
    change = add_lines(view, ".gitattributes", "git brain", merge_driver.attributes(layout))
    private = [".env", f"/{layout.machine}"]
    change.include(add_lines(view, ".gitignore", machine_file.HEADING, private))
    return change


def _is_private(layout: Layout, path: str) -> bool:
    if layout.vault and layout.vault.is_excluded(path):
        return True
    return posixpath.basename(path).startswith(".env") or path == layout.machine


def _subject(view: View, options: InitOptions) -> str:
    if not view.is_populated():
        return "start the brain"
    if not view.snapshot.exists(view.layout.lock):
        return "adopt the brain"
    asked = {
        "workflow" + "s" * options.updates: options.github,
        "pre-commit hooks": options.pre_commit,
    }
    added = " and the ".join(name for name, wanted in asked.items() if wanted)
    return f"add the {added}" if added else "set up the brain"
