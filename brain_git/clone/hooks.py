"""This clone's commit hook. A hook of the user's keeps its name, and gains a call of ours."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from brain_git.clone import framework, hook_files, hook_script, managers, migration
from brain_git.clone.hook_files import BRAIN_MD_HOOK, read
from brain_git.clone.managers import PRE_COMMIT, STAGES, Manager, shown
from brain_git.clone.use import TOLD_OF_UNINIT
from brain_git.errors import FormatError
from brain_git.formats.text import decode
from brain_git.git.entries import read_disk
from brain_git.git.repository import Repository
from brain_git.git.snapshot import WorkTree
from brain_git.store import places
from brain_git.store.layout import PREFERENCES, Layout, bare_layout, configured

_SUFFIXES = ("", ".legacy", ".old")
"""Where a hook may be now. The framework moves it to the second, and lefthook to the third."""
_WATCH = "brain.hook.watch"
_PYTHON = "brain.hook.python"
_GUEST_ROOT = "brain.hook.root"
_GUEST_IS_PERSONAL = "brain.hook.personal"
_FIX = "run `git brain install-hooks --git`"
_NOT_INSTALLED = "the pre-commit hook is not installed"
_REMOVED = "removed the pre-commit hook"
_AGENTS_SKILLS = (*places.AGENTS_SKILLS, ".claude/.disabled-skills")


class HookProblem(NamedTuple):
    """Why a commit would go unchecked, and what to do about it."""

    message: str
    hint: str


def install(repo: Repository, layout: Layout) -> list[str]:
    """Set this clone up, after `managers.join`. Returns what the user should know."""
    was_sound = not problem(repo, layout)
    manager = managers.find(repo)
    notes = [_back_note(repo, hook) for hook in migration.migrate(_own_files(repo))]
    if managers.framework_guards(repo):
        return notes + _remove(repo, restore_brain_md=False)
    if manager:
        hook_files.write_script(repo.common_dir / hook_script.CHECK)
    elif _awaits_framework(repo):
        return [*notes, f"run `pre-commit install` to switch on the hooks in {framework.CONFIG}"]
    if _needs_own_hook(repo, manager):
        notes += _join(repo)
    configure(repo, layout)
    remaining = problem(repo, layout)
    if remaining:
        notes.append(f"{remaining.message}; {remaining.hint}")
    elif not was_sound:
        notes.append("installed the pre-commit hook")
    return notes


def uninstall(repo: Repository) -> list[str]:
    """Leave this clone's hooks as they were. Returns what the user should know."""
    notes = []
    for hook in migration.migrate(_own_files(repo)):
        notes += [_REMOVED, _back_note(repo, hook), *_lost_elsewhere(repo, hook)]
    notes += _remove(repo, restore_brain_md=True)
    if managers.framework_gates(repo):
        notes.append(f"the hooks in {framework.CONFIG} stay; `git brain uninit` removes them")
    return list(dict.fromkeys(notes))


def problem(repo: Repository, layout: Layout) -> HookProblem | None:
    """Why a commit in this clone would go unchecked, and the fix. None if it would be checked."""
    if migration.starts_framework_twice(repo.hooks_folder):
        twice = f"{migration.RENAMED_HOOK} starts the framework a second time, which stops commits"
        return HookProblem(twice, _FIX)
    if managers.framework_guards(repo):
        return _framework_problem(repo)
    if any(map(migration.is_outdated, [location(repo), repo.common_dir / hook_script.CHECK])):
        return HookProblem("the pre-commit hook is an earlier release's, and checks no code", _FIX)
    manager = managers.find(repo)
    if manager and manager.name == managers.SIMPLE and not managers.is_joined(repo, manager):
        return HookProblem(
            f"{manager.name} drops the brain's check at each `npm install`",
            f"{_FIX}, or have its pre-commit command run `git-brain hook pre-commit`",
        )
    if manager and managers.runs_check(repo, manager):
        # With no script of this clone's own, the team's file starts the program itself.
        if not repo.config.get(_WATCH) and not hook_script.is_ours(read(location(repo))):
            return None
    elif not _own_hook_runs_check(repo):
        return _why_unchecked(repo, manager)
    return _watch_problem(repo, layout)


def is_configured(repo: Repository) -> bool:
    """Whether this clone has the settings without which our script does nothing."""
    return _WATCH in repo.config


def location(repo: Repository) -> Path:
    """The file that runs our check, or should."""
    manager = managers.find(repo)
    place = manager.place if manager and manager.is_active else repo.hooks_folder
    if place.is_file():
        return place
    return managers.caller(place) or place / PRE_COMMIT


def configure(repo: Repository, layout: Layout) -> None:
    """Put in git's config what the script cannot work out without starting Python."""
    settings: dict[str, str | None] = {
        _WATCH: "\n".join(_watched_paths(repo, layout)),
        _PYTHON: sys.executable,
        _GUEST_ROOT: None,
        _GUEST_IS_PERSONAL: None,
        TOLD_OF_UNINIT: None,
    }
    # A repository that holds another one's brain has no file that says where that is.
    if layout.redirected and not (repo.top / PREFERENCES).exists():
        settings[_GUEST_ROOT] = layout.root or "."
        settings[_GUEST_IS_PERSONAL] = "true" if layout.boot_files else None
    for key, value in settings.items():
        if repo.config.get(key) != value:
            repo.set_config(key, value)


def guest_layout(repo: Repository) -> Layout | None:
    """The brain that another repository keeps in this one, if it installed the hook here."""
    root = repo.config.get(_GUEST_ROOT)
    if root is None:
        return None
    bare = bare_layout(repo, root, personal=repo.flag(_GUEST_IS_PERSONAL), redirected=True)
    return configured(bare, WorkTree(repo))


def _watched_paths(repo: Repository, layout: Layout) -> list[str]:
    """The paths whose change starts the checks."""
    knowledge = layout.knowledge
    if layout.rules.owns_whole_root:
        knowledge = (layout.root or ".",)
    paths = [*knowledge, *_AGENTS_SKILLS]
    skills_folder = _named_skills_folder(repo, layout)
    if skills_folder:
        paths.append(skills_folder)
    return [*paths, ".env", PREFERENCES]


def _named_skills_folder(repo: Repository, layout: Layout) -> str | None:
    """The folder for skills that the settings on disk name, if they can be read."""
    from brain_git.formats import skill_settings

    data = read_disk(repo.top / layout.settings) or b""
    try:
        return skill_settings.parse(decode(data)).skills_dir
    except FormatError:
        return None


def _framework_problem(repo: Repository) -> HookProblem | None:
    """What is wrong when the pre-commit framework is to run the check, if anything is."""
    if framework.puts_off_doctor(*managers.framework_config(repo)):
        return HookProblem(
            f"{framework.DOCTOR} does not run at a commit", "add pre-commit to its `stages`"
        )
    return None


def _watch_problem(repo: Repository, layout: Layout) -> HookProblem | None:
    """What is wrong with the paths that the script is told to watch, if anything is."""
    watched = repo.config.get(_WATCH)
    if not watched:
        return HookProblem(_NOT_INSTALLED, _FIX)
    differing = set(watched.split("\n")) ^ set(_watched_paths(repo, layout))
    for path in differing:
        # Another agent's folder matters only once it is there.
        if path not in _AGENTS_SKILLS or (repo.top / path).exists():
            message = "the pre-commit hook does not watch the folders that the brain has now"
            return HookProblem(message, _FIX)
    return None


def _why_unchecked(repo: Repository, manager: Manager | None) -> HookProblem:
    """The likeliest reason that no hook calls our check."""
    folder = repo.hooks_folder
    if managers.framework_gates(repo) and managers.framework_runs(repo):
        return HookProblem(
            f"without {framework.DOCTOR}, no hook guards timelines or stops secrets",
            "run `git brain init --pre-commit`",
        )
    if _awaits_framework(repo):
        return HookProblem(
            "the pre-commit framework is not installed in this clone", "run `pre-commit install`"
        )
    if not managers.slot(folder):
        return HookProblem(
            f"the hooks in {shown(repo, folder)} cannot take a call of the brain's check",
            "have your pre-commit hook run `git-brain hook pre-commit`",
        )
    if manager and manager.is_active:
        return HookProblem(f"{manager.name} runs the hooks here, and not the brain's", _FIX)
    return HookProblem(_NOT_INSTALLED, _FIX)


def _awaits_framework(repo: Repository) -> bool:
    """Whether `pre-commit install` is all that is missing."""
    if not managers.framework_gates(repo) or managers.framework_runs(repo):
        return False
    if "core.hookspath" in repo.config:
        return False  # Then that command refuses.
    return not managers.caller(repo.hooks_folder) and not managers.find(repo)


def _needs_own_hook(repo: Repository, manager: Manager | None) -> bool:
    """Whether this clone must call the check itself. A folder of the team's is not its to edit."""
    if not manager or not manager.is_active:
        return True
    return not manager.has_folder and not managers.runs_check(repo, manager)


def _own_hook_runs_check(repo: Repository) -> bool:
    """Whether a hook that git runs calls our check, and any script that it calls is there."""
    hook = managers.caller(repo.hooks_folder)
    if not hook:
        return False
    if hook_script.CHECK in read(hook):
        return (repo.common_dir / hook_script.CHECK).is_file()
    return True


def _join(repo: Repository) -> list[str]:
    """Put our script where git looks, or a call of it in the hook that is there. Returns notes."""
    folder = repo.hooks_folder
    hook = managers.caller(folder) or managers.slot(folder)
    if not hook:
        return []
    if managers.is_huskys_own(repo, folder) and not (folder / ".gitignore").exists():
        # As husky will, when it takes the folder over.
        hook_files.write(folder / ".gitignore", b"*", 0o644)
    before = read(hook)
    kept = hook.with_name(BRAIN_MD_HOOK)
    if hook_script.is_brain_md(before) and not os.path.lexists(kept):
        hook_files.write(kept, hook.read_bytes())
        hook_files.write_script(hook)
        return [f"brain.md's hook no longer runs; it is kept as {shown(repo, kept)}"]
    notes = []
    if hook.stem == PRE_COMMIT and (hook_files.is_unedited(hook) or not hook.exists()):
        hook_files.write_script(hook)
    else:
        notes += _add_call(repo, hook)
    if _is_shared(repo, hook) and read(hook) != before:
        notes.append(f"the hook is in {folder}, and acts only in repositories that install it")
    return notes


def _add_call(repo: Repository, hook: Path) -> list[str]:
    """Store our script in the clone, and have another hook call it. Returns notes."""
    hook_files.write_script(repo.common_dir / hook_script.CHECK)
    text = read(hook)
    if hook_script.calls_us(text):
        return []
    joined = hook_script.with_call(text or hook_script.new(), hook.stem, for_team=False)
    hook_files.rewrite(hook, joined)
    return [f"your own hook still runs; {shown(repo, hook)} now calls the brain's check too"]


def _own_files(repo: Repository) -> list[Path]:
    """The hooks that may hold something of ours, but for those that the team commits."""
    manager = managers.find(repo)
    folders = {repo.common_dir / "hooks", repo.hooks_folder}
    folders.discard(manager.place if manager else repo.top)
    files = []
    for folder in sorted(folders):
        for stage in STAGES:
            files += [folder / (stage + suffix) for suffix in _SUFFIXES]
    return files


def _remove(repo: Repository, *, restore_brain_md: bool) -> list[str]:
    """Take our script, our calls of it and its settings out of this clone. Returns notes."""
    notes = []
    for hook in _own_files(repo):
        notes += _remove_from(repo, hook, restore_brain_md=restore_brain_md)
    (repo.common_dir / hook_script.CHECK).unlink(missing_ok=True)
    for key in (_WATCH, _PYTHON, _GUEST_ROOT, _GUEST_IS_PERSONAL, TOLD_OF_UNINIT):
        if key in repo.config:
            repo.set_config(key, None)
    return list(dict.fromkeys(notes))


def _remove_from(repo: Repository, hook: Path, *, restore_brain_md: bool) -> list[str]:
    """Take what is ours out of one hook, and delete it if that was all. Returns notes."""
    text = read(hook)
    rest = None if hook_files.is_unedited(hook) else hook_script.without_call(text)
    notes = []
    if rest and hook_script.is_ours(text):
        notes.append(f"{shown(repo, hook)} has edits of yours, so it stays; its check is off")
    if rest == text or (rest and hook.is_symlink()):
        return notes
    can_restore = restore_brain_md and os.path.lexists(hook.with_name(BRAIN_MD_HOOK))
    if _is_shared(repo, hook) and not can_restore:
        if is_configured(repo):
            notes.append(f"the check is off here; it stays in {hook} for other repositories")
        return notes
    notes.append(_REMOVED)
    if rest is not None:
        hook_files.rewrite(hook, rest)
    elif can_restore and hook_script.is_ours(text) and hook_files.put_back(hook, BRAIN_MD_HOOK):
        notes.append(_back_note(repo, hook))
    else:
        hook.unlink()
    return notes + _lost_elsewhere(repo, hook)


def _back_note(repo: Repository, hook: Path) -> str:
    return f"the earlier hook is back at {shown(repo, hook)}"


def _lost_elsewhere(repo: Repository, hook: Path) -> list[str]:
    """A note for a hook that has lost our check, if other repositories use it too."""
    if not _is_shared(repo, hook):
        return []
    return [f"other repositories that use {hook.parent} have lost the hook too"]


def _is_shared(repo: Repository, hook: Path) -> bool:
    """Whether a hook is outside this clone, where other repositories may use it."""
    return not hook.is_relative_to(repo.top) and not hook.is_relative_to(repo.common_dir)
