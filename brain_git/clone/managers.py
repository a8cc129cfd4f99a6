"""Hook managers: which one a repository uses, and joining it in the file that its team commits."""

import os
import posixpath
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brain_git.clone import framework, hook_script, lefthook, migration, simple_git_hooks
from brain_git.clone.hook_files import BRAIN_MD_HOOK, read
from brain_git.errors import FormatError, errors_in
from brain_git.git.entries import EXECUTABLE, SYMLINK, list_tree
from brain_git.git.repository import Repository
from brain_git.store.change import Change, Owner
from brain_git.store.view import View

PRE_COMMIT = "pre-commit"
STAGES = (PRE_COMMIT, "commit-msg")
"""Where the check can run. The second serves if the first is a hook that cannot take our lines."""

HUSKY = "husky"
LEFTHOOK = "lefthook"
SIMPLE = "simple-git-hooks"
TRACKED = "core.hooksPath"
"""No program, but a committed folder of hooks that git is pointed to."""
NAMES = (HUSKY, LEFTHOOK, SIMPLE, TRACKED)

_USUAL_FOLDERS = (".husky", ".githooks")


class Manager(NamedTuple):
    name: str
    place: Path
    """The folder of the team's hooks, or the file that configures them."""
    is_active: bool
    """Whether git runs it in this clone. Before `npm install` it does not."""

    @property
    def has_folder(self) -> bool:
        """Whether `place` is a folder of hooks, and not a file of settings."""
        return self.name in (HUSKY, TRACKED)


def find(repo: Repository) -> Manager | None:
    """The hook manager that a repository uses, even if this clone has not set it up."""
    folder = repo.hooks_folder
    hook_text = _as_run(folder / PRE_COMMIT)
    if is_huskys_own(repo, folder):
        is_active = bool(hook_text) and not hook_script.is_ours(hook_text)
        return Manager(HUSKY, folder.parent, is_active)
    if _is_in_work_tree(repo, folder):
        hook = shown(repo, folder / PRE_COMMIT)
        if not repo.ignored([hook]) and not hook_script.is_lefthook(read(repo.top / hook)):
            is_husky_8 = (folder / "_/husky.sh").exists()
            return Manager(HUSKY if is_husky_8 else TRACKED, folder, is_active=True)
    for name in lefthook.CONFIGS:
        if (repo.top / name).is_file():
            return Manager(
                LEFTHOOK, (repo.top / name).resolve(), hook_script.is_lefthook(hook_text)
            )
    is_simple = hook_script.is_simple_git_hooks(hook_text)
    config = _simple_config(repo, anywhere=is_simple)
    if config:
        return Manager(SIMPLE, config, is_simple)
    if (repo.top / ".husky").is_dir():
        return Manager(HUSKY, repo.top / ".husky", is_active=False)
    return None


def is_huskys_own(repo: Repository, folder: Path) -> bool:
    """Whether it is the folder that husky 9 writes at each install, which a new work tree lacks."""
    return folder.name == "_" and _is_in_work_tree(repo, folder)


def framework_gates(repo: Repository) -> set[str]:
    """Those of our hooks that pre-commit or prek is told to run."""
    return framework.gates_in(*framework_config(repo))


def framework_config(repo: Repository) -> tuple[bytes | None, str]:
    """The content and the path of the file that pre-commit or prek reads here."""
    path = framework.CONFIG
    has_prek_config = (repo.top / framework.PREK_CONFIG).is_file()
    if has_prek_config and hook_script.is_prek(read(repo.hooks_folder / PRE_COMMIT)):
        path = framework.PREK_CONFIG
    if not (repo.top / path).is_file():
        return None, path
    return (repo.top / path).read_bytes(), path


def framework_runs(repo: Repository) -> bool:
    """Whether a commit starts pre-commit or prek, by their own hook or through a manager."""
    texts = [_as_run(repo.hooks_folder / PRE_COMMIT)]
    manager = find(repo)
    if manager and manager.is_active:
        if manager.has_folder:
            texts.append(read(manager.place / PRE_COMMIT))
        elif manager.name == LEFTHOOK and not _lefthook_may_skip(repo, manager, PRE_COMMIT):
            texts.append(read(manager.place))
    return any(map(hook_script.runs_framework, texts))


def framework_guards(repo: Repository) -> bool:
    """Whether a commit starts pre-commit or prek, and that is told to run our check."""
    return framework.DOCTOR in framework_gates(repo) and framework_runs(repo)


def slot(folder: Path, *, run_by_git: bool = True) -> Path | None:
    """The hook in a folder that is free, is ours, or can take our lines without harm."""
    for file in _hooks_in(folder):
        text = read(file)
        if not os.path.lexists(file) or hook_script.is_ours(text):
            return file
        if file.is_symlink():
            continue  # Its target may serve other hooks too.
        if run_by_git and not os.access(file, os.X_OK):
            continue  # Git ignores it.
        if hook_script.is_shell(text) and not hook_script.is_lefthook(text):
            return file
    return None


def caller(folder: Path, *, run_by_git: bool = True) -> Path | None:
    """The hook in a folder that runs our check."""
    for file in _hooks_in(folder):
        text = _as_run(file) if run_by_git else read(file)
        if hook_script.calls_us(text):
            return file
    return None


def runs_check(repo: Repository, manager: Manager) -> bool:
    """Whether every commit in this work tree reaches our check by way of the manager."""
    if not manager.is_active:
        return False
    if manager.name == LEFTHOOK:
        return any(_lefthook_runs(repo, manager, stage) for stage in STAGES)
    if manager.name == SIMPLE and not caller(repo.hooks_folder):
        return False
    return is_joined(repo, manager)


def is_joined(repo: Repository, manager: Manager) -> bool:
    """Whether the team's files have all that `join` would put there."""
    if manager.has_folder:
        return bool(caller(manager.place, run_by_git=manager.place == repo.hooks_folder))
    with suppress(FormatError):
        if manager.name == SIMPLE:
            return simple_git_hooks.has_call(read(manager.place), manager.place.name)
        return not _lefthook_lacks(repo, manager)
    return False


def join(view: View) -> Change:
    """Have the repository's hook manager run our check, for the whole team."""
    change = Change()
    repo = view.repo
    manager = find(repo)
    if not manager or is_joined(repo, manager) or framework_guards(repo):
        return change
    run_by_git = manager.place == repo.hooks_folder
    file = slot(manager.place, run_by_git=run_by_git) if manager.has_folder else manager.place
    if not file or not _is_in_work_tree(repo, file.resolve()):
        return change
    path = shown(repo, file.resolve())
    text = _text(view, path)
    if manager.has_folder:
        entry = view.snapshot.entry(path)
        if text is None:
            text = hook_script.new(husky_8=manager.name == HUSKY and run_by_git)
        text = hook_script.with_call(text, file.stem, for_team=True)
        change.write(path, text, Owner.USER, entry.mode if entry else EXECUTABLE)
    else:
        try:
            change.write(path, _joined_config(repo, manager, text or ""), Owner.USER)
        except FormatError as error:
            change.notes.append(f"{error.at(path).message}; it was left alone")
            return change
    change.notes.append(f"{path} now runs the brain's check, on machines that have git brain")
    return change


def leave(view: View) -> Change:
    """Take our check out of the team's files, whichever manager is in use now."""
    change = Change()
    repo = view.repo
    manager = find(repo)
    configs = {*lefthook.CONFIGS, *simple_git_hooks.CONFIGS}
    if manager and manager.name == SIMPLE:
        configs.add(shown(repo, manager.place))
    for path in sorted(configs):
        text = _text(view, path) or ""
        with errors_in(path):
            rest = _left_config(text, path)
        if rest != text:
            change.write(path, rest, Owner.USER)
    folders = {repo.top / name for name in _USUAL_FOLDERS}
    if manager and manager.has_folder:
        folders.add(manager.place)
    for folder in folders:
        for file in _hooks_in(folder):
            _leave_script(view, change, shown(repo, file))
    change.notes += [f"took the brain's check out of {path}" for path in sorted(change.edits)]
    return change


def shown(repo: Repository, file: Path) -> str:
    """A file's path from the top of the work tree, or in full if it is elsewhere."""
    if file.is_relative_to(repo.top):
        return file.relative_to(repo.top).as_posix()
    return file.as_posix()


def _simple_config(repo: Repository, *, anywhere: bool) -> Path | None:
    """The settings of simple-git-hooks: at the top, or with `anywhere` in a package's folder."""
    files = [repo.top / name for name in simple_git_hooks.CONFIGS]
    if anywhere:
        tracked = [repo.top / path for path in list_tree(repo, repo.head().tree, ())]
        for name in simple_git_hooks.CONFIGS:
            files += [file for file in tracked if file.name == name]
    for file in files:
        if simple_git_hooks.is_config(read(file), file.name):
            return file
    return None


def _joined_config(repo: Repository, manager: Manager, text: str) -> str:
    """The settings of simple-git-hooks or lefthook, with a call of our check added."""
    if manager.name == SIMPLE:
        return simple_git_hooks.with_call(text, manager.place.name)
    for stage in _lefthook_lacks(repo, manager):
        text = lefthook.with_command(text, manager.place.name, stage)
    return text


def _left_config(text: str, path: str) -> str:
    """The settings of simple-git-hooks or lefthook, without the call of our check."""
    name = Path(path).name
    if name in simple_git_hooks.CONFIGS:
        return simple_git_hooks.without_call(text, name)
    for stage in reversed(STAGES):
        text = lefthook.without_command(text, path, stage)
    return text


def _lefthook_lacks(repo: Repository, manager: Manager) -> list[str]:
    """The hooks that should gain our command. `commit-msg` catches what `pre-commit` skips."""
    text = read(manager.place)
    name = manager.place.name
    wanted = STAGES if lefthook.may_skip(text, name, PRE_COMMIT) else (PRE_COMMIT,)
    lacking = []
    for stage in wanted:
        # Once a hook is in its settings, lefthook puts the user's own file of that name aside.
        is_taken = _is_users_own(read(repo.hooks_folder / stage))
        would_displace = is_taken and not lefthook.has_hook(text, name, stage)
        if not would_displace and not lefthook.has_command(text, name, stage):
            lacking.append(stage)
    return lacking


def _lefthook_runs(repo: Repository, manager: Manager, stage: str) -> bool:
    """Whether lefthook runs our command at this stage of every commit."""
    is_installed = hook_script.is_lefthook(_as_run(repo.hooks_folder / stage))
    if not is_installed or _lefthook_may_skip(repo, manager, stage):
        return False
    return lefthook.has_command(read(manager.place), manager.place.name, stage)


def _lefthook_may_skip(repo: Repository, manager: Manager, stage: str) -> bool:
    """Whether the team's or this clone's settings may skip our command. Broken ones may."""
    local_configs = [repo.top / name for name in lefthook.LOCAL_CONFIGS]
    for file in (manager.place, *local_configs):
        try:
            if file.is_file() and lefthook.may_skip(read(file), file.name, stage):
                return True
        except FormatError:
            return True
    return False


def _is_users_own(hook: str) -> bool:
    """Whether a hook's text has anything that neither we nor lefthook wrote."""
    if hook_script.is_ours(hook) or hook_script.is_lefthook(hook):
        return False
    return bool(hook_script.without_call(hook))


def _as_run(hook: Path) -> str:
    """A hook's text, if git would run it."""
    return read(hook) if os.access(hook, os.X_OK) else ""


def _leave_script(view: View, change: Change, path: str) -> None:
    """Take our check out of one committed hook, and delete the hook if that was all."""
    text = _text(view, path)
    entry = view.snapshot.entry(path)
    if not text or not entry:
        return
    if hook_script.is_ours(text):
        change.delete(path, Owner.USER)
        _put_back(view, change, path)
        return
    rest = hook_script.without_call(text)
    if rest is None:
        change.delete(path, Owner.USER)
    elif rest != text:
        change.write(path, rest, Owner.USER, entry.mode)


def _put_back(view: View, change: Change, path: str) -> None:
    """Give its name back to the committed hook whose place our script took, if there is one."""
    for name in (migration.RENAMED_HOOK, BRAIN_MD_HOOK):
        kept = f"{posixpath.dirname(path)}/{name}"
        entry = view.snapshot.entry(kept)
        if entry:
            change.write(path, view.snapshot.read(kept) or b"", Owner.USER, entry.mode)
            change.delete(kept, Owner.USER)
            return


def _text(view: View, path: str) -> str | None:
    """A file's text, whatever its encoding. None if it is missing, or is a link."""
    entry = view.snapshot.entry(path)
    if not entry or entry.mode == SYMLINK:
        return None
    data = view.snapshot.read(path)
    return None if data is None else data.decode(errors="surrogateescape")


def _hooks_in(folder: Path) -> list[Path]:
    """The file for each stage in a folder. Where the framework has that, the second one it runs."""
    files = []
    for stage in STAGES:
        file = folder / stage
        if hook_script.is_framework(read(file)):
            file = file.with_suffix(".legacy")
        files.append(file)
    return files


def _is_in_work_tree(repo: Repository, path: Path) -> bool:
    """Whether a path is below the repository's top, and outside its git directory."""
    return path.is_relative_to(repo.top) and not path.is_relative_to(repo.common_dir)
