"""Input that was piped to a command which did not ask for it with `-`."""

import io
import os
import select
import stat
import sys
from pathlib import Path
from typing import cast

from brain_git.cli import options, output
from brain_git.errors import UsageError
from brain_git.formats.page import check_size
from brain_git.formats.text import BOM, decode

# Agents leave a pipe open for ever, so its end is not waited for.
_START_SECONDS, _PAUSE_SECONDS = 2, 5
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
    if (piped := _read(_START_SECONDS)) is None:
        output.note(f"standard input fell silent, so it was not used; `{flag} -` waits for it")
        return None
    if not piped.strip():
        return None
    output.note(f"the {what} was read from standard input")
    return piped


def besides() -> str:
    """Text that is piped to a command which already has all that it needs."""
    if not (_is_redirected() and _is_ready(0)) or _is_the_callers():
        return ""
    if (piped := _read(0)) is None:
        output.note("standard input fell silent, so it was not used")
    return (piped or "").strip()


def refuse_shared(flag: str) -> None:
    """For a command that would report success, though it had left its text unread."""
    if _is_redirected() and _is_ready(0) and _is_the_callers() and _has_text():
        raise UsageError(
            "standard input has text, which may be for this command or for its caller",
            f"add `{flag} -` to use it, or `</dev/null` to leave it",
        )


def _read(seconds: float) -> str | None:
    """All of the input. None if it does not start in that time, or stops without ending."""
    data = bytearray()
    while _is_ready(_PAUSE_SECONDS if data else seconds):
        if not (part := cast(io.BufferedReader, sys.stdin.buffer).read1()):
            return decode(bytes(data), "standard input").removeprefix(BOM)
        data += part
        check_size(len(data), "standard input")
    return None


def _is_redirected() -> bool:
    """Whether standard input is a file or a pipe, on a system that can wait for one."""
    if not sys.stdin or sys.stdin.isatty():
        return False
    return _is_in_memory() or (os.name == "posix" and not stat.S_ISCHR(os.fstat(0).st_mode))


def _is_in_memory() -> bool:
    """Whether a program that runs the command in its own process has supplied the input."""
    return sys.stdin is not sys.__stdin__


def _is_ready(seconds: float) -> bool:
    """Whether a read would not hang."""
    return _is_in_memory() or bool(select.select([0], [], [], seconds)[0])


def _has_text() -> bool:
    """Whether any bytes are waiting. It takes none of them."""
    import fcntl
    import termios

    return any(fcntl.ioctl(0, termios.FIONREAD, bytes(4)))


def _is_the_callers() -> bool:
    """Whether the calling program may be reading the same input, as `while read` does.

    Only Linux shows another process's input. Where it cannot be seen, the answer is yes.
    """
    import psutil

    if _is_in_memory():
        return False
    try:
        callers = (one for one in psutil.Process().parents() if one.name() not in _LAUNCHERS)
        caller = next(callers, None)
        return caller is not None and Path(f"/proc/{caller.pid}/fd/0").samefile("/dev/stdin")
    except (OSError, psutil.Error):
        return True
