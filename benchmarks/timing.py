"""Timing whole processes."""

import os
import statistics
import subprocess
import time
from typing import NamedTuple

# An installed program has its bytecode cached and its output buffered. Extra certificates would
# double the time that Node takes to start.
_UNUSUAL = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "NODE_EXTRA_CA_CERTS")
ENV = {name: value for name, value in os.environ.items() if name not in _UNUSUAL}


class Sample(NamedTuple):
    seconds: float
    mebibytes: float
    """The peak memory of the largest process."""


def measure(command, folder, stdin=""):
    """Run a shell command, which must succeed."""
    started = time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    # GNU time reports the child's own peak, whereas rusage would count ours, from before the exec.
    timed = ["time", "-f", "%M", "sh", "-c", command]
    done = subprocess.Popen(timed, cwd=folder, env=ENV, text=True, **pipes)
    errors = done.communicate(stdin)[1]
    if done.returncode:
        raise SystemExit(f"{command} failed in {folder}:\n{errors}")
    return Sample(time.perf_counter() - started, int(errors.split()[-1]) / 1024)


def in_turn(rounds, *contestants):
    """The median sample of each function. They take turns, so that drift hits all alike."""
    samples = [[contestant() for contestant in contestants] for _ in range(rounds)]
    return [
        Sample(*map(statistics.median, zip(*column, strict=True)))
        for column in zip(*samples, strict=True)
    ]
