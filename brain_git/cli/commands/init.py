from typing import Any

import click

from brain_git.brain import Brain
from brain_git.cli import init_options, options


@options.writer("init", "Set-up")
@click.option("--personal", is_flag=True, help="Make the whole repository a personal brain.")
@init_options.flags
def command(brain: Brain, **flags: Any) -> None:
    """Make a brain here, or adopt the one that is.

    One commit holds the brain, BRAIN.md, the agents' wiring and the git-brain skill. The git hook
    and the merge driver go into this clone. Running it again adds only what is missing.
    """
    init_options.run(brain, **flags)
