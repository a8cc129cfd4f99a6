"""Bare `install`: putting back the locked files and the links that a clone lacks."""

from collections.abc import Mapping, Sequence

from brain_git.errors import BrainError, NotFoundError, RefusedError
from brain_git.findings import Finding
from brain_git.formats.text import some
from brain_git.formats.trailers import Record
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
    """Put back what these skills lack, or all locked ones.

    With `frozen`, nothing is written unless every skill will then be just as the lock has it.
    """
    inventory = Inventory(workspace.view())
    if names is None:
        names = sorted(inventory.lock.installed)
    inventory.require_readable_policy()
    lacking, skipped = _fetch_lacking(inventory, fetcher, names, workspace.notes)
    if frozen:
        _refuse_unless_exact(inventory, lacking, skipped)
        workspace = workspace.with_options(workspace.options._replace(commit=False))
    done = Result()
    if names or inventory.is_user_wide:
        done = workspace.write(lambda view: _put_back(view, names, lacking))
    reports = [_report(inventory, name) for name in lacking]
    if not frozen:
        skipped += _behind_text_links(Inventory(workspace.view()), names)
    failed = {problem.name for problem in skipped}
    unchanged = [name for name in names if name not in lacking and name not in failed]
    return SkillsResult(**vars(done), skills=reports, unchanged=unchanged, skipped=skipped)


def _behind_text_links(inventory: Inventory, names: Sequence[str]) -> list[Problem]:
    """A problem for each skill that an agent cannot reach, because its link is a text file."""
    hint = agents.text_link_hint(inventory)
    return [
        Problem(name, agents.TEXT_LINKS, hint)
        for name in names
        if agents.text_links(inventory, name)
    ]


def _fetch_lacking(
    inventory: Inventory, fetcher: Fetcher, names: Sequence[str], notes: list[str]
) -> tuple[dict[str, Files], list[Problem]]:
    """The files that each skill lacks, and the skills for which they cannot be had."""
    # An entry may be short of files that git ignores, or of all of them.
    suspects = [
        name for name in names if inventory.is_missing(name) or not inventory.is_intact(name)
    ]
    answers = each(lambda name: _allowed(inventory, fetcher, name, notes), suspects, "Restoring")
    lacking = {}
    problems = []
    for name, files in zip(suspects, answers, strict=True):
        if isinstance(files, BrainError):
            problems.append(Problem.of(name, files))
        elif files:
            lacking[name] = files
    return lacking, problems


def _put_back(view: View, names: Sequence[str], lacking: Mapping[str, Files]) -> Change:
    """The change that writes the lacking files and the agents' missing links."""
    inventory = Inventory(view)
    change = Change()
    touched = []
    for name in names:
        locked = inventory.lock.installed.get(name)
        if not locked:
            continue
        edits_before = len(change.edits)
        folder = inventory.folder_of(name)
        present = inventory.everything_in(folder)
        absent = {path: file for path, file in lacking.get(name, {}).items() if path not in present}
        edits.put_files(inventory, change, folder, {}, absent)
        is_shown = (absent or present) and not locked.disabled
        if is_shown and agents.missing_links(inventory, name):
            agents.link(inventory, change, name, {**inventory.files(name), **absent})
        if len(change.edits) > edits_before:
            touched.append(name)
    change.subject = edits.subject("restore", touched)
    change.record = Record("install", skills=touched)
    return change


def _report(inventory: Inventory, name: str) -> SkillReport:
    """The report that a locked skill was restored."""
    locked = inventory.lock.installed[name]
    path = config.path_of(inventory.view, name)
    return SkillReport(name, "restored", locked.version or None, locked.source, path)


def _refuse_unless_exact(
    inventory: Inventory, lacking: Mapping[str, Files], failed: Sequence[Problem]
) -> None:
    """Raise unless every skill will be just as locked, and as the policy allows."""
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
            where = ""
            if base:
                where = f" in {some(trees.differing(base, files), 3)}"
            hint = f"`git brain diff {name} --local` shows how; without --frozen, edits may stay"
            problems[name] = Problem(name, f"{name} differs from the lock{where}", hint)
    found = [
        Finding("lock", "fail", inventory.folder_of(name), None, message, hint)
        for name, message, hint in problems.values()
    ]
    if not found:
        found = policy.check(inventory)
    if found:
        raise RefusedError(found, "the skills are not as locked and allowed, so none was restored")


def _allowed(inventory: Inventory, fetcher: Fetcher, name: str, notes: list[str]) -> Files:
    """The files to put back, unless the policy has come to forbid the skill."""
    folder = inventory.folder_of(name)
    locked = inventory.lock.installed[name]
    if inventory.is_missing(name):
        policy.refuse_source(inventory, name)
    files = _lacking(inventory, fetcher, name, notes)
    if files:
        whole = {**files, **inventory.contents(folder)}
        policy.refuse(inventory, policy.Copy(name, folder, locked, whole))
    return files


def _lacking(inventory: Inventory, fetcher: Fetcher, name: str, notes: list[str]) -> Files:
    """The files to put back. One that was deleted on purpose, as a local edit, is not."""
    folder = inventory.folder_of(name)
    locked = inventory.lock.installed[name]
    present = inventory.everything_in(folder)
    if inventory.is_missing(name):
        committed = inventory.committed.everything_in(folder)
        if plugin.main_file(committed):
            return committed
        if not locked.tree:
            problem = f"{name} is missing, and the lock does not say which files it had"
            raise NotFoundError(problem, f"run `git brain install {name} --adopt`")
        return upstream.base_files(inventory, fetcher, name)
    try:
        base = upstream.base_files(inventory, fetcher, name)
    except BrainError as error:
        notes.append(f"{name} is here, but could not be compared with the lock: {error.message}")
        return {}
    return {path: file for path, file in inventory.files(name, base).items() if path not in present}
