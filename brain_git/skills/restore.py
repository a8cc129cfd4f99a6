"""Bare `install`: putting back the locked files and the links that a clone lacks."""

from collections.abc import Mapping, Sequence

from brain_git.errors import BrainError, NotFoundError, RefusedError
from brain_git.findings import Finding
from brain_git.formats.text import some
from brain_git.git import trees
from brain_git.git.trees import Files
from brain_git.skills import agents, config, edits, policy, upstream
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries.fetcher import Fetcher, each
from brain_git.skills.results import Problem, SkillReport, SkillsResult
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


def restore(
    workspace: Workspace,
    fetcher: Fetcher,
    names: Sequence[str] | None = None,
    *,
    frozen: bool = False,
) -> SkillsResult:
    """With `frozen`, nothing is written unless every skill will then be just as the lock has it."""
    inventory = Inventory(view := workspace.view())
    names = sorted(inventory.lock.installed) if names is None else names
    _ = inventory.policy  # One that cannot be read stops everything.
    # An entry may be short of files that git ignores, or of all of them.
    suspects = [
        name for name in names if inventory.is_missing(name) or not inventory.is_intact(name)
    ]
    lacking: dict[str, Files] = {}
    skipped = []
    found = each(
        lambda name: _allowed(inventory, fetcher, name, workspace.notes), suspects, "Restoring"
    )
    for name, files in zip(suspects, found, strict=True):
        if isinstance(files, BrainError):
            skipped.append(Problem.of(name, files))
        elif files:
            lacking[name] = files
    if frozen:
        _refuse_unless_exact(inventory, lacking, skipped)
        workspace = workspace.with_options(workspace.options._replace(commit=False))

    def write(view: View) -> Change:
        now, change = Inventory(view), Change(trailers=[("Brain-Op", "install")])
        touched = []
        for name in (name for name in names if name in now.lock.installed):
            before, folder = len(change.edits), now.folder_of(name)
            present = now.everything_in(folder)
            absent = {p: e for p, e in lacking.get(name, {}).items() if p not in present}
            edits.put_files(now, change, folder, {}, absent)
            is_shown = (absent or present) and not now.lock.installed[name].disabled
            if is_shown and agents.missing_links(now, name):
                files = {**now.files(name), **absent}
                agents.link(now, change, name, files)
            touched += [name] if len(change.edits) > before else []
        change.subject = edits.subject("restore", touched)
        change.trailers += [("Brain-Skill", name) for name in touched]
        return change

    done = workspace.write(write) if names or view.repo.is_global else Result()
    entries = inventory.lock.installed
    reports = [
        SkillReport(
            name,
            "restored",
            entries[name].version or None,
            entries[name].source,
            config.path_of(view, name),
        )
        for name in lacking
    ]
    failed = {problem.name for problem in skipped}
    unchanged = [name for name in names if name not in lacking and name not in failed]
    return SkillsResult(**vars(done), skills=reports, unchanged=unchanged, skipped=skipped)


def _refuse_unless_exact(
    inventory: Inventory, lacking: Mapping[str, Files], failed: Sequence[Problem]
) -> None:
    lock = inventory.view.layout.lock
    if not inventory.view.snapshot.exists(lock):
        raise NotFoundError(f"there is no lock at {lock}", "install a skill, or leave out --frozen")
    problems = {problem.name: problem for problem in failed}
    for name, locked in inventory.lock.installed.items():
        base = inventory.installed_files(name)
        files = {**inventory.files(name, base), **lacking.get(name, {})}
        if not locked.tree:
            message = f"the lock does not say which files {name} has"
            problems[name] = Problem(name, message, f"run `git brain install {name} --adopt`")
        elif name not in problems and trees.tree_id(files) != locked.tree:
            where = f" in {some(trees.differing(base, files), 3)}" if base else ""
            hint = f"`git brain diff {name} --local` shows how; without --frozen, edits may stay"
            problems[name] = Problem(name, f"{name} differs from the lock{where}", hint)
    found = [
        Finding("lock", "fail", inventory.folder_of(name), None, message, hint)
        for name, message, hint in problems.values()
    ]
    if found := found or policy.check(inventory):
        raise RefusedError(found, "the skills are not as locked and allowed, so none was restored")


def _allowed(inventory: Inventory, fetcher: Fetcher, name: str, notes: list[str]) -> Files:
    """The files to put back, unless the policy has come to forbid the skill."""
    folder, locked = inventory.folder_of(name), inventory.lock.installed[name]
    if inventory.is_missing(name):
        policy.refuse_source(inventory, name)
    if files := _lacking(inventory, fetcher, name, notes):
        whole = {**files, **inventory.contents(folder)}
        policy.refuse(inventory, policy.Copy(name, folder, locked, whole))
    return files


def _lacking(inventory: Inventory, fetcher: Fetcher, name: str, notes: list[str]) -> Files:
    """The files to put back. One that was deleted on purpose, as a local edit, is not."""
    folder, locked = inventory.folder_of(name), inventory.lock.installed[name]
    present = inventory.everything_in(folder)
    if inventory.is_missing(name):
        if plugin.main_file(kept := inventory.committed.everything_in(folder)):
            return kept
        if not locked.tree:
            problem = f"{name} is missing, and the lock does not say which files it had"
            raise NotFoundError(problem, f"run `git brain install {name} --adopt`")
        return upstream.base_files(inventory, fetcher, name)
    try:
        base = upstream.base_files(inventory, fetcher, name)
    except BrainError as error:
        notes.append(f"{name} is here, but could not be compared with the lock: {error.message}")
        return {}
    return {path: e for path, e in inventory.files(name, base).items() if path not in present}
