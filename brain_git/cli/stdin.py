"""Input that was piped to a command which did not ask for it with `-`."""

import io
import os
import select
import stat
import sys
from contextlib import suppress
from pathlib import Path

from brain_git.cli import options, output
from brain_git.errors import UsageError
from brain_git.formats.page import MAX_BYTES, check_size
from brain_git.formats.text import BOM, decode

_WAIT_SECONDS = 2.0
# Programs that hand their input on and read none of it.
_LAUNCHERS = ("git", "sudo", "time", "timeout", "uv", "uvx")


def text(value: str | None, flag: str) -> str | None:
    """The value of a `TEXT|-` flag. Without the flag, whatever is piped to this command."""
    what = flag.lstrip("-")
    if value == "-":
        return options.read_stdin(what)
    if value is not None:
        if besides() not in ("", value.strip()):
            raise UsageError(
                f"text was piped in, and {flag} gives another",
                "give it one way; to ignore standard input, add `</dev/null`",
            )
        return value
    if not _is_redirected():
        return None
    if _is_the_callers():
        if _is_ready(0):
            output.note(
                f"standard input may be the caller's, so it was not read; `{flag} -` reads it"
            )
        return None
    if not _is_ready(_WAIT_SECONDS):
        output.note(f"standard input stayed silent, so it was not read; `{flag} -` waits for it")
        return None
    piped = _read()
    if not piped.strip():
        return None
    output.note(f"the {what} was read from standard input")
    return piped


def besides() -> str:
    """Text that is piped to a command which already has all that it needs."""
    return _read().strip() if _is_redirected() and _is_ready(0) and not _is_the_callers() else ""


def _read() -> str:
    data = sys.stdin.buffer.read(MAX_BYTES + 1)
    check_size(len(data), "standard input")
    return decode(data, "standard input").removeprefix(BOM)


def _is_redirected() -> bool:
    """Whether standard input is a file or a pipe, on a system that can wait for one."""
    if not sys.stdin or sys.stdin.isatty():
        return False
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except io.UnsupportedOperation:
        return True
    return os.name == "posix" and not stat.S_ISCHR(mode)


def _is_ready(seconds: float) -> bool:
    """Whether a read would not hang. Agents leave a pipe open that they never write to."""
    try:
        return bool(select.select([sys.stdin.fileno()], [], [], seconds)[0])
    except io.UnsupportedOperation:
        return True


def _is_the_callers() -> bool:
    """Whether the calling program may be reading the same input, as `while read` does.

    Only Linux shows another process's input. Where it cannot be seen, the answer is yes.
    """
    import psutil

    with suppress(io.UnsupportedOperation):
        own = os.fstat(sys.stdin.fileno())
        try:
            for parent in psutil.Process().parents():
                if parent.name() not in _LAUNCHERS:
                    return os.path.samestat(own, Path(f"/proc/{parent.pid}/fd/0").stat())
        except (OSError, psutil.Error):
            return True
    return False
