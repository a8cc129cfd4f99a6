"""The `git-brain` process."""

import os
import sys

from brain_git.cli import output
from brain_git.cli.main import main


def run() -> None:
    output.set_up()
    status = main(sys.argv[1:])
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python flushes again on exit, and must not complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = status or 1
    sys.exit(status)


if __name__ == "__main__":
    run()
