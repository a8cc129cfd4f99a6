"""Running this checkout's program, for the benchmarks that need its output or its CPU time."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks import timing

COMMAND = [sys.executable, "-m", "brain_git"]
ENV = timing.ENV | {"PYTHONPATH": str(Path(__file__).parent.parent)}


class Run(NamedTuple):
    output: str
    seconds: float
    cpu: float


def run(folder, *args, stdin="", status=0):
    """One whole process, which must exit with this status."""
    start, cpu = time.perf_counter(), children_cpu()
    done = subprocess.run(
        [*COMMAND, *args], cwd=folder, env=ENV, input=stdin, capture_output=True, text=True
    )
    if done.returncode != status:
        sys.exit(f"{' '.join(args)} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return Run(done.stdout, time.perf_counter() - start, children_cpu() - cpu)


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
