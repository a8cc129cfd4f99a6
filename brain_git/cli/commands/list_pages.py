import sys

import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.reader("list-pages", "Pages")
@click.option("--category", help="Only this category or wiki kind.")
@click.option("--status", help="Only active, draft or archived pages.")
@click.option("--tag", help="Only pages with this tag.")
def command(brain: Brain, category: str | None, status: str | None, tag: str | None) -> None:
    """List pages: id, title, category and status.

    In a pipe the columns are parted by tabs.
    """
    pages = brain.pages.list(category=category, status=status, tag=tag)
    if output.mode.json:
        output.json(pages)
    elif not pages:
        output.line("(no pages match)" if category or status or tag else "(no pages yet)")
    elif sys.stdout.isatty():
        output.table(page[:4] for page in pages)
    else:
        output.tabbed([page[:4] for page in pages])
