"""`init`: one commit that makes or adopts a brain, then this clone's hook and merge driver."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from brain_git.agents import in_use
from brain_git.clone import ci_files, framework, hooks, machine_file, managers, merge_driver
from brain_git.errors import BrainError
from brain_git.formats.trailers import Record
from brain_git.git.entries import within
from brain_git.pages.roots import new_root
from brain_git.setup import in_place, manual, personal, prettier, wire
from brain_git.skills import builtin, unfinished
from brain_git.store.agents import Agent
from brain_git.store.change import Change, Result
from brain_git.store.layout import PREFERENCES, UPDATES_WORKFLOW, WORKFLOW, Layout, bare_layout
from brain_git.store.user_files import add_lines
from brain_git.store.view import View, committed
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
    """Make or adopt the brain in one commit, wire its agents, and ready this clone."""
    agents = in_use.named(options.agents)  # Refuse an unknown agent before anything is written.
    settings = _choose_layout(workspace, options)
    if options.wire and not agents:
        agents = _detect(workspace)
    is_brain_at_home = workspace.home is workspace.repo

    def for_agents(view: View) -> Change:
        return _agents_files(workspace, view, options, agents)

    def everything(view: View) -> Change:
        change = _brain_files(view, options, agents)
        change.include(in_place.record(view.after(change), settings))
        if workspace.commits:
            unfinished.hold_back(view, change)
        if is_brain_at_home:
            change.include(for_agents(view))
        change.subject = _subject(view, change)
        return change

    notes = machine_file.settle(workspace)
    done = workspace.write(everything, reindex=True, adopt=True)
    notes = notes + done.notes
    if settings:
        notes += in_place.summary(workspace.view())
    if done.paths and len(agents) > 1 and not options.agents:
        notes.append(f"wired {', '.join(agent.title for agent in agents)}; --agent chooses others")
    if not is_brain_at_home:
        at_home = workspace.at_home().write(for_agents)
        notes += at_home.notes
        if at_home.commit:
            notes.append(f"wired the agents of {workspace.home.top} in {at_home.commit[:7]}")
    return replace(done, notes=notes + ready_clone(workspace))


def _choose_layout(workspace: Workspace, options: InitOptions) -> in_place.Settings:
    """Give the workspace the layout that the brain will have. Returns the settings to record."""
    vault = in_place.vault_folder(workspace.view(), asked=options.vault, personal=options.personal)
    if (options.personal or vault) and not workspace.layout.boot_files:
        _become_personal(workspace, is_vault=bool(vault))
    settings = in_place.new_settings(workspace.view(), vault, asked=options.vault)
    workspace.layout = in_place.layout_with(workspace.view(), settings)
    return settings


def _agents_files(
    workspace: Workspace, view: View, options: InitOptions, agents: Sequence[Agent]
) -> Change:
    """The manual and the agents' blocks, which go in the repository that the user works in."""
    change = Change("wire agents", record=Record("init"))
    root = wire.root_from_home(workspace)
    change.include(
        manual.write_manual(view, workspace.layout, root, replace=options.replace_manual)
    )
    if options.wire:
        change.include(wire.add_blocks(workspace, view, agents, by_name=bool(options.agents)))
    return change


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
    """The agents in use, and in a new brain also those that there are first signs of."""
    view = workspace.view()
    agents = in_use.in_use(view, workspace.home.top)
    if not view.snapshot.exists(view.layout.lock):
        agents += in_use.at_first_sight(workspace.at_home().view())
    by_name = {agent.name: agent for agent in agents}
    return list(by_name.values())


def _become_personal(workspace: Workspace, *, is_vault: bool) -> None:
    """Give the workspace a personal brain's layout, unless a project's brain is there."""
    layout = workspace.layout
    view = workspace.view()
    # A vault may have a folder of notes called `brain/`.
    is_taken = view.is_populated() if is_vault else view.has_brain()
    if is_taken:
        raise BrainError(
            f"this repository already has a project brain in {layout.root or '.'}/",
            "give a personal brain a repository of its own",
        )
    root = layout.root if layout.redirected else ""
    workspace.layout = bare_layout(view.repo, root, personal=True, redirected=layout.redirected)


def _brain_files(view: View, options: InitOptions, agents: Sequence[Agent]) -> Change:
    """All that `init` writes in the repository that holds the brain."""
    _refuse_foreign_folder(view)
    change = Change(record=Record("init"))
    change.include(_untracked_brain(view))
    if view.layout.boot_files:
        change.include(personal.scaffold(view, options.answers))
    change.include(_root_pages(view))
    change.include(git_files(view))
    change.include(prettier.ignore_pages(view))
    change.include(wire.share_skills(view.after(change), agents))
    change.include(builtin.install_change(view.after(change), "git-brain"))
    if view.layout.root_pages and not view.is_populated():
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
    """Make the layout's root pages, unless the brain already holds knowledge."""
    change = Change()
    if not view.is_populated():
        for slug in view.layout.root_pages:
            hint = f"<!-- To be written with `git brain update-root {slug}`: {_PROMPTS[slug]}. -->"
            change.write(view.layout.root_page(slug), new_root(view, slug, hint))
    return change


def _refuse_foreign_folder(view: View) -> None:
    """Refuse a `brain/` folder that holds something else, such as a Python package."""
    layout = view.layout
    if layout.rules.owns_whole_root or layout.redirected or view.is_populated():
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
    change = Change()
    layout = view.layout
    head = committed(view)
    if not view.is_populated() or head.is_populated():
        return change
    layout.require_readable_settings()
    for path, entry in view.snapshot.overlay(layout.folders, ignored=False).items():
        if not entry or not layout.holds(path) or _is_private(layout, path):
            continue
        if not head.snapshot.exists(path):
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
    """Whether a file may hold secrets, describes this machine, or is hidden by its editor."""
    is_env = posixpath.basename(path).startswith(".env")
    return is_env or path == layout.machine or layout.is_excluded(path)


def _subject(view: View, change: Change) -> str:
    """The subject of the commit, which says what this run of `init` has changed."""
    if not view.is_populated():
        return "start the brain"
    if not view.snapshot.exists(view.layout.lock):
        return "adopt the brain"
    changed = {path for path, edit in change.edits.items() if edit.data != view.snapshot.read(path)}
    workflows = changed & {WORKFLOW, UPDATES_WORKFLOW}
    added = []
    if workflows:
        added.append("the workflows" if len(workflows) > 1 else "the workflow")
    if framework.CONFIG in changed:
        added.append("the pre-commit hooks")
    if not added:
        return "set up the brain"
    if changed - workflows - {framework.CONFIG}:
        return f"set up the brain, with {' and '.join(added)}"
    return f"add {' and '.join(added)}"
