import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.errors import NotFoundError


@options.plain("context", "Recall")
@click.argument("words", nargs=-1)
@click.option("--budget", type=int, metavar="CHARS", help="At most this many characters (10,000).")
@click.option("--hook", is_flag=True, help="Print nothing, and exit 0, where there is no brain.")
@click.option("--at", metavar="REV|DATE", help="Read the brain as it was then.")
def command(words: tuple[str, ...], budget: int | None, hook: bool, at: str | None) -> None:
    """Print what an agent should read first.

    The boot files or root pages, what is due, and the pages that matter most: those that match
    WORDS, else those about the files that this branch changes, else recent ones.
    """
    try:
        brain = Brain(at=at)
        briefing = brain.recall.context(" ".join(words), budget=budget)
    except NotFoundError:
        if hook:
            return
        raise
    if output.mode.json:
        output.json(briefing)
    else:
        output.document(briefing.text)
    for note in brain.take_notes():
        output.note(note)
