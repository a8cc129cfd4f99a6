import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.reader("read-root", "Pages")
@click.argument("slug")
def command(brain: Brain, slug: str) -> None:
    """Print a root page.

    SLUG is background, architecture, flow, mindmap, stack or roadmap.
    """
    page = brain.pages.read_root(slug)
    if output.mode.json:
        output.json(page)
    else:
        output.document(page.text)
