"""The `git-brain` process. Most runs last a tenth of a second, so its start and end are lean."""

import gc
import os
import sys


def run() -> None:
    # Before the imports, which would otherwise set off dozens of collections that free nothing.
    gc.set_threshold(1_000_000)
    from brain_git.cli import main, output

    output.set_up()
    status = main.main(sys.argv[1:])
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except BrokenPipeError:
        status = status or 1
    os._exit(status)


if __name__ == "__main__":
    run()
