"""Holding back Ctrl-C, SIGTERM and SIGHUP while a write lands."""

import atexit
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

_STOPS = {signal.SIGINT, signal.SIGTERM}
if sys.platform != "win32":
    _STOPS.add(signal.SIGHUP)

_unfinished: set[threading.Event] = set()


@contextmanager
def deferred() -> Iterator[Callable[[], bool]]:
    """Let a block run to its end, and the programs that it starts too. Then deliver the signal.

    Yields a function that tells whether a signal is waiting.
    """
    caught: list[int] = []
    finished = threading.Event()

    def deliver() -> None:
        _unfinished.discard(finished)
        finished.set()
        if caught:
            signal.raise_signal(caught[0])

    def is_waiting() -> bool:
        if sys.platform != "win32" and not _STOPS.isdisjoint(signal.sigpending()):
            return True
        return bool(caught)

    with ExitStack() as stack:
        stack.callback(deliver)
        _unfinished.add(finished)
        if sys.platform != "win32":
            # A child inherits the mask, so a signal to the whole process group spares git too.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        # The mask binds one thread, and any other may receive the signal in its place.
        if threading.current_thread() is threading.main_thread():
            for number in _STOPS:
                handler = signal.getsignal(number)
                if handler not in (None, signal.SIG_IGN):
                    stack.callback(signal.signal, number, handler)
                    signal.signal(number, lambda number, _: caught.append(number))
        yield is_waiting


def wait_for_threads_on_exit() -> None:
    """Have a signal, or the program's exit, wait for the writes of other threads to land."""

    def leave(number: int, _frame: FrameType | None) -> None:
        for other in _STOPS:
            signal.signal(other, signal.SIG_IGN)
        _wait()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for number in _STOPS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, leave)
    atexit.register(_wait)


def _wait() -> None:
    """Wait until no thread is in a `deferred` block."""
    while _unfinished:
        for finished in _unfinished.copy():
            finished.wait()
