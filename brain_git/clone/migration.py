"""The one step that brings a clone's hooks from an earlier release to today's.

Release 0.1.0 renamed the user's hook, put its own script in that place, and ran the renamed one.
"""

from collections.abc import Iterable
from pathlib import Path

from brain_git.clone import hook_files, hook_script
from brain_git.formats.text import digest

RENAMED_HOOK = "pre-commit.before-git-brain"
_SCRIPT_DIGEST = "eadfe9a0690dbb4d06a9f887b567fa5d99ae630c"
_BRAIN_ONLY_DIGEST = "1ce02685519d3fca7c18de4ccc379d27b0f0fa5d"
"""Of the later script, which did not check a commit of code."""


def migrate(hooks: Iterable[Path]) -> list[Path]:
    """Give each renamed hook its name back, or else renew the script. Returns those that are back.

    A script in which the user has put lines is theirs, and is left alone.
    """
    restored = []
    for hook in hooks:
        is_old_script = is_outdated(hook)
        if not (is_old_script or hook_files.is_unedited(hook) or _is_cut_short(hook)):
            continue
        if hook_files.put_back(hook, RENAMED_HOOK):
            restored.append(hook)
        elif is_old_script:
            hook_files.write_script(hook)
    return restored


def is_outdated(script: Path) -> bool:
    """Whether a file is the unedited script of an earlier release."""
    return digest(hook_files.content(script)) in (_SCRIPT_DIGEST, _BRAIN_ONLY_DIGEST)


def starts_framework_twice(folder: Path) -> bool:
    """Whether the framework runs the old script, which runs the framework's renamed hook."""
    renamed = folder / RENAMED_HOOK
    if not hook_script.is_framework(hook_files.read(renamed)):
        return False
    return _is_old_script(folder / "pre-commit.legacy")


def _is_old_script(hook: Path) -> bool:
    return digest(hook_files.content(hook)) == _SCRIPT_DIGEST


def _is_cut_short(hook: Path) -> bool:
    """Whether it is the empty file that the release left in place of its script on a full disk."""
    return hook.name == "pre-commit" and hook.is_file() and hook.stat().st_size == 0
