"""Running git, the installed program and shell commands, and measuring what each run costs."""

import json
import os
import resource
import subprocess
import time
from typing import NamedTuple


class Run(NamedTuple):
    """A process that has ended."""

    status: int
    stdout: bytes
    errors: str
    seconds: float
    cpu: float
    mebibytes: float = 0
    """The peak memory of the largest process. Only `shell` measures it."""

    @property
    def output(self):
        return self.stdout.decode(errors="replace")


def run(folder, *command, stdin="", status=0, env=None, timeout=None):
    """Run a command, and end the benchmark unless it exits with `status`. None allows any.

    `stdin` is text or bytes, and `env` adds to the environment.
    """
    words = [str(word) for word in command]
    if isinstance(stdin, str):
        stdin = stdin.encode()
    env = os.environ | (env or {})
    cpu_before = _children_cpu()
    started = time.perf_counter()
    done = subprocess.run(
        words, cwd=folder, env=env, input=stdin, capture_output=True, timeout=timeout
    )
    seconds = time.perf_counter() - started
    errors = done.stderr.decode(errors="replace")
    result = Run(done.returncode, done.stdout, errors, seconds, _children_cpu() - cpu_before)
    if status is not None and result.status != status:
        heading = f"`{' '.join(words)}` exited with {result.status} in {folder}"
        raise SystemExit(f"{heading}\n{result.output}{errors}")
    return result


def git(folder, *args, stdin=""):
    """What git prints, without the last line's end."""
    return run(folder, "git", *args, stdin=stdin).output.rstrip("\n")


def brain(folder, *args, **how):
    """Run the installed git brain. It takes the options of `run`."""
    return run(folder, "git-brain", *args, **how)


def brain_json(folder, *args):
    """The answer of a command as JSON, even if the command failed in part."""
    done = brain(folder, *args, "--json", status=None)
    if not done.stdout:
        raise SystemExit(done.errors)
    return json.loads(done.stdout)


def shell(folder, command, **how):
    """Run a shell command under GNU time, and discard its output. It takes the options of `run`."""
    # GNU time reports the child's own peak, whereas rusage would count ours, from before the exec.
    done = run(folder, "time", "-f", "%M", "sh", "-c", f"exec >/dev/null; {command}", **how)
    kibibytes = int(done.errors.split()[-1])
    return done._replace(mebibytes=kibibytes / 1024)


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
