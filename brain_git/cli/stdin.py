"""Standard input, for a command that can do without it.

Nothing tells text that was piped to the command from the next lines of its caller's `while read`
loop. So such a command reads only when a flag says `-`, and otherwise refuses an open input.
"""

import os
import stat
import sys

from brain_git.cli import options, output
from brain_git.errors import UsageError


def text(value: str | None, flag: str) -> str | None:
    """The value of a `TEXT|-` flag. Without the flag, refuse if text is waiting or may yet come."""
    if value == "-":
        return options.read_stdin(flag.lstrip("-"))
    if value is not None:
        if _bytes_waiting():
            output.note(f"standard input was left unread, since {flag} gives the text")
        return value
    waiting = _bytes_waiting()
    if waiting == 0:
        return None
    problem = "text is waiting on standard input, which may be for this command or for its caller"
    if waiting is None:
        problem = "standard input is an open pipe, so text for this command may still come"
    raise UsageError(
        problem, f"add `{flag} -` to use it, or close the input (`</dev/null`) to leave it"
    )


def _bytes_waiting() -> int | None:
    """How many bytes are waiting, without taking any. None for an empty pipe that is still open."""
    if not sys.stdin or sys.stdin.isatty():
        return 0
    if _is_pipe():
        return _in_pipe()
    file = sys.stdin.buffer
    if not file.seekable():
        return 0
    position = file.tell()
    end = file.seek(0, os.SEEK_END)
    file.seek(position)
    return max(end - position, 0)


def _is_pipe() -> bool:
    """Whether the input is a pipe or a socket. A program that calls us may have replaced it."""
    if sys.stdin is not sys.__stdin__:
        return False
    mode = os.fstat(0).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


if sys.platform == "win32":

    def _in_pipe() -> int | None:
        """How many bytes are in the pipe. None if it is empty and still open."""
        import _winapi
        import msvcrt

        try:
            size, _ = _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))[-2:]
        except BrokenPipeError:
            return 0
        return size or None

else:

    def _in_pipe() -> int | None:
        """How many bytes are in the pipe. None if it is empty and still open."""
        import fcntl
        import select
        import termios

        readable, _, _ = select.select([0], [], [], 0)
        if not readable:
            return None
        return int.from_bytes(fcntl.ioctl(0, termios.FIONREAD, bytes(4)), sys.byteorder)
