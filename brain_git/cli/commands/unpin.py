import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("unpin", "Skills")
@click.argument("name")
def command(brain: Brain, name: str) -> None:
    """Let a pinned skill follow its registry again."""
    output.result(brain.skills.unpin(name), f"{name} is not pinned")
