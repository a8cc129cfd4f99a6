import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("score", "Skills")
@click.argument("name")
@click.argument("value", type=float)
@click.option("--note", default="", help="What the score rests on.")
def command(brain: Brain, name: str, value: float, note: str) -> None:
    """Log how a run of a skill went, from 0 to 1."""
    output.result(brain.capabilities.score(name, value, note=note))
