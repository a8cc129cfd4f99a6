import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("batch", "Pages")
@click.option("-m", "--message", help="The commit's subject.")
def command(brain: Brain, message: str | None) -> None:
    """Run many operations as one commit, or none.

    Standard input has a JSON object on each line. "op" names a command that writes a page or the
    diary, and the other keys are its flags:

    \b
      {"op": "create-page", "id": "queue", "category": "decision", "title": "Queue"}
      {"op": "update-truth", "id": "queue", "truth": "Postgres.", "summary": "It is enough"}
    """
    lines = options.read_stdin("list of operations", options.read_json)
    output.result(brain.history.batch(lines, message=message))
