import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("disable", "Skills")
@click.argument("name")
def command(brain: Brain, name: str) -> None:
    """Hide a skill from the agents, keeping its files and config."""
    output.result(brain.skills.disable(name), f"{name} is already disabled")
