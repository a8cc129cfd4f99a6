import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("enable", "Skills")
@click.argument("name")
def command(brain: Brain, name: str) -> None:
    """Show a disabled skill to the agents again."""
    output.result(brain.skills.enable(name), f"{name} is not disabled")
