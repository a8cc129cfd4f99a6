import sys
from collections.abc import Sequence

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
    if output.mode.json:
        output.json(brain.pages.list(category=category, status=status, tag=tag))
    elif category or status or tag:
        pages = brain.pages.list(category=category, status=status, tag=tag)
        _show([page[:4] for page in pages], "(no pages match)")
    else:
        _show(brain.pages.overview(), "(no pages yet)")


def _show(rows: Sequence[Sequence[str]], when_empty: str) -> None:
    if not rows:
        output.line(when_empty)
    elif sys.stdout.isatty():
        output.table(rows)
    else:
        output.tabbed(rows)
