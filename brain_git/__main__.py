"""The `git-brain` process."""

import gc
import os
import sys

# An agent runs these all day, and each is over in a moment. To look for reference cycles among the
# modules that they load, and again on exit, would take a fifth of their time.
_SHORT_COMMANDS = {
    "append-timeline",
    "check",
    "context",
    "create-page",
    "hook",
    "install",
    "lint-links",
    "list-pages",
    "read-page",
    "read-root",
    "search",
    "update-truth",
    "why",
}


def run() -> None:
    """Run this process's command line, and exit with its status."""
    args = sys.argv[1:]
    words = [arg for arg in args if not arg.startswith("-")]
    is_short = bool(words) and words[0] in _SHORT_COMMANDS
    if is_short:
        gc.disable()
    # Imported only now, so that a short command loads them with the collector off.
    from brain_git.cli import output
    from brain_git.cli.main import main

    output.set_up()
    status = main(args)
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python flushes again on exit, and must not complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = status or 1
    if is_short:
        gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    run()
