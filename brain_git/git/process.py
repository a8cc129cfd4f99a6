"""Running the git program."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from brain_git.errors import BrainError, GitError

# What a hook inherits, and what would point a child git at the wrong repository.
_REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_INDEX_FILE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_WORK_TREE",
    }
)

Env = Mapping[str, str]


def start(
    args: Sequence[str],
    cwd: Path,
    env: Env | None = None,
    *,
    stdin: bool | IO[bytes] = False,
    inherit: Sequence[int] = (),
    detach: bool = False,
) -> "subprocess.Popen[bytes]":
    """Start git with no terminal input, literal paths and untranslated messages."""
    base = {key: value for key, value in os.environ.items() if key not in _REPOSITORY_VARIABLES}
    fixed = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en"}
    output = subprocess.DEVNULL if detach else subprocess.PIPE
    try:
        return subprocess.Popen(
            ["git", *args],
            cwd=cwd,
            env={**base, **fixed, **(env or {})},
            stdin=subprocess.PIPE if stdin is True else stdin or subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=inherit if os.name == "posix" else (),
            start_new_session=detach,
        )
    except (FileNotFoundError, NotADirectoryError):
        if not cwd.is_dir():
            raise BrainError(f"there is no folder {cwd}", "check the path") from None
        raise BrainError("git is not installed", "install git and put it on PATH") from None


def run(
    args: Sequence[str],
    cwd: Path,
    env: Env | None = None,
    *,
    stdin: bytes | None = None,
    ok: Sequence[int] = (0,),
) -> bytes:
    """Git's output. An exit status outside `ok` is an error."""
    with start(args, cwd, env, stdin=stdin is not None) as child:
        output, errors = child.communicate(stdin)
    if child.returncode not in ok:
        raise failure(args, errors)
    return output


def failure(args: Sequence[str], errors: bytes) -> GitError:
    command = next((arg for arg in args if not arg.startswith("-") and "=" not in arg), "")
    lines = errors.decode(errors="replace").splitlines()
    said = "; ".join(
        line.removeprefix("fatal: ").removeprefix("error: ").strip()
        for line in lines
        if line.strip() and not line.startswith("hint:")
    )
    full = "No space left" in said or "Out of diskspace" in said
    hint = "free some disk space and try again" if full else "mend what git names and try again"
    return GitError(f"git {command} failed: {said or 'it gave no reason'}", hint)


def fields(output: bytes) -> list[str]:
    """The items of a `-z` listing."""
    return os.fsdecode(output).split("\0")[:-1]


def listing(items: Sequence[str]) -> bytes:
    """Items for a `-z --stdin`."""
    return os.fsencode("".join(f"{item}\0" for item in items))
