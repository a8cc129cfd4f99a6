"""Hook managers: which one a repository uses, and joining it in the file that its team commits."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from brain_git.clone import framework, hook_script, lefthook, simple_git_hooks
from brain_git.errors import FormatError, errors_in
from brain_git.git.entries import EXECUTABLE, SYMLINK, list_tree
from brain_git.git.index import hooks_folder
from brain_git.git.repository import Repository
from brain_git.store.change import Change, Owner
from brain_git.store.view import View

STAGES = ("pre-commit", "commit-msg")
"""Where the check can run. The second serves if the first is a hook that cannot take our lines."""
MOVED_ASIDE = ("pre-commit.before-git-brain", "pre-commit.brain-md")
"""The hook that was there before: one that release 0.1.0 moved, or brain.md's."""

HUSKY, LEFTHOOK, SIMPLE, TRACKED = NAMES = (
    "husky",
    "lefthook",
    "simple-git-hooks",
    "core.hooksPath",
)
_USUAL_FOLDERS = (".husky", ".githooks")


class Manager(NamedTuple):
    name: str
    place: Path
    """The folder of the team's hooks, or the file that configures them."""
    is_active: bool
    """Whether git runs it in this clone. Before `npm install` it does not."""

    @property
    def has_folder(self) -> bool:
        return self.name in (HUSKY, TRACKED)


def find(repo: Repository) -> Manager | None:
    folder = hooks_folder(repo)
    first = _as_run(folder / STAGES[0])
    if is_huskys_own(repo, folder):
        return Manager(HUSKY, folder.parent, bool(first) and not hook_script.is_ours(first))
    if _is_in_work_tree(repo, folder):
        hook = shown(repo, folder / STAGES[0])
        if not repo.ignored([hook]) and not hook_script.is_lefthook(read(repo.top / hook)):
            return Manager(HUSKY if (folder / "_/husky.sh").exists() else TRACKED, folder, True)
    for name in lefthook.CONFIGS:
        if (repo.top / name).is_file():
            return Manager(LEFTHOOK, (repo.top / name).resolve(), hook_script.is_lefthook(first))
    is_simple = hook_script.is_simple_git_hooks(first)
    config = _simple_config(repo, anywhere=is_simple)
    if config:
        return Manager(SIMPLE, config, is_simple)
    return Manager(HUSKY, repo.top / ".husky", False) if (repo.top / ".husky").is_dir() else None


def is_huskys_own(repo: Repository, folder: Path) -> bool:
    """Whether it is the folder that husky 9 writes at each install, which a new work tree lacks."""
    return folder.name == "_" and _is_in_work_tree(repo, folder)


def framework_gates(repo: Repository) -> set[str]:
    """Those of our hooks that pre-commit or prek is told to run."""
    return framework.gates_in(*framework_config(repo))


def framework_config(repo: Repository) -> tuple[bytes | None, str]:
    """The content and the path of the file that pre-commit or prek reads here."""
    path = framework.CONFIG
    if (repo.top / framework.PREK_CONFIG).is_file() and hook_script.is_prek(
        read(hooks_folder(repo) / STAGES[0])
    ):
        path = framework.PREK_CONFIG
    config = repo.top / path
    return config.read_bytes() if config.is_file() else None, path


def framework_runs(repo: Repository) -> bool:
    """Whether a commit starts pre-commit or prek, by their own hook or through a manager."""
    texts = [_as_run(hooks_folder(repo) / STAGES[0])]
    manager = find(repo)
    if manager and manager.is_active:
        if manager.has_folder:
            texts.append(read(manager.place / STAGES[0]))
        elif manager.name == LEFTHOOK and not _lefthook_may_skip(repo, manager, STAGES[0]):
            texts.append(read(manager.place))
    return any(map(hook_script.runs_framework, texts))


def framework_guards(repo: Repository) -> bool:
    return framework.DOCTOR in framework_gates(repo) and framework_runs(repo)


def slot(folder: Path, *, run_by_git: bool = True) -> Path | None:
    """The hook in a folder that is free, is ours, or can take our lines without harm."""
    for file in _hooks_in(folder):
        text = read(file)
        # A link's target may serve other hooks too, and git ignores a file that is not executable.
        is_plain = not file.is_symlink() and (os.access(file, os.X_OK) or not run_by_git)
        can_join = is_plain and hook_script.is_shell(text) and not hook_script.is_lefthook(text)
        if can_join or hook_script.is_ours(text) or not os.path.lexists(file):
            return file
    return None


def caller(folder: Path, *, run_by_git: bool = True) -> Path | None:
    """The hook in a folder that runs our check."""
    files = (file for file in _hooks_in(folder) if os.access(file, os.X_OK) or not run_by_git)
    return next((file for file in files if hook_script.calls_us(read(file))), None)


def runs_check(repo: Repository, manager: Manager) -> bool:
    """Whether every commit in this work tree reaches our check by way of the manager."""
    if not manager.is_active:
        return False
    if manager.name == LEFTHOOK:
        return any(_lefthook_runs(repo, manager, stage) for stage in STAGES)
    if manager.name == SIMPLE and not caller(hooks_folder(repo)):
        return False
    return is_joined(repo, manager)


def is_joined(repo: Repository, manager: Manager) -> bool:
    """Whether the team's files have all that `join` would put there."""
    if manager.has_folder:
        return bool(caller(manager.place, run_by_git=manager.place == hooks_folder(repo)))
    with suppress(FormatError):
        if manager.name == SIMPLE:
            return simple_git_hooks.has_call(read(manager.place), manager.place.name)
        return not _lefthook_lacks(repo, manager)
    return False


def join(view: View) -> Change:
    """Have the repository's hook manager run our check, for the whole team."""
    change, repo = Change(), view.repo
    manager = find(repo)
    if not manager or is_joined(repo, manager) or framework_guards(repo):
        return change
    run_by_git = manager.place == hooks_folder(repo)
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
    change, repo = Change(), view.repo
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


def read(file: Path) -> str:
    """A hook's text, whatever its encoding. One that is missing has none."""
    return file.read_bytes().decode(errors="surrogateescape") if file.is_file() else ""


def shown(repo: Repository, file: Path) -> str:
    """A file's path from the top of the work tree, or in full if it is elsewhere."""
    return (file.relative_to(repo.top) if file.is_relative_to(repo.top) else file).as_posix()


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
    if manager.name == SIMPLE:
        return simple_git_hooks.with_call(text, manager.place.name)
    for stage in _lefthook_lacks(repo, manager):
        text = lefthook.with_command(text, manager.place.name, stage)
    return text


def _left_config(text: str, path: str) -> str:
    name = Path(path).name
    if name in simple_git_hooks.CONFIGS:
        return simple_git_hooks.without_call(text, name)
    for stage in reversed(STAGES):
        text = lefthook.without_command(text, path, stage)
    return text


def _lefthook_lacks(repo: Repository, manager: Manager) -> list[str]:
    """The hooks that should gain our command. `commit-msg` catches what `pre-commit` skips."""
    text, name = read(manager.place), manager.place.name
    wanted = STAGES if lefthook.may_skip(text, name, STAGES[0]) else STAGES[:1]
    lacking = []
    for stage in wanted:
        # Once a hook is in its settings, lefthook puts the user's own file of that name aside.
        is_taken = _is_users_own(read(hooks_folder(repo) / stage))
        would_displace = is_taken and not lefthook.has_hook(text, name, stage)
        if not would_displace and not lefthook.has_command(text, name, stage):
            lacking.append(stage)
    return lacking


def _lefthook_runs(repo: Repository, manager: Manager, stage: str) -> bool:
    is_installed = hook_script.is_lefthook(_as_run(hooks_folder(repo) / stage))
    if not is_installed or _lefthook_may_skip(repo, manager, stage):
        return False
    return lefthook.has_command(read(manager.place), manager.place.name, stage)


def _lefthook_may_skip(repo: Repository, manager: Manager, stage: str) -> bool:
    files = [manager.place, *(repo.top / name for name in lefthook.LOCAL_CONFIGS)]
    try:
        return any(lefthook.may_skip(read(f), f.name, stage) for f in files if f.is_file())
    except FormatError:
        return True


def _is_users_own(hook: str) -> bool:
    if hook_script.is_ours(hook) or hook_script.is_lefthook(hook):
        return False
    return bool(hook_script.without_call(hook))


def _as_run(hook: Path) -> str:
    """A hook's text, if git would run it."""
    return read(hook) if os.access(hook, os.X_OK) else ""


def _leave_script(view: View, change: Change, path: str) -> None:
    if not (text := _text(view, path)) or not (entry := view.snapshot.entry(path)):
        return
    rest = None if hook_script.is_ours(text) else hook_script.without_call(text)
    if rest is None:
        change.delete(path, Owner.USER)
    elif rest != text:
        change.write(path, rest, Owner.USER, entry.mode)
    for name in MOVED_ASIDE if hook_script.is_ours(text) else ():
        kept = f"{path.rpartition('/')[0]}/{name}"
        if earlier := view.snapshot.entry(kept):
            change.write(path, view.snapshot.read(kept) or b"", Owner.USER, earlier.mode)
            change.delete(kept, Owner.USER)
            return


def _text(view: View, path: str) -> str | None:
    entry = view.snapshot.entry(path)
    data = view.snapshot.read(path) if entry and entry.mode != SYMLINK else None
    return None if data is None else data.decode(errors="surrogateescape")


def _hooks_in(folder: Path) -> list[Path]:
    """The framework keeps git's own file for itself, and runs a second one."""
    files = (folder / stage for stage in STAGES)
    return [f.with_suffix(".legacy") if hook_script.is_framework(read(f)) else f for f in files]


def _is_in_work_tree(repo: Repository, path: Path) -> bool:
    return path.is_relative_to(repo.top) and not path.is_relative_to(repo.common_dir)
