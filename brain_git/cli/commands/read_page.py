import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.reader("read-page", "Pages")
@click.argument("id", shell_complete=options.complete_page)
@click.option("--truth", is_flag=True, help="Only the compiled truth.")
def command(brain: Brain, id: str, truth: bool) -> None:
    """Print a page."""
    if output.mode.json:
        page = brain.pages.read(id)._asdict()
        output.json({key: value for key, value in page.items() if not (truth and key == "text")})
    else:
        output.document(brain.pages.read(id).truth + "\n" if truth else brain.pages.text(id))
