"""Running the git program."""

import os
import subprocess
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from brain_git.errors import BrainError, GitError
from brain_git.git import signals, temporary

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

# Older gits know only the second setting.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
"""Keeps a partial clone from fetching each missing file by itself."""


class OutOfTimeError(Exception):
    """The deadline came before git had finished."""


class CommandError(GitError):
    """A git command has failed. `reason` is what git said, on one line."""

    def __init__(self, command: str, reason: str) -> None:
        hint = "mend what git names and try again"
        if "No space left" in reason or "Out of diskspace" in reason:
            hint = "free some disk space and try again"
        super().__init__(f"git {command} failed: {reason}", hint)
        self.reason = reason


class Git:
    """The git program, told which repository to work on.

    Left to search, git passes over a damaged repository and works on the one around it.
    """

    def __init__(self, git_dir: Path, work_tree: Path | None = None) -> None:
        self.git_dir = git_dir
        self.top = work_tree or git_dir
        self._named = {"GIT_DIR": str(git_dir)}
        if work_tree:
            self._named["GIT_WORK_TREE"] = str(work_tree)

    def git(
        self,
        *args: str,
        stdin: bytes | None = None,
        env: Env | None = None,
        ok: Sequence[int] = (0,),
    ) -> bytes:
        """Run a git command, and return its output. An exit status outside `ok` is an error."""
        return run(args, self.top, {**self._named, **(env or {})}, stdin=stdin, ok=ok)

    def line(self, *args: str, env: Env | None = None, ok: Sequence[int] = (0,)) -> str:
        """Run a git command, and return its output as text, without the last line end."""
        return os.fsdecode(self.git(*args, env=env, ok=ok)).rstrip("\n")

    def start(
        self,
        args: Sequence[str],
        env: Env | None = None,
        *,
        stdin: bool | IO[bytes] = False,
        stderr: IO[bytes] | None = None,
        inherit: Sequence[int] = (),
        detach: bool = False,
    ) -> "subprocess.Popen[bytes]":
        """Start a git command in this repository, and do not wait for it."""
        env = {**self._named, **(env or {})}
        return start(
            args, self.top, env, stdin=stdin, stderr=stderr, inherit=inherit, detach=detach
        )

    def stream(
        self, args: Sequence[str], asked: Iterable[str], env: Env, deadline: float | None = None
    ) -> Iterator[bytes]:
        """Run a git command on some lines of input, and yield its lines as they come.

        At the deadline, which is by `time.monotonic`, git is stopped and `OutOfTimeError` raised.
        """
        env = {**env, "GIT_FLUSH": "1"}
        with temporary.lines(asked) as question, temporary.file() as errors:
            with self.start(args, env, stdin=question, stderr=errors) as child:
                assert child.stdout
                alarm = threading.Timer((deadline or 0) - time.monotonic(), child.kill)
                alarm.daemon = True
                if deadline is not None:
                    alarm.start()
                try:
                    yield from child.stdout
                    child.wait()
                finally:
                    alarm.cancel()
                    child.kill()
            if not child.returncode:
                return
            if deadline is not None and time.monotonic() >= deadline:
                raise OutOfTimeError
            errors.seek(0)
            raise failure(args, errors.read())

    def start_with_hooks(
        self, args: Sequence[str], env: Env | None = None
    ) -> "subprocess.Popen[bytes]":
        """Start a command that runs the user's hooks, which expect git as the user has it.

        A hook that inherited `GIT_DIR` would take every other repository for this one. So git is
        not told the repository here, but is kept from looking above it.
        """
        usual = {"GIT_CEILING_DIRECTORIES": str(self.top.parent), "GIT_LITERAL_PATHSPECS": "0"}
        return start(args, self.top, {**usual, **(env or {})})


class BatchCommand:
    """A git command that answers many questions in one run, such as `cat-file --batch`.

    It ends when it is dropped. So what holds one must not refer back to itself: the command would
    run on until Python next collects such cycles, and a server would pile up dozens of them.
    """

    def __init__(self, git: Git, *args: str) -> None:
        self._args = args
        # In a file, since git would stop at a full pipe that no one reads.
        self._errors = temporary.for_errors()
        # It ends when its input does, so a signal need not take it from a write that is landing.
        with signals.deferred():
            self._child = git.start(args, {"GIT_FLUSH": "1"}, stdin=True, stderr=self._errors)
        self._turn = threading.Lock()
        self.close = weakref.finalize(self, _end, self._child, self._errors)

    @property
    def is_open(self) -> bool:
        return self._child.poll() is None

    @contextmanager
    def ask(self, question: bytes) -> Iterator[IO[bytes]]:
        """Send a question, and yield the stream from which the whole answer must be read."""
        child = self._child
        assert child.stdin and child.stdout
        with self._turn:
            try:
                with suppress(BrokenPipeError):
                    child.stdin.write(question)
                    child.stdin.flush()
                if not child.stdout.peek(1):  # type: ignore[attr-defined]
                    self._errors.seek(0)
                    raise failure(self._args, self._errors.read())
                yield child.stdout
            except BaseException:
                self.close()  # The rest of this answer would be taken for the next.
                raise


def _end(child: "subprocess.Popen[bytes]", errors: IO[bytes]) -> None:
    """Kill a git process, wait for it, and close its streams."""
    child.kill()
    with suppress(OSError), errors, child:
        pass


def start(
    args: Sequence[str],
    cwd: Path,
    env: Env | None = None,
    *,
    stdin: bool | IO[bytes] = False,
    stderr: IO[bytes] | None = None,
    inherit: Sequence[int] = (),
    detach: bool = False,
) -> "subprocess.Popen[bytes]":
    """Start git with no terminal input, literal paths and untranslated messages.

    Use it only to find a repository, or for a command that needs none. `Git` serves the rest.

    Args:
        stdin: True for a pipe to write to, or a file to read.
        inherit: Descriptors that git keeps open, such as that of a lock.
        detach: Let git run on in the background, with its output thrown away.
    """
    base = {key: value for key, value in os.environ.items() if key not in _REPOSITORY_VARIABLES}
    fixed = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en"}
    output = subprocess.DEVNULL if detach else subprocess.PIPE
    source = subprocess.PIPE if stdin is True else stdin
    try:
        return subprocess.Popen(
            ["git", *args],
            cwd=cwd,
            env={**base, **fixed, **(env or {})},
            stdin=source or subprocess.DEVNULL,
            stdout=output,
            stderr=stderr or output,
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
    """Run git, and return its output. An exit status outside `ok` is an error."""
    with start(args, cwd, env, stdin=stdin is not None) as child:
        output, errors = child.communicate(stdin)
    if child.returncode not in ok:
        raise failure(args, errors)
    return output


def failure(args: Sequence[str], errors: bytes) -> CommandError:
    """The error for a git command that failed, with what it printed on stderr as the reason."""
    words = [arg for arg in args if not arg.startswith("-") and "=" not in arg]
    command = words[0] if words else ""
    lines = []
    for line in errors.decode(errors="replace").splitlines():
        if line.strip() and not line.startswith("hint:"):
            lines.append(line.removeprefix("fatal: ").removeprefix("error: ").strip())
    return CommandError(command, "; ".join(lines) or "it gave no reason")


def settings(values: Mapping[str, str]) -> list[str]:
    """The arguments that give git these settings for one command."""
    args = []
    for key, value in values.items():
        args += ["-c", f"{key}={value}"]
    return args


def fields(output: bytes) -> list[str]:
    """The items of a `-z` listing."""
    return os.fsdecode(output).split("\0")[:-1]


def listing(items: Sequence[str]) -> bytes:
    """Items for a `-z --stdin`."""
    return os.fsencode("".join(f"{item}\0" for item in items))
