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
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash")


def text(value: str | None, flag: str) -> str | None:
    """The value of a `TEXT|-` flag. Without the flag, whatever is piped in."""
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
    piped = _read() if _has_input(_WAIT_SECONDS) else ""
    if not piped.strip():
        return None
    output.note(f"the {what} was read from standard input")
    return piped


def besides() -> str:
    """Text that is piped to a command which already has all that it needs."""
    return _read().strip() if _has_input(0) and not _is_a_shells() else ""


def _read() -> str:
    data = sys.stdin.buffer.read(MAX_BYTES + 1)
    check_size(len(data), "standard input")
    return decode(data, "standard input").removeprefix(BOM)


def _has_input(seconds: float) -> bool:
    """Whether a read would not hang. Agents leave a pipe open that they never write to."""
    if not sys.stdin or sys.stdin.isatty():
        return False
    try:
        descriptor = sys.stdin.fileno()
    except io.UnsupportedOperation:
        return True
    mode = os.fstat(descriptor).st_mode
    if stat.S_ISREG(mode):
        return os.lseek(descriptor, 0, os.SEEK_CUR) == 0  # Else a loop is reading the file.
    if stat.S_ISCHR(mode) or os.name != "posix":
        return False
    if select.select([descriptor], [], [], seconds)[0]:
        return True
    if seconds:
        output.note("standard input stayed silent, so it was not read; `-` waits for it")
    return False


def _is_a_shells() -> bool:
    """Whether a calling shell may be reading the same input, as `while read` does."""
    import psutil

    with suppress(io.UnsupportedOperation):
        own = os.fstat(sys.stdin.fileno())
        try:
            for parent in psutil.Process().parents():
                if not os.path.samestat(own, Path(f"/proc/{parent.pid}/fd/0").stat()):
                    return False
                if Path(parent.exe()).name in _SHELLS:
                    return True
        except (OSError, psutil.Error):
            return True
    return False
