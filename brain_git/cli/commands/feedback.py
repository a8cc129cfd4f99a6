import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.errors import UsageError


@options.writer("feedback", "Skills")
@click.argument("name")
@click.argument("text")
@click.option("--fixed", is_flag=True, help="You have mended the skill.")
@click.option("--logged", is_flag=True, help="The gap is still there.")
def command(brain: Brain, name: str, text: str, fixed: bool, logged: bool) -> None:
    """Log a gap in a skill's instructions."""
    if fixed == logged:
        raise UsageError("say whether the gap is mended", "give either --fixed or --logged")
    output.result(brain.capabilities.feedback(name, text, fixed=fixed))
