"""This clone's commit hook. A hook of the user's keeps its name, and gains a call of ours."""

import os
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from brain_git.clone import framework, hook_script, managers
from brain_git.clone.managers import MOVED_ASIDE, STAGES, read, shown
from brain_git.errors import FormatError
from brain_git.formats.text import decode, digest
from brain_git.git.entries import read_disk
from brain_git.git.index import hooks_folder
from brain_git.git.repository import Repository
from brain_git.git.snapshot import WorkTree
from brain_git.store import places
from brain_git.store.layout import PREFERENCES, Layout, configured

_EARLIER, _REPLACED = MOVED_ASIDE
_SUFFIXES = ("", ".legacy", ".old")
"""Where a hook may be now. The framework moves it to the second, and lefthook to the third."""
_SETTINGS = ("watch", "python", "root", "personal")
_RELEASED = ("eadfe9a0690dbb4d06a9f887b567fa5d99ae630c",)
"""The digests of the script in earlier releases."""
_FIX = "run `git brain install-hooks --git`"
_SKILLS = (*places.AGENTS_SKILLS, ".claude/.disabled-skills")


def install(repo: Repository, layout: Layout) -> list[str]:
    """Set this clone up, after `managers.join`. Returns what the user should know."""
    was_sound, manager = not problem(repo, layout), managers.find(repo)
    notes = _undo_moves(repo)
    if managers.framework_guards(repo):
        return notes + _remove(repo, restore=(_EARLIER,))
    if manager:
        _write(repo.common_dir / hook_script.CHECK, _script())
    elif _awaits_framework(repo):
        return [*notes, f"run `pre-commit install` to switch on the hooks in {framework.CONFIG}"]
    if _needs_own_hook(repo, manager):
        notes += _join(repo)
    configure(repo, layout)
    if left := problem(repo, layout):
        return [*notes, "; ".join(left)]
    return notes if was_sound else [*notes, "installed the pre-commit hook"]


def uninstall(repo: Repository) -> list[str]:
    """Leave this clone's hooks as they were. Returns what the user should know."""
    notes = _remove(repo, restore=MOVED_ASIDE)
    if managers.framework_gates(repo):
        notes.append(f"the hooks in {framework.CONFIG} stay; `git brain uninit` removes them")
    return notes


def problem(repo: Repository, layout: Layout) -> tuple[str, str] | None:
    """Why a commit in this clone would go unchecked, and the fix. None if it would be checked."""
    legacy = hooks_folder(repo) / "pre-commit.legacy"
    if _is_unedited(legacy) and hook_script.is_framework(read(legacy.with_name(_EARLIER))):
        return f"{_EARLIER} starts the framework a second time, which stops commits", _FIX
    if managers.framework_guards(repo):
        if framework.puts_off_doctor(*managers.framework_config(repo)):
            return f"{framework.DOCTOR} does not run at a commit", "add pre-commit to its `stages`"
        return None
    manager, watch = managers.find(repo), repo.config.get("brain.hook.watch")
    if manager and manager.name == managers.SIMPLE and not managers.is_joined(repo, manager):
        return (
            f"{manager.name} drops the brain's check at each `npm install`",
            f"{_FIX}, or have its pre-commit command run `git-brain hook pre-commit`",
        )
    if manager and managers.runs_check(repo, manager):
        # With no script of this clone's own, the team's file starts the program itself.
        if not watch and not hook_script.is_ours(read(location(repo))):
            return None
    elif not managers.caller(hooks_folder(repo)) or not _has_script(repo):
        if manager and manager.is_active:
            return _unchecked(repo, f"{manager.name} runs the hooks here, and not the brain's")
        return _unchecked(repo, "the pre-commit hook is not installed")
    if not watch:
        return "the pre-commit hook is not installed", _FIX
    # Another agent's folder matters only once it is there.
    differing = set((watch or "").split("\n")) ^ set(_watch(repo, layout).split("\n"))
    if any(path not in _SKILLS or (repo.top / path).exists() for path in differing):
        return "the pre-commit hook does not watch the folders that the brain has now", _FIX
    return None


def location(repo: Repository) -> Path:
    """The file that runs our check, or should."""
    manager = managers.find(repo)
    place = manager.place if manager and manager.is_active else hooks_folder(repo)
    return place if place.is_file() else managers.caller(place) or place / STAGES[0]


def configure(repo: Repository, layout: Layout) -> None:
    """Tell the script what it cannot work out without starting Python."""
    # A repository that holds another one's brain has no file that says where that is.
    guest = layout.redirected and not (repo.top / PREFERENCES).exists()
    values = (
        _watch(repo, layout),
        sys.executable,
        layout.root or "." if guest else None,
        "true" if guest and layout.personal else None,
    )
    for name, value in zip(_SETTINGS, values, strict=True):
        if repo.config.get(f"brain.hook.{name}") != value:
            repo.set_config(f"brain.hook.{name}", value)


def guest_layout(repo: Repository) -> Layout | None:
    """The brain that another repository keeps in this one, if it installed the hook here."""
    if (root := repo.config.get("brain.hook.root")) is None:
        return None
    personal = repo.flag("brain.hook.personal")
    bare = Layout("" if root == "." else root, personal=personal, redirected=True)
    return configured(bare, WorkTree(repo))


def _watch(repo: Repository, layout: Layout) -> str:
    """The paths whose change starts the checks. All of a personal brain may hide a secret."""
    folders = [layout.root or "."] if layout.personal else places.knowledge(layout)
    skills = [*_SKILLS, *_own_skills_folder(repo, layout)]
    return "\n".join([*folders, *skills, ".env", PREFERENCES])


def _own_skills_folder(repo: Repository, layout: Layout) -> list[str]:
    from brain_git.formats import skill_settings

    with suppress(FormatError):
        settings = skill_settings.parse(decode(read_disk(repo.top / layout.settings) or b""))
        return [settings.skills_dir] if settings.skills_dir else []
    return []


def _script() -> bytes:
    """A wheel has `hooks/` inside the package; a checkout has it beside the package."""
    package = Path(__file__).parent.parent
    folder = package / "hooks" if (package / "hooks").is_dir() else package.parent / "hooks"
    return (folder / "pre-commit").read_bytes().replace(b"\r\n", b"\n")


def _unchecked(repo: Repository, why: str) -> tuple[str, str]:
    gates, folder = managers.framework_gates(repo), hooks_folder(repo)
    if gates and managers.framework_runs(repo):
        unguarded = f"without {framework.DOCTOR}, no hook guards timelines or stops secrets"
        return unguarded, "run `git brain init --pre-commit`"
    if _awaits_framework(repo):
        return "the pre-commit framework is not installed in this clone", "run `pre-commit install`"
    if not managers.slot(folder):
        return (
            f"the hooks in {shown(repo, folder)} cannot take a call of the brain's check",
            "have your pre-commit hook run `git-brain hook pre-commit`",
        )
    return why, _FIX


def _awaits_framework(repo: Repository) -> bool:
    """Whether `pre-commit install` is all that is missing. It refuses under `core.hooksPath`."""
    return (
        bool(managers.framework_gates(repo))
        and "core.hookspath" not in repo.config
        and not managers.framework_runs(repo)
        and not managers.caller(hooks_folder(repo))
        and not managers.find(repo)
    )


def _needs_own_hook(repo: Repository, manager: managers.Manager | None) -> bool:
    """Whether this clone must call the check itself. A folder of the team's is not its to edit."""
    if not manager or not manager.is_active:
        return True
    return not manager.has_folder and not managers.runs_check(repo, manager)


def _has_script(repo: Repository) -> bool:
    """Whether the script is there, if the hook calls it."""
    hook = managers.caller(hooks_folder(repo))
    is_called = hook is not None and hook_script.CHECK in read(hook)
    return not is_called or (repo.common_dir / hook_script.CHECK).is_file()


def _join(repo: Repository) -> list[str]:
    """Put our script where git looks, or a call of it in the hook that is there."""
    folder = hooks_folder(repo)
    if not (slot := managers.caller(folder) or managers.slot(folder)):
        return []
    text, notes = read(slot), []
    if managers.is_huskys_own(repo, folder) and not (folder / ".gitignore").exists():
        _write(folder / ".gitignore", b"*", 0o644)  # As husky will, when it takes the folder over.
    if hook_script.is_brain_md(text) and not os.path.lexists(kept := slot.with_name(_REPLACED)):
        _write(kept, slot.read_bytes())
        _write(slot, _script())
        return [f"brain.md's hook no longer runs; it is kept as {shown(repo, kept)}"]
    if slot.stem == STAGES[0] and (_is_unedited(slot) or not slot.exists()):
        _write(slot, _script())
    else:
        _write(repo.common_dir / hook_script.CHECK, _script())
        if not hook_script.calls_us(text):
            joined = hook_script.with_call(text or hook_script.new(), slot.stem, for_team=False)
            _rewrite(slot, joined)
            notes.append(
                f"your own hook still runs; {shown(repo, slot)} now calls the brain's check too"
            )
    if _is_shared(repo, slot) and read(slot) != text:
        notes.append(f"the hook is in {folder}, and acts only in repositories that install it")
    return notes


def _own_files(repo: Repository) -> list[Path]:
    """The hooks that may hold something of ours, but for those that the team commits."""
    folders, manager = {repo.common_dir / "hooks", hooks_folder(repo)}, managers.find(repo)
    folders.discard(manager.place if manager else repo.top)
    names = [stage + suffix for stage in STAGES for suffix in _SUFFIXES]
    return [folder / name for folder in sorted(folders) for name in names]


def _undo_moves(repo: Repository) -> list[str]:
    """Give back its name to a hook that release 0.1.0 moved aside."""
    notes = []
    for file in _own_files(repo):
        # On a full disk that release left an empty file in place of its script.
        is_cut_short = file.name == STAGES[0] and file.is_file() and not file.stat().st_size
        if is_cut_short or _is_unedited(file):
            notes += _put_back(repo, file, (_EARLIER,))
    return notes


def _put_back(repo: Repository, slot: Path, names: tuple[str, ...]) -> list[str]:
    if not (kept := next(filter(os.path.lexists, map(slot.with_name, names)), None)):
        return []
    if slot.suffix and hook_script.is_framework(read(kept)):
        kept.unlink()  # The framework has written it again, and fails if it finds itself twice.
        return []
    kept.replace(slot)
    return [f"the earlier hook is back at {shown(repo, slot)}"]


def _remove(repo: Repository, restore: tuple[str, ...]) -> list[str]:
    notes = []
    for file in _own_files(repo):
        text = read(file)
        rest = None if _is_unedited(file) else hook_script.without_call(text)
        if rest and hook_script.is_ours(text):
            notes.append(f"{shown(repo, file)} has edits of yours, so it stays; its check is off")
        if rest == text or (rest and file.is_symlink()):
            continue
        has_displaced = any(os.path.lexists(file.with_name(name)) for name in restore)
        if _is_shared(repo, file) and not has_displaced:
            if "brain.hook.watch" in repo.config:
                notes.append(f"the check is off here; it stays in {file} for other repositories")
            continue
        notes.append("removed the pre-commit hook")
        if rest is not None:
            _rewrite(file, rest)
        elif hook_script.is_ours(text) and (back := _put_back(repo, file, restore)):
            notes += back
        else:
            file.unlink()
        if _is_shared(repo, file):
            notes.append(f"other repositories that use {file.parent} have lost the hook too")
    (repo.common_dir / hook_script.CHECK).unlink(missing_ok=True)
    for name in _SETTINGS:
        if f"brain.hook.{name}" in repo.config:
            repo.set_config(f"brain.hook.{name}", None)
    return list(dict.fromkeys(notes))


def _is_unedited(file: Path) -> bool:
    """Whether a hook is our script and no more. With lines of the user's, it is theirs."""
    data = file.read_bytes().replace(b"\r\n", b"\n") if file.is_file() else b""
    return data == _script() or digest(data) in _RELEASED


def _rewrite(file: Path, text: str) -> None:
    mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else 0o755
    _write(file, text.encode(errors="surrogateescape"), mode)


def _write(file: Path, data: bytes, mode: int = 0o755) -> None:
    """All of the new hook or none of it, so that a full disk leaves the old one working."""
    if read_disk(file) == data and stat.S_IMODE(file.stat().st_mode) == mode:
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        new = Path(scratch, file.name)
        with new.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        new.chmod(mode)
        new.replace(file)


def _is_shared(repo: Repository, slot: Path) -> bool:
    return not (slot.is_relative_to(repo.top) or slot.is_relative_to(repo.common_dir))
