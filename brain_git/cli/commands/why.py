import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.cli.render.recall import heading, some
from brain_git.errors import UsageError
from brain_git.formats.text import one_line

_SAYS = {"covers": "covers {}", "entry": "an entry names {}: {}", "text": "its text names {}"}


@options.reader("why", "Recall")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--staged", is_flag=True, help="The files that are staged for the next commit.")
def command(brain: Brain, paths: tuple[str, ...], staged: bool) -> None:
    """Show the pages that explain a source file.

    Those that cover it come first, then those that name it. Renames are followed. The exit status
    is 0 whether or not there are any.
    """
    if not (paths or staged):
        raise UsageError("no file was named", "give a path, or --staged")
    pages = brain.recall.why(*paths, staged=staged)
    if output.mode.json:
        output.json(pages)
        return
    for page in pages:
        heading(page.id, page.title, "stale" if page.stale else "")
        if page.summary:
            output.line(f"  {one_line(page.summary)}")
        for reason in some([_SAYS[way].format(name, detail) for way, name, detail in page.reasons]):
            output.line(Styled(f"  {one_line(reason, 160)}", "dim"))
        if staged or paths[1:]:
            output.line(Styled(f"  for {', '.join(some(page.files))}", "dim"))
    if not pages:
        output.line(f"(no page covers or names {' or '.join(some(paths)) or 'a staged file'})")
