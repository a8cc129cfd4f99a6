import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.reader("read-page", "Pages")
@click.argument("id", shell_complete=options.complete_page)
@click.option("--truth", is_flag=True, help="Only the compiled truth.")
def command(brain: Brain, id: str, truth: bool) -> None:
    """Print a page."""
    page = brain.pages.read(id)
    if output.mode.json:
        output.json({k: v for k, v in page._asdict().items() if not (truth and k == "text")})
    else:
        output.document(page.truth + "\n" if truth else page.text)
