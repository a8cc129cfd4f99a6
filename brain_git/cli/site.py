"""`view`: the brain as a static site."""

import webbrowser
from pathlib import Path

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.formats.text import count


@options.reader("view", "Recall")
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A new or empty folder, or an earlier site. By default, inside the git directory.",
)
@click.option("--ignored", is_flag=True, help="Also show the files that git ignores.")
@click.option("--encrypted", is_flag=True, help="Also show the files that a git filter encrypts.")
@click.option(
    "--private", is_flag=True, help="Also show private notes, excluded files and %% comments."
)
@click.option("--open", "show", is_flag=True, help="Open it in your browser.")
def view(
    brain: Brain, out: Path | None, ignored: bool, encrypted: bool, private: bool, show: bool
) -> int:
    """Write the brain as a site that opens from disk.

    It has the pages with their timelines and backlinks, a graph, search, the agenda, skills,
    health, research risks and recent history. It uses no network.
    """
    site = brain.site.build(out, ignored=ignored, encrypted=encrypted, private=private)
    address = site.path.as_uri()
    if output.mode.json:
        output.json({**site._asdict(), "url": address})
    else:
        output.line(f"view: {count(site.page_count, 'page')} at ", output.Styled(address, "cyan"))
    if show and not webbrowser.open(address):
        output.note("no browser could be started; open that address yourself")
        return 1
    return 0
